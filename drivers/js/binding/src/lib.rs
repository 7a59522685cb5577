//! What the npm package calls in WebAssembly. It is not the package's API.
//!
//! A delta and a deadline cross the boundary as they are, and what is rare crosses as JSON. The
//! caller checks the types of arguments, since wasm-bindgen does not.

mod channel;
mod dispatcher;
mod model;
mod wire;

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key is a string")
}
