//! Recognises the short directives, and what could still become one.

use crate::markdown::Source;

/// No tag is longer, in bytes, so no more than this is held back for one.
const MAX_TAG: usize = 256;

const REASONING: [&str; 6] =
    ["think", "thinking", "thought", "antthinking", "reasoning", "internal"];
/// A whole reply that says nothing, whatever its letter case and white space.
const SILENT_REPLIES: [&str; 6] = [
    "NO_REPLY",
    "NO_REPLY.",
    "**NO_REPLY**",
    "*NO_REPLY*",
    "\"NO_REPLY\"",
    "{\"action\":\"NO_REPLY\"}",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag<'a> {
    ReplyToCurrent,
    ReplyTo(&'a str),
    Voice,
    ReasoningOpen,
    ReasoningClose,
    /// A marker that means nothing here, such as `<final>`.
    Empty,
    Silence,
}

/// Why there is no directive here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Miss {
    Never,
    NotYet,
}

/// Takes the parts of a directive off the front of the text.
#[derive(Clone, Copy)]
pub(super) struct Parser<'a> {
    rest: Source<'a>,
    /// The bytes taken so far.
    pub len: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: Source<'a>) -> Self {
        let text = &source.text[..source.text.floor_char_boundary(MAX_TAG)];
        Self {
            rest: Source { text, complete: source.complete || text.len() < source.text.len() },
            len: 0,
        }
    }

    fn take(&mut self, len: usize) -> &'a str {
        let taken;
        (taken, self.rest.text) = self.rest.text.split_at(len);
        self.len += len;
        taken
    }

    /// Takes `word` if it is next, in any letter case.
    pub fn eat(&mut self, word: &str) -> Result<bool, Miss> {
        let text = self.rest.bytes();
        let common = text.len().min(word.len());
        let agrees = text[..common].eq_ignore_ascii_case(&word.as_bytes()[..common]);
        if agrees && common == word.len() {
            self.take(common);
            return Ok(true);
        }
        if agrees && !self.rest.complete { Err(Miss::NotYet) } else { Ok(false) }
    }

    pub fn expect(&mut self, word: &str) -> Result<(), Miss> {
        if self.eat(word)? { Ok(()) } else { Err(Miss::Never) }
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Result<&'a str, Miss> {
        let len = self.rest.skip(0, wanted).map_err(|_| Miss::NotYet)?;
        Ok(self.take(len))
    }

    pub fn spaces(&mut self) -> Result<&'a str, Miss> {
        self.take_while(|c| matches!(c, ' ' | '\t'))
    }

    /// `[[reply_to_current]]`, `[[reply_to:ID]]` or `[[audio_as_voice]]`.
    pub fn bracket_tag(&mut self) -> Result<Tag<'a>, Miss> {
        self.expect("[[")?;
        self.spaces()?;
        let tag = if self.eat("audio_as_voice")? {
            Tag::Voice
        } else if self.eat("reply_to_current")? {
            Tag::ReplyToCurrent
        } else {
            self.expect("reply_to")?;
            self.spaces()?;
            self.expect(":")?;
            let id = self.take_while(|c| !matches!(c, ']' | '\n'))?.trim();
            if id.is_empty() { Tag::Empty } else { Tag::ReplyTo(id) }
        };
        self.spaces()?;
        self.expect("]]").map(|()| tag)
    }

    /// `<think>` and its kin, or `<final>`, opening or closing.
    pub fn angle_tag(&mut self) -> Result<Tag<'a>, Miss> {
        self.expect("<")?;
        let closes = self.eat("/")?;
        _ = self.eat("antml:")? || self.eat("mm:")?;
        let could_be = |known: &&str| {
            known
                .get(..self.rest.text.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(self.rest.text))
        };
        let miss = if REASONING.iter().chain(&["final"]).any(could_be) {
            Miss::NotYet
        } else {
            Miss::Never
        };
        let name = self.take_while(|c| c.is_ascii_alphabetic()).map_err(|_| miss)?;
        let tag = match REASONING.iter().any(|known| known.eq_ignore_ascii_case(name)) {
            true if closes => Tag::ReasoningClose,
            true => Tag::ReasoningOpen,
            false if name.eq_ignore_ascii_case("final") => Tag::Empty,
            false => return Err(Miss::Never),
        };
        let attributes = self.take_while(|c| !matches!(c, '<' | '>' | '\n'))?;
        self.expect(">")?;
        // `<thought and deed>` is prose, and would hide the rest of the answer.
        match attributes.trim() {
            "" => Ok(tag),
            "/" => Ok(Tag::Empty),
            given if !attributes.starts_with([' ', '\t']) || !given.contains('=') => {
                Err(Miss::Never)
            }
            given => Ok(if given.ends_with('/') { Tag::Empty } else { tag }),
        }
    }

    /// A reply that is nothing but the silence token.
    pub fn silent_reply(&mut self) -> Result<Tag<'a>, Miss> {
        let ink = || {
            self.rest
                .text
                .bytes()
                .filter(|byte| !byte.is_ascii_whitespace())
                .map(|byte| byte.to_ascii_uppercase())
        };
        let spelt = |reply: &'static str| reply.bytes().map(|byte| byte.to_ascii_uppercase());
        // White space may pad the token, but `no _reply` is prose.
        let is_split = self.rest.text.starts_with(['n', 'N'])
            && self.rest.text.trim_end().contains(char::is_whitespace);
        let could_be =
            |reply: &&'static str| !is_split && ink().eq(spelt(reply).take(ink().count()));
        match self.rest.complete {
            false if SILENT_REPLIES.iter().any(could_be) => Err(Miss::NotYet),
            true if !is_split && SILENT_REPLIES.iter().any(|reply| ink().eq(spelt(reply))) => {
                self.take(self.rest.text.len());
                Ok(Tag::Silence)
            }
            _ => Err(Miss::Never),
        }
    }

    /// `NO_REPLY` beside other text: on a line of its own, at the end, or glued to the first word.
    pub fn stray_silence(&mut self, before: &str) -> Result<Tag<'a>, Miss> {
        let is_upper_case = self.rest.text.bytes().take(8).all(|byte| !byte.is_ascii_lowercase());
        if !is_upper_case || before.ends_with(|c: char| !c.is_whitespace() && c != '*') {
            return Err(Miss::Never);
        }
        self.expect("NO_REPLY")?;
        let mut after = *self;
        let gap = after.take_while(char::is_whitespace)?;
        let has_own_line = gap.contains('\n') && (before.is_empty() || before.ends_with('\n'));
        let is_glued = before.is_empty() && self.rest.text.starts_with(char::is_alphanumeric);
        if after.rest.text.is_empty() || has_own_line || is_glued {
            Ok(Tag::Silence)
        } else {
            Err(Miss::Never)
        }
    }
}
