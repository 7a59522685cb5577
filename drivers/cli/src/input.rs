//! Reads a file or standard input as text, however it was saved.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most that a text or one line of JSON may hold, in bytes.
const MAX_BYTES: u64 = 64 << 20;
const NOT_TEXT: &str = "it is not UTF-8; save it as UTF-8, or as UTF-16 with a byte order mark";

/// The bytes of `path` as UTF-8. Without a path, or with `-`, those of standard input.
fn open(path: Option<&Path>) -> Result<impl BufRead + use<>> {
    let bytes: Box<dyn Read> = match path.filter(|path| path.as_os_str() != "-") {
        Some(path) => {
            Box::new(File::open(path).with_context(|| format!("cannot open {}", path.display()))?)
        }
        None => Box::new(io::stdin()),
    };
    Ok(BufReader::with_capacity(
        64 << 10,
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes),
    ))
}

/// All of the text, with its line endings as they are.
pub fn read_verbatim(path: Option<&Path>) -> Result<String> {
    let (reader, mut bytes) = (open(path)?, Vec::new());
    let read = || {
        reader.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        to_text(bytes)
    };
    read().with_context(|| {
        format!("cannot read {}", path.unwrap_or("standard input".as_ref()).display())
    })
}

/// All of the text, with every line ending as LF.
pub fn read(path: Option<&Path>) -> Result<String> {
    let text = read_verbatim(path)?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// Each line as soon as it has arrived. The inner error is that of one bad line, after which more
/// can follow.
pub fn lines(
    path: Option<&Path>,
) -> Result<impl Iterator<Item = io::Result<Result<String>>> + use<>> {
    let mut reader = open(path)?;
    let mut next = move || {
        let mut line = Vec::new();
        let len = reader.by_ref().take(MAX_BYTES + 1).read_until(b'\n', &mut line)?;
        if len as u64 > MAX_BYTES && !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        Ok((len > 0).then(|| to_text(line)))
    };
    Ok(std::iter::from_fn(move || next().transpose()))
}

fn to_text(bytes: Vec<u8>) -> Result<String> {
    ensure!(
        bytes.len() as u64 <= MAX_BYTES,
        "it is over the limit of {} MiB; send it in smaller parts",
        MAX_BYTES >> 20
    );
    String::from_utf8(bytes).map_err(|_| anyhow!(NOT_TEXT))
}
