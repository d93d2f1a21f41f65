//! Google's `profile.proto`. It has no loops.
//!
//! Samples mostly come before the locations, functions and strings that they name.

mod document;
mod labels;
mod resolving;

use super::format::{Format, Found, Layout};
use super::support::protobuf::{Field, WireError, field, for_each_field, numbers};
use crate::error::Result;
use crate::profile::Profile;
use document::{Document, FUNCTION, PERIOD_TYPE, SAMPLE_TYPE, STRING};

pub const FORMAT: Format = Format {
    description: "pprof",
    layout: Layout::File,
    recognises,
    read: |found| Box::pin(read(found)),
};

/// The format has no magic number, but text doesn't pass for several well-formed messages in a row.
fn recognises(head: &[u8]) -> bool {
    let (message_count, reaches_end) = messages_in(head);
    message_count > if reaches_end { 0 } else { 3 }
}

/// Even a profile without samples has its two types and the empty string.
pub fn is_evident(head: &[u8]) -> bool {
    messages_in(head).0 >= 3
}

/// How many of a profile's messages `head` starts with, and whether nothing else follows.
fn messages_in(mut head: &[u8]) -> (usize, bool) {
    let mut message_count = 0;
    loop {
        match field(&mut head) {
            Ok((
                SAMPLE_TYPE..=FUNCTION | PERIOD_TYPE,
                Field::Bytes(message @ [0x08..=0x28, ..]),
            )) if numbers::<0>(message).is_ok() => {
                message_count +=
                    usize::from(message.iter().any(|&byte| byte < 9 || (14..32).contains(&byte)));
            }
            Ok((STRING, Field::Bytes(text))) => message_count += usize::from(text.is_empty()),
            Ok(
                (SAMPLE_TYPE, Field::Bytes([]))
                | (13, _)
                | (7..=10 | 12 | 14 | 15, Field::Number(_)),
            ) => {}
            Err(WireError::Short) => return (message_count, true),
            _ => return (message_count, false),
        }
    }
}

async fn read(found: &Found) -> Result<Profile> {
    let mut document = Document::default();
    for_each_field(&found.main, |id, content| document.take(id, content)).await?;
    document.into_profile(found.name()).map_err(|defect| found.main.error(defect))
}
