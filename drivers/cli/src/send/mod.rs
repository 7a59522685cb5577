//! `chatflume send`: standard input, delivered to a real chat as it arrives.

mod args;
mod source;

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use chatflume::Event;
use chatflume::wire::Wire;
use chatflume_client::{Client, Delivery, Ending};

pub use self::args::Args;

const UNDELIVERED: u8 = 1;
const INPUT_BROKE_OFF: u8 = 3;
/// What a shell reports for SIGINT.
const INTERRUPTED: u8 = 130;

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn main(args: &Args) -> Result<ExitCode> {
    let (settings, account, target) = (args.settings()?, args.account()?, args.target()?);
    let client = Client::blocking(settings.clone(), account.clone())?;
    if let Some(path) = &args.record {
        // A reply that cannot begin must not cost an earlier trace.
        Wire::new(&settings, &account, target.address.clone())?;
        client.record(recorder(path)?);
    }
    let reply = client.start(target)?;
    let abort = reply.aborter();
    // The first signal lets the chat be tidied, and the second does not wait for that.
    ctrlc::set_handler(move || {
        if IS_INTERRUPTED.swap(true, Ordering::SeqCst) {
            process::exit(INTERRUPTED.into());
        }
        abort();
    })?;
    let delivery = futures::executor::block_on(reply.deliver(source::items(args.format())));

    // The status tells of the chat, whether or not anybody still reads the output.
    _ = io::stdout().write_all(delivery.report.undelivered.as_bytes());
    _ = io::stdout().flush();
    let complaint = delivery.ending.as_ref().and_then(complaint);
    for remark in complaint.iter().chain(&remarks(&delivery)) {
        _ = writeln!(io::stderr(), "chatflume: {}", remark.replace(char::is_control, " "));
    }
    Ok(match () {
        () if IS_INTERRUPTED.load(Ordering::SeqCst) => INTERRUPTED.into(),
        () if !delivery.report.delivered => UNDELIVERED.into(),
        () if complaint.is_some() => INPUT_BROKE_OFF.into(),
        () => ExitCode::SUCCESS,
    })
}

/// Each line is written at once, so that a trace survives a crash. A full disk does not stop the
/// reply.
fn recorder(path: &Path) -> Result<impl FnMut(&str) + use<>> {
    let file = create_private(path).with_context(|| format!("cannot write {}", path.display()))?;
    let mut file = Some(file);
    Ok(move |line: &str| {
        let written = file.as_mut().map(|file| file.write_all(format!("{line}\n").as_bytes()));
        if let Some(Err(error)) = written {
            _ = writeln!(io::stderr(), "chatflume: the trace is incomplete: {error}");
            file = None;
        }
    })
}

/// A trace holds hidden reasoning, so only its owner may read it.
#[cfg(unix)]
fn create_private(path: &Path) -> io::Result<File> {
    use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};

    let file = File::options().write(true).create(true).truncate(false).mode(0o600).open(path)?;
    // A terminal or a pipe is left as it is.
    if file.metadata()?.is_file() {
        file.set_permissions(PermissionsExt::from_mode(0o600))?;
        file.set_len(0)?;
    }
    Ok(file)
}

#[cfg(not(unix))]
fn create_private(path: &Path) -> io::Result<File> {
    File::create(path)
}

/// Why the answer is incomplete, if it is. Unlike the chat, the terminal gets the provider's own
/// words.
fn complaint(ending: &Ending) -> Option<String> {
    match (ending, ending.finish()) {
        (Ending::Failed(words), _) => Some(format!("the input broke off: {words}")),
        (_, Event::Finish(finish)) => finish.error,
        _ => None,
    }
}

/// All that keeps the chat from holding exactly the reply.
fn remarks(Delivery { report, failures, .. }: &Delivery) -> Vec<String> {
    let mut remarks = Vec::new();
    if !report.delivered {
        let calls = failures.iter().filter(|failure| failure.op.is_some());
        remarks.extend(calls.map(|failure| format!("a call failed: {}", failure.reason)));
        remarks.dedup();
    }
    let lists = [
        (&report.undelivered_media, "this attachment was not delivered"),
        (&report.refused_media, "this is neither a public https URL nor under a --media-root"),
        (&report.leftover, "this draft could not be removed"),
    ];
    for (list, words) in lists {
        remarks.extend(list.iter().map(|item| format!("{words}: {item}")));
    }
    let counts = [
        (report.uncertain.into(), "messages that may be in the chat twice"),
        (report.refused_bytes, "bytes dropped past the limit on a reply's size"),
        (report.undelivered.len() as u64, "bytes not delivered, and written to standard output"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    remarks.extend(counts.map(|(count, words)| format!("{words}: {count}")));
    remarks
}
