//! `chatflume run`: the line protocol on standard input and output.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use chatflume::protocol::{Error, Session};

use crate::input;

#[derive(clap::Args)]
pub struct Args {
    /// A recorded trace to replay [default: standard input]
    file: Option<PathBuf>,
}

pub fn main(args: &Args) -> Result<()> {
    let (started, mut session) = (Instant::now(), Session::new(fastrand::u64(..)));
    let mut out = io::stdout().lock();
    for line in input::lines(args.file.as_deref())? {
        let response = match line? {
            Ok(line) => session.line(started.elapsed().into(), &line),
            Err(error) => Error::new(format!("cannot read the line: {error}")).to_line(),
        };
        out.write_all((response + "\n").as_bytes())?;
        out.flush()?;
    }
    Ok(())
}
