//! Vitest's `test.coverage`.

use greenroom_modules::{Counted, Glob};
use greenroom_protocol::{CoverageFlags, CoverageSettings, Failure, Threshold, ThresholdFiles};
use serde_json::Value;

use super::{CoveragePlan, folder, limits, reporters};
use crate::Project;
use crate::options::{Options, globs};

const EXCLUDED_BEFORE_FOUR: [&str; 9] = [
    "{coverage,dist,cypress}/**",
    "**/[.]*",
    "**/[.]*/**",
    "?(packages/*/)test?(s)/**",
    "test?(-*).?(c|m)[jt]s?(x)",
    "**/*{.,-}{test,spec,bench,benchmark}?(-d).?(c|m)[jt]s?(x)",
    "**/__tests__/**",
    "**/{karma,rollup,webpack,vite,vitest,jest,ava,babel,nyc,cypress,tsup,build,eslint,prettier}.config.*",
    "**/vitest.{workspace,projects}.[jt]s?(on)",
];
const EXTENSIONS_BEFORE_FOUR: [&str; 11] =
    [".js", ".cjs", ".mjs", ".ts", ".mts", ".tsx", ".jsx", ".vue", ".svelte", ".marko", ".astro"];

pub fn plan(main: &Project, projects: &[&Project], flags: &CoverageFlags) -> Result<CoveragePlan, Failure> {
    let (mut options, root, major) = (main.coverage.clone(), main.settings.root.as_str(), main.settings.major);
    if options.get::<String>("provider")?.is_some_and(|name| name != "v8" && name != "istanbul") {
        return Err(options.error("provider", "is one that greenroom cannot run").hint("use \"v8\" or \"istanbul\""));
    }
    options.refuse(&["changed"], "remove it: results that still hold are reused, and count")?;
    let mut thresholds = options.section("thresholds");
    let updates = !matches!(thresholds.value("autoUpdate"), Value::Null | Value::Bool(false));
    let note = updates.then(|| "`thresholds.autoUpdate` is not followed: greenroom never edits a configuration".into());
    let settings = CoverageSettings {
        root: main.source.folder.clone(),
        folder: folder(&mut options, "reportsDirectory", root, flags)?,
        reporters: reporters(&mut options, "reporter", &["text", "html", "clover", "json"], flags)?,
        thresholds: self::thresholds(thresholds, root.strip_prefix(&main.source.folder).unwrap_or_default())?,
        clean: options.flag("clean", true)?,
        report_on_failure: options.flag("reportOnFailure", false)?,
        watermarks: options.get("watermarks")?.unwrap_or_default(),
    };
    let counted = Counted { ignored_methods: options.strings("ignoreClassMethods")?, ..Counted::default() };
    let mut plan = CoveragePlan { counted, settings, notes: Vec::from_iter(note), search: Vec::new() };

    let mut include = options.strings("include")?;
    let mut exclude = options.strings_or("exclude", if major < 4 { &EXCLUDED_BEFORE_FOUR } else { &[] })?;
    exclude.extend(include.extract_if(.., |glob| glob.starts_with('!')).map(|glob| glob[1..].to_owned()));
    let kept: Vec<_> = exclude.extract_if(.., |glob| glob.starts_with('!')).map(|glob| glob[1..].to_owned()).collect();
    // A folder's name stands for all that is in it.
    let anchored = |list: &[String]| {
        let inside = list.iter().map(|glob| format!("{}/**", glob.trim_end_matches('/')));
        globs(&inside.collect::<Vec<_>>(), root)
    };
    let matching = |list: &[String]| match major {
        4 => list.iter().map(|glob| Glob::contained(glob, root)).collect(),
        _ => anchored(list),
    };
    let is_external_allowed = options.flag("allowExternal", false)?;
    let everything = vec![Glob::new("**", if is_external_allowed { "/" } else { root })?];
    let mut included = if include.is_empty() { everything } else { matching(&include)? };
    if is_external_allowed {
        included.extend(globs(&Vec::from_iter(include.iter().filter(|it| it.starts_with("**")).cloned()), "/")?);
    }
    plan.add(included, true);
    plan.add(matching(&exclude)?, false);
    plan.add(if major < 4 { anchored(&kept)? } else { Vec::new() }, true);
    plan.add(globs(&["**/{vite,vitest}.config.?(c|m)[jt]s".to_owned()], root)?, false);
    projects.iter().for_each(|project| plan.add(project.selection.include.clone(), false));
    if major >= 4 {
        plan.search = anchored(&include)?;
    } else if options.flag("all", true)? {
        let extensions = options.strings_or("extension", &EXTENSIONS_BEFORE_FOUR)?;
        plan.search = globs(&Vec::from_iter(extensions.iter().map(|ending| format!("**/*{ending}"))), root)?;
    }
    Ok(plan)
}

/// `prefix` leads from the configuration's folder to its `root`.
fn thresholds(mut options: Options, prefix: &str) -> Result<Vec<Threshold>, Failure> {
    let per_file = options.flag("perFile", false)?;
    let mut thresholds = vec![Threshold { files: ThresholdFiles::All, per_file, limits: limits(&mut options)? }];
    for glob in options.keys() {
        let value = options.value(&glob);
        if !value.is_object() && !value.is_null() {
            let hint = "the thresholds are lines, functions, branches, statements, and an object of those for a glob";
            return Err(options.error(&glob, "is not a threshold").hint(hint));
        }
        let mut own = options.nested(&glob, value);
        let files = ThresholdFiles::Glob(format!("{prefix}/{glob}").trim_start_matches('/').to_owned());
        thresholds.push(Threshold { files, per_file: own.flag("perFile", per_file)?, limits: limits(&mut own)? });
        own.finish("")?;
    }
    Ok(thresholds)
}
