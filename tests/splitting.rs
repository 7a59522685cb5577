//! Where `split` cuts, and how it repairs the cuts.

mod common;

use std::sync::Arc;

use chatflume::sim::check_split;
use chatflume::{ChunkMode, SplitOptions, Unit, split};
use common::options;

#[track_caller]
fn cut_with(text: &str, options: &SplitOptions) -> Vec<String> {
    let messages = split(text, options);
    check_split(text, &messages, options).unwrap();
    messages.into_iter().map(String::from).collect()
}

#[track_caller]
fn cut(text: &str, max: usize) -> Vec<String> {
    cut_with(text, &options(max))
}

#[test]
fn a_text_that_fits_is_only_trimmed() {
    assert_eq!(cut("\n \n  Hello,\n\n\nworld.  \n", 40), ["  Hello,\n\n\nworld."]);
    assert_eq!(cut(" \n\t\u{a0}\r\n", 40), [""; 0]);
    assert_eq!(cut(">", 40), [">"]);
}

#[test]
fn breaks_are_taken_in_order_from_paragraph_to_hard_cut() {
    assert_eq!(cut("One two.\n\nThree.\nFour five", 24), ["One two.", "Three.\nFour five"]);
    assert_eq!(cut("One two\nThree. Four five", 20), ["One two", "Three. Four five"]);
    assert_eq!(cut("One two. Three four five", 20), ["One two.", "Three four five"]);
    assert_eq!(cut("One two three four five", 20), ["One two three four", "five"]);
    assert_eq!(cut("abcdefghijklmnopqrstuvw", 20), ["abcdefghijklmnopqrst", "uvw"]);
}

#[test]
fn what_must_be_cut_anyway_fills_the_message() {
    assert_eq!(
        cut("Hi.\n\nOne two. Three four. Five six.", 24),
        ["Hi.\n\nOne two.", "Three four. Five six."]
    );
    assert_eq!(
        cut("Hi.\n\n```\naaaaaa\nbbbbbb\ncccccc\n```", 24),
        ["Hi.\n\n```\naaaaaa\n```", "```\nbbbbbb\ncccccc\n```"]
    );
}

#[test]
fn sentences_end_in_any_script_and_not_in_numbers_or_abbreviations() {
    assert_eq!(cut("Yes. Pi is 3.14 or so", 18), ["Yes.", "Pi is 3.14 or so"]);
    assert_eq!(cut("Yes. Ask e.g. Dr. Lee now", 22), ["Yes.", "Ask e.g. Dr. Lee now"]);
    assert_eq!(cut("「雨だ。」家にいます。", 8), ["「雨だ。」", "家にいます。"]);
    assert_eq!(cut("هل أنت هنا؟ نعم أنا هنا", 18), ["هل أنت هنا؟", "نعم أنا هنا"]);
    assert_eq!(cut("यह घर है। वह भी घर है।", 16), ["यह घर है।", "वह भी घर है।"]);
}

#[test]
fn a_fence_that_fits_stays_whole() {
    assert_eq!(
        cut("Some words first.\n```\nab\n\ncd\n```", 28),
        ["Some words first.", "```\nab\n\ncd\n```"]
    );
}

#[test]
fn a_cut_fence_is_closed_and_reopened_with_its_language_and_indentation() {
    let lines: Vec<String> = (0..20).map(|n| format!("    let v{n} = {n};")).collect();
    let messages = cut(&format!("```rust\n{}\n```", lines.join("\n")), 80);
    let bodies = messages
        .iter()
        .map(|message| message.strip_prefix("```rust\n").unwrap().strip_suffix("\n```").unwrap());
    assert_eq!(bodies.collect::<Vec<_>>().join("\n"), lines.join("\n"));
}

#[test]
fn fences_follow_commonmark() {
    assert_eq!(
        cut("````md\n```\naaaa\n```\nbbbb\n````", 24),
        ["````md\n```\naaaa\n```\n````", "````md\nbbbb\n````"]
    );
    assert_eq!(cut("~~~\naaaa\n``` x\nbbbb\n~~~", 19), ["~~~\naaaa\n``` x\n~~~", "~~~\nbbbb\n~~~"]);
    assert_eq!(
        cut("```not a fence``` one\n\ntwo three", 25),
        ["```not a fence``` one", "two three"]
    );
    assert_eq!(cut("```sh\nls", 25), ["```sh\nls\n```"]);
}

#[test]
fn blank_lines_and_spaces_at_a_cut_in_code_are_kept() {
    let (a, b) = ("a".repeat(20), "b".repeat(20));
    assert_eq!(
        cut(&format!("```\n{a}  \n\n{b}\n```"), 40),
        [format!("```\n{a}  \n```"), format!("```\n\n{b}\n```")]
    );
}

