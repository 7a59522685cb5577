//! `$include` and `${NAME}`. The rules are here, and the I/O is the host's.

use std::collections::btree_map::Entry;
use std::format;
use std::string::String;
use std::vec::Vec;

use serde_json::Value;

use super::tree::{Data, Node, Object};
use super::{ConfigError, Place};

pub(super) const INCLUDE: &str = "$include";
const MAX_INCLUDE_DEPTH: usize = 10;
/// A file counts each time that it is included, since a few small ones can multiply.
const MAX_FILES: usize = 1000;
/// Of included text and the values of variables together.
const MAX_ADDED_BYTES: usize = 8 << 20;

/// The text of a config, or of a part of one.
#[derive(Clone, PartialEq, Eq)]
pub struct File {
    /// What messages call it. One file has one name, however it is reached.
    pub name: String,
    /// JSON5.
    pub text: String,
}

/// Leaves out the text, which holds tokens.
impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("File").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Fetches what a config refers to.
pub trait Host {
    /// The file that `path` means in an `$include` of the file named `from`.
    ///
    /// # Errors
    ///
    /// With the cause and the mend, if it cannot be read or is off limits.
    fn include(&mut self, from: &str, path: &str) -> Result<File, String>;

    /// The value of `${name}`.
    fn variable(&mut self, name: &str) -> Option<String>;
}

/// The tree of `file`, with its includes merged in and then its variables expanded.
pub(super) fn load(file: &File, host: &mut dyn Host) -> Result<Node, ConfigError> {
    let mut loader = Loader { host, open: Vec::new(), files: 0, added_bytes: 0 };
    let mut root = loader.file(file)?;
    loader.expand(&mut root)?;
    Ok(root)
}

struct Loader<'a> {
    host: &'a mut dyn Host,
    /// The names of the files that are being read, the outermost first.
    open: Vec<String>,
    files: usize,
    added_bytes: usize,
}

impl Loader<'_> {
    fn file(&mut self, file: &File) -> Result<Node, ConfigError> {
        let mut node = Node::parse(Some(&*file.name).filter(|name| !name.is_empty()), &file.text)?;
        self.open.push(file.name.clone());
        self.follow(&mut node)?;
        self.open.pop();
        Ok(node)
    }

    fn follow(&mut self, node: &mut Node) -> Result<(), ConfigError> {
        let members = match &mut node.data {
            Data::Scalar(_) => return Ok(()),
            Data::List(items) => return items.iter_mut().try_for_each(|item| self.follow(item)),
            Data::Object(members) => members,
        };
        let include = members.remove(INCLUDE);
        members.values_mut().try_for_each(|member| self.follow(member))?;
        let Some(include) = include else { return Ok(()) };
        let place = include.place(&Place::default(), INCLUDE);
        let paths = match &include.data {
            Data::List(paths) => paths.as_slice(),
            _ => std::slice::from_ref(&include),
        };
        let mut merged = Node::new(Data::Object(Object::new()), None);
        for path in paths {
            let path = path.scalar().as_str();
            let path = path.ok_or_else(|| place.error("must be a path, or a list of paths"))?;
            merge(&mut merged, self.include(&place, path)?);
        }
        if !members.is_empty() {
            if !matches!(merged.data, Data::Object(_)) {
                return Err(place.error("has keys beside it, so its file must hold an object"));
            }
            merge(&mut merged, Node::new(Data::Object(std::mem::take(members)), None));
        }
        node.data = merged.data;
        Ok(())
    }

    fn include(&mut self, place: &Place, path: &str) -> Result<Node, ConfigError> {
        let from = self.open.last().map_or("", String::as_str);
        let file = self.host.include(from, path);
        let file = file.map_err(|cause| place.error(format!("cannot be followed: {cause}")))?;
        self.files += 1;
        let fault = if self.open.contains(&file.name) {
            format!("leads back to {}; take it out of the cycle", file.name)
        } else if self.open.len() > MAX_INCLUDE_DEPTH {
            format!("is more than {MAX_INCLUDE_DEPTH} includes deep; merge some of the files")
        } else if self.files > MAX_FILES {
            format!("makes more than {MAX_FILES} includes; merge some of the files")
        } else {
            self.add(place, file.text.len())?;
            return self.file(&file);
        };
        Err(place.error(fault))
    }

    fn add(&mut self, place: &Place, bytes: usize) -> Result<(), ConfigError> {
        self.added_bytes += bytes;
        if self.added_bytes <= MAX_ADDED_BYTES {
            return Ok(());
        }
        let limit = MAX_ADDED_BYTES >> 20;
        Err(place.error(format!("takes includes and variables past {limit} MiB; use fewer")))
    }

    fn expand(&mut self, node: &mut Node) -> Result<(), ConfigError> {
        let text = match &mut node.data {
            Data::Scalar(Value::String(text)) if text.contains("${") => text,
            Data::Scalar(_) => return Ok(()),
            Data::List(items) => return items.iter_mut().try_for_each(|item| self.expand(item)),
            Data::Object(members) => return members.values_mut().try_for_each(|m| self.expand(m)),
        };
        let place = Place { key: "${…}".into(), position: node.position.clone() };
        let written = std::mem::take(text);
        let mut parts = written.split("${");
        let mut before = parts.next().unwrap_or_default();
        text.push_str(before);
        for part in parts {
            let reference = part.split_once('}').filter(|(name, _)| is_variable(name));
            match reference {
                Some(_) if before.ends_with('$') => text.extend(["{", part]),
                Some((name, rest)) => match self.host.variable(name).filter(|v| !v.is_empty()) {
                    Some(value) => {
                        self.add(&place, value.len())?;
                        text.extend([&value, rest]);
                    }
                    None => {
                        node.unset.get_or_insert_with(|| name.into());
                        text.extend(["${", part]);
                    }
                },
                None => text.extend(["${", part]),
            }
            before = part;
        }
        Ok(())
    }
}

fn is_variable(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

/// Objects merge, lists join, and otherwise `later` wins.
fn merge(base: &mut Node, later: Node) {
    match (&mut base.data, later.data) {
        (Data::Object(members), Data::Object(others)) => {
            for (key, other) in others {
                match members.entry(key) {
                    Entry::Occupied(member) => merge(member.into_mut(), other),
                    Entry::Vacant(gap) => drop(gap.insert(other)),
                }
            }
        }
        (Data::List(items), Data::List(others)) => items.extend(others),
        (_, data) => *base = Node { data, ..later },
    }
}
