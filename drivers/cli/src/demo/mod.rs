//! `chatflume demo`

mod screen;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::Result;
use chatflume::sim::{Fault, Faults, Script, Simulation};
use chatflume::{Context, Layer, Settings};

use crate::input;
use crate::mode::Mode;

#[derive(clap::Args)]
pub struct Args {
    /// The reply, in Markdown; `-` reads standard input [default: a built-in one]
    file: Option<PathBuf>,
    /// The channel to imitate
    #[arg(long, default_value = "telegram")]
    channel: String,
    /// How the reply is delivered [default: the channel's preview if it has one on, else blocks]
    #[arg(long, value_enum)]
    mode: Option<Mode>,
    /// How many calls in a hundred go wrong
    #[arg(long, value_name = "PERCENT", default_value_t = 0, default_missing_value = "30", num_args = 0..=1, value_parser = clap::value_parser!(u8).range(..=100))]
    faults: u8,
    /// Decides which calls those are
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The longest message [default: the channel's]
    #[arg(long, value_name = "N")]
    max: Option<usize>,
    /// Answer in a thread, where Slack streams natively
    #[arg(long)]
    thread: bool,
    /// Print the calls above the finished chat
    #[arg(long)]
    calls: bool,
}

pub fn main(args: &Args) -> Result<()> {
    let script = match &args.file {
        Some(file) => Script::new().pace(4, 20).stream(&input::read(Some(file))?),
        None => Script::new()
            .pace(4, 35)
            .tool("search", Some("retry with backoff"), 1800)
            .stream(include_str!("reply.md")),
    };
    let mut context = Context::new(args.seed);
    context.thread = args.thread;
    let settings = settings(args, &context)?;
    let layer = match settings.layer(&context) {
        Layer::Blocks => "block streaming".into(),
        Layer::Preview => format!("{:?} preview", settings.preview.mode).to_lowercase(),
        Layer::Final => "final only".into(),
    };
    let title = format!("{} · {layer} · simulated", settings.profile.name);
    let faults = Faults::random(args.seed, args.faults, &Fault::SURVIVABLE);
    let mut simulation = Simulation::new(settings, context, script.finish())?.faults(faults);
    if io::stdout().is_terminal() {
        screen::play(&title, &mut simulation)?;
    }
    let run = simulation.run();

    let mut out = io::stdout().lock();
    writeln!(out, "{title}\n")?;
    if args.calls {
        writeln!(out, "{run}")?;
    } else {
        write!(out, "{}", run.chat)?;
        run.report.iter().try_for_each(|report| writeln!(out, "{report}"))?;
    }
    Ok(())
}

fn settings(args: &Args, context: &Context) -> Result<Settings> {
    let mut settings = Settings::new(crate::profile(&args.channel)?);
    settings.text_limit = args.max.unwrap_or(settings.text_limit);
    let has_preview = settings.layer(context) == Layer::Preview;
    args.mode
        .unwrap_or(if has_preview { Mode::Partial } else { Mode::Blocks })
        .apply(&mut settings);
    // Small blocks, so that a short reply shows several.
    settings.blocks.chunk = settings.preview.chunk;
    settings.blocks.coalesce.min_chars = None;
    Ok(settings)
}
