//! hpcrun's copy of the kernel's symbols, as text or packed with xz:
//! `ffffffffa1000000 T startup_64`.

use std::io::Read;

use super::addresses::{AddressTable, ResolvedAddress};
use crate::error::{Defect, Result};
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, NameId, Sorting};
use crate::storage::{InputFile, WHOLE};

const LARGEST_LIST: u64 = 128 << 20;

/// Resolves the kernel's addresses. `path` is the file's path within the measurement folder, and
/// the path of its module ends with it.
pub async fn resolve(
    file: &InputFile,
    path: &str,
    address_table: &mut AddressTable,
    samples: &mut Samples,
) -> Result<()> {
    let Some((module, addresses)) =
        address_table.iter_mut().find(|(module, _)| module.ends_with(path))
    else {
        return Ok(());
    };
    file.fetch(WHOLE).await;
    let mut bytes = file.whole(LARGEST_LIST)?;
    if bytes.starts_with(b"\xfd7zXZ") {
        let packed = std::mem::take(&mut bytes);
        lzma_rust2::XzReader::new_mem_limit(&packed[..], true, (LARGEST_LIST >> 10) as u32)
            .take(LARGEST_LIST)
            .read_to_end(&mut bytes)
            .map_err(|error| file.error(Defect::Damaged(error.to_string())))?;
    }
    let text = String::from_utf8_lossy(&bytes);
    let symbols = text.lines().filter_map(|line| {
        let mut words = line.split_whitespace();
        Some((
            u64::from_str_radix(words.next()?, 16).ok().filter(|&start| start > 0)?,
            words.nth(1)?,
            words.next().unwrap_or("[vmlinux]"),
        ))
    });
    let mut symbols: Vec<_> = symbols.collect();
    symbols.order_by_key(|symbol| symbol.0);
    for (address, code) in addresses {
        if let Some((_, name, owner)) =
            symbols[..symbols.partition_point(|symbol| symbol.0 <= *address)].last()
        {
            let names = [
                samples.name(format!("{name} {owner}").as_bytes()),
                NameId::NONE,
                samples.name(module.as_bytes()),
            ];
            *code = Some(ResolvedAddress::of_function(samples.scope(Kind::Function, names, 0)));
        }
    }
    Ok(())
}