#[test]
fn code_in_lists_and_quotes_stays_code() {
    assert_eq!(
        cut("> ```py\n> aaaa\n>   bbbb\n> ```", 24),
        ["> ```py\n> aaaa\n> ```", "> ```py\n>   bbbb\n> ```"]
    );
    assert_eq!(
        cut(
            "1. Run:\n   - this\n     ```sh\n     aaaaaaaaaaaa\n       bbbbbbbbbbbb\n     ```\n2. Done",
            60
        ),
        ["1. Run:\n   - this", "```sh\naaaaaaaaaaaa\n  bbbbbbbbbbbb\n```", "2. Done"]
    );
}

#[test]
fn text_deep_in_a_list_does_not_become_code() {
    assert_eq!(
        cut("1. First point\n    - nested one\n\n      more\n2. Next", 33),
        ["1. First point\n    - nested one", "more\n\n2. Next"]
    );
}

#[test]
fn lists_keep_their_numbers() {
    assert_eq!(cut("1. apples\n1. pears\n1. plums", 20), ["1. apples\n1. pears", "3. plums"]);
    assert_eq!(cut("3. bronze\n2. silver\n1. gold", 20), ["3. bronze\n2. silver", "1. gold"]);
    assert_eq!(cut("1. apples\n2. pears\n5. plums", 20), ["1. apples\n2. pears", "5. plums"]);
    assert_eq!(
        cut("1. a long first one\n1. b\n1. c\n1. d", 20),
        ["1. a long first one", "2. b\n1. c\n1. d"]
    );
    let irregular = "1. a long first one\n\n5. a long next one\n\n1. a long last one";
    assert_eq!(cut(irregular, 20)[2], "6. a long last one");
    assert_eq!(common::chunk(irregular, 20, &options(20)), cut(irregular, 20));
    // Side by side, the inner and the outer list would be numbered as one.
    assert_eq!(
        cut("7. fruit is good\n   1. apples\n   2. pears\n8. nuts", 32),
        ["7. fruit is good\n   1. apples", "2. pears", "8. nuts"]
    );
}

#[test]
fn an_opening_line_longer_than_a_message_neither_hangs_nor_overflows() {
    let messages = cut(&format!("```{}\n{}\n```", "i".repeat(60), "x".repeat(200)), 40);
    assert!(
        messages.iter().all(|message| message.starts_with("```\n") && message.ends_with("\n```")),
        "{messages:?}"
    );
    assert_eq!(messages.len(), 9);
}

#[test]
fn a_table_that_does_not_fit_is_cut_by_rows_under_its_header() {
    let messages = cut("| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n| 5 | 6 |", 40);
    assert_eq!(
        messages,
        ["| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |", "| a | b |\n|---|---|\n| 5 | 6 |"]
    );
}

#[test]
fn a_padded_header_is_repeated_without_its_padding() {
    let messages = cut("| a          |\n|------------|\n| one two    |\n| three four |", 46);
    assert_eq!(messages[1], "| a |\n|---|\n| three four |");
}

#[test]
fn a_long_span_is_closed_and_reopened() {
    assert_eq!(
        cut("**one two three four five six seven eight nine ten eleven**", 40),
        ["**one two three four five six seven**", "**eight nine ten eleven**"]
    );
    assert_eq!(cut("*one `two three four` five*", 18), ["*one `two three`*", "*`four` five*"]);
    assert_eq!(cut("[one two three four five](u)", 20), ["[one two three](u)", "[four five](u)"]);
}

#[test]
fn a_marker_that_is_never_closed_is_no_span() {
    assert_eq!(cut("one *two three four five six", 20), ["one *two three four", "five six"]);
}

#[test]
fn maths_stays_whole_where_it_fits() {
    assert_eq!(cut("So then \\(a + b + c\\) holds", 20), ["So then", "\\(a + b + c\\) holds"]);
    assert_eq!(cut("So then $a + b + c$ holds", 18), ["So then", "$a + b + c$ holds"]);
    assert_eq!(cut("Take this:\n$$\na = 1\nb = 2\n$$", 22), ["Take this:", "$$\na = 1\nb = 2\n$$"]);
    assert_eq!(cut("$$\na = 1 + 1\nb = 2 + 2\n$$", 20), ["$$\na = 1 + 1\n$$", "$$\nb = 2 + 2\n$$"]);
}

#[test]
fn no_message_ends_in_a_heading() {
    assert_eq!(cut("One.\n\n## Next\n\nTwo three.", 20), ["One.", "## Next\n\nTwo three."]);
    assert_eq!(cut("One.\n\nNext\n----\nTwo three.", 20), ["One.", "Next\n----\nTwo three."]);
}

#[test]
fn no_cut_makes_a_marker_out_of_prose() {
    assert_eq!(cut("aaaa bbbb cccc # dd", 15), ["aaaa bbbb", "cccc # dd"]);
    assert_eq!(cut("aaaa bbbb cccc - dd", 15), ["aaaa bbbb", "cccc - dd"]);
}

