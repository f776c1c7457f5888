//! Runs a command, and hears of each path that any of its processes names and each address that one connects to,
//! before the call goes ahead. Linux's seccomp passes these calls on, so it holds for a program in any language.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::channel;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group, set_parent_process_death_signal, setsid};

use crate::calls::{self, Act, Caller};

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 2_000_000 };
/// Since Linux 5.19, this keeps a signal from interrupting a call that is being heard.
const WAIT_KILLABLE: libc::c_ulong = 1 << 5;

pub struct Ending {
    /// Absent if it had to be stopped.
    pub status: Option<ExitStatus>,
    /// Some sandboxes have no seccomp, and some programs hide their memory.
    pub was_heard: bool,
}

/// A call fails unless `allows` says so. Whatever the command leaves running is ended. If this process
/// dies first, the command gets `SIGTERM`.
pub fn run(
    mut command: Command,
    listens: bool,
    is_over: impl Fn() -> bool,
    mut allows: impl FnMut(Act) -> bool,
) -> io::Result<Ending> {
    let prepare = || Ok(setsid().and_then(|_| set_parent_process_death_signal(Some(Signal::TERM)))?);
    // SAFETY: the closure makes only system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(prepare) };
    let ((tell_listener, listeners), (tell_group, groups), (tell_status, statuses)) = (channel(), channel(), channel());
    // A filter holds for one thread and for all that it starts, and can never be taken off.
    std::thread::spawn(move || {
        _ = tell_listener.send(listens.then(Listener::install).flatten());
        let started = command.spawn().inspect(|child| _ = tell_group.send(Pid::from_child(child)));
        _ = tell_status.send(started.and_then(|mut child| child.wait()));
    });
    let listener = listeners.recv().map_err(io::Error::other)?;
    let (mut was_heard, mut group) = (listener.is_some(), None);
    let status = loop {
        group = group.or(groups.try_recv().ok());
        match (statuses.try_recv(), &listener) {
            (Ok(status), _) => break Some(status),
            _ if group.is_some() && is_over() => break None,
            (_, Some(listener)) => was_heard &= listener.hear(&mut allows),
            (_, None) => _ = poll(&mut [], Some(&TICK)),
        }
    };
    groups.try_iter().chain(group).for_each(|group| _ = kill_process_group(group, Signal::KILL));
    listener.map(|listener| std::thread::spawn(|| listener.end_stragglers()));
    Ok(Ending { status: status.transpose()?, was_heard })
}

struct Listener(OwnedFd);

impl Listener {
    fn install() -> Option<Self> {
        let mut filter = calls::filter();
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: the program outlives the call, and a descriptor that comes of it has no other owner.
        let install = |flags: libc::c_ulong| unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            let flags = flags | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
            let descriptor = libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
            (descriptor >= 0).then(|| Self(OwnedFd::from_raw_fd(descriptor as i32)))
        };
        // Before Linux 5.5 a call could be heard, but not let through.
        let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").ok()?;
        let version: Vec<u32> = release.split('.').map_while(|part| part.parse().ok()).collect();
        (version >= vec![5, 5]).then(|| install(WAIT_KILLABLE).or_else(|| install(0)))?
    }

    /// The error is that no process is left.
    fn next(&self, limit: Option<&Timespec>) -> Result<Option<libc::seccomp_notif>, ()> {
        let mut wanted = [PollFd::new(&self.0, PollFlags::IN)];
        _ = poll(&mut wanted, limit);
        if !wanted[0].revents().contains(PollFlags::IN) {
            return if wanted[0].revents().is_empty() { Ok(None) } else { Err(()) };
        }
        // SAFETY: the structure is plain numbers, and is what this request fills.
        unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            let outcome = libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut notice);
            Ok((outcome == 0).then_some(notice))
        }
    }

    /// Returns whether the caller was still waiting.
    fn answer(&self, id: u64, is_allowed: bool) -> bool {
        let (error, flags) = if is_allowed { (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE) } else { (-libc::EACCES, 0) };
        let mut answer = libc::seccomp_notif_resp { id, val: 0, error, flags: flags as u32 };
        // SAFETY: the structure is what this request reads.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) == 0 }
    }

    /// Hears one call, if one comes soon. Returns false if one went ahead that could not be understood.
    fn hear(&self, allows: &mut impl FnMut(Act) -> bool) -> bool {
        let Ok(Some(notice)) = self.next(Some(&TICK)) else { return true };
        let acts = Caller { id: notice.pid, arguments: notice.data.args }.acts(notice.data.nr.into());
        let is_understood = acts.is_ok();
        !self.answer(notice.id, acts.unwrap_or_default().into_iter().all(allows)) || is_understood
    }

    /// With nobody to hear it, a daemon that has left the group could never open a file again.
    fn end_stragglers(self) {
        while let Ok(notice) = self.next(None) {
            let Some(libc::seccomp_notif { id, pid, .. }) = notice else { continue };
            if !Path::new(&format!("/proc/self/task/{pid}")).exists() {
                Pid::from_raw(pid.cast_signed()).map(|pid| kill_process(pid, Signal::KILL));
            }
            self.answer(id, true);
        }
    }
}
