//! Which targets become links, and where a text holds a bare URL.

use std::fmt::Write;
use std::ops::Range;
use std::string::String;

use memchr::memchr2_iter;

const WEB: [&str; 2] = ["https://", "http://"];
const OTHER: [&str; 2] = ["mailto:", "tel:"];

/// What follows `prefix` in `text`, whatever the letter case.
pub(super) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

pub(super) fn is_safe(target: &str) -> bool {
    WEB.iter().chain(&OTHER).any(|scheme| after(target, scheme).is_some())
}

/// A web address with a domain name. Telegram refuses a message that links to anything else, and
/// Discord shows such a link as its source.
pub(super) fn has_domain(url: &str) -> bool {
    let Some(rest) = WEB.iter().find_map(|scheme| after(url, scheme)) else { return false };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_')
    };
    host.contains('.') && host.split('.').all(is_label) && port.parse().is_ok_and(|n: u16| n > 0)
}

/// Whether `c` could end a URL, or be markup, in some dialect.
fn is_foreign(c: char) -> bool {
    c.is_whitespace() || c.is_control() || "<>\"`\\|".contains(c)
}

/// The same address, in characters that cannot end a link in any dialect.
pub(super) fn encode(url: &str) -> String {
    let mut encoded = String::with_capacity(url.len());
    for c in url.chars() {
        if is_foreign(c) {
            c.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| _ = write!(encoded, "%{byte:02X}"));
        } else {
            encoded.push(c);
        }
    }
    encoded
}

/// The web addresses in `text`, in which an escape would become a part of the address.
pub(super) fn bare_urls(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut done = 0;
    memchr2_iter(b':', b'.', text.as_bytes()).filter_map(move |at| {
        let (before, rest) = (text.get(done..at)?, &text[at..]);
        let (heads, host): (&[_], _) = match rest.strip_prefix("://") {
            Some(host) => (&["https", "http"], host),
            None => (&["www"], rest.strip_prefix('.')?),
        };
        let head = heads.iter().find(|head| before.ends_with(**head))?;
        if !host.starts_with(char::is_alphanumeric) {
            return None;
        }
        done = at + url_len(rest);
        Some(at - head.len()..done)
    })
}

/// How much of `rest` goes on with an address.
fn url_len(rest: &str) -> usize {
    let mut depth = 0_isize;
    let ends = |&(at, c): &(usize, char)| {
        depth += isize::from(c == '(') - isize::from(c == ')');
        depth < 0 || is_foreign(c) || matches!(c, '[' | ']') || rest[at..].starts_with("**")
    };
    rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)
}

/// Tells whether an offset is in one of those. Offsets must come in rising order.
pub(super) fn in_bare_url(text: &str) -> impl FnMut(usize) -> bool {
    let mut urls = bare_urls(text).fuse().peekable();
    move |at| {
        while urls.next_if(|url| url.end <= at).is_some() {}
        urls.peek().is_some_and(|url| url.start <= at)
    }
}
