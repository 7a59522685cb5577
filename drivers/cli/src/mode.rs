//! The `--mode` flag.

use chatflume::{PreviewMode, Settings};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Mode {
    /// Ordinary messages, posted as their text is finished
    Blocks,
    /// One message, kept up to date
    Partial,
    /// One message, which grows in steps
    Block,
    /// A status until the answer is complete
    Progress,
    /// Nothing until the answer is complete
    Off,
}

impl Mode {
    pub fn apply(self, settings: &mut Settings) {
        (settings.blocks.enabled, settings.preview.mode) = match self {
            Self::Blocks => (true, PreviewMode::Off),
            Self::Partial => (false, PreviewMode::Partial),
            Self::Block => (false, PreviewMode::Block),
            Self::Progress => (false, PreviewMode::Progress),
            Self::Off => (false, PreviewMode::Off),
        };
    }
}
