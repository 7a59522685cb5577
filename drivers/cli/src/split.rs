//! `chatflume split`

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use chatflume::{Settings, SplitOptions, Unit, split};
use serde::{Deserialize, Serialize};

use crate::input;

/// The limit without `--channel` or `--max`.
const DEFAULT_MAX: usize = 4000;

#[derive(clap::Args)]
pub struct Args {
    /// The text [default: standard input]
    file: Option<PathBuf>,
    /// Use this channel's limit, unit and line cap [default: UTF-16 and no line cap]
    #[arg(long)]
    channel: Option<String>,
    /// The longest message. A channel's own maximum still holds [default: the channel's, or 4000]
    #[arg(long, value_name = "N")]
    max: Option<usize>,
    /// Read lines of {"text": …}, and write a line of {"chunks": […]} for each
    #[arg(long)]
    jsonl: bool,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    text: Cow<'a, str>,
}

#[derive(Serialize)]
struct Response<'a> {
    chunks: Vec<Cow<'a, str>>,
}

pub fn main(args: &Args) -> Result<()> {
    let options = options(args)?;
    let mut out = BufWriter::new(io::stdout().lock());
    if args.jsonl {
        for (number, line) in (1..).zip(input::lines(args.file.as_deref())?) {
            let line = line?.with_context(|| format!("cannot read line {number}"))?;
            if line.trim().is_empty() {
                continue;
            }
            let request: Request<'_> = serde_json::from_str(&line)
                .with_context(|| format!(r#"line {number} is not of the form {{"text": "…"}}"#))?;
            serde_json::to_writer(&mut out, &Response { chunks: split(&request.text, &options) })
                .map_err(io::Error::from)?;
            writeln!(out)?;
            out.flush()?;
        }
        return Ok(());
    }
    let text = input::read(args.file.as_deref())?;
    let messages = split(&text, &options);
    for (number, message) in (1..).zip(&messages) {
        if messages.len() > 1 {
            writeln!(out, "──── {number} of {} ────", messages.len())?;
        }
        writeln!(out, "{message}")?;
    }
    Ok(out.flush()?)
}

fn options(args: &Args) -> Result<SplitOptions> {
    let options = match &args.channel {
        None => SplitOptions::new(args.max.unwrap_or(DEFAULT_MAX), Unit::Utf16),
        Some(channel) => {
            let mut settings = Settings::new(crate::profile(channel)?);
            settings.text_limit = args.max.unwrap_or(settings.text_limit);
            settings.split_options()
        }
    };
    options.map_err(|error| anyhow!("--max is too small: {error}"))
}
