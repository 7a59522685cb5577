//! A parsed text, as a flat list: nothing has to recurse to walk it or to drop it.

use std::borrow::Cow;
use std::boxed::Box;
use std::string::String;

use super::EntityKind;
use super::table::Table;

#[derive(Clone, Debug)]
pub(super) enum Node<'a> {
    /// Comes before a block, and before the quotes and items that start with it.
    Gap {
        blank: bool,
    },
    Open(Block),
    Close(Block),
    /// Starts a style or a link, which is not inside another of its kind.
    Mark(EntityKind),
    Unmark,
    /// It holds no line break, and its neighbours are not text.
    Text(Cow<'a, str>),
    Code(Cow<'a, str>),
    Break,
    CodeBlock {
        language: String,
        text: Cow<'a, str>,
    },
    Rule,
    Table(Box<Table<'a>>),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Block {
    Heading(usize),
    Quote,
    /// With its first number, if it has numbers.
    List(Option<u64>),
    Item(Option<u64>),
    /// Opens an item of a list that does not count up by one, which a platform must not renumber.
    FixedItem(u64),
}

impl Node<'_> {
    pub fn is_visible(&self) -> bool {
        let is_blank = |c: char| {
            c.is_whitespace()
                || c.is_control()
                || matches!(c, '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{FEFF}')
        };
        match self {
            Self::Text(text) | Self::Code(text) | Self::CodeBlock { text, .. } => {
                !text.chars().all(is_blank)
            }
            Self::Table(table) => table.rows.iter().flatten().flatten().any(Self::is_visible),
            node => matches!(node, Self::Rule),
        }
    }
}
