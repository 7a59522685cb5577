//! The guarantees over seeded turns: any channel, any mode, any timing and every kind of fault.

mod common;

use chatflume::sim::{Call, Fault, Faults, Run, Script, Simulation};
use chatflume::{
    Action, BlockBreak, ChunkMode, Context, Event, Finish, NoticeKind, PreviewMode, Profile,
    ReplyToMode, Settings, Tool, ToolState,
};
use common::{ABORT, MESSAGE_END, TEXT_END, prose, seeds, snapshot};
use fastrand::Rng;

fn any_settings(random: &mut Rng) -> Settings {
    let channels = if random.u8(..8) == 0 { &Profile::NAMES[6..] } else { &Profile::NAMES[..6] };
    let mut settings = Settings::new(Profile::named(random.choice(channels).unwrap()).unwrap());
    let modes = [
        PreviewMode::Off,
        PreviewMode::Partial,
        PreviewMode::Partial,
        PreviewMode::Block,
        PreviewMode::Progress,
    ];
    settings.preview.mode = random.choice(modes).unwrap();
    settings.text_limit = random.choice([90, 350, 600, 4000]).unwrap();
    settings.chunk_mode = if random.u8(..10) == 0 { ChunkMode::Newline } else { ChunkMode::Length };
    settings.blocks.enabled = random.u8(..4) == 0;
    settings.blocks.break_at =
        if random.u8(..4) == 0 { BlockBreak::MessageEnd } else { BlockBreak::TextEnd };
    (settings.blocks.chunk.min_chars, settings.blocks.delay.max_ms) =
        (random.usize(..400), random.choice([0, 2000]).unwrap());
    settings.preview.fresh_final = random.u8(..8) == 0;
    settings.reply_to_mode =
        random.choice([ReplyToMode::Off, ReplyToMode::First, ReplyToMode::All]).unwrap();
    settings.hide_narration = random.u8(..10) == 0;
    if let Some(preview) = settings.profile.preview.as_mut().filter(|_| random.u8(..8) == 0) {
        preview.max_edits = Some(random.u32(..4));
    }
    settings
}

fn any_script(seed: u64, random: &mut Rng) -> Script {
    let text = prose::reply(seed, random.usize(..1500));
    let mut script = Script::new().pace(random.usize(1..40), random.choice([0, 20, 150]).unwrap());
    if random.bool() {
        return script.stream(&text).finish();
    }
    let mut message = String::new();
    for (index, paragraph) in text.split_inclusive("\n\n").enumerate() {
        let (url, id) = (format!("https://example.com/{}.png", index % 3), index.to_string());
        let tool = |state| {
            Event::Tool(Tool {
                id: id.as_str(),
                name: "exec",
                state,
                detail: None,
                command: Some("deploy --token SECRET"),
            })
        };
        let mut written = paragraph.to_owned();
        script = match random.u8(..36) {
            0 | 1 => script
                .event(tool(ToolState::Started))
                .wait(random.u64(..3000))
                .event(tool(ToolState::Done)),
            2 => script.event(TEXT_END),
            3 => {
                message.clear();
                script.event(MESSAGE_END)
            }
            4 => script.event(Event::Media { url: url.as_str(), voice: false }),
            5 => script.event(Event::Notice {
                text: "May I go on?",
                kind: random.choice([NoticeKind::Approval, NoticeKind::ToolSummary]).unwrap(),
            }),
            6 => script.event(Event::ReasoningDelta { text: "a private thought" }),
            7 => {
                written = format!(
                    "{}\n{paragraph}",
                    random
                        .choice([&format!("MEDIA:{url}"), "<think>plan</think>", "[[reply_to:7]]"])
                        .unwrap()
                );
                script
            }
            8 => script.event(snapshot(&message)),
            9 => {
                let kept = &message[..message.floor_char_boundary(random.usize(..=message.len()))];
                // A tag that is cut and then goes on as something else is no tag, and may show.
                message.truncate(kept.rfind(char::is_whitespace).map_or(0, |space| space + 1));
                script.event(snapshot(&message))
            }
            _ => script,
        };
        message.push_str(&written);
        script = script.stream(&written);
    }
    let (longer, changed) = (message.clone() + " And more.", message.replacen("ba", "ab", 1));
    let finish = match random.u8(..10) {
        0 => return script.event(ABORT),
        1 => Finish { error: Some("The model failed."), ..Finish::default() },
        2 => Finish {
            media: vec!["https://example.com/0.png"],
            reply_to: random.bool().then_some("9"),
            ..Finish::default()
        },
        3..7 => Finish {
            text: random.choice([&*message, &*message, &*longer, &*changed]),
            ..Finish::default()
        },
        _ => Finish::default(),
    };
    script.event(Event::Finish(finish))
}

