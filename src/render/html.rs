//! Telegram's HTML, from a text and its entities, and Matrix's, from nodes.

use std::fmt::Write;
use std::string::String;
use std::vec::Vec;

use super::node::{Block, Node};
use super::table::Table;
use super::{EntityKind, Rendered, escape};
use crate::Tables;

/// Writes the tag that opens `kind`, and returns the one that closes it.
fn open(out: &mut String, kind: &EntityKind) -> &'static str {
    let (opener, attribute, closer) = match kind {
        EntityKind::Bold => ("<b>", None, "</b>"),
        EntityKind::Italic => ("<i>", None, "</i>"),
        EntityKind::Strikethrough => ("<del>", None, "</del>"),
        EntityKind::Code => ("<code>", None, "</code>"),
        EntityKind::Pre { language: None } => ("<pre>", None, "</pre>"),
        EntityKind::Pre { language } => {
            ("<pre><code class=\"language-", language.as_ref(), "</code></pre>")
        }
        EntityKind::TextLink { url } => ("<a href=\"", Some(url), "</a>"),
        EntityKind::Blockquote => ("<blockquote>", None, "</blockquote>"),
    };
    out.push_str(opener);
    // Neither a language nor an encoded URL has a quotation mark.
    if let Some(value) = attribute {
        escape::html(out, value);
        out.push_str("\">");
    }
    closer
}

pub(super) fn telegram(rendered: &Rendered) -> String {
    let mut out = String::with_capacity(rendered.text.len() + rendered.entities.len() * 16);
    let (mut rest, mut offset) = (rendered.text.as_str(), 0);
    let mut copy_to = |out: &mut String, end: usize| {
        let mut chars = rest.chars();
        while offset < end
            && let Some(c) = chars.next()
        {
            offset += c.len_utf16();
        }
        escape::html(out, &rest[..rest.len() - chars.as_str().len()]);
        rest = chars.as_str();
    };
    let mut closers: Vec<(usize, &str)> = Vec::new();
    for entity in rendered.entities.iter().map(Some).chain([None]) {
        let start = entity.map_or(usize::MAX, |entity| entity.offset);
        while let Some((end, closer)) = closers.pop_if(|(end, _)| *end <= start) {
            copy_to(&mut out, end);
            out.push_str(closer);
        }
        copy_to(&mut out, start);
        closers.extend(entity.map(|entity| (start + entity.length, open(&mut out, &entity.kind))));
    }
    out
}

pub(super) fn matrix(nodes: &[Node<'_>], tables: Tables) -> String {
    let mut writer = Matrix { out: String::with_capacity(nodes.len() * 32), tables, leaf: None };
    writer.nodes(nodes);
    writer.tag("");
    writer.out
}

struct Matrix {
    out: String,
    tables: Tables,
    /// What ends the run of text that is being written, if one is.
    leaf: Option<&'static str>,
}

impl Matrix {
    fn nodes(&mut self, nodes: &[Node<'_>]) {
        let mut closers = Vec::new();
        for node in nodes {
            match node {
                Node::Gap { .. } => self.tag(""),
                Node::Open(block) => self.block(*block, ""),
                Node::Close(block) => self.block(*block, "/"),
                Node::Mark(kind) => closers.push(open(self.inline(), kind)),
                Node::Unmark => self.out.extend(closers.pop()),
                Node::Text(text) => escape::html(self.inline(), text),
                Node::Code(code) => wrapped(self.inline(), &EntityKind::Code, code),
                Node::Break => self.out.push_str("<br>"),
                Node::CodeBlock { language, text } if language.is_empty() => {
                    self.tag("<pre>");
                    wrapped(&mut self.out, &EntityKind::Code, text);
                    self.tag("</pre>");
                }
                Node::CodeBlock { language, text } => {
                    self.tag("");
                    wrapped(
                        &mut self.out,
                        &EntityKind::Pre { language: Some(language.clone()) },
                        text,
                    );
                }
                Node::Rule => self.tag("<hr>"),
                Node::Table(table) if self.tables == Tables::Native => self.table(table),
                Node::Table(table) => self.nodes(&table.lowered(self.tables)),
            }
        }
    }

    /// Starts a paragraph, unless text is already welcome.
    fn inline(&mut self) -> &mut String {
        if self.leaf.is_none() {
            self.out.push_str("<p>");
            self.leaf = Some("</p>");
        }
        &mut self.out
    }

    /// Ends the run of text, and writes a block's tag.
    fn tag(&mut self, tag: &str) {
        self.out.extend(self.leaf.take().into_iter().chain([tag]));
    }

    fn block(&mut self, block: Block, slash: &str) {
        self.tag("");
        _ = match block {
            Block::Heading(level) => write!(self.out, "<{slash}h{level}>"),
            Block::Quote => write!(self.out, "<{slash}blockquote>"),
            Block::List(None) => write!(self.out, "<{slash}ul>"),
            Block::List(Some(first)) if first != 1 && slash.is_empty() => {
                write!(self.out, "<ol start=\"{first}\">")
            }
            Block::List(Some(_)) => write!(self.out, "<{slash}ol>"),
            // Matrix allows no `value` on an item.
            Block::FixedItem(number) if self.out.ends_with("</li>") => {
                write!(self.out, "</ol><ol start=\"{number}\"><li>")
            }
            Block::Item(_) | Block::FixedItem(_) => write!(self.out, "<{slash}li>"),
        };
        if slash.is_empty() && !matches!(block, Block::Quote | Block::List(_)) {
            self.leaf = Some("");
        }
    }

    fn table(&mut self, table: &Table<'_>) {
        self.tag("<table><thead>");
        for (index, row) in table.rows.iter().enumerate() {
            let (opener, closer) = if index == 0 { ("<th>", "</th>") } else { ("<td>", "</td>") };
            self.tag("<tr>");
            for cell in row {
                self.tag(opener);
                self.leaf = Some(closer);
                self.nodes(cell);
            }
            self.tag(if index == 0 { "</tr></thead><tbody>" } else { "</tr>" });
        }
        self.tag("</tbody></table>");
    }
}

fn wrapped(out: &mut String, kind: &EntityKind, code: &str) {
    let closer = open(out, kind);
    escape::html(out, code);
    out.push_str(closer);
}
