//! Where greenroom's own runtime and the caller's Node are, and what stands for each in a cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use greenroom_disk::{Checkout, Hash, hash_bytes, hash_of};
use greenroom_protocol::{Caller, Failure};

use greenroom_os as os;

#[derive(Clone)]
pub struct Install {
    pub program: PathBuf,
    pub runtime: PathBuf,
    /// Stands for these very files, and is quick to take.
    pub build: Hash,
}

impl Install {
    pub fn find() -> Result<Self, Failure> {
        let missing = |detail: String| {
            Failure::new("InstallError", format!("greenroom cannot find its runtime: {detail}"))
                .hint("run `npm run build`, and leave the program inside its package")
        };
        let program = std::env::current_exe().map_err(|error| missing(error.to_string()))?;
        let runtime =
            program.ancestors().map(|folder| folder.join("runtime/dist")).find(|it| it.join("boot.cjs").is_file());
        let runtime = runtime.ok_or_else(|| missing(format!("no runtime/dist above {}", program.display())))?;
        let build = hash_of([&program, &runtime.join("worker.cjs")].map(|path| os::identity(path)));
        Ok(Self { program, runtime, build })
    }

    /// Stands for this build of the program and its runtime, wherever and whenever it was installed.
    pub fn identity(&self) -> Hash {
        let bundles = fs::read_dir(&self.runtime).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files: Vec<_> = bundles.collect();
        files.sort();
        files.push(self.program.clone());
        let stamp = hash_of(files.iter().map(|file| (file, os::identity(file))).collect::<Vec<_>>());
        remembered(stamp, || files.iter().map(|it| content(it)).collect::<Option<Vec<_>>>().map(hash_of))
            .unwrap_or(stamp)
    }
}

#[derive(Clone, PartialEq)]
pub struct Node {
    pub program: PathBuf,
    /// Stands for the program's file, and for whatever may choose the Node behind it.
    stamp: Hash,
    /// What it reads only as it starts: its options, the locale and the time zone.
    settings: Vec<(String, String)>,
    /// It reads these as it starts too, but workers note the tests that ask for them.
    folders: [Option<String>; 2],
}

impl Node {
    pub fn find(caller: &Caller) -> Result<Self, Failure> {
        let program = which::which_in("node", caller.env.get("PATH"), &caller.folder).map_err(|_| {
            Failure::new("InstallError", "there is no `node` on the PATH")
                .hint("install Node 20.19 or newer, which runs the tests")
        })?;
        let is_read_at_start = |name: &str| {
            // CI sets the token, afresh for each job, only for npm.
            !matches!(name, "NODE_ENV" | "NODE_AUTH_TOKEN")
                && ["NODE_", "LANG", "LC_", "TZ", "ICU_", "SSL_", "OPENSSL_", "UV_"]
                    .iter()
                    .any(|it| name.starts_with(it))
        };
        let variables = caller.env.iter().filter(|(name, _)| is_read_at_start(name));
        let settings = variables.map(|(name, value)| (name.clone(), value.clone()));
        let settings = settings.chain(os::time_zone().map(|zone| (String::new(), zone))).collect();
        // A version manager's shim stays the same while the Node behind it changes.
        let pins = [".nvmrc", ".node-version", ".tool-versions"].map(|name| os::identity(&caller.folder.join(name)));
        let stamp = hash_of((os::identity(&program), program.canonicalize().ok(), pins));
        Ok(Self { program, stamp, settings, folders: ["HOME", "TMPDIR"].map(|name| caller.env.get(name).cloned()) })
    }

    /// Stands for this Node and its settings, on any machine.
    pub fn identity(&self, caller: &Caller, checkout: &Checkout) -> Hash {
        let content = || content(&self.program);
        // The program may be a shim, or a stub whose engine is in a library.
        let versions = || {
            let mut command = Command::new(&self.program);
            command.env_clear().envs(&caller.env).env_remove("NODE_OPTIONS").current_dir(&caller.folder);
            let output = command.args(["-p", "JSON.stringify([process.versions, process.arch])"]).output().ok()?;
            output.status.success().then_some(output.stdout)
        };
        let program = match is_shim(&self.program) {
            true => Some(hash_of((content(), versions()))),
            false => remembered(self.stamp, || Some(hash_of((content()?, versions()?)))),
        };
        let settings: Vec<_> = self.settings.iter().map(|(name, it)| (name, checkout.portable_text(it))).collect();
        hash_of((program.unwrap_or(self.stamp), settings))
    }
}

/// Which Node one of these starts depends on the folder and on the manager's own settings, so it is asked each time.
fn is_shim(program: &Path) -> bool {
    let is_renamed = program
        .canonicalize()
        .is_ok_and(|real| !real.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"node")));
    is_renamed || os::identity(program).is_some_and(|(size, ..)| size < 4096)
}

fn content(path: &Path) -> Option<Hash> {
    Some(hash_bytes(&fs::read(path).ok()?))
}

/// Hashing a program takes longer than a whole run in which nothing changed, so each machine does it once.
/// The answer stays out of the cache, since a stamp means nothing on another machine.
fn remembered(stamp: Hash, compute: impl FnOnce() -> Option<Hash>) -> Option<Hash> {
    let path = os::private_folder().ok().map(|folder| folder.join(format!("{stamp:016x}.identity")));
    let known = path.as_ref().and_then(|path| fs::read(path).ok()?.try_into().ok());
    known.map(Hash::from_le_bytes).or_else(|| {
        let identity = compute()?;
        path.map(|path| fs::write(path, identity.to_le_bytes()));
        Some(identity)
    })
}