fn any_turn(seed: u64, percent: u8) -> Run {
    let mut random = Rng::with_seed(!seed);
    let (settings, mut context) = (any_settings(&mut random), Context::new(seed));
    (context.thread, context.group, context.reasoning) =
        (random.bool(), random.u8(..4) == 0, random.u8(..4) == 0);
    context.reply_to = random.bool().then(|| "5".into());
    let mut kinds = Fault::SURVIVABLE.to_vec();
    kinds.extend([Fault::Fatal, Fault::Stopped].into_iter().filter(|_| random.u8(..8) == 0));
    let simulation = Simulation::new(settings, context, any_script(seed, &mut random)).unwrap();
    let run = simulation
        .latency(random.choice([0, 80, 900, 4000]).unwrap())
        .faults(Faults::random(seed, percent, &kinds))
        .run();
    run.check().unwrap_or_else(|violation| panic!("seed {seed}: {violation}\n\n{run}"));
    run
}

#[test]
#[cfg(target_pointer_width = "64")]
fn text_that_moves_up_a_page_stays_in_sight() {
    any_turn(96_876, 5);
    any_turn(812_205, 5);
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_page_whose_outcome_comes_late_is_neither_out_of_order_nor_emptied() {
    any_turn(679_731, 5);
    any_turn(747_274, 15);
}

/// The guarantees leave many choices open: when to retry, what to fall back to, what to flag.
#[test]
#[cfg(target_pointer_width = "64")] // A seed gives other lengths elsewhere.
fn how_turns_get_through_faults() {
    let mut told = String::new();
    for seed in 0..60 {
        let run = any_turn(seed, 30);
        told += &format!("── {seed}\n");
        told.extend(
            run.calls
                .iter()
                .filter(|call| call.action.op().is_some())
                .map(|call| format!("{call}\n")),
        );
        told += &format!("{}\n", common::report(&run));
    }
    insta::assert_snapshot!(told);
}

#[test]
fn a_flag_or_a_fallback_always_has_a_cause() {
    for seed in seeds(4000) {
        let run = any_turn(seed, 15);
        let count = |kinds: &[Fault]| {
            run.calls
                .iter()
                .filter(|call| call.fault.is_some_and(|fault| kinds.contains(&fault)))
                .count()
        };
        let is_plain = |call: &Call| {
            matches!(
                call.action,
                Action::Send { plain: true, .. } | Action::Edit { plain: true, .. }
            )
        };
        assert!(count(&[Fault::BadMarkup]) > 0 || !run.calls.iter().any(is_plain), "seed {seed}");

        let report = common::report(&run);
        let is_harmless =
            |fault| matches!(fault, Fault::RateLimit { .. } | Fault::Deleted | Fault::Expired);
        if run.calls.iter().filter_map(|call| call.fault).all(is_harmless) && !run.is_aborted() {
            assert!(
                report.delivered && report.uncertain == 0 && report.leftover.is_empty(),
                "seed {seed}\n{run}"
            );
        }
    }
}

#[test]
fn without_faults_every_turn_converges_on_the_chat_of_a_final() {
    seeds(3000).for_each(|seed| drop(any_turn(seed, 0)));
}

#[test]
fn with_faults_nothing_is_lost_or_repeated_unless_the_report_says_so() {
    let (mut turns, mut faults, mut exact, mut flagged) = (0, 0, 0, 0);
    for seed in seeds(10_000) {
        let run = any_turn(seed, [5, 15, 40][seed as usize % 3]);
        let report = common::report(&run);
        turns += 1;
        faults += run.calls.iter().filter(|call| call.fault.is_some()).count();
        let is_flagged = report.uncertain > 0 || !report.leftover.is_empty() || report.revised;
        *if is_flagged { &mut flagged } else { &mut exact } += u32::from(report.delivered);
    }
    println!(
        "{turns} turns, {faults} faults: {exact} delivered exactly, {flagged} delivered with a flag"
    );
    // Giving up on everything would satisfy the checker too.
    assert!(turns < 100 || exact + flagged > turns * 3 / 4);
}
