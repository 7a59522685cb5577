//! The calling contract: clocks, spare calls, bad settings, and cost.

mod common;

use chatflume::{
    Action, Chunker, Context, Event, Finish, Machine, Op, Outcome, PreviewMode, Settings,
    SplitOptions, TextEvent, Time, Turn, Unit,
};
use common::{blocks, delta, final_only, finish_with, options, prose, settings};

fn turn(settings: &Settings) -> Turn {
    Turn::new(settings, Context::new(1)).unwrap()
}

fn answer(op: u64, result: Outcome<&str>) -> Event<&str> {
    Event::Outcome { op: Op(op), result }
}

const OK: Outcome<&str> = Outcome::Ok { message: Some("m") };

#[test]
fn the_deadline_is_due_while_an_action_is_ready_and_absent_when_nothing_waits() {
    let mut turn = turn(&final_only());
    assert_eq!(turn.deadline(), None);
    turn.handle(Time(7), finish_with("Hello."));
    assert_eq!(turn.deadline(), Some(Time(7)));
    assert!(matches!(turn.poll(Time(7)), Some(Action::Send { .. })));
    assert_eq!((turn.poll(Time(7)), turn.deadline()), (None, Some(Time(15_007))));
    turn.handle(Time(9), answer(1, OK));
    assert!(matches!(turn.poll(Time(9)), Some(Action::Done { .. })));
    turn.handle(Time(10), delta("late"));
    assert_eq!((turn.poll(Time(u64::MAX)), turn.deadline()), (None, None));
}

#[test]
fn unknown_and_repeated_outcomes_are_harmless() {
    let mut turn = turn(&blocks(1, 5));
    turn.handle(Time(0), answer(1, Outcome::Fatal));
    turn.handle(Time(0), delta("One.\n\nTwo."));
    turn.handle(Time(0), Event::Finish(Finish::default()));
    assert_eq!(turn.poll(Time(0)).unwrap().op(), Some(Op(1)));
    turn.handle(Time(1), answer(9, OK));
    assert_eq!(turn.poll(Time(1)), None);
    turn.handle(Time(2), answer(1, OK));
    assert_eq!(turn.poll(Time(2)).unwrap().op(), Some(Op(2)));
    turn.handle(Time(3), answer(1, Outcome::Fatal));
    turn.handle(Time(4), answer(2, OK));
    assert!(matches!(turn.poll(Time(4)), Some(Action::Done { report }) if report.delivered));
}

#[test]
fn a_clock_that_steps_back_stands_still_and_sums_saturate() {
    let mut turn = turn(&final_only());
    turn.handle(Time(5000), finish_with("Hello."));
    assert!(turn.poll(Time(0)).is_some());
    turn.handle(Time(10), answer(1, Outcome::RateLimited { retry_after_ms: Some(1000) }));
    assert_eq!(turn.deadline(), Some(Time(6000)));
    assert!(turn.poll(Time(u64::MAX - 1)).is_some());
    assert_eq!(turn.deadline(), Some(Time(u64::MAX)));
}

#[test]
fn a_reply_whose_target_is_gone_is_sent_without_one() {
    let mut turn = turn(&final_only());
    turn.handle(Time(0), finish_with("[[reply_to:7]]Hello."));
    assert!(matches!(turn.poll(Time(0)), Some(Action::Send { reply_to: Some(_), .. })));
    turn.handle(Time(1), answer(1, Outcome::Gone));
    assert!(matches!(turn.poll(Time(1)), Some(Action::Send { reply_to: None, .. })));
}

#[test]
fn an_impossible_setting_is_named_with_its_mend() {
    let error = |change: fn(&mut Settings)| {
        let mut settings = settings("signal", PreviewMode::Off);
        change(&mut settings);
        Turn::new(&settings, Context::new(1)).unwrap_err().to_string()
    };
    assert_eq!(error(|settings| settings.text_limit = 3), "`text_limit` is 3; set it to 4 or more");
    assert_eq!(
        error(|settings| settings.retry.attempts = 0),
        "`retry.attempts` is 0; set it to 1 or more"
    );
    assert_eq!(
        error(|settings| settings.blocks.delay.min_ms = 5),
        "`blocks.delay.min_ms` (5) is above `blocks.delay.max_ms` (0); lower the first or raise the second"
    );
    assert!(SplitOptions::new(1, Unit::Utf16).is_err() && Chunker::new(11, options(10)).is_err());
}

