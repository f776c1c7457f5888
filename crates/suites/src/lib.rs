//! The JSON suite format.
