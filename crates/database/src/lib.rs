//! The Postgres sandbox.
