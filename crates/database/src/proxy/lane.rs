//! A thread with one backend and the connections that use it: all of a unit's, or one that has real commits.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;

use greenroom_protocol::{Clock, Traffic};
use parking_lot::Mutex;

use super::connection::{Connection, State, Turn};
use super::link::Link;
use super::mail::{Delivery, Mail};
use super::request::Request;
use super::savepoints::{Savepoints, ScopeId};
use crate::postgres::address::Address;
use crate::postgres::backend::{Backend, Canceller, notice_of};
use crate::postgres::wire::Notice;

type Order = Box<dyn FnOnce(&mut Pump) + Send>;

pub struct Lane {
    orders: Option<Sender<Order>>,
    thread: Option<JoinHandle<()>>,
    mail: Arc<Mail>,
    running: Running,
}

/// The connection whose statement the backend is running.
type Running = Arc<Mutex<Option<(u32, Canceller)>>>;

pub struct Pump {
    pub address: Option<Address>,
    pub link: Option<Link>,
    pub shared: Option<Savepoints>,
    /// Whoever has waited longest comes first.
    pub connections: Vec<Connection>,
    pub clock: Clock,
    pub scopes: Vec<ScopeId>,
    /// Set once the shared transaction is lost, after which nothing may run until the database is new.
    pub is_spoiled: bool,
    mail: Arc<Mail>,
    running: Running,
}

impl Lane {
    pub fn spawn(address: Option<Address>, mail: &Arc<Mail>) -> Self {
        let ((orders, inbox), running) = (channel::<Order>(), Running::default());
        let mut pump = Pump {
            address,
            link: None,
            shared: None,
            connections: Vec::new(),
            clock: Clock::Ahead(0.0),
            scopes: Vec::new(),
            is_spoiled: false,
            mail: mail.clone(),
            running: running.clone(),
        };
        let thread = std::thread::spawn(move || {
            for order in inbox {
                order(&mut pump);
                pump.run();
                pump.mail.finish_order();
            }
            pump.disconnect();
        });
        Self { orders: Some(orders), thread: Some(thread), mail: mail.clone(), running }
    }

    pub fn post(&self, order: impl FnOnce(&mut Pump) + Send + 'static) {
        self.mail.post.lock().pending += 1;
        if self.orders.as_ref().is_none_or(|orders| orders.send(Box::new(order)).is_err()) {
            self.mail.finish_order();
        }
    }

    pub fn ask<T: Send + 'static>(&self, question: impl FnOnce(&mut Pump) -> T + Send + 'static) -> Option<T> {
        let (reply, answer) = channel();
        self.post(move |pump| _ = reply.send(question(pump)));
        answer.recv().ok()
    }

    /// Cancels the running statement, if it is this connection's or if none is named.
    pub fn cancel(&self, connection: Option<u32>) {
        let running = self.running.lock().clone();
        if let Some((_, canceller)) = running.filter(|(id, _)| connection.is_none_or(|it| it == *id)) {
            canceller.cancel();
        }
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.orders = None;
        self.cancel(None);
        self.thread.take().map(JoinHandle::join);
    }
}

impl Pump {
    pub fn receive(&mut self, id: u32, requests: Vec<Request>) {
        let Some(index) = self.connections.iter().position(|connection| connection.id == id) else { return };
        let is_new = self.connections[index].inbox.is_empty();
        self.connections[index].inbox.extend(requests);
        if is_new {
            self.connections[index..].rotate_left(1);
        }
    }

    /// Rolls back what the scopes that have ended did.
    pub fn enter(&mut self, scopes: Vec<ScopeId>) {
        let evicted = self.shared.as_mut().and_then(|shared| shared.leave_all_but(&scopes));
        self.connections.iter_mut().filter(|it| Some(it.id) == evicted).for_each(|it| it.end_transaction(false));
        self.scopes = scopes;
    }

