//! Writes nodes in any dialect that is made of lines.

use std::string::String;
use std::vec::Vec;
use std::{format, mem};

use pulldown_cmark::Alignment;

use super::escape::{self, Place};
use super::node::{Block, Node};
use super::page::{Page, Prefix};
use super::syntax::{Family, Syntax};
use super::table::Table;
use super::{EntityKind, Rendered, Renderer, code, links};
use crate::{Dialect, Tables};

pub(super) fn write(nodes: &[Node<'_>], renderer: &Renderer) -> Rendered {
    let place = Place { may_ping_all: renderer.mass_mentions, ..Place::default() };
    Writer::run(nodes, renderer.syntax(), renderer.tables, place)
}

/// The text of some nodes, without formatting.
pub(super) fn bare(nodes: &[Node<'_>]) -> String {
    Writer::run(nodes, Syntax::of(Dialect::Plain), Tables::Code, Place::default()).text
}

/// What the end of a mark calls for.
enum Ending<'a> {
    Nothing,
    Unwant,
    /// The dialect cannot link to this, so it follows its label.
    Address(&'a str),
}

struct Writer {
    page: Page,
    family: Family,
    tables: Tables,
    place: Place,
    /// The open heading is one of the dialect's own, which takes one line.
    in_heading: bool,
    /// The last word holds an address, which the platform may take to run on to the next space.
    in_address: bool,
    quotes: usize,
}

impl Writer {
    fn run(nodes: &[Node<'_>], syntax: &'static Syntax, tables: Tables, place: Place) -> Rendered {
        let page = Page::new(syntax, nodes.len() * 24);
        let mut writer = Self {
            page,
            family: syntax.family,
            tables,
            place,
            in_heading: false,
            in_address: false,
            quotes: 0,
        };
        writer.nodes(nodes);
        writer.page.finish()
    }

    fn nodes(&mut self, nodes: &[Node<'_>]) {
        let mut endings = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            match node {
                Node::Gap { blank } => self.page.end_lines(1 + usize::from(*blank)),
                Node::Open(block) => self.open(*block, nodes.get(index + 1)),
                Node::Close(block) => self.close(*block),
                Node::Mark(kind) => endings.push(self.mark(kind, &nodes[index + 1..])),
                Node::Unmark => self.unmark(endings.pop()),
                Node::Text(text) => self.text(text),
                Node::Code(code) => self.code(code),
                Node::Break if self.in_heading => self.text(" "),
                Node::Break => self.line_break(),
                Node::CodeBlock { language, text } => self.code_block(language, text),
                Node::Rule => {
                    self.stand_apart();
                    self.markup(self.page.syntax.rule);
                    self.stand_apart();
                }
                Node::Table(table) => self.table(table),
            }
        }
    }

    fn markup(&mut self, markup: &str) {
        self.page.ink(' ');
        self.page.text.push_str(markup);
        self.in_address = false;
    }

    /// In CommonMark, only a blank line keeps a line of text from joining its neighbours.
    fn stand_apart(&mut self) {
        self.page.end_lines(1 + usize::from(self.family == Family::CommonMark));
    }

    fn line_break(&mut self) {
        let (hard_break, wanted) = (self.page.syntax.hard_break, mem::take(&mut self.page.wanted));
        if !hard_break.is_empty() && !self.page.starts_line() {
            self.page.settle();
            self.page.text.push_str(hard_break);
        }
        self.page.wanted = wanted;
        self.page.add_line_end();
    }

    fn open(&mut self, block: Block, next: Option<&Node<'_>>) {
        match block {
            Block::Heading(level) if level <= self.page.syntax.headings => {
                self.markup(&"###### "[6 - level..]);
                self.in_heading = true;
            }
            Block::Heading(_) => {
                self.stand_apart();
                self.page.wanted.push(EntityKind::Bold);
            }
            Block::Quote => {
                self.quotes += 1;
                // Telegram's quotes cannot nest.
                match self.family == Family::Telegram && self.quotes == 1 {
                    true => self.page.wanted.push(EntityKind::Blockquote),
                    false => self.page.push_prefix(Prefix::Quote),
                }
            }
            Block::List(_) => {}
            // As text, its number is escaped, and what it holds is not indented.
            Block::FixedItem(number) if self.family.is_markdown() => {
                self.stand_apart();
                self.text(&format!("{number}. "));
                self.page.push_prefix(Prefix::Indent(0));
                if let Some(Node::Open(_)) = next {
                    self.stand_apart();
                }
            }
            Block::FixedItem(number) => self.open(Block::Item(Some(number)), next),
            Block::Item(number) => {
                let bullet = || self.page.syntax.bullet.into();
                let marker = number.map_or_else(bullet, |number| format!("{number}. "));
                self.page.push_prefix(Prefix::Marker(marker));
            }
        }
    }

    fn close(&mut self, block: Block) {
        self.quotes -= usize::from(matches!(block, Block::Quote));
        match block {
            Block::Heading(_) if mem::take(&mut self.in_heading) => {}
            Block::Heading(_) => {
                self.page.wanted.pop();
                self.stand_apart();
            }
            Block::Quote if self.family == Family::Telegram && self.quotes == 0 => {
                self.page.wanted.pop();
                self.page.settle();
            }
            Block::Quote | Block::Item(_) | Block::FixedItem(_) => {
                self.page.settle();
                self.page.pop_prefix();
            }
            Block::List(_) => {}
        }
    }

    fn mark<'a>(&mut self, kind: &'a EntityKind, label: &[Node<'_>]) -> Ending<'a> {
        if let EntityKind::TextLink { url } = kind {
            let address = links::after(url, "mailto:").unwrap_or(url);
            let is_own_label = matches!(label, [Node::Text(text), Node::Unmark, ..] if text == address || text == url);
            let links = match self.family {
                Family::Bare | Family::Signal | Family::WhatsApp => false,
                Family::Telegram => links::has_domain(url),
                // It shows a link as its source if the label is a URL.
                Family::Discord => links::has_domain(url) && !is_own_label,
                Family::Slack | Family::CommonMark => true,
            };
            if !links {
                return if is_own_label { Ending::Nothing } else { Ending::Address(address) };
            }
            self.end_address();
        }
        if self.page.wanted.contains(kind) {
            return Ending::Nothing;
        }
        self.page.wanted.push(kind.clone());
        Ending::Unwant
    }

    fn unmark(&mut self, ending: Option<Ending<'_>>) {
        match ending {
            None | Some(Ending::Nothing) => {}
            Some(Ending::Unwant) => _ = self.page.wanted.pop(),
            Some(Ending::Address(address)) => self.text(&format!(" ({address})")),
        }
    }

    fn in_link(&self) -> bool {
        self.page.wanted.iter().any(|kind| matches!(kind, EntityKind::TextLink { .. }))
    }

    /// An address would swallow the marker that opens code or a link, and so make prose of code,
    /// with any mention in it.
    fn end_address(&mut self) {
        if mem::take(&mut self.in_address) && !self.page.starts_line() {
            self.page.spaces.push(' ');
        }
    }

    fn text(&mut self, text: &str) {
        if self.family.is_markdown() && !self.in_link() {
            // Platforms know more schemes than `links::bare_urls` does, and fewer ends.
            let word = text.rsplit([' ', '\t']).next().unwrap_or(text);
            self.in_address &= word.len() == text.len() && !self.page.starts_line();
            self.in_address |= word.contains("://") || word.contains("www");
        }
        let (from_ink, ink) = (text.trim_start(), text.trim());
        if from_ink.len() < text.len() {
            self.page.settle();
            self.page.spaces.push_str(&text[..text.len() - from_ink.len()]);
        }
        let Some(first) = ink.chars().next() else { return };
        let place =
            Place { starts_line: self.page.starts_line(), in_link: self.in_link(), ..self.place };
        self.page.ink(first);
        escape::text(&mut self.page.text, ink, self.page.syntax, place);
        self.page.spaces.push_str(&from_ink[ink.len()..]);
    }

    fn code(&mut self, code: &str) {
        match self.family {
            // Telegram's code can be in neither a link nor a style.
            Family::Telegram if self.in_link() => {
                self.page.ink(' ');
                code::content(&mut self.page.text, code, self.family);
            }
            Family::Telegram | Family::Signal => self.code_entity(EntityKind::Code, code),
            _ => {
                self.end_address();
                self.page.ink('`');
                let start = self.page.text.len();
                code::inline(&mut self.page.text, code, self.family);
                if self.place.in_cell {
                    let code = self.page.text.split_off(start);
                    self.page.text.push_str(&code.replace('|', "\\|"));
                }
            }
        }
    }

    fn code_entity(&mut self, kind: EntityKind, code: &str) {
        let quoted = usize::from(self.page.wanted.first() == Some(&EntityKind::Blockquote));
        let styles = self.page.wanted.split_off(quoted);
        self.page.ink(' ');
        self.page.start(kind);
        code::content(&mut self.page.text, code, self.family);
        self.page.settle();
        self.page.wanted.extend(styles);
    }

    fn code_block(&mut self, language: &str, code: &str) {
        if code.trim().is_empty() && self.family != Family::CommonMark {
            return;
        }
        let block = code::block(code, language, self.family);
        self.page.end_lines(1);
        if self.family == Family::CommonMark {
            for line in block.split('\n') {
                if !line.is_empty() {
                    self.markup(line);
                }
                self.page.add_line_end();
            }
            return;
        }
        // Elsewhere a prefix would become a part of the code.
        self.page.settle();
        self.page.flush_marker();
        self.page.start_line(false);
        if self.family.has_entities() {
            let language = (!language.is_empty()).then(|| language.into());
            self.code_entity(EntityKind::Pre { language }, &block);
        } else {
            code::content(&mut self.page.text, &block, self.family);
        }
    }

    fn table(&mut self, table: &Table<'_>) {
        let is_native = matches!(self.tables, Tables::Native | Tables::Off)
            && table.alignments.len() <= self.page.syntax.columns;
        self.stand_apart();
        if !is_native {
            return self.nodes(&table.lowered(self.tables));
        }
        self.place.in_cell = true;
        for (index, row) in table.rows.iter().enumerate() {
            for cell in row {
                self.markup("| ");
                self.nodes(cell);
                self.page.spaces.push(' ');
            }
            self.markup("|");
            self.page.end_lines(1);
            if index == 0 {
                for alignment in &table.alignments {
                    self.markup(match alignment {
                        Alignment::None => "|---",
                        Alignment::Left => "|:--",
                        Alignment::Center => "|:-:",
                        Alignment::Right => "|--:",
                    });
                }
                self.markup("|");
                self.page.end_lines(1);
            }
        }
        self.place.in_cell = false;
    }
}
