//! The load modules, source files and functions of `meta.db`.

use super::section::{Array, Section};
use crate::error::Result;
use crate::profile::{Kind, NameId, Scope, Scopes, base_name};

pub struct Table<T> {
    array: Array,
    items: Vec<T>,
}

impl<T: Copy> Table<T> {
    fn read(section: &Section<'_>, known: u64, item: impl FnMut(u64) -> Result<T>) -> Result<Self> {
        let at = section.start();
        let (count, stride) = (section.u32(at + 8)?.into(), section.u16(at + 0x0c)?.into());
        let array = section.array(at, count, stride, known)?;
        Ok(Self { array, items: array.offsets().map(item).collect::<Result<_>>()? })
    }

    /// The item that the pointer stored at `at` in `section` points at; `None` if it is null.
    pub fn follow(&self, section: &Section<'_>, at: u64) -> Result<Option<T>> {
        match section.u64(at)? {
            0 => Ok(None),
            pointer => match self.array.index_of(pointer) {
                Some(index) => Ok(Some(self.items[index])),
                None => Err(section.fault(at, "a pointer misses its table")),
            },
        }
    }
}

pub struct Symbols {
    pub modules: Table<NameId>,
    pub files: Table<NameId>,
    pub functions: Table<Scope>,
}

impl Symbols {
    pub fn read(
        strings: &Section<'_>,
        [modules, files, section]: &[Section<'_>; 3],
        scopes: &mut Scopes,
    ) -> Result<Self> {
        let mut paths = |section: &Section<'_>| {
            Table::read(section, 0x10, |at| {
                Ok(scopes.intern_name(&strings.string(section.u64(at + 8)?)?))
            })
        };
        let (modules, files) = (paths(modules)?, paths(files)?);
        let functions = Table::read(section, 0x24, |at| {
            let module = modules.follow(section, at + 8)?.unwrap_or_default();
            let name = match section.u64(at)? {
                0 if module == NameId::NONE => scopes.intern_name(UNKNOWN_FUNCTION),
                0 => address_name(scopes, module, section.u64(at + 0x10)?),
                pointer => scopes.intern_name(&strings.string(pointer)?),
            };
            let file = files.follow(section, at + 0x18)?.unwrap_or_default();
            Ok(Scope { kind: Kind::Function, name, file, module, line: section.u32(at + 0x20)? })
        })?;
        Ok(Self { modules, files, functions })
    }
}

pub const UNKNOWN_FUNCTION: &str = "<unknown procedure>";

/// `libfoo.so@0x1a2b`, as hpcviewer names code that has no symbol.
pub fn address_name(scopes: &mut Scopes, module: NameId, offset: u64) -> NameId {
    let name = format!("{}@{offset:#x}", base_name(scopes.name(module)));
    scopes.intern_name(&name)
}
