//! A Vite or Vitest configuration, as a project.

use std::collections::BTreeMap;

use greenroom_protocol::{ConfigSource, Dialect, Evaluated, Failure, Settings};
use serde_json::Value;

use crate::discover::Selection;
use crate::options::{Options, as_text, globs, join};
use crate::vite::rules;
use crate::{Project, defaults};

/// Settings for reporting, watching, caching and process pools. greenroom always isolates files.
const HARMLESS: &str = "api attachmentsDir benchmark cache changed cliExclude diff detectAsyncLeaks \
    disableConsoleIntercept expandSnapshotDiff experimental forceRerunTriggers fsModuleCache fsModuleCachePath \
    hideSkippedTests includeTaskLocation inspect inspectBrk inspector isolate logHeapUsage maxThreads minThreads minWorkers \
    onConsoleLog onStackTrace open outputDiffLines outputFile outputTruncateLength passWithNoTests pool poolMatchGlobs \
    printConsoleTrace reporter reporters run sharedViteServer silent slowTestThreshold teardownTimeout \
    testTransformMode threads transformMode ui uiBase update vmMemoryLimit watch watchExclude watchTriggerPatterns \
    injectCjsGlobals mode";

const ELSEWHERE: &str = "keep the tests that need it in a project of their own, run that with Vitest, and leave it out with `--project '!NAME'`";

pub fn project(source: ConfigSource, mut vite: Options, evaluated: &Evaluated) -> Result<Project, Failure> {
    let is_configured = vite.has("test");
    let mut test = vite.section("test");
    let root: Option<String> = test.get("root")?.or(vite.get("root")?);
    let root = join(&source.folder, root.as_deref().unwrap_or("."));
    let refusal = refuse(&mut test).err();

    let mut settings = settings(&mut test, &root)?;
    let mut env = BTreeMap::from([("TEST", "true"), ("VITEST", "true"), ("VITEST_MODE", "RUN")].map(owned));
    env.insert("MODE".into(), vite.get("mode")?.unwrap_or("test".into()));
    env.insert("BASE_URL".into(), vite.get("base")?.unwrap_or("/".into()));
    let (mut rules, web_conditions) = rules(&mut vite, &mut test, &mut settings, evaluated)?;
    for (key, value) in vite.entries("define") {
        let parsed = value.as_str().map_or(Some(value.clone()), |code| serde_json::from_str(code).ok());
        let variable = key.strip_prefix("import.meta.env.").or(key.strip_prefix("process.env."));
        match (parsed, variable) {
            _ if matches!(
                key.as_str(),
                "import.meta.vitest" | "import.meta.test" | "process.env" | "process" | "global"
            ) => {}
            (Some(value), Some(name)) => _ = env.insert(name.to_owned(), as_text(&value)),
            (Some(value), None) if !key.contains('.') => _ = settings.defines.insert(key, value),
            _ => _ = rules.define.insert(key, as_text(&value)),
        }
    }
    env.extend(
        test.entries("env")
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name, as_text(&value))),
    );

    let mut node_arguments = test.strings("execArgv")?;
    let mut is_serial = !test.flag("fileParallelism", true)? || test.flag("singleThread", false)?;
    let mut workers = test.workers("maxWorkers");
    for (_, pool) in test.entries("poolOptions") {
        let mut pool = Options::new("", pool);
        node_arguments.extend(pool.strings("execArgv")?);
        is_serial |= pool.flag("singleFork", false)? || pool.flag("singleThread", false)?;
        workers = workers.or(pool.workers("maxForks")).or(pool.workers("maxThreads"));
    }
    let rename = |(name, options): (String, Value)| (name.replace("happyDOM", "happy-dom"), options);
    let project = Project {
        fingerprint: 0,
        database: Default::default(),
        selection: selection(&mut test, &root, settings.major, is_configured)?,
        coverage: test.section("coverage"),
        rules,
        web_conditions,
        env,
        default_env: evaluated.dotenv.clone().into_iter().chain([owned(("NODE_ENV", "test"))]).collect(),
        environment: test.get("environment")?.unwrap_or("node".into()),
        environment_options: test.entries("environmentOptions").into_iter().map(rename).collect(),
        setup_files: test.strings("setupFiles")?,
        serializers: test.strings("snapshotSerializers")?,
        global_setup: test.strings("globalSetup")?,
        global_teardown: Vec::new(),
        node_arguments,
        workers: if is_serial { Some(1) } else { workers },
        group: settings.sequence["groupOrder"].as_i64().unwrap_or(0),
        bail: test.get("bail")?.filter(|count| *count > 0),
        name_pattern: Some(test.value("testNamePattern"))
            .and_then(|it| it["$regex"].as_str().or(it.as_str()).map(str::to_owned)),
        children: [test.list("projects"), test.list("workspace")].concat(),
        refusal,
        settings,
        source,
    };
    // All the settings of Vitest 4 and earlier are known here, so any other is one that Vitest ignores too.
    if project.refusal.is_none() && defaults::installed_major(&root, "vitest").is_none_or(|major| major > 4) {
        test.finish(HARMLESS)?;
    }
    Ok(project)
}

