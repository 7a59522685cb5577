//! `chatflume config`

mod disk;
mod show;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use chatflume::openclaw::{Config, FindingKind, migrate_files};

use self::disk::Disk;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the settings in effect, where each came from, and which layer delivers a turn
    Show(show::Args),
    /// Find keys that do nothing, or not what they seem to. Fails if there are any
    Check {
        /// An openclaw.json, or - for standard input
        file: PathBuf,
    },
    /// List how older keys become current ones, and with --write rewrite them
    Migrate {
        /// An openclaw.json
        file: PathBuf,
        /// Replace the file, and keep the old one as FILE.bak
        #[arg(long)]
        write: bool,
    },
}

pub fn main(args: &Args) -> Result<()> {
    match &args.command {
        Command::Show(args) => show::main(args),
        Command::Check { file } => check(file),
        Command::Migrate { file, write } => migrate(file, *write),
    }
}

pub fn load(path: &Path) -> Result<Config> {
    let (mut disk, file) = Disk::open(path)?;
    Ok(Config::load(&file, &mut disk)?)
}

fn check(path: &Path) -> Result<()> {
    let (findings, mut out) = (load(path)?.check(), io::stdout().lock());
    findings.iter().try_for_each(|finding| writeln!(out, "{finding}"))?;
    let problems = findings.iter().filter(|it| it.kind != FindingKind::OlderKey).count();
    if problems < findings.len() {
        writeln!(out, "Older keys still work; `chatflume config migrate` rewrites them.")?;
    }
    ensure!(problems == 0, "{problems} problem{} found", if problems == 1 { "" } else { "s" });
    Ok(writeln!(out, "No problems found.")?)
}

/// The new text is never printed, since it holds tokens.
fn migrate(path: &Path, write: bool) -> Result<()> {
    ensure!(
        !write || path.as_os_str() != "-",
        "--write cannot replace standard input; name the file"
    );
    let (mut disk, file) = Disk::open(path)?;
    let migration = migrate_files(&file, &mut disk)?;
    // Before any output, so that a reader who stops early does not stop the work.
    let backups = if write { disk.replace(&migration.files)? } else { Vec::new() };
    let mut out = io::stdout().lock();
    migration.changes.iter().try_for_each(|change| writeln!(out, "{change}"))?;
    for (file, backup) in migration.files.iter().zip(backups) {
        writeln!(out, "Rewrote {}; the old text is in {}.", file.name, backup.display())?;
    }
    if migration.changes.is_empty() {
        writeln!(out, "No older keys; nothing to change.")?;
    } else if !write {
        writeln!(out, "Nothing was written; add --write to make these changes.")?;
    }
    Ok(())
}
