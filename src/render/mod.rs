//! Turns Markdown into the form that a platform takes, and measures it for the splitter.
//!
//! ```
//! use std::sync::Arc;
//!
//! use chatflume::render::Renderer;
//! use chatflume::{Profile, Settings, split};
//!
//! let settings = Settings::new(Profile::slack());
//! let renderer = Renderer::for_settings(&settings);
//! let options = settings.split_options()?.measure(Arc::new(renderer.clone()));
//!
//! for message in split("**Tom & Jerry** are [here](https://example.com).", &options) {
//!     let rendered = renderer.render(&message);
//!     assert_eq!(rendered.text, "*Tom &amp; Jerry* are <https://example.com|here>.");
//! }
//! # Ok::<(), chatflume::SettingsError>(())
//! ```
//!
//! A text is parsed once, into a flat list of nodes. One writer serves every dialect that is made
//! of lines, and reads what differs from a table; another writes HTML. Time is linear in the text.

mod caps;
mod code;
mod escape;
mod html;
mod links;
mod list;
mod mask;
mod mentions;
mod node;
mod page;
mod read;
mod rendered;
mod syntax;
mod table;
mod write;

use std::borrow::Cow;
use std::vec::Vec;

use self::node::Node;
pub use self::rendered::{Entity, EntityKind, Rendered};
use self::syntax::Syntax;
use crate::{Dialect, Measure, Settings, Tables, Unit};

/// Splits what a platform would read as markup or a mention, and takes no room on the screen.
const ZERO_WIDTH_SPACE: char = '\u{200B}';

/// Writes Markdown in one platform's dialect.
///
/// It is also the [`Measure`] that keeps each message within the platform's limits once rendered.
#[derive(Clone, Debug)]
pub struct Renderer {
    dialect: Dialect,
    tables: Tables,
    mass_mentions: bool,
    unit: Unit,
    max_len: usize,
}

impl Renderer {
    /// A renderer with the defaults, the unit and the limit of the platform that speaks `dialect`.
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, ..Self::for_settings(&Settings::new((Syntax::of(dialect).profile)())) }
    }

    /// The renderer for a turn with these settings.
    pub fn for_settings(settings: &Settings) -> Self {
        Self {
            dialect: settings.profile.dialect,
            tables: settings.tables,
            mass_mentions: settings.mass_mentions,
            unit: settings.profile.unit,
            max_len: settings.profile.max_len,
        }
    }

    /// Sets how a table is shown.
    #[must_use]
    pub fn tables(self, tables: Tables) -> Self {
        Self { tables, ..self }
    }

    /// Renders one message. The result is blank only if `markdown` is.
    pub fn render(&self, markdown: &str) -> Rendered {
        self.parse_and_render(&with_line_feeds(markdown)).0
    }

    /// Shows `text` as it stands, markers and all: the form for an action that is `plain`.
    ///
    /// The measure does not count its escapes.
    pub fn verbatim(&self, text: &str) -> Rendered {
        self.write(&mut read::lines(&with_line_feeds(text)))
    }

    /// The form of `new`, which a native stream adds to `before`, the Markdown that it holds so
    /// far.
    ///
    /// A stream cannot take text back, and what a marker means depends on what follows it. So
    /// streams carry Markdown, which the platform reads itself, and only mass mentions are defused.
    /// The results for the parts of a text add up to the result for the whole, wherever it is cut.
    pub fn streamed(&self, before: &str, new: &str) -> Rendered {
        let text = match self.mass_mentions {
            true => new.into(),
            false => self.syntax().mentions.defuse_stream(before, new),
        };
        Rendered { text, ..Rendered::default() }
    }

    fn syntax(&self) -> &'static Syntax {
        Syntax::of(self.dialect)
    }

    fn parse_and_render<'a>(&self, markdown: &'a str) -> (Rendered, Vec<Node<'a>>) {
        // Where the platform reads pipes as a table, a table left as it was written is a native
        // one.
        let has_tables = self.tables != Tables::Off || self.syntax().columns > 0;
        let mut nodes = read::markdown(markdown, has_tables);
        if !nodes.iter().any(Node::is_visible) {
            return (self.verbatim(markdown), nodes);
        }
        let mut rendered = self.write(&mut nodes);
        if self.dialect == Dialect::Matrix {
            rendered.html = Some(html::matrix(&nodes, self.tables));
        }
        (rendered, nodes)
    }

    fn write(&self, nodes: &mut [Node<'_>]) -> Rendered {
        if !self.mass_mentions {
            self.syntax().mentions.defuse(nodes);
        }
        let mut rendered = write::write(nodes, self);
        if self.dialect == Dialect::TelegramHtml {
            rendered.html = Some(html::telegram(&rendered));
        }
        rendered
    }
}

/// The length of the rendered text. A message that is over another cap of the platform, such as
/// that on entities, counts as being over the platform's limit in the same proportion.
impl Measure for Renderer {
    fn size(&self, markdown: &str) -> usize {
        let markdown = with_line_feeds(markdown);
        let (rendered, nodes) = self.parse_and_render(&markdown);
        self.unit.count(&rendered.text).max(caps::excess(self, &rendered, &nodes))
    }
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text.into(),
    }
}
