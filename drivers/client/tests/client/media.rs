//! Which local files are read.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
use std::path::Path;

use chatflume::{Event, Finish};
use chatflume_client::{Item, Target};
use tempfile::TempDir;

use crate::bot;

/// `root` is a link to the real root, and `secret file.txt` lies beside them.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir_all(at("real/folder.txt")).unwrap();
    fs::write(at("secret file.txt"), "SECRET").unwrap();
    fs::write(at("real/fits.txt"), "0123456789").unwrap();
    fs::write(at("real/large.txt"), "0123456789+").unwrap();
    symlink(at("real"), at("root")).unwrap();
    symlink(at("real/fits.txt"), at("real/inside.txt")).unwrap();
    symlink(at("secret file.txt"), at("real/outside.txt")).unwrap();
    symlink(folder.path(), at("real/up")).unwrap();
    UnixListener::bind(at("real/socket.txt")).unwrap();
    folder
}

/// All that was sent, or why the attachment was not.
fn attach(folder: &Path, item: impl Into<Item>) -> Result<String, String> {
    let ((mock, client), mut to) = (bot("discord"), Target::from("42"));
    to.context.media_roots.push(folder.join("root").display().to_string());
    to.max_media_bytes = 10;
    let delivery = client.start(to).unwrap().deliver_blocking([item]);
    let bodies = mock.with(|state| state.bodies.clone());
    if delivery.report.delivered {
        return Ok(bodies);
    }
    assert!(delivery.report.undelivered_media.len() == 1 && !bodies.contains("filename"));
    Err(delivery.failures[0].reason.clone())
}

#[test]
fn the_model_gets_only_regular_files_that_really_are_under_a_root() {
    let folder = folder();
    let named = |name: &str| attach(folder.path(), format!("MEDIA: \"./{name}\""));
    for name in ["fits.txt", "inside.txt"] {
        assert!(named(name).unwrap().contains("0123456789"));
    }
    for (name, reason) in [
        ("outside.txt", "leads out of the media roots"),
        ("up/secret file.txt", "leads out of the media roots"),
        ("folder.txt", "not a regular file"),
        ("socket.txt", "not a regular file"),
        ("large.txt", "over the limit of 10 bytes"),
        ("missing.txt", "was not read"),
    ] {
        assert!(named(name).unwrap_err().contains(reason), "{name}");
    }
}

#[test]
fn the_host_gets_any_file_within_the_size_cap() {
    let folder = folder();
    let path = |name: &str| format!("{}/{name}", folder.path().display());
    let media = |url| attach(folder.path(), Event::Media { url, voice: false });
    for url in [path("root/outside.txt"), format!("file://{}", path("secret%20file.txt"))] {
        assert!(media(url).unwrap().contains("SECRET"));
    }
    let finish = Finish { media: vec![path("secret file.txt ")], ..Finish::default() };
    assert!(attach(folder.path(), Event::Finish(finish)).unwrap().contains("SECRET"));
    assert!(media(path("real/large.txt")).unwrap_err().contains("over the limit"));
}
