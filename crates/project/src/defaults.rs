//! What a project gets where its configuration is silent.

use std::collections::BTreeMap;
use std::path::Path;

use greenroom_protocol::{Dialect, Failure, Settings};
use serde_json::{Value, json};

/// The major version of an installed package.
pub fn installed_major(root: &str, package: &str) -> Option<u32> {
    let manifest = Path::new(root)
        .ancestors()
        .find_map(|it| read_json(&it.join("node_modules").join(package).join("package.json")))?;
    manifest["version"].as_str()?.split('.').next()?.parse().ok()
}

pub fn read_json(path: &Path) -> Option<Value> {
    serde_json::from_str(&greenroom_disk::text(&std::fs::read(path).ok()?)).ok()
}

/// A broken manifest must not pass for an absent one, since it may hold the configuration.
pub fn read_manifest(path: &Path) -> Result<Value, Failure> {
    let Ok(bytes) = std::fs::read(path) else { return Ok(Value::Null) };
    serde_json::from_str(&greenroom_disk::text(&bytes)).map_err(|error| {
        let failure = Failure::new("ConfigError", format!("this file is not JSON: {error}"));
        failure.at(path.to_string_lossy(), error.line() as u32, error.column().max(1) as u32)
    })
}

pub fn settings(dialect: Dialect, root: &str) -> Settings {
    let (major, hook_timeout) = match dialect {
        Dialect::Vitest => (installed_major(root, "vitest").unwrap_or(4), 10_000.0),
        Dialect::Jest => (installed_major(root, "jest").unwrap_or(30), 5000.0),
    };
    Settings {
        dialect,
        major,
        root: root.to_owned(),
        name: None,
        globals: dialect == Dialect::Jest,
        defines: BTreeMap::new(),
        test_timeout: 5000.0,
        hook_timeout,
        retry: json!(0),
        repeats: 0,
        max_concurrency: 5,
        sequence: json!({}),
        clear_mocks: dialect == Dialect::Vitest && major >= 5,
        reset_mocks: false,
        restore_mocks: false,
        reset_modules: false,
        automock: false,
        early_setup_files: 0,
        sealed_exports: false,
        unstub_envs: false,
        unstub_globals: false,
        allow_only: (dialect == Dialect::Jest).then_some(true),
        pass_with_no_tests: false,
        ignore_unhandled_errors: false,
        interop_default: true,
        skip_idle: true,
        app: Default::default(),
        fake_timers: Value::Null,
        snapshot_format: Value::Null,
        chai: Value::Null,
        expect: Value::Null,
        tags: Value::Null,
        provided: BTreeMap::new(),
    }
}
