//! The file of an index: a header, a directory, and sections that are each compressed with zlib.

use std::io::{self, Read, Write};
use std::ops::Range;
use std::sync::Arc;

use flate2::read::{ZlibDecoder, ZlibEncoder};

use super::codec::{Decoded, Decoder, Encoder, malformed};
use crate::error::{Defect, Result};
use crate::formats::format::Found;
use crate::formats::support::head::HEAD;
use crate::storage::{InputFile, fetch};

/// An index is named after the profile's main file, with this ending.
pub const ENDING: &str = ".index";
const MAGIC: &[u8] = b"CALLSCOPE-INDEX\n";
const VERSION: u32 = 1;
const HEADER_SIZE: u64 = 24;
const LARGEST_SECTION: u64 = 1 << 30;

pub struct Index {
    file: InputFile,
    sections: Vec<(String, Range<u64>)>,
}

/// The FNV-1a hash of a range of `file`. An empty range stands for the file's head.
fn hash(file: &InputFile, range: Range<u64>) -> Result<u64> {
    let bytes = if range.is_empty() { file.head(HEAD)? } else { file.read(range)? };
    Ok(bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    }))
}

impl Index {
    /// Fails unless the index was made from the very files of `found`.
    pub async fn open(file: &InputFile, found: &Found) -> Result<Arc<Self>> {
        file.fetch(0..HEAD).await;
        let header = file.read(0..HEADER_SIZE)?;
        let word = |at: usize| {
            u32::from_le_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]])
        };
        if !header.starts_with(MAGIC) {
            return Err(file.error(Defect::Damaged("this is no index".to_owned())));
        } else if word(16) != VERSION {
            return Err(
                file.error(Defect::Version { found: word(16).to_string(), known: "version 1" })
            );
        }
        let start = HEADER_SIZE + u64::from(word(20));
        let mut index =
            Self { file: file.clone(), sections: vec![(String::new(), HEADER_SIZE..start)] };
        let fingerprints = index.decode("", |directory| directory_of(directory, start)).await?;
        index.sections = fingerprints.0;

        let stale = || {
            file.error(Defect::Unsupported("it was made from other files than those beside it."))
        };
        let mut wanted = Vec::new();
        for Fingerprint { path, size, range, .. } in &fingerprints.1 {
            let own = found.files().find(|own| found.inner_path(own) == path);
            wanted.push((
                own.filter(|own| own.size().is_none_or(|own| own == *size || *size == 0))
                    .ok_or_else(stale)?,
                range.clone(),
            ));
        }
        fetch(
            wanted.iter().map(|(file, range)| {
                (*file, if range.is_empty() { 0..HEAD } else { range.clone() })
            }),
        )
        .await;
        let is_same = |((file, range), fingerprint): ((_, _), &Fingerprint)| {
            hash(file, range).is_ok_and(|own| own == fingerprint.hash)
        };
        if wanted.into_iter().zip(&fingerprints.1).all(is_same) {
            Ok(index.into())
        } else {
            Err(stale())
        }
    }

    fn range(&self, name: &str) -> Option<Range<u64>> {
        self.sections.iter().find(|section| section.0 == name).map(|section| section.1.clone())
    }

    pub fn has(&self, name: &str) -> bool {
        self.range(name).is_some()
    }

    /// Fetches the sections from `first` to `last`, in one request.
    pub async fn fetch(&self, first: &str, last: &str) {
        fetch(
            self.range(first)
                .zip(self.range(last))
                .map(|(first, last)| (&self.file, first.start..last.end)),
        )
        .await;
    }

    fn unpack(&self, name: &str) -> Result<Vec<u8>> {
        let (packed, mut bytes) = (
            self.file.read(self.range(name).ok_or_else(|| self.file.error(malformed()))?)?,
            Vec::new(),
        );
        ZlibDecoder::new(&packed[..])
            .take(LARGEST_SECTION)
            .read_to_end(&mut bytes)
            .map_err(|error| self.file.error(error))?;
        Ok(bytes)
    }

    pub async fn decode<T>(
        &self,
        name: &str,
        decode: impl FnOnce(&mut Decoder<'_>) -> Decoded<T>,
    ) -> Result<T> {
        self.fetch(name, name).await;
        decode(&mut Decoder(&self.unpack(name)?)).map_err(|defect| self.file.error(defect))
    }
}

