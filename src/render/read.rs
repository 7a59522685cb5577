//! Parses Markdown into the flat list of nodes that every writer takes.

use std::borrow::Cow;
use std::boxed::Box;
use std::format;
use std::ops::Range;
use std::string::String;
use std::vec::Vec;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::mask::{Masked, range_in};
use super::node::{Block, Node};
use super::table::Table;
use super::{EntityKind, links, list};

/// Quotes and lists nest this deep, which bounds the prefix of a line. Deeper ones are flattened.
pub(super) const MAX_DEPTH: usize = 8;
/// A longer address, in bytes, is shown as text. Writers compare a link's with each of its words.
const MAX_TARGET: usize = 4096;
const MAX_LANGUAGE: usize = 32;

/// A text that is not parsed.
pub(super) fn lines(text: &str) -> Vec<Node<'_>> {
    text.lines().flat_map(|line| [Node::Text(line.into()), Node::Break]).collect()
}

pub(super) fn markdown(source: &str, has_tables: bool) -> Vec<Node<'_>> {
    let masked = Masked::new(source);
    let mut options = Options::ENABLE_STRIKETHROUGH;
    options.set(Options::ENABLE_TABLES, has_tables);
    let nodes = Vec::with_capacity(source.len() / 16);
    let mut reader = Reader { source, nodes, needs_gap: true, ..Reader::default() };
    for (event, range) in Parser::new_ext(&masked.text, options).into_offset_iter() {
        if !matches!(event, Event::End(_)) && std::mem::take(&mut reader.after_block) {
            reader.gap(range.start);
        }
        let read_to = (!matches!(event, Event::Start(_))).then_some(range.end);
        match event {
            Event::Start(tag) => reader.start(tag, range, &masked),
            Event::End(tag) => {
                reader.after_block |= is_block(tag);
                reader.end(range);
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                reader.text(masked.restore(&text, range));
            }
            Event::Code(code) => reader.inline(Node::Code(masked.restore(&code, range))),
            Event::SoftBreak | Event::HardBreak if reader.link.is_some() => reader.text(" ".into()),
            Event::SoftBreak | Event::HardBreak => reader.inline(Node::Break),
            Event::Rule => {
                reader.gap(range.start);
                reader.inline(Node::Rule);
                reader.after_block = true;
            }
            _ => {}
        }
        reader.read_to = read_to.unwrap_or(reader.read_to);
    }
    reader.nodes
}

