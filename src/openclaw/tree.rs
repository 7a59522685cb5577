//! A config as a tree in which each value knows where it was written.

use std::boxed::Box;
use std::collections::BTreeMap;
use std::format;
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, ParseStringErrorKind, Scanner, ast, parse_to_ast};
use serde_json::Value;

use super::{ConfigError, Place, Position};

/// The longest text of one file: 2 MiB, as in OpenClaw.
const MAX_BYTES: usize = 2 << 20;
/// How deep objects and lists may nest in one file.
const MAX_DEPTH: usize = 64;
/// A path shows this many characters of an id, so that a long one is not copied for each key below
/// it.
const MAX_SHOWN: usize = 80;

pub(super) type Object = BTreeMap<String, Node>;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub data: Data,
    /// That of its key, if it has one.
    pub position: Option<Position>,
    /// It hides an earlier key of the same name.
    pub is_repeated: bool,
    /// The first variable in it that has no value.
    pub unset: Option<Box<str>>,
}

#[derive(Clone, Debug)]
pub(super) enum Data {
    Scalar(Value),
    List(Vec<Node>),
    Object(Object),
}

/// JSON5. The parser's default would also let a comma be left out.
pub(super) fn syntax() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

impl Node {
    pub fn new(data: Data, position: Option<Position>) -> Self {
        Self { data, position, is_repeated: false, unset: None }
    }

    pub fn parse(file: Option<&str>, text: &str) -> Result<Self, ConfigError> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let position = Position { file: file.map(Arc::from), line: 1, column: 1, keys_before: 0 };
        let mut cursor = Cursor { text, offset: 0, position };
        if text.len() > MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            let message = format!("the text is over {limit} MiB; move a part to an `$include`");
            return Err(cursor.error(0, message));
        }
        if let Some(offset) = too_deep(text) {
            return Err(cursor.error(offset, depth_message()));
        }
        let parsed = parse_to_ast(text, &Default::default(), &syntax())
            .map_err(|error| cursor.error(error.range().start, syntax_message(text, &error)))?;
        match parsed.value {
            Some(value) => Ok(cursor.node(value.start(), false, value)),
            // More likely a write that failed than a wish for the defaults.
            None => Err(cursor.error(0, "the config is empty; write {} for the defaults".into())),
        }
    }

    pub fn from_value(value: &Value, depth: usize) -> Result<Self, ConfigError> {
        let inner = |value| Self::from_value(value, depth + 1);
        let data = match value {
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => {
                return Err(Place::default().error(depth_message()));
            }
            Value::Array(items) => Data::List(items.iter().map(inner).collect::<Result<_, _>>()?),
            Value::Object(members) => {
                // `collect` would link a sort.
                let mut object = Object::new();
                for (key, value) in members {
                    object.insert(key.clone(), inner(value)?);
                }
                Data::Object(object)
            }
            scalar => Data::Scalar(scalar.clone()),
        };
        Ok(Self::new(data, None))
    }

    /// Null for an object or a list.
    pub fn scalar(&self) -> &Value {
        if let Data::Scalar(value) = &self.data { value } else { &Value::Null }
    }

    /// Hosts write `null` for what they leave unset.
    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Scalar(Value::Null))
    }

    /// The place of this node, as the member `key` of `parent`.
    pub fn place(&self, parent: &Place, key: &str) -> Place {
        let dot = if parent.key.is_empty() { "" } else { "." };
        // A terminal must not take a key for commands.
        let key = key.chars().take(MAX_SHOWN).map(|c| if c.is_control() { '\u{FFFD}' } else { c });
        let key = format!("{}{dot}{}", parent.key, String::from_iter(key));
        Place { key, position: self.position.clone() }
    }
}

/// Turns offsets into positions. It only moves forwards, so all of them together cost one pass.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl Cursor<'_> {
    fn seek(&mut self, offset: usize) -> Position {
        let Position { line, column, .. } = &mut self.position;
        for (index, c) in self.text[self.offset..offset].char_indices() {
            let is_break =
                c == '\n' || c == '\r' && !self.text[self.offset + index..].starts_with("\r\n");
            (*line, *column) = if is_break { (*line + 1, 1) } else { (*line, *column + 1) };
        }
        self.offset = offset;
        self.position.clone()
    }

    fn error(&mut self, offset: usize, message: String) -> ConfigError {
        let position = Some(self.seek(self.text.floor_char_boundary(offset)));
        Place { key: String::new(), position }.error(message)
    }

    fn node(&mut self, offset: usize, has_key: bool, value: ast::Value<'_>) -> Node {
        let position = self.seek(offset);
        self.position.keys_before += u32::from(has_key);
        let data = match value {
            ast::Value::Object(object) => {
                let mut members = Object::new();
                for ast::ObjectProp { name, value } in object.properties {
                    let (node, name) = (self.node(name.start(), true, value), name.into_string());
                    let is_repeated = members.contains_key(&name);
                    members.insert(name, Node { is_repeated, ..node });
                }
                Data::Object(members)
            }
            ast::Value::Array(list) => {
                let items = list.elements.into_iter();
                Data::List(items.map(|item| self.node(item.start(), false, item)).collect())
            }
            scalar => Data::Scalar(scalar.into()),
        };
        Node::new(data, Some(position))
    }
}

/// The offset of the first bracket past the limit. Any other fault is left to the parser.
fn too_deep(text: &str) -> Option<usize> {
    let (mut scanner, mut depth) = (Scanner::new(text, &Default::default()), 0_usize);
    while depth <= MAX_DEPTH {
        match scanner.scan().ok()?? {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(scanner.token_start())
}

fn depth_message() -> String {
    format!("objects and lists nest more than {MAX_DEPTH} deep; flatten them")
}

fn syntax_message(text: &str, error: &ParseError) -> String {
    let found = text.get(error.range().start..).and_then(|rest| rest.chars().next());
    let cause = match error.kind() {
        _ if text.contains('\0') => "it holds NUL bytes, as UTF-16 does; save it as UTF-8".into(),
        _ if matches!(found, Some('“' | '”' | '‘' | '’' | '„')) => {
            "a curly quote; use \" or ' instead".into()
        }
        _ if found == Some('`') => {
            "a backtick; remove any Markdown fence, and quote with \"".into()
        }
        _ if found == Some('\u{1B}') => "a terminal's colour code; remove it".into(),
        _ if found == Some('#') => "a comment starts with `//`, not `#`".into(),
        ParseErrorKind::UnexpectedWord => "a bare word; put text in quotes".into(),
        ParseErrorKind::String(ParseStringErrorKind::UnexpectedControlCharacter) => {
            "a line break or tab in a string; close the string, or write \\n or \\t".into()
        }
        // The parser's own words would quote the string.
        ParseErrorKind::String(ParseStringErrorKind::InvalidUnicodeEscapeSequence(_)) => {
            "a \\u escape that is no character; correct it, or double the backslash".into()
        }
        kind => kind.to_string().to_ascii_lowercase(),
    };
    format!("this is not JSON5: {cause}")
}
