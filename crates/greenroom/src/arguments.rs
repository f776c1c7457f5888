//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use greenroom_protocol::{CoverageFlags, Failure, Fixtures, Level, Reuse, Run, Shard, Subject};
use greenroom_report::Format;

/// A test engine for TypeScript web apps. It runs Vitest and Jest suites as they are.
#[derive(Parser)]
#[command(name = "greenroom", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run the tests that changes have touched, and report every test
    #[command(alias = "run")]
    Test(Box<Test>),
    /// Be the project server in the foreground: run tests on each save, and serve the dashboard and the HTTP API
    Dev {
        /// The port, on loopback; 0 takes any that is free [default: 4310, or any if that is taken]
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        #[command(flatten)]
        config: Config,
    },
    /// Be a language server, on standard input and output
    Lsp {
        /// Editors pass this; there is no other way
        #[arg(long, hide = true)]
        stdio: bool,
        #[command(flatten)]
        config: Config,
    },
    /// Report types, tests, hazards and changes of behaviour as one list
    Check(crate::check::Options),
    /// Show each test's status, without running any
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        common: Common,
    },
    /// Say why a test ran or is stale, or which tests reach a file
    Why {
        /// A test's name, or a file
        #[arg(required = true, value_name = "TEST-OR-FILE")]
        subject: Vec<String>,
        #[command(flatten)]
        common: Common,
    },
    /// Check that a module loads and renders, takes an edit, and survives an invalid one
    Smoke(crate::smoke::Smoke),
    /// Serve the app's book: its pages, parts, data wiring and changes, derived from the source
    Book(crate::book::Options),
    /// Stop the project server, or the book
    Stop { what: Option<crate::book::Stoppable> },
    /// Make one report from those of a run's shards
    Merge(crate::merge::Merge),
    /// Be the project server, which other commands start when they need it
    #[command(hide = true)]
    Serve { root: PathBuf },
    /// What `greenroom/vite` needs of the program
    #[command(hide = true, subcommand)]
    Vite(ForVite),
}

#[derive(Subcommand)]
pub enum ForVite {
    /// Run tests on each save, and print a line of JSON for each verdict: the failures, or null
    Follow,
    /// Copy a module from standard input to standard output, without its tests
    Strip { path: String },
}

