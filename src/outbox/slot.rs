//! One message: what it should show, what it is confirmed to show, and the step between the two.

use alloc::string::String;

use super::Rules;
use crate::{Action, Op, Role, StreamText};

/// Names a slot for as long as the turn lasts.
pub(super) type Serial = u64;

/// What a message is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Text(Role),
    Media { voice: bool },
}

/// How settled a message's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    /// The last page of a preview.
    Growing,
    /// A draft that is not the last page: one whose cut may still move, or the reasoning.
    Full,
    /// An earlier page that only a revision would change.
    Sealed,
    /// Part of the finished chat. Only now is a failure worth a fallback.
    Committed,
}

/// Whether a message is where it belongs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Right,
    /// A later message is below it, so its next change must be a new message.
    Buried,
    /// It must be sent anew.
    Wrong,
}

#[derive(Debug)]
pub(super) struct Slot {
    pub serial: Serial,
    pub kind: Kind,
    /// Markdown, or an attachment's URL. It is empty once the slot is given up.
    pub text: String,
    pub reply_to: Option<String>,
    /// If it is cut in two, only the first part replies.
    pub replies_once: bool,
    pub stage: Stage,
    pub place: Place,
    pub plain: bool,
    /// What it lacks is in the report. All that is left to do is to end its draft or its stream.
    pub is_given_up: bool,
    /// It is a later page of the text that the slot before it holds.
    pub continues: bool,
    /// What it was when its last action was built.
    pub sent_as: Kind,
    pub shown: Option<Shown>,
}

/// A message in the chat.
#[derive(Debug, Default)]
pub(super) struct Shown {
    /// Empty if the driver gave none.
    pub id: String,
    /// The call that made it, which tells where it stands in the chat.
    pub order: u64,
    pub text: String,
    /// A later write may have landed.
    pub unsure: bool,
    /// The length of the longest text that such a write could have left.
    pub longest: usize,
    pub is_status: bool,
    pub is_draft: bool,
    pub silent: bool,
    pub edits: u32,
    pub stream: Stream,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stream {
    #[default]
    Never,
    /// With the number of calls that it has taken.
    Open(u32),
    Closed,
}

/// The kind of call that a message needs next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Send,
    Edit,
    Delete,
    StartStream,
    SetStatus,
    Append,
    AppendAndStop,
    Stop,
}

impl Slot {
    pub fn new(serial: Serial, kind: Kind, text: String, stage: Stage) -> Self {
        Self {
            serial,
            kind,
            text,
            reply_to: None,
            replies_once: false,
            stage,
            place: Place::Right,
            plain: false,
            is_given_up: false,
            continues: false,
            sent_as: kind,
            shown: None,
        }
    }

