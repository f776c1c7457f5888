//! The flags for shuffling and for debugging, spelt as Vitest, Jest and Node spell them.

use std::net::{IpAddr, SocketAddr};

use clap::Args;
use greenroom_protocol::{Inspect, Shuffle};

const PORT: &str = "9229";

#[derive(Args)]
pub struct Trials {
    /// Run files, and the tests in each, in a random order
    #[arg(long = "sequence.shuffle", alias = "shuffle", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    shuffle: Option<bool>,
    /// Run each file's tests in a random order
    #[arg(long = "sequence.shuffle.tests", visible_alias = "randomize", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    shuffle_tests: Option<bool>,
    /// Start files in a random order
    #[arg(long = "sequence.shuffle.files", value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    shuffle_files: Option<bool>,
    /// What a random order follows from
    #[arg(long, visible_alias = "sequence.seed", value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Print the seed even if nothing is shuffled
    #[arg(long = "showSeed")]
    shows_seed: bool,
    /// Let a debugger attach, with one worker and no time-outs [default: 127.0.0.1:9229]
    #[arg(long, value_name = "[HOST:]PORT", value_parser = loopback)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = PORT)]
    inspect: Option<SocketAddr>,
    /// The same, but wait for the debugger, and stop at the start of the first test file
    #[arg(long, alias = "inspectBrk", value_name = "[HOST:]PORT", value_parser = loopback)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = PORT)]
    inspect_brk: Option<SocketAddr>,
}

impl Trials {
    pub fn shuffle(&self) -> Shuffle {
        let (tests, files) = (self.shuffle_tests.or(self.shuffle), self.shuffle_files.or(self.shuffle));
        Shuffle { tests, files, seed: self.seed, shows_seed: self.shows_seed }
    }

    pub fn inspect(&self) -> Option<Inspect> {
        let address = self.inspect_brk.or(self.inspect)?;
        Some(Inspect { host: address.ip().to_string(), port: address.port(), waits: self.inspect_brk.is_some() })
    }
}

fn loopback(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.replacen("localhost", "127.0.0.1", 1);
    let whole = match text.parse::<IpAddr>() {
        Ok(_) => format!("{text}:{PORT}"),
        Err(_) if text.contains(':') => text,
        Err(_) => format!("127.0.0.1:{text}"),
    };
    match whole.parse::<SocketAddr>() {
        Ok(address) if address.ip().is_loopback() => Ok(address),
        Ok(_) => Err("whoever reaches a debugger can run any code, so it listens only on loopback; forward the port"),
        Err(_) => Err("write it like 9229 or 127.0.0.1:9229"),
    }
}