#[derive(Args)]
pub struct Config {
    /// The Vitest, Vite or Jest configuration to use
    #[arg(long, short, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

#[derive(Args)]
pub struct Common {
    #[command(flatten)]
    pub config: Config,
    /// Leave nothing running afterwards; the default where CI is set
    #[arg(long)]
    pub no_server: bool,
}

#[derive(Args)]
pub struct FixtureFlags {
    /// Keep what each statement and each outside request answers, in .greenroom/fixtures
    #[arg(long, conflicts_with = "fixtures")]
    record_fixtures: bool,
    /// Answer from those fixtures, with no database and no network
    #[arg(long)]
    fixtures: bool,
}

impl FixtureFlags {
    pub fn mode(&self) -> Fixtures {
        match (self.record_fixtures, self.fixtures) {
            (true, _) => Fixtures::Record,
            (_, true) => Fixtures::Replay,
            _ => Fixtures::Off,
        }
    }
}

#[derive(Args)]
pub struct Test {
    /// Files, folders or parts of paths that select test files
    #[arg(value_name = "PATH")]
    filters: Vec<String>,
    /// Run only the tests whose full names match this regular expression
    #[arg(long = "testNamePattern", short = 't', value_name = "PATTERN")]
    name_pattern: Option<String>,
    /// Reuse no result
    #[arg(long)]
    all: bool,
    /// Reuse no result that rests on the date or on chance, as in CI, and fail on a `.only`
    #[arg(long)]
    release: bool,
    /// Run again on each save
    #[arg(long, short, alias = "watchAll")]
    pub watch: bool,
    /// How many files run at once [default: one for each processor]
    #[arg(long, alias = "maxWorkers", value_name = "N")]
    workers: Option<NonZeroUsize>,
    /// Run one file at a time
    #[arg(long = "runInBand", short = 'i', alias = "no-file-parallelism", conflicts_with = "workers")]
    is_serial: bool,
    /// Pass if no test file is found
    #[arg(long = "passWithNoTests")]
    pass_with_no_tests: bool,
    /// tree, dot, json, junit or github
    #[arg(long, value_name = "NAME", default_value = "tree")]
    pub reporter: Format,
    /// Write the report to this file, and the tree to the terminal
    #[arg(long = "outputFile", value_name = "FILE")]
    pub output_file: Option<PathBuf>,
    /// Update snapshots
    #[arg(long = "update", alias = "updateSnapshot", short = 'u')]
    update_snapshots: bool,
    /// Stop after this many failures
    #[arg(long, value_name = "N")]
    bail: Option<u32>,
    /// Try a failing test this many more times
    #[arg(long, value_name = "N")]
    retry: Option<u32>,
    /// Run only the Ith of N parts of the test files
    #[arg(long, value_name = "I/N", conflicts_with = "watch")]
    shard: Option<Shard>,
    /// Write how long each file takes to .greenroom/durations.json, by which shards are balanced
    #[arg(long, conflicts_with_all = ["shard", "watch", "filters", "name_pattern", "projects", "suite"])]
    pub record_durations: bool,
    #[command(flatten)]
    pub trials: crate::trials::Trials,
    /// Open every app as a production build by the project's own Vite
    #[arg(long)]
    compiled: bool,
    /// The same, and run each step in a real Chromium too, which must settle on the same page
    #[arg(long)]
    served: bool,
    /// Measure which statements, branches, functions and lines the tests run
    #[arg(long, visible_alias = "coverage.enabled", alias = "collectCoverage", conflicts_with_all = ["compiled", "served"])]
    coverage: bool,
    /// Measure no coverage, whatever the configuration says
    #[arg(long, overrides_with = "coverage")]
    no_coverage: bool,
    /// text, text-summary, html, lcov, lcovonly, json, json-summary, clover or cobertura; may be repeated
    #[arg(long = "coverage.reporter", alias = "coverageReporters", value_name = "NAME")]
    coverage_reporters: Vec<String>,
    /// Write the reports of coverage to this folder
    #[arg(long = "coverage.reportsDirectory", alias = "coverageDirectory", value_name = "FOLDER")]
    coverage_folder: Option<String>,
    /// Run only this project; may be repeated
    #[arg(long = "project", alias = "selectProjects", value_name = "NAME")]
    projects: Vec<String>,
    /// Run only this JSON suite. A PATH is then the module whose default export is its view
    #[arg(long, value_name = "FILE")]
    suite: Option<PathBuf>,
    /// Write what the run shows, and does not show, to this file as JSON
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    #[command(flatten)]
    fixtures: FixtureFlags,
    #[command(flatten)]
    pub common: Common,
}

impl Test {
    pub fn check(&self) -> Result<(), Failure> {
        if self.watch && self.fixtures.record_fixtures {
            return Err(Failure::new("UsageError", "--record-fixtures runs every test, and so cannot --watch"));
        }
        match self.suite.is_some() && self.filters.len() > 1 {
            true => Err(Failure::new("UsageError", "--suite takes one module, whose default export is the view")),
            false => Ok(()),
        }
    }

    pub fn run(&self) -> Run {
        Run {
            filters: if self.suite.is_some() { Vec::new() } else { self.filters.clone() },
            projects: self.projects.clone(),
            name_pattern: self.name_pattern.clone(),
            reuse: if self.all { Reuse::None } else { Reuse::All },
            for_release: self.release,
            watching: self.watch,
            update_snapshots: self.update_snapshots,
            workers: self.workers.map(usize::from).or(self.is_serial.then_some(1)),
            bail: self.bail,
            retry: self.retry,
            pass_with_no_tests: self.pass_with_no_tests,
            shard: self.shard,
            shuffle: self.trials.shuffle(),
            inspect: self.trials.inspect(),
            subject: self.suite.clone().map(|file| Subject::Suite { file, module: self.filters.first().cloned() }),
            coverage: CoverageFlags {
                enabled: (self.coverage || self.no_coverage).then_some(self.coverage),
                is_reported: true,
                reporters: self.coverage_reporters.clone(),
                folder: self.coverage_folder.clone(),
            },
            evidence: self.report.is_some(),
            level: match (self.served, self.compiled) {
                (true, _) => Level::Served,
                (_, true) => Level::Compiled,
                _ => Level::Source,
            },
            fixtures: self.fixtures.mode(),
            ..Run::default()
        }
    }
}
