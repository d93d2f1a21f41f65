//! Finds the members of a `.cubex`, which is a tar file. Only their headers are read.
//!
//! The tar crate's own reader would verify checksums, and Cube 4.8 writes wrong ones.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::error::{Defect, Result};
use crate::storage::{InputFile, WHOLE};

const BLOCK: u64 = 512;
/// Up to this size, one request for the whole file is quicker than one for each header.
const LARGEST_FETCHED_WHOLE: u64 = 8 << 20;
/// A metric has two members.
const MOST_MEMBERS: usize = 30_000;

/// The bytes of each member, by its name.
pub type Members = FxHashMap<String, Range<u64>>;

pub async fn members(file: &InputFile) -> Result<Members> {
    if file.size().is_none_or(|size| size <= LARGEST_FETCHED_WHOLE) {
        file.fetch(WHOLE).await;
    }
    let (size, mut members, mut offset, mut extended_size) =
        (file.find_size()?, Members::default(), 0, None);
    for _ in 0..MOST_MEMBERS {
        if offset >= size {
            return Ok(members);
        }
        file.fetch(offset..offset + 2 * BLOCK).await;
        let bytes = file.read(offset..offset + BLOCK)?;
        if bytes[0] == 0 {
            return Ok(members);
        }
        let header = tar::Header::from_byte_slice(&bytes);
        let length = extended_size.take().or(header.entry_size().ok());
        let length =
            length.ok_or_else(|| file.error(Defect::Damaged("a member has no size".into())))?;
        let content = offset + BLOCK..length.saturating_add(offset + BLOCK);
        if content.end > size {
            return Err(file.error(Defect::Truncated));
        }
        offset = content.end.next_multiple_of(BLOCK);
        // A member above 8 GiB has its size in a header of its own.
        if header.entry_type().is_pax_local_extensions() {
            let text = file.read(content.start..content.end.min(content.start + BLOCK))?;
            let size =
                tar::PaxExtensions::new(&text).flatten().find(|own| own.key_bytes() == b"size");
            extended_size = size.and_then(|own| own.value().ok()?.parse().ok());
        } else {
            let name = String::from_utf8_lossy(&header.path_bytes()).into_owned();
            members.insert(name.trim_start_matches("./").to_owned(), content);
        }
    }
    let (count, what) = (MOST_MEMBERS + 1, "members or more");
    Err(file.error(Defect::TooMany { count, limit: MOST_MEMBERS, what }))
}
