//! The projects that a configuration lists.

use std::path::{Path, PathBuf};

use greenroom_modules::Glob;
use greenroom_protocol::{ConfigKind, ConfigSource, Failure};
use serde_json::Value;

use crate::defaults::read_json;
use crate::options::join;
use crate::sources::{source, source_in};
use crate::workspace::project;
use crate::{Evaluator, Project};

pub fn children(
    parent: &ConfigSource,
    entries: &[Value],
    evaluator: &mut dyn Evaluator,
    nesting: u32,
) -> Result<Vec<Project>, Failure> {
    if nesting > 8 {
        let failure = Failure::new("ConfigError", "these configurations list each other as projects");
        return Err(failure
            .at(parent.file.clone().unwrap_or_default(), 1, 1)
            .hint("remove `projects` from the inner one"));
    }
    let glob = |text: &str| Glob::new(&text.replace("<rootDir>", &parent.folder), &parent.folder);
    let excluded = entries
        .iter()
        .filter_map(|entry| entry.as_str()?.strip_prefix('!'))
        .map(glob)
        .collect::<Result<Vec<_>, _>>()?;
    let mut projects: Vec<Project> = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let mut sources = Vec::new();
        match entry.as_str() {
            Some(text) if text.starts_with('!') => {}
            Some(text) => {
                let (glob, mut paths) = (glob(text)?, Vec::new());
                let depth = if text.contains("**") { 8 } else { text.trim_end_matches('/').matches('/').count() + 1 };
                expand(&glob, Path::new(&glob.base), depth, &mut paths);
                if paths.is_empty() && !text.contains('*') {
                    let failure = Failure::new("ConfigError", format!("the project `{text}` does not exist"));
                    return Err(failure.at(parent.file.clone().unwrap_or_default(), 1, 1));
                }
                paths.retain(|path| !excluded.iter().any(|glob| glob.is_match(&path.to_string_lossy())));
                for path in paths {
                    if path.is_dir() {
                        let found = source_in(&path, evaluator)?;
                        let is_bare = parent.kind == ConfigKind::Jest && found.kind != parent.kind;
                        sources.push(if is_bare { source(parent.kind, &path, None) } else { found });
                    } else if path.to_string_lossy().contains("config.") || !text.contains('*') {
                        sources.push(source(parent.kind, path.parent().unwrap_or(&path), Some(&path)));
                    }
                }
            }
            None => sources.push(ConfigSource { inline: Some(index as u32), ..parent.clone() }),
        }
        for source in sources {
            let mut child = project(source, evaluator)?;
            child.settings.name = child.settings.name.or_else(|| Some(default_name(&child.source)));
            if projects.iter().any(|other| other.settings.name == child.settings.name) {
                child.settings.name = child.settings.name.map(|name| format!("{name} ({})", projects.len()));
            }
            let is_other_file = child.source.kind == ConfigKind::Vite && child.source.file != parent.file;
            match child.settings.major >= 5 && is_other_file && !child.children.is_empty() {
                true => projects.extend(nested(&child, evaluator, nesting)?),
                false => projects.push(child),
            }
        }
    }
    Ok(projects)
}

/// Since Vitest 5 a project may list projects of its own, which take its place.
fn nested(outer: &Project, evaluator: &mut dyn Evaluator, nesting: u32) -> Result<Vec<Project>, Failure> {
    let mut projects = children(&outer.source, &outer.children, evaluator, nesting + 1)?;
    for project in &mut projects {
        let names = outer.settings.name.as_ref().zip(project.settings.name.as_ref());
        project.settings.name = names.map(|(outer, inner)| format!("{outer} ({inner})"));
    }
    if let Some(first) = projects.first_mut() {
        first.global_setup.splice(0..0, outer.global_setup.iter().map(|file| join(&outer.settings.root, file)));
    }
    Ok(projects)
}

fn default_name(source: &ConfigSource) -> String {
    let folder = Path::new(&source.folder);
    let package = || read_json(&folder.join("package.json"))?["name"].as_str().map(str::to_owned);
    let folder_name = || folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
    source.inline.map(|index| index.to_string()).or_else(package).unwrap_or_else(folder_name)
}

fn expand(glob: &Glob, path: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    if path.exists() && glob.is_match(&path.to_string_lossy()) {
        return found.push(path.to_owned());
    }
    let mut entries: Vec<_> = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.retain(|entry| depth > 0 && !entry.ends_with("node_modules") && !entry.ends_with(".git"));
    entries.sort();
    entries.iter().for_each(|entry| expand(glob, entry, depth - 1, found));
}
