//! Which file configures a folder, and whose configuration it is.

use std::path::{Path, PathBuf};

use greenroom_protocol::{ConfigKind, ConfigSource, Failure};

use crate::Evaluator;
use crate::defaults::read_manifest;

const SCRIPTS: [&str; 7] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];

pub fn config_file(folder: &Path, stem: &str) -> Option<PathBuf> {
    SCRIPTS.iter().map(|extension| folder.join(format!("{stem}.{extension}"))).find(|path| path.is_file())
}

/// The nearest folder at or above `start` that has a manifest or a configuration.
pub fn find_root(start: &Path) -> PathBuf {
    let is_root = |folder: &&Path| {
        let stems = ["greenroom.config", "vitest.config", "vite.config", "jest.config"];
        folder.join("package.json").is_file() || stems.iter().any(|stem| config_file(folder, stem).is_some())
    };
    start.ancestors().find(is_root).unwrap_or(start).to_owned()
}

pub fn source(kind: ConfigKind, folder: &Path, file: Option<&Path>) -> ConfigSource {
    let text = |path: &Path| path.to_string_lossy().into_owned();
    ConfigSource { kind, folder: text(folder), file: file.map(text), inline: None }
}

/// An app that Vite builds may still be tested with Jest, so a Vite configuration wins only if it mentions tests.
pub fn source_in(folder: &Path, evaluator: &mut dyn Evaluator) -> Result<ConfigSource, Failure> {
    if let Some(file) = config_file(folder, "vitest.config") {
        return Ok(source(ConfigKind::Vite, folder, Some(&file)));
    }
    let vite = source(ConfigKind::Vite, folder, config_file(folder, "vite.config").as_deref());
    let manifest_path = folder.join("package.json");
    let manifest = read_manifest(&manifest_path)?;
    let depends_on =
        |name: &str| ["dependencies", "devDependencies"].iter().any(|list| manifest[list][name].is_string());
    let jest_file = config_file(folder, "jest.config").or((!manifest["jest"].is_null()).then_some(manifest_path));
    let is_jest = jest_file.is_some() || (depends_on("jest") && !depends_on("vitest"));
    if is_jest && (vite.file.is_none() || !evaluator.evaluate(&vite)?.evaluated.config["test"].is_object()) {
        return Ok(source(ConfigKind::Jest, folder, jest_file.as_deref()));
    }
    Ok(vite)
}
