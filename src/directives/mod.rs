//! Takes directives out of the model's text before anything else sees it.
//!
//! ```text
//!                  ink                    <think>
//! start of line ─────────▶ in a line ──────────────▶ reasoning
//!      ▲    │ ◀─────────      │    ▲ ◀──────────────
//!      │    │   newline   tag │    │ ink   </think>
//!      │    ▼ endless MEDIA:  ▼    │
//!    rest of that line      after a tag
//! ```
//!
//! Between two runs of text it is in a state of its own, until it sees how the second begins.
//!
//! Only a tail that could still become a directive is held back. Nothing in code is a directive,
//! and no directive changes text that has been passed on.

mod media_line;
mod parser;
mod tags;

use alloc::string::String;
use alloc::vec::Vec;

use self::parser::{Miss, Parser, Tag};
pub(crate) use self::tags::{ReplyTag, Tags};
use crate::markdown::{self, CodeProbe, Source};
use crate::media::MAX_SOURCE;

/// How much of a `MEDIA:` line can name attachments, in bytes. The rest of it is text.
const MAX_MEDIA_LINE: usize = 4 * MAX_SOURCE;

/// Something taken out of the text that cannot wait for the end of the message.
#[derive(Debug)]
pub(crate) enum Found<'a> {
    Media(Vec<&'a str>),
    Reasoning(&'a str),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    LineStart,
    InLine,
    /// A tag is gone, and must not leave a hole or join two words.
    AfterTag {
        parts_words: bool,
    },
    SkippingLine,
    /// A run of text has ended, and the next may or may not go on with its sentence.
    AfterRun,
}

/// The visible text of a message, built from the model's in linear time.
#[derive(Clone, Debug, Default)]
pub(crate) struct Directives {
    /// It only grows, and never starts with a blank line.
    text: String,
    pub tags: Tags,
    state: State,
    probe: CodeProbe,
    /// Something has been put into the text. Whatever else changes it makes it shorter.
    has_additions: bool,
}

impl Directives {
    /// Starts a new text within the same message.
    pub fn continuing(tags: Tags) -> Self {
        Self { tags, ..Self::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn set_text(&mut self, text: String) {
        (self.text, self.probe, self.has_additions) = (text, CodeProbe::default(), true);
    }

    /// Whether the text is known to be all that was read, given how long that is.
    pub fn is_verbatim(&self, read: usize) -> bool {
        !self.has_additions && self.text.len() == read
    }

    /// Whether a message could end here, and the next one start afresh.
    pub fn is_at_rest(&mut self) -> bool {
        !self.probe.in_fence(&self.text)
            && (self.state == State::AfterRun || !markdown::is_unfinished(&self.text))
    }

    /// Ends a run of text. The next starts a paragraph if `parts`, or unless it plainly goes on
    /// with this one.
    pub fn end_run(&mut self, parts: bool) {
        self.state = State::AfterRun;
        if parts || self.text.is_empty() {
            self.part_runs();
        }
    }

    fn part_runs(&mut self) {
        let in_fence = self.probe.in_fence(&self.text);
        self.text.push_str(markdown::separator(&self.text, in_fence));
        self.has_additions = true;
        self.state = State::LineStart;
    }

    fn read_after_run(&mut self, next: &str) {
        let joins_words =
            self.text.ends_with(' ') || next.starts_with([' ', ',', '.', ';', ':', ')', '!', '?']);
        let in_table = next.starts_with('|') && self.text.trim_end().ends_with('|');
        if joins_words && !self.text.ends_with('\n') || in_table || self.probe.in_fence(&self.text)
        {
            self.state = if self.text.ends_with('\n') { State::LineStart } else { State::InLine };
        } else {
            self.part_runs();
        }
    }

    /// Takes from the front of `input` until something is found. What it leaves must be offered
    /// again.
    pub fn read<'a>(&mut self, input: &mut Source<'a>) -> Option<Found<'a>> {
        if self.state == State::InLine && !self.tags.is_reasoning() {
            self.pass_plain_lines(input);
        }
        while !input.text.is_empty() {
            let step = match self.state {
                _ if self.tags.is_reasoning() => self.read_reasoning(input),
                State::LineStart => self.read_line_start(input),
                State::InLine => self.read_line(input).map(|()| None),
                State::AfterTag { parts_words } => {
                    self.read_after_tag(input, parts_words);
                    Ok(None)
                }
                State::AfterRun => {
                    self.read_after_run(input.text);
                    Ok(None)
                }
                State::SkippingLine => {
                    let end = input.text.find('\n');
                    take(input, end.map_or(input.text.len(), |end| end + 1));
                    self.state = if end.is_some() { State::LineStart } else { State::SkippingLine };
                    Ok(None)
                }
            };
            match step {
                Ok(None) => {}
                Ok(found) => return found,
                Err(Held) => break,
            }
        }
        None
    }

    /// Passes on the lines that end before any trace of a directive, and returns whether it did.
    fn pass_plain_lines(&mut self, input: &mut Source<'_>) -> bool {
        let plain = if self.text.is_empty() { 0 } else { plain_lines(input.bytes()) };
        if plain > 0 {
            self.text.push_str(take(input, plain));
            self.state = State::LineStart;
        }
        plain > 0
    }

    fn read_line_start<'a>(&mut self, input: &mut Source<'a>) -> Result<Option<Found<'a>>, Held> {
        if self.text.is_empty() {
            let blank =
                input.text.len() - input.text.trim_start_matches(['\n', '\r', '\u{FEFF}']).len();
            let mut parser = Parser::new(*input);
            let silent = if blank > 0 { Ok(Tag::Empty) } else { parser.silent_reply() };
            if let Some(tag) = decided(silent)? {
                self.tags.silence |= tag == Tag::Silence;
                take(input, blank + parser.len);
                return Ok(None);
            }
        }
        if self.pass_plain_lines(input) {
            return Ok(None);
        }
        let could_be_media = matches!(
            input.bytes().iter().find(|byte| !matches!(byte, b' ' | b'\t')),
            Some(b'M' | b'm') | None
        );
        let found = if could_be_media { decided(self.read_media_line(input))? } else { None };
        if found.is_none() {
            self.state = State::InLine;
        }
        Ok(found)
    }

    fn read_media_line<'a>(&mut self, input: &mut Source<'a>) -> Result<Found<'a>, Miss> {
        let mut parser = Parser::new(*input);
        let indent = parser.spaces()?;
        parser.expect("MEDIA:")?;
        if self.probe.is_code_block(&self.text, indent) {
            return Err(Miss::Never);
        }
        let (marker, rest) = (&input.text[indent.len()..parser.len], &input.text[parser.len..]);
        let near = &rest[..rest.floor_char_boundary(MAX_MEDIA_LINE)];
        let payload = match memchr::memchr(b'\n', near.as_bytes()) {
            Some(end) => &near[..end],
            None if near.len() < rest.len() => near
                .trim_start()
                .rsplit_once(' ')
                .map_or(near, |(_, cut_short)| &near[..near.len() - cut_short.len() - 1]),
            None if input.complete => near,
            None => return Err(Miss::NotYet),
        };
        let line = media_line::parse(marker, payload).ok_or(Miss::Never)?;
        take(input, parser.len + payload.len());
        self.state = State::InLine;
        // The other words are text, and may hold tags.
        let mut words = Source { text: &line.words, complete: true };
        while !words.text.is_empty()
            && !self.tags.is_reasoning()
            && self.read_line(&mut words).is_ok()
        {}
        // What is left of a single endless source is no text.
        let goes_on = !line.words.is_empty() || input.text.starts_with(' ');
        self.state = if goes_on { State::InLine } else { State::SkippingLine };
        Ok(Found::Media(line.sources))
    }

    /// Passes text on up to the end of the line or the next tag.
    fn read_line(&mut self, input: &mut Source<'_>) -> Result<(), Held> {
        // A window keeps the two searches from going over the same bytes again and again.
        let window = &input.bytes()[..input.text.ceil_char_boundary(256)];
        let stop = memchr::memchr3(b'\n', b'[', b'<', window).unwrap_or(window.len());
        let stop = memchr::memchr(b'N', &window[..stop]).unwrap_or(stop);
        let ends_line = window.get(stop) == Some(&b'\n');
        self.text.push_str(take(input, stop + usize::from(ends_line)));
        if ends_line {
            self.state = State::LineStart;
        } else if stop < window.len() {
            self.read_tag(input)?;
        }
        Ok(())
    }

    fn read_tag(&mut self, input: &mut Source<'_>) -> Result<(), Held> {
        let mut parser = Parser::new(*input);
        let first = input.bytes()[0];
        let tag = decided(match first {
            b'[' => parser.bracket_tag(),
            // `List<Thought>` is a type.
            b'<' if self.text.ends_with(char::is_alphanumeric)
                && input.bytes().get(1).is_some_and(u8::is_ascii_uppercase) =>
            {
                Err(Miss::Never)
            }
            b'<' => parser.angle_tag(),
            _ => parser.stray_silence(&self.text),
        })?;
        match tag {
            Some(tag) if !self.probe.is_code(&self.text, *input).map_err(|_| Held)? => {
                take(input, parser.len);
                self.tags.note(tag);
                self.state = State::AfterTag { parts_words: first == b'[' };
            }
            _ => self.text.push_str(take(input, 1)),
        }
        Ok(())
    }

    fn read_after_tag(&mut self, input: &mut Source<'_>, parts_words: bool) {
        let starts_line = self.text.is_empty() || self.text.ends_with('\n');
        let follows_space = starts_line || self.text.ends_with([' ', '\t']);
        match input.bytes()[0] {
            b' ' | b'\t' | b'\r' if follows_space => _ = take(input, 1),
            b'\n' if starts_line => self.state = State::SkippingLine,
            next => {
                if parts_words && !follows_space && !next.is_ascii_whitespace() {
                    self.text.push(' ');
                }
                self.state = if starts_line { State::LineStart } else { State::InLine };
            }
        }
    }

    fn read_reasoning<'a>(&mut self, input: &mut Source<'a>) -> Result<Option<Found<'a>>, Held> {
        // A tag in backticks is being talked about, and one backtick is kept in view to tell.
        let is_quoted = input.text.starts_with("`<");
        let mut parser =
            Parser::new(Source { text: &input.text[usize::from(is_quoted)..], ..*input });
        let tag =
            decided(parser.angle_tag().and_then(|tag| {
                if is_quoted && parser.eat("`")? { Ok(None) } else { Ok(Some(tag)) }
            }))?;
        let len = match tag {
            Some(Some(tag)) => {
                take(input, usize::from(is_quoted) + parser.len);
                self.tags.note(tag);
                return Ok(None);
            }
            Some(None) => 1 + parser.len,
            None if input.text == "`" && !input.complete => return Err(Held),
            None => memchr::memchr2(b'<', b'`', &input.bytes()[1..])
                .map_or(input.text.len(), |len| 1 + len),
        };
        Ok(Some(Found::Reasoning(take(input, len))))
    }
}