/// Some bytes of a profile's file that another measurement would not have. They show whether the
/// index is stale.
struct Fingerprint {
    path: String,
    /// The file's size, or 0 for a file that is stored compressed.
    size: u64,
    range: Range<u64>,
    hash: u64,
}

type Directory = (Vec<(String, Range<u64>)>, Vec<Fingerprint>);

fn directory_of(directory: &mut Decoder<'_>, mut start: u64) -> Decoded<Directory> {
    let (mut sections, mut fingerprints) = Directory::default();
    for _ in 0..directory.count()? {
        let (name, end) =
            (directory.text()?.to_owned(), start + directory.number()?.min(LARGEST_SECTION));
        sections.push((name, std::mem::replace(&mut start, end)..end));
    }
    for _ in 0..directory.count()?.min(64) {
        let (path, size, start) =
            (directory.text()?.to_owned(), directory.number()?, directory.number()?.min(1 << 52));
        let range = start..start + directory.number()?.min(HEAD);
        fingerprints.push(Fingerprint { path, size, range, hash: directory.number()? });
    }
    Ok((sections, fingerprints))
}

#[derive(Default)]
pub struct IndexWriter {
    sections: Vec<(String, Vec<u8>)>,
    fingerprints: Vec<Fingerprint>,
}

pub fn packed(section: &Encoder) -> Vec<u8> {
    let mut bytes = Vec::new();
    ZlibEncoder::new(&section.0[..], flate2::Compression::default())
        .read_to_end(&mut bytes)
        .expect("memory can be read");
    bytes
}

impl IndexWriter {
    pub fn add(&mut self, name: &str, section: &Encoder) {
        self.sections.push((name.to_owned(), packed(section)));
    }

    /// Makes the index stale once the size of `file`, its head, its end or the bytes at
    /// `key_offset` change.
    pub fn depend_on(
        &mut self,
        found: &Found,
        file: &InputFile,
        key_offset: Option<u64>,
    ) -> Result<()> {
        const LENGTH: u64 = 4096;
        let size = if file.path() == &*file.origin { file.size().unwrap_or(0) } else { 0 };
        let starts = key_offset
            .into_iter()
            .chain([size.saturating_sub(LENGTH)])
            .filter(|&start| size > HEAD && start < size);
        for range in
            std::iter::once(0..0).chain(starts.map(|start| start..size.min(start + LENGTH)))
        {
            let (path, hash) = (found.inner_path(file).to_owned(), hash(file, range.clone())?);
            self.fingerprints.push(Fingerprint { path, size, range, hash });
        }
        Ok(())
    }

    pub fn finish(self, out: &mut dyn Write) -> io::Result<()> {
        let mut directory = Encoder::default();
        directory.count(self.sections.len());
        for (name, bytes) in &self.sections {
            directory.text(name);
            directory.count(bytes.len());
        }
        directory.count(self.fingerprints.len());
        for Fingerprint { path, size, range, hash } in self.fingerprints {
            directory.text(&path);
            [size, range.start, range.end - range.start, hash]
                .into_iter()
                .for_each(|number| directory.number(number));
        }
        let directory = packed(&directory);
        out.write_all(
            &[MAGIC, &VERSION.to_le_bytes(), &(directory.len() as u32).to_le_bytes(), &directory]
                .concat(),
        )?;
        self.sections.iter().try_for_each(|(_, bytes)| out.write_all(bytes))?;
        out.flush()
    }
}
