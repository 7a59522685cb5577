//! What is taken out of a text does not depend on its deltas, and hidden reasoning never shows.
#![no_main]

use chatflume::sim::{Run, Script, Simulation};
use chatflume::{Context, Event, Profile, Settings};
use chatflume_fuzz::Text;

const SECRET: &str = "hiddenthought";

fn play(deltas: &[String]) -> Run {
    let mut settings = Settings::new(Profile::telegram());
    // Each delta is read as it comes only while a frame could leave.
    settings.profile.preview.as_mut().unwrap().first_chars = 0;
    let script = deltas
        .iter()
        .fold(Script::new(), |script, text| script.event(Event::TextDelta { text }).wait(2000));
    Simulation::new(settings, Context::new(1), script.finish()).unwrap().run()
}

libfuzzer_sys::fuzz_target!(|input: ([u8; 4], bool, Text)| {
    let (widths, thinks, Text(text)) = input;
    let text = Text(if thinks { format!("<think>{SECRET}</think>{text}") } else { text });
    let (streamed, whole) = (play(&text.deltas(widths)), play(&[text.0]));
    let ending = |run: &Run| {
        let messages = run
            .chat
            .messages()
            .iter()
            .map(|message| (message.text.clone(), message.reply_to.clone(), message.voice));
        (messages.collect::<Vec<_>>(), run.report.clone().unwrap().refused_media)
    };
    assert_eq!(ending(&streamed), ending(&whole));
    assert!(!format!("{:?}", streamed.calls).contains(SECRET));
});
