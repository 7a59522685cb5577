//! Rewrites older keys, and proves by reading the result that it means the same.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::format;
use std::string::String;
use std::vec::Vec;

use super::older::{Meaning, Older};
use super::read::read;
use super::tree::Node;
use super::{ConfigError, File, Host, Place, edit, host};

/// Moving a key can uncover one that it hid, which takes another round.
const MAX_ROUNDS: usize = 16;

/// A config in which no older key is left. Every other key and every comment is still there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Migration {
    /// The files that changed, with their new text.
    pub files: Vec<File>,
    /// Empty if there was nothing to do.
    pub changes: Vec<Change>,
}

/// What became of an older key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// The older key.
    pub place: Place,
    /// Where it went, or why it was removed, worded to follow the key.
    pub message: String,
}

impl Display for Change {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place, self.message)
    }
}

/// The text with its older keys rewritten, and the changes.
///
/// ```
/// let old = r#"{ channels: { slack: { streamMode: "append" } } }"#;
/// let (new, changes) = chatflume::openclaw::migrate(old)?;
/// assert!(new.contains(r#"mode: "block""#));
/// assert_eq!(changes[0].message, r#"becomes `streaming.mode`: "block""#);
/// # Ok::<(), chatflume::openclaw::ConfigError>(())
/// ```
///
/// # Errors
///
/// As [`Config::parse`](super::Config::parse), and if a key that holds `${NAME}` would have to be
/// respelt or dropped.
pub fn migrate(text: &str) -> Result<(String, Vec<Change>), ConfigError> {
    let mut texts = Texts::from([(String::new(), text.into())]);
    let changes = rewrite(&mut texts, |texts| Node::parse(None, &texts[""]))?;
    Ok((texts.into_values().collect(), changes))
}

/// As [`migrate`], for a file and those that it includes. Each key stays in the file that has it.
///
/// # Errors
///
/// As [`Config::load`](super::Config::load), and if a key cannot move without a change in meaning:
/// its value is spread over files, or comes from a variable and is spelt differently now.
pub fn migrate_files(file: &File, host: &mut dyn Host) -> Result<Migration, ConfigError> {
    let mut texts = Texts::from([(file.name.clone(), file.text.clone())]);
    let mut originals = None;
    let changes = rewrite(&mut texts, |texts| {
        let file = File { name: file.name.clone(), text: texts[&file.name].clone() };
        let root = host::load(&file, &mut Edited { host, texts })?;
        originals.get_or_insert_with(|| texts.clone());
        Ok(root)
    })?;
    let originals = originals.unwrap_or_default();
    texts.retain(|name, text| originals.get(name) != Some(text));
    let files = texts.into_iter().map(|(name, text)| File { name, text }).collect();
    Ok(Migration { files, changes })
}

/// The latest text of each file, by name.
type Texts = BTreeMap<String, String>;

fn rewrite(
    texts: &mut Texts,
    mut load: impl FnMut(&mut Texts) -> Result<Node, ConfigError>,
) -> Result<Vec<Change>, ConfigError> {
    let mut root = load(texts)?;
    let (before, mut changes) = (read(&root)?.levels, Vec::new());
    for _ in 0..MAX_ROUNDS {
        let reading = read(&root)?;
        if reading.older.is_empty() {
            if reading.levels.channel_values() != before.channel_values() {
                break;
            }
            changes.sort_by(|a: &Change, b| a.place.position.cmp(&b.place.position));
            return Ok(changes);
        }
        changes.extend(reading.older.iter().map(describe));
        let mut by_file = BTreeMap::<&str, Vec<_>>::new();
        for older in &reading.older {
            let file = older.place.position.as_ref().and_then(|position| position.file.as_deref());
            by_file.entry(file.unwrap_or_default()).or_default().push(older);
        }
        for (name, text) in texts.iter_mut() {
            if let Some(keys) = by_file.get(name.as_str()) {
                *text = edit::apply(text, keys)?;
            }
        }
        root = load(texts)?;
    }
    Err(Place::default().error(
        "the older keys cannot be rewritten without changing a setting, since they are repeated \
         or spread over files; gather each channel's streaming keys in one place first",
    ))
}

fn describe(Older { node, place, new, meaning, .. }: &Older<'_>) -> Change {
    let message = match meaning {
        Meaning::Same if node.scalar().is_null() => format!("becomes `{new}`"),
        Meaning::Same => format!("becomes `{new}`: {}", node.scalar()),
        Meaning::Becomes(value) => format!("becomes `{new}`: {value}"),
        Meaning::Nothing(why) => format!("is dropped as a source of `{new}`, since {why}"),
    };
    Change { place: place.clone(), message }
}

/// A host that gives each file as it has been edited so far.
struct Edited<'a> {
    host: &'a mut dyn Host,
    texts: &'a mut Texts,
}

impl Host for Edited<'_> {
    fn include(&mut self, from: &str, path: &str) -> Result<File, String> {
        let File { name, text } = self.host.include(from, path)?;
        Ok(File { text: self.texts.entry(name.clone()).or_insert(text).clone(), name })
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        self.host.variable(name)
    }
}
