//! The program: arguments, wiring and the exit status. Never decides a verdict or runs a test itself.

mod arguments;
mod book;
mod check;
mod dev;
mod merge;
mod output;
mod release;
mod smoke;
mod trials;
mod vite;
mod watch;

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use clap::Parser;
use greenroom_engine::{Client, Server};
use greenroom_live::Live;
use greenroom_protocol::{Caller, Failure, Request, Response};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::arguments::{Arguments, Command, Common, Config, ForVite, Test};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let folder = std::env::current_dir().unwrap_or_default();
    let root = greenroom_project::find_root(&folder);
    match dispatch(arguments.command, folder, root.clone()) {
        Ok(status) => status,
        Err(failure) => {
            output::complain(&failure, &root);
            ExitCode::from(2)
        }
    }
}

fn dispatch(command: Command, folder: PathBuf, root: PathBuf) -> Result<ExitCode, Failure> {
    let caller = |Config { config }: &Config| {
        let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let env = std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect();
        Caller { folder: folder.clone(), env, config: config.clone() }
    };
    let connect = |common: &Common| {
        let caller = caller(&common.config);
        Ok::<_, Failure>((Client::new(root.clone(), !common.no_server && !caller.is_ci())?, caller))
    };
    let mut out = BufWriter::new(std::io::stdout());
    match command {
        Command::Test(mut test) => {
            test.check()?;
            // A test that is paused would keep the project server from every other client.
            test.common.no_server |= test.trials.inspect().is_some();
            let (client, caller) = connect(&test.common)?;
            return if test.watch { watch::watch(client, &caller, &test, &root) } else { run(client, caller, &test) };
        }
        Command::Check(options) => {
            let (client, caller) = connect(&options.common)?;
            return check::check(client, &caller, &options, &root);
        }
        Command::Status { json, common } => {
            let (mut client, caller) = connect(&common)?;
            client.request(&Request::Status(caller), |response| {
                if let Response::Status(files) = response {
                    let _ = greenroom_report::write_status(&root, &files, json, console::colors_enabled(), &mut out);
                }
            })?;
        }
        Command::Why { subject, common } => {
            let (mut client, caller) = connect(&common)?;
            client.request(&Request::Why(caller, subject.join(" ")), |response| {
                let Response::Why(explanations) = response else { return };
                for explanation in explanations {
                    let _ = writeln!(out, "{}", console::style(explanation.subject).bold());
                    explanation.lines.iter().for_each(|line| _ = writeln!(out, "  {line}"));
                }
            })?;
        }
        Command::Smoke(options) => {
            let (client, caller) = connect(&options.common)?;
            return smoke::smoke(client, caller, &options, &root);
        }
        Command::Merge(options) => return merge::merge(&options, &root),
        Command::Book(options) => {
            let (client, caller) = connect(&options.common)?;
            book::book(client, caller, &options, &root)?;
        }
        Command::Stop { what: Some(book::Stoppable::Book) } => {
            let _ =
                writeln!(out, "{}", if book::stop(&root) { "Stopped the book." } else { "No book is being served." });
        }
        Command::Stop { what: None } => {
            let _ = writeln!(
                out,
                "{}",
                if Client::stop(&root) { "Stopped the project server." } else { "No project server is running." }
            );
        }
        Command::Serve { root } => Server::open(root)?.map_or(Ok(()), Server::serve)?,
        Command::Dev { port, config } => dev::dev(root, caller(&config), port)?,
        Command::Lsp { config, .. } => {
            let attach = |folder: PathBuf| {
                Live::attach(greenroom_project::find_root(&folder), Caller { folder, ..caller(&config) }, true)
            };
            return Ok(ExitCode::from(u8::from(!greenroom_lsp::serve(attach))));
        }
        Command::Vite(ForVite::Follow) => vite::follow(&*Live::attach(root, caller(&Config { config: None }), false)?),
        Command::Vite(ForVite::Strip { path }) => vite::strip(&path)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn run(mut client: Client, caller: Caller, test: &Test) -> Result<ExitCode, Failure> {
    let (signal, canceller) = (Arc::new(AtomicI32::new(0)), client.canceller());
    let received = signal.clone();
    on_signal(move |number| {
        received.store(number, Ordering::Relaxed);
        canceller.cancel();
    });
    let is_green = output::report(&mut client, Request::Run(caller, test.run()), test)?;
    Ok(match signal.load(Ordering::Relaxed) {
        0 => ExitCode::from(u8::from(is_green != Some(true))),
        number => ExitCode::from(128 + number as u8),
    })
}

/// The first signal asks for an orderly end. A second does not wait for it; workers die with this process.
fn on_signal(handle: impl FnOnce(i32) + Send + 'static) {
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) {
        std::thread::spawn(move || {
            let mut signals = signals.forever();
            signals.next().map(handle);
            signals.next().map(|number| std::process::exit(128 + number))
        });
    }
}
