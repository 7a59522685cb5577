//! From the levels that apply to a turn to its settings, with a record of where each came from.

use std::format;
use std::string::String;
use std::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Place;
use super::layer::{self, MODE};
use super::levels::{Entry, Stack};
use crate::{ChunkSettings, DelaySettings, PreviewMode, Profile, Settings, Tables};

/// What a config comes to for one channel, account and agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resolved {
    /// They pass [`Settings::check`].
    pub settings: Settings,
    /// Each value that a config can set.
    pub values: Vec<Explained>,
    /// Which layer delivers a turn and why, in a few sentences.
    pub reason: String,
    /// The config has this account.
    pub has_account: bool,
    /// The config has this agent.
    pub has_agent: bool,
}

/// A value in effect, and where it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explained {
    /// Such as `chunk_max_chars`.
    pub name: String,
    /// Spelt as in a config.
    pub value: Value,
    /// The key that set it. Without one, it is built in.
    pub source: Option<Place>,
    /// If it was clamped: from what, and by what.
    pub clamp: Option<String>,
}

/// A bound on a number, and what to call it.
type Bound = (usize, &'static str);
const NO_LEAST: Bound = (0, "");
const NO_MOST: Bound = (usize::MAX, "");

pub(super) fn resolve(stack: &Stack<'_>, profile: Profile) -> Resolved {
    let widest = (profile.unit.widest(), "the size of the widest character");
    let mut resolver = Resolver { stack, widest, values: Vec::new() };
    let mut settings = Settings::new(profile);
    layer::choose(stack, &mut settings);
    resolver.messages(&mut settings);
    resolver.blocks(&mut settings);
    settings.blocks.delay = resolver.delay();
    resolver.preview(&mut settings);
    resolver.retry(&mut settings);
    Resolved {
        reason: layer::reason(stack, &settings),
        settings,
        values: resolver.values,
        has_account: stack.account.is_some(),
        has_agent: stack.agent.is_some(),
    }
}

struct Resolver<'a> {
    stack: &'a Stack<'a>,
    widest: Bound,
    values: Vec<Explained>,
}

