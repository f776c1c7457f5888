//! Where greenroom's own runtime and the caller's Node are.

use std::path::{Path, PathBuf};

use greenroom_disk::{Hash, hash_of};
use greenroom_protocol::{Caller, Failure};

use crate::os;

#[derive(Clone)]
pub struct Install {
    pub program: PathBuf,
    pub runtime: PathBuf,
    /// Stands for this build of the program and its runtime.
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
}

#[derive(Clone, PartialEq)]
pub struct Node {
    pub program: PathBuf,
    /// Stands for the program, and all that it reads only as it starts: its options, the locale and the time zone.
    pub identity: Hash,
}

impl Node {
    pub fn find(caller: &Caller) -> Result<Self, Failure> {
        let program = which::which_in("node", caller.env.get("PATH"), &caller.folder).map_err(|_| {
            Failure::new("InstallError", "there is no `node` on the PATH")
                .hint("install Node 20.19 or newer, which runs the tests")
        })?;
        let is_read_at_start = |name: &str| {
            name != "NODE_ENV"
                && ["NODE_", "LANG", "LC_", "TZ", "ICU_", "SSL_", "OPENSSL_", "UV_", "HOME", "TMPDIR"]
                    .iter()
                    .any(|it| name.starts_with(it))
        };
        let env: Vec<_> = caller.env.iter().filter(|(name, _)| is_read_at_start(name)).collect();
        // A version manager's shim stays the same while the Node behind it changes.
        let pins = [".nvmrc", ".node-version", ".tool-versions"].map(|name| os::identity(&caller.folder.join(name)));
        let zone = Path::new("/etc/localtime").read_link().ok();
        Ok(Self { identity: hash_of((os::identity(&program), program.canonicalize().ok(), env, pins, zone)), program })
    }
}