#[test]
fn a_grapheme_cluster_is_whole_whenever_it_fits() {
    let clusters = ["か", "🇯🇵", "🇧🇷", "👩‍👩‍👧", "e\u{301}"];
    let text = clusters.concat().repeat(3);
    for (unit, least, whole_from) in
        [(Unit::Utf16, 2, 8), (Unit::Chars, 1, 5), (Unit::Bytes, 4, 18)]
    {
        for max in least..40 {
            let messages = cut_with(&text, &SplitOptions::new(max, unit).unwrap());
            assert_eq!(messages.concat(), text);
            let whole = |cluster: &&str| {
                messages.iter().map(|message| message.matches(cluster).count()).sum::<usize>() == 3
            };
            assert!(max < whole_from || clusters.iter().all(whole), "{max} {unit:?}: {messages:?}");
        }
    }
}

#[test]
fn length_is_counted_in_the_channels_unit() {
    let parts = |unit| cut_with(&"🚀".repeat(12), &SplitOptions::new(10, unit).unwrap()).len();
    assert_eq!([Unit::Utf16, Unit::Chars, Unit::Bytes].map(parts), [3, 2, 6]);
}

#[test]
fn a_measure_keeps_rendered_messages_within_the_limit() {
    let escaped = options(100).measure(Arc::new(|text: &str| text.replace('&', "&amp;").len()));
    assert_eq!(
        cut_with(&"&".repeat(90), &escaped).iter().map(String::len).collect::<Vec<_>>(),
        [20, 20, 20, 20, 10]
    );
}

#[test]
fn newline_mode_makes_a_message_of_each_paragraph() {
    let messages = cut_with(
        "One.\n\n# Two\n\nThree.\n\n```\na\n\nb\n```\n\nFour is long. So long.",
        &options(16).mode(ChunkMode::Newline),
    );
    assert_eq!(
        messages,
        ["One.", "# Two\n\nThree.", "```\na\n\nb\n```", "Four is long.", "So long."]
    );
}

#[test]
fn the_line_cap_counts_repairs_and_gives_way_before_anything_breaks() {
    assert_eq!(cut_with("a\nb\nc\nd\ne", &options(99).max_lines(3)), ["a\nb\nc", "d\ne"]);
    assert_eq!(
        cut_with("```\na\nb\nc\nd\n```", &options(99).max_lines(4)),
        ["```\na\nb\n```", "```\nc\nd\n```"]
    );
    assert_eq!(
        cut_with("```\na\nb\n```", &options(99).max_lines(1)),
        ["```\na\n```", "```\nb\n```"]
    );
}

#[test]
fn crlf_is_cut_like_lf() {
    let text = "One two.\n\n```rs\naaaa\nbbbb\ncccc\n```\n\n# Three\nFour.";
    let cut_crlf = cut(&text.replace('\n', "\r\n"), 24)
        .iter()
        .map(|message| message.replace('\r', ""))
        .collect::<Vec<_>>();
    assert_eq!(cut_crlf, cut(text, 21));
}

#[test]
fn the_checker_finds_each_kind_of_fault() {
    let guarantee = |source: &str, messages: &[&str]| {
        check_split(source, messages, &options(60)).unwrap_err().guarantee
    };
    assert_eq!(guarantee("one two", &["one"]), 1);
    assert_eq!(guarantee("one two", &["one", "one two"]), 1);
    assert_eq!(guarantee("one two", &["two", "one"]), 1);
    assert_eq!(guarantee("one two", &["one ", "two"]), 2);
    assert_eq!(guarantee(&"a ".repeat(40), &["a ".repeat(40).trim()]), 2);
    assert_eq!(guarantee("```\na\nb\n```", &["```\na", "b\n```"]), 3);
    assert_eq!(guarantee("```\na\n  b\n```", &["```\na\n```", "```\nb\n```"]), 3);
    assert_eq!(guarantee("|a|\n|-|\n|1|\n|2|", &["|a|\n|-|\n|1|", "|2|"]), 3);
    assert_eq!(guarantee("**a b**", &["**a", "b**"]), 3);
    assert_eq!(guarantee("1. a\n1. b", &["1. a", "1. b"]), 3);
    assert_eq!(guarantee("# a\nb", &["# a", "b"]), 3);
    assert_eq!(guarantee("e\u{301}", &["e", "\u{301}"]), 3);
}

#[test]
fn a_header_without_outer_pipes_is_not_cut() {
    for len in 60..100 {
        let text = format!(
            "{}\n\nName | Age\n--- | ---\n{}",
            &"word ".repeat(20)[..len],
            "Bob | 42\n".repeat(20)
        );
        assert!(cut(&text, 100).iter().all(|message| !message.starts_with('|')));
    }
}

