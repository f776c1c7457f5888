//! JSON suites and the smoke test as entries of a run.

mod batch;
mod follow;
mod vet;

use std::path::Path;
use std::sync::Arc;

use greenroom_disk::Hash;
use greenroom_impact::{Record, Standing};
use greenroom_project::TestFile;
use greenroom_protocol::{Aspect, Caller, Failure, Scripted, Subject, UnitId};
use greenroom_suites::Suite;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub use self::follow::Following;
use self::vet::OpenContract;
use crate::engine::Engine;

/// What has been read, for as long as its files stay the same.
#[derive(Default)]
pub struct Suites {
    read: Mutex<FxHashMap<String, (Hash, Arc<Suite>)>>,
    contract: Mutex<Option<OpenContract>>,
}

/// Where an entry's tests come from, if not from evaluating its file.
pub enum Script {
    /// The view is the one that the command line gives.
    Suite(Arc<Suite>, Option<String>),
    Smoke(String),
}

impl Script {
    pub fn suite(&self) -> Option<&Suite> {
        match self {
            Self::Suite(suite, _) => Some(suite),
            Self::Smoke(_) => None,
        }
    }

    /// Keeps its results apart from those that the same file has in an ordinary run.
    pub fn view(&self) -> Option<&str> {
        match self {
            Self::Suite(_, view) => view.as_deref(),
            Self::Smoke(view) => Some(view),
        }
    }

    pub fn for_worker(&self) -> Scripted {
        match self {
            Self::Suite(suite, view) => {
                let units = suite.units.iter().map(|(unit, _)| *unit).collect();
                Scripted::Suite { json: suite.json.clone(), units, view: view.clone() }
            }
            Self::Smoke(view) => Scripted::Smoke { view: view.clone() },
        }
    }

    /// Stands for what the unit's case says.
    pub fn declaration(&self, unit: UnitId) -> Option<Hash> {
        self.suite()?.units.iter().find(|(id, _)| *id == unit).map(|(_, hash)| *hash)
    }

    /// Points a case's failures at the lines that its steps have today.
    pub fn locate(&self, record: &mut Record) {
        if let Some(suite) = self.suite() {
            suite.locate(record.unit, record.frames_mut());
        }
    }

    pub fn relocate(&self, standing: &mut Standing) {
        if let Some(record) = standing.record.as_mut().filter(|record| record.failed()) {
            self.locate(Arc::make_mut(record));
        }
    }
}

/// The one file that a run with a subject is about, and the view that the command line gives it.
pub fn subject_file(caller: &Caller, subject: &Subject) -> Result<(TestFile, Option<String>), Failure> {
    let find = |path: &Path, hint: &str| {
        let real = caller.folder.join(path).canonicalize().ok().filter(|real| real.is_file());
        let missing = || Failure::new("UsageError", format!("there is no file {}", path.display())).hint(hint);
        real.map(|real| real.to_string_lossy().into_owned()).ok_or_else(missing)
    };
    let view = |module: &String| {
        let named = module.rsplit_once('#').filter(|_| !caller.folder.join(module).exists());
        let (path, name) = named.unwrap_or((module, "default"));
        find(Path::new(path), "name the module that exports the view").map(|path| (format!("{path}#{name}"), path))
    };
    let (path, view) = match subject {
        Subject::Suite { file, module } => {
            (find(file, "check the path after --suite")?, module.as_ref().map(view).transpose()?.map(|it| it.0))
        }
        Subject::Smoke { module } => view(module).map(|(view, path)| (path, Some(view)))?,
    };
    Ok((TestFile { path, included: true, ..TestFile::default() }, view))
}

impl Engine {
    pub fn script(&self, file: &TestFile, subject: Option<&Subject>, view: Option<String>) -> Option<Script> {
        match subject {
            Some(Subject::Smoke { .. }) => view.map(Script::Smoke),
            None if !file.is_suite => None,
            _ => Some(Script::Suite(self.suite(&file.path), view)),
        }
    }

    fn suite(&self, path: &str) -> Arc<Suite> {
        let (disk, mut read) = (self.launcher.modules.disk(), self.suites.read.lock());
        let watched = disk.watch(Aspect::Content, Path::new(path));
        if let Some((_, suite)) = read.get(path).filter(|(hash, _)| *hash == disk.hash(&watched)) {
            return suite.clone();
        }
        let (bytes, hash) = disk.read(&watched);
        let suite = Arc::new(Suite::read(path, &bytes.unwrap_or_default()));
        read.insert(path.to_owned(), (hash, suite.clone()));
        suite
    }
}
