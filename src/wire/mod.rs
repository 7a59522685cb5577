//! What travels over HTTP, without the I/O.

mod json;
pub mod model;
