//! Where the chunker cuts a stream, how soon, and how the coalescer undoes it.

mod common;

use chatflume::{
    BreakPreference, Chunker, Coalescer, CoalescerEvent, Machine, SplitOptions, TextEvent, Time,
};
use common::{blocks_of, chunk, options};

/// The blocks that are ready after `events`.
fn ready(min: usize, options: SplitOptions, events: &[TextEvent<'_>]) -> Vec<chatflume::Block> {
    let mut chunker = Chunker::new(min, options).unwrap();
    events.iter().for_each(|&event| chunker.handle(Time::ZERO, event));
    std::iter::from_fn(|| chunker.poll(Time::ZERO)).collect()
}

fn merged(blocks: Vec<chatflume::Block>, options: SplitOptions) -> Vec<String> {
    let mut coalescer = Coalescer::new(0, 0, options).unwrap();
    let events = blocks.into_iter().map(CoalescerEvent::Block).chain([CoalescerEvent::Flush]);
    events.for_each(|event| coalescer.handle(Time::ZERO, event));
    std::iter::from_fn(|| coalescer.poll(Time::ZERO)).map(String::from).collect()
}

#[test]
fn the_cut_is_the_first_preferred_break_at_or_past_the_minimum() {
    let text = "One.\n\nTwo. Three.\nFour.\n\nFive.";
    let cut = |min, preference| chunk(text, min, &options(100).preference(preference));
    assert_eq!(cut(4, BreakPreference::Paragraph), ["One.", "Two. Three.\nFour.", "Five."]);
    assert_eq!(cut(5, BreakPreference::Paragraph), ["One.\n\nTwo. Three.\nFour.", "Five."]);
    assert_eq!(cut(5, BreakPreference::Newline), ["One.\n\nTwo. Three.", "Four.", "Five."]);
    assert_eq!(cut(5, BreakPreference::Sentence), ["One.\n\nTwo.", "Three.", "Four.", "Five."]);
}

#[test]
fn a_list_is_not_cut_just_because_the_minimum_has_passed() {
    let list = "## Shopping list\n- two pounds of apples\n- a loaf of bread\n- some olive oil\n- coffee beans";
    assert_eq!(
        chunk(&format!("{list}\n\nThat is all."), 20, &options(200)),
        [list, "That is all."]
    );
}

#[test]
fn at_the_maximum_it_settles_for_a_lesser_break_past_the_minimum() {
    assert_eq!(
        chunk("Hi.\n\nOne two three. Four five six.", 10, &options(30)),
        ["Hi.\n\nOne two three.", "Four five six."]
    );
}

#[test]
fn a_block_leaves_as_soon_as_its_end_is_certain() {
    let count = |text| ready(5, options(30), &[TextEvent::Delta(text)]).len();
    assert_eq!([count("One two.\n"), count("One two.\n\n")], [0, 1]);
    assert_eq!(
        [count("aaaa bbbb cccc dddd eeee ffff"), count("aaaa bbbb cccc dddd eeee ffff gg")],
        [0, 1]
    );
    assert_eq!(count("```\nOne two.\n\n"), 0);
}

#[test]
fn a_table_or_a_link_that_fits_a_block_of_its_own_gets_one() {
    let (prose, table) = (
        "word ".repeat(12),
        "| name | size |\n|---|---|\n".to_owned() + &"| abc | 1234 |\n".repeat(5),
    );
    assert_eq!(
        chunk(&format!("{prose}\n{table}"), 100, &options(120)),
        [prose.trim(), table.trim()]
    );
    let link = format!("[the whole story](https://example.com/{})", "a".repeat(51));
    assert_eq!(
        chunk(&format!("{} {link}", &prose[..29]), 80, &options(100)),
        [&prose[..29], &link]
    );
}

#[test]
fn chinese_is_cut_after_its_full_stop_and_rejoined_without_a_space() {
    let text = "今天下雨。我们在家看书。";
    assert_eq!(chunk(text, 3, &options(10)), ["今天下雨。", "我们在家看书。"]);
    let blocks = blocks_of(Chunker::new(3, options(10)).unwrap(), text, 1);
    assert_eq!(merged(blocks, options(99).preference(BreakPreference::Sentence)), [text]);
}

#[test]
fn rejoined_blocks_equal_the_source() {
    for text in [
        format!("## Plan\n\nGo.\nStop. {}", "w".repeat(30)),
        "```rs\nlet a;\nlet b;\n```\n\n**one two three**".into(),
    ] {
        let blocks = blocks_of(Chunker::new(1, options(14)).unwrap(), &text, 1);
        assert!(blocks.len() > 3);
        assert_eq!(merged(blocks, options(200)), [text]);
    }
}

#[test]
fn the_joiner_goes_between_runs_of_prose_and_never_breaks_markup() {
    let join = |second, preference| {
        let events =
            [TextEvent::Delta("One."), TextEvent::Flush, TextEvent::Delta(second), TextEvent::End];
        merged(ready(50, options(99), &events), options(99).preference(preference)).concat()
    };
    assert_eq!(join("Two.", BreakPreference::Paragraph), "One.\n\nTwo.");
    assert_eq!(join("Two.", BreakPreference::Newline), "One.\nTwo.");
    assert_eq!(join("Two.", BreakPreference::Sentence), "One. Two.");
    assert_eq!(join("Two\n---", BreakPreference::Sentence), "One.\n\nTwo\n---");
    assert_eq!(join("```\na\n```", BreakPreference::Sentence), "One.\n\n```\na\n```");
}

#[test]
fn a_fence_stays_open_across_a_flush_and_not_across_an_end() {
    let around = |event| {
        common::texts(ready(
            50,
            options(99),
            &[TextEvent::Delta("```rs\na\n"), event, TextEvent::Delta("b"), TextEvent::End],
        ))
    };
    assert_eq!(around(TextEvent::Flush), ["```rs\na\n```", "```rs\nb\n```"]);
    assert_eq!(around(TextEvent::End), ["```rs\na\n```", "b"]);
}

#[test]
fn the_coalescer_lets_go_when_idle_and_long_enough_or_when_full() {
    let mut coalescer = Coalescer::new(8, 1000, options(20)).unwrap();
    let mut push = |at, text: &str| {
        coalescer.handle(Time(at), CoalescerEvent::Block(text.into()));
        (coalescer.poll(Time(at)).map(String::from), coalescer.deadline())
    };
    assert_eq!(push(0, "One."), (None, None));
    assert_eq!(push(5000, "Two."), (None, Some(Time(6000))));
    assert_eq!(push(5500, "Three."), (None, Some(Time(6500))));
    assert_eq!(push(5600, "Four five."), (Some("One.\n\nTwo.\n\nThree.".into()), Some(Time(6600))));
    assert_eq!(push(9000, "Six."), (Some("Four five.".into()), None));
}

#[test]
fn the_line_cap_binds_the_coalescer() {
    assert_eq!(
        merged(vec!["a".into(), "b".into(), "c".into()], options(99).max_lines(4)),
        ["a\n\nb", "c"]
    );
}

#[test]
fn maths_whose_lines_look_like_list_items_keeps_its_markers() {
    let text = format!("$$\ny = a\n{}$$\n\nOne.\n\nTwo.\n\nThree.", "+ b\n".repeat(21));
    let blocks = common::chunk(&text, 100, &options(200).max_lines(4));
    let mut maths = blocks.iter().filter(|block| block.contains("+ b"));
    assert!(maths.all(|block| block.matches("$$").count() == 2), "{blocks:?}");
}

#[test]
fn no_block_is_held_long_after_its_end() {
    let sentences = "And one more sentence. ".repeat(30);
    for (start, preference) in [
        ("> ```\n> some code here\n\n", BreakPreference::Paragraph),
        ("Use a | b here. ", BreakPreference::Sentence),
        ("We multiply 2*3 here. ", BreakPreference::Sentence),
    ] {
        let max = if start.contains('|') { 300 } else { 1200 };
        let mut chunker = Chunker::new(10, options(max).preference(preference)).unwrap();
        for char in start.chars().chain(sentences.chars()) {
            chunker.handle(Time::ZERO, TextEvent::Delta(&char.to_string()));
        }
        assert!(chunker.poll(Time::ZERO).is_some(), "{start:?}");
    }
}

#[test]
fn where_lines_are_preferred_a_block_leaves_once_the_next_line_shows_its_kind() {
    let lines = options(300).preference(BreakPreference::Newline);
    let count = |deltas: &[&str]| {
        ready(5, lines.clone(), &Vec::from_iter(deltas.iter().map(|delta| TextEvent::Delta(delta))))
            .len()
    };
    assert_eq!([count(&["- One two.\n", "- "]), count(&["- One two.\n", "- ", "Three"])], [0, 1]);
}

#[test]
fn a_chunker_is_due_only_while_a_block_is_ready() {
    let mut chunker = Chunker::new(1, options(30)).unwrap();
    chunker.handle(Time::ZERO, TextEvent::Delta("One."));
    assert_eq!(chunker.deadline(), None);
    chunker.handle(Time::ZERO, TextEvent::End);
    assert_eq!(chunker.deadline(), Some(Time::ZERO));
}

#[test]
fn the_closer_of_maths_is_known_though_it_arrives_in_two_deltas() {
    for max in 12..30 {
        let blocks = chunk("$$\na = b\nc = d + e\n$$", 1, &options(max));
        assert!(
            blocks
                .iter()
                .all(|block| block.contains(char::is_alphanumeric) || block.contains(['=', '+'])),
            "{blocks:?}"
        );
    }
}
