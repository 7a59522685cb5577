//! Times chatflume beside its peers and the floor, in one run. `docs/figures.md` has the method.

mod common;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::Command;

use chatflume::sim::check_split;
use chatflume::{
    Block, Chunker, Machine, PreviewMode, Profile, Settings, SplitOptions, TextEvent, Time, Unit,
    split,
};
use common::time;
use text_splitter::{MarkdownSplitter, TextSplitter};

/// With a frame each second, this makes 50 deltas to a frame.
const MS_PER_DELTA: u64 = 20;

fn main() {
    let replies = common::replies();
    let streams: Vec<Vec<&str>> = replies.iter().map(|reply| common::deltas(reply, 4)).collect();
    let long: Vec<&str> = replies
        .iter()
        .map(String::as_str)
        .filter(|reply| Unit::Utf16.count(reply) > 2000)
        .collect();
    let (chunk, message) = (
        SplitOptions::new(1200, Unit::Utf16).unwrap(),
        SplitOptions::new(2000, Unit::Utf16).unwrap(),
    );
    let preview = Settings::new(Profile::telegram());
    let mut blocks = preview.clone();
    (blocks.blocks.enabled, blocks.preview.mode) = (true, PreviewMode::Off);

    // Speed counts only if the output is right.
    for (reply, deltas) in replies.iter().zip(&streams) {
        let mut chunks = Vec::new();
        chunker(&chunk, deltas, |block| chunks.push(String::from(block)));
        check_split(reply, &chunks, &chunk).unwrap();
        check_split(reply, &split(reply, &message), &message).unwrap();
        for settings in [&blocks, &preview] {
            let mut chat = BTreeMap::<u64, String>::new();
            common::turn(settings, deltas, MS_PER_DELTA, |id, text| {
                drop(chat.insert(id.parse().unwrap(), text))
            });
            check_split(reply, &Vec::from_iter(chat.values()), &settings.split_options().unwrap())
                .unwrap();
        }
    }

    let deltas = streams.iter().map(Vec::len).sum::<usize>() as f64;
    let per_delta = |name: &str, work: &dyn Fn(&[&str])| {
        let ns = time(|| streams.iter().for_each(|deltas| work(deltas))) / deltas;
        println!("{name:<22}{ns:>9.1} ns per delta");
        ns
    };
    per_delta("floor", &floor);
    let our_chunker =
        per_delta("Chunker", &|deltas| chunker(&chunk, deltas, |block| drop(black_box(block))));
    let our_turn = per_delta("Turn, blocks", &|deltas| {
        common::turn(&blocks, deltas, MS_PER_DELTA, |_, text| drop(black_box(text)))
    });
    let openclaw =
        openclaw(&replies).inspect(|ns| println!("{:<22}{ns:>9.1} ns per delta", "OpenClaw"));
    let our_preview = per_delta("Turn, partial", &|deltas| {
        common::turn(&preview, deltas, MS_PER_DELTA, |_, text| drop(black_box(text)))
    });
    let mdstream = per_delta("mdstream", &mdstream);

    let bytes = long.iter().map(|reply| reply.len()).sum::<usize>() as f64;
    let per_call = |name: &str, work: &dyn Fn(&str) -> usize| {
        let ns = time(|| long.iter().map(|reply| work(reply)).sum::<usize>());
        println!("{name:<22}{:>9.0} MB/s", bytes / ns * 1e3);
        ns
    };
    let (plain, markdown) = (TextSplitter::new(2000), MarkdownSplitter::new(2000));
    per_call("floor", &|reply| memchr::memchr_iter(b'\n', reply.as_bytes()).map(black_box).sum());
    let our_split = per_call("split", &|reply| black_box(split(reply, &message)).len());
    let plain =
        per_call("TextSplitter", &|reply| black_box(plain.chunks(reply).collect::<Vec<_>>()).len());
    let markdown = per_call("MarkdownSplitter", &|reply| {
        black_box(markdown.chunks(reply).collect::<Vec<_>>()).len()
    });

    if let Some(openclaw) = openclaw {
        println!("ratio chunker/openclaw {:.2}", openclaw / our_chunker);
        println!("ratio turn/openclaw {:.2}", openclaw / our_turn);
    }
    println!("ratio split/text-splitter {:.2}", plain / our_split);
    println!("ratio split/markdown-splitter {:.2}", markdown / our_split);
    println!("ratio preview/mdstream {:.2}", mdstream / our_preview);
}

fn floor(deltas: &[&str]) {
    let mut text = String::new();
    for delta in deltas {
        text.push_str(delta);
        black_box(memchr::memchr(b'\n', delta.as_bytes()));
    }
    black_box(text);
}

fn chunker(options: &SplitOptions, deltas: &[&str], mut emit: impl FnMut(Block)) {
    let mut chunker = Chunker::new(800, options.clone()).unwrap();
    for delta in deltas {
        chunker.handle(Time::ZERO, TextEvent::Delta(delta));
        while let Some(block) = chunker.poll(Time::ZERO) {
            emit(block);
        }
    }
    chunker.handle(Time::ZERO, TextEvent::End);
    std::iter::from_fn(|| chunker.poll(Time::ZERO)).for_each(emit);
}

fn mdstream(deltas: &[&str]) {
    let mut stream = mdstream::MdStream::new(mdstream::Options::default());
    for delta in deltas {
        black_box(stream.append_ref(delta));
    }
    black_box(stream.finalize());
}

/// The nanoseconds per delta that the program named by `OPENCLAW_SPEED` prints for these replies.
fn openclaw(replies: &[String]) -> Option<f64> {
    let program = std::env::var_os("OPENCLAW_SPEED")?;
    let corpus = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("replies.jsonl");
    std::fs::write(
        &corpus,
        replies
            .iter()
            .map(|text| format!("{}\n", serde_json::json!({ "text": text })))
            .collect::<String>(),
    )
    .unwrap();
    let output =
        Command::new(program).arg(corpus).output().expect("OPENCLAW_SPEED names a program");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8_lossy(&output.stdout).trim().parse().expect("it prints a number"))
}
