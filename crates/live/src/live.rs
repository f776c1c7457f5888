//! One client's attachment to the project server.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use greenroom_engine::Client;
use greenroom_protocol::{
    Caller, Check, Dossier, Event, Failure, FileResult, Findings, Replay, Request, Response, Reuse, Run, TestName,
};
use parking_lot::Mutex;

use crate::board::{Board, Update};
use crate::saves::Saves;

pub struct Live {
    pub root: PathBuf,
    caller: Caller,
    state: Mutex<(Board, Vec<Sender<Update>>)>,
}

impl Live {
    /// From now on each save runs the tests that it touched. With `inspects`, it also looks for hazards and for
    /// changes of behaviour.
    pub fn attach(root: PathBuf, caller: Caller, inspects: bool) -> Result<Arc<Self>, Failure> {
        let live = Arc::new(Self { root, caller, state: Mutex::default() });
        let (mut runner, follower) = (live.client()?, live.client()?);
        let saves = Saves::new(&runner)?;
        // Only a request starts the server, and the follower must be there before the first run.
        runner.request(&Request::Folders, drop)?;
        let (_, updates) = live.subscribe();
        let (following, running) = (live.clone(), live.clone());
        std::thread::spawn(move || following.follow(follower));
        std::thread::spawn(move || {
            let _ = updates.recv();
            drop(updates);
            let failure = running.run_on_saves(runner, saves, inspects);
            running.change(|board, tell| board.lose(failure, tell));
        });
        Ok(live)
    }

    /// The board as it stands, and each change from then on.
    pub fn subscribe(&self) -> (Board, Receiver<Update>) {
        let ((sender, updates), mut state) = (channel(), self.state.lock());
        state.1.push(sender);
        (state.0.clone(), updates)
    }

    /// The board as it stands now if no run is under way, and then after each run.
    pub fn verdicts(&self) -> impl Iterator<Item = Board> {
        let (first, updates) = self.subscribe();
        let later = updates.into_iter().filter(|update| matches!(update, Update::Settled)).map(|_| self.board());
        (!first.rows.is_empty() || !first.problems.is_empty())
            .then_some(first)
            .into_iter()
            .chain(later)
            .filter(|board| !board.is_running())
    }

    pub fn board(&self) -> Board {
        self.state.lock().0.clone()
    }

    pub fn problems(&self) -> Vec<Failure> {
        self.state.lock().0.problems.clone()
    }

    pub fn is_running(&self) -> bool {
        self.state.lock().0.is_running()
    }

    /// Looks at the disk, so it sees a save that the watcher has yet to hear of. It waits for any run to end.
    pub fn status(&self) -> Result<Vec<Arc<FileResult>>, Failure> {
        let responses = self.ask(Request::Status(self.caller.clone()))?.into_iter();
        Ok(responses.flat_map(|it| if let Response::Status(files) = it { files } else { Vec::new() }).collect())
    }

    pub fn names(&self, ids: &[String]) -> Result<Vec<TestName>, Failure> {
        let board = self.board();
        Ok(board.find(&self.root, ids)?.iter().map(|(row, entry)| row.name_of(entry)).collect())
    }

    /// Runs the tests that have these ids, or else all.
    pub fn run(&self, ids: Option<&[String]>) -> Result<(), Failure> {
        let run = match ids {
            None => Run { reuse: Reuse::None, ..Run::default() },
            Some([]) => return Ok(()),
            Some(ids) => Run { only: self.names(ids)?, ..Run::default() },
        };
        self.client()?.request(&Request::Run(self.caller.clone(), run), drop)
    }

    pub fn replay(&self, test: TestName, replay: Replay) -> Result<Vec<Event>, Failure> {
        let run = Run { only: vec![test], replay: Some(replay), ..Run::default() };
        let responses = self.ask(Request::Run(self.caller.clone(), run))?.into_iter();
        Ok(responses.filter_map(|it| if let Response::Event(event) = it { Some(event) } else { None }).collect())
    }

    pub fn dossier(&self, test: TestName) -> Result<Dossier, Failure> {
        let response = self.ask(Request::Dossier(self.caller.clone(), test))?.pop();
        Ok(if let Some(Response::Dossier(dossier)) = response { dossier } else { Dossier::default() })
    }

    fn client(&self) -> Result<Client, Failure> {
        Client::new(self.root.clone(), true)
    }

    fn ask(&self, request: Request) -> Result<Vec<Response>, Failure> {
        let mut responses = Vec::new();
        self.client()?.request(&request, |response| responses.push(response))?;
        Ok(responses)
    }

    fn change(&self, change: impl FnOnce(&mut Board, &mut dyn FnMut(Update))) {
        let (board, subscribers) = &mut *self.state.lock();
        change(board, &mut |update| subscribers.retain(|subscriber| subscriber.send(update.clone()).is_ok()));
    }

    /// The board hears of this client's own runs as it does of any other's.
    fn follow(&self, mut client: Client) {
        loop {
            let ending = client.follow(&self.caller, |response| match response {
                Response::Status(files) => self.change(|board, tell| board.replace(files, tell)),
                Response::Event(event) => self.change(|board, tell| board.observe(event, tell)),
                _ => {}
            });
            let stopped =
                || Failure::new("ServerError", "the project server has stopped").hint("a save starts it again");
            let reason = ending.ok().flatten().unwrap_or_else(stopped);
            self.change(|board, tell| {
                if board.problems.first() != Some(&reason) {
                    board.lose(reason, tell);
                }
            });
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// Returns only when it cannot go on.
    fn run_on_saves(&self, mut client: Client, mut saves: Saves<()>, inspects: bool) -> Failure {
        let run = Request::Run(self.caller.clone(), Run { on_save: true, watching: true, ..Run::default() });
        loop {
            // A run that fails tells its followers why.
            let _ = client.request(&run, drop);
            if inspects {
                self.inspect(&mut client);
            }
            if let Err(failure) = saves.wait(&mut client) {
                return failure;
            }
        }
    }

    /// Findings that could not be made again may no longer be true, so they go.
    fn inspect(&self, client: &mut Client) {
        let mut findings = Findings::default();
        let _ = client.request(&Request::Check(self.caller.clone(), Check::inspection()), |response| {
            if let Response::Findings(found) = response {
                findings = found;
            }
        });
        self.change(|board, tell| {
            board.findings = Arc::new(findings);
            tell(Update::Findings);
        });
    }
}
