//! The settings of a Vite configuration that say how modules are found and compiled.

use greenroom_modules::{Alias, Css, Foreign, Glob, Jsx, Pattern, Rules, Vite};
use greenroom_protocol::{Dialect, Evaluated, Failure, Settings};
use serde_json::Value;

use crate::defaults::installed_major;
use crate::options::{Options, as_text, join, regex};

/// Also gives the conditions for code that runs with a DOM.
pub fn rules(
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
    let mut environments = vite.section("environments");
    let [mut client, mut node] = ["client", "ssr"].map(|name| environments.section(name).section("resolve"));
    let top_level = [resolve.strings("conditions")?, client.strings("conditions")?].concat();
    let server = [ssr.section("resolve").strings("conditions")?, node.strings("conditions")?].concat();
    let own = own_behaviour(vite, settings)?;
    let with_top_level = |applies: bool| [&server[..], if applies { &top_level[..] } else { &[] }].concat();
    let mut server_deps = test.section("server").section("deps");
    let mut inline = [server_deps.list("inline"), deps.list("inline")].concat();
    inline.extend([&mut ssr, &mut resolve, &mut client, &mut node].into_iter().flat_map(|it| it.list("noExternal")));
    let folders: Vec<_> =
        deps.strings("moduleDirectories")?.iter().map(|it| format!("/{}/", it.trim_matches('/'))).collect();
    let mut external = patterns(&[server_deps.list("external"), deps.list("external")].concat(), &folders)?;
    external.extend(folders.iter().map(|folder| Pattern::containing(folder)));
    let (mut esbuild, mut oxc) = (vite.section("esbuild"), vite.section("oxc"));
    let jsx_inject = oxc.get("jsxInject")?.or(esbuild.get("jsxInject")?);
    let rules = Rules {
        root: settings.root.clone(),
        dialect: Some(Dialect::Vitest),
        aliases: [aliases(test)?, aliases(&mut resolve)?].concat(),
        conditions: conditions(with_top_level(settings.major < 4)),
        // Until Vite 6 had conditions for servers, Vitest gave Node the only ones that there were.
        external_conditions: conditions(with_top_level(own.major < 6)),
        extensions: resolve.strings_or("extensions", &[".mjs", ".js", ".mts", ".ts", ".jsx", ".tsx", ".json"])?,
        main_fields: resolve.strings("mainFields")?,
        mock_roots: vec![settings.root.clone()],
        tsconfig_paths: resolve.flag("tsconfigPaths", evaluated.config.is_null())?,
        preserve_symlinks: resolve.flag("preserveSymlinks", false)?,
        inline: patterns(&inline, &folders)?,
        external,
        vite: Vite { jsx_inject, dedupe: resolve.strings("dedupe")?, ..own },
        jsx: jsx(&mut esbuild, &mut oxc)?,
        decorators: decorators(&mut esbuild, &mut oxc),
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

fn own_behaviour(vite: &mut Options, settings: &Settings) -> Result<Vite, Failure> {
    let root = &settings.root;
    // Vitest may have a Vite of its own, and before version 4 could use none later than 7.
    let newest = match settings.major {
        ..3 => 5,
        3 => 7,
        _ => 8,
    };
    let major = installed_major(root, "vitest").and(installed_major(root, "vite")).unwrap_or(newest).min(newest);
    let (public, assets) = (vite.value("publicDir"), vite.list("assetsInclude"));
    Ok(Vite {
        major,
        public: (public != false).then(|| join(root, public.as_str().unwrap_or("public"))),
        assets: assets.iter().filter_map(Value::as_str).map(|glob| Glob::new(glob, root)).collect::<Result<_, _>>()?,
        port: vite.value("port").as_u64().and_then(|port| port.try_into().ok()),
        asset_patterns: regexes(&assets)?,
        inline_limit: vite.value("assetsInlineLimit").as_u64().unwrap_or(4096) as usize,
        ..Vite::default()
    })
}

fn regexes(entries: &[Value]) -> Result<Vec<Pattern>, Failure> {
    entries.iter().filter_map(|entry| regex(entry).transpose()).collect()
}

/// Each entry is a regular expression, the start of a package's name, or `true` for everything.
fn patterns(entries: &[Value], folders: &[String]) -> Result<Vec<Pattern>, Failure> {
    let mut patterns = regexes(entries)?;
    for name in entries.iter().filter_map(|entry| entry.as_str()?.split('*').next()) {
        let folders = folders.iter().map(String::as_str).chain(["/node_modules/"]);
        patterns.extend(folders.map(|folder| Pattern::containing(&format!("{folder}{name}"))));
    }
    patterns.extend(entries.contains(&true.into()).then(|| Pattern::containing("/")));
    Ok(patterns)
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

fn jsx(esbuild: &mut Options, oxc: &mut Options) -> Result<Jsx, Failure> {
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

/// Whether they are TypeScript's experimental ones and emit metadata, if the configuration says.
fn decorators(esbuild: &mut Options, oxc: &mut Options) -> Option<(bool, bool)> {
    let (decorator, tsconfig) = (oxc.value("decorator"), esbuild.value("tsconfigRaw"));
    let legacy = decorator["legacy"].as_bool().or(tsconfig["compilerOptions"]["experimentalDecorators"].as_bool())?;
    Some((legacy, decorator["emitDecoratorMetadata"] == true))
}

fn css(test: &mut Options) -> Result<Css, Failure> {
    let value = test.value("css");
    let mut css = Options::new("", value.clone());
    Ok(Css {
        include: if value == true { vec![Pattern::containing("/")] } else { regexes(&css.list("include"))? },
        exclude: regexes(&css.list("exclude"))?,
        plain_names: value["modules"]["classNameStrategy"] == "non-scoped",
    })
}
