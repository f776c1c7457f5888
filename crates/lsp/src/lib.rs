//! The language server: failures, hazards and changes of behaviour on their lines, and a lens on each test.
//! Never decides a verdict, and never runs what an editor has not saved.

mod diagnostics;
mod documents;
mod lenses;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::channel;

use greenroom_live::Live;
use greenroom_protocol::Failure;
use greenroom_report::description;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::diagnostics::Published;
use crate::documents::Documents;
use crate::lenses::RUN;

enum Input {
    Editor(Option<Message>),
    Update,
    Answer(Response),
}

struct Server {
    live: Arc<Live>,
    documents: Documents,
    published: Published,
    /// Whether the editor can be told to ask for its lenses again.
    refreshes: bool,
    requests_sent: i32,
}

/// `attach` is given the editor's folder. Returns whether the editor ended the session as the protocol asks.
pub fn serve(attach: impl FnOnce(PathBuf) -> Result<Arc<Live>, Failure>) -> bool {
    let (connection, threads) = Connection::stdio();
    let send = |message: Message| _ = connection.sender.send(message);
    let Ok((id, opening)) = connection.initialize_start() else { return false };
    let documents = Documents::new(&opening);
    let live = match attach(documents.folder.clone()) {
        Ok(live) => live,
        Err(failure) => {
            send(Response::new_err(id, ErrorCode::RequestFailed as i32, description(&failure)).into());
            // The answer is written by another thread, which must have the time to.
            let _ = connection.receiver.recv();
            return false;
        }
    };
    if connection.initialize_finish(id, introduction()).is_err() {
        return false;
    }
    let (sender, inputs) = channel();
    let (editor, engine, messages, (_, updates)) =
        (sender.clone(), sender.clone(), connection.receiver.clone(), live.subscribe());
    std::thread::spawn(move || {
        messages.iter().map(Some).chain([None]).try_for_each(|it| editor.send(Input::Editor(it)).ok())
    });
    std::thread::spawn(move || updates.iter().try_for_each(|_| engine.send(Input::Update).ok()));

    let refreshes = opening["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true;
    let mut server = Server { live, documents, published: Published::default(), refreshes, requests_sent: 0 };
    let (mut has_news, mut is_shut_down) = (true, false);
    loop {
        // A run's updates come in bursts, and the editor hears of each burst once.
        let input = inputs.try_recv().or_else(|_| {
            if std::mem::take(&mut has_news) && !is_shut_down {
                server.news().into_iter().for_each(send);
            }
            inputs.recv()
        });
        match input.unwrap_or(Input::Editor(None)) {
            Input::Editor(None) => break,
            Input::Editor(Some(Message::Notification(notice))) if notice.method == "exit" => break,
            Input::Editor(Some(Message::Notification(notice))) => server.documents.observe(&notice),
            Input::Editor(Some(Message::Request(request))) => {
                is_shut_down |= request.method == "shutdown";
                let answers = sender.clone();
                server.answer(request, move |response| _ = answers.send(Input::Answer(response)));
            }
            Input::Editor(Some(Message::Response(_))) => {}
            Input::Answer(response) => send(response.into()),
            Input::Update => has_news = true,
        }
    }
    drop(connection);
    let _ = threads.join();
    is_shut_down
}

fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "greenroom", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "codeLensProvider": { "resolveProvider": false },
            "codeActionProvider": true,
            "executeCommandProvider": { "commands": [RUN] },
        },
    })
}

impl Server {
    fn news(&mut self) -> Vec<Message> {
        let wanted = diagnostics::gather(&self.live.board(), &self.live.root);
        let mut messages = Vec::new();
        for (path, diagnostics) in self.published.changes(wanted) {
            let parameters = json!({ "uri": self.documents.uri_of(&path), "diagnostics": diagnostics });
            messages.push(Notification::new("textDocument/publishDiagnostics".to_owned(), parameters).into());
        }
        if self.refreshes {
            self.requests_sent += 1;
            messages.push(Request::new(self.requests_sent.into(), "workspace/codeLens/refresh".to_owned(), ()).into());
        }
        messages
    }

    fn answer(&self, Request { id, method, params }: Request, respond: impl FnOnce(Response) + Send + 'static) {
        let lenses = || {
            let (path, text) = self.documents.read(&params["textDocument"]["uri"])?;
            Some(lenses::of(&self.live.board(), &self.live.root, &path, &text))
        };
        let result = match method.as_str() {
            "shutdown" => Value::Null,
            "textDocument/codeLens" => lenses().iter().flatten().flat_map(lenses::Lens::shown).collect(),
            "textDocument/codeAction" => {
                let is_here = |lens: &&lenses::Lens| params["range"]["start"]["line"] == lens.line;
                lenses().iter().flatten().filter(is_here).map(lenses::Lens::action).collect()
            }
            "workspace/executeCommand" if params["command"] == RUN => {
                let (live, ids) = (self.live.clone(), serde_json::from_value(params["arguments"].clone()));
                // The editor must go on being answered while the tests run.
                std::thread::spawn(move || {
                    respond(match live.run(ids.ok().filter(|ids: &Vec<String>| !ids.is_empty()).as_deref()) {
                        Ok(()) => Response::new_ok(id, ()),
                        Err(failure) => Response::new_err(id, ErrorCode::RequestFailed as i32, description(&failure)),
                    });
                });
                return;
            }
            _ => {
                return respond(Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("there is no {method}"),
                ));
            }
        };
        respond(Response::new_ok(id, result));
    }
}
