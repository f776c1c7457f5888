//! `--watch`: a run for each save, and the keys that steer it.

use std::io::IsTerminal;
use std::path::Path;
use std::process::ExitCode;
use std::sync::mpsc::Sender;

use console::{Key, Term, style};
use greenroom_engine::Client;
use greenroom_live::{Prompt, Saves};
use greenroom_protocol::{Caller, Failure, Request, Reuse, Run};

use crate::arguments::Test;
use crate::output;

const KEYS: &str = "a all · f failed · p path · t name · u snapshots · q quit";

enum Order {
    All,
    Failed,
    Update,
    Again,
    Paths(String),
    Name(String),
    Quit,
}

pub fn watch(mut client: Client, caller: &Caller, test: &Test, root: &Path) -> Result<ExitCode, Failure> {
    let (mut saves, canceller) = (Saves::new(&client)?, client.canceller());
    let is_interactive = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let (quit, on_quit) = (saves.sender(), canceller.clone());
    crate::on_signal(move |_| {
        let _ = quit.send(Prompt::Other(Order::Quit));
        on_quit.cancel();
    });
    if is_interactive {
        let keys = saves.sender();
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
        let Some(order) = saves.wait(&mut client)? else {
            run = Run { on_save: true, ..standing.clone() };
            continue;
        };
        run = match order {
            Order::Quit => return Ok(ExitCode::from(u8::from(!is_green))),
            Order::Again => standing.clone(),
            Order::Failed => Run { reuse: Reuse::Passed, ..standing.clone() },
            Order::Update => Run { update_snapshots: true, ..standing.clone() },
            Order::All => {
                (standing.filters, standing.name_pattern) = (Vec::new(), None);
                Run { reuse: Reuse::None, ..standing.clone() }
            }
            Order::Paths(text) => {
                standing.filters = text.split_whitespace().map(str::to_owned).collect();
                standing.clone()
            }
            Order::Name(text) => {
                standing.name_pattern = Some(text).filter(|text| !text.is_empty());
                standing.clone()
            }
        };
    }
}

fn read_keys(prompts: &Sender<Prompt<Order>>, cancel: impl Fn()) {
    let terminal = Term::stdout();
    let ask = |question: &str| terminal.write_str(question).and_then(|()| terminal.read_line()).unwrap_or_default();
    loop {
        let order = match terminal.read_key_raw() {
            Ok(Key::Char('a')) => Order::All,
            Ok(Key::Char('f')) => Order::Failed,
            Ok(Key::Char('u')) => Order::Update,
            Ok(Key::Char('r') | Key::Enter) => Order::Again,
            Ok(Key::Char('p')) => Order::Paths(ask("Filter by path: ")),
            Ok(Key::Char('t')) => Order::Name(ask("Filter by name: ")),
            Ok(Key::Char('q') | Key::CtrlC) | Err(_) => Order::Quit,
            Ok(_) => continue,
        };
        let is_last = matches!(order, Order::Quit);
        cancel();
        if prompts.send(Prompt::Other(order)).is_err() || is_last {
            return;
        }
    }
}
