//! `chatflume split`

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use chatflume::render::{Rendered, Renderer};
use chatflume::{Dialect, Profile, Settings, Unit, split};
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
    /// Show each message as the platform receives it (as HTML where there is some), and hold that
    /// to the limit too
    #[arg(long)]
    render: bool,
    /// Render in this dialect, such as telegram_html [default: the channel's, or plain]
    #[arg(long, requires = "render", value_parser = dialect)]
    dialect: Option<Dialect>,
}

#[derive(Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    text: Cow<'a, str>,
}

#[derive(Serialize)]
struct Response<'a> {
    chunks: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<Vec<Rendered>>,
}

pub fn main(args: &Args) -> Result<()> {
    let settings = settings(args)?;
    let mut options =
        settings.split_options().map_err(|error| anyhow!("--max is too small: {error}"))?;
    let renderer = args.render.then(|| Renderer::for_settings(&settings));
    if let Some(renderer) = &renderer {
        options = options.measure(Arc::new(renderer.clone()));
    }
    let mut out = BufWriter::new(io::stdout().lock());
    if args.jsonl {
        for (number, line) in (1..).zip(input::lines(args.file.as_deref())?) {
            let line = line?.with_context(|| format!("cannot read line {number}"))?;
            if line.trim().is_empty() {
                continue;
            }
            let request: Request<'_> = serde_json::from_str(&line)
                .with_context(|| format!(r#"line {number} is not of the form {{"text": "…"}}"#))?;
            let chunks = split(&request.text, &options);
            let rendered = renderer
                .as_ref()
                .map(|renderer| chunks.iter().map(|chunk| renderer.render(chunk)).collect());
            serde_json::to_writer(&mut out, &Response { chunks, rendered })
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
        match renderer.as_ref().map(|renderer| renderer.render(message)) {
            Some(rendered) => writeln!(out, "{}", rendered.html.unwrap_or(rendered.text))?,
            None => writeln!(out, "{message}")?,
        }
    }
    Ok(out.flush()?)
}

fn settings(args: &Args) -> Result<Settings> {
    let mut profile = match &args.channel {
        Some(channel) => crate::profile(channel)?,
        None => Profile::new("", args.max.unwrap_or(0).max(DEFAULT_MAX), Unit::Utf16),
    };
    profile.dialect = args.dialect.unwrap_or(profile.dialect);
    let mut settings = Settings::new(profile);
    settings.text_limit = args.max.unwrap_or(settings.text_limit);
    Ok(settings)
}

fn dialect(name: &str) -> serde_json::Result<Dialect> {
    serde_json::from_value(name.into())
}
