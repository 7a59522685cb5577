//! A table, and its forms for platforms that have none.

use std::string::String;
use std::vec::Vec;
use std::{iter, vec};

use pulldown_cmark::Alignment;
use unicode_width::UnicodeWidthStr;

use super::node::{Block, Node};
use super::{EntityKind, write};
use crate::Tables;

/// A cell wider than this sticks out of its column, so that one cannot pad every row.
const MAX_WIDTH: usize = 60;
/// A header longer than this, in bytes, is shown once and not beside every value.
const MAX_LABEL: usize = 200;

pub(super) type Cell<'a> = Vec<Node<'a>>;

#[derive(Clone, Debug)]
pub(super) struct Table<'a> {
    pub alignments: Vec<Alignment>,
    /// The header first. Each row has a cell for every column.
    pub rows: Vec<Vec<Cell<'a>>>,
}

impl<'a> Table<'a> {
    pub fn add_cell(&mut self, cell: Cell<'a>) {
        if let Some(row) = self.rows.last_mut() {
            row.push(cell);
        }
    }

    /// Adds `text` to the last cell.
    pub fn extend_cell(&mut self, text: &'a str) {
        let cell = self.rows.last_mut().and_then(|row| row.last_mut());
        if let Some(cell) = cell.filter(|_| !text.is_empty()) {
            let own = cell.pop_if(|node| matches!(node, Node::Text(_)));
            let own = if let Some(Node::Text(own)) = &own { own } else { "" };
            cell.push(Node::Text([own, " ", text].concat().into()));
        }
    }

    /// The table as other nodes.
    pub fn lowered(&self, form: Tables) -> Vec<Node<'a>> {
        if form == Tables::Bullets { self.bullets() } else { vec![self.code()] }
    }

    fn code(&self) -> Node<'a> {
        let measured = |cell: &Cell<'_>| {
            let text = write::bare(cell).replace('\t', " ");
            (text.width(), text)
        };
        let rows: Vec<Vec<_>> =
            self.rows.iter().map(|row| row.iter().map(measured).collect()).collect();
        let widths: Vec<_> = (0..self.alignments.len())
            .map(|column| {
                let widths = rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.0);
                widths.filter(|&width| width <= MAX_WIDTH).fold(1, usize::max)
            })
            .collect();
        let mut text = String::new();
        for (index, row) in rows.iter().enumerate() {
            for (((own, cell), width), alignment) in row.iter().zip(&widths).zip(&self.alignments) {
                let spare = width.saturating_sub(*own);
                let left = match alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                text.push('|');
                text.extend(iter::repeat_n(' ', 1 + left));
                text.push_str(cell);
                text.extend(iter::repeat_n(' ', 1 + spare - left));
            }
            text.push_str("|\n");
            if index == 0 {
                let dashes = |width: &usize| iter::once('|').chain(iter::repeat_n('-', width + 2));
                text.extend(widths.iter().flat_map(dashes));
                text.push_str("|\n");
            }
        }
        Node::CodeBlock { language: String::new(), text: text.into() }
    }

    /// For each row its first cell in bold, then an item for every other. The header labels them
    /// all.
    fn bullets(&self) -> Vec<Node<'a>> {
        let is_short = |cell: &Cell<'_>| cell.len() + write::bare(cell).len() <= MAX_LABEL;
        let (labels, rows) = match self.rows.split_first() {
            Some((header, rows))
                if header.iter().all(is_short) && Self::labels_all(header, rows) =>
            {
                (&header[..], rows)
            }
            _ => (&[][..], &self.rows[..]),
        };
        let mut nodes = Vec::new();
        for row in rows {
            let mut blank = true;
            for (column, cell) in row.iter().enumerate().filter(|(_, cell)| shows(cell)) {
                if !nodes.is_empty() {
                    nodes.push(Node::Gap { blank });
                }
                blank = false;
                let (open, close) = match column {
                    0 => (vec![Node::Mark(EntityKind::Bold)], vec![Node::Unmark]),
                    _ => (
                        vec![Node::Open(Block::List(None)), Node::Open(Block::Item(None))],
                        vec![Node::Close(Block::Item(None)), Node::Close(Block::List(None))],
                    ),
                };
                nodes.extend(open);
                if let Some(label) = labels.get(column).filter(|label| shows(label)) {
                    nodes.extend(label.iter().cloned().chain([Node::Text(": ".into())]));
                }
                nodes.extend(cell.iter().cloned().chain(close));
            }
        }
        nodes
    }

    /// Whether every header would be seen, which takes a value in its column.
    fn labels_all(header: &[Cell<'_>], rows: &[Vec<Cell<'_>>]) -> bool {
        let has_value = |column| rows.iter().filter_map(|row| row.get(column)).any(shows);
        header.iter().enumerate().all(|(column, label)| !shows(label) || has_value(column))
    }
}

fn shows(cell: &Cell<'_>) -> bool {
    cell.iter().any(Node::is_visible)
}
