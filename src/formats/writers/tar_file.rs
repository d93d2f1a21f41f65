//! A folder `database` as a tar file.

use std::io::{self, Write};

const FOLDER: &str = "database";
const TAR_BLOCK: u64 = 512;

pub fn end_archive(out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&[0; 2 * TAR_BLOCK as usize])
}

/// A member's size comes before its content. Writing it twice spares holding it in memory.
pub fn add_member(
    name: &str,
    write: &dyn Fn(&mut dyn Write) -> io::Result<()>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut size = ByteCount(0);
    write(&mut size)?;
    let mut header = tar::Header::new_gnu();
    header.set_path(format!("{FOLDER}/{name}"))?;
    header.set_size(size.0);
    header.set_mode(0o644);
    header.set_uid(0);
    header.set_gid(0);
    header.set_cksum();
    out.write_all(header.as_bytes())?;
    write(out)?;
    out.write_all(&vec![0; (size.0.next_multiple_of(TAR_BLOCK) - size.0) as usize])
}

struct ByteCount(u64);

impl Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
