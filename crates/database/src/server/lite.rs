//! PGlite: one database in a Node process of its own, behind a socket. A template is an archive of its files.

use std::fs::{self, DirBuilder};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use greenroom_disk::Hash;
use rustix::process::Signal;

use super::unique;
use crate::postgres::address::Address;
use crate::schema::Host;

pub struct Lite {
    pub address: Address,
    child: Child,
}

pub fn template(host: &Host, project: Hash, key: Hash) -> PathBuf {
    host.root.join(format!(".greenroom/cache/pglite-{project:016x}/{key:016x}.tar"))
}

impl Lite {
    pub fn start(host: &Host, template: Option<&Path>) -> io::Result<Self> {
        let folder = host.sockets.join(format!("pglite-{:08x}", unique()));
        DirBuilder::new().mode(0o700).create(&folder)?;
        let (address, mut command) = (Address::local(&folder), Command::new(&host.node));
        command.arg(host.runtime.join("pglite.cjs")).args(address.socket()).args(template);
        // A version manager's shim needs these to find Node.
        command.current_dir(&host.root).env_clear().envs(&host.node_env).env("TZ", "UTC");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut lite = Self { address, child: greenroom_os::spawn_until_death(command, Signal::KILL)? };
        lite.await_word()?;
        Ok(lite)
    }

    /// It writes a line each time that it has done as it was asked.
    fn await_word(&mut self) -> io::Result<()> {
        let mut text = String::new();
        if BufReader::new(self.child.stdout.as_mut().ok_or(io::ErrorKind::BrokenPipe)?).read_line(&mut text)? > 0 {
            return Ok(());
        }
        self.child.stderr.take().map(|stderr| stderr.take(2000).read_to_string(&mut text));
        Err(io::Error::other(format!("PGlite failed\n{}", text.trim())))
    }

    /// Takes the place of the project's other templates.
    pub fn save(&mut self, host: &Host, project: Hash, key: Hash) -> io::Result<()> {
        let path = template(host, project, key);
        let (folder, draft) = (path.with_file_name(""), path.with_extension(format!("{:08x}", unique())));
        let others = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        others.filter(|other| other.file_stem() != path.file_stem()).for_each(|other| _ = fs::remove_file(other));
        fs::create_dir_all(&folder)?;
        self.child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(draft.as_os_str().as_encoded_bytes())?;
        self.await_word()?;
        fs::rename(draft, path)
    }
}

impl Drop for Lite {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        let _ = fs::remove_dir_all(&self.address.host);
    }
}
