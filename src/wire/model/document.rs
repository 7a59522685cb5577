//! A body that is one JSON value, as an error is, or an answer that was not streamed.

use std::vec::Vec;

/// Gathers the value and finds its end, so that it is parsed once however it is cut.
#[derive(Debug, Default)]
pub(super) struct Document {
    pub bytes: Vec<u8>,
    depth: usize,
    place: Place,
}

#[derive(Clone, Copy, Debug, Default)]
enum Place {
    #[default]
    Outside,
    InString,
    AfterBackslash,
}

impl Document {
    /// Takes the next byte, and tells whether it is the last. The first must be a bracket.
    pub fn push(&mut self, byte: u8) -> bool {
        self.bytes.push(byte);
        match (self.place, byte) {
            (Place::Outside, b'{' | b'[') => self.depth += 1,
            (Place::Outside, b'}' | b']') => self.depth -= 1,
            (Place::Outside, b'"') | (Place::AfterBackslash, _) => self.place = Place::InString,
            (Place::InString, b'"') => self.place = Place::Outside,
            (Place::InString, b'\\') => self.place = Place::AfterBackslash,
            _ => {}
        }
        self.depth == 0
    }
}
