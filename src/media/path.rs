//! Local paths, judged by their names alone, and alike on every target.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

/// The path that `source` names, unless it is a URL of another scheme than `file`.
pub(super) fn local(source: &str) -> Option<Cow<'_, str>> {
    let scheme = source
        .split_once(':')
        .filter(|(scheme, _)| scheme.len() > 1 && !scheme.contains(['/', '\\', ' ']));
    match scheme {
        None => Some(source.into()),
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => {
            let path = rest
                .strip_prefix("//localhost")
                .or(rest.strip_prefix("//"))
                .unwrap_or(rest)
                .strip_prefix('/')?;
            let path = percent_decoded(path)?;
            Some(if has_drive(&path) { path } else { format!("/{path}") }.into())
        }
        Some(_) => None,
    }
}

fn percent_decoded(text: &str) -> Option<String> {
    let mut parts = text.split('%');
    let mut bytes: Vec<u8> = parts.next()?.into();
    for part in parts {
        let (hex, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || has_drive(path) && path[2..].starts_with(['/', '\\'])
}

/// `path` with forward slashes, and without empty or `.` segments. It keeps each `..`.
pub(super) fn normalize(path: &str) -> String {
    let slashes = path.bytes().take(2).take_while(|byte| matches!(byte, b'/' | b'\\')).count();
    let segments: Vec<&str> =
        path.split(['/', '\\']).filter(|segment| !matches!(*segment, "" | ".")).collect();
    "/".repeat(slashes) + &segments.join("/")
}

/// The normal form of `path`, taken from `root` unless it is absolute or already starts there.
pub(super) fn resolve(path: &str, root: Option<&String>) -> String {
    let normal = normalize(path);
    match root {
        Some(root) if !is_absolute(path) && !has_drive(path) && !is_under(&normal, root) => {
            normalize(&format!(
                "{}/{normal}",
                if root.is_empty() { "." } else { root.trim_end_matches('/') }
            ))
        }
        _ => normal,
    }
}

/// Whether `path` names something below `root`. Both are in normal form, where `.` is empty.
pub(super) fn is_under(path: &str, root: &str) -> bool {
    let rest = match root {
        "" => Some(path).filter(|path| !is_absolute(path) && !has_drive(path)),
        "/" => path.strip_prefix('/'),
        _ => path.strip_prefix(root).and_then(|rest| rest.strip_prefix('/')),
    };
    // Windows ignores the dots and spaces at the end of a name, so `.. ` climbs there too.
    let is_name = |segment: &str| {
        !segment.trim_matches(['.', ' ']).is_empty() && !segment.contains(char::is_control)
    };
    rest.is_some_and(|rest| rest.split('/').all(is_name))
}
