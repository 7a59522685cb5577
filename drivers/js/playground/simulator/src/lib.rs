//! The simulated chat behind the playground. The npm package does not hold it.

use std::sync::Arc;

use chatflume::openclaw::Config;
use chatflume::render::Renderer;
use chatflume::sim::{Call, Fault, Faults, Message, Script, Simulation};
use chatflume::{Context, Dialect, PreviewMode, Profile, Tables, Time};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

/// What the page's form says.
#[derive(Deserialize)]
struct Form {
    reply: String,
    config: String,
    channel: String,
    mode: Mode,
    /// How many calls in a hundred go wrong.
    faults: u8,
    seed: u64,
    thread: bool,
    tool: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    Configured,
    Blocks,
    #[serde(untagged)]
    Preview(PreviewMode),
}

/// The channels' ids.
#[wasm_bindgen]
pub fn channels() -> Vec<String> {
    Profile::NAMES.iter().map(|&name| name.into()).collect()
}

/// One reply on its way into a simulated chat.
#[wasm_bindgen]
pub struct Playback {
    simulation: Simulation,
    about: Value,
    /// How many calls the page has been told of.
    told: usize,
}

#[wasm_bindgen]
impl Playback {
    /// Takes the form as JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(form: &str) -> Result<Self, JsError> {
        let form: Form = serde_json::from_str(form)?;
        let config =
            Config::parse(if form.config.trim().is_empty() { "{}" } else { &form.config })?;
        let mut settings = config.resolve(&form.channel, None, None)?.settings;
        (settings.blocks.enabled, settings.preview.mode) = match form.mode {
            Mode::Configured => (settings.blocks.enabled, settings.preview.mode),
            Mode::Blocks => (true, PreviewMode::Off),
            Mode::Preview(mode) => (false, mode),
        };
        let mut context = Context::new(form.seed);
        context.thread = form.thread;
        context.measure = Some(Arc::new(Renderer::for_settings(&settings)));
        let findings: Vec<String> = config.check().iter().map(ToString::to_string).collect();
        let about = json!({"layer": settings.layer(&context), "findings": findings});

        let mut script = Script::new().pace(4, 25);
        if form.tool {
            script = script.tool("search", Some("looking it up"), 1800);
        }
        let simulation = Simulation::new(settings, context, script.stream(&form.reply).finish())?
            .faults(Faults::random(form.seed, form.faults, &Fault::SURVIVABLE));
        Ok(Self { simulation, about, told: 0 })
    }

    /// The layer that delivers the reply, and the findings in the config, as JSON.
    pub fn about(&self) -> String {
        self.about.to_string()
    }

    /// Runs until `now`. Gives the new calls, the chat if there are any, and the report, as JSON.
    pub fn advance(&mut self, now: f64) -> String {
        while self.simulation.next_time().is_some_and(|next| next <= Time(now as u64)) {
            self.simulation.step();
        }
        let run = self.simulation.so_far();
        let calls = &run.calls[std::mem::replace(&mut self.told, run.calls.len())..];
        let messages = run.chat.messages().iter().map(Self::bubble);
        json!({
            "calls": Vec::from_iter(calls.iter().map(row)),
            "bubbles": (!calls.is_empty()).then(|| Vec::from_iter(messages)),
            "report": run.report.as_ref().map(ToString::to_string),
        })
        .to_string()
    }

    /// Telegram's form is bare text with ranges, which a page can show without parsing any markup.
    fn bubble(message: &Message) -> Value {
        let text = message.status.as_ref().unwrap_or(&message.text);
        json!({
            "id": message.id,
            "media": message.role.is_none().then_some(text),
            "shown": Renderer::new(Dialect::Telegram).tables(Tables::Code).render(text),
            "edits": message.edits,
            "streaming": message.stream.is_some(),
        })
    }
}

fn row(call: &Call) -> Value {
    json!({
        "at": call.at,
        "action": call.action,
        "outcome": call.outcome.as_ref().map(|(_, outcome)| outcome),
        "fault": call.fault.map(|fault| format!("{fault:?}")),
    })
}
