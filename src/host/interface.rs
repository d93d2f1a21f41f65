//! What a host provides: files and HTTP. Every call blocks until it is done.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::path::HostPath;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    File,
    Folder,
    Link,
    /// A named pipe or a socket.
    Pipe,
    Device,
}

/// The numbers of the device and of the inode.
pub type FileId = [u64; 2];

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    pub kind: FileKind,
    pub id: FileId,
    pub size: u64,
    /// In nanoseconds since 1970.
    pub modified: i64,
    pub link_count: u64,
    /// Whether the user of this process owns the file.
    pub is_own: bool,
}

#[derive(Clone, Copy)]
pub enum OpenMode {
    Read,
    /// Makes the file, or empties it.
    Replace,
    /// Fails if the file exists.
    CreateNew,
    /// Writes over the start of a file that must exist.
    Overwrite,
}

/// The cause inside an `io::Error` for `ELOOP`, which has no stable `io::ErrorKind`.
#[derive(Debug, thiserror::Error)]
#[error("it is a link that leads in a circle.")]
pub struct LinkCircle;

pub trait File: Send + Sync {
    /// Without an offset, reads on from where the last such read has ended.
    fn read(&self, offset: Option<u64>, buffer: &mut [u8]) -> io::Result<usize>;
    fn write_all(&self, bytes: &[u8]) -> io::Result<()>;
    /// A network file system may tell only now that the quota is used up.
    fn sync(&self) -> io::Result<()>;
    fn metadata(&self) -> io::Result<Metadata>;
    fn is_terminal(&self) -> bool;
}

pub trait FileSystem: Send + Sync {
    /// The whole path, without `.` and `..`. No link is followed.
    fn absolute(&self, path: &str) -> io::Result<HostPath>;
    /// The whole path behind all links.
    fn real_path(&self, path: &HostPath) -> io::Result<HostPath>;
    fn metadata(&self, path: &HostPath) -> io::Result<Metadata>;
    /// As `metadata`, but a link is described itself.
    fn link_metadata(&self, path: &HostPath) -> io::Result<Metadata>;
    /// Where a link leads, as a path that doesn't depend on the link's folder.
    fn link_target(&self, path: &HostPath) -> io::Result<HostPath>;
    fn names_in(&self, folder: &HostPath) -> io::Result<Vec<Vec<u8>>>;
    fn open(&self, path: &HostPath, mode: OpenMode) -> io::Result<Box<dyn File>>;
    /// Standard input, output or error, by its descriptor: 0, 1 or 2.
    fn standard(&self, descriptor: u8) -> Box<dyn File>;
    /// A file without a name, so that nothing is left of it however the process ends.
    fn temporary(&self) -> io::Result<Box<dyn File>>;
    fn check_writable(&self, path: &HostPath) -> io::Result<()>;
    /// Gives `to` the mode of `from`, and its group where the user may.
    fn copy_permissions(&self, from: &HostPath, to: &HostPath) -> io::Result<()>;
    /// Makes the folders above it too.
    fn create_folder(&self, path: &HostPath) -> io::Result<()>;
    fn rename(&self, from: &HostPath, to: &HostPath) -> io::Result<()>;
    fn remove_empty_folder(&self, path: &HostPath) -> io::Result<()>;
    /// Removes a file, or a folder with all in it, if it is there.
    fn remove_all(&self, path: &HostPath) -> io::Result<()>;
}

impl dyn FileSystem + '_ {
    pub fn exists(&self, path: &HostPath) -> bool {
        self.metadata(path).is_ok()
    }

    /// As `absolute`, but `..` after a link leads where it does for every other program.
    pub fn locate(&self, path: &str) -> io::Result<HostPath> {
        let steps = Vec::from_iter(path.split('/'));
        let Some(up) = steps.iter().rposition(|&step| step == "..") else {
            return self.absolute(path);
        };
        let top = self.real_path(&steps[..=up].join("/").as_str().into())?;
        let rest = steps[up + 1..].iter().filter(|step| !matches!(**step, "" | "."));
        Ok(rest.fold(top, |path, step| path.join(step)))
    }

    pub fn read_text(&self, path: &HostPath) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.read(path)?).into_owned())
    }

    pub fn read(&self, path: &HostPath) -> io::Result<Vec<u8>> {
        let (file, mut bytes, mut buffer) =
            (self.open(path, OpenMode::Read)?, Vec::new(), vec![0; 64 << 10]);
        loop {
            match file.read(None, &mut buffer)? {
                0 => return Ok(bytes),
                count => bytes.extend(&buffer[..count]),
            }
        }
    }
}

#[derive(Clone)]
pub struct Request {
    pub url: String,
    pub range: Option<Range<u64>>,
    /// Reading the body may stop once it has more bytes than this.
    pub most_bytes: u64,
}

pub struct Response {
    pub status: u16,
    /// The names are in lower case.
    pub headers: Vec<(String, String)>,
    /// What a `Content-Encoding` has packed is unpacked.
    pub body: Vec<u8>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|header| header.0 == name).map(|header| &*header.1)
    }
}

pub enum NoResponse {
    /// With the cause, as the host's library words it.
    Unreachable(String),
    BrokeOff,
    /// Nothing came for [`Request::STALL`].
    Stalled,
}

impl Request {
    pub const STALL: Duration = Duration::from_secs(30);

    pub fn range_header(&self) -> Option<String> {
        self.range.as_ref().map(|range| format!("bytes={}-{}", range.start, range.end - 1))
    }
}

pub trait Http: Send + Sync {
    /// The whole address in its normal form, if it is one.
    fn resolve(&self, address: &str, base: Option<&str>) -> Option<String>;
    /// Waits for `pause`, and then makes the requests, several at a time. Redirects are followed.
    fn fetch(&self, requests: &[Request], pause: Duration) -> Vec<Result<Response, NoResponse>>;
}

/// Hears what happens while inputs are found and read.
pub trait Monitor: Send + Sync {
    fn warn(&self, message: &str);
    /// Called after each read. An error ends the reading.
    fn did_read(&self, count: usize) -> io::Result<()>;
}

/// All that finding and reading inputs takes.
#[derive(Clone)]
pub struct Access {
    pub files: Arc<dyn FileSystem>,
    pub http: Arc<dyn Http>,
    pub monitor: Arc<dyn Monitor>,
}
