//! One module, and the version of it that the disk holds now.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use greenroom_disk::{Fact, Hash, Shelf, Watched, hash_bytes, hash_of};
use greenroom_protocol::{Aspect, Failure, Format, Frame, Handle, Loaded};
use parking_lot::Mutex;

use crate::assets::Asset;
use crate::compile::{Compiled, Input, Language, Locator, STANDARD_DECORATORS, compile, page};
use crate::rules::{BUILDS, is_dependency};
use crate::selection::{self, Piece};
use crate::text::{extension, split_query};
use crate::{Anchor, Counters, Foreign, Graph, Jsx, Modules, Outline, Plugins, Transform, is_script};

/// Far above any real module, and below what a JavaScript string can hold.
const SIZE_LIMIT: usize = 128 << 20;
const COMPILED: Shelf = Shelf { name: "modules", days: 90 };

pub struct Module {
    pub handle: Handle,
    pub graph: Arc<Graph>,
    /// An absolute path with its query, `node:name`, `greenroom:name`, or a plugin's own id.
    pub id: String,
    /// Stands for the id, wherever the project is checked out.
    pub id_hash: Hash,
    /// The same, with the graph's name.
    pub key_hash: Hash,
    file: Option<Arc<Watched>>,
    /// The latest version, and the epoch in which it was last known to hold.
    current: Mutex<Option<(u64, Arc<Version>)>>,
}

pub struct Version {
    /// Stands for the compiled code and where its imports lead.
    pub hash: Hash,
    /// Stands for the file's bytes.
    pub file_hash: Hash,
    /// Stands for where its imports lead, and whether it is an ES module.
    pub links_hash: Hash,
    /// The module behind each request.
    pub links: Vec<Option<Handle>>,
    build: Result<Arc<Build>, Failure>,
    layout: u64,
    counting_stamp: Hash,
    facts: Vec<Fact>,
}

struct Build {
    key: Hash,
    input: Input,
    compiled: Compiled,
    code_hash: Hash,
    locator: OnceLock<Option<Locator>>,
    pieces: OnceLock<Vec<Piece>>,
}

impl Module {
    pub(crate) fn new(handle: Handle, graph: Arc<Graph>, id: String, modules: &Modules) -> Self {
        let (disk, id_hash) = (modules.disk(), hash_of(modules.checkout().portable(&id)));
        let file = id.starts_with('/').then(|| disk.watch(Aspect::Content, Path::new(split_query(&id).0)));
        Self { handle, id_hash, key_hash: hash_of((&graph.name, id_hash)), graph, id, file, current: Mutex::default() }
    }

    pub fn path(&self) -> &str {
        split_query(&self.id).0
    }

    /// Code with counters is kept beside the plain code, so that neither kind of run costs the other its cache.
    fn slot(&self, is_counted: bool) -> Hash {
        self.key_hash ^ Hash::from(is_counted)
    }

    fn is_native(&self) -> bool {
        self.id.starts_with("node:") || self.id.starts_with("greenroom:") || self.id.ends_with(".node")
    }
}

impl Version {
    pub fn outline(&self) -> Option<&Outline> {
        self.build.as_ref().ok()?.compiled.outline.as_ref()
    }

    pub fn counters(&self) -> Option<&Counters> {
        self.build.as_ref().ok()?.compiled.counters.as_ref()
    }

    /// Where caches keep what is made from it.
    pub fn slot(&self, module: &Module) -> Hash {
        module.slot(self.counters().is_some())
    }

    pub fn code(&self) -> (&str, Hash) {
        self.build.as_ref().map_or(("", 0), |build| (&build.compiled.code, build.code_hash))
    }

    /// The code without greenroom's own line.
    pub fn body(&self) -> &str {
        self.build.as_ref().map_or("", |build| build.compiled.body())
    }

    /// The project's own code as a debugger needs it: with a source map and, if `stops`, a first place to stop at.
    pub fn code_for_debugger(&self, module: &Module, stops: bool) -> Option<String> {
        self.outline()?;
        let source = std::fs::read(module.path()).unwrap_or_default();
        Some(self.locator()?.mapped_code(&greenroom_disk::text(&source), stops))
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.build.as_ref().err()
    }

