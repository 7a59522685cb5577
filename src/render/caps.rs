//! What a platform limits beside the length of the text.

use super::node::{Block, Node};
use super::{EntityKind, Rendered, Renderer};
use crate::{Dialect, Tables};

/// Telegram drops the entities after these.
const TELEGRAM_ENTITIES: usize = 100;
/// The bytes that all the entities of a message may take, and what one takes beside its own text.
const TELEGRAM_ENTITY_DATA: usize = 9500;
const TELEGRAM_ENTITY_BYTES: usize = 16;
/// The Bot API's cap on a text before it is parsed, in bytes.
const TELEGRAM_INPUT: usize = 32_768;
const TELEGRAM_RICH_BLOCKS: usize = 500;
const SIGNAL_RANGES: usize = 250;
/// The bytes of an event, less room for its ids, hashes and signatures.
const MATRIX_CONTENT: usize = 65_536 - 3072;

/// Zero if `rendered` is within every cap. Otherwise the limit, scaled by how far it is over.
///
/// A cap that holds must count for nothing, or it would cut short the blocks of a lower limit.
pub(super) fn excess(renderer: &Renderer, rendered: &Rendered, nodes: &[Node<'_>]) -> usize {
    let over = |used: usize, cap: usize| match used > cap {
        true => renderer.max_len.saturating_mul(used).div_ceil(cap),
        false => 0,
    };
    let Rendered { text, entities, html } = rendered;
    let html = html.as_deref().unwrap_or("");
    match renderer.dialect {
        Dialect::Telegram | Dialect::TelegramHtml => {
            let data = entities.iter().map(|entity| match &entity.kind {
                EntityKind::TextLink { url: own } | EntityKind::Pre { language: Some(own) } => {
                    TELEGRAM_ENTITY_BYTES + own.len()
                }
                _ => TELEGRAM_ENTITY_BYTES,
            });
            over(entities.len(), TELEGRAM_ENTITIES)
                .max(over(data.sum(), TELEGRAM_ENTITY_DATA))
                .max(over(html.len(), TELEGRAM_INPUT))
        }
        Dialect::TelegramRich => over(blocks(nodes, renderer.tables), TELEGRAM_RICH_BLOCKS),
        Dialect::Signal => over(entities.len(), SIGNAL_RANGES),
        // An edit holds the bare text a second time, for clients that know no edits.
        Dialect::Matrix => over(2 * json_len(text) + json_len(html), MATRIX_CONTENT),
        _ => 0,
    }
}

/// At least as many blocks as a rich message has: leaves, quotes, lists, items and table rows.
fn blocks(nodes: &[Node<'_>], tables: Tables) -> usize {
    let counts = nodes.iter().map(|node| match node {
        Node::Open(Block::Heading(_)) => 0,
        Node::Gap { .. } | Node::Open(_) => 1,
        Node::Table(table) if tables == Tables::Bullets => blocks(&table.lowered(tables), tables),
        Node::Table(table) => table.rows.len(),
        _ => 0,
    });
    counts.sum()
}

fn json_len(text: &str) -> usize {
    let len = |byte| match byte {
        b'"' | b'\\' | b'\n' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(len).sum()
}