    /// Whether the chat shows a part of the answer in it.
    pub fn shows_answer(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| !shown.is_status)
    }

    /// Whether the driver gave no id for it, so that no call can name it.
    pub fn lacks_id(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| shown.id.is_empty())
    }

    pub fn is_streaming(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| matches!(shown.stream, Stream::Open(_)))
    }

    pub fn is_status(&self) -> bool {
        self.kind == Kind::Text(Role::Status)
    }

    /// Whether the chat is known to show its text.
    pub fn is_current(&self) -> bool {
        self.shown.as_ref().is_some_and(|shown| !shown.unsure && shown.text == self.text)
    }

    /// Whether writing its text can take nothing away. What it takes must first be seen on a later
    /// page.
    pub fn only_grows(&self) -> bool {
        self.shown.as_ref().is_none_or(|shown| {
            (!shown.unsure || !shown.text.is_empty() && self.text.len() >= shown.longest)
                && self.shown_len().is_some()
        })
    }

    /// Whether it is sure to show all the words that writing the page `above` would take from that.
    pub fn takes_over(&self, above: &Self) -> bool {
        let moved = &above.answer()[common_len(above.answer(), &above.text)..];
        self.only_grows()
            && (self.is_current() && !self.is_given_up || has_words(self.answer(), moved))
    }

    /// Whether writing its text can take no word away, though it may put some before them.
    pub fn keeps_words(&self) -> bool {
        self.only_grows()
            || self
                .shown
                .as_ref()
                .is_some_and(|shown| !shown.unsure && has_words(&self.text, shown.answer()))
    }

    /// The part of the answer that the chat shows in it.
    fn answer(&self) -> &str {
        self.shown.as_ref().map_or("", Shown::answer)
    }

    /// How much of its text the chat shows, unless that shows something else too.
    fn shown_len(&self) -> Option<usize> {
        let shown = self.answer();
        let common = common_len(shown, &self.text);
        // A draft may end in markers that were added for display.
        shown[common..].chars().all(|c| c.is_whitespace() || "*_~`>".contains(c)).then_some(common)
    }

    pub fn step(&self, rules: &Rules) -> Option<Step> {
        let may_write = rules.drafts || self.stage == Stage::Committed;
        let Some(shown) = &self.shown else {
            let streams = self.stage == Stage::Growing
                && rules.streams
                && (!self.is_status() || rules.stream.has_status);
            return (may_write && !self.text.is_empty()).then_some(if streams {
                Step::StartStream
            } else {
                Step::Send
            });
        };
        if let Stream::Open(_) = shown.stream {
            return self.stream_step(shown);
        }
        let is_last_edit = self.stage >= Stage::Sealed;
        let needs_edit = !self.is_current()
            || self.stage == Stage::Committed && shown.is_draft && rules.marks_drafts;
        let has_edit = is_last_edit || rules.max_edits.is_none_or(|max| shown.edits + 1 < max);
        (may_write && needs_edit && has_edit).then_some(Step::Edit)
    }

    /// A stream takes only more of the same text. For anything else it is stopped, and edits take
    /// over.
    fn stream_step(&self, shown: &Shown) -> Option<Step> {
        let goes_on = !shown.unsure
            && if self.is_status() {
                shown.is_status
            } else {
                self.text.starts_with(shown.answer())
            };
        match self.stage {
            _ if !goes_on => Some(Step::Stop),
            Stage::Growing if self.is_current() && self.is_status() == shown.is_status => None,
            Stage::Growing => Some(if self.is_status() { Step::SetStatus } else { Step::Append }),
            _ => Some(Step::AppendAndStop),
        }
    }

    /// The action for `step`, without its `op` and `key`.
    pub fn action(&self, step: Step, rules: &Rules) -> Action {
        let (op, key, plain) = (Op(0), String::new(), self.plain);
        let (text, reply_to) = (|| self.text.clone(), self.reply_to.clone());
        let Some(shown) = &self.shown else {
            return match (step, self.kind) {
                (_, Kind::Media { voice }) => {
                    Action::SendMedia { op, key, url: text(), voice, reply_to }
                }
                (Step::StartStream, _) if self.is_status() => {
                    Action::StreamStart { op, text: String::new(), status: Some(text()), reply_to }
                }
                (Step::StartStream, _) => {
                    Action::StreamStart { op, text: text(), status: None, reply_to }
                }
                (_, Kind::Text(role)) => Action::Send {
                    op,
                    key,
                    role,
                    text: text(),
                    reply_to,
                    silent: self.is_silent(rules),
                    plain,
                },
            };
        };
        let message = shown.id.clone();
        let sequence = match shown.stream {
            Stream::Open(calls) if rules.stream.cumulative => Some(calls + 1),
            _ => None,
        };
        let streamed = |full: &str, message| StreamText {
            op,
            message,
            text: full[shown.answer().len()..].into(),
            full: sequence.map(|_| full.into()),
            sequence,
        };
        match step {
            Step::Delete => Action::Delete { op, message },
            Step::SetStatus => Action::StreamStatus { op, message, status: text(), sequence },
            Step::Append => Action::StreamAppend(streamed(&self.text, message)),
            Step::AppendAndStop => Action::StreamStop(streamed(&self.text, message)),
            Step::Stop => {
                // An append that may have landed is covered by the whole text, but never sent again
                // as new.
                let covers =
                    shown.unsure && !self.is_status() && self.text.starts_with(shown.answer());
                let stop = streamed(if covers { &self.text } else { shown.answer() }, message);
                Action::StreamStop(StreamText { text: String::new(), ..stop })
            }
            Step::Edit | Step::Send | Step::StartStream => {
                let is_final = self.stage >= Stage::Sealed;
                Action::Edit {
                    op,
                    key,
                    message,
                    text: text(),
                    is_final,
                    silent: shown.silent && !is_final,
                    plain,
                }
            }
        }
    }

    fn is_silent(&self, rules: &Rules) -> bool {
        match self.kind {
            Kind::Text(Role::Preview) => rules.silent_drafts,
            Kind::Text(Role::Status) => rules.silent_status || self.stage == Stage::Full,
            _ => false,
        }
    }

    /// Notes that `action` is done.
    pub fn confirm(&mut self, action: Action, id: Option<String>, order: u64) {
        let shown = self.shown.get_or_insert_with(|| Shown {
            id: id.unwrap_or_default(),
            order,
            ..Shown::default()
        });
        let stops = matches!(action, Action::StreamStop(_));
        match action {
            Action::Send { role, text, silent, .. } => {
                (shown.text, shown.silent) = (text, silent);
                (shown.is_status, shown.is_draft) =
                    (role == Role::Status, matches!(role, Role::Status | Role::Preview));
            }
            Action::SendMedia { url, .. } => shown.text = url,
            Action::Edit { text, is_final, .. } => {
                (shown.text, shown.is_draft, shown.unsure) = (text, !is_final, false);
                shown.is_status = self.sent_as == Kind::Text(Role::Status);
                (shown.edits, shown.longest) = (shown.edits + 1, 0);
            }
            Action::StreamStart { text, status, .. } => {
                (shown.is_status, shown.stream) = (status.is_some(), Stream::Open(0));
                shown.text = status.unwrap_or(text);
            }
            Action::StreamStatus { status, .. } => shown.text = status,
            Action::StreamAppend(added) | Action::StreamStop(added) if !added.text.is_empty() => {
                shown.text.truncate(shown.answer().len());
                shown.text.push_str(&added.text);
                shown.is_status = false;
            }
            _ => {}
        }
        if let Stream::Open(calls) = shown.stream {
            shown.stream = if stops { Stream::Closed } else { Stream::Open(calls + 1) };
        }
    }

    /// The part of its text that the chat does not show.
    pub fn missing(&self) -> &str {
        let is_within =
            self.shown.as_ref().is_some_and(|shown| shown.answer().starts_with(&self.text));
        if is_within { "" } else { &self.text[self.shown_len().unwrap_or(0)..] }
    }
}

impl Shown {
    /// Its text, unless that is a status.
    pub fn answer(&self) -> &str {
        if self.is_status { "" } else { &self.text }
    }
}

/// The length of what `a` and `b` both start with.
fn common_len(a: &str, b: &str) -> usize {
    let (left, right) = (a.as_bytes(), b.as_bytes());
    let blocks = left.as_chunks::<32>().0.iter().zip(right.as_chunks::<32>().0);
    let from = 32 * blocks.take_while(|(left, right)| left == right).count();
    let bytes = left[from..].iter().zip(&right[from..]);
    a.floor_char_boundary(from + bytes.take_while(|(left, right)| left == right).count())
}

/// Whether the letters and digits of `part` stand in `text`, in a row.
fn has_words(text: &str, part: &str) -> bool {
    let [text, part] = [text, part].map(|text| text.replace(|c: char| !c.is_alphanumeric(), ""));
    text.contains(&part)
}
