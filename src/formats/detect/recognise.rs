//! Tells a single file's format from its first bytes.

use super::unsupported::{advice, advice_by_name};
use crate::error::{Defect, Result};
use crate::formats::format::Format;
use crate::formats::hpctoolkit::database;
use crate::formats::registry::FORMATS;
use crate::formats::support::head::{HEAD, contains};
use crate::formats::{folded, perf};
use crate::storage::{InputFile, fetch};

/// The output of a job may have this much of its log before that of `perf script`.
const LONGEST_BANNER: u64 = 256 << 10;

pub fn has_usual_name(file: &InputFile) -> bool {
    FORMATS.iter().any(|format| format.main_file() == Some(file.name()))
}

/// Whether the file came with a folder and is one like `.DS_Store` or macOS's `._` twins.
pub fn is_hidden(file: &InputFile) -> bool {
    !file.chosen && file.name().starts_with('.')
}

pub type Recognised<'a> = (&'a InputFile, Result<&'static Format>);

pub async fn recognise<'a>(files: impl Iterator<Item = &'a InputFile>) -> Vec<Recognised<'a>> {
    let files: Vec<_> = files.collect();
    fetch(files.iter().map(|&file| (file, 0..HEAD))).await;
    let mut recognised = Vec::from_iter(files.into_iter().map(|file| (file, format_of(file))));
    let may_have_banner = |(file, format): &&mut Recognised<'_>| {
        let head = || file.head(HEAD).unwrap_or_default();
        let is_long_text = |head: &[u8]| head.len() as u64 == HEAD && !head.contains(&0);
        match format {
            Err(error) => error.is_unknown_format() && is_long_text(&head()),
            // A log whose lines end in numbers passes for folded stacks.
            Ok(format) if format.description == folded::FORMAT.description => {
                let head = head();
                is_long_text(&head) && !folded::has_call_paths(&head)
            }
            Ok(_) => false,
        }
    };
    let texts = Vec::from_iter(recognised.iter_mut().filter(may_have_banner));
    fetch(texts.iter().map(|own| (own.0, 0..LONGEST_BANNER))).await;
    for (file, format) in texts {
        if file.head(LONGEST_BANNER).is_ok_and(|head| (perf::FORMAT.recognises)(&head)) {
            *format = Ok(&perf::FORMAT);
        }
    }
    recognised
}

fn format_of(file: &InputFile) -> Result<&'static Format> {
    let head = file.head(HEAD)?;
    if let Some(advice) = advice(&head) {
        return Err(file.error(Defect::Unsupported(advice)));
    } else if let Some(format) = FORMATS.iter().find(|format| (format.recognises)(&head)) {
        return Ok(format);
    }
    Err(file.error(if head.trim_ascii().is_empty() {
        Defect::Empty
    } else if head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff") {
        Defect::NotUtf8
    } else if database::is_value_file(&head) {
        Defect::MissingSibling("meta.db")
    } else if database::is_cut_in_its_magic(&head) || is_cut_xml(&head) {
        Defect::Truncated
    } else {
        advice_by_name(file.name()).map_or(Defect::UnknownFormat, Defect::Unsupported)
    }))
}

fn is_cut_xml(head: &[u8]) -> bool {
    head.len() < 64 && b"<?xml".iter().zip(head).all(|(a, b)| a == b) && !contains(head, "/")
}
