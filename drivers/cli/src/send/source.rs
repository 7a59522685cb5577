//! Standard input as the items of a reply.

use std::io::{self, BufRead};
use std::iter;

use blocking::Unblock;
use chatflume_client::{Format, Item, decode};
use encoding_rs::UTF_8;
use futures::StreamExt;
use futures::stream::BoxStream;

/// How many reads may wait to be pushed.
const READ_AHEAD: usize = 16;

/// A thread does the reading, so that an interrupt need not wait for more input.
pub fn items(format: Option<Format>) -> BoxStream<'static, Item> {
    match format {
        Some(format) => decode(format, Unblock::with_capacity(READ_AHEAD, reads())).boxed(),
        None => Unblock::with_capacity(READ_AHEAD, text()).map(Item::from).boxed(),
    }
}

/// The bytes of each read. The last is empty, or an error.
fn reads() -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut is_over = false;
    iter::from_fn(move || {
        let bytes = (!is_over).then(read)?;
        is_over = bytes.as_ref().map_or(true, Vec::is_empty);
        Some(bytes)
    })
}

fn read() -> io::Result<Vec<u8>> {
    let mut input = io::stdin().lock();
    let bytes = loop {
        match input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            bytes => break bytes?.to_vec(),
        }
    };
    input.consume(bytes.len());
    Ok(bytes)
}

/// A character may straddle two reads. A byte that is not text becomes U+FFFD, and costs no more
/// than that.
fn text() -> impl Iterator<Item = io::Result<String>> {
    let mut decoder = UTF_8.new_decoder();
    reads().map(move |bytes| {
        let bytes = bytes?;
        let room = decoder.max_utf8_buffer_length(bytes.len()).ok_or(io::ErrorKind::OutOfMemory)?;
        let mut text = String::with_capacity(room);
        _ = decoder.decode_to_string(&bytes, &mut text, bytes.is_empty());
        Ok(text)
    })
}
