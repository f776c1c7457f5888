//! The tables that an action of a UI session left changed.

use std::collections::BTreeMap;

use super::hub::{Hub, Route};
use super::tape::Question;
use crate::postgres::backend::Backend;
use crate::postgres::wire::{Frame, values};
use crate::proxy::connection::State;
use crate::proxy::lane::Pump;
use crate::proxy::mail::PATIENCE;

const TABLES: &str = "select * from greenroom.tables()";
const CHANGES: &str = "-- the tables that a failed action left changed";

impl Hub {
    /// A print of each table that has rows. There is none while a connection is in the middle of a request.
    pub fn tables(&mut self) -> Option<BTreeMap<String, String>> {
        let scopes = self.unit.journal.ids();
        let rows = match self.unit.route.as_mut()? {
            Route::Commits(commits) => {
                commits.enter(self.unit.journal.scope().id).ok()?;
                let mut backend = Backend::connect(commits.address()?).ok()?;
                let rows = backend.query(&format!("{}; {TABLES}", super::sql::SETTING));
                backend.close();
                rows
            }
            _ if !self.mail.wait(PATIENCE) => return None,
            _ => self.lease.as_ref()?.lane.ask(|pump: &mut Pump| {
                pump.enter(scopes);
                let is_between = pump.connections.iter().all(|connection| connection.state != State::Implicit);
                pump.shared
                    .as_mut()
                    .zip(pump.link.as_mut())
                    .filter(|_| is_between)
                    .map(|(shared, link)| shared.ask(link, TABLES))
            })??,
        };
        Some(rows.ok()?.into_iter().map(|row| (row[0].clone(), row[1].clone())).collect())
    }

    /// The tables that are not as they were before the action.
    pub fn changes(&mut self, action: u32) -> Vec<String> {
        let (before, scope) = (self.unit.watches.remove(&action).flatten(), self.unit.journal.scope().clone());
        let question = Question {
            script: self.scripts.get(CHANGES.to_owned()),
            values: Vec::new(),
            formats: Vec::new(),
            describes: false,
        };
        if let Some(Route::Replay(tape)) = &self.unit.route {
            // An action that left nothing changed may have come before the first connection, when this was recorded.
            let frames = tape.answer(&scope.name, &question, true).unwrap_or_default();
            let names = frames.iter().flat_map(|frame| frame.fields().values().unwrap_or_default()).flatten();
            return names.map(|name| String::from_utf8_lossy(&name).into_owned()).collect();
        }
        let mut changed = Vec::new();
        if let Some((before, after)) = before.and_then(|before| Some((before, self.tables()?))) {
            changed.extend(
                before.keys().chain(after.keys()).filter(|name| before.get(*name) != after.get(*name)).cloned(),
            );
        }
        changed.sort();
        changed.dedup();
        if let Some(tape) = self.recorder().filter(|_| self.unit.route.is_some()) {
            let body = values(changed.iter().map(|name| Some(name.as_bytes()))).freeze();
            tape.record(&scope.name, &question, &[Frame { tag: b'D', body }]);
        }
        changed
    }
}
