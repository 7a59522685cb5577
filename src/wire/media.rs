//! What an attachment is, going by its name.

use std::format;
use std::string::String;
use std::vec::Vec;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What would end a Markdown autolink, or be markup inside one on some platform.
const NOT_IN_LINK: &AsciiSet =
    &CONTROLS.add(b' ').add(b'<').add(b'>').add(b'|').add(b'`').add(b'\\');

/// The extensions that chats show inline or treat specially. Any other file is just bytes.
const TYPES: &[(&str, &str)] = &[
    ("avif", "image/avif"),
    ("bmp", "image/bmp"),
    ("gif", "image/gif"),
    ("heic", "image/heic"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("png", "image/png"),
    ("svg", "image/svg+xml"),
    ("tif", "image/tiff"),
    ("tiff", "image/tiff"),
    ("webp", "image/webp"),
    ("avi", "video/x-msvideo"),
    ("m4v", "video/mp4"),
    ("mkv", "video/x-matroska"),
    ("mov", "video/quicktime"),
    ("mp4", "video/mp4"),
    ("webm", "video/webm"),
    ("aac", "audio/aac"),
    ("flac", "audio/flac"),
    ("m4a", "audio/mp4"),
    ("mp3", "audio/mpeg"),
    ("oga", "audio/ogg"),
    ("ogg", "audio/ogg"),
    ("opus", "audio/ogg"),
    ("wav", "audio/wav"),
    ("csv", "text/csv"),
    ("html", "text/html"),
    ("log", "text/plain"),
    ("md", "text/markdown"),
    ("txt", "text/plain"),
    ("json", "application/json"),
    ("pdf", "application/pdf"),
    ("zip", "application/zip"),
    ("docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    ("pptx", "application/vnd.openxmlformats-officedocument.presentationml.presentation"),
    ("xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
];

/// The fields of an [`Action::SendMedia`](crate::Action::SendMedia).
pub(super) struct Attachment {
    pub key: String,
    pub source: String,
    pub voice: bool,
    pub reply_to: Option<String>,
}

/// A local attachment with its contents.
pub(super) struct File {
    pub key: String,
    /// Without its folders, and safe between the quotes of a header.
    pub name: String,
    pub mime: &'static str,
    pub bytes: Vec<u8>,
    pub voice: bool,
    pub reply_to: Option<String>,
}

impl Attachment {
    pub fn is_url(&self) -> bool {
        self.source.split_once("://").is_some_and(|(scheme, _)| {
            ["http", "https"].iter().any(|web| web.eq_ignore_ascii_case(scheme))
        })
    }

    pub fn name(&self) -> String {
        let path = match self.source.split_once(['?', '#']) {
            Some((path, _)) if self.is_url() => path,
            _ => &self.source,
        };
        let name =
            path.rsplit(['/', '\\']).next().filter(|name| !name.trim_matches('.').is_empty());
        name.unwrap_or("file").replace(|c: char| c == '"' || c.is_control(), "_")
    }

    pub fn mime(&self) -> &'static str {
        let name = self.name();
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let known = TYPES.iter().find(|(own, _)| own.eq_ignore_ascii_case(extension));
        known.map_or("application/octet-stream", |(_, mime)| mime)
    }

    /// Its URL as Markdown.
    pub fn link(&self) -> String {
        format!("<{}>", utf8_percent_encode(&self.source, NOT_IN_LINK))
    }

    pub fn with(self, bytes: Vec<u8>) -> File {
        let (name, mime) = (self.name(), self.mime());
        File { key: self.key, name, mime, bytes, voice: self.voice, reply_to: self.reply_to }
    }
}
