//! `greenroom dev`: the project server in the foreground, with the dashboard and each new verdict in short.

use std::path::PathBuf;

use console::style;
use greenroom_engine::{Client, Server};
use greenroom_live::Live;
use greenroom_protocol::{Caller, Failure};

pub fn dev(root: PathBuf, caller: Caller, port: Option<u16>) -> Result<(), Failure> {
    // An editor may start a new server as soon as the old one has gone.
    let server = loop {
        match Server::open(root.clone())? {
            Some(server) => break server,
            None => _ = Client::stop(&root),
        }
    };
    let stopper = server.stopper();
    let on_failure = stopper.clone();
    crate::on_signal(move |_| _ = stopper.send(()));
    let serving = std::thread::spawn(|| server.serve());
    let site = Live::attach(root, caller, false).and_then(|live| {
        let site = greenroom_web::Site::open(live.clone(), port)?;
        println!("{} {}", style("Dashboard").bold(), style(site.link()).cyan());
        std::thread::spawn(move || narrate(&live));
        Ok(site)
    });
    if site.is_err() {
        let _ = on_failure.send(());
    }
    serving.join().unwrap_or(Ok(())).and(site.map(drop))
}

fn narrate(live: &Live) {
    let mut said = String::new();
    for verdict in live.verdicts().map(|board| board.verdict(&live.root, console::colors_enabled())) {
        if verdict != said {
            print!("\n{verdict}");
        }
        said = verdict;
    }
}
