//! A whole turn against the simulated chat, through the checker: any model events, any faults.
#![no_main]

#[path = "../../tests/common/prose.rs"]
mod prose;

use chatflume::sim::{Fault, Faults, Script, Simulation};
use chatflume::{Context, Event, Finish, NoticeKind, PreviewMode, Profile, Settings};

#[derive(Debug, arbitrary::Arbitrary)]
struct Input {
    channel: u8,
    mode: PreviewMode,
    limit: u8,
    latency: u8,
    /// Blocks, a thread, a fresh final, hidden narration.
    switches: [bool; 4],
    seed: u16,
    faults: Vec<(u8, Fault)>,
    steps: Vec<Step>,
}

#[derive(Debug, arbitrary::Arbitrary)]
enum Step {
    /// Some more paragraphs of the reply.
    Write(u8),
    Wait(u16),
    Restart,
    TextEnd,
    MessageEnd,
    Tool,
    Media(u8),
    Notice(NoticeKind),
    Abort,
    Fail,
}

libfuzzer_sys::fuzz_target!(|input: Input| {
    let profile =
        Profile::named(Profile::NAMES[usize::from(input.channel) % Profile::NAMES.len()]).unwrap();
    let (mut settings, mut context) = (Settings::new(profile), Context::new(1));
    [
        settings.blocks.enabled,
        context.thread,
        settings.preview.fresh_final,
        settings.hide_narration,
    ] = input.switches;
    (settings.preview.mode, settings.text_limit) = (input.mode, 120 + 4 * usize::from(input.limit));

    let reply = prose::reply(input.seed.into(), 1500);
    let mut paragraphs = reply.split_inclusive("\n\n");
    let script = input.steps.iter().fold(Script::new().pace(24, 100), |script, step| match *step {
        Step::Write(count) => {
            script.stream(&paragraphs.by_ref().take(usize::from(count % 4) + 1).collect::<String>())
        }
        Step::Wait(ms) => script.wait(ms.into()),
        Step::Restart => script.event(Event::TextSnapshot { text: "" }),
        Step::TextEnd => script.event(Event::<&str>::TextEnd),
        Step::MessageEnd => script.event(Event::<&str>::MessageEnd),
        Step::Tool => script.tool("search", None, 1500),
        Step::Media(name) => {
            script.event(Event::Media { url: format!("{}.png", name % 4), voice: false })
        }
        Step::Notice(kind) => script.event(Event::Notice { text: "Go on?", kind }),
        Step::Abort => script.event(Event::<&str>::Abort),
        Step::Fail => {
            script.event(Event::Finish(Finish { error: Some("Failed."), ..Finish::default() }))
        }
    });
    // An outcome that is later than the next try is the same as none, and an endless wait ends the
    // turn.
    let bounded = |fault| match fault {
        Fault::Slow { ms } => Fault::Slow { ms: ms % 15_400 },
        Fault::RateLimit { ms } => Fault::RateLimit { ms: ms % 1_000_000 },
        fault => fault,
    };
    let faults = Faults::at(
        input.faults.iter().map(|&(call, fault)| (usize::from(call % 32), bounded(fault))),
    );
    let run = Simulation::new(settings, context, script.finish())
        .unwrap()
        .latency(u64::from(input.latency) * 16)
        .faults(faults)
        .run();
    run.check().unwrap_or_else(|violation| panic!("{violation}\n\n{run}"));
});
