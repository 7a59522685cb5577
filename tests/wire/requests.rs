//! Every request that each platform gets.

use std::fmt::Write;

use chatflume::wire::{Address, Step, Wire};
use chatflume::{Action, Dialect, Op, Profile, Role, Settings};

use crate::driver::*;

const TEXT: &str = "**Tom & Jerry** wrote `a < b`.";

fn show(platform: &str, wire: &Wire, actions: Vec<(&str, Action)>) -> String {
    let mut page = String::new();
    for (title, action) in actions {
        let exchange = drive(wire, &action, |request| success(platform, request));
        writeln!(page, "# {title}").unwrap();
        for request in &exchange.requests {
            writeln!(page, "{} {}", request.method(), request.uri()).unwrap();
            for (name, value) in request.headers() {
                writeln!(page, "  {name}: {}", value.to_str().unwrap()).unwrap();
            }
            body_text(request).lines().for_each(|line| writeln!(page, "  | {line}").unwrap());
        }
        writeln!(page, "=> {:?} {}\n", exchange.outcome, exchange.reason.unwrap_or_default())
            .unwrap();
    }
    page.replace(env!("CARGO_PKG_VERSION"), "VERSION")
        .replace('\u{200B}', "<ZWSP>")
        .replace(" \n", "\n")
}

#[test]
fn each_platform() {
    for platform in PLATFORMS {
        let id = id(platform);
        let actions = vec![
            ("send", send(TEXT)),
            ("silent draft, as a reply", send_as("Working", Role::Status, Some(id), false)),
            ("plain", send_as(TEXT, Role::Final, None, true)),
            ("edit of a silent draft", edit(id, "Still working", false)),
            ("last edit", edit(id, TEXT, true)),
            ("delete", delete(id)),
            ("picture by URL", media("https://example.com/a b.PNG?size=2", false)),
            ("document by URL", media("https://example.com/report.pdf", false)),
            ("local picture", media("/srv/out/a \"b\".png", false)),
        ];
        let mut page = show(platform, &wire(platform), actions);

        let mut address = Address::new("42");
        address.thread = Some(id.replace('7', "9"));
        (address.user, address.team) = (Some("U1".into()), Some("T1".into()));
        address.bot = (platform == "msteams").then(|| "28:bot".into());
        let mut actions = vec![
            ("in a thread: typing", Action::Typing),
            ("in a thread: send", send("Hi")),
            ("in a thread: reply", send_as("Hi", Role::Final, Some(id), false)),
            ("in a thread: local voice note", media("C:\\out\\note.ogg", true)),
        ];
        if platform == "msteams" {
            let (message, status) = ("7".into(), "Reading".into());
            actions.extend([
                ("stream: start", stream_start("", Some("Working"))),
                (
                    "stream: status",
                    Action::StreamStatus { op: Op(1), message, status, sequence: Some(2) },
                ),
                ("stream: typing", Action::Typing),
                ("stream: append", Action::StreamAppend(added("", "# Title", 3))),
                ("stream: stop", Action::StreamStop(added("# Title", "\n\n`<b>`", 4))),
            ]);
        } else if platform == "slack" {
            actions.extend([
                ("stream: start", stream_start("**One", None)),
                ("stream: append", Action::StreamAppend(added("**One", "** two", 2))),
                ("stream: stop", Action::StreamStop(added("**One** two", "", 3))),
            ]);
        }
        actions.push(("end of the turn", done()));
        page +=
            &show(platform, &Wire::new(&settings(platform), &account(), address).unwrap(), actions);
        insta::assert_snapshot!(platform, page);
    }
}

#[test]
fn telegram_in_its_other_dialects() {
    let html = Profile { dialect: Dialect::TelegramHtml, ..Profile::telegram() };
    let pages = [html, Profile::telegram_rich()].map(|profile| {
        let actions = vec![
            ("send", send("# Title\n\n| a | b |\n|---|---|\n| 1 | 2 |")),
            ("edit", edit("7", TEXT, true)),
            ("plain", send_as(TEXT, Role::Final, None, true)),
        ];
        show("telegram", &wire_with(&Settings::new(profile)), actions)
    });
    insta::assert_snapshot!("telegram_html_and_rich", pages.concat());
}

#[test]
fn the_public_servers_are_the_default() {
    for (platform, url) in [
        ("telegram", "POST https://api.telegram.org/bot123:<token>/sendMessage "),
        ("discord", "POST https://discord.com/api/v10/channels/42/messages "),
        ("slack", "POST https://slack.com/api/chat.postMessage "),
    ] {
        let account = chatflume::wire::Account::new(TOKEN);
        let wire = Wire::new(&settings(platform), &account, Address::new("42")).unwrap();
        let Step::Call(request, _) = wire.start(&send("Hi")) else { panic!("no request") };
        assert!(format!("{request:?}").starts_with(url), "{request:?}");
    }
}
