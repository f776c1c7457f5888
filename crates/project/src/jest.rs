//! A Jest configuration, as a project. Its preset has been merged in by the time that it gets here.

use std::collections::BTreeMap;

use greenroom_modules::{Alias, Foreign, Pattern, Rules, Transform};
use greenroom_protocol::{ConfigSource, Dialect, Failure, Settings};
use serde_json::json;

use crate::discover::Selection;
use crate::jest_transforms::adopt;
use crate::options::{Options, globs, join};
use crate::{Project, defaults};

/// Settings for reporting, watching and caching, and those that greenroom's one module system makes moot.
const HARMLESS: &str = "cache cacheDirectory ci dependencyExtractor detectLeaks detectOpenHandles \
    errorOnDeprecated expand extensionsToTreatAsEsm forceExit id logHeapUsage name noStackTrace \
    notify notifyMode openHandlesTimeout preset prettierPath reporters sandboxInjectedGlobals silent \
    slowTestThreshold testFailureExitCode testLocationInResults testResultsProcessor testSequencer unmockedModulePathPatterns verbose \
    waitForUnhandledRejections watch watchAll watchPathIgnorePatterns watchPlugins watchman workerIdleMemoryLimit \
    workerThreads";

const ELSEWHERE: &str = "keep the tests that need it in a configuration of their own, and run that one with Jest";

pub fn project(source: ConfigSource, mut jest: Options) -> Result<Project, Failure> {
    let root = join(&source.folder, &jest.get::<String>("rootDir")?.unwrap_or_default());
    if jest.get::<String>("testRunner")?.is_some_and(|runner| !runner.contains("circus")) {
        return Err(jest.error("testRunner", "is a setting that greenroom cannot honour").hint(ELSEWHERE));
    }
    if jest.get::<String>("runner")?.is_some_and(|it| it != "jest-runner" && !it.contains("/jest-runner/")) {
        return Err(jest.error("runner", "is a setting that greenroom cannot honour").hint(ELSEWHERE));
    }
    jest.refuse(&["resolver", "snapshotResolver", "filter", "runtime"], ELSEWHERE)?;
    jest.section("haste").refuse(&["defaultPlatform", "hasteImplModulePath", "hasteMapModulePath"], ELSEWHERE)?;
    let rooted = |texts: Vec<String>| texts.iter().map(|text| text.replace("<rootDir>", &root)).collect::<Vec<_>>();
    let roots: Vec<_> = rooted(jest.strings_or("roots", &["."])?).iter().map(|folder| join(&root, folder)).collect();
    let mut settings = settings(&mut jest, &root)?;
    if settings.automock {
        jest.refuse(&["unmockedModulePathPatterns"], "call jest.unmock() for those modules in a setup file")?;
    }
    let early_setup_files = jest.strings("setupFiles")?;
    settings.early_setup_files = early_setup_files.len() as u32;
    let rules = rules(&mut jest, &mut settings)?;
    let environment = jest.get::<String>("testEnvironment")?.unwrap_or("node".into());
    let environment_options = jest.value("testEnvironmentOptions");
    let conditions =
        |default: &[&str]| Options::new("", environment_options.clone()).strings_or("customExportConditions", default);
    let project = Project {
        fingerprint: 0,
        database: Default::default(),
        selection: selection(&mut jest, &root, roots.clone(), settings.major)?,
        coverage: jest.split_off(&crate::coverage::JEST_KEYS),
        rules: Rules { conditions: conditions(&["node", "node-addons"])?, mock_roots: roots, ..rules },
        web_conditions: match jest.has("$conditions") {
            true => jest.strings("$conditions")?,
            false => conditions(&["browser"])?,
        },
        env: BTreeMap::new(),
        default_env: BTreeMap::from([("NODE_ENV".into(), "test".into())]),
        environment: environment.replace("<rootDir>", &root),
        environment_options: ["jsdom", "happy-dom"].map(|name| (name.to_owned(), environment_options.clone())).into(),
        setup_files: rooted([early_setup_files, jest.strings("setupFilesAfterEnv")?].concat()),
        serializers: rooted(jest.strings("snapshotSerializers")?),
        global_setup: rooted(jest.strings("globalSetup")?),
        global_teardown: rooted(jest.strings("globalTeardown")?),
        node_arguments: Vec::new(),
        workers: jest.workers("maxWorkers"),
        group: 0,
        bail: Some(jest.value("bail"))
            .and_then(|it| it.as_u64().or(it.as_bool().map(u64::from)))
            .filter(|it| *it > 0)
            .map(|it| it as u32),
        name_pattern: jest.get("testNamePattern")?,
        refusal: None,
        children: jest
            .list("projects")
            .into_iter()
            .map(|it| it.as_str().map(|path| path.replace("<rootDir>", &root).into()).unwrap_or(it))
            .collect(),
        settings,
        source,
    };
    // Jest itself only warns of a setting that it does not know, but a later Jest may know more of them.
    if project.settings.major > 30 {
        jest.finish(HARMLESS)?;
    }
    Ok(project)
}

