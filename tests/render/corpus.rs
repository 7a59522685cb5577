//! Whole replies in every dialect: nothing is over the limit, and no code is altered.

use chatflume::render::{EntityKind, Rendered, Renderer};
use chatflume::{Dialect, Tables};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::common::{prose, seeds};
use crate::{covered, dialects, messages, settings};

#[test]
fn generated_replies() {
    let awkward = [include_str!("sample.md"), "~~~\n```\n\ta\n```\n~~~"].map(String::from);
    check(&seeds(40).map(|seed| prose::reply(seed, 6000)).chain(awkward).collect::<Vec<_>>());
}

#[test]
#[ignore = "reads the JSON Lines file that CHATFLUME_CORPUS names"]
fn real_replies() {
    check(&corpus());
}

fn corpus() -> Vec<String> {
    let path = std::env::var("CHATFLUME_CORPUS").expect("CHATFLUME_CORPUS names no file");
    let text = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["text"].as_str().unwrap().into()
    };
    std::fs::read_to_string(path).unwrap().lines().map(text).collect()
}

fn check(replies: &[String]) {
    for dialect in dialects() {
        let settings = settings(dialect);
        let (mut count, mut pieces, mut adapted) = (0, 0, 0);
        for (markdown, rendered) in replies.iter().flat_map(|reply| messages(&settings, reply)) {
            let size = settings.profile.unit.count(&rendered.text);
            assert!((1..=settings.text_limit).contains(&size), "{dialect:?} {size}: {markdown}");
            let arrived = code_holders(dialect, &rendered);
            for code in read(&markdown).code {
                let code = code.trim_start_matches('\n').trim_end();
                let is_exact = arrived.iter().any(|holder| holder.contains(code));
                assert!(
                    is_exact || is_adapted(dialect, code, &arrived),
                    "{dialect:?} altered {code:?} in\n{markdown}\n\nto\n\n{}",
                    rendered.text
                );
                (pieces, adapted) = (pieces + 1, adapted + usize::from(!is_exact));
            }
            if matches!(dialect, Dialect::Mattermost | Dialect::TelegramRich) {
                reads_the_same(&markdown, &rendered);
            }
            count += 1;
        }
        println!("{dialect:?}: {count} messages, {pieces} pieces of code, {adapted} adapted");
        assert!(pieces > 0);
    }
}

/// The texts in which the reader sees the message's code.
fn code_holders(dialect: Dialect, rendered: &Rendered) -> Vec<String> {
    match dialect {
        Dialect::Telegram | Dialect::TelegramHtml | Dialect::Signal => {
            let holds = |kind: &_| {
                matches!(
                    kind,
                    EntityKind::Code | EntityKind::Pre { .. } | EntityKind::TextLink { .. }
                )
            };
            let entities = rendered.entities.iter().filter(|entity| holds(&entity.kind));
            entities.map(|entity| covered(rendered, entity)).collect()
        }
        Dialect::Mattermost | Dialect::Teams | Dialect::TelegramRich => read(&rendered.text).code,
        Dialect::Matrix => vec![without_tags(rendered.html.as_ref().unwrap())],
        Dialect::Slack => vec![unescaped(&rendered.text)],
        _ => vec![rendered.text.clone()],
    }
}

/// The two changes that platforms force: tabs on Telegram, and backticks where fences cannot nest.
fn is_adapted(dialect: Dialect, code: &str, arrived: &[String]) -> bool {
    let (cause, ignored): (_, &[char]) = match dialect {
        Dialect::Telegram | Dialect::TelegramHtml => ("\t", &['\t', ' ']),
        Dialect::Discord | Dialect::Slack | Dialect::WhatsApp => ("```", &['\u{200B}']),
        _ => return false,
    };
    let rest = code.replace(ignored, "");
    code.contains(cause) && arrived.iter().any(|holder| holder.replace(ignored, "").contains(&rest))
}

/// A Markdown parser finds the same characters in the escaped form as HTML shows.
fn reads_the_same(markdown: &str, rendered: &Rendered) {
    let matrix = Renderer::new(Dialect::Matrix).tables(Tables::Native).render(markdown);
    let ink = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\u{200B}', "");
    if let Some(html) = matrix.html {
        assert_eq!(ink(&read(&rendered.text).all), ink(&without_tags(&html)), "{}", rendered.text);
    }
}

fn unescaped(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

fn without_tags(html: &str) -> String {
    unescaped(&html.split(['<', '>']).step_by(2).collect::<String>())
}

#[derive(Default)]
pub struct Reading {
    code: Vec<String>,
    /// The text outside code, with a line end wherever something else is.
    pub prose: String,
    all: String,
}

/// What pulldown-cmark finds, if it takes no `<` for HTML.
pub fn read(markdown: &str) -> Reading {
    let (mut reading, mut in_code) = (Reading::default(), false);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for event in Parser::new_ext(&markdown.replace('<', "‹"), options) {
        if let Event::Text(text) | Event::Code(text) = &event {
            reading.all += &text.replace('‹', "<");
        }
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                in_code = true;
                reading.code.push(String::new());
            }
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(text) if in_code => {
                *reading.code.last_mut().unwrap() += &text.replace('‹', "<")
            }
            Event::Code(code) => reading.code.push(code.replace('‹', "<")),
            Event::Text(text) => reading.prose += &text,
            _ => reading.prose.push('\n'),
        }
    }
    reading.code.retain(|code| !code.trim().is_empty());
    reading
}
