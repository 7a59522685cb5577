//! Builds requests. Every id that goes into a URL is escaped here.

use std::string::{String, ToString};
use std::vec::Vec;
use std::{fmt, format};

use http::header::{AUTHORIZATION, CONTENT_TYPE, USER_AGENT};
use http::{HeaderValue, Method, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::account::Token;
use super::json::without_nulls;
use super::media::File;
use super::reply::Fault;
use super::session::Session;

/// All but the unreserved characters of RFC 3986.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// An HTTP request that is safe to log. `Debug` shows its method, its URL without the token, and
/// its size.
pub struct Request {
    pub(super) http: http::Request<Vec<u8>>,
    pub(super) token: Token,
}

impl Request {
    /// The request to send, without following redirects.
    ///
    /// Do not log it, or an HTTP client's error about it: on Telegram its URL holds the token.
    pub fn into_http(self) -> http::Request<Vec<u8>> {
        self.http
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A URL that a platform has handed out is itself the right to upload.
        let uri = self.http.uri();
        let url = match self.http.extensions().get::<HandedOut>() {
            Some(_) => format!("{}/…", uri.host().unwrap_or("")),
            None => self.token.hide_in(&uri.to_string()),
        };
        write!(f, "{} {url} ({} bytes)", self.http.method(), self.http.body().len())
    }
}

#[derive(Clone, Copy)]
struct HandedOut;

/// A request that is being put together.
pub(super) struct Draft {
    builder: http::request::Builder,
    body: Vec<u8>,
}

impl Draft {
    /// A request to the platform, with the token. Each `{}` in `route` takes the next of `ids`.
    pub fn new(
        session: &Session,
        method: Method,
        route: &str,
        ids: &[&str],
    ) -> Result<Self, Fault> {
        if !ids.iter().all(|id| is_segment(id)) {
            return Err(Fault::rejected("an id is empty, or only dots"));
        }
        let mut url = session.base_url.clone();
        let mut ids = ids.iter();
        for piece in route.split("{}") {
            url.push_str(piece);
            url.extend(ids.next().map(|id| escaped(id)));
        }
        let mut builder = http::Request::builder().method(method).uri(url);
        if let Some(scheme) = session.platform.auth_scheme() {
            let mut value = HeaderValue::try_from(format!("{scheme} {}", session.token.0))
                .map_err(|_| Fault::rejected("the token cannot go in a header"))?;
            value.set_sensitive(true);
            builder = builder.header(AUTHORIZATION, value);
        }
        Ok(Self { builder, body: Vec::new() })
    }

    /// A `POST` to a URL that the platform has handed out. The token does not go there.
    pub fn handed_out(session: &Session, url: &str) -> Result<Self, Fault> {
        let is_ours = |url: &Uri| {
            web_url(&session.base_url).is_some_and(|base| {
                base.scheme() == url.scheme() && base.authority() == url.authority()
            })
        };
        let url = web_url(url).filter(|url| url.scheme_str() == Some("https") || is_ours(url));
        let url = url.ok_or_else(|| Fault::rejected("the upload URL is not a plain https URL"))?;
        Ok(Self { builder: http::Request::post(url).extension(HandedOut), body: Vec::new() })
    }

    pub fn user_agent(self, agent: &'static str) -> Self {
        Self { builder: self.builder.header(USER_AGENT, agent), ..self }
    }

    pub fn body(self, content_type: &str, body: Vec<u8>) -> Self {
        Self { builder: self.builder.header(CONTENT_TYPE, content_type), body }
    }

    /// Fields that are `null` are left out.
    pub fn json(self, body: Value) -> Self {
        self.body("application/json; charset=utf-8", without_nulls(body).to_string().into())
    }

    /// A form with each of `fields` that is not `null`, and `file` under `name`.
    pub fn multipart(self, fields: Value, name: &str, file: &File) -> Self {
        let part = |name: &str| format!("Content-Disposition: form-data; name=\"{name}\"");
        let fields = without_nulls(fields);
        let fields = fields.as_object().into_iter().flatten().map(|(name, value)| {
            let value = value.as_str().map_or_else(|| value.to_string(), String::from);
            format!("{}\r\n\r\n{value}\r\n", part(name))
        });
        let mut parts: Vec<String> = fields.collect();
        let (part, mime) = (part(name), file.mime);
        parts.push(format!("{part}; filename=\"{}\"\r\nContent-Type: {mime}\r\n\r\n", file.name));

        // The seed is the request's key, so a retry has the same body and a file cannot foresee it.
        let mut random = fastrand::Rng::with_seed(u64::from_str_radix(&file.key, 16).unwrap_or(0));
        let boundary = loop {
            let boundary = format!("chatflume-{:032x}", random.u128(..));
            let mut contents = parts.iter().map(String::as_bytes).chain([&file.bytes[..]]);
            if contents.all(|bytes| memchr::memmem::find(bytes, boundary.as_bytes()).is_none()) {
                break boundary;
            }
        };
        let head: String = parts.iter().map(|part| format!("--{boundary}\r\n{part}")).collect();
        let body =
            [head.as_bytes(), &file.bytes, format!("\r\n--{boundary}--\r\n").as_bytes()].concat();
        self.body(&format!("multipart/form-data; boundary={boundary}"), body)
    }

    pub fn build(self) -> Result<http::Request<Vec<u8>>, Fault> {
        let request = self.builder.body(self.body);
        request.map_err(|error| Fault::rejected(format!("the request cannot be built: {error}")))
    }
}

pub(super) fn escaped(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).collect()
}

/// Whether `id` stays one segment of a path. Clients resolve `.` and `..` even when they are
/// escaped.
pub(super) fn is_segment(id: &str) -> bool {
    !matches!(id, "" | "." | "..")
}

/// `url`, if it is `http` or `https`, and has a host and no login.
pub(super) fn web_url(url: &str) -> Option<Uri> {
    url.parse::<Uri>().ok().filter(|url| {
        matches!(url.scheme_str(), Some("http" | "https"))
            && url.host().is_some_and(|host| !host.is_empty())
            && url.authority().is_some_and(|authority| !authority.as_str().contains('@'))
    })
}
