//! The part of a project's configuration that a worker acts on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// The runner that a suite was written for, whose defaults it gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Vitest,
    Jest,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub dialect: Dialect,
    /// The major version of the project's own Vitest or Jest.
    pub major: u32,
    pub root: String,
    pub name: Option<String>,
    pub globals: bool,
    /// Values that become properties of the global object.
    pub defines: BTreeMap<String, Value>,
    pub test_timeout: f64,
    pub hook_timeout: f64,
    /// A count, or Vitest's object with `count`, `delay` and `condition`.
    pub retry: Value,
    /// How many more times each test runs.
    pub repeats: u32,
    pub max_concurrency: u32,
    /// Vitest's `sequence`.
    pub sequence: Value,
    pub clear_mocks: bool,
    pub reset_mocks: bool,
    pub restore_mocks: bool,
    pub reset_modules: bool,
    pub automock: bool,
    /// How many of the setup files run before Jest's `test` and `expect` exist.
    pub early_setup_files: u32,
    /// Whether the suite's own compiler makes exports that no spy can replace.
    pub sealed_exports: bool,
    pub unstub_envs: bool,
    pub unstub_globals: bool,
    /// Whether `.only` may be used; absent, it may outside CI.
    pub allow_only: Option<bool>,
    pub pass_with_no_tests: bool,
    pub ignore_unhandled_errors: bool,
    pub interop_default: bool,
    pub skip_idle: bool,
    pub app: AppModules,
    pub fake_timers: Value,
    pub snapshot_format: Value,
    pub chai: Value,
    /// Vitest's `expect`.
    pub expect: Value,
    /// Vitest's `tags`.
    pub tags: Value,
    pub provided: BTreeMap<String, Value>,
}

/// The modules that `greenroom.config.ts` names for sessions, as absolute paths.
#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize, TS)]
pub struct AppModules {
    pub server: Option<String>,
    pub session: Option<String>,
    pub wrapper: Option<String>,
    pub contract: Option<String>,
}
