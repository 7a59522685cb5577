//! What a Markdown text means, according to pulldown-cmark: the slow twin of the scanner.

use std::ops::Range;
use std::rc::Rc;
use std::string::String;
use std::vec::Vec;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// What surrounds a character.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Setting {
    /// The language of its code block.
    code: Option<Rc<str>>,
    /// The header of its table, without white space, and its column.
    cell: Option<(Rc<str>, usize)>,
    link: Option<Rc<str>>,
    /// How deep it is in emphasis, strong emphasis and strikethrough.
    styles: [u8; 3],
    inline_code: bool,
    quotes: u8,
    pub heading: bool,
    pub table_header: bool,
}

/// A character that is not white space, and what it means.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Glyph {
    pub char: char,
    pub setting: Setting,
    /// The indentation before it, if it starts a line of code.
    indent: Option<String>,
    /// The number of the list item that it starts.
    number: Option<u64>,
}

/// A text, parsed alone.
#[derive(Debug, Default)]
pub(super) struct Reading {
    pub glyphs: Vec<Glyph>,
    /// The longest source of something that no cut may go through, in bytes.
    pub longest_atom: usize,
    /// It has raw HTML, a link reference or a list whose numbers jump, which chatflume does not
    /// read as CommonMark does.
    pub is_foreign: bool,
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    setting: Setting,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    number: Option<u64>,
    indent: Option<String>,
    /// The length of the headings in a row that the text has just had.
    headings: usize,
}

pub(super) fn read(text: &str) -> Reading {
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let mut reader = Reader::default();
    reader.reading.is_foreign = parser.reference_definitions().iter().next().is_some();
    reader.reading.longest_atom =
        text.split([' ', '\n', '。', '！', '？']).map(str::len).max().unwrap_or(0);
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(tag) => reader.start(tag, text, range),
            Event::End(tag) => reader.end(tag),
            Event::Text(text) => reader.text(&text),
            Event::Rule => reader.text("─"),
            Event::Code(code) => {
                reader.atom(range.len());
                reader.setting.inline_code = true;
                reader.text(&code);
                reader.setting.inline_code = false;
            }
            Event::Html(_) | Event::InlineHtml(_) => reader.reading.is_foreign = true,
            _ => {}
        }
    }
    reader.reading
}

/// What `text` shows outside code, without white space.
pub(super) fn prose(text: &str) -> String {
    // As HTML, a tag would not be shown.
    let glyphs = read(&text.replace('<', "&lt;")).glyphs;
    glyphs
        .iter()
        .filter(|glyph| glyph.setting.code.is_none() && !glyph.setting.inline_code)
        .map(|glyph| glyph.char)
        .collect()
}

impl Reader {
    fn atom(&mut self, len: usize) {
        self.reading.longest_atom = self.reading.longest_atom.max(len);
    }

    fn start(&mut self, tag: Tag<'_>, text: &str, range: Range<usize>) {
        let source = &text[range];
        self.headings = if matches!(tag, Tag::Heading { .. }) || self.setting.heading {
            self.headings
        } else {
            0
        };
        match tag {
            Tag::Heading { .. } => {
                self.headings += source.len();
                self.atom(self.headings);
                self.setting.heading = true;
            }
            Tag::CodeBlock(kind) => {
                self.atom(source.lines().map(str::len).max().unwrap_or(0));
                let language = if let CodeBlockKind::Fenced(info) = &kind {
                    info.split_whitespace().next()
                } else {
                    None
                };
                (self.setting.code, self.indent) =
                    (Some(language.unwrap_or("").into()), Some(String::new()));
            }
            Tag::Table(_) => self.atom(source.lines().map(str::len).max().unwrap_or(0)),
            Tag::TableHead => {
                self.setting.cell = Some((source.split_whitespace().collect::<String>().into(), 0));
                self.setting.table_header = true;
            }
            Tag::TableRow => self.setting.cell.iter_mut().for_each(|(_, column)| *column = 0),
            Tag::TableCell => self.setting.cell.iter_mut().for_each(|(_, column)| *column += 1),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.atom(source.len());
                self.setting.link = Some(dest_url.as_ref().into());
            }
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let next = self.lists.last_mut().and_then(Option::as_mut);
                let written = source
                    .trim_start()
                    .split(['.', ')'])
                    .next()
                    .and_then(|digits| digits.parse().ok());
                self.reading.is_foreign |= written
                    .zip(next.as_deref())
                    .is_some_and(|(written, &next): (u64, _)| written > 1 && written != next);
                self.number = self.number.or(next.map(|next| std::mem::replace(next, *next + 1)));
            }
            Tag::BlockQuote(_) => self.setting.quotes = self.setting.quotes.wrapping_add(1),
            tag => self.style(tag.to_end(), 1),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) => self.setting.heading = false,
            TagEnd::CodeBlock => (self.setting.code, self.indent) = (None, None),
            TagEnd::Table => self.setting.cell = None,
            TagEnd::TableHead => self.setting.table_header = false,
            TagEnd::Link | TagEnd::Image => self.setting.link = None,
            TagEnd::List(_) => _ = self.lists.pop(),
            TagEnd::Item => self.number = None,
            TagEnd::BlockQuote(_) => self.setting.quotes = self.setting.quotes.wrapping_sub(1),
            tag => self.style(tag, -1),
        }
    }

    fn style(&mut self, tag: TagEnd, by: i8) {
        if let Some(index) = [TagEnd::Emphasis, TagEnd::Strong, TagEnd::Strikethrough]
            .iter()
            .position(|style| *style == tag)
        {
            self.setting.styles[index] = self.setting.styles[index].wrapping_add_signed(by);
        }
    }

    fn text(&mut self, text: &str) {
        for char in text.chars() {
            match char {
                '\n' if self.setting.code.is_some() => self.indent = Some(String::new()),
                _ if char.is_whitespace() => {
                    self.indent.iter_mut().for_each(|indent| indent.push(char))
                }
                _ => self.reading.glyphs.push(Glyph {
                    char,
                    setting: self.setting.clone(),
                    indent: self.indent.take(),
                    number: self.number.take(),
                }),
            }
        }
    }
}
