//! The first bytes of a file, by which its format is recognised.

/// How many bytes a format sees to recognise its files. An experiment.xml opens with 9 KB of DTD.
pub const HEAD: u64 = 16 << 10;

pub fn contains(head: &[u8], text: &str) -> bool {
    memchr::memmem::find(head, text.as_bytes()).is_some()
}
