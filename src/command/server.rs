//! Answers requests from a fixed list of files. No path from a request reaches the disk.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rustc_hash::FxHashMap;

use super::console::Console;
use crate::api::SharedFile;
use crate::host::{FileChanged, Monitor, REASON_HEADER};
use crate::storage::Bytes;

const MEDIA_TYPES: [(&str, &str); 5] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
    (".wasm", "application/wasm"),
];

/// A proxy adds one of these to a request.
const PROXY_HEADERS: [&str; 5] = [
    "forwarded",
    "x-forwarded-for",
    "x-forwarded-host",
    "x-forwarded-prefix",
    "x-forwarded-context",
];

const OLD_ADDRESS: &str = "This address is incomplete, or is from an earlier run of `callscope open`. \
    Each run has a new one. Use the address that the running command has printed in its terminal.";

pub struct Question {
    pub method: String,
    /// The path and the query.
    pub target: String,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
}

impl Question {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0 == name).map(|header| &*header.1)
    }

    /// Any port will do, since `ssh -L` may change it.
    fn is_for_loopback(&self) -> bool {
        let host = self.header("host").unwrap_or_default().to_lowercase();
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        matches!(name.map_or(&*host, |(name, _)| name), "127.0.0.1" | "localhost" | "[::1]")
    }

    /// Only a single range with a start is understood. Any other is ignored, as HTTP allows.
    fn range(&self, size: u64) -> Option<Range<u64>> {
        let (first, last) = self.header("range")?.strip_prefix("bytes=")?.split_once('-')?;
        let last = if last.is_empty() { u64::MAX } else { last.parse().ok()? };
        Some(first.parse().ok()?..last.saturating_add(1).min(size))
    }
}

pub struct Reply {
    pub status: u16,
    /// They include `content-length`.
    pub headers: Vec<(&'static str, String)>,
    /// After a failure, the host closes the connection. The page then asks again, and is told why.
    pub body: Box<dyn Iterator<Item = io::Result<Vec<u8>>>>,
}

impl Reply {
    fn new(status: u16, media_type: &str, len: u64) -> Self {
        let headers = vec![
            ("content-type", media_type.to_owned()),
            ("content-length", len.to_string()),
            ("cache-control", "no-store".to_owned()),
            ("x-content-type-options", "nosniff".to_owned()),
        ];
        Self { status, headers, body: Box::new(std::iter::empty()) }
    }

    fn refusal(status: u16, text: &str) -> Self {
        let body = format!("{text}\n").into_bytes();
        let head = Self::new(status, "text/plain; charset=utf-8", body.len() as u64);
        Self { body: Box::new([Ok(body)].into_iter()), ..head }
    }

    /// A person reads the `reason` in the body, and the page reads it in the header.
    fn explained(status: u16, reason: &str) -> Self {
        let mut reply = Self::refusal(status, reason);
        reply.headers.push((
            REASON_HEADER,
            format!("reason={}", utf8_percent_encode(reason, NON_ALPHANUMERIC)),
        ));
        reply
    }
}

pub struct Server {
    /// The secret start of every path, with a `/` at both ends.
    pub prefix: String,
    pub files: FxHashMap<String, SharedFile>,
    /// Whether the environment says that a proxy passes requests on.
    pub has_proxy: bool,
    pub console: Arc<Console>,
}

impl Server {
    pub fn answer(&self, question: &Question) -> Reply {
        let mut reply = self.reply_to(question);
        if question.method == "HEAD" {
            reply.body = Box::new(std::iter::empty());
        }
        reply
    }

    fn reply_to(&self, question: &Question) -> Reply {
        // A proxy passes on its own name. Any page can pose as one, so only the secret guards the data.
        let is_proxied =
            self.has_proxy || PROXY_HEADERS.iter().any(|name| question.header(name).is_some());
        if !is_proxied && !question.is_for_loopback() {
            return Reply::explained(403, "Callscope answers only at 127.0.0.1 and localhost.");
        }
        if !matches!(&*question.method, "GET" | "HEAD") {
            return Reply::refusal(405, "Method Not Allowed");
        }
        // Some proxies leave their own start on the path.
        let target = question.target.split('?').next().unwrap_or_default();
        let Some((_, path)) =
            target.split_once(&self.prefix).filter(|own| is_proxied || own.0.is_empty())
        else {
            return Reply::explained(404, OLD_ADDRESS);
        };
        let path =
            percent_decode_str(if path.is_empty() { "index.html" } else { path }).decode_utf8();
        let Some((path, file)) = path.ok().and_then(|path| self.files.get_key_value(&*path)) else {
            return Reply::refusal(404, "Not Found");
        };
        send(path, file, question.range(file.entry.size)).unwrap_or_else(|error| {
            let reason = match FileChanged::behind(&error) {
                Some(FileChanged(how)) => {
                    format!("{how} after `callscope open` had started. Run that command again.")
                }
                None => error.to_string(),
            };
            self.console.warn(&format!("{}: {reason}", file.entry.path));
            Reply::explained(409, &reason)
        })
    }
}

fn send(path: &str, file: &SharedFile, asked: Option<Range<u64>>) -> io::Result<Reply> {
    file.check_unchanged()?;
    let (size, range) = (file.entry.size, asked.clone().unwrap_or(0..file.entry.size));
    if asked.is_some() && range.is_empty() {
        return Ok(Reply::refusal(416, "Range Not Satisfiable"));
    }
    // A database's source files may be HTML, and must not run as this site.
    let known = MEDIA_TYPES.iter().find(|own| path.ends_with(own.0) && !path.starts_with("data/"));
    let media_type = known.map_or("application/octet-stream", |own| own.1);
    let mut reply =
        Reply::new(if asked.is_some() { 206 } else { 200 }, media_type, range.end - range.start);
    reply.headers.push(("accept-ranges", "bytes".to_owned()));
    reply.headers.extend(
        asked.map(|own| ("content-range", format!("bytes {}-{}/{size}", own.start, own.end - 1))),
    );
    let mut pieces = file.pieces(range);
    // Once the headers are sent, a file that can't be read would look like a dead server.
    let first = pieces.next().transpose()?;
    Ok(Reply { body: Box::new(first.map(Ok).into_iter().chain(pieces)), ..reply })
}
