//! Draws a simulation in the terminal, in real time.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use chatflume::sim::{Run, Simulation};
use crossterm::style::Stylize;
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, queue};

/// How many of the latest calls are shown under the chat.
const CALLS: usize = 5;
/// Longer waits, such as time-outs, are cut short.
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// Plays `simulation` to its end, and leaves the screen as it found it.
///
/// It draws in place and sets no terminal mode, so there is nothing to restore after Ctrl-C.
pub fn play(title: &str, simulation: &mut Simulation) -> io::Result<()> {
    let (mut out, mut drawn, mut calls) = (io::BufWriter::new(io::stdout().lock()), 0, 0);
    let (mut wake, mut last) = (Instant::now(), chatflume::Time::ZERO);
    while let Some(next) = simulation.next_time() {
        wake += Duration::from_millis(next - last).min(LONGEST_PAUSE);
        last = next;
        std::thread::sleep(wake.saturating_duration_since(Instant::now()));
        simulation.step();
        if std::mem::replace(&mut calls, simulation.so_far().calls.len()) < calls {
            erase(&mut out, drawn)?;
            drawn = draw(&mut out, title, simulation.so_far())?;
            out.flush()?;
        }
    }
    erase(&mut out, drawn)?;
    out.flush()
}

fn erase(out: &mut impl Write, rows: u16) -> io::Result<()> {
    if rows > 0 {
        queue!(out, cursor::MoveToPreviousLine(rows), Clear(ClearType::FromCursorDown))
    } else {
        Ok(())
    }
}

/// Draws the end of the chat and the latest calls, and returns how many rows that took.
fn draw(out: &mut impl Write, title: &str, run: &Run) -> io::Result<u16> {
    let height = terminal::size()
        .ok()
        .filter(|&(_, rows)| rows > 0)
        .map_or(24, |(_, rows)| usize::from(rows));
    let chat = run.chat.to_string();
    let chat: Vec<&str> = chat.lines().collect();
    let chat = &chat[chat.len().saturating_sub(height.saturating_sub(CALLS + 4))..];
    let calls = &run.calls[run.calls.len().saturating_sub(CALLS)..];

    // Long lines are clipped, so that each takes one row.
    queue!(out, terminal::DisableLineWrap)?;
    writeln!(out, "{}\n", title.bold())?;
    for line in chat {
        let (frame, text) =
            line.split_at(if line.starts_with('│') { '│'.len_utf8() } else { line.len() });
        writeln!(out, "{}{text}", frame.dark_cyan())?;
    }
    writeln!(out)?;
    for call in calls {
        let line = call.to_string();
        writeln!(
            out,
            "{}",
            if call.fault.is_some() { line.dark_yellow() } else { line.dark_grey() }
        )?;
    }
    queue!(out, terminal::EnableLineWrap)?;
    Ok((chat.len() + calls.len() + 3) as u16)
}
