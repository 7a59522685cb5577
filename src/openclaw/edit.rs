//! Moves older keys within the text of one file, and leaves the rest of it as it is.

use std::collections::BTreeMap;
use std::format;
use std::string::{String, ToString};
use std::vec::Vec;

use jsonc_parser::cst::{
    CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode, ObjectPropName,
};

use super::older::{Meaning, Older};
use super::{ConfigError, Place, tree};

const STREAMING: &str = "streaming";

/// An older key in the text, and the current keys that take its place, with the text of their
/// values.
struct Move {
    old: CstObjectProp,
    new: BTreeMap<&'static str, String>,
}

pub(super) fn apply(text: &str, keys: &[&Older<'_>]) -> Result<String, ConfigError> {
    let (bom, text) = text.split_at(if text.starts_with('\u{FEFF}') { 3 } else { 0 });
    let root = CstRootNode::parse(text, &tree::syntax())
        .map_err(|_| Place::default().error("the text cannot be edited; rewrite it by hand"))?;
    let properties: Vec<_> =
        descendants(root.clone().into()).iter().filter_map(CstNode::as_object_prop).collect();

    // A file that is included twice names its keys twice.
    let mut moves = BTreeMap::new();
    for Older { place, new, meaning, .. } in keys {
        let index = place.position.as_ref().map_or(0, |position| position.keys_before as usize);
        let old = properties[index].clone();
        let written = old.value().map(|value| value.to_string()).unwrap_or_default();
        let value = match meaning {
            Meaning::Same => Some(written),
            // What holds for the variable's value today may not hold for the next.
            _ if written.contains("${") => {
                let mend = format!("write `{new}` by hand");
                return Err(
                    place.error(format!("has a variable, and cannot move as it is; {mend}"))
                );
            }
            Meaning::Becomes(value) => Some(value.to_string()),
            Meaning::Nothing(_) => None,
        };
        let step = moves.entry(index).or_insert(Move { old, new: BTreeMap::new() });
        step.new.extend(value.map(|value| (*new, value)));
    }

    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut editor = Editor { newline, names: Vec::new() };
    // A scalar `streaming` must be an object before anything can move into it.
    let (scalars, others): (Vec<_>, Vec<_>) =
        moves.into_values().partition(|step| is_named(&step.old, STREAMING));
    for step in scalars.iter().chain(&others) {
        editor.carry_out(step);
    }
    editor.names.into_iter().for_each(Name::write);
    Ok(format!("{bom}{root}"))
}

struct Editor {
    newline: &'static str,
    /// Written last, since a key with a comment in its name could not be found again.
    names: Vec<Name>,
}

/// A change to how a key is written.
enum Name {
    Unquote(CstObjectProp),
    Prefix(CstObjectProp, String),
}

impl Editor {
    fn carry_out(&mut self, Move { old, new }: &Move) -> Option<()> {
        let parent = old.parent()?.as_object()?;
        let is_bare = old.name()?.as_word_lit().is_some();
        let stays = is_named(old, STREAMING);
        // Those within a value that moves go along with its text.
        let within = if new.is_empty() { descendants(old.clone().into()) } else { old.children() };
        let mut loose = comments(&within);
        let mut home = None;
        if stays {
            old.object_value_or_set();
        }
        for (path, value) in new {
            // Right after the old key, a new `streaming` comes to stand under the comments above
            // it.
            let mut key = self.member(&parent, STREAMING, Some(old.property_index() + 1), is_bare);
            for name in path.split('.').skip(1) {
                key = self.member(&key.object_value_or_set(), name, None, is_bare);
            }
            let [from, to] = [old, &key].map(|key| key.indent_text().unwrap_or_default());
            // The editor writes a number verbatim, which lets any value keep its spelling.
            let value = value.replace(&format!("\n{from}"), &format!("\n{to}"));
            key.set_value(CstInputValue::Number(value));
            home = Some(key);
        }
        if stays {
            return Some(());
        }
        // Removing a key takes the comments on its line with it.
        let before = comments(&parent.children());
        old.clone().remove();
        let mut kept = comments(&parent.children()).into_iter().peekable();
        loose.extend(before.into_iter().filter(|comment| kept.next_if_eq(comment).is_none()));
        if !loose.is_empty() {
            let home = home.unwrap_or_else(|| self.member(&parent, STREAMING, None, is_bare));
            let gap = format!("{}{}", self.newline, home.indent_text().unwrap_or_default());
            self.names.push(Name::Prefix(home, loose.join(&gap) + &gap));
        }
        Some(())
    }

    /// The key `name` of `object` that counts. If there is none, it is made, with an empty object.
    fn member(
        &mut self,
        object: &CstObject,
        name: &str,
        index: Option<usize>,
        is_bare: bool,
    ) -> CstObjectProp {
        let keys = object.properties();
        if let Some(key) = keys.iter().rfind(|key| is_named(key, name)) {
            return key.clone();
        }
        let empty = CstInputValue::Object(Vec::new());
        let key = object.insert(index.unwrap_or(keys.len()), name, empty);
        self.names.extend(is_bare.then(|| Name::Unquote(key.clone())));
        key
    }
}

impl Name {
    fn write(self) {
        let (Self::Unquote(key) | Self::Prefix(key, _)) = &self;
        let Some(name) = key.name() else { return };
        let written = CstNode::from(name.clone()).to_string();
        let text = match &self {
            Self::Unquote(_) => written.trim_matches('"').into(),
            Self::Prefix(_, comments) => format!("{comments}{written}"),
        };
        match name {
            ObjectPropName::String(name) => name.set_raw_value(text),
            ObjectPropName::Word(name) => name.set_raw_value(text),
        }
    }
}

fn is_named(key: &CstObjectProp, name: &str) -> bool {
    key.decoded_name().is_some_and(|decoded| decoded == name)
}

fn comments(nodes: &[CstNode]) -> Vec<String> {
    nodes.iter().filter_map(CstNode::as_comment).map(|comment| comment.raw_value()).collect()
}

/// In the order of the text.
fn descendants(node: CstNode) -> Vec<CstNode> {
    let (mut found, mut waiting) = (Vec::new(), Vec::from([node]));
    while let Some(node) = waiting.pop() {
        waiting.extend(node.children().into_iter().rev());
        found.push(node);
    }
    found
}
