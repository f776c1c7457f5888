//! `greenroom check`: asks for each part, reports them as one, and lets a person accept changes.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use console::{Key, Term};
use greenroom_engine::Client;
use greenroom_protocol::{Caller, Check, Failure, Findings, Recording, Request, Response, Run};
use greenroom_report::{CheckReport, Style};

use crate::arguments::{Common, FixtureFlags};

#[derive(Args)]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Make the app's present behaviour the baseline
    #[arg(long)]
    accept: bool,
    /// Check only this part; may be repeated
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<Part>,
    #[command(flatten)]
    fixtures: FixtureFlags,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    Types,
    Tests,
    Hazards,
    Baseline,
}

fn ask(client: &mut Client, caller: &Caller, check: Check) -> Result<Findings, Failure> {
    let mut findings = Findings::default();
    client.request(&Request::Check(caller.clone(), check), |response| {
        if let Response::Findings(found) = response {
            findings = found;
        }
    })?;
    Ok(findings)
}

pub fn check(mut client: Client, caller: &Caller, options: &Options, root: &Path) -> Result<ExitCode, Failure> {
    let has = |part| options.only.is_empty() || options.only.contains(&part);
    let recording = match (options.accept, caller.is_ci()) {
        (true, true) => {
            let failure =
                Failure::new("UsageError", "--accept is refused where CI is set, since nothing is written there");
            return Err(failure.hint("accept on your own machine, and commit .greenroom/baseline"));
        }
        (true, _) if !has(Part::Baseline) => {
            return Err(Failure::new("UsageError", "--accept is for the baseline, which --only leaves out"));
        }
        (true, _) => Recording::All,
        (_, true) => Recording::Never,
        _ => Recording::First,
    };
    let check = Check {
        types: has(Part::Types),
        hazards: has(Part::Hazards),
        baseline: has(Part::Baseline).then_some(recording),
    };
    let mut report = CheckReport::new(root, &check, ask(&mut client, caller, check.clone())?);
    if let Some(reason) = report.untyped().filter(|_| options.only.contains(&Part::Types)) {
        return Err(Failure::new("UsageError", format!("types cannot be checked: {reason}")));
    }
    if has(Part::Tests) {
        client.request(
            &Request::Run(caller.clone(), Run { fixtures: options.fixtures.mode(), ..Run::default() }),
            |response| {
                if let Response::Event(event) = response {
                    report.observe(&event);
                }
            },
        )?;
        report.finish_tests(!options.only.is_empty());
    }

    let mut out = io::BufWriter::new(io::stdout());
    let style = Style { colour: console::colors_enabled(), interactive: io::stdout().is_terminal() };
    // Whoever closes the pipe has read all that they want, so errors in writing change nothing.
    if options.json {
        let _ = report.write_json(&mut out);
    } else if style.interactive && io::stdin().is_terminal() && !caller.is_ci() {
        let accepted = review(&report, style, &mut out).unwrap_or_default();
        if !accepted.is_empty() {
            report.replace_baseline(ask(
                &mut client,
                caller,
                Check { baseline: Some(Recording::Only(accepted)), ..Check::default() },
            )?);
        }
        let _ = report.write_summary(style, &mut out);
    } else {
        let _ = report.write_diagnostics(style, true, &mut out).and_then(|()| report.write_summary(style, &mut out));
    }
    Ok(ExitCode::from(u8::from(!report.is_ok())))
}

/// Shows the changes one at a time, and gives the ids of those that are accepted.
fn review(report: &CheckReport, style: Style, out: &mut impl Write) -> io::Result<Vec<u64>> {
    report.write_diagnostics(style, false, out)?;
    let (terminal, changes, mut accepted) = (Term::stdout(), report.changes(), Vec::new());
    let mut is_asking = true;
    for (index, change) in changes.iter().enumerate() {
        report.write_change(index, style, out)?;
        out.flush()?;
        if !is_asking {
            continue;
        }
        terminal.write_str(
            &console::style("a accept · A accept the rest too · n next · q stop asking").dim().to_string(),
        )?;
        let key = std::iter::repeat_with(|| terminal.read_key_raw().unwrap_or(Key::CtrlC))
            .find(|key| matches!(key, Key::Char('a' | 'A' | 'n' | 'q') | Key::Enter | Key::Escape | Key::CtrlC));
        terminal.clear_line()?;
        match key {
            Some(Key::Char('a')) => accepted.push(change.id),
            Some(Key::Char('A')) => return Ok([accepted, changes[index..].iter().map(|it| it.id).collect()].concat()),
            Some(Key::Char('n') | Key::Enter) => {}
            Some(Key::CtrlC) => return Ok(Vec::new()),
            _ => is_asking = false,
        }
    }
    Ok(accepted)
}
