//! Decompresses gzip, bzip2, xz and zstd.
//!
//! In each, a file is one or more members, as `cat` and the parallel compressors write them. Tapes
//! and some copy tools pad it with zeros.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::rc::Rc;

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;
use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

const ENDINGS: [&str; 4] = [".gz", ".bz2", ".xz", ".zst"];

/// How far back a member may refer. That much is held in memory. `zstd --long` reaches it.
const LARGEST_WINDOW: u32 = 128 << 20;

/// A compressed file goes by this path once it is unpacked.
pub fn without_compression_ending(path: &str) -> &str {
    ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    pub fn recognise(head: &[u8]) -> Option<Self> {
        match head {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The first three letters alone could start a text, so a block or the end must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', next @ ..]
                if next.starts_with(b"1AY&SY") || next.starts_with(b"\x17rE8P\x90") =>
            {
                Some(Self::Bzip2)
            }
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn decoder(self, packed: Box<dyn Read>) -> Box<dyn Read> {
        let stop = Stop::default();
        let source = BufReader::with_capacity(32 << 10, Watched { packed, stop: stop.clone() });
        Box::new(Members { compression: self, state: State::Between(source), stop })
    }

    /// `None` at the end of the file.
    fn next_member(self, mut source: Source) -> io::Result<Option<Box<dyn Member>>> {
        loop {
            match source.fill_buf()? {
                [] => return Ok(None),
                [0, ..] => source.consume(1),
                [0x50..=0x5f, ..] if self == Self::Zstd => skip_frame(&mut source)?,
                _ => break,
            }
        }
        Ok(Some(match self {
            Self::Gzip => Box::new(GzDecoder::new(source)),
            Self::Bzip2 => Box::new(BzDecoder::new(source)),
            // The limit is in KiB, and covers the decoder's own tables too.
            Self::Xz => Box::new(XzReader::new_mem_limit(source, false, LARGEST_WINDOW / 1000)),
            Self::Zstd => Box::new(
                StreamingDecoder::new_with_max_window_size(source, LARGEST_WINDOW.into()).map_err(
                    |error| match error {
                        FrameDecoderError::WindowSizeTooBig { .. } => ErrorKind::OutOfMemory.into(),
                        _ => io::Error::other(error),
                    },
                )?,
            ),
        }))
    }
}

/// zstd's skippable frames hold data for other programs, such as pzstd's list of sizes.
fn skip_frame(source: &mut Source) -> io::Result<()> {
    let mut header = [0; 8];
    source.read_exact(&mut header)?;
    let [_, 0x2a, 0x4d, 0x18, length @ ..] = header else {
        return Err(io::Error::other("no frame starts here"));
    };
    let length = u64::from(u32::from_le_bytes(length));
    let skipped = io::copy(&mut source.take(length), &mut io::sink())?;
    if skipped == length { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
}

type Source = BufReader<Watched>;

/// Why the packed file gave no more bytes. The decoders hide that in errors of their own, and a
/// file that is cut short or can't be fetched must not be called garbled.
type Stop = Rc<Cell<Option<io::Error>>>;

struct Watched {
    packed: Box<dyn Read>,
    stop: Stop,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let result = self.packed.read(buffer);
        match &result {
            Ok(0) => self.stop.set(Some(ErrorKind::UnexpectedEof.into())),
            Ok(_) => {}
            Err(error) => self.stop.set(Some(io::Error::new(error.kind(), error.to_string()))),
        }
        result
    }
}

trait Member: Read {
    /// Gives back the source, which then stands right behind the member.
    fn finish(self: Box<Self>) -> io::Result<Source>;
}

impl Member for GzDecoder<Source> {
    fn finish(self: Box<Self>) -> io::Result<Source> {
        Ok(self.into_inner())
    }
}

impl Member for BzDecoder<Source> {
    fn finish(self: Box<Self>) -> io::Result<Source> {
        Ok(self.into_inner())
    }
}

impl Member for XzReader<Source> {
    fn finish(self: Box<Self>) -> io::Result<Source> {
        Ok(self.into_inner())
    }
}

impl Member for StreamingDecoder<Source, FrameDecoder> {
    /// Unlike the others, this decoder leaves it to its caller to compare the checksums.
    fn finish(self: Box<Self>) -> io::Result<Source> {
        let (source, frame) = self.into_parts();
        match frame.get_checksum_from_data() {
            stated @ Some(_) if stated != frame.get_calculated_checksum() => {
                Err(io::Error::other("the checksum is wrong"))
            }
            _ => Ok(source),
        }
    }
}

enum State {
    Between(Source),
    Within(Box<dyn Member>),
    Ended,
}

struct Members {
    compression: Compression,
    state: State,
    stop: Stop,
}

impl Members {
    fn decode(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.state = match std::mem::replace(&mut self.state, State::Ended) {
                State::Ended => return Ok(0),
                State::Between(source) => {
                    self.compression.next_member(source)?.map_or(State::Ended, State::Within)
                }
                State::Within(mut member) => match member.read(buffer)? {
                    0 if !buffer.is_empty() => State::Between(member.finish()?),
                    count => {
                        self.state = State::Within(member);
                        return Ok(count);
                    }
                },
            };
        }
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decode(buffer).map_err(|error| match (self.stop.take(), error.kind()) {
            (Some(cause), _) => cause,
            (None, ErrorKind::OutOfMemory) => io::Error::new(
                ErrorKind::FileTooLarge,
                "it was compressed with a window above 128 MiB. Unpack it yourself, and open that.",
            ),
            (None, _) => io::Error::new(
                ErrorKind::InvalidData,
                format!("its compressed data is garbled ({error})"),
            ),
        })
    }
}
