//! The `chatflume` command. Each subcommand has a module of its own.

mod config;
mod demo;
mod input;
mod mode;
mod run;
mod send;
mod split;

use std::io;
use std::process::ExitCode;

use anyhow::{Context, Result};
use chatflume::Profile;
use clap::Parser;

/// Delivers a streamed LLM reply to a chat platform.
#[derive(Parser)]
#[command(name = "chatflume", version)]
enum Command {
    /// Stream a Markdown reply into a simulated chat, and watch it arrive
    Demo(demo::Args),
    /// Split a Markdown text into messages
    Split(split::Args),
    /// Speak the line protocol: JSON events in, JSON actions out
    Run(run::Args),
    /// Explain, check or migrate an openclaw.json
    Config(config::Args),
    /// Deliver standard input to a real chat as it arrives
    Send(Box<send::Args>),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo(args) => demo::main(&args),
        Command::Split(args) => split::main(&args),
        Command::Run(args) => run::main(&args),
        Command::Config(args) => config::main(&args),
        Command::Send(args) => match send::main(&args) {
            Ok(status) => return status,
            Err(error) => Err(error),
        },
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads the output has seen enough, as `head` does.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("chatflume: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// The built-in profile of a channel.
fn profile(channel: &str) -> Result<Profile> {
    Profile::named(channel).with_context(|| {
        format!("there is no channel {channel:?}; use one of {}", Profile::NAMES.join(", "))
    })
}
