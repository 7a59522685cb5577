//! What the tests share.
#![allow(dead_code, reason = "each test file uses a part of it")]

pub mod prose;

use chatflume::sim::{Faults, Run, Script, Simulation};
use chatflume::{
    Action, Block, Chunker, Context, Event, Finish, Machine, PreviewMode, Profile, Report,
    Settings, SplitOptions, TextEvent, Time, Unit,
};

pub fn options(max: usize) -> SplitOptions {
    SplitOptions::new(max, Unit::Utf16).unwrap()
}

/// The blocks that `machine` cuts from `text`, in deltas of `width` characters.
pub fn blocks_of<M>(mut machine: M, text: &str, width: usize) -> Vec<Block>
where
    M: for<'a> Machine<Event<'a> = TextEvent<'a>, Action = Block>,
{
    for delta in text.chars().collect::<Vec<_>>().chunks(width) {
        machine.handle(Time::ZERO, TextEvent::Delta(&String::from_iter(delta)));
    }
    machine.handle(Time::ZERO, TextEvent::End);
    std::iter::from_fn(|| machine.poll(Time::ZERO)).collect()
}

pub fn texts(blocks: Vec<Block>) -> Vec<String> {
    blocks.into_iter().map(String::from).collect()
}

/// The chunker's blocks, which must be the same for every size of delta.
pub fn chunk(text: &str, min: usize, options: &SplitOptions) -> Vec<String> {
    let cut = |width| texts(blocks_of(Chunker::new(min, options.clone()).unwrap(), text, width));
    let whole = cut(usize::MAX);
    for width in [1, 4, 64] {
        assert_eq!(cut(width), whole, "deltas of {width}");
    }
    whole
}

pub fn settings(channel: &str, mode: PreviewMode) -> Settings {
    let mut settings = Settings::new(Profile::named(channel).unwrap());
    settings.preview.mode = mode;
    settings
}

pub fn final_only() -> Settings {
    settings("whatsapp", PreviewMode::Off)
}

/// Block streaming in which no two blocks are merged, unless they fit in `max` together.
pub fn blocks(min: usize, max: usize) -> Settings {
    let mut settings = final_only();
    settings.blocks.enabled = true;
    (settings.blocks.chunk.min_chars, settings.blocks.chunk.max_chars) = (min, max);
    (settings.blocks.coalesce.max_chars, settings.blocks.coalesce.idle_ms) = (Some(max), 1);
    settings
}

pub fn delta(text: &str) -> Event<&str> {
    Event::TextDelta { text }
}

pub fn snapshot(text: &str) -> Event<&str> {
    Event::TextSnapshot { text }
}

pub fn finish_with(text: &str) -> Event<&str> {
    Event::Finish(Finish { text: Some(text), ..Finish::default() })
}

pub const TEXT_END: Event<&str> = Event::TextEnd;
pub const MESSAGE_END: Event<&str> = Event::MessageEnd;
pub const ABORT: Event<&str> = Event::Abort;

/// Plays a turn, and checks every guarantee on it.
#[track_caller]
pub fn play_in(settings: &Settings, context: Context, script: Script, faults: Faults) -> Run {
    let run = Simulation::new(settings.clone(), context, script).unwrap().faults(faults).run();
    if let Err(violation) = run.check() {
        panic!("{violation}\n\n{run}");
    }
    run
}

#[track_caller]
pub fn play_with(settings: &Settings, script: Script, faults: Faults) -> Run {
    play_in(settings, Context::new(1), script, faults)
}

#[track_caller]
pub fn play(settings: &Settings, script: Script) -> Run {
    play_with(settings, script, Faults::default())
}

pub fn report(run: &Run) -> &Report {
    run.report.as_ref().unwrap()
}

/// Every action but "typing", with its time.
pub fn ops(run: &Run) -> Vec<(u64, &Action)> {
    run.calls
        .iter()
        .filter(|call| call.action.op().is_some())
        .map(|call| (call.at.0, &call.action))
        .collect()
}

/// The `type` of each of those.
pub fn kinds(run: &Run) -> Vec<String> {
    ops(run)
        .iter()
        .map(|(_, action)| serde_json::to_value(action).unwrap()["type"].as_str().unwrap().into())
        .collect()
}

/// The text of each send and edit.
pub fn frames(run: &Run) -> Vec<&str> {
    let texts = run.calls.iter().map(|call| match &call.action {
        Action::Send { text, .. } | Action::Edit { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.flatten().collect()
}

/// The seeds of a property test: `0..default`, unless `CHATFLUME_SEEDS` gives a count or a range
/// such as `7..8`.
pub fn seeds(default: u64) -> std::ops::Range<u64> {
    let Ok(given) = std::env::var("CHATFLUME_SEEDS") else { return 0..default };
    let (first, end) = given.split_once("..").unwrap_or(("0", &given));
    first.parse().unwrap()..end.parse().unwrap()
}
