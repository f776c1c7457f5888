//! The code that a process has been given: sending it, keeping it current, and caching what V8 made of it.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use greenroom_disk::{Hash, Shelf, hash_of};
use greenroom_impact::Place;
use greenroom_modules::{Module, Version, is_dependency};
use greenroom_protocol::{Answer, Command, Frame, Handle, Loaded, Message};

use super::Process;

const CODE: Shelf = Shelf { name: "code", days: 90 };
/// An answer stops growing at this many bytes, so that the process can start on it.
const BATCH_SIZE: usize = 512 << 10;

impl Process {
    /// Answers with the module, and with dependencies that are likely to be asked for next. jsdom alone has over a
    /// thousand, and waking each other for every one costs both sides more than most of them take to compile.
    pub(super) fn load(&mut self, asked: Handle) -> Option<()> {
        let (mut batch, mut raw) = (Vec::new(), Vec::new());
        let mut next = Some(self.launcher.modules.get(asked)?);
        while let Some(module) = next {
            let start = raw.len();
            batch.push((module.handle, self.serve(module, &mut raw), raw.len() - start));
            next = (raw.len() < BATCH_SIZE).then(|| self.next_expected()).flatten();
        }
        self.reply(&batch, &[&raw]);
        Some(())
    }

    /// Only a module that some process has evaluated has V8 code, which leaves out what is required in vain.
    fn next_expected(&mut self) -> Option<Arc<Module>> {
        let launcher = &self.launcher;
        let is_likely = |module: &Arc<Module>| {
            module.id.starts_with("node:") || (is_dependency(&module.id) && launcher.cache.has(CODE, module.key_hash))
        };
        let unserved = std::iter::from_fn(|| self.expected.pop()).filter(|handle| !self.served.contains_key(handle));
        unserved.filter_map(|handle| launcher.modules.get(handle)).find(is_likely)
    }

    /// Appends the module's code to `raw`, and then V8's compiled form of it.
    fn serve(&mut self, module: Arc<Module>, raw: &mut Vec<u8>) -> Answer<Loaded> {
        let (launcher, handle) = (self.launcher.clone(), module.handle);
        let version = launcher.modules.version(&module);
        let mapped = self.inspected.and_then(|file| version.code_for_debugger(&module, file == handle));
        let code = mapped.as_deref().unwrap_or(version.code().0);
        raw.extend(code.as_bytes());
        if !code.is_empty() && mapped.is_none() {
            match launcher.cache.get_bytes(CODE, version.slot(&module), self.code_key(&module, &version)) {
                Some(cached) => raw.extend(cached),
                None => self.uncached.push(handle),
            }
        }
        let (is_mapped, code_length) = (mapped.is_some(), code.len() as u32);
        let loaded = version.describe(&module).map(|loaded| Loaded { is_mapped, code_length, ..loaded });
        if Arc::ptr_eq(&module.graph, &launcher.tools) && !Path::new(&module.id).starts_with(&launcher.runtime) {
            self.resident.push((module.clone(), version.clone()));
        }
        self.expected.extend(version.links.iter().rev().flatten());
        self.served.insert(handle, (module, version));
        loaded.into()
    }

    /// V8's code holds the file's name, which stacks would go on showing after a move.
    fn code_key(&self, module: &Module, version: &Version) -> Hash {
        hash_of((&module.id, version.code().1, self.launcher.node_identity, &self.arguments))
    }

    /// Where code has a source map, V8 counts the engine's own first line too.
    pub(super) fn line_in(&self, version: &Version, line: u32) -> u32 {
        line.saturating_sub(u32::from(self.inspected.is_some() && version.outline().is_some()))
    }

    /// Whether nothing that the process keeps evaluated has changed.
    pub fn is_current(&self) -> bool {
        let modules = &self.launcher.modules;
        self.epoch == modules.disk().epoch()
            || self.resident.iter().all(|(module, old)| modules.version(module).hash == old.hash)
    }

    /// If the disk may have changed since the last call: the modules that the process must compile again.
    pub fn catch_up(&mut self) -> Option<Vec<Handle>> {
        let modules = &self.launcher.modules;
        if std::mem::replace(&mut self.epoch, modules.disk().epoch()) == self.epoch {
            return None;
        }
        self.lookups.clear();
        let is_outdated = |_: &Handle, (module, version): &mut (Arc<Module>, Arc<Version>)| {
            // After a new comment the code is the same, but only the new version knows where its lines are.
            let old = std::mem::replace(version, modules.version(module));
            old.hash != version.hash || old.failure().is_some()
        };
        Some(self.served.extract_if(is_outdated).map(|(handle, _)| handle).collect())
    }

    /// Moves a frame from compiled code to the source. The runtime names such a frame's file by `#` and a handle.
    pub fn locate(&self, frame: &mut Frame) -> Option<Place> {
        let (module, version) = self.served.get(&frame.file.strip_prefix('#')?.parse().ok()?)?;
        frame.file = module.path().to_owned();
        let (found, anchor) = version.locate(self.line_in(version, frame.line), frame.column)?;
        (frame.file, frame.line, frame.column) = (found.file, found.line, found.column);
        Some(Place::new(module, version.file_hash, anchor?))
    }

    /// Caches V8's code, which by now includes the functions that the tests made it compile.
    pub fn save_code(&mut self) {
        let (launcher, mut modules) = (self.launcher.clone(), std::mem::take(&mut self.uncached));
        modules.retain(|handle| {
            self.served.get(handle).is_some_and(|(_, it)| launcher.saving.lock().insert((*handle, it.code().1)))
        });
        if modules.is_empty() {
            return;
        }
        self.command(&Command::SaveCode { modules });
        let mut deadline = Some(Instant::now() + Duration::from_secs(30));
        while let Ok((Message::Code { module }, code)) = self.receive(&mut deadline, &AtomicBool::new(false)) {
            if let Some((module, version)) = self.served.get(&module) {
                launcher.cache.put_bytes(CODE, version.slot(module), self.code_key(module, version), &code);
            }
        }
    }

    pub fn has_unsaved_code(&self) -> bool {
        !self.uncached.is_empty()
    }
}
