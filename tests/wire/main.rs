//! Actions as requests and replies as outcomes. Nothing here opens a socket: the replies are
//! written from each platform's documentation.

mod driver;
mod faults;
mod mentions;
mod replies;
mod requests;
mod safety;
mod turns;
