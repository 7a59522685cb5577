//! No setting is read and then ignored, and none is missing from the manual.

use std::collections::BTreeSet;
use std::sync::Arc;

use chatflume::sim::{Fault, Faults, Script, Simulation};
use chatflume::{
    Context, Event, Finish, Layer, NoticeKind, PreviewMode, Profile, Settings, Tool, ToolState,
};
use serde_json::{Value, json};

/// These change what a message is rendered as, or called, and no action.
const NOT_IN_ACTIONS: [&str; 5] =
    ["tables", "mass_mentions", "profile.tables", "profile.dialect", "profile.name"];

/// Another value for each setting that is not a switch. A switch is flipped.
fn other_values() -> Value {
    json!({
        "text_limit": 300, "max_lines": 2, "chunk_mode": "newline", "reply_to_mode": "first",
        "blocks.break_at": "message_end",
        "blocks.chunk.min_chars": 250, "blocks.chunk.max_chars": 101,
        "blocks.chunk.break_preference": "sentence",
        "blocks.coalesce.min_chars": 900, "blocks.coalesce.max_chars": 200,
        "blocks.coalesce.idle_ms": 10,
        "blocks.delay.min_ms": 4000, "blocks.delay.max_ms": 9000,
        "preview.mode": "progress", "preview.command_text": "raw", "preview.labels": ["Hm"],
        "preview.chunk.min_chars": 20, "preview.chunk.max_chars": 201,
        "preview.chunk.break_preference": "sentence",
        "preview.max_lines": 1, "preview.max_line_chars": 10,
        "retry.attempts": 1, "retry.min_delay_ms": 5, "retry.max_delay_ms": 500,
        "retry.timeout_ms": 900, "retry.max_wait_ms": 10,
        "profile.unit": "bytes", "profile.max_len": 300, "profile.text_limit": 300,
        "profile.max_lines": 2, "profile.coalesce_min": 900, "profile.reply_to_mode": "first",
        "profile.idempotency_ms": 600_000, "profile.typing_ms": 700,
        "profile.preview.mode": "progress", "profile.preview.first_chars": 1,
        "profile.preview.interval_ms": 300, "profile.preview.group_interval_ms": 300,
        "profile.preview.max_edits": 2, "profile.max_messages": 2,
    })
}

/// A bit of everything that a model does.
fn script() -> Script {
    let paragraph = "Ça commence ici, très tôt. It goes on a little. Then it goes further still. \
        It has a fourth sentence, a rather longer one than those before. And here it ends.\n\n";
    let command = Some("ls -l /srv/some/folder");
    let tool = Tool { id: "t", name: "exec", state: ToolState::Started, detail: None, command };
    let media = vec!["https://example.com/a.png"];
    Script::new()
        .pace(8, 100)
        .event(Event::ReasoningDelta { text: "Let me think about this for a good while." })
        .wait(3000)
        .event(Event::Tool(tool))
        .wait(3000)
        .tool("read", Some("a file with a long name"), 3000)
        .event(Event::Notice { text: "Read a file.", kind: NoticeKind::ToolSummary })
        .stream("I will look that up for you, which takes a moment.")
        .tool("search", None, 3000)
        .event(Event::<&str>::MessageEnd)
        .stream("This one is better left unsaid. NO_REPLY")
        .event(Event::<&str>::MessageEnd)
        .stream(&paragraph.repeat(3))
        .wait(3000)
        .stream(&paragraph.repeat(3))
        .stream("MEDIA: /srv/b.png\n")
        .event(Event::Finish(Finish { media, ..Finish::default() }))
}

#[derive(Clone)]
struct Scene {
    channel: &'static str,
    changes: Value,
    context: Context,
    faults: Faults,
}

fn scenes() -> Vec<Scene> {
    let scene = |channel, changes| {
        let mut context = Context::new(1);
        context.reply_to = Some("question".into());
        Scene { channel, changes, context, faults: Faults::default() }
    };
    let with = |mut scene: Scene, change: fn(&mut Context)| {
        change(&mut scene.context);
        scene
    };
    let failing = |faults: &[Fault]| Scene {
        faults: Faults::at(faults.iter().copied().enumerate()),
        ..scene("whatsapp", json!({}))
    };
    let blocks = json!({"blocks.enabled": true, "blocks.chunk.min_chars": 100});
    let mut paced = blocks.clone();
    paced["blocks.delay.max_ms"] = json!(5000);
    paced["blocks.coalesce.max_chars"] = json!(200);
    let telegram = |changes| scene("telegram", changes);
    vec![
        telegram(json!({})),
        telegram(blocks),
        telegram(paced),
        telegram(json!({"blocks.enabled": true})),
        telegram(json!({"preview.mode": "block"})),
        telegram(json!({"preview.mode": "progress"})),
        telegram(json!({"preview.mode": "off", "text_limit": 26})),
        telegram(json!({"reply_to_mode": "batched"})),
        with(telegram(json!({"reply_to_mode": "all"})), |it| it.quote = true),
        with(telegram(json!({})), |it| (it.group, it.reasoning) = (true, true)),
        scene("slack", json!({})),
        scene("msteams", json!({"preview.mode": "progress"})),
        with(scene("msteams", json!({})), |it| it.group = true),
        failing(&[Fault::NotSent; 3]),
        failing(&[Fault::Silence, Fault::LostRequest, Fault::RateLimit { ms: 3000 }]),
        failing(&[Fault::RateLimit { ms: 3000 }; 2]),
    ]
}

