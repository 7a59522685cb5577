//! Tool progress, status drafts and reasoning.

mod common;

use chatflume::sim::{Faults, Script};
use chatflume::{
    Action, CommandText, Context, Event, NoticeKind, PreviewMode, Role, Settings, Tool, ToolState,
};
use common::{blocks, frames, kinds, ops, play, play_in, settings};

fn tool<'a>(name: &'a str, detail: Option<&'a str>, command: Option<&'a str>) -> Event<&'a str> {
    Event::Tool(Tool { id: name, name, state: ToolState::Started, detail, command })
}

/// The last status that `events` lead to.
fn status(settings: &Settings, events: &[Event<&str>]) -> String {
    let script = events.iter().cloned().fold(Script::new(), Script::event);
    frames(&play(settings, script.wait(5000).finish())).last().unwrap_or(&"").to_string()
}

#[test]
fn telegram_removes_its_status_and_sends_the_answer_while_others_edit_it() {
    let script = || {
        Script::new()
            .tool("search", None, 100)
            .stream("No part of this shows before the end.")
            .wait(5000)
            .finish()
    };
    let run = play(&settings("telegram", PreviewMode::Progress), script());
    assert_eq!(kinds(&run), ["send", "edit", "send", "delete"]);
    assert_eq!(
        frames(&run),
        ["Working…\n🔧 `search`", "Working…\n✅ `search`", "No part of this shows before the end."]
    );
    for channel in ["slack", "mattermost", "matrix", "discord"] {
        assert_eq!(
            kinds(&play(&settings(channel, PreviewMode::Progress), script())),
            ["send", "edit", "edit"]
        );
    }
}

#[test]
fn a_quick_answer_in_progress_mode_makes_no_draft() {
    let progress = settings("slack", PreviewMode::Progress);
    assert_eq!(frames(&play(&progress, Script::new().stream("Yes.").finish())), ["Yes."]);
    assert_eq!(
        frames(&play(&progress, Script::new().stream("Yes.").wait(2000).finish())),
        ["Working…", "Yes."]
    );
}

#[test]
fn mattermost_shares_one_post_among_thinking_tools_and_text() {
    let script = Script::new()
        .event(Event::ReasoningDelta { text: "a private thought" })
        .wait(2000)
        .event(tool("search", None, None))
        .wait(2000);
    let run = play(
        &settings("mattermost", PreviewMode::Partial),
        script.stream("Yes").wait(2000).stream(".").finish(),
    );
    assert_eq!(
        (frames(&run), &*run.chat.messages()[0].id),
        (vec!["Thinking…", "🔧 `search`", "Yes", "Yes."], "1")
    );
}

#[test]
fn commands_are_hidden_unless_the_settings_ask_for_them() {
    let mut settings = settings("telegram", PreviewMode::Partial);
    let events = [
        tool("deploy", Some("deploy --token FAKE123"), Some("deploy --token FAKE123")),
        tool("run_shell", Some("cat key"), None),
        tool("read", Some("a.txt"), None),
    ];
    assert_eq!(status(&settings, &events), "🔧 `deploy`\n🔧 `run_shell`\n🔧 `read: a.txt`");
    settings.preview.command_text = CommandText::Raw;
    assert_eq!(
        status(&settings, &events),
        "🔧 `deploy: deploy --token FAKE123`\n🔧 `run_shell: cat key`\n🔧 `read: a.txt`"
    );
}

#[test]
fn there_are_no_tool_lines_when_they_are_hidden_or_no_preview_runs() {
    let mut hidden = settings("telegram", PreviewMode::Partial);
    hidden.preview.tool_progress = false;
    for settings in [hidden, settings("telegram", PreviewMode::Off), blocks(1, 99)] {
        assert_eq!(status(&settings, &[tool("search", None, None)]), "");
    }
}

#[test]
fn a_status_keeps_to_its_label_its_lines_and_their_length() {
    let mut settings = settings("discord", PreviewMode::Progress);
    (settings.preview.labels, settings.preview.max_lines, settings.preview.max_line_chars) =
        (Some(vec!["Busy".into()]), 2, 20);
    let events = [
        tool("a", None, None),
        tool("b", Some("`@everyone`\n\n **x**"), None),
        tool("c", None, None),
        tool("c", None, None),
        tool("react", None, None),
    ];
    assert_eq!(status(&settings, &events), "Busy\n🔧 `b: '@everyone' …`\n🔧 `c`");
    settings.preview.labels = Some(Vec::new());
    assert_eq!(status(&settings, &events[..1]), "🔧 `a`");
}

#[test]
fn a_tool_summary_is_a_message_only_where_no_preview_carries_it() {
    let chat = |settings: &Settings, kind| {
        let run = play(
            settings,
            Script::new().event(Event::Notice { text: "Ran it.", kind }).wait(100).finish(),
        );
        (frames(&run).concat(), run.chat.texts().len())
    };
    assert_eq!(
        chat(&settings("telegram", PreviewMode::Partial), NoticeKind::ToolSummary),
        ("• `Ran it.`".into(), 0)
    );
    assert_eq!(
        chat(&settings("discord", PreviewMode::Off), NoticeKind::ToolSummary),
        ("Ran it.".into(), 1)
    );
    assert_eq!(
        chat(&settings("telegram", PreviewMode::Off), NoticeKind::ToolSummary),
        (String::new(), 0)
    );
    assert_eq!(
        chat(&settings("telegram", PreviewMode::Off), NoticeKind::Approval),
        ("Ran it.".into(), 1)
    );
}

#[test]
fn reasoning_that_was_asked_for_has_a_preview_that_goes_after_the_final() {
    let script = || {
        Script::new()
            .event(Event::ReasoningDelta { text: "First [[reply_to:1]]this, " })
            .wait(2000)
            .stream("<think>then that.</think>")
            .wait(2000)
            .stream("Yes.")
            .finish()
    };
    let (settings, mut context) = (settings("telegram", PreviewMode::Partial), Context::new(1));
    assert_eq!(frames(&play(&settings, script())), ["Yes."]);
    context.reasoning = true;
    let run = play_in(&settings, context, script(), Faults::default());
    assert_eq!(
        (frames(&run)[0], &frames(&run)[2..]),
        ("💭 First this,", &["💭 First this, then that.", "Yes."][..])
    );
    assert!(matches!(
        ops(&run)[..],
        [
            (_, Action::Send { role: Role::Status, silent: true, .. }),
            ..,
            (_, Action::Send { .. }),
            (_, Action::Delete { .. })
        ]
    ));
}

#[test]
fn long_reasoning_shows_its_end() {
    let mut context = Context::new(1);
    context.reasoning = true;
    let text: String = (0..1000).map(|step| format!("step{step} ")).collect();
    let script =
        Script::new().event(Event::ReasoningDelta { text }).wait(2000).stream("Done.").finish();
    for (channel, limit, len) in [("telegram", 4000, 800), ("mattermost", 200, 100)] {
        let mut settings = settings(channel, PreviewMode::Partial);
        settings.text_limit = limit;
        let run = play_in(&settings, context.clone(), script.clone(), Faults::default());
        let shown = frames(&run)[0];
        assert!(shown.ends_with("step999") && shown.len().abs_diff(len) < 20, "{shown}");
    }
}

#[test]
fn a_status_over_the_limit_drops_its_oldest_lines() {
    let mut settings = settings("slack", PreviewMode::Progress);
    (settings.text_limit, settings.preview.labels) = (30, Some(Vec::new()));
    let events = ["first", "second", "third"].map(|name| tool(name, None, None));
    assert_eq!(status(&settings, &events), "🔧 `second`\n🔧 `third`");
}