#[test]
fn limits_are_clamped_to_what_the_platform_takes() {
    let mut settings = settings("signal", PreviewMode::Off);
    settings.text_limit = 9000;
    assert_eq!(
        chatflume::split(&"é".repeat(1500), &settings.split_options().unwrap())[0].len(),
        2000
    );
}

/// Feeds `text` a character at a time, 10 ms apart, and answers each call at once.
/// Returns how many of the deltas allocated, and how many bytes were allocated in all.
fn allocations(settings: &Settings, text: &str) -> (usize, u64) {
    let (mut turn, mut allocating, mut bytes) = (turn(settings), 0, 0);
    for (at, char) in text.char_indices() {
        let now = Time(at as u64 * 10);
        let counted = allocation_counter::measure(|| {
            turn.handle(now, delta(&text[at..at + char.len_utf8()]));
            while let Some(action) = turn.poll(now) {
                action.op().into_iter().for_each(|op| turn.handle(now, answer(op.0, OK)));
            }
        });
        (allocating, bytes) =
            (allocating + usize::from(counted.count_total > 0), bytes + counted.bytes_total);
    }
    (allocating, bytes)
}

#[test]
fn steady_streaming_allocates_for_blocks_and_frames_and_not_for_deltas() {
    let paragraph = "Some words of plain prose go here. ".repeat(10) + "\n\n";
    let mut chunker = Chunker::new(800, options(1200)).unwrap();
    let text = paragraph.repeat(300);
    let allocating = text.as_bytes().chunks(4).filter(|delta| {
        let delta = TextEvent::Delta(str::from_utf8(delta).unwrap());
        let counted = allocation_counter::measure(|| chunker.handle(Time::ZERO, delta));
        chunker.poll(Time::ZERO).is_none() && counted.count_total > 0
    });
    assert!(allocating.count() < 12, "only a buffer that doubles may allocate");

    let text = prose::reply(1, 100_000);
    assert!(allocations(&blocks(800, 1200), &text).0 < text.len() / 100);
    assert!(allocations(&settings("telegram", PreviewMode::Partial), &text).0 < text.len() / 80);
}

#[test]
fn ten_times_the_code_costs_ten_times_the_memory_traffic() {
    for settings in [blocks(800, 1200), settings("telegram", PreviewMode::Partial)] {
        let cost = |len: usize| {
            allocations(&settings, &("```\n".to_owned() + &"let a = 1;\n\n".repeat(len / 12))).1
        };
        assert!(cost(1_000_000) < 12 * cost(100_000));
    }
}

#[test]
fn no_call_names_a_message_whose_id_the_driver_did_not_give() {
    let mut context = Context::new(1);
    context.thread = true;
    let mut turn = Turn::new(&settings("slack", PreviewMode::Partial), context).unwrap();
    turn.handle(Time(0), delta("This much is enough for a first post."));
    assert!(matches!(turn.poll(Time(0)), Some(Action::StreamStart { .. })));
    turn.handle(Time(0), answer(1, Outcome::Ok { message: None }));
    turn.handle(Time(0), Event::Abort);
    assert!(matches!(turn.poll(Time(0)), Some(Action::Done { .. })));
}

#[test]
fn a_preview_without_an_id_is_flagged_since_it_cannot_be_deleted() {
    let mut turn = turn(&settings("mattermost", PreviewMode::Partial));
    turn.handle(Time(0), delta("This much is enough for a first post."));
    assert!(matches!(turn.poll(Time(0)), Some(Action::Send { .. })));
    turn.handle(Time(0), answer(1, Outcome::Ok { message: None }));
    turn.handle(Time(0), finish_with("Something else."));
    assert!(matches!(turn.poll(Time(0)), Some(Action::Send { .. })));
    turn.handle(Time(0), answer(2, OK));
    assert!(matches!(turn.poll(Time(0)), Some(Action::Done { report }) if report.uncertain == 1));
}

#[test]
fn a_chunker_lets_go_of_the_text_that_it_has_cut() {
    let mut chunker = Chunker::new(100, options(200)).unwrap();
    let memory = allocation_counter::measure(|| {
        for _ in 0..10_000 {
            chunker.handle(Time::ZERO, TextEvent::Delta("A paragraph of a few words.\n\n"));
            while chunker.poll(Time::ZERO).is_some() {}
        }
    });
    assert!(memory.bytes_max < 8000, "{}", memory.bytes_max);
}
