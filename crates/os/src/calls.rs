//! The system calls that name a path or an address, and what each means.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io;
use std::net::SocketAddr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use libc::{c_long, sock_filter};

pub enum Act {
    Read(PathBuf),
    /// Asks whether the path is there, or for its size and times.
    Look(PathBuf),
    Write(PathBuf),
    Connect(Peer),
}

pub enum Peer {
    Socket(PathBuf),
    Host(SocketAddr),
}

#[derive(Clone, Copy)]
enum Call {
    /// With the argument that holds the flags.
    Open(Operand, usize),
    Read(Operand),
    Look(Operand),
    Write(Operand),
    Connect,
}

/// The arguments that hold a path, and the folder that it starts from.
#[derive(Clone, Copy)]
struct Operand {
    folder: Option<usize>,
    path: usize,
}

const fn plain(path: usize) -> Operand {
    Operand { folder: None, path }
}

const fn at(folder: usize) -> Operand {
    Operand { folder: Some(folder), path: folder + 1 }
}

const CALLS: &[(c_long, Call)] = &[
    (libc::SYS_openat, Call::Open(at(0), 2)),
    (libc::SYS_openat2, Call::Read(at(0))),
    (libc::SYS_execve, Call::Read(plain(0))),
    (libc::SYS_execveat, Call::Read(at(0))),
    (libc::SYS_newfstatat, Call::Look(at(0))),
    (libc::SYS_statx, Call::Look(at(0))),
    (libc::SYS_faccessat, Call::Look(at(0))),
    (libc::SYS_faccessat2, Call::Look(at(0))),
    (libc::SYS_readlinkat, Call::Look(at(0))),
    (libc::SYS_chdir, Call::Look(plain(0))),
    (libc::SYS_mkdirat, Call::Write(at(0))),
    (libc::SYS_unlinkat, Call::Write(at(0))),
    (libc::SYS_renameat2, Call::Write(at(2))),
    (libc::SYS_connect, Call::Connect),
];
/// Newer processors have only the calls above.
const OLDER_CALLS: &[(c_long, Call)] = cfg_select! {
    target_arch = "x86_64" => &[
        (libc::SYS_open, Call::Open(plain(0), 1)),
        (libc::SYS_stat, Call::Look(plain(0))),
        (libc::SYS_lstat, Call::Look(plain(0))),
        (libc::SYS_access, Call::Look(plain(0))),
        (libc::SYS_readlink, Call::Look(plain(0))),
        (libc::SYS_mkdir, Call::Write(plain(0))),
        (libc::SYS_unlink, Call::Write(plain(0))),
        (libc::SYS_rename, Call::Write(plain(1))),
        (libc::SYS_renameat, Call::Write(at(2))),
    ],
    _ => &[],
};

/// The seccomp program that passes these calls on.
pub fn filter() -> Vec<sock_filter> {
    let step = |code: u32, k: u32| sock_filter { code: code as u16, jt: 0, jf: 1, k };
    let heard = CALLS.iter().chain(OLDER_CALLS).map(|(number, _)| (*number, libc::SECCOMP_RET_USER_NOTIF));
    // A ring would open files with no call at all. Programs do without one where Linux has none.
    let refused = (libc::SYS_io_uring_setup, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let rule = |(number, verdict): (c_long, u32)| {
        [step(libc::BPF_JMP | libc::BPF_JEQ, number as u32), step(libc::BPF_RET, verdict)]
    };
    let (load_number, allow) = (step(libc::BPF_LD | libc::BPF_ABS, 0), step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW));
    [load_number].into_iter().chain(heard.chain([refused]).flat_map(rule)).chain([allow]).collect()
}

/// A thread that is stopped in a call.
pub struct Caller {
    pub id: u32,
    pub arguments: [u64; 6],
}

impl Caller {
    pub fn acts(&self, number: c_long) -> io::Result<Vec<Act>> {
        let mut acts = Vec::new();
        for (_, call) in CALLS.iter().chain(OLDER_CALLS).filter(|(it, _)| *it == number) {
            match *call {
                Call::Open(operand, flags) => {
                    let (path, flags) = (self.path(operand)?, self.arguments[flags] as i32);
                    let access = flags & libc::O_ACCMODE;
                    let writes = access != libc::O_RDONLY || flags & libc::O_CREAT != 0;
                    acts.extend(path.clone().filter(|_| writes).map(Act::Write));
                    acts.extend(path.filter(|_| access != libc::O_WRONLY).map(Act::Read));
                }
                Call::Read(operand) => acts.extend(self.path(operand)?.map(Act::Read)),
                Call::Look(operand) => acts.extend(self.path(operand)?.map(Act::Look)),
                Call::Write(operand) => acts.extend(self.path(operand)?.map(Act::Write)),
                Call::Connect => acts.extend(self.peer()?.map(Act::Connect)),
            }
        }
        Ok(acts)
    }

    /// As much as a path can be of what an argument points at, with zeroes where its memory ends.
    fn memory(&self, argument: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; libc::PATH_MAX as usize + 1];
        if self.arguments[argument] != 0 {
            let memory = File::open(format!("/proc/{}/mem", self.id))?;
            memory.read_at(&mut bytes[..libc::PATH_MAX as usize], self.arguments[argument])?;
        }
        Ok(bytes)
    }

    /// A call with an empty path is about a file that is open already.
    fn path(&self, Operand { folder, path }: Operand) -> io::Result<Option<PathBuf>> {
        let path = name_in(&self.memory(path)?);
        if path.is_absolute() || path.as_os_str().is_empty() {
            return Ok(path.is_absolute().then_some(path));
        }
        let link = match folder.map(|index| self.arguments[index] as i32) {
            None | Some(libc::AT_FDCWD) => format!("/proc/{}/cwd", self.id),
            Some(descriptor) => format!("/proc/{}/fd/{descriptor}", self.id),
        };
        Ok(Some(std::fs::read_link(link)?.join(path)))
    }

    fn peer(&self) -> io::Result<Option<Peer>> {
        let bytes = self.memory(1)?;
        let port = u16::from_be_bytes([bytes[2], bytes[3]]);
        Ok(match i32::from(u16::from_ne_bytes([bytes[0], bytes[1]])) {
            libc::AF_UNIX => Some(Peer::Socket(name_in(&bytes[2..]))),
            libc::AF_INET => bytes[4..].first_chunk::<4>().map(|host| Peer::Host((*host, port).into())),
            libc::AF_INET6 => bytes[8..].first_chunk::<16>().map(|host| Peer::Host((*host, port).into())),
            _ => None,
        })
    }
}

fn name_in(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_bytes()).into()
}
