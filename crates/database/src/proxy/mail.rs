//! What lanes have to say, kept until the worker next asks.

use std::time::Duration;

use bytes::BytesMut;
use greenroom_protocol::Traffic;
use parking_lot::{Condvar, Mutex};

/// How long greenroom's own work waits for a statement that is in its way.
pub const PATIENCE: Duration = Duration::from_secs(2);

pub struct Delivery {
    pub connection: u32,
    pub bytes: BytesMut,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct Post {
    pub deliveries: Vec<Delivery>,
    /// How many orders lanes have still to carry out.
    pub pending: usize,
    /// How connections are waiting for the shared backend.
    pub waiting: Traffic,
    /// Why one transaction is not exact.
    pub inexact: Option<String>,
    /// Why the database could not be reached.
    pub lost: Option<String>,
}

#[derive(Default)]
pub struct Mail {
    pub post: Mutex<Post>,
    quiet: Condvar,
}

impl Mail {
    /// Forgets what was meant for an earlier unit.
    pub fn clear(&self) {
        let mut post = self.post.lock();
        *post = Post { pending: post.pending, ..Post::default() };
    }

    pub fn finish_order(&self) {
        let mut post = self.post.lock();
        post.pending -= 1;
        if post.pending == 0 {
            drop(post);
            self.quiet.notify_all();
        }
    }

    /// Returns whether all orders were carried out in that time.
    pub fn wait(&self, limit: Duration) -> bool {
        let mut post = self.post.lock();
        self.quiet.wait_while_for(&mut post, |post| post.pending > 0, limit);
        post.pending == 0
    }
}
