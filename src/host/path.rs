//! A path on the host's disk.

use std::fmt;

/// It is bytes, since a name need not be UTF-8, and in wasm `std::path::Path` can't hold those.
/// Every host separates names by `/`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostPath(pub Vec<u8>);

impl From<&str> for HostPath {
    fn from(text: &str) -> Self {
        Self(text.as_bytes().to_vec())
    }
}

impl HostPath {
    pub fn join(&self, name: impl AsRef<[u8]>) -> Self {
        Self([self.0.strip_suffix(b"/").unwrap_or(&self.0), name.as_ref()].join(&b'/'))
    }

    pub fn parent(&self) -> Self {
        match self.0.iter().rposition(|&byte| byte == b'/') {
            Some(slash) => Self(self.0[..slash.max(1)].to_vec()),
            None => ".".into(),
        }
    }

    pub fn name(&self) -> &[u8] {
        self.0.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }

    /// Whether this is `folder`, or lies below it.
    pub fn is_within(&self, folder: &Self) -> bool {
        self == folder || self.0.starts_with(&folder.join("").0)
    }
}

/// A name that is not UTF-8 is spelled as in an address, so that no two become one.
impl fmt::Display for HostPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.split_inclusive(|&byte| byte == b'/').try_for_each(|name| {
            match str::from_utf8(name) {
                Ok(text) => f.write_str(text),
                Err(_) => name.iter().try_for_each(|&byte| match byte.is_ascii() {
                    true => write!(f, "{}", char::from(byte)),
                    false => write!(f, "%{byte:X}"),
                }),
            }
        })
    }
}
