//! The numbers that a list shows.

use std::vec::Vec;

use super::node::{Block, Node};

/// The number in the marker that `item` starts with.
pub(super) fn written(item: &str) -> Option<u64> {
    item.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}

/// Settles the numbers of a finished list. `items` has the index of each item's opening node, and
/// the number that was written on it.
pub(super) fn number(nodes: &mut [Node<'_>], items: &[(usize, u64)]) {
    let numbers: Vec<_> = items.iter().map(|&(_, number)| number).collect();
    let [first, later @ ..] = &numbers[..] else { return };
    let repeats = |number| later.iter().all(|&own| own == number);
    // Where the splitter cuts a list of ones, it corrects only the number after the cut.
    let is_rest_of_ones = repeats(1) && numbers != [2, 1];
    let counts_up = repeats(*first)
        || is_rest_of_ones
        || numbers.iter().zip(*first..).all(|(&own, counted)| own == counted);
    for (&(index, own), counted) in items.iter().zip(*first..) {
        nodes[index] =
            Node::Open(if counts_up { Block::Item(Some(counted)) } else { Block::FixedItem(own) });
    }
}
