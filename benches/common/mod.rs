//! What the benchmarks share: the replies, and the stopwatch.
#![allow(dead_code, reason = "each benchmark uses a part of it")]

#[path = "../../tests/common/prose.rs"]
pub mod prose;

use std::hint::black_box;
use std::time::Duration;

use chatflume::{Action, Context, Event, Finish, Machine, Outcome, Settings, Time, Turn};
use cpu_time::ProcessTime;

/// The `text` of each line of the file that `CHATFLUME_CORPUS` names, or else generated replies.
pub fn replies() -> Vec<String> {
    let Ok(path) = std::env::var("CHATFLUME_CORPUS") else {
        return (0..600).map(|seed| prose::reply(seed, 200 + seed as usize * 9)).collect();
    };
    let corpus = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
    let text = |line| {
        serde_json::from_str::<serde_json::Value>(line).ok()?["text"].as_str().map(String::from)
    };
    corpus
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| text(line).expect("each line is an object with a `text`"))
        .collect()
}

/// What the name of a row must hold in order to be run.
pub fn filter() -> String {
    std::env::args().nth(1).filter(|argument| argument != "--bench").unwrap_or_default()
}

/// `text` in deltas of `width` code points.
pub fn deltas(text: &str, width: usize) -> Vec<&str> {
    let starts: Vec<usize> =
        text.char_indices().map(|(at, _)| at).step_by(width).chain([text.len()]).collect();
    starts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// The nanoseconds of CPU time that one pass of `work` takes: the median of five samples, after a
/// warm-up.
pub fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    let mut sample = || {
        let (start, mut passes) = (ProcessTime::now(), 0);
        while passes == 0 || start.elapsed() < Duration::from_millis(150) {
            // Reading this clock is a system call, which costs more than a short text does.
            let batch = 1 + passes / 8;
            (0..batch).for_each(|_| drop(black_box(work())));
            passes += batch;
        }
        start.elapsed().as_nanos() as f64 / f64::from(passes)
    };
    let mut samples: Vec<f64> = (0..6).map(|_| sample()).skip(1).collect();
    samples.sort_by(f64::total_cmp);
    samples[2]
}

/// Plays a whole turn against a platform that answers at once, with `ms` between deltas.
/// `sent` gets the id and the text of each send and edit.
#[inline]
pub fn turn(settings: &Settings, deltas: &[&str], ms: u64, mut sent: impl FnMut(&str, String)) {
    let mut turn = Turn::new(settings, Context::new(7)).unwrap();
    let (mut now, mut is_delivered) = (Time::ZERO, false);
    let mut act = |turn: &mut Turn, now, action: Action| {
        let (op, id) = (action.op(), action.op().map(|op| op.0.to_string()).unwrap_or_default());
        match action {
            Action::Send { text, .. } => sent(&id, text),
            Action::Edit { message, text, .. } => sent(&message, text),
            Action::Done { report } => is_delivered = report.undelivered.is_empty(),
            _ => {}
        }
        if let Some(op) = op {
            turn.handle(now, Event::Outcome { op, result: Outcome::Ok { message: Some(&id) } });
        }
    };
    for &text in deltas {
        turn.handle(now, Event::TextDelta { text });
        while let Some(action) = turn.poll(now) {
            act(&mut turn, now, action);
        }
        now = now + ms;
    }
    turn.handle(now, Event::Finish(Finish::default()));
    while let Some(action) = turn.poll(now) {
        act(&mut turn, now, action);
    }
    assert!(is_delivered);
}
