//! `--watch`: a run for each save, and the keys that steer it.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use console::{Key, Term, style};
use greenroom_engine::Client;
use greenroom_project::Watcher;
use greenroom_protocol::{Caller, Failure, Request, Response, Reuse, Run};

use crate::arguments::Test;
use crate::output;

const KEYS: &str = "a all · f failed · p path · t name · u snapshots · q quit";

enum Prompt {
    /// Files changed. If the write is not known to be over, a half-written file is likely.
    Change {
        is_over: bool,
    },
    All,
    Failed,
    Update,
    Again,
    Paths(String),
    Name(String),
    Quit,
}

pub fn watch(mut client: Client, caller: &Caller, test: &Test, root: &Path) -> Result<ExitCode, Failure> {
    let (sender, prompts) = channel();
    let canceller = client.canceller();
    let is_interactive = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let saves = sender.clone();
    let on_save = canceller.clone();
    let mut watcher = Watcher::new(move |paths, is_over| {
        on_save.interrupt(paths);
        let _ = saves.send(Prompt::Change { is_over });
    })?;
    let (quit, on_quit) = (sender.clone(), canceller.clone());
    crate::on_signal(move |_| {
        let _ = quit.send(Prompt::Quit);
        on_quit.cancel();
    });
    if is_interactive {
        let keys = sender.clone();
        std::thread::spawn(move || read_keys(&keys, || canceller.cancel()));
    }

    let (mut standing, mut run) = (Run { reuse: Reuse::All, update_snapshots: false, ..test.run() }, test.run());
    let mut is_green = false;
    loop {
        let outcome = output::report(&mut client, Request::Run(caller.clone(), run), test);
        if let Err(failure) = &outcome {
            output::complain(failure, root);
        }
        if outcome != Ok(None) {
            is_green = outcome == Ok(Some(true));
            if is_interactive {
                println!("{}", style(format!("Watching.  {KEYS}")).dim());
            }
        }
        let mut folders = Vec::new();
        client.request(&Request::Folders, |response| {
            if let Response::Folders(all) = response {
                folders = all
            }
        })?;
        if watcher.watch(folders)? {
            let _ = sender.send(Prompt::Change { is_over: true });
        }
        run = match next(&prompts) {
            Prompt::Quit => return Ok(ExitCode::from(u8::from(!is_green))),
            Prompt::Change { .. } => Run { on_save: true, ..standing.clone() },
            Prompt::Again => standing.clone(),
            Prompt::Failed => Run { reuse: Reuse::Passed, ..standing.clone() },
            Prompt::Update => Run { update_snapshots: true, ..standing.clone() },
            Prompt::All => {
                (standing.filters, standing.name_pattern) = (Vec::new(), None);
                Run { reuse: Reuse::None, ..standing.clone() }
            }
            Prompt::Paths(text) => {
                standing.filters = text.split_whitespace().map(str::to_owned).collect();
                standing.clone()
            }
            Prompt::Name(text) => {
                standing.name_pattern = Some(text).filter(|text| !text.is_empty());
                standing.clone()
            }
        };
    }
}

/// Waits for a key, or for a burst of changes to end. One finished save waits almost no time, while the
/// thousands of a branch switch wait for a real pause.
fn next(prompts: &Receiver<Prompt>) -> Prompt {
    let mut prompt = prompts.recv().unwrap_or(Prompt::Quit);
    let (started, mut count) = (Instant::now(), 0);
    while let Prompt::Change { is_over } = prompt {
        count += 1;
        let pause = Duration::from_micros(if is_over && count < 12 { 700 } else { 40_000 });
        match prompts.recv_timeout(pause) {
            Ok(later) => prompt = later,
            Err(_) => break,
        }
        if started.elapsed() > Duration::from_secs(1) {
            break;
        }
    }
    prompt
}

fn read_keys(prompts: &Sender<Prompt>, cancel: impl Fn()) {
    let terminal = Term::stdout();
    let ask = |question: &str| terminal.write_str(question).and_then(|()| terminal.read_line()).unwrap_or_default();
    loop {
        let prompt = match terminal.read_key_raw() {
            Ok(Key::Char('a')) => Prompt::All,
            Ok(Key::Char('f')) => Prompt::Failed,
            Ok(Key::Char('u')) => Prompt::Update,
            Ok(Key::Char('r') | Key::Enter) => Prompt::Again,
            Ok(Key::Char('p')) => Prompt::Paths(ask("Filter by path: ")),
            Ok(Key::Char('t')) => Prompt::Name(ask("Filter by name: ")),
            Ok(Key::Char('q') | Key::CtrlC) | Err(_) => Prompt::Quit,
            Ok(_) => continue,
        };
        let is_last = matches!(prompt, Prompt::Quit);
        cancel();
        if prompts.send(prompt).is_err() || is_last {
            return;
        }
    }
}