/// What the end of an open tag calls for.
enum Ending<'a> {
    Nothing,
    Leaf,
    Close(Block),
    /// A list that is too deep to be one.
    FlatList,
    Style,
    Link,
    /// A link that is shown as it was written.
    Target,
    Text(Cow<'a, str>),
    /// With its info string.
    CodeBlock(Cow<'a, str>),
    Cell,
    Row,
    Table,
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    nodes: Vec<Node<'a>>,
    endings: Vec<Ending<'a>>,
    needs_gap: bool,
    /// Where the last text or closed tag ended.
    read_to: usize,
    /// A block has ended, so text is a new one: that of a tight item has no tag to say so.
    after_block: bool,
    depth: usize,
    /// For each open list that has numbers, its items so far, as [`list::number`] takes them.
    lists: Vec<Option<Vec<(usize, u64)>>>,
    styles: Vec<EntityKind>,
    /// The index of the open link's node.
    link: Option<usize>,
    in_code: bool,
    /// The open table, and the index at which the nodes of its cells start.
    table: Option<(Table<'a>, usize)>,
}

impl<'a> Reader<'a> {
    fn gap(&mut self, at: usize) {
        if std::mem::take(&mut self.needs_gap) {
            let above = self.source[..at].rsplit('\n').nth(1);
            let blank = above.is_some_and(|line| line.bytes().all(|byte| b" \t>".contains(&byte)));
            self.nodes.push(Node::Gap { blank });
        }
    }

    fn inline(&mut self, node: Node<'a>) {
        self.nodes.push(node);
        self.needs_gap = true;
    }

    fn text(&mut self, mut more: Cow<'a, str>) {
        // Only a character reference or a link's target puts one here.
        if !self.in_code && memchr::memchr2(b'\n', b'\r', more.as_bytes()).is_some() {
            more = more.replace(['\n', '\r'], " ").into();
        }
        self.needs_gap = true;
        let text = match self.nodes.last_mut() {
            Some(Node::Text(text)) => text,
            Some(Node::CodeBlock { text, .. }) if self.in_code => text,
            _ => return self.nodes.push(Node::Text(more)),
        };
        match range_in(self.source, text).zip(range_in(self.source, &more)) {
            _ if text.is_empty() => *text = more,
            Some((first, second)) if first.end == second.start => {
                *text = self.source[first.start..second.end].into();
            }
            _ => text.to_mut().push_str(&more),
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>, masked: &Masked<'a>) {
        let ending = match tag {
            // One tilde more often means "about".
            Tag::Strikethrough if !self.source[range.start..].starts_with("~~") => {
                self.text("~".into());
                Ending::Text("~".into())
            }
            Tag::Strikethrough => self.style(EntityKind::Strikethrough),
            Tag::Strong => self.style(EntityKind::Bold),
            Tag::Emphasis => self.style(EntityKind::Italic),
            Tag::Link { link_type: LinkType::Email, .. } => Ending::Nothing,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                // The label's stand-ins are not the target's.
                let label = self.source[range.clone()].rfind("](").unwrap_or(0);
                self.link(&masked.restore(&dest_url, range.start + label..range.end), range.start)
            }
            Tag::TableHead | Tag::TableRow => {
                self.table.iter_mut().for_each(|(table, _)| table.rows.push(Vec::new()));
                Ending::Row
            }
            Tag::TableCell => Ending::Cell,
            tag => {
                self.gap(range.start);
                self.block(tag, range, masked)
            }
        };
        self.endings.push(ending);
    }

    fn block(&mut self, tag: Tag<'_>, range: Range<usize>, masked: &Masked<'a>) -> Ending<'a> {
        let may_nest = self.depth < MAX_DEPTH;
        let block = match tag {
            Tag::Heading { level, .. } => Block::Heading(level as usize),
            Tag::BlockQuote(_) if may_nest => Block::Quote,
            Tag::List(first) => {
                self.lists.push(first.map(|_| Vec::new()));
                if !may_nest {
                    return Ending::FlatList;
                }
                Block::List(first)
            }
            Tag::Item => {
                let items = self.lists.last_mut().and_then(Option::as_mut);
                let number = items.as_ref().and_then(|_| list::written(&self.source[range]));
                if let Some(Ending::FlatList) = self.endings.last() {
                    self.text(number.map_or("• ".into(), |number| format!("{number}. ").into()));
                    self.needs_gap = false;
                    return Ending::Leaf;
                }
                if let Some((items, number)) = items.zip(number) {
                    items.push((self.nodes.len(), number));
                }
                Block::Item(number)
            }
            Tag::CodeBlock(kind) => {
                let info = match kind {
                    CodeBlockKind::Fenced(info) => masked.restore(&info, range),
                    CodeBlockKind::Indented => "".into(),
                };
                self.inline(Node::CodeBlock { language: language(&info), text: "".into() });
                self.in_code = true;
                return Ending::CodeBlock(info);
            }
            Tag::Table(alignments) => {
                self.table = Some((Table { alignments, rows: Vec::new() }, self.nodes.len() + 1));
                // Keeps the first cell's text apart from what came before.
                self.nodes.push(Node::Break);
                return Ending::Table;
            }
            _ => return Ending::Leaf,
        };
        self.depth += usize::from(matches!(block, Block::Quote | Block::List(_)));
        self.nodes.push(Node::Open(block));
        Ending::Close(block)
    }

    fn style(&mut self, style: EntityKind) -> Ending<'a> {
        if self.styles.contains(&style) {
            return Ending::Nothing;
        }
        self.styles.push(style.clone());
        self.inline(Node::Mark(style));
        Ending::Style
    }

    fn link(&mut self, target: &str, start: usize) -> Ending<'a> {
        // An anchor's label says all there is to say.
        if target.starts_with('#') {
            return Ending::Nothing;
        }
        if !links::is_safe(target) {
            // It leads nowhere in a chat, and may be no link at all, as in `handlers[0](event)`.
            self.read_to = start + 1 + usize::from(self.source[start..].starts_with('!'));
            self.text(self.source[start..self.read_to].into());
            return Ending::Target;
        }
        if self.link.is_some() {
            return Ending::Nothing;
        }
        if target.len() > MAX_TARGET {
            return Ending::Text(format!(" ({target})").into());
        }
        self.link = Some(self.nodes.len());
        self.inline(Node::Mark(EntityKind::TextLink { url: links::encode(target) }));
        Ending::Link
    }

    /// The end of `range`, which the parser has made nothing of.
    fn unread(&self, range: Range<usize>) -> &'a str {
        self.source.get(self.read_to..range.end).unwrap_or("")
    }

    fn end(&mut self, range: Range<usize>) {
        match self.endings.pop() {
            None | Some(Ending::Nothing) => {}
            Some(Ending::Leaf) => self.needs_gap = true,
            Some(Ending::Close(block)) => {
                self.depth -= usize::from(matches!(block, Block::Quote | Block::List(_)));
                if let Block::List(_) = block {
                    list::number(&mut self.nodes, &self.lists.pop().flatten().unwrap_or_default());
                }
                self.inline(Node::Close(block));
            }
            Some(Ending::FlatList) => _ = self.lists.pop(),
            Some(Ending::Style) => {
                self.styles.pop();
                self.inline(Node::Unmark);
            }
            Some(Ending::Link) => {
                if let Some([Node::Mark(EntityKind::TextLink { url }), label @ ..]) =
                    self.link.take().map(|index| &self.nodes[index..])
                    && !label.iter().any(Node::is_visible)
                {
                    self.text(url.clone().into());
                }
                self.inline(Node::Unmark);
            }
            Some(Ending::Text(text)) => self.text(text),
            Some(Ending::Target) => self.text(self.unread(range).into()),
            Some(Ending::CodeBlock(info)) => {
                self.in_code = false;
                // The code was written on the fence's line, and its first word may be a part of it.
                if let Some(Node::CodeBlock { language, text }) = self.nodes.last_mut()
                    && text.trim().is_empty()
                    && *language != info
                {
                    (*language, *text) = (String::new(), info);
                }
            }
            Some(Ending::Cell) => {
                if let Some((table, first)) = &mut self.table {
                    table.add_cell(self.nodes.split_off(*first));
                }
            }
            Some(Ending::Row) => {
                // The parser drops the cells that the header has no column for.
                let rest =
                    self.unread(range).trim_end_matches(|c: char| c == '|' || c.is_whitespace());
                self.table.iter_mut().for_each(|(table, _)| table.extend_cell(rest));
            }
            Some(Ending::Table) => {
                if let Some((table, _)) = self.table.take() {
                    self.nodes.pop();
                    self.inline(Node::Table(Box::new(table)));
                }
            }
        }
    }
}

fn is_block(tag: TagEnd) -> bool {
    use TagEnd::{BlockQuote, CodeBlock, Heading, List, Table};
    matches!(tag, BlockQuote(_) | CodeBlock | Heading(_) | List(_) | Table)
}

/// The name that an info string starts with. It holds nothing that any dialect must escape.
fn language(info: &str) -> String {
    let name = info.chars().take_while(|&c| c.is_ascii_alphanumeric() || "+-#._".contains(c));
    name.take(MAX_LANGUAGE).collect()
}