    /// With real commits a new backend takes over the session as far as statements can make it again.
    pub fn connect(&mut self) -> io::Result<&mut Link> {
        if self.is_spoiled {
            return Err(io::Error::other("the test's transaction was lost"));
        }
        let link = match self.link.take() {
            Some(link) => link,
            None => {
                let mut backend = Backend::connect(self.address.as_ref().ok_or(io::ErrorKind::NotConnected)?)?;
                for connection in self.connections.iter().filter(|_| self.shared.is_none()) {
                    connection.settings.iter().try_for_each(|(_, text)| backend.query(text).map(drop))?;
                }
                Link::new(backend)
            }
        };
        Ok(self.link.insert(link))
    }

    pub fn disconnect(&mut self) {
        self.link.take().into_iter().for_each(|link| link.backend.close());
    }

    pub fn has_transaction(&self) -> bool {
        self.connections.iter().any(|connection| connection.state != State::Idle)
    }

    /// Fails the request that each waiting connection has sent.
    pub fn refuse_waiting(&mut self, reason: &str) {
        let holder = self.shared.as_ref().and_then(Savepoints::holder);
        for connection in self.connections.iter_mut().filter(|it| Some(it.id) != holder && it.wait() != Traffic::None) {
            connection.inbox.push_front(Request::Refuse(reason.to_owned()));
        }
    }

    /// Postgres passes notifications on as it answers, so asking for nothing fetches all that have been sent.
    pub fn fetch_notifications(&mut self) {
        if let (Some(link), [connection]) = (&mut self.link, &mut self.connections[..])
            && connection.state == State::Idle
        {
            connection.inbox.push_front(Request::Flush);
            link.sync();
        }
    }

    fn run(&mut self) {
        // The end of one connection's transaction may let any other go on.
        while (0..self.connections.len()).any(|index| self.serve(index)) {
            self.connections.retain(|connection| !connection.is_closed);
        }
        if let Some(shared) = &mut self.shared {
            let others = self.connections.iter().filter(|it| shared.holder().is_some_and(|holder| holder != it.id));
            let mut post = self.mail.post.lock();
            post.waiting = others.map(Connection::wait).max().unwrap_or_default();
            post.inexact = post.inexact.take().or(shared.inexact.take());
        } else if self.connections.is_empty() {
            self.disconnect();
        }
    }

    fn serve(&mut self, index: usize) -> bool {
        let outcome = match self.connections[index].inbox.front() {
            None => return false,
            Some(Request::Terminate) => {
                self.connections[index].is_closed = true;
                Ok(true)
            }
            Some(_) => self.take_turn(index),
        };
        self.running.lock().take();
        let connection = &mut self.connections[index];
        if let Err(error) = &outcome {
            let lost = || Notice::new("FATAL", "08006", &format!("greenroom lost its database: {error}"));
            notice_of(error).cloned().unwrap_or_else(lost).frame(b'E').write(&mut connection.output);
            connection.is_closed = true;
            if notice_of(error).is_none() && self.shared.is_some() {
                self.is_spoiled = true;
                self.mail.post.lock().lost = Some(error.to_string());
            }
        }
        if let Some(shared) =
            self.shared.as_mut().filter(|it| connection.is_closed && it.holder() == Some(connection.id))
        {
            shared.end(false);
        }
        if !connection.output.is_empty() || connection.is_closed {
            let (bytes, is_closed) = (connection.output.split(), connection.is_closed);
            self.mail.post.lock().deliveries.push(Delivery { connection: connection.id, bytes, is_closed });
        }
        outcome.unwrap_or(true)
    }

    fn take_turn(&mut self, index: usize) -> io::Result<bool> {
        let canceller = self.connect()?.backend.canceller.clone();
        let (connection, link) = (&mut self.connections[index], self.link.as_mut().ok_or(io::ErrorKind::NotConnected)?);
        *self.running.lock() = Some((connection.id, canceller));
        let (clock, scope) = (self.clock, self.scopes.last().copied().unwrap_or_default());
        let mut turn = Turn { connection, link, shared: self.shared.as_mut(), clock, scope };
        let has_served = turn.run()?;
        // An error that nobody has heard of yet would make Postgres skip what greenroom sends next.
        if turn.connection.state != State::Idle {
            turn.drain()?;
        }
        Ok(has_served)
    }
}
