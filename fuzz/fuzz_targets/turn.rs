//! A whole turn against the simulated chat, through the checker: any model events, any faults.
#![no_main]

#[path = "../../tests/common/prose.rs"]
mod prose;

use chatflume::sim::{Fault, Faults, Script, Simulation};
use chatflume::{Context, Event, Finish, NoticeKind, PreviewMode, Profile, ReplyToMode, Settings};

#[derive(Debug, arbitrary::Arbitrary)]
struct Input {
    channel: u8,
    mode: PreviewMode,
    limit: u8,
    latency: u8,
    /// Blocks, a thread, a fresh final, hidden narration, shown reasoning.
    switches: [bool; 5],
    reply_to_mode: ReplyToMode,
    max_edits: Option<u8>,
    seed: u16,
    faults: Vec<(u8, Fault)>,
    /// A fault of all the rest of the calls from this one on.
    lasting: Option<(u8, Fault)>,
    steps: Vec<Step>,
}

#[derive(Debug, arbitrary::Arbitrary)]
enum Step {
    /// Some more paragraphs of the reply.
    Write(u8),
    Wait(u16),
    Restart,
    Reason,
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
        context.reasoning,
    ] = input.switches;
    (settings.reply_to_mode, context.reply_to) = (input.reply_to_mode, Some("question".into()));
    if let Some((preview, max)) = settings.profile.preview.as_mut().zip(input.max_edits) {
        preview.max_edits = Some(u32::from(max % 4));
    }
    (settings.preview.mode, settings.text_limit) = (input.mode, 120 + 4 * usize::from(input.limit));

    let reply = prose::reply(input.seed.into(), 1500);
    let mut paragraphs = reply.split_inclusive("\n\n");
    let script = input.steps.iter().fold(Script::new().pace(24, 100), |script, step| match *step {
        Step::Write(count) => {
            script.stream(&paragraphs.by_ref().take(usize::from(count % 4) + 1).collect::<String>())
        }
        Step::Wait(ms) => script.wait(ms.into()),
        Step::Restart => script.event(Event::TextSnapshot { text: "" }),
        Step::Reason => script.event(Event::ReasoningDelta { text: "Let me think. " }),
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
    let lasting = input
        .lasting
        .iter()
        .flat_map(|&(first, fault)| (usize::from(first % 32)..2000).map(move |call| (call, fault)));
    let single = input.faults.iter().map(|&(call, fault)| (usize::from(call % 32), fault));
    let faults = Faults::at(lasting.chain(single).map(|(call, fault)| (call, bounded(fault))));
    let run = Simulation::new(settings, context, script.finish())
        .unwrap()
        .latency(u64::from(input.latency) * 16)
        .faults(faults)
        .run();
    run.check().unwrap_or_else(|violation| panic!("{violation}\n\n{run}"));
});