fn field<'a>(settings: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    settings.pointer_mut(&format!("/{}", path.replace('.', "/")))
}

impl Scene {
    /// Each action with its time, after a change to `path`. `None` if the scene cannot take it.
    fn actions(&self, path: Option<&str>) -> Option<String> {
        let change = |settings: &mut Value, is_profile| {
            if let Some(path) = path.filter(|path| path.starts_with("profile.") == is_profile) {
                let value = field(settings, path)?;
                let flipped = value.as_bool().map(|on| json!(!on));
                *value = flipped.or(other_values().get(path).cloned()).expect(path);
            }
            Some(())
        };
        // The profile comes first, since the defaults of the rest follow from it.
        let mut settings = json!({"profile": Profile::named(self.channel)});
        change(&mut settings, true)?;
        settings =
            json!(Settings::new(serde_json::from_value(settings["profile"].take()).unwrap()));
        for (path, value) in self.changes.as_object().unwrap() {
            *field(&mut settings, path).unwrap() = value.clone();
        }
        change(&mut settings, false)?;
        let settings = serde_json::from_value(settings).unwrap();
        let simulation = Simulation::new(settings, self.context.clone(), script()).ok()?;
        let run = simulation.faults(self.faults.clone()).run();
        Some(run.calls.iter().map(|call| format!("{:?} {:?}\n", call.at, call.action)).collect())
    }
}

/// The path of every setting. Teams has every optional part of a profile.
fn paths() -> BTreeSet<String> {
    fn leaves(prefix: &str, value: &Value) -> Vec<String> {
        let Some(members) = value.as_object() else { return vec![prefix[1..].into()] };
        members.iter().flat_map(|(key, value)| leaves(&format!("{prefix}.{key}"), value)).collect()
    }
    leaves("", &json!(Settings::new(Profile::msteams()))).into_iter().collect()
}

#[test]
fn each_setting_changes_the_actions() {
    let scenes = scenes();
    let usual: Vec<_> = scenes.iter().map(|scene| scene.actions(None).unwrap()).collect();
    assert_eq!(scenes[2].actions(None).unwrap(), usual[2], "a scene must play alike each time");
    let mut ignored = paths();
    // Budgets act in a dispatcher, and its tests change each of them.
    ignored.retain(|path| !path.starts_with("profile.budgets."));
    ignored.retain(|path| {
        let differs = |(scene, usual): (&Scene, &String)| {
            scene.actions(Some(path)).is_some_and(|actions| actions != *usual)
        };
        !NOT_IN_ACTIONS.contains(&path.as_str()) && !scenes.iter().zip(&usual).any(differs)
    });
    assert_eq!(ignored, BTreeSet::new());
}

type ContextChange = (&'static str, fn(&mut Context));
const CONTEXT: [ContextChange; 9] = [
    ("seed", |it| it.seed = 2),
    ("reply_to", |it| it.reply_to = None),
    ("batched", |it| it.batched ^= true),
    ("group", |it| it.group ^= true),
    ("thread", |it| it.thread ^= true),
    ("quote", |it| it.quote ^= true),
    ("reasoning", |it| it.reasoning ^= true),
    ("media_roots", |it| it.media_roots = vec!["/srv".into()]),
    ("measure", |it| it.measure = Some(Arc::new(|text: &str| 10 * text.len()))),
];

#[test]
fn each_part_of_the_context_changes_the_actions() {
    for (name, change) in CONTEXT {
        let differs = |scene: Scene| {
            let mut changed = scene.clone();
            change(&mut changed.context);
            changed.actions(None).unwrap() != scene.actions(None).unwrap()
        };
        assert!(scenes().into_iter().any(differs), "{name}");
    }
}

#[test]
fn the_manual_has_every_setting() {
    let manual = include_str!("../docs/settings.md");
    for path in paths().iter().map(String::as_str).chain(CONTEXT.map(|(name, _)| name)) {
        let row = format!("\n| `{}` |", path.trim_start_matches("profile."));
        assert!(manual.contains(&row), "{path}");
    }
}

#[test]
fn the_builder_gives_the_layer_that_was_asked_for_last() {
    for channel in ["telegram", "discord", "slack", "mattermost", "matrix", "msteams"] {
        let start = || Settings::builder(Profile::named(channel).unwrap());
        let layer =
            |builder: chatflume::SettingsBuilder| builder.build().unwrap().layer(&Context::new(1));
        assert_eq!(layer(start().preview(PreviewMode::Partial).blocks()), Layer::Blocks);
        assert_eq!(layer(start().blocks().preview(PreviewMode::Partial)), Layer::Preview);
        assert_eq!(layer(start().blocks().final_only()), Layer::Final);
    }
}

#[test]
fn the_builder_sets_what_no_config_can_and_validates() {
    let mut expected = Settings::new(Profile::irc());
    (expected.hide_narration, expected.strict_silence, expected.typing) = (true, true, false);
    (expected.mass_mentions, expected.preview.fresh_final) = (true, true);
    (expected.retry.timeout_ms, expected.retry.max_wait_ms) = (1, 2);
    expected.retry.resend_unknown = false;
    let builder = Settings::builder(Profile::irc())
        .hide_narration(true)
        .strict_silence(true)
        .typing(false)
        .mass_mentions(true)
        .fresh_final(true)
        .timeout_ms(1)
        .max_wait_ms(2)
        .resend_unknown(false);
    assert_eq!(builder.clone().build().unwrap(), expected);
    assert!(builder.text_limit(0).build().unwrap_err().to_string().contains("`text_limit` is 0"));
}