fn settings(jest: &mut Options, root: &str) -> Result<Settings, Failure> {
    let defaults = defaults::settings(Dialect::Jest, root);
    let (name, timeout) = (jest.value("displayName"), jest.get("testTimeout")?.unwrap_or(defaults.test_timeout));
    Ok(Settings {
        name: name["name"].as_str().or(name.as_str()).map(str::to_owned),
        globals: jest.flag("injectGlobals", true)?,
        defines: jest.entries("globals").into_iter().collect(),
        test_timeout: timeout,
        hook_timeout: timeout,
        max_concurrency: jest.get("maxConcurrency")?.unwrap_or(defaults.max_concurrency),
        sequence: json!({ "hooks": "list", "shuffle": { "tests": jest.flag("randomize", false)? }, "seed": jest.value("seed"), "showSeed": jest.flag("showSeed", false)? }),
        clear_mocks: jest.flag("clearMocks", false)?,
        reset_mocks: jest.flag("resetMocks", false)?,
        restore_mocks: jest.flag("restoreMocks", false)?,
        reset_modules: jest.flag("resetModules", false)?,
        automock: jest.flag("automock", false)?,
        pass_with_no_tests: jest.flag("passWithNoTests", false)?,
        fake_timers: jest.value("fakeTimers"),
        snapshot_format: jest.value("snapshotFormat"),
        ..defaults
    })
}

fn pattern(source: &str, root: &str) -> Result<Pattern, Failure> {
    Pattern::new(&source.replace("<rootDir>", &regress::escape(root)), "")
}

pub(crate) fn patterns(sources: &[String], root: &str) -> Result<Vec<Pattern>, Failure> {
    sources.iter().map(|source| pattern(source, root)).collect()
}

fn selection(jest: &mut Options, root: &str, folders: Vec<String>, major: u32) -> Result<Selection, Failure> {
    let by_default = !jest.has("testMatch") && !jest.has("testRegex");
    let extension = if major >= 30 { "?([mc])[jt]s?(x)" } else { "[jt]s?(x)" };
    let mut include = match by_default {
        true => vec![format!("**/__tests__/**/*.{extension}"), format!("**/?(*.)+(spec|test).{extension}")],
        false => jest.strings("testMatch")?,
    };
    let exclude: Vec<_> =
        include.extract_if(.., |glob| glob.starts_with('!')).map(|glob| glob[1..].to_owned()).collect();
    // Jest matches globs against whole paths.
    let absolute = |list: &[String]| {
        let one =
            |glob: &String| globs(&[glob.replace("<rootDir>", root)], if glob.starts_with("**") { "/" } else { root });
        list.iter().map(one).collect::<Result<Vec<_>, _>>().map(|lists| lists.concat())
    };
    let ignored = [jest.strings("testPathIgnorePatterns")?, jest.strings("modulePathIgnorePatterns")?].concat();
    Ok(Selection {
        include: absolute(&include)?,
        exclude: absolute(&exclude)?,
        include_patterns: patterns(&jest.strings("testRegex")?, root)?,
        exclude_patterns: patterns(&ignored, root)?,
        by_default,
        folders,
        ..Selection::default()
    })
}

fn rules(jest: &mut Options, settings: &mut Settings) -> Result<Rules, Failure> {
    let root = settings.root.as_str();
    let mut rules = Rules { root: root.to_owned(), dialect: Some(Dialect::Jest), ..Rules::default() };
    let mut mapper = jest.section("moduleNameMapper");
    for find in mapper.keys() {
        let replacements =
            mapper.strings(&find)?.iter().map(|replacement| replacement.replace("<rootDir>", root)).collect();
        rules.aliases.push(Alias::Map { find: Pattern::new(&find, "")?, replacements });
    }
    rules.extensions = jest
        .strings_or("moduleFileExtensions", &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx", "json", "node"])?
        .iter()
        .map(|extension| format!(".{extension}"))
        .collect();
    rules.module_folders =
        jest.strings("moduleDirectories")?.iter().map(|folder| folder.replace("<rootDir>", root)).collect();
    rules.module_folders.extend(
        jest.strings("modulePaths")?
            .iter()
            .map(|folder| join(root, &folder.replace("<rootDir>/", "").replace("<rootDir>", "."))),
    );
    // pnpm starts Jest with this in `NODE_PATH`, and what a transform imports may be found nowhere else.
    rules.module_folders.push("node_modules/.pnpm/node_modules".to_owned());
    let (mut transforms, instrumenting) = (Vec::new(), jest.strings("$instrumenting")?);
    for (files, entry) in jest.entries("transform") {
        let (name, options) = (entry[0].as_str().or(entry.as_str()).unwrap_or_default(), &entry[1]);
        let transform = match adopt(name, options, &mut rules) {
            true => Transform::Adopted,
            false if instrumenting.contains(&files) => Transform::Babel,
            false => Transform::Other,
        };
        settings.sealed_exports |= transform == Transform::Adopted && name.contains("@swc/jest");
        transforms.push((pattern(&files, root)?, transform));
    }
    let ignore = patterns(&jest.strings_or("transformIgnorePatterns", &["/node_modules/"])?, root)?;
    rules.foreign = Foreign::Jest { transforms, ignore };
    Ok(rules)
}