    pub fn describe(&self, module: &Module) -> Result<Loaded, Failure> {
        let Build { input, compiled, .. } = &**self.build.as_ref().map_err(Failure::clone)?;
        let requests = compiled.requests.iter().zip(&self.links);
        Ok(Loaded {
            id: module.id.clone(),
            format: compiled.format,
            requests: requests.map(|((specifier, how), link)| (specifier.clone(), *how, *link)).collect(),
            filename: module.id.replace('\0', "") + if input.page { "#page" } else { "" },
            external: input.external,
            node_interop: input.node_interop,
            probes: input.probes.clone().zip(compiled.outline.as_ref().map(|outline| outline.parts.len() as u32)),
            counters: compiled.counters.as_ref().map(|counters| counters.total() as u32),
            is_mapped: false,
            code_length: compiled.code.len() as u32,
        })
    }

    /// The place in the source of a position that V8 reported.
    pub fn locate(&self, line: u32, column: u32) -> Option<(Frame, Option<Anchor>)> {
        Some(self.locator()?.locate(line, column))
    }

    pub fn follow(&self, anchor: Anchor) -> Option<Frame> {
        self.locator()?.follow(anchor)
    }

    /// Where the source first names the module that a request is for.
    pub fn place_of(&self, module: &Module, specifier: &str) -> Option<Frame> {
        let Build { input, compiled, .. } = &**self.build.as_ref().ok()?;
        let original = input.generated.as_ref().and_then(|_| std::fs::read_to_string(module.path()).ok());
        let source =
            original.as_deref().unwrap_or(if input.source.is_empty() { compiled.body() } else { &input.source });
        let offset = ['"', '\''].iter().filter_map(|quote| source.find(&format!("{quote}{specifier}{quote}"))).min()?;
        let (line, column) = crate::text::position(source, offset);
        Some(Frame { function: None, file: module.path().to_owned(), line: line + 1, column: column + 1 })
    }

    /// For a module that holds the text of a stylesheet.
    pub(crate) fn sheet_text(&self) -> Result<String, Failure> {
        Ok(crate::sheets::text_of(&self.build.as_ref().map_err(Failure::clone)?.input.source))
    }

    pub(crate) fn pieces(&self) -> Option<&[Piece]> {
        Some(self.build.as_ref().ok()?.pieces.get_or_init(|| selection::pieces(&self.sheet_text().unwrap_or_default())))
    }

    fn locator(&self) -> Option<&Locator> {
        let build = self.build.as_ref().ok().filter(|build| !build.input.source.is_empty())?;
        build.locator.get_or_init(|| Locator::new(&build.input)).as_ref()
    }
}

impl Modules {
    /// The module as it is in this epoch. One that cannot be compiled has a version too, which says why.
    pub fn version(&self, module: &Module) -> Arc<Version> {
        let (disk, mut current) = (self.disk(), module.current.lock());
        if let Some((epoch, version)) = &mut *current
            && version.counting_stamp == self.counting_stamp(module)
            && (*epoch == disk.epoch()
                || (version.layout == self.layout()
                    && version.build.is_ok()
                    && module.file.as_ref().is_none_or(|file| disk.hash(file) == version.file_hash)
                    && version.facts.iter().all(|fact| disk.holds(fact))))
        {
            *epoch = disk.epoch();
            return version.clone();
        }
        let previous = current.as_ref().and_then(|(_, version)| version.build.as_ref().ok());
        let version = Arc::new(self.next_version(module, module.file.as_ref().map(|file| disk.read(file)), previous));
        *current = Some((disk.epoch(), version.clone()));
        version
    }

    /// The module as it is at this moment, even if this epoch has seen it otherwise.
    pub fn version_afresh(&self, module: &Module) -> Arc<Version> {
        let hash = module.file.as_ref().map(|file| self.disk().hash_afresh(file));
        module.current.lock().take_if(|(_, version)| hash.is_some_and(|hash| hash != version.file_hash));
        self.version(module)
    }

