//! Migrations that a command runs. Its template rests on all that the command is seen to read.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Seek};
use std::net::{IpAddr, ToSocketAddrs};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use greenroom_os::{Act, Peer, trace};
use greenroom_protocol::{Aspect, Failure};
use tempfile::NamedTempFile;

use super::reads::{Reads, is_dependency};
use super::{Database, Grounds};
use crate::postgres::address::Address;
use crate::postgres::backend::Backend;

const TIME_LIMIT: Duration = Duration::from_secs(300);
/// Only the first process is told if greenroom dies, so it passes that on to the rest.
const WATCHDOG: &str = r#"trap 'kill -KILL 0' TERM; /bin/sh -c "$0" & wait $!"#;
const OUTPUT_LINES: usize = 40;

pub struct Migration<'m> {
    pub command: &'m str,
    pub database: &'m Database,
    pub env: &'m BTreeMap<String, String>,
    /// The empty database that it is to fill.
    pub address: &'m Address,
    pub cancelled: &'m AtomicBool,
}

impl Migration<'_> {
    /// Adds what the command read to `grounds`, even if it fails.
    pub fn run(&self, grounds: &mut Grounds) -> Result<(), Failure> {
        let failure = |what: String| Failure::new("MigrationError", format!("`{}` {what}", self.command));
        let (problem, output) = self.observe(grounds).map_err(|error| failure(format!("failed: {error}")))?;
        let lines: Vec<_> = output.trim_end().lines().collect();
        let output = lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n");
        let hint = "have it migrate the database in DATABASE_URL, or name the variable that it reads in `database.env`";
        let is_empty = || {
            let made = "select 1 from pg_class where oid >= 16384 limit 1";
            Backend::connect(self.address).and_then(|mut backend| backend.query(made)).is_ok_and(|rows| rows.is_empty())
        };
        match problem {
            Some(Problem::Failed) => Err(failure(format!("failed\n{output}"))),
            Some(Problem::Strayed(place)) => {
                Err(failure(format!("may not connect to {place}, where your own database is\n{output}")).hint(hint))
            }
            None if is_empty() => Err(failure(format!("left the test database empty\n{output}")).hint(hint)),
            None => Ok(()),
        }
    }

    /// Returns what the command wrote, too.
    fn observe(&self, grounds: &mut Grounds) -> io::Result<(Option<Problem>, String)> {
        let (host, mentions) = (&self.database.host, self.database.mentions(self.env));
        // Every variable that names a Postgres is set, and so dotenv leaves it be.
        let pinned = self.address.variables(mentions.iter().map(|it| it.name.as_str()).chain(self.database.names()));
        let urls: Vec<_> = mentions.iter().map(|mention| mention.url.as_str()).collect();
        let (mut log, variables_log) = (tempfile::tempfile()?, NamedTempFile::new_in(&host.sockets)?);
        let guard = serde_json::json!({ "env": pinned, "forbidden": urls, "log": variables_log.path() });
        let mut shell = self.shell();
        shell.envs(&pinned).env("GREENROOM_GUARD", guard.to_string());
        shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);

        let (mut reads, mut strayed) = (Reads::new(&host.disk, Path::new(host.cache.checkout().folder())), None);
        let forbidden: Vec<_> = urls.into_iter().flat_map(Address::parse).collect();
        let started = Instant::now();
        let is_over = || started.elapsed() > TIME_LIMIT || self.cancelled.load(Ordering::Relaxed);
        // A process that is listened to cannot gain privileges.
        let listens = !host.node.starts_with("/snap") && !self.command.split_whitespace().any(|word| word == "sudo");
        let ending = trace::run(shell, listens, is_over, |act| {
            match act {
                Act::Read(path) => reads.read(&path, true),
                Act::Look(path) => reads.read(&path, false),
                Act::Write(path) => reads.write(&path),
                Act::Connect(peer) => {
                    let own = forbidden.iter().find(|own| is_at(&peer, own) && !is_at(&peer, self.address));
                    return own.inspect(|own| strayed = Some(format!("{}:{}", own.host, own.port))).is_none();
                }
            }
            true
        })?;
        let late = || io::Error::other(format!("it was still running after {} seconds", started.elapsed().as_secs()));
        let is_done = ending.status.ok_or_else(late)?.success();

        let facts = reads.facts();
        let mut variables: BTreeSet<_> = std::fs::read_to_string(variables_log)?.lines().map(str::to_owned).collect();
        let own = facts.iter().filter(|fact| fact.aspect == Aspect::Content && !is_dependency(&fact.path));
        for script in own.flat_map(|fact| std::fs::read_to_string(&fact.path)).chain([self.command.to_owned()]) {
            variables.extend(expanded(&script).map(str::to_owned));
        }
        grounds.variables.extend(variables.into_iter().filter(|name| !pinned.contains_key(name)));
        grounds.facts.extend(facts);
        grounds.is_partial = !ending.was_heard;

        let mut bytes = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut bytes))?;
        let problem = strayed.map(Problem::Strayed).or((!is_done).then_some(Problem::Failed));
        Ok((problem, greenroom_disk::text(&bytes).into_owned()))
    }

    fn shell(&self) -> Command {
        let (host, mut shell) = (&self.database.host, Command::new("/bin/sh"));
        let inherited = |name| self.env.get(name).map_or("", String::as_str);
        let guard = host.runtime.join("guard.cjs");
        shell.args(["-c", WATCHDOG, self.command]).current_dir(&host.root).env_clear().envs(self.env);
        shell.env("PATH", format!("{}/node_modules/.bin:{}", host.root.display(), inherited("PATH")));
        shell.env("NODE_OPTIONS", format!("--require {:?} {}", guard.to_string_lossy(), inherited("NODE_OPTIONS")));
        shell
    }
}

enum Problem {
    Failed,
    Strayed(String),
}

fn is_at(peer: &Peer, address: &Address) -> bool {
    let is_local = address.host == "localhost" || address.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    match peer {
        // With no host in a URL, libpq takes the socket of the machine's own server.
        Peer::Socket(path) if is_local => path.ends_with(format!(".s.PGSQL.{}", address.port)),
        Peer::Socket(path) => address.socket().as_ref() == Some(path),
        Peer::Host(peer) if peer.port() != address.port || address.socket().is_some() => false,
        Peer::Host(peer) if is_local => peer.ip().to_canonical().is_loopback(),
        Peer::Host(peer) => (address.host.as_str(), address.port)
            .to_socket_addrs()
            .is_ok_and(|mut places| places.any(|place| place.ip() == peer.ip().to_canonical())),
    }
}

/// The variables that a shell would expand in this text. Reading one is no call that could be heard.
fn expanded(text: &str) -> impl Iterator<Item = &str> {
    let names = text.split('$').skip(1).filter_map(|rest| {
        rest.trim_start_matches('{').split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next()
    });
    names.filter(|name| name.starts_with(|letter: char| letter.is_ascii_alphabetic()))
}
