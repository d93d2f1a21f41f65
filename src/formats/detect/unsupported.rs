//! Files of other tools that people will try, and what to do with them.

use crate::formats::support::head::contains;
use crate::formats::support::lines::without_byte_order_mark;

pub fn advice(head: &[u8]) -> Option<&'static str> {
    let start = &head[..head.len().min(64)];
    Some(match without_byte_order_mark(head) {
        _ if start.starts_with(b"PERFILE2") || start.starts_with(b"2ELIFREP") => {
            "this is perf's binary data. Convert it on the machine that recorded it: perf script -i perf.data > perf.txt"
        }
        [3, b'B', 0 | 1, 0, 0, 0, 0, 0, 0, 0, ..] => {
            "this is only a part of an OTF2 archive. Open the whole folder, with its .otf2 file."
        }
        _ if contains(head, "<HPCToolkitStructure") || start.starts_with(b"HPCRUN-trace") => {
            "this is only a part of HPCToolkit's measurements. Open the whole folder, with its .hpcrun files."
        }
        _ => return None,
    })
}
