//! All that is particular to Linux: tying processes to their parent, and hearing their system calls.
//! Never knows what a process is for.

mod calls;
pub mod trace;

use std::fs::{DirBuilder, File};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

pub use self::calls::{Act, Peer};

/// The descriptor on which a Node process finds its channel.
const CHANNEL: i32 = 3;

/// Starts a process that has the stream as its channel, leads a group of its own, and dies if this one does.
pub fn spawn_tied(mut command: Command, stream: UnixStream) -> io::Result<Child> {
    let prepare = move || {
        if stream.as_raw_fd() == CHANNEL {
            return Ok(rustix::io::fcntl_setfd(&stream, rustix::io::FdFlags::empty())?);
        }
        // SAFETY: the descriptor is only the target of `dup2`, and is never closed through this value.
        let mut target = std::mem::ManuallyDrop::new(unsafe { OwnedFd::from_raw_fd(CHANNEL) });
        Ok(rustix::io::dup2(&stream, &mut target)?)
    };
    // SAFETY: the closure makes only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(prepare) };
    spawn_until_death(command, Signal::KILL)
}

/// Starts a process that leads a group of its own, and gets the signal if this one dies.
pub fn spawn_until_death(mut command: Command, signal: Signal) -> io::Result<Child> {
    // Linux signals a child when the thread that started it ends, so one lasting thread starts them all.
    type Order = (Command, Sender<io::Result<Child>>);
    static SPAWNER: LazyLock<Sender<Order>> = LazyLock::new(|| {
        let (sender, orders) = channel::<Order>();
        std::thread::spawn(move || orders.into_iter().for_each(|(mut command, reply)| _ = reply.send(command.spawn())));
        sender
    });
    let prepare = move || {
        rustix::process::setsid()?;
        Ok(rustix::process::set_parent_process_death_signal(Some(signal))?)
    };
    // SAFETY: the closure makes only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(prepare) };
    let (reply, child) = channel();
    SPAWNER.send((command, reply)).map_err(io::Error::other)?;
    child.recv().map_err(io::Error::other)?
}

/// Starts a process that outlives this one and its terminal.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // SAFETY: `setsid` is a system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) }.spawn()
}

/// Ends a child and all that it started.
pub fn kill_group(child: &Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// How a process ended, and whether that is how something outside it would end it.
pub fn describe_exit(status: ExitStatus) -> (String, bool) {
    let outside =
        [(Signal::KILL, "SIGKILL"), (Signal::TERM, "SIGTERM"), (Signal::INT, "SIGINT"), (Signal::HUP, "SIGHUP")];
    match outside.iter().find(|(signal, _)| status.signal() == Some(signal.as_raw())) {
        Some((_, name)) => (format!("was killed by {name}"), true),
        None => (format!("ended with {status}"), false),
    }
}

pub fn is_readable(stream: &UnixStream, within: Duration) -> bool {
    let timeout = Timespec::try_from(within).ok();
    rustix::event::poll(&mut [PollFd::new(stream, PollFlags::IN)], timeout.as_ref()).is_ok_and(|ready| ready > 0)
}

/// A folder for sockets that only this user can enter. It ignores `TMPDIR`, which differs between one user's shells.
pub fn private_folder() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let folder = PathBuf::from(format!("/tmp/greenroom-{user}"));
    let _ = DirBuilder::new().mode(0o700).create(&folder);
    let metadata = folder.symlink_metadata()?;
    match metadata.is_dir() && metadata.uid() == user && metadata.mode() & 0o077 == 0 {
        true => Ok(folder),
        false => Err(io::Error::other(format!("{} is open to other users", folder.display()))),
    }
}

pub fn is_same_user(stream: &UnixStream) -> bool {
    rustix::net::sockopt::socket_peercred(stream).is_ok_and(|peer| peer.uid == rustix::process::geteuid())
}

/// Stands for an installed file without reading it. Archives may give every version of one the same time.
pub fn identity(path: &Path) -> Option<(u64, u64, i64, i64)> {
    path.metadata().ok().map(|it| (it.size(), it.ino(), it.ctime(), it.ctime_nsec()))
}

pub fn time_zone() -> Option<String> {
    Some(Path::new("/etc/localtime").read_link().ok()?.to_string_lossy().into_owned())
}

/// An unnamed file to which a process appends its output.
pub fn log_file() -> io::Result<File> {
    let file = File::from(rustix::fs::memfd_create("greenroom-log", rustix::fs::MemfdFlags::CLOEXEC)?);
    rustix::fs::fcntl_setfl(&file, rustix::fs::OFlags::APPEND)?;
    Ok(file)
}
