//! Opens zip and tar files, and compressed ones, as the folder or the file inside them.

use std::io::{self, BufReader, Read};

use flate2::read::DeflateDecoder;
use zip::CompressionMethod;

use super::compression::{Compression, without_compression_ending};
use super::packed::{Budget, Compressed, Decode, FileSlice};
use super::{InputFile, WHOLE};
use crate::error::{Defect, Result};

/// This many bytes are enough to recognise an archive.
pub const ARCHIVE_HEAD: u64 = 1024;

#[derive(Clone, Copy)]
pub enum Archive {
    Compressed(Compression),
    Tar,
    Zip,
}

fn is_tar(head: &[u8]) -> bool {
    head.get(257..262) == Some(b"ustar") && head.contains(&0)
}

/// Cube's files are tar files too, but each is one profile, and is read by range.
pub fn is_cube(head: &[u8]) -> bool {
    let (name, content) = (
        head.split(|&byte| byte == 0).next().unwrap_or_default(),
        head.get(512..).unwrap_or_default(),
    );
    let is_large_member = content.windows(5).any(|own| own == b"size=") && name.ends_with(b".data");
    let has_values = [&b"CUBEX."[..], b"ZCUBEX."].iter().any(|mark| content.starts_with(mark));
    is_tar(head)
        && (matches!(name, b"anchor.xml" | b"remapping.spec") || has_values || is_large_member)
}

impl Archive {
    pub fn recognise(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            _ if is_tar(head) => (!is_cube(head)).then_some(Self::Tar),
            _ => Compression::recognise(head).map(Self::Compressed),
        }
    }

    pub async fn unpack(self, file: &InputFile, budget: &Budget) -> Result<Vec<InputFile>> {
        file.fetch(WHOLE).await;
        let members = match self {
            Self::Compressed(compression) => compressed_members(file, compression, budget),
            Self::Tar => tar_members(file).map_err(tar_defect),
            Self::Zip => zip_members(file, budget),
        };
        members.map_err(|defect| file.error(defect))
    }
}

fn decode(compression: Compression) -> Decode {
    Box::new(move |packed| compression.decoder(packed))
}

fn compressed_members(
    file: &InputFile,
    compression: Compression,
    budget: &Budget,
) -> Result<Vec<InputFile>, Defect> {
    let bytes = Compressed::new(file.clone(), decode(compression), None, budget);
    let mut content = file.inner(without_compression_ending(file.path()), file.chosen, bytes);
    content.helpers.clone_from(&file.helpers);
    let mut head = Vec::new();
    content.stream().take(ARCHIVE_HEAD).read_to_end(&mut head)?;
    if !matches!(Archive::recognise(&head), Some(Archive::Tar)) {
        return Ok(vec![content]);
    }
    // Each member gets a buffer of its own size. One growing buffer for all would double the
    // memory.
    let mut archive = tar::Archive::new(content.stream());
    let mut members = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry.map_err(tar_defect)?;
        if let Some(path) = tar_member_path(file, &entry) {
            budget.check(entry.size())?;
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(entry.size() as usize).map_err(io::Error::from)?;
            entry.read_to_end(&mut bytes)?;
            members.push(file.inner(&path, false, bytes));
        }
    }
    // The rest is read too, because the checksum comes last.
    io::copy(&mut archive.into_inner(), &mut io::sink())?;
    Ok(members)
}

fn tar_members(file: &InputFile) -> io::Result<Vec<InputFile>> {
    let mut members = Vec::new();
    for entry in tar::Archive::new(file.cursor()).entries_with_seek()? {
        let entry = entry?;
        let range =
            entry.raw_file_position()..entry.raw_file_position().saturating_add(entry.size());
        if file.size().is_some_and(|size| size < range.end) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let path = tar_member_path(file, &entry);
        members.extend(
            path.map(|path| file.inner(&path, false, FileSlice { outer: file.clone(), range })),
        );
    }
    Ok(members)
}

fn tar_defect(error: io::Error) -> Defect {
    match error.kind() {
        io::ErrorKind::Other => Defect::Damaged(format!("it is cut short or garbled ({error})")),
        _ => error.into(),
    }
}

fn tar_member_path(archive: &InputFile, entry: &tar::Entry<'_, impl Read>) -> Option<String> {
    let path = member_path(archive, &String::from_utf8_lossy(&entry.path_bytes()));
    path.filter(|_| entry.header().entry_type().is_file())
}

fn zip_members(file: &InputFile, budget: &Budget) -> Result<Vec<InputFile>, Defect> {
    let defect = |error| match error {
        zip::result::ZipError::Io(error) => error.into(),
        _ => Defect::Damaged(
            "the list of its files is missing or wrong, as when it is cut short".into(),
        ),
    };
    let mut archive = zip::ZipArchive::new(BufReader::new(file.cursor())).map_err(defect)?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(defect)?;
        let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
        let is_file = !name.ends_with('/') && !entry.is_symlink();
        let Some(path) = member_path(file, &name).filter(|_| is_file) else { continue };
        let decode: Decode = match Some(entry.compression()).filter(|_| !entry.encrypted()) {
            Some(CompressionMethod::STORE) => Box::new(|packed| packed),
            Some(CompressionMethod::DEFLATE) => {
                Box::new(|packed| Box::new(DeflateDecoder::new(packed)))
            }
            Some(CompressionMethod::BZIP2) => decode(Compression::Bzip2),
            Some(CompressionMethod::XZ) => decode(Compression::Xz),
            Some(CompressionMethod::ZSTD) => decode(Compression::Zstd),
            _ => {
                return Err(Defect::Unsupported(
                    "it is encrypted, or compressed with other than Deflate, bzip2, xz or zstd. \
                     Unpack it yourself, and open that.",
                ));
            }
        };
        let start = entry.data_start().unwrap_or_default();
        let packed = FileSlice {
            outer: file.clone(),
            range: start..start.saturating_add(entry.compressed_size()),
        };
        let expected = Some((entry.size(), entry.crc32()));
        let bytes = Compressed::new(file.inner(&path, false, packed), decode, expected, budget);
        members.push(file.inner(&path, false, bytes));
    }
    Ok(members)
}

/// A member's path below the archive's. `None` for what an archiver added, and for a path that
/// leads out of the archive.
fn member_path(archive: &InputFile, name: &str) -> Option<String> {
    let steps: Vec<_> = name.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    let is_stray = |step: &&str| matches!(*step, ".." | "__MACOSX") || step.starts_with("._");
    (!steps.is_empty() && !steps.iter().any(is_stray))
        .then(|| format!("{}/{}", archive.path(), steps.join("/")))
}
