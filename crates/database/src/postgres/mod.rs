//! Being a client of a real Postgres, and the frames of its protocol.

pub mod address;
pub mod backend;
pub mod stream;
pub mod tls;
pub mod wire;
