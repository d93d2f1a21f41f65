//! The frames of an interpreter, as `hpcrun -a python` leaves them in `logical/python.XXXXXXXX`.
//!
//! Such a file stands in for a module. An address in it is a function's id, and in its lower 32 bits
//! a line. Each process has a file of its own, with other ids for the same functions.

use rustc_hash::FxHashMap;

use super::addresses::{AddressTable, ResolvedAddress};
use super::section::Section;
use crate::error::{Defect, Result};
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, base_name};
use crate::storage::{InputFile, WHOLE};

const MAGIC: &[u8] = b"HPCLOGICAL";
const LARGEST_FILE: u64 = 256 << 20;

/// Each function's name, file and first line, by its id. A name or a file may be empty.
type Functions = FxHashMap<u64, (String, String, u32)>;

/// Newer releases put a byte after the name, which says whether that is mangled.
fn parse(bytes: &[u8], has_mangling: bool) -> Result<Functions, Defect> {
    let (mut rest, mut functions) = (Section(bytes), Functions::default());
    while !rest.0.is_empty() {
        let (id, name) = (rest.number(4)?, rest.text()?);
        rest.bytes(has_mangling.into())?;
        functions.insert(id, (name, rest.text()?, rest.number(4)? as u32));
    }
    Ok(functions)
}

/// `path` is the file's path within the measurement folder, and the path of its module ends with it.
pub async fn resolve(
    file: &InputFile,
    path: &str,
    address_table: &mut AddressTable,
    samples: &mut Samples,
) -> Result<()> {
    let Some((_, addresses)) = address_table.iter_mut().find(|(module, _)| module.ends_with(path))
    else {
        return Ok(());
    };
    file.fetch(WHOLE).await;
    let bytes = file.whole(LARGEST_FILE)?;
    let records = bytes.strip_prefix(MAGIC).ok_or_else(|| file.error(Defect::Truncated))?;
    // The file has no version, but only the right layout ends where the file does.
    let functions = parse(records, true).or_else(|_| parse(records, false));
    let functions = functions.map_err(|defect| file.error(defect))?;
    let language = base_name(path).split('.').next().unwrap_or_default();
    let module = samples.name(format!("<logical {language}>").as_bytes());
    let unknown = (String::new(), String::new(), 0);
    for (address, code) in addresses {
        let (name, source, first_line) = functions.get(&(*address >> 32)).unwrap_or(&unknown);
        let label = [name, base_name(source), "<unknown>"].into_iter().find(|own| !own.is_empty());
        let names = [
            samples.name(label.unwrap_or_default().as_bytes()),
            samples.name(source.as_bytes()),
            module,
        ];
        let function = samples.scope(Kind::Function, names, *first_line);
        let line = samples.line_in(function, if source.is_empty() { 0 } else { *address as u32 });
        *code = Some(ResolvedAddress { steps: vec![(function, None)], line, function: 0 });
    }
    Ok(())
}
