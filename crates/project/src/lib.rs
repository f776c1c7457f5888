//! What a project is: its configuration, its test files, and when its files are saved.
//! Never runs JavaScript: configuration is evaluated by whoever implements `Evaluator`.

mod children;
mod coverage;
mod defaults;
mod discover;
mod jest;
mod jest_transforms;
mod options;
mod own;
mod sources;
mod vite;
mod vitest;
mod watch;
mod workspace;

pub use coverage::CoveragePlan;
pub use discover::{Finder, TestFile};
pub use own::AutoRun;
pub use sources::find_root;
pub use watch::Watcher;
pub use workspace::{Evaluation, Evaluator, Project, Workspace};
