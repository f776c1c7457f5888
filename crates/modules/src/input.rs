//! What the compiler is given for a module: its text, after any plugin, and the settings that apply to it.

use greenroom_disk::{Fact, hash_of};
use greenroom_protocol::Failure;

use crate::assets::Asset;
use crate::compile::{Input, Language, page};
use crate::rules::{BUILDS, is_dependency};
use crate::text::extension;
use crate::{Foreign, Jsx, Module, Modules, Plugins, Transform, is_script};

/// Far above any real module, and below what a JavaScript string can hold.
const SIZE_LIMIT: usize = 128 << 20;

impl Modules {
    pub(crate) fn input(
        &self,
        module: &Module,
        bytes: Option<Vec<u8>>,
        facts: &mut Vec<Fact>,
    ) -> Result<Input, Failure> {
        let (id, rules) = (&module.id, &module.graph.rules);
        let mut input = Input { id: id.clone(), external: rules.is_external(id), page: rules.page, ..Input::default() };
        if module.is_native() {
            return Ok(input);
        }
        if bytes.as_ref().is_some_and(|bytes| bytes.len() > SIZE_LIMIT) {
            let failure = Failure::new("ImportError", format!("{id} is larger than {} MiB", SIZE_LIMIT >> 20));
            return Err(failure.hint("read it with node:fs, and do not import it"));
        }
        let text = bytes.as_deref().map(greenroom_disk::text);
        let (asset, is_own) = (Asset::of(id, rules), !is_dependency(id));
        if let Some(code) = text.as_deref().filter(|_| id.contains(BUILDS) && asset.is_none()) {
            let map = std::fs::read_to_string(format!("{id}.map")).ok();
            // A bundle is an ES module even if it is left with nothing to import or export.
            return Ok(Input { source: format!("{code}\nexport{{}}"), generated: Some(map), external: true, ..input });
        }
        if rules.page && asset == Some(Asset::Style) {
            let source = self.sheet_code(module, text.as_deref(), facts)?;
            return Ok(Input { source, generated: Some(None), ..input });
        }
        if input.external {
            input.node_interop = self.is_node_module(module.path());
        } else if is_own && asset.is_none() {
            input.language = self.language(module)?;
            input.define = rules.define.clone();
            input.imports_in_place = rules.imports_in_place;
        }
        let inline = text.as_deref().and_then(|html| page::inline_script(id, html));
        let is_inline = inline.is_some();
        let (text, asset) = inline.map_or((text, asset), |script| (Some(script.into()), None));
        let output = match !is_inline && self.needs_plugins(module, asset, input.external) {
            true => {
                let ask = |plugins: &dyn Plugins| plugins.transform(id, text.as_deref(), rules.web);
                let answer = self.ask_plugins(&module.graph, id, hash_of((&text, &input.language)), ask)?;
                *facts = answer.facts;
                answer.value
            }
            false => None,
        };
        let is_code = output.is_some() || asset.is_none();
        let has_probes = is_own && is_code && rules.dialect.is_some() && self.has_probes;
        // What a plugin makes of another language, with no map back to it, has no place in the file.
        let is_placed = output.as_ref().is_none_or(|output| output.map.is_some() || is_script(module.path()));
        if has_probes && asset.is_none() && is_placed {
            input.counting = self.counting(module, text.as_deref());
        }
        (input.source, input.generated) = match (output, asset, text) {
            (Some(output), ..) => (output.code, Some(output.map)),
            (None, Some(asset), Some(_)) => (asset.code(id, bytes.as_deref().unwrap_or_default(), rules)?, Some(None)),
            (None, None, Some(text)) => (text.into_owned(), None),
            (None, _, None) => {
                return Err(Failure::new("ImportError", format!("Cannot read {}", id.replace('\0', ""))));
            }
        };
        if let Some(imports) = &rules.vite.jsx_inject
            && input.generated.is_none()
            && matches!(extension(module.path()), "jsx" | "tsx")
        {
            // Imports are hoisted, and at the end they move no line.
            input.source.extend(["\n;", imports]);
        }
        if has_probes {
            input.probes = Some(format!("__gr_h{:x}", hash_of((module.id_hash, rules.page)) >> 16));
        }
        Ok(input)
    }

