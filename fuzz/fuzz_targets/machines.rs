//! Each small machine alone, with any events and any clock.
#![no_main]

use std::collections::BTreeSet;

use chatflume::sim::check_split;
use chatflume::{
    Chunker, Coalescer, CoalescerEvent, Context, DelayEvent, DelayScheduler, Frame, Machine,
    MediaAction, MediaDedup, MediaEvent, Preview, PreviewEvent, PreviewMode, Profile, Settings,
    SplitOptions, TextEvent, Time, Unit,
};
use chatflume_fuzz::{Limits, Text};

#[derive(Debug, arbitrary::Arbitrary)]
enum Input<'a> {
    Coalescer(Limits, u8, Text),
    Delay(u16, u16, Vec<(u16, bool)>),
    Media(Vec<MediaEvent<'a>>),
    Preview(Limits, PreviewMode, Vec<(u16, Result<Text, PreviewEvent<'a>>)>),
}

/// Every action for `events`, with its time. It holds the machine to the contract on the way.
fn drive<'a, M: Machine>(
    mut machine: M,
    events: impl IntoIterator<Item = (Time, M::Event<'a>)>,
) -> Vec<(Time, M::Action)> {
    let (mut actions, mut events, mut latest) = (Vec::new(), events.into_iter(), Time::ZERO);
    while let Some(now) = events
        .next()
        .map(|(now, event)| (machine.handle(now, event), now).1)
        .or_else(|| machine.deadline())
    {
        latest = latest.max(now);
        loop {
            let was_due = machine.deadline().is_some_and(|deadline| deadline <= latest);
            let Some(action) = machine.poll(now) else { break };
            assert!(was_due);
            actions.push((latest, action));
        }
        assert!(machine.deadline().is_none_or(|deadline| deadline > latest));
    }
    actions
}

libfuzzer_sys::fuzz_target!(|input: Input<'_>| match input {
    Input::Coalescer(small, more, Text(text)) => {
        let max = small.max() + usize::from(more);
        let (text, large) =
            (text + &"w".repeat(max / 4 + 1), SplitOptions::new(max, Unit::Chars).unwrap());
        let events = [TextEvent::Delta(&text), TextEvent::End].map(|event| (Time::ZERO, event));
        let blocks = drive(Chunker::new(0, small.options()).unwrap(), events)
            .into_iter()
            .map(|(_, block)| CoalescerEvent::Block(block));
        let events = blocks.chain([CoalescerEvent::Flush]).map(|event| (Time::ZERO, event));
        let merged = drive(Coalescer::new(0, 0, large.clone()).unwrap(), events);
        check_split(&text, &Vec::from_iter(merged.iter().map(|(_, block)| block.text())), &large)
            .unwrap();
    }
    Input::Delay(min, more, items) => {
        let scheduler =
            DelayScheduler::new(min.into()..=u64::from(min) + u64::from(more), 1).unwrap();
        let event = |(index, &(at, paced)): (usize, &(u16, bool))| {
            (
                Time(at.into()),
                if paced { DelayEvent::Paced(index) } else { DelayEvent::Prompt(index) },
            )
        };
        let released = drive(scheduler, items.iter().enumerate().map(event));
        assert!(released.iter().map(|(_, index)| *index).eq(0..items.len()));
        let paced: Vec<Time> =
            released.iter().filter(|(_, index)| items[*index].1).map(|(at, _)| *at).collect();
        assert!(paced.windows(2).all(|pair| pair[1] - pair[0] >= min.into()));
    }
    Input::Media(events) => {
        let is_trusted = |source: &str| {
            events
                .iter()
                .any(|event| matches!(event, MediaEvent::FromHost(own) if own.trim() == source))
        };
        let mut sent = BTreeSet::new();
        for (_, action) in
            drive(MediaDedup::new(["/out"]), events.iter().map(|&event| (Time::ZERO, event)))
        {
            let MediaAction::Send(source) = action else { continue };
            let is_inside =
                source.starts_with("/out/") && !source.split(['/', '\\']).any(|part| part == "..");
            assert!(
                is_trusted(&source) || is_inside || source.to_lowercase().starts_with("https://")
            );
            assert!(sent.insert(source));
        }
    }
    Input::Preview(limits, mode, events) => {
        let mut settings = Settings::new(Profile::mattermost());
        (settings.text_limit, settings.preview.mode) = (limits.max(), mode);
        let events = events.iter().map(|(at, event)| {
            (
                Time((*at).into()),
                event.as_ref().map_or_else(Clone::clone, |text| PreviewEvent::Delta(&text.0)),
            )
        });
        for (_, frame) in drive(Preview::new(&settings, &Context::new(1)).unwrap(), events) {
            let pages = match frame {
                Frame::Draft { pages, .. } | Frame::Final(pages) => pages,
                Frame::Status(text) | Frame::Reasoning(text) => vec![text],
            };
            assert!(
                pages.iter().all(|page| page.chars().count() <= limits.max()
                    && !page.is_empty()
                    && page.trim_end() == page),
                "{pages:?}"
            );
        }
    }
});
