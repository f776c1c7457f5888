//! Real commits. Each connection has a backend of its own, and each scope that uses the database a copy of its
//! parent's, which is dropped when the scope ends.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use crate::postgres::address::Address;
use crate::proxy::connection::Connection;
use crate::proxy::lane::{Lane, Pump};
use crate::proxy::mail::{Mail, PATIENCE};
use crate::proxy::savepoints::ScopeId;
use crate::schema::Template;
use crate::server::{Globals, Replica};
use crate::text::global::Global;

pub struct Commits {
    pub lanes: BTreeMap<u32, Lane>,
    layers: Vec<Layer>,
    template: Arc<Template>,
    mail: Arc<Mail>,
}

struct Layer {
    scope: ScopeId,
    replica: Replica,
    /// Put back once the copy is gone, which may hold grants to the roles that go.
    globals: Option<Globals>,
}

impl Drop for Commits {
    fn drop(&mut self) {
        // The lanes go first, so that nothing is connected to what is dropped.
        self.lanes.clear();
        self.drop_layers(0);
    }
}

impl Commits {
    pub fn new(template: Arc<Template>, mail: Arc<Mail>) -> Self {
        Self { lanes: BTreeMap::new(), layers: Vec::new(), template, mail }
    }

    pub fn open(&mut self, connection: Connection) {
        let lane = Lane::spawn(self.address().cloned(), &self.mail);
        self.lanes.entry(connection.id).or_insert(lane).post(|pump| pump.connections.push(connection));
    }

    pub fn address(&self) -> Option<&Address> {
        self.layers.last().map(|layer| &layer.replica.address)
    }

    pub fn leave_all_but(&mut self, scopes: &[ScopeId]) {
        let kept = self.layers.iter().take_while(|layer| scopes.contains(&layer.scope)).count();
        if kept < self.layers.len() {
            self.disconnect();
            self.drop_layers(kept);
            self.reconnect();
        }
    }

    fn drop_layers(&mut self, kept: usize) {
        self.layers.drain(kept..).rev().for_each(drop);
    }

    /// Makes sure that a change outside the database can be undone with `scope` too. The error is why it cannot.
    pub fn expect(&mut self, scope: ScopeId, global: Global) -> io::Result<()> {
        self.enter(scope)?;
        if let Some(layer) = self.layers.last_mut().filter(|it| it.globals.is_none() || global == Global::Lasting) {
            layer.globals = Some(Globals::save(&self.template.server, global)?);
        }
        Ok(())
    }

    /// Makes sure that what follows can be undone with `scope`.
    pub fn enter(&mut self, scope: ScopeId) -> io::Result<()> {
        if self.layers.last().is_some_and(|top| top.scope == scope) {
            return Ok(());
        }
        // A lane that is waiting for a lock could not even be asked.
        let is_at_rest = |lane: &Lane| lane.ask(|pump| pump.has_transaction()) != Some(true);
        let replica = match self.layers.last() {
            Some(parent) if self.mail.wait(PATIENCE) && self.lanes.values().all(is_at_rest) => {
                self.disconnect();
                parent.replica.replicate()?
            }
            Some(_) => {
                return Err(io::Error::other("with real commits, a transaction cannot stay open as a test starts"));
            }
            None => self.template.replicate()?,
        };
        self.layers.push(Layer { scope, replica, globals: None });
        self.reconnect();
        Ok(())
    }

    /// Sends each connection to the newest copy. One that listens must be there before anything is said.
    fn reconnect(&self) {
        for lane in self.lanes.values() {
            let address = self.address().cloned();
            lane.ask(move |pump| {
                pump.address = address;
                _ = pump.connections.iter().any(Connection::listens) && pump.connect().is_ok();
            });
        }
    }

    fn disconnect(&self) {
        for lane in self.lanes.values() {
            lane.ask(|pump: &mut Pump| {
                pump.connections.iter_mut().for_each(|connection| connection.end_transaction(false));
                pump.disconnect();
            });
        }
    }
}