    pub(crate) fn lower_decorators(
        &self,
        module: &Module,
        mut input: Input,
        facts: &mut Vec<Fact>,
    ) -> Result<Input, Failure> {
        let ask = |plugins: &dyn Plugins| plugins.lower(module.path(), &input.source);
        let answer = self.ask_plugins(&module.graph, ("decorators", &module.id), hash_of(&input.source), ask)?;
        facts.extend(answer.facts);
        if let Some(output) = answer.value {
            (input.source, input.generated) = (output.code, Some(output.map));
        }
        Ok(Input { has_lowered_decorators: true, ..input })
    }

    fn needs_plugins(&self, module: &Module, asset: Option<Asset>, external: bool) -> bool {
        let (id, rules) = (&module.id, &module.graph.rules);
        match &rules.foreign {
            _ if external => false,
            Foreign::Jest { .. } => match rules.jest_transform(id) {
                // A session finds state and handlers by the names that the source gives them.
                Some(Transform::Adopted) => !rules.page && self.counted(module).is_some(),
                transform => transform.is_some(),
            },
            _ if asset == Some(Asset::Style) => rules.processes_css(id),
            Foreign::Vite { .. } => asset != Some(Asset::Raw),
            Foreign::None => false,
        }
    }

    /// Whether Node itself would load the file as an ES module.
    fn is_node_module(&self, path: &str) -> bool {
        let package = || self.resolver.resolve("/", path).ok()?.package_json()?.r#type();
        extension(path) == "mjs" || package() == Some(oxc_resolver::PackageType::Module)
    }

    fn language(&self, module: &Module) -> Result<Language, Failure> {
        let rules = &module.graph.rules;
        let found = match &rules.tsconfig {
            Some(path) => self.resolver.resolve_tsconfig(path).map(Some),
            None if module.file.is_some() => self.resolver.find_tsconfig(module.path()),
            None => Ok(None),
        };
        let tsconfig = found.map_err(crate::resolve::tsconfig_failure)?;
        let defaults = Default::default();
        let options = tsconfig.as_ref().map_or(&defaults, |tsconfig| &tsconfig.compiler_options);
        let is_old = |target: &str| {
            target
                .to_lowercase()
                .strip_prefix("es")
                .and_then(|year| year.parse::<u32>().ok())
                .is_some_and(|year| year < 2022)
        };
        let is_set = |option: Option<bool>| option == Some(true);
        let decorators = (is_set(options.experimental_decorators), is_set(options.emit_decorator_metadata));
        let (legacy_decorators, decorator_metadata) = rules.decorators.unwrap_or(decorators);
        let (esbuild, jsx) = (rules.vite.uses_esbuild(), options.jsx.as_deref().unwrap_or_default());
        Ok(Language {
            jsx: Jsx {
                classic: rules.jsx.classic.or(Some(jsx == "react" || (esbuild && !jsx.starts_with("react-")))),
                import_source: rules.jsx.import_source.clone().or(options.jsx_import_source.clone()),
                factory: rules.jsx.factory.clone().or(options.jsx_factory.clone()),
                fragment: rules.jsx.fragment.clone().or(options.jsx_fragment_factory.clone()),
            },
            legacy_decorators,
            decorator_metadata: decorator_metadata && !esbuild,
            strict_null_checks: is_set(options.strict_null_checks.or(options.strict)),
            assign_class_fields: extension(module.path()).contains("ts")
                && rules.assign_class_fields.or(options.use_define_for_class_fields.map(|defines| !defines)).unwrap_or(
                    // TypeScript's own default target is old, as is Vite's before version 8.
                    options.target.as_deref().map_or(rules.imports_in_place || esbuild, is_old),
                ),
            keep_unused_imports: is_set(options.verbatim_module_syntax) || is_set(options.preserve_value_imports),
        })
    }
}
