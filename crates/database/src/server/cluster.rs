//! A cluster of greenroom's own, from the machine's Postgres. It has a socket in a folder that only its user can
//! enter, and no port. Its files outlast it, so that the next one starts with the template made.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use greenroom_disk::hash_of;
use rustix::process::{Pid, Signal, geteuid, kill_process};

use crate::postgres::address::{Address, PORT};
use crate::postgres::backend::Backend;

const START_LIMIT: Duration = Duration::from_secs(60);
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 3600);
/// Nothing here is worth waiting for a disk, and a plan must not change because statistics were gathered.
const SETTINGS: &str = "listen_addresses= fsync=off full_page_writes=off autovacuum=off jit=off timezone=UTC \
    wal_level=minimal max_wal_senders=0 min_wal_size=2MB max_wal_size=64MB shared_buffers=32MB max_connections=300 \
    max_prepared_transactions=20 dynamic_shared_memory_type=mmap log_min_messages=fatal";

pub struct Cluster {
    pub address: Address,
    postmaster: Child,
}

struct Site<'s> {
    programs: &'s Path,
    data: PathBuf,
    /// Postgres holds it too, so it is free only when all of the cluster is gone.
    lock: File,
    /// Postgres refuses to run as root.
    account: Option<(u32, u32)>,
}

impl Cluster {
    pub fn start(programs: &Path, project: &Path) -> io::Result<Self> {
        let (home, version) = (home()?, programs.join("postgres").metadata()?);
        let name = hash_of((project, programs, version.size(), version.mtime()));
        sweep(&home);
        // A command with `--no-server` may run beside the project's server.
        let mut slot = 0;
        let (data, mut lock) = loop {
            let data = home.join(format!("{name:016x}-{slot}"));
            let lock = File::options().create(true).append(true).read(true).open(data.with_extension("lock"))?;
            match lock.try_lock() {
                Ok(()) => break (data, lock),
                Err(fs::TryLockError::WouldBlock) => slot += 1,
                Err(fs::TryLockError::Error(error)) => return Err(error),
            }
        };
        lock.set_len(0)?;
        lock.write_all(project.as_os_str().as_encoded_bytes())?;
        let site = Site { programs, data, lock, account: geteuid().is_root().then(account).transpose()? };
        // Only a cluster that was shut down in good order can be trusted, since nothing is synced.
        let is_whole = site.data.with_extension("made").exists() && !site.data.join("postmaster.pid").exists();
        is_whole
            .then(|| site.launch().ok())
            .flatten()
            .map_or_else(|| site.initialise().and_then(|()| site.launch()), Ok)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        if matches!(self.postmaster.try_wait(), Ok(None)) {
            let _ = kill_process(Pid::from_child(&self.postmaster), Signal::INT);
            let _ = self.postmaster.wait();
        }
    }
}

impl Site<'_> {
    fn spawn(&self, program: &str, arguments: &[&str]) -> io::Result<Child> {
        let (mut command, log) =
            (Command::new(self.programs.join(program)), File::create(self.data.with_extension("log"))?);
        command.arg("-D").arg(&self.data).args(arguments).env_clear().current_dir("/");
        command.stdin(self.lock.try_clone()?).stdout(log.try_clone()?).stderr(log);
        if let Some((user, group)) = self.account {
            command.uid(user).gid(group);
        }
        // On this signal Postgres ends all its processes at once, and frees its shared memory.
        greenroom_os::spawn_until_death(command, Signal::QUIT)
    }

    fn failure(&self, program: &str) -> io::Error {
        let log = fs::read_to_string(self.data.with_extension("log")).unwrap_or_default();
        io::Error::other(format!("{} failed\n{}", self.programs.join(program).display(), log.trim()))
    }

    fn initialise(&self) -> io::Result<()> {
        remove(&self.data);
        DirBuilder::new().mode(0o700).create(&self.data)?;
        chown(&self.data, self.account.map(|(user, _)| user), self.account.map(|(_, group)| group))?;
        let arguments = [
            "--username=postgres",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--no-sync",
            "--wal-segsize=1",
        ];
        match self.spawn("initdb", &arguments)?.wait()?.success() {
            true => fs::write(self.data.with_extension("made"), ""),
            false => Err(self.failure("initdb")),
        }
    }

    fn launch(&self) -> io::Result<Cluster> {
        let (folder, port) = (self.data.to_string_lossy(), PORT.to_string());
        let settings = SETTINGS.split_whitespace().flat_map(|setting| ["-c", setting]);
        let arguments: Vec<_> = ["-k", &folder, "-p", &port].into_iter().chain(settings).collect();
        let mut cluster =
            Cluster { address: Address::local(&self.data), postmaster: self.spawn("postgres", &arguments)? };
        let started = Instant::now();
        while Backend::connect(&cluster.address).is_err() {
            if cluster.postmaster.try_wait()?.is_some() || started.elapsed() > START_LIMIT {
                return Err(self.failure("postgres"));
            }
            std::thread::sleep(Duration::from_millis(3));
        }
        Ok(cluster)
    }
}

/// It is not in the project, which the account that runs root's cluster may be unable to enter.
fn home() -> io::Result<PathBuf> {
    let user = geteuid().as_raw();
    let (folder, mode) =
        (PathBuf::from(format!("/tmp/greenroom-postgres-{user}")), if user == 0 { 0o711 } else { 0o700 });
    if DirBuilder::new().mode(mode).create(&folder).is_ok() {
        fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(mode))?;
    }
    let metadata = folder.symlink_metadata()?;
    match metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o777 == mode {
        true => Ok(folder),
        false => Err(io::Error::other(format!("{} is open to other users", folder.display()))),
    }
}

fn account() -> io::Result<(u32, u32)> {
    let accounts = fs::read_to_string("/etc/passwd")?;
    let find = |name: &str| {
        let mut fields = accounts.lines().find_map(|line| line.strip_prefix(name))?.split(':').skip(1);
        Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?))
    };
    find("postgres:")
        .or_else(|| find("nobody:"))
        .ok_or(io::Error::other("there is no user `postgres` or `nobody` to run it as"))
}

/// Removes the clusters of projects that are gone, or have not been tested for long.
fn sweep(home: &Path) {
    let paths = home.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for path in paths.filter(|path| path.extension().is_some_and(|it| it == "lock")) {
        let Some(lock) = File::open(&path).ok().filter(|lock| lock.try_lock().is_ok()) else { continue };
        let age = lock.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        let is_gone =
            fs::read_to_string(&path).is_ok_and(|project| !project.is_empty() && !Path::new(&project).exists());
        if is_gone || age > Some(KEPT_FOR) {
            remove(&path.with_extension(""));
            let _ = fs::remove_file(&path);
        }
    }
}

fn remove(data: &Path) {
    for extension in ["made", "log"] {
        let _ = fs::remove_file(data.with_extension(extension));
    }
    let _ = fs::remove_dir_all(data);
}