impl Resolver<'_> {
    fn messages(&mut self, settings: &mut Settings) {
        let stack = self.stack;
        let bounds = [self.widest, (settings.profile.max_len, "the most that the platform takes")];
        let limit = stack.get("textChunkLimit");
        settings.text_limit = self.number("text_chunk_limit", limit, settings.text_limit, bounds);
        self.set("max_lines_per_message", stack.get("maxLinesPerMessage"), &mut settings.max_lines);
        self.set("chunk_mode", stack.get("streaming.chunkMode"), &mut settings.chunk_mode);
        self.set("reply_to_mode", stack.get("replyToMode"), &mut settings.reply_to_mode);

        let entry = stack.get("markdown.tables");
        // The one word that is not also ours is `block`.
        settings.tables = entry.map_or(settings.tables, |it| typed(it).unwrap_or(Tables::Native));
        let is_native = settings.tables == Tables::Native;
        self.note("tables", entry, if is_native { json!("block") } else { json!(settings.tables) });
    }

    fn blocks(&mut self, settings: &mut Settings) {
        let (stack, limit, blocks) = (self.stack, limit(settings), &mut settings.blocks);
        let switch = layer::switch(stack, &settings.profile);
        self.note("block_streaming", switch, blocks.enabled.into());
        self.set("block_break", stack.get("blockStreamingBreak"), &mut blocks.break_at);
        self.chunk("chunk", "blockStreamingChunk", limit, &mut blocks.chunk);

        let get = |field| {
            let entry = stack.get(&format!("streaming.block.coalesce.{field}"));
            entry.or_else(|| stack.get(&format!("blockStreamingCoalesce.{field}")))
        };
        let (min_entry, max_entry, coalesce) =
            (get("minChars"), get("maxChars"), &mut blocks.coalesce);
        let max = self.number("coalesce_max_chars", max_entry, limit.0, [self.widest, limit]);
        let default = coalesce.min_chars.unwrap_or(blocks.chunk.min_chars);
        let bounds = [NO_LEAST, (max, "the largest merged message")];
        let min = self.number("coalesce_min_chars", min_entry, default, bounds);
        // What nobody set goes on following the other settings, should the host change those.
        coalesce.max_chars = max_entry.map(|_| max);
        coalesce.min_chars = (min_entry.is_some() || coalesce.min_chars.is_some()).then_some(min);
        self.set("coalesce_idle_ms", get("idleMs"), &mut coalesce.idle_ms);
        let preference = stack.get("blockStreamingChunk.breakPreference");
        self.note("coalesce_joiner", preference, blocks.chunk.break_preference.joiner().into());
    }

    fn delay(&mut self) -> DelaySettings {
        const NAMES: [&str; 2] = ["human_delay_min_ms", "human_delay_max_ms"];
        let mode = self.stack.get("humanDelay.mode");
        let DelaySettings { min_ms, max_ms } = match self.stack.value("humanDelay.mode").as_str() {
            Some("custom") => {
                let DelaySettings { min_ms, max_ms } = DelaySettings::NATURAL;
                let keys = ["humanDelay.minMs", "humanDelay.maxMs"];
                let [min_ms, max_ms] = self.pauses(NAMES, keys, [min_ms, max_ms]);
                return DelaySettings { min_ms, max_ms };
            }
            Some("natural") => DelaySettings::NATURAL,
            _ => DelaySettings::default(),
        };
        self.note(NAMES[0], mode, min_ms.into());
        self.note(NAMES[1], mode, max_ms.into());
        DelaySettings { min_ms, max_ms }
    }

    fn preview(&mut self, settings: &mut Settings) {
        let (stack, limit, preview) = (self.stack, limit(settings), &mut settings.preview);
        let mode = if preview.quiet { json!("quiet") } else { json!(preview.mode) };
        self.note(
            "preview_mode",
            stack.get(MODE).filter(|entry| entry.value == mode),
            mode.clone(),
        );
        self.set("native_transport", stack.get("streaming.nativeTransport"), &mut preview.native);
        self.chunk("preview_chunk", "streaming.preview.chunk", limit, &mut preview.chunk);

        let progress = |field| stack.get(&format!("streaming.progress.{field}"));
        let tools = progress("toolProgress").filter(|_| preview.mode == PreviewMode::Progress);
        let tools = tools.or(stack.get("streaming.preview.toolProgress"));
        self.set("tool_progress", tools, &mut preview.tool_progress);
        let commands = progress("commandText").or(stack.get("streaming.preview.commandText"));
        self.set("command_text", commands, &mut preview.command_text);
        self.set("progress_max_lines", progress("maxLines"), &mut preview.max_lines);
        self.set("progress_max_line_chars", progress("maxLineChars"), &mut preview.max_line_chars);

        let (mut label, mut pool) = (json!("auto"), Vec::<String>::new());
        self.set("progress_label", progress("label"), &mut label);
        self.set("progress_labels", progress("labels"), &mut pool);
        preview.labels = match label.as_str() {
            Some("auto") => (!pool.is_empty()).then_some(pool),
            fixed => Some(fixed.into_iter().map(String::from).collect()),
        };
    }

    fn retry(&mut self, Settings { retry, .. }: &mut Settings) {
        self.set("retry_attempts", self.stack.get("retry.attempts"), &mut retry.attempts);
        [retry.min_delay_ms, retry.max_delay_ms] = self.pauses(
            ["retry_min_delay_ms", "retry_max_delay_ms"],
            ["retry.minDelayMs", "retry.maxDelayMs"],
            [retry.min_delay_ms, retry.max_delay_ms],
        );
    }

    /// Of two sizes that cross, the largest holds.
    fn chunk(&mut self, name: &str, key: &str, limit: Bound, chunk: &mut ChunkSettings) {
        let [max, min, preference] = ["maxChars", "minChars", "breakPreference"]
            .map(|field| self.stack.get(&format!("{key}.{field}")));
        let bounds = [self.widest, limit];
        chunk.max_chars = self.number(&format!("{name}_max_chars"), max, chunk.max_chars, bounds);
        let bounds = [NO_LEAST, (chunk.max_chars, "the largest chunk")];
        chunk.min_chars = self.number(&format!("{name}_min_chars"), min, chunk.min_chars, bounds);
        self.set(&format!("{name}_break_preference"), preference, &mut chunk.break_preference);
    }

    /// Of two pauses that cross, the shortest holds.
    fn pauses(&mut self, names: [&str; 2], keys: [&str; 2], defaults: [u64; 2]) -> [u64; 2] {
        let [min, max] = keys.map(|key| self.stack.get(key));
        let min = self.number(names[0], min, defaults[0] as usize, [NO_LEAST, NO_MOST]);
        let bounds = [(min, "the shortest pause"), NO_MOST];
        [min as u64, self.number(names[1], max, defaults[1] as usize, bounds) as u64]
    }

    fn number(
        &mut self,
        name: &str,
        entry: Option<&Entry>,
        default: usize,
        [least, most]: [Bound; 2],
    ) -> usize {
        let asked = entry.and_then(typed).unwrap_or(default);
        let value = asked.clamp(least.0, most.0);
        let (verb, bound) = if value < asked { ("lowered", most.1) } else { ("raised", least.1) };
        self.note(name, entry, value.into()).clamp =
            (value != asked).then(|| format!("{verb} from {asked} to {value}, {bound}"));
        value
    }

    fn set<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
        entry: Option<&Entry>,
        to: &mut T,
    ) {
        if let Some(value) = entry.and_then(typed) {
            *to = value;
        }
        self.note(name, entry, json!(to));
    }

    fn note(&mut self, name: &str, entry: Option<&Entry>, value: Value) -> &mut Explained {
        let source = entry.map(|entry| entry.place.clone());
        self.values.push_mut(Explained { name: name.into(), value, source, clamp: None })
    }
}

fn limit(settings: &Settings) -> Bound {
    (settings.text_limit, "the text limit")
}

pub(super) fn typed<T: DeserializeOwned>(entry: &Entry) -> Option<T> {
    T::deserialize(&entry.value).ok()
}