/// The length of the whole lines at the start of `text` that hold no trace of a directive.
fn plain_lines(text: &[u8]) -> usize {
    // `<`, `[[`, the `O_` of `NO_REPLY` and the `A:` of `MEDIA:`. Without branches, a window is a
    // few vector instructions.
    let is_clean = |window: &[u8; 33]| {
        let mut traces = [0; 32];
        for at in 0..32 {
            let (a, b) = (window[at], window[at + 1]);
            let is = |byte, wanted| u8::from(byte == wanted).wrapping_neg();
            traces[at] = is(a, b'<')
                | is(a, b'[') & is(b, b'[')
                | is(a, b'O') & is(b, b'_')
                | is(a | 32, b'a') & is(b, b':');
        }
        traces.as_chunks().0.iter().fold(0, |all, &word| all | u64::from_ne_bytes(word)) == 0
    };
    let mut clean = 0;
    while text[clean..].first_chunk().is_some_and(is_clean) {
        clean += 32;
    }
    if text.len() - clean <= 32 && text.last_chunk().is_some_and(is_clean) {
        clean = text.len();
    }
    memchr::memrchr(b'\n', &text[..clean]).map_or(0, |last| last + 1)
}

/// The front of the input could still become a directive.
struct Held;

fn decided<T>(result: Result<T, Miss>) -> Result<Option<T>, Held> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(Miss::Never) => Ok(None),
        Err(Miss::NotYet) => Err(Held),
    }
}

fn take<'a>(input: &mut Source<'a>, len: usize) -> &'a str {
    let taken;
    (taken, input.text) = input.text.split_at(len);
    taken
}
