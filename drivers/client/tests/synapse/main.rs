//! Replies to a real Matrix server. `.ci/synapse` starts one and runs these.

mod room;
#[path = "../mock/server.rs"]
#[allow(dead_code, reason = "a proxy makes no responses of its own")]
mod server;

use std::fs;
use std::sync::RwLock;
use std::sync::atomic::{AtomicU32, Ordering};

use chatflume::{Outcome, PreviewMode};
use chatflume_client::{Account, Client, Delivery, Event, Profile, Settings, Target};

use self::room::Room;

/// A test that kills the server has it to itself.
static SERVER: RwLock<()> = RwLock::new(());

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Preview,
    Blocks,
}

/// Small messages at a quick pace, so that a short reply takes many calls.
fn settings(mode: Mode) -> Settings {
    let mut settings = Settings::new(Profile::matrix());
    settings.text_limit = 300;
    settings.profile.preview.as_mut().unwrap().interval_ms = 100;
    match mode {
        Mode::Preview => settings.preview.mode = PreviewMode::Partial,
        Mode::Blocks => settings.blocks.enabled = true,
    }
    (settings.blocks.chunk.min_chars, settings.blocks.chunk.max_chars) = (20, 300);
    settings.blocks.coalesce.idle_ms = 10;
    settings
}

/// Writes `count` paragraphs, each once the reader has seen the one before, and then attaches a
/// file. Checks that the reader is left with exactly that. `before` is told of each paragraph
/// first.
fn read_back(mode: Mode, url: &str, count: usize, before: impl Fn(usize)) -> Delivery {
    let (room, root) = (Room::new(), tempfile::tempdir().unwrap());
    let file: Vec<u8> = (0..100_000).map(|_| fastrand::u8(..)).collect();
    fs::write(root.path().join("größe 1.bin"), &file).unwrap();
    let mut to = Target::from(room.id.as_str());
    to.context.media_roots.push(root.path().display().to_string());

    // Previews go over reqwest, and blocks over ureq.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let _inside = runtime.enter();
    let new = if mode == Mode::Preview { Client::tokio } else { Client::blocking };
    let client = new(settings(mode), Account::new(&room.bot).base_url(url)).unwrap();

    let reply = client.start(to).unwrap();
    let paragraph =
        |n| format!("Part {n} says that 日本語, 🦀 and \"a < b\" all arrive as written.");
    for n in 0..count {
        before(n);
        reply.push(paragraph(n) + "\n\n");
        reply.push(Event::TextEnd);
        room.until_shown(&format!("Part {n} "));
    }
    let delivery = reply.deliver_blocking(["MEDIA: \"./größe 1.bin\""]);
    let report = &delivery.report;
    assert!(
        report.delivered && report.uncertain == 0 && report.leftover.is_empty(),
        "{delivery:?}"
    );

    let messages = room.messages();
    let (attachment, texts) = messages.split_last().unwrap();
    let bodies: Vec<&str> = texts.iter().map(|it| it["body"].as_str().unwrap()).collect();
    assert_eq!(bodies.join("\n\n"), (0..count).map(paragraph).collect::<Vec<_>>().join("\n\n"));
    assert!(attachment["body"] == "größe 1.bin" && room.download(attachment) == file);
    assert!(
        messages.iter().all(|it| it.get("org.matrix.msc4357.live").is_none()),
        "a draft is left"
    );
    assert_eq!(report.messages.len(), messages.len());
    assert_eq!(room.events().len() > messages.len(), mode == Mode::Preview, "only previews edit");
    delivery
}

fn count(delivery: &Delivery, is_it: fn(&Outcome) -> bool) -> usize {
    delivery.failures.iter().filter(|it| it.op.is_some() && is_it(&it.outcome)).count()
}

/// The default is a burst of 10 events, and then one in 5 seconds.
fn rate_limited(mode: Mode) {
    let _shared = SERVER.read();
    let delivery = read_back(mode, &room::url(), 13, |_| {});
    assert!(
        count(&delivery, |it| matches!(it, Outcome::RateLimited { retry_after_ms: Some(_) })) > 0
    );
}

/// Synapse carries out every request, and the client hears of only every other send, edit and
/// upload.
fn responses_dropped(mode: Mode) {
    let _shared = SERVER.read();
    let [sends, uploads] = [(); 2].map(|()| AtomicU32::new(0));
    let proxy = server::serve(move |request| {
        let counter = match request.uri().path() {
            path if path.contains("/send/") => Some(&sends),
            path => path.ends_with("/upload").then_some(&uploads),
        };
        let is_lost = |seen: &AtomicU32| seen.fetch_add(1, Ordering::SeqCst).is_multiple_of(2);
        room::forward(request)
            .filter(|reply| reply.status() != 200 || !counter.is_some_and(is_lost))
    });
    let delivery = read_back(mode, &proxy, 5, |_| {});
    assert!(count(&delivery, |it| *it == Outcome::Unknown) >= 4, "{delivery:?}");
    assert_eq!(count(&delivery, |it| *it == Outcome::NotSent), 1, "the upload: {delivery:?}");
}

fn restarted(mode: Mode) {
    let _alone = SERVER.write();
    let delivery = read_back(mode, &room::url(), 5, |n| {
        if n == 2 {
            room::crash();
        }
    });
    assert!(count(&delivery, |it| *it == Outcome::NotSent) > 0, "{delivery:?}");
}

/// The server dies after it has stored a message and before the client has heard so.
fn restarted_in_doubt(mode: Mode) {
    let (_alone, sends) = (SERVER.write(), AtomicU32::new(0));
    let proxy = server::serve(move |request| {
        let is_last =
            request.uri().path().contains("/send/") && sends.fetch_add(1, Ordering::SeqCst) == 0;
        let response = room::forward(request);
        if is_last {
            room::crash();
        }
        response.filter(|_| !is_last)
    });
    let delivery = read_back(mode, &proxy, 3, |_| {});
    assert!(count(&delivery, |it| *it == Outcome::Unknown) > 0, "{delivery:?}");
}

fn pings(mode: Mode) {
    let _shared = SERVER.read();
    // With `mass_mentions`, the same reply shows that a ping would be noticed.
    for (mass_mentions, pings) in [(false, 0), (true, 1)] {
        let (room, mut settings) = (Room::new(), settings(mode));
        settings.mass_mentions = mass_mentions;
        let client = Client::blocking(settings, Account::new(&room.bot).base_url(room::url()));
        let reply = client.unwrap().start(room.id.as_str()).unwrap();
        reply.push("Wake up, @room and read what the model has to say.\n\n");
        reply.push(Event::TextEnd);
        room.until_shown("Wake up");
        assert!(reply.deliver_blocking(["That is all."]).report.delivered);
        assert_eq!(room.highlights(), pings, "{:#?}", room.events());
    }
}

macro_rules! in_both_modes {
    ($($scenario:ident),*) => {$(
        mod $scenario {
            #[test]
            #[ignore = "needs Synapse"]
            fn preview() {
                super::$scenario(super::Mode::Preview);
            }

            #[test]
            #[ignore = "needs Synapse"]
            fn blocks() {
                super::$scenario(super::Mode::Blocks);
            }
        }
    )*};
}

in_both_modes!(rate_limited, responses_dropped, restarted, restarted_in_doubt, pings);
