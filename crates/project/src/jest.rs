//! A Jest configuration, as a project. Its preset has been merged in by the time that it gets here.

use std::collections::BTreeMap;

use greenroom_modules::{Alias, Foreign, Jsx, Pattern, Rules};
use greenroom_protocol::{ConfigSource, Dialect, Failure, Settings};
use serde_json::{Value, json};

use crate::discover::Selection;
use crate::options::{Options, globs, join};
use crate::{Project, defaults};

/// Settings for reporting, watching, caching and coverage, and those that greenroom's one module system makes moot.
const HARMLESS: &str = "cache cacheDirectory ci collectCoverageFrom coverageDirectory coveragePathIgnorePatterns \
    coverageProvider coverageReporters coverageThreshold dependencyExtractor detectLeaks detectOpenHandles \
    errorOnDeprecated expand extensionsToTreatAsEsm forceCoverageMatch forceExit haste id logHeapUsage name noStackTrace \
    notify notifyMode openHandlesTimeout preset prettierPath reporters sandboxInjectedGlobals showSeed silent \
    slowTestThreshold testFailureExitCode testLocationInResults testResultsProcessor testSequencer verbose \
    waitForUnhandledRejections watch watchAll watchPathIgnorePatterns watchPlugins watchman workerIdleMemoryLimit \
    workerThreads";

const ELSEWHERE: &str = "keep the tests that need it in a configuration of their own, and run that one with Jest";

pub fn project(source: ConfigSource, mut jest: Options) -> Result<Project, Failure> {
    let root = join(&source.folder, &jest.get::<String>("rootDir")?.unwrap_or_default());
    if jest.get::<String>("testRunner")?.is_some_and(|runner| !runner.contains("circus")) {
        return Err(jest.error("testRunner", "is a setting that greenroom cannot honour").hint(ELSEWHERE));
    }
    jest.refuse(
        &["resolver", "runner", "snapshotResolver", "filter", "runtime", "unmockedModulePathPatterns"],
        ELSEWHERE,
    )?;
    if jest.flag("collectCoverage", false)? {
        jest.refuse(&["coverageThreshold"], "set `collectCoverage` only where Jest measures coverage")?;
    }
    let rooted = |texts: Vec<String>| texts.iter().map(|text| text.replace("<rootDir>", &root)).collect::<Vec<_>>();
    let roots: Vec<_> = rooted(jest.strings_or("roots", &["."])?).iter().map(|folder| join(&root, folder)).collect();
    let settings = settings(&mut jest, &root)?;
    let environment = jest.get::<String>("testEnvironment")?.unwrap_or("node".into());
    let environment_options = jest.value("testEnvironmentOptions");
    let conditions =
        |default: &[&str]| Options::new("", environment_options.clone()).strings_or("customExportConditions", default);
    let project = Project {
        fingerprint: 0,
        selection: selection(&mut jest, &root, roots.clone(), settings.major)?,
        rules: Rules {
            conditions: conditions(&["node", "node-addons"])?,
            mock_roots: roots,
            ..rules(&mut jest, &root)?
        },
        web_conditions: conditions(&["browser"])?,
        env: BTreeMap::new(),
        default_env: BTreeMap::from([("NODE_ENV".into(), "test".into())]),
        environment: environment.replace("<rootDir>", &root),
        environment_options: ["jsdom", "happy-dom"].map(|name| (name.to_owned(), environment_options.clone())).into(),
        setup_files: rooted([jest.strings("setupFiles")?, jest.strings("setupFilesAfterEnv")?].concat()),
        serializers: rooted(jest.strings("snapshotSerializers")?).into_iter().rev().collect(),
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
        children: jest.list("projects"),
        settings,
        source,
    };
    jest.finish(HARMLESS)?;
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
        sequence: json!({ "hooks": "list", "shuffle": jest.flag("randomize", false)? }),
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

fn patterns(sources: &[String], root: &str) -> Result<Vec<Pattern>, Failure> {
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

fn rules(jest: &mut Options, root: &str) -> Result<Rules, Failure> {
    let mut rules = Rules { root: root.to_owned(), dialect: Some(Dialect::Jest), ..Rules::default() };
    let mut mapper = jest.section("moduleNameMapper");
    for find in mapper.keys() {
        let replacements =
            mapper.strings(&find)?.iter().map(|replacement| replacement.replace("<rootDir>", root)).collect();
        rules.aliases.push(Alias::Map { find: Pattern::new(&find, "")?, replacements });
    }
    rules.extensions = jest.strings("moduleFileExtensions")?.iter().map(|extension| format!(".{extension}")).collect();
    rules.module_folders =
        jest.strings("moduleDirectories")?.iter().map(|folder| folder.replace("<rootDir>", root)).collect();
    rules.module_folders.extend(
        jest.strings("modulePaths")?
            .iter()
            .map(|folder| join(root, &folder.replace("<rootDir>/", "").replace("<rootDir>", "."))),
    );
    let mut transforms = Vec::new();
    for (files, entry) in jest.entries("transform") {
        let (name, options) = (entry[0].as_str().or(entry.as_str()).unwrap_or_default(), &entry[1]);
        transforms.push((pattern(&files, root)?, adopt(name, options, &mut rules)));
    }
    let ignore = patterns(&jest.strings_or("transformIgnorePatterns", &["/node_modules/"])?, root)?;
    rules.foreign = Foreign::Jest { transforms, ignore };
    Ok(rules)
}

/// Takes over a transform that only compiles TypeScript and JSX. Returns whether it is one.
fn adopt(name: &str, options: &Value, rules: &mut Rules) -> bool {
    let is = |package: &str| {
        name == package
            || name.contains(&format!("/node_modules/{package}/"))
            || name.starts_with(&format!("{package}/"))
    };
    let text = |value: &Value| value.as_str().map(str::to_owned);
    if is("ts-jest") && options["astTransformers"].is_null() && options["babelConfig"].is_null() {
        rules.imports_in_place = true;
    } else if is("@swc/jest") && options["jsc"]["experimental"]["plugins"].as_array().is_none_or(Vec::is_empty) {
        let (transform, react) = (&options["jsc"]["transform"], &options["jsc"]["transform"]["react"]);
        let classic = react["runtime"].as_str().map(|runtime| runtime == "classic");
        rules.jsx = Jsx {
            classic,
            import_source: text(&react["importSource"]),
            factory: text(&react["pragma"]),
            fragment: text(&react["pragmaFrag"]),
        };
        rules.decorators =
            (options["jsc"]["parser"]["decorators"] == true).then(|| (true, transform["decoratorMetadata"] == true));
        rules.tsconfig_paths |= options["jsc"]["paths"].is_object();
    } else {
        return is("esbuild-jest");
    }
    true
}
