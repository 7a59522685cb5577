//! The measure keeps a message within everything that its platform caps.

use std::sync::Arc;

use chatflume::Dialect::*;
use chatflume::render::{Rendered, Renderer};
use chatflume::sim::{Faults, Script};
use chatflume::{Context, Dialect, Measure, PreviewMode};

use crate::common::{self, prose};
use crate::{messages, settings, text};

/// The most of something in any message of `reply`, and its sum.
fn most_and_sum(
    dialect: Dialect,
    reply: &str,
    count: impl Fn(&Rendered) -> usize,
) -> (usize, usize) {
    let counts: Vec<_> =
        messages(&settings(dialect), reply).iter().map(|(_, one)| count(one)).collect();
    (*counts.iter().max().unwrap(), counts.iter().sum())
}

#[test]
fn escapes_count() {
    let (most, sum) = most_and_sum(Slack, &"&".repeat(3000), |one| one.text.len());
    assert!(most <= 4000 && sum == 15_000, "{most} {sum}");
}

#[test]
fn entities_are_capped_and_none_is_lost() {
    for (dialect, cap) in [(Telegram, 100), (Signal, 250)] {
        let (most, sum) = most_and_sum(dialect, &"*a* ".repeat(900), |one| one.entities.len());
        assert!((cap / 2..=cap).contains(&most) && sum == 900, "{dialect:?} {most} {sum}");
    }
}

#[test]
fn a_cap_that_holds_counts_for_nothing() {
    assert_eq!(Renderer::new(Telegram).size(&"*a* ".repeat(100)), 199);
    assert_eq!(Renderer::new(Signal).size("*é*"), 2);
}

#[test]
fn long_addresses_count_as_entity_data() {
    let link = format!("[a](https://example.com/{}) ", "字".repeat(1200));
    assert!(Renderer::new(Telegram).size(&link.repeat(2)) < 10);
    assert!(Renderer::new(Telegram).size(&link.repeat(3)) > 4096);
}

#[test]
fn a_matrix_edit_fits_in_an_event() {
    let (most, _) = most_and_sum(Matrix, &"字\"<\n".repeat(8000), |one| {
        serde_json::to_string(&(one, &one.text)).unwrap().len()
    });
    assert!((30_000..64_000).contains(&most), "{most}");
}

#[test]
fn a_rich_message_keeps_to_its_blocks_and_columns() {
    let (most, sum) =
        most_and_sum(TelegramRich, &"- a\n".repeat(2000), |one| one.text.lines().count());
    assert!(most < 500 && sum == 2000, "{most} {sum}");
    let table = |columns| "|a".repeat(columns) + "\n" + &"|-".repeat(columns);
    assert!(text(TelegramRich, &table(20)).starts_with("| a"));
    assert!(text(TelegramRich, &table(21)).starts_with("```"));
}

#[test]
fn a_turn_with_the_measure_keeps_every_guarantee() {
    for seed in common::seeds(6) {
        for channel in ["telegram", "discord", "slack"] {
            let settings = common::settings(channel, PreviewMode::Partial);
            let mut context = Context::new(seed);
            context.measure = Some(Arc::new(Renderer::for_settings(&settings)));
            let script = Script::new().pace(40, 100).stream(&prose::reply(seed, 9000)).finish();
            let run = common::play_in(&settings, context, script, Faults::default());
            assert!(common::report(&run).delivered);
        }
    }
}
