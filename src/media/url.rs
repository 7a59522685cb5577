//! Tells a public `https` URL from one that could reach into the host's own network.
//!
//! URL parsers disagree about odd spellings, so this accepts only the plain ones on which all
//! agree.

use core::net::{Ipv4Addr, Ipv6Addr};

const PRIVATE_DOMAINS: [&str; 10] = [
    "arpa",
    "corp",
    "home",
    "internal",
    "intranet",
    "invalid",
    "lan",
    "local",
    "localdomain",
    "localhost",
];

pub(super) fn is_public_https(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else { return false };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or("");
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => authority,
    };
    scheme.eq_ignore_ascii_case("https") && !url.contains(char::is_control) && is_public_host(host)
}

fn is_public_host(host: &str) -> bool {
    if let Some(address) = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        return address.parse().is_ok_and(is_public_v6);
    }
    if let Ok(address) = host.parse() {
        return is_public_v4(address);
    }
    let name = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        !label.is_empty()
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    // A last label that starts with a digit makes a parser read the whole as an address, as in
    // `0x7f.1`.
    let is_public = |top: &str| {
        top.starts_with(char::is_alphabetic)
            && !PRIVATE_DOMAINS.iter().any(|private| private.eq_ignore_ascii_case(top))
    };
    name.split('.').all(is_label) && name.rsplit_once('.').is_some_and(|(_, top)| is_public(top))
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // Unspecified, shared, protocol assignments, 6to4 relays, benchmarking, multicast and reserved.
    let is_special = matches!(
        address.octets(),
        [0, ..]
            | [100, 64..=127, ..]
            | [192, 0, 0, _]
            | [192, 88, 99, _]
            | [198, 18..=19, ..]
            | [224..=255, ..]
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

/// Global unicast, less the ranges for tunnels and documentation.
fn is_public_v6(address: Ipv6Addr) -> bool {
    let segments = address.segments();
    matches!(segments, [0x2000..0x3FFF, ..])
        && !matches!(segments, [0x2001, ..0x200 | 0xDB8, ..] | [0x2002, ..])
}
