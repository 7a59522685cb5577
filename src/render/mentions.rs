//! Keeps a text from pinging everyone. It works on parsed text, so escapes and entities hide
//! nothing.

use std::string::String;
use std::vec::Vec;

use super::links;
use super::node::Node;
use super::{EntityKind, ZERO_WIDTH_SPACE};
use crate::markdown::CodeProbe;

/// No mention is longer than this, in bytes.
const LONGEST: usize = 9;

/// What pings many people on one platform.
pub(super) struct Mentions {
    /// Each starts with `@`.
    pub words: &'static [&'static str],
    /// They also ping as a part of a longer word.
    pub inside_words: bool,
    /// What a writer's escaping would stop, but a stream has none.
    pub in_streams: &'static [&'static str],
}

impl Mentions {
    pub const fn words(words: &'static [&'static str]) -> Self {
        Self { words, inside_words: false, in_streams: &[] }
    }

    /// Breaks each mention that starts outside code.
    pub fn defuse(&self, nodes: &mut [Node<'_>]) {
        let mut rest = if self.words.is_empty() { &mut [] } else { nodes };
        while let Some((node, later)) = rest.split_first_mut() {
            match node {
                Node::Text(text) => {
                    self.defused(text, later).into_iter().for_each(|new| *text = new.into())
                }
                Node::Mark(EntityKind::TextLink { url }) => {
                    self.defused(url, &[]).into_iter().for_each(|new| *url = new);
                }
                Node::Table(table) => {
                    table.rows.iter_mut().flatten().for_each(|cell| self.defuse(cell));
                }
                _ => {}
            }
            rest = later;
        }
    }

    fn defused(&self, text: &str, later: &[Node<'_>]) -> Option<String> {
        let (mut out, mut done, mut in_url) = (String::new(), 0, links::in_bare_url(text));
        for at in memchr::memchr_iter(b'@', text.as_bytes()) {
            if self.starts_at(text, at, later) {
                out.push_str(&text[done..at]);
                match in_url(at) {
                    true => out.push_str("%40"),
                    false => out.extend(['@', ZERO_WIDTH_SPACE]),
                }
                done = at + 1;
            }
        }
        (done > 0).then(|| out + &text[done..])
    }

    fn starts_at(&self, text: &str, at: usize, later: &[Node<'_>]) -> bool {
        // Where styles are dropped, `@**room**` becomes one word.
        let later = later.iter().map_while(|node| match node {
            Node::Text(text) | Node::Code(text) => Some(&**text),
            Node::Mark(_) | Node::Unmark => Some(""),
            _ => None,
        });
        let ahead: Vec<_> =
            text[at..].bytes().chain(later.flat_map(str::bytes)).take(LONGEST).collect();
        let joins = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
        self.words.iter().any(|word| {
            ahead.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word.as_bytes()))
                && (self.inside_words || !joins(at.wrapping_sub(1)) && !joins(at + word.len()))
        })
    }

    /// Breaks each mention before its last letter, which takes no knowledge of what follows.
    /// Nor can inline code be told from a stray backtick yet, so only code blocks and
    /// addresses are spared.
    pub fn defuse_stream(&self, before: &str, new: &str) -> String {
        let whole = [before, new].concat();
        let (mut out, mut done, mut probe) = (String::new(), before.len(), CodeProbe::default());
        let (from, mut in_url) = (before.len().saturating_sub(LONGEST), links::in_bare_url(&whole));
        let mut in_address = |at: usize| match whole.as_bytes()[..=at] {
            _ if self.inside_words => false,
            [.., b'/', b'@'] => in_url(at),
            [.., last, b'@'] => last.is_ascii_alphanumeric(),
            _ => false,
        };
        for at in memchr::memchr2_iter(b'@', b'<', &whole.as_bytes()[from..]).map(|at| from + at) {
            let mut mentions = self.words.iter().chain(self.in_streams);
            let rest = mentions.find_map(|mention| links::after(&whole[at..], mention));
            if let Some(last) = rest.map(|rest| whole.len() - rest.len() - 1)
                && last >= done
                && !in_address(at)
                && !probe.is_code_block(&whole[..at], "")
            {
                out.push_str(&whole[done..last]);
                out.push(ZERO_WIDTH_SPACE);
                done = last;
            }
        }
        out + &whole[done..]
    }
}
