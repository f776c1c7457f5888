//! Which request gets which answer.

use std::io::Read;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use greenroom_live::Live;
use greenroom_protocol::Replay;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tiny_http::{Method, Request};

use crate::guard::Guard;
use crate::reply::{Refusal, Reply};
use crate::{assets, inspector, streams};

/// Room for the ids of half a million tests.
const BODY_LIMIT: u64 = 16 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    ids: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Replaying {
    how: Replay,
}

pub fn answer(mut request: Request, live: &Arc<Live>, guard: &Guard) {
    let path = request.url().split('?').next().unwrap_or_default().to_owned();
    // The page and its scripts hold nothing of the project, and a browser cannot send a token for them.
    let asset = assets::find(&path).filter(|_| *request.method() == Method::Get);
    let allowed = guard
        .check_place(&request)
        .and_then(|()| asset.as_ref().map_or_else(|| guard.check_token(&request), |_| Ok(())));
    let reply = match (allowed, asset, request.method(), path.as_str()) {
        (Err(refusal), ..) => Err(refusal),
        (_, Some(asset), ..) => Ok(asset),
        (.., Method::Get, "/api/events") => return drop(streams::changes(request, live)),
        (.., Method::Get, "/api/board") => return drop(streams::board(request, live)),
        _ => route(&mut request, &path, live),
    };
    reply.unwrap_or_else(Reply::from).send(request);
}

fn route(request: &mut Request, path: &str, live: &Arc<Live>) -> Result<Reply, Refusal> {
    let parts: Vec<_> = path.strip_prefix("/api/tests/").unwrap_or_default().split('/').collect();
    let named = |id: &str| live.names(&[id.to_owned()]).map(|mut names| names.remove(0));
    match (request.method(), &parts[..]) {
        (Method::Get, ["status"]) => status(live),
        (Method::Post, ["run"]) => {
            live.run(body::<Choice>(request)?.ids.as_deref())?;
            fresh_status(live)
        }
        (Method::Get, [id, "result"]) => inspector::result(live, id),
        (Method::Get, [id, "dossier"]) => inspector::dossier(live, named(id)?),
        (Method::Post, [id, "replay"]) => inspector::replay(live, named(id)?, body::<Replaying>(request)?.how),
        (_, ["status" | "run"]) => Err(Refusal::new(405, "use GET for the status, and POST for a run")),
        _ => Err(Refusal::new(404, "there is no such request")),
    }
}

fn body<T: DeserializeOwned>(request: &mut Request) -> Result<T, Refusal> {
    let mut text = String::new();
    match request.as_reader().take(BODY_LIMIT).read_to_string(&mut text) {
        Ok(length) if length as u64 == BODY_LIMIT => Err(Refusal::new(413, "the body is larger than 16 MiB")),
        _ => {
            serde_json::from_str(&text).map_err(|error| Refusal::new(400, format!("the body cannot be read: {error}")))
        }
    }
}

fn fresh_status(live: &Live) -> Result<Reply, Refusal> {
    let mut body = Vec::new();
    let _ = greenroom_report::write_status(&live.root, &live.status()?, true, false, &mut body);
    Ok(Reply::new("application/json", body))
}

/// The engine sees a save before the board does, but only the board can answer during a run.
fn status(live: &Arc<Live>) -> Result<Reply, Refusal> {
    if !live.is_running() {
        let ((sender, fresh), asking) = (channel(), live.clone());
        std::thread::spawn(move || sender.send(fresh_status(&asking)));
        while !live.is_running() {
            match fresh.recv_timeout(Duration::from_millis(2)) {
                Ok(reply) => return reply,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    }
    let board = live.board();
    Ok(Reply::json(
        &json!({ "tests": board.rows.values().flat_map(|row| row.entries(&live.root)).collect::<Vec<_>>() }),
    ))
}
