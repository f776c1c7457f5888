//! A Vite or Vitest configuration, as a project.

use std::collections::BTreeMap;

use greenroom_modules::{Alias, Css, Foreign, Jsx, Pattern, Rules};
use greenroom_protocol::{ConfigSource, Dialect, Evaluated, Failure, Settings};
use serde_json::Value;

use crate::discover::Selection;
use crate::options::{Options, globs, join, regex};
use crate::{Project, defaults};

/// Settings for reporting, watching, caching and process pools. greenroom always isolates files.
const HARMLESS: &str = "api attachmentsDir benchmark cache changed cliExclude diff detectAsyncLeaks \
    disableConsoleIntercept expandSnapshotDiff experimental forceRerunTriggers fsModuleCache fsModuleCachePath \
    hideSkippedTests includeTaskLocation inspect inspectBrk isolate logHeapUsage maxThreads minThreads minWorkers \
    onConsoleLog onStackTrace open outputDiffLines outputFile outputTruncateLength passWithNoTests pool poolMatchGlobs \
    printConsoleTrace reporter reporters run sharedViteServer silent slowTestThreshold teardownTimeout \
    testTransformMode threads transformMode ui uiBase update vmMemoryLimit watch watchExclude watchTriggerPatterns \
    injectCjsGlobals mode";

const ELSEWHERE: &str = "keep the tests that need it in a configuration of their own, and run that one with Vitest";

pub fn project(source: ConfigSource, mut vite: Options, evaluated: &Evaluated) -> Result<Project, Failure> {
    let is_configured = vite.has("test");
    let mut test = vite.section("test");
    let root: Option<String> = test.get("root")?.or(vite.get("root")?);
    let root = join(&source.folder, root.as_deref().unwrap_or("."));
    refuse(&mut test)?;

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
        selection: selection(&mut test, &root, settings.major, is_configured)?,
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
        settings,
        source,
    };
    test.finish(HARMLESS)?;
    Ok(project)
}

fn owned((name, value): (&str, &str)) -> (String, String) {
    (name.to_owned(), value.to_owned())
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn refuse(test: &mut Options) -> Result<(), Failure> {
    test.section("browser").refuse(&["enabled"], ELSEWHERE)?;
    test.section("typecheck").refuse(&["enabled"], "check types with `tsc`, or run the type tests with Vitest")?;
    let mut coverage = test.section("coverage");
    if coverage.flag("enabled", false)? {
        coverage.refuse(&["thresholds"], "set `coverage.enabled` only where Vitest measures coverage")?;
    }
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

/// Also gives the conditions for code that runs with a DOM.
fn rules(
    vite: &mut Options,
    test: &mut Options,
    settings: &mut Settings,
    evaluated: &Evaluated,
) -> Result<(Rules, Vec<String>), Failure> {
    let (mut resolve, mut ssr, mut deps) = (vite.section("resolve"), vite.section("ssr"), test.section("deps"));
    settings.interop_default = deps.flag("interopDefault", true)?;
    let conditions = |mut own: Vec<String>| {
        own.retain(|condition| condition != "module");
        own.extend(["node", "development", "module-sync", "node-addons"].map(str::to_owned));
        own
    };
    let (top_level, server) = (resolve.strings("conditions")?, ssr.section("resolve").strings("conditions")?);
    let inherited = if settings.major < 4 { top_level.clone() } else { Vec::new() };
    let inline =
        [test.section("server").section("deps").list("inline"), deps.list("inline"), ssr.list("noExternal")].concat();
    let rules = Rules {
        root: settings.root.clone(),
        dialect: Some(Dialect::Vitest),
        aliases: [aliases(test)?, aliases(&mut resolve)?].concat(),
        conditions: conditions([server.clone(), inherited].concat()),
        external_conditions: conditions(server),
        extensions: resolve.strings_or("extensions", &[".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json"])?,
        main_fields: resolve.strings("mainFields")?,
        mock_roots: vec![settings.root.clone()],
        tsconfig_paths: resolve.flag("tsconfigPaths", evaluated.config.is_null())?,
        preserve_symlinks: resolve.flag("preserveSymlinks", false)?,
        inline: inline.iter().map(inline_pattern).collect::<Result<_, _>>()?,
        jsx: jsx(vite)?,
        css: css(test)?,
        foreign: if evaluated.plugins {
            Foreign::Vite { resolves_first: evaluated.resolves_first }
        } else {
            Foreign::None
        },
        ..Rules::default()
    };
    Ok((rules, conditions(top_level)))
}

fn inline_pattern(entry: &Value) -> Result<Pattern, Failure> {
    let package = entry.as_str().map(|name| format!("/node_modules/{}", name.split('*').next().unwrap_or(name)));
    Ok(regex(entry)?
        .unwrap_or_else(|| Pattern::containing(package.as_deref().unwrap_or(if entry == true { "/" } else { "\0" }))))
}

fn aliases(options: &mut Options) -> Result<Vec<Alias>, Failure> {
    let pairs: Vec<(Value, Value)> = match options.value("alias") {
        Value::Object(map) => map.into_iter().map(|(find, replacement)| (find.into(), replacement)).collect(),
        Value::Array(list) if list.iter().any(|entry| !entry["customResolver"].is_null()) => {
            return Err(options
                .error("alias", "has a `customResolver`, which greenroom cannot honour")
                .hint("make it a plugin with `resolveId`"));
        }
        Value::Array(list) => list.iter().map(|entry| (entry["find"].clone(), entry["replacement"].clone())).collect(),
        _ => Vec::new(),
    };
    let alias = |(find, replacement): (Value, Value)| {
        let replacement = replacement
            .as_str()
            .ok_or_else(|| options.error("alias", "has a replacement that is not a string"))?
            .to_owned();
        Ok(match regex(&find)? {
            Some(find) => Alias::Replace { find, replacement },
            None => Alias::Prefix { find: as_text(&find), replacement },
        })
    };
    pairs.into_iter().map(alias).collect()
}

fn jsx(vite: &mut Options) -> Result<Jsx, Failure> {
    let (mut esbuild, mut oxc) = (vite.section("esbuild"), vite.section("oxc"));
    for options in [&mut esbuild, &mut oxc] {
        options.refuse(&["jsxInject"], "use the automatic JSX runtime, which needs no injected import")?;
    }
    let mut oxc = oxc.section("jsx");
    let runtime: Option<String> = oxc.get("runtime")?.or(esbuild.get("jsx")?);
    let factory = oxc.get("pragma")?.or(esbuild.get("jsxFactory")?);
    Ok(Jsx {
        classic: runtime
            .map(|runtime| matches!(runtime.as_str(), "classic" | "transform"))
            .or(factory.as_ref().map(|_| true)),
        import_source: oxc.get("importSource")?.or(esbuild.get("jsxImportSource")?),
        factory,
        fragment: oxc.get("pragmaFrag")?.or(esbuild.get("jsxFragment")?),
    })
}

fn css(test: &mut Options) -> Result<Css, Failure> {
    let value = test.value("css");
    let mut css = Options::new("", value.clone());
    let mut patterns =
        |key| css.list(key).iter().filter_map(|entry| regex(entry).transpose()).collect::<Result<Vec<_>, _>>();
    Ok(Css {
        include: if value == true { vec![Pattern::containing("/")] } else { patterns("include")? },
        exclude: patterns("exclude")?,
        plain_names: value["modules"]["classNameStrategy"] == "non-scoped",
    })
}