/// Gives a project those settings that Vitest takes from the configuration that lists it.
pub fn inherit(project: &mut Project, parent: &Project) {
    let (own, above) = (&mut project.settings, &parent.settings);
    own.pass_with_no_tests |= above.pass_with_no_tests;
    own.ignore_unhandled_errors |= above.ignore_unhandled_errors;
    own.allow_only = own.allow_only.or(above.allow_only);
    own.snapshot_format = above.snapshot_format.clone();
    own.provided = above.provided.clone().into_iter().chain(own.provided.clone()).collect();
    if let Value::Object(mut sequence) = above.sequence.clone() {
        sequence.extend(own.sequence.as_object().cloned().unwrap_or_default());
        own.sequence = sequence.into();
    }
    project.env = parent.env.clone().into_iter().chain(project.env.clone()).collect();
    project.default_env = parent.default_env.clone().into_iter().chain(project.default_env.clone()).collect();
    project.workers = project.workers.or(parent.workers);
    project.bail = parent.bail.or(project.bail);
    project.name_pattern = parent.name_pattern.clone().or(project.name_pattern.take());
    project.fingerprint = greenroom_disk::hash_of((project.fingerprint, parent.fingerprint));
}

fn owned((name, value): (&str, &str)) -> (String, String) {
    (name.to_owned(), value.to_owned())
}

fn refuse(test: &mut Options) -> Result<(), Failure> {
    test.section("browser").refuse(&["enabled"], ELSEWHERE)?;
    test.section("typecheck").refuse(&["enabled"], "check types with `tsc`, or run the type tests with Vitest")?;
    test.refuse(&["runner", "snapshotEnvironment", "resolveSnapshotPath", "onUnhandledError"], ELSEWHERE)
}

fn settings(test: &mut Options, root: &str) -> Result<Settings, Failure> {
    let defaults = defaults::settings(Dialect::Vitest, root);
    let name = test.value("name");
    let mut tags = test.value("tags");
    if !test.flag("strictTags", true)? {
        tags = serde_json::json!({ "lenient": tags });
    }
    Ok(Settings {
        name: name["label"].as_str().or(name.as_str()).map(str::to_owned),
        globals: test.flag("globals", false)?,
        test_timeout: test.get("testTimeout")?.unwrap_or(defaults.test_timeout),
        hook_timeout: test.get("hookTimeout")?.unwrap_or(defaults.hook_timeout),
        retry: test.get("retry")?.unwrap_or(defaults.retry.clone()),
        repeats: test.get("repeats")?.unwrap_or(0),
        max_concurrency: test.get("maxConcurrency")?.unwrap_or(defaults.max_concurrency),
        sequence: test.value("sequence"),
        clear_mocks: test.flag("clearMocks", defaults.clear_mocks)?,
        reset_mocks: test.flag("mockReset", false)?,
        restore_mocks: test.flag("restoreMocks", false)?,
        unstub_envs: test.flag("unstubEnvs", false)?,
        unstub_globals: test.flag("unstubGlobals", false)?,
        allow_only: test.get("allowOnly")?,
        pass_with_no_tests: test.flag("passWithNoTests", false)?,
        ignore_unhandled_errors: test.flag("dangerouslyIgnoreUnhandledErrors", false)?,
        fake_timers: test.value("fakeTimers"),
        snapshot_format: test.value("snapshotFormat"),
        chai: test.value("chaiConfig"),
        expect: test.value("expect"),
        tags,
        provided: test.entries("provide").into_iter().collect(),
        ..defaults
    })
}

fn selection(test: &mut Options, root: &str, major: u32, is_configured: bool) -> Result<Selection, Failure> {
    let folder = join(root, &test.get::<String>("dir")?.unwrap_or_default());
    let before_four = [
        "**/dist/**",
        "**/cypress/**",
        "**/.{idea,git,cache,output,temp}/**",
        "**/{karma,rollup,webpack,vite,vitest,jest,ava,babel,nyc,cypress,tsup,build,eslint,prettier}.config.*",
    ];
    let mut exclude = test.strings_or("exclude", if major < 4 { &before_four } else { &[] })?;
    let by_default = !test.has("include");
    let mut include = test.strings_or("include", &["**/*.{test,spec}.?(c|m)[jt]s?(x)"])?;
    exclude.extend(include.extract_if(.., |glob| glob.starts_with('!')).map(|glob| glob[1..].to_owned()));
    if !is_configured {
        include.push("**/test.?(c|m)[jt]s?(x)".into());
    }
    let environments = test.get::<Vec<(String, String)>>("environmentMatchGlobs")?.unwrap_or_default();
    Ok(Selection {
        include: globs(&include, &folder)?,
        exclude: globs(&exclude, &folder)?,
        in_source: globs(&test.strings("includeSource")?, &folder)?,
        environments: environments
            .into_iter()
            .map(|(glob, name)| Ok((globs(&[glob], root)?.remove(0), name)))
            .collect::<Result<_, Failure>>()?,
        by_default,
        folders: vec![folder],
        ..Selection::default()
    })
}