#[test]
fn a_quoted_fence_keeps_the_bare_marker_above_it() {
    assert_eq!(
        cut("> Some words first.\n>\n> ```\n> a\n> ```", 24),
        ["> Some words first.", ">\n> ```\n> a\n> ```"]
    );
}

#[test]
fn inline_code_is_not_cut_beside_a_backtick_of_its_own() {
    assert_eq!(cut("``one two` three four``", 16), ["``one``", "``two` three``", "``four``"]);
}

#[test]
fn a_tall_heading_goes_over_the_line_cap_in_one_piece() {
    let text = "A line of a poem\n".repeat(4) + "---\nThe end.";
    assert_eq!(cut_with(&text, &options(200).max_lines(5)), [text]);
}

#[test]
fn a_language_that_just_fits_stays_a_language() {
    assert_eq!(cut("```typescript\nab\ncd\n```", 20)[0], "```typescript\nab\n```");
}

#[test]
fn code_keeps_a_few_spaces_or_blank_lines_at_a_cut() {
    let unchecked =
        |text: &str| Vec::from_iter(split(text, &options(40)).into_iter().map(String::from));
    let line = "a".repeat(31);
    assert_eq!(unchecked(&format!("```\n{line}    b\n```"))[1], "```\n   b\n```");
    let text = format!(
        "{}```\n{line}\n\n{}\n```",
        "A paragraph of thirty letters.\n\n".repeat(2),
        "b".repeat(20)
    );
    assert_eq!(unchecked(&text)[3], format!("```\n\n{}\n```", "b".repeat(20)));
    let text = format!("```\n{line}\n{}\n{}\n```", " ".repeat(9), "b".repeat(20));
    assert_eq!(unchecked(&text)[1], format!("```\n{}\n```", "b".repeat(20)));
}

#[test]
fn no_message_is_only_a_marker_of_maths() {
    let messages = split("$$\nabcdefghij klmnopq\n$$", &options(22));
    assert!(messages.iter().all(|message| message.contains(char::is_alphabetic)), "{messages:?}");
    assert_eq!(split("Intro.\n$$\nabcde\nfghij\n$$", &options(21))[0], "Intro.");
}

#[test]
fn repairs_leave_most_of_a_message_to_its_text() {
    let link = format!("[{}word](https://example.com/abcdef)", "word ".repeat(12));
    assert_eq!(split(&link, &options(50)).concat().matches("https").count(), 1);
    let fence = format!("```rust title=\"a rather long title\"\n{}```", "a = 1;\n".repeat(9));
    assert!(split(&fence, &options(40))[1].starts_with("```rust\n"));
}

#[test]
fn utf16_is_counted_exactly_at_any_length() {
    for unit in ["🚀", "é", "a今🚀"] {
        for times in (0..70).chain([1015, 1016, 1017, 5000]) {
            let text = unit.repeat(times);
            assert_eq!(Unit::Utf16.count(&text), text.encode_utf16().count());
        }
    }
}

#[test]
fn inline_code_is_not_reopened_only_to_be_closed() {
    assert_eq!(cut("`aaaa bbbb cccc dddd     `", 22), ["`aaaa bbbb cccc`", "`dddd     `"]);
}

#[test]
fn a_line_of_code_that_is_cut_carries_over_a_few_spaces_but_not_many() {
    let last = |spaces| {
        let code = format!("```\n{}{}b\n```", "a".repeat(72), " ".repeat(spaces));
        cut(&code, 80).pop().unwrap()
    };
    assert_eq!([last(3), last(40)], ["```\n   b\n```", "```\nb\n```"]);
}

#[test]
fn a_line_end_inside_a_span_is_no_better_than_a_space_in_it() {
    assert_eq!(cut("One two **three\nfour** five", 20), ["One two", "**three\nfour** five"]);
}

#[test]
fn a_line_of_maths_is_not_cut_at_a_space_to_fill_a_message() {
    let line = "aaa bbb ccc ddd eee";
    for max in 30..80 {
        let messages = cut(&format!("$$\n{}$$", format!("{line}\n").repeat(5)), max).join("\n");
        assert!(messages.lines().all(|kept| kept == line || kept == "$$"), "{messages}");
    }
}

#[test]
fn what_is_left_of_a_tab_in_a_list_items_code_becomes_spaces() {
    assert_eq!(
        cut("- Code:\n\n  ```\n  a = 1\n\tb = 2\n  ```", 22),
        ["- Code:", "```\na = 1\n```", "```\n  b = 2\n```"]
    );
}

#[test]
fn a_heading_is_not_cut_at_a_space_to_fill_a_message() {
    let text = format!("Hello there.\n\n# One two three four\n\n{}", "word ".repeat(9));
    assert_eq!(cut(&text, 30)[..2], ["Hello there.", "# One two three four\n\nword"]);
}