    /// Takes `text` for the module's file until this epoch ends. If it does not compile, the module stays as it is.
    pub fn edit(&self, module: &Module, text: String) -> Result<(), Failure> {
        let hash = hash_bytes(text.as_bytes());
        let version = self.next_version(module, Some((Ok(text.into_bytes()), hash)), None);
        version.failure().cloned().map_or(Ok(()), Err)?;
        *module.current.lock() = Some((self.disk().epoch(), Arc::new(version)));
        Ok(())
    }

    fn next_version(
        &self,
        module: &Module,
        file: Option<(std::io::Result<Vec<u8>>, Hash)>,
        previous: Option<&Arc<Build>>,
    ) -> Version {
        let (bytes, file_hash) = file.unzip();
        let (file_hash, mut facts) = (file_hash.unwrap_or_default(), Vec::new());
        let build = self
            .input(module, bytes.and_then(Result::ok), &mut facts)
            .and_then(|input| self.build(module, input, previous, &mut facts));
        let requests = build.iter().flat_map(|build| &build.compiled.requests);
        let targets: Vec<_> =
            requests.map(|(specifier, how)| self.resolve(&module.graph, &module.id, specifier, *how).ok()).collect();
        let ids: Vec<_> = targets.iter().map(|target| target.as_ref().map(|it| it.id_hash)).collect();
        let links_hash = hash_of((ids, build.as_ref().is_ok_and(|build| build.compiled.format == Format::Module)));
        let own = match &build {
            Ok(_) if module.is_native() => file_hash,
            // It names its own path, but only to the page that it styles.
            Ok(build) if build.input.source.starts_with(crate::sheets::STYLE) => {
                hash_of(self.checkout().portable_text(&build.compiled.code))
            }
            Ok(build) => hash_of((build.code_hash, build.input.node_interop, build.input.external)),
            Err(failure) => hash_of((file_hash, &failure.message)),
        };
        let links = targets.iter().map(|target| target.as_ref().map(|it| it.handle)).collect();
        let (layout, counting_stamp) = (self.layout(), self.counting_stamp(module));
        Version { hash: hash_of((own, links_hash)), links_hash, links, build, file_hash, layout, counting_stamp, facts }
    }

    fn build(
        &self,
        module: &Module,
        mut input: Input,
        previous: Option<&Arc<Build>>,
        facts: &mut Vec<Fact>,
    ) -> Result<Arc<Build>, Failure> {
        let key = hash_of(&input);
        if let Some(previous) = previous.filter(|previous| previous.key == key) {
            return Ok(previous.clone());
        }
        let slot = module.slot(input.counting.is_some());
        let compiled = if module.is_native() {
            Compiled {
                format: Format::Native,
                code: String::new(),
                requests: Vec::new(),
                outline: None,
                counters: None,
            }
        } else if let Some(compiled) = self.cache.get(COMPILED, slot, key) {
            compiled
        } else {
            let compiled = match compile(&input) {
                Err(failure) if failure.name == STANDARD_DECORATORS && !input.has_lowered_decorators => {
                    return self.build(module, self.lower_decorators(module, input, facts)?, previous, facts);
                }
                outcome => outcome?,
            };
            self.cache.put(COMPILED, slot, key, &compiled);
            compiled
        };
        let code_hash = hash_bytes(compiled.code.as_bytes());
        if compiled.format == Format::Script && input.probes.is_none() && compiled.body().starts_with(&input.source) {
            // Most dependencies are only wrapped, so their positions need no mapping and their text no second copy.
            input.source = String::new();
        }
        Ok(Arc::new(Build { key, input, compiled, code_hash, locator: OnceLock::new(), pieces: OnceLock::new() }))
    }

    fn input(&self, module: &Module, bytes: Option<Vec<u8>>, facts: &mut Vec<Fact>) -> Result<Input, Failure> {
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

    fn lower_decorators(&self, module: &Module, mut input: Input, facts: &mut Vec<Fact>) -> Result<Input, Failure> {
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
