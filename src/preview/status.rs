//! The one renderer of tool progress and reasoning, for every channel.

use alloc::collections::VecDeque;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use crate::{CommandText, PreviewMode, PreviewSettings, SplitOptions, Tool, ToolState, split};

/// How much of the latest reasoning is shown, in bytes.
const REASONING_TAIL: usize = 800;
/// Tools whose `detail` is taken to be a command.
const SHELLS: [&str; 9] =
    ["bash", "cmd", "command", "exec", "powershell", "sh", "shell", "terminal", "zsh"];
/// Tools that only talk in the chat, which is no work to report.
const CHAT_TOOLS: [&str; 7] =
    ["message", "messages", "react", "reaction", "reply", "send", "typing"];

#[derive(Clone, Debug)]
pub(super) struct Status {
    label: Option<String>,
    shows_tools: bool,
    command_text: CommandText,
    max_lines: usize,
    max_line_chars: usize,
    lines: VecDeque<Line>,
    reasoning: String,
}

#[derive(Clone, Debug)]
struct Line {
    tool: Option<String>,
    icon: char,
    text: String,
}

impl Status {
    pub fn new(settings: &PreviewSettings, seed: u64) -> Self {
        let label = match settings.labels.as_deref() {
            None => (settings.mode == PreviewMode::Progress).then(|| "Working…".into()),
            Some([]) => None,
            Some(labels) => Some(
                labels[fastrand::Rng::with_seed(seed).u64(..labels.len() as u64) as usize].clone(),
            ),
        };
        Self {
            label: label.filter(|label| !label.trim().is_empty()),
            shows_tools: settings.tool_progress,
            command_text: settings.command_text,
            max_lines: settings.max_lines,
            max_line_chars: settings.max_line_chars,
            lines: VecDeque::new(),
            reasoning: String::new(),
        }
    }

    /// Adds or updates the line of a tool call. Returns whether there is one.
    pub fn tool(&mut self, tool: &Tool<&str>) -> bool {
        if !self.shows_tools || CHAT_TOOLS.iter().any(|name| name.eq_ignore_ascii_case(tool.name)) {
            return false;
        }
        let icon = match tool.state {
            ToolState::Started => '🔧',
            ToolState::Done => '✅',
            ToolState::Failed => '❌',
        };
        if let Some(line) = self
            .lines
            .iter_mut()
            .rfind(|line| line.tool.as_deref() == Some(tool.id))
            .filter(|_| tool.state != ToolState::Started)
        {
            line.icon = icon;
            return true;
        }
        // The call's line has made way for the answer, and does not come back.
        if tool.state == ToolState::Done {
            return false;
        }
        let is_shell = tool
            .name
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| SHELLS.iter().any(|shell| shell.eq_ignore_ascii_case(word)));
        let detail = match self.command_text {
            CommandText::Raw => tool.command.or(tool.detail),
            CommandText::Status => tool.detail.filter(|_| !is_shell && tool.command.is_none()),
        };
        let detail = detail.filter(|detail| !detail.trim().is_empty());
        self.push(
            Some(tool.id),
            icon,
            &[tool.name, if detail.is_some() { ": " } else { "" }, detail.unwrap_or("")],
        );
        true
    }

    /// Adds a line that is no tool's own. Returns whether it will be shown.
    pub fn note(&mut self, text: &str) -> bool {
        if self.shows_tools {
            self.push(None, '•', &[text]);
        }
        self.shows_tools
    }

    fn push(&mut self, tool: Option<&str>, icon: char, parts: &[&str]) {
        // The icon, its space and two backticks count too.
        let room = self.max_line_chars.saturating_sub(4).max(1);
        let mut after_space = true;
        let chars = parts.iter().flat_map(|part| part.chars()).map(|c| match c {
            '`' => '\'',
            _ if c.is_whitespace() || c.is_control() => ' ',
            _ => c,
        });
        let mut text: Vec<char> = chars
            .filter(|&c| !core::mem::replace(&mut after_space, c == ' ') || c != ' ')
            .take(room + 1)
            .collect();
        if text.len() > room {
            text.splice(room - 1.., ['…']);
        }
        let text: String = text.into_iter().collect::<String>().trim_end().into();
        self.lines.pop_back_if(|last| last.text == text);
        if self.lines.len() == self.max_lines {
            self.lines.pop_front();
        }
        self.lines.push_back(Line { tool: tool.map(String::from), icon, text });
    }

    pub fn reason(&mut self, text: &str) {
        self.reasoning.push_str(text);
        if self.reasoning.len() > 2 * REASONING_TAIL {
            self.reasoning
                .drain(..self.reasoning.floor_char_boundary(self.reasoning.len() - REASONING_TAIL));
        }
    }

    pub fn clear_lines(&mut self) {
        self.lines.clear();
    }

    /// The label and the lines, or else `idle`, with as much as fits in one message.
    pub fn render(
        &self,
        idle: Option<&str>,
        with_reasoning: bool,
        options: &SplitOptions,
    ) -> Option<String> {
        // Inline code keeps a tool's words from being read as markup or as a mention.
        let lines = self.lines.iter().map(|line| {
            if line.text.is_empty() {
                line.icon.into()
            } else {
                format!("{} `{}`", line.icon, line.text)
            }
        });
        let mut lines: VecDeque<String> = self
            .render_reasoning(options)
            .filter(|_| with_reasoning)
            .into_iter()
            .chain(lines)
            .collect();
        let label = self.label.as_deref().or(idle.filter(|_| lines.is_empty()));
        loop {
            let status = label
                .into_iter()
                .chain(lines.iter().map(String::as_str))
                .collect::<Vec<_>>()
                .join("\n");
            if lines.len() <= 1 || options.fits(&status) {
                return split(&status, &options.clone().mode(crate::ChunkMode::Length))
                    .into_iter()
                    .next()
                    .map(String::from);
            }
            lines.pop_front();
        }
    }

    /// The end of the reasoning, as one paragraph.
    pub fn render_reasoning(&self, options: &SplitOptions) -> Option<String> {
        let room = REASONING_TAIL.min(options.max / 2);
        let from = self.reasoning.ceil_char_boundary(self.reasoning.len().saturating_sub(room));
        let words: Vec<&str> = self.reasoning[from..].split_whitespace().collect();
        let text = format!("💭 {}{}", if from > 0 { "…" } else { "" }, words.join(" "));
        split(&text, options).into_iter().next().filter(|_| !words.is_empty()).map(String::from)
    }
}
