//! A chat and its calls, written out for people to read.

use std::fmt::{self, Display, Formatter};
use std::format;
use std::string::String;

use super::{Call, Chat, Run};
use crate::{Action, Outcome, Report};

/// Each message in a frame that names it.
impl Display for Chat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for message in self.messages() {
            write!(f, "╭─ #{}", message.id)?;
            write!(f, "{}", if message.edits > 0 { " · edited" } else { "" })?;
            write!(f, "{}", if message.stream.is_some() { " · streaming" } else { "" })?;
            writeln!(
                f,
                "{}",
                message.reply_to.as_ref().map_or(String::new(), |id| format!(" · replies to {id}"))
            )?;
            let icon = match (message.role, message.voice) {
                (Some(_), _) => "",
                (None, true) => "🎤 ",
                (None, false) => "📎 ",
            };
            for line in message.status.as_ref().unwrap_or(&message.text).lines() {
                // A terminal must not take the model's text for commands.
                let line: String = line
                    .chars()
                    .map(|c| if c.is_control() && c != '\t' { '\u{FFFD}' } else { c })
                    .collect();
                writeln!(f, "{}", format!("│ {icon}{line}").trim_end())?;
            }
            writeln!(f, "╰─")?;
        }
        Ok(())
    }
}

/// One line: when, what, and how it went. Long text is cut in the middle.
impl Display for Call {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:>7.2}s  ", self.at.0 as f64 / 1000.0)?;
        match &self.action {
            Action::Send { role, text, silent, plain, .. } => {
                let role = format!("{role:?}").to_lowercase();
                write!(
                    f,
                    "send {role}{}{} {}",
                    if *silent { " silently" } else { "" },
                    if *plain { " as plain text" } else { "" },
                    brief(text)
                )
            }
            Action::SendMedia { url, .. } => write!(f, "send media {}", brief(url)),
            Action::Edit { message, text, is_final, .. } => write!(
                f,
                "edit #{message}{} {}",
                if *is_final { " final" } else { "" },
                brief(text)
            ),
            Action::Delete { message, .. } => write!(f, "delete #{message}"),
            Action::StreamStart { status: Some(status), .. } => {
                write!(f, "start stream, status {}", brief(status))
            }
            Action::StreamStart { text, .. } => write!(f, "start stream {}", brief(text)),
            Action::StreamAppend(added) => {
                write!(f, "append #{} {}", added.message, brief(&added.text))
            }
            Action::StreamStop(added) => {
                write!(f, "stop #{} {}", added.message, brief(&added.text))
            }
            Action::StreamStatus { message, status, .. } => {
                write!(f, "status #{message} {}", brief(status))
            }
            Action::Typing | Action::Done { .. } => return write!(f, "typing"),
        }?;
        match &self.outcome {
            Some((_, Outcome::Ok { message: Some(id) })) => write!(f, " → #{id}"),
            Some((_, Outcome::Ok { message: None })) => Ok(()),
            Some((_, Outcome::RateLimited { retry_after_ms: Some(ms) })) => {
                write!(f, " → rate limit, {ms} ms")
            }
            Some((_, outcome)) => write!(f, " → {outcome:?}"),
            None => write!(f, " → no answer"),
        }
    }
}

/// The calls, the chat and the report.
impl Display for Run {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.calls.iter().try_for_each(|call| writeln!(f, "{call}"))?;
        write!(f, "\n{}", self.chat)?;
        self.report.iter().try_for_each(|report| write!(f, "{report}"))
    }
}

/// One line, with only what is out of the ordinary.
impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", if self.delivered { "delivered" } else { "not delivered" })?;
        let notes = [
            (!self.undelivered.is_empty()).then(|| format!("missing {}", brief(&self.undelivered))),
            (!self.undelivered_media.is_empty())
                .then(|| format!("missing {:?}", self.undelivered_media)),
            (self.uncertain > 0).then(|| format!("{} may be repeated", self.uncertain)),
            (!self.leftover.is_empty()).then(|| format!("could not delete {:?}", self.leftover)),
            self.revised.then(|| "revised".into()),
            (!self.refused_media.is_empty()).then(|| format!("refused {:?}", self.refused_media)),
            (self.refused_bytes > 0).then(|| format!("refused {} bytes", self.refused_bytes)),
        ];
        notes.into_iter().flatten().try_for_each(|note| write!(f, "; {note}"))
    }
}

fn brief(text: &str) -> String {
    const END: usize = 28;
    let count = text.chars().count();
    if count <= 2 * END {
        return format!("{text:?}");
    }
    let (head, tail): (String, String) =
        (text.chars().take(END).collect(), text.chars().skip(count - END).collect());
    format!("{head:?}…{tail:?}")
}
