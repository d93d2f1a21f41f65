//! A `.hpcstruct` file: the functions, inlined code, loops and statements of a module, with their addresses.
//!
//! ```text
//! <LM n="/bin/app"><F n="a.c"><P n="main" l="10"><L l="12" f="a.c"><S l="13" v="{[0x1147-0x1172)}"/>
//! ```

use rustc_hash::FxHashMap;

use super::addresses::{AddressTable, ResolvedAddress};
use super::device_calls::{DeviceCall, DeviceCalls};
use crate::error::{Defect, Result};
use crate::formats::support::elements::{Element, Elements, Tag, unescape};
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, NameId};
use crate::storage::{InputFile, WHOLE};

/// An element that is still open. Its names are interned only if an address lies in it.
struct Open {
    /// `None` for an element that is no node: a file, or the nameless `A` that is the call site of
    /// inlined code.
    kind: Option<Kind>,
    is_call_site: bool,
    name: String,
    file: String,
    line: u32,
    /// The first address of the function that it is or lies in, in a GPU's module.
    function: u64,
}

/// The calls of a module are recorded if `device_calls` has an entry for it.
pub async fn resolve(
    file: &InputFile,
    address_table: &mut AddressTable,
    device_calls: &mut FxHashMap<String, DeviceCalls>,
    samples: &mut Samples,
) -> Result<()> {
    file.fetch(WHOLE).await;
    let (mut module, mut open) = (String::new(), Vec::<Open>::new());
    let visit = |tag: Tag<'_>| {
        match tag {
            Tag::Open(element) if element.name() == "LM" => {
                let [name, has_calls] = element.attributes(["n", "has-calls"])?;
                module = unescape(name).into_owned();
                device_calls
                    .get_mut(&module)
                    .into_iter()
                    .for_each(|own| own.are_known = has_calls == "1");
                // hpcstruct writes one module a file, and most of them have no samples.
                return Ok(address_table.contains_key(&module));
            }
            Tag::Open(element) if matches!(element.name(), "S" | "C") => {
                let [line, ranges, target] = element.attributes(["l", "v", "t"])?;
                if let Some(callee) = address(target)
                    && let Some(own) = device_calls.get_mut(&module)
                    && let Some(code) = code_of(&open, first_line(line), &module, samples)
                {
                    own.are_known = true;
                    own.calls.push(DeviceCall {
                        site: first_address(ranges)?,
                        caller: code.function,
                        callee,
                        code,
                    });
                }
                let addresses =
                    address_table.get_mut(&module).map_or(&mut [][..], Vec::as_mut_slice);
                for range in ranges.split(['{', '}', ' ']).filter(|range| !range.is_empty()) {
                    let [start, end] = bounds(range)?
                        .map(|bound| addresses.partition_point(|pair| pair.0 < bound));
                    for (_, code) in
                        addresses[start..end.max(start)].iter_mut().filter(|pair| pair.1.is_none())
                    {
                        *code = code_of(&open, first_line(line), &module, samples);
                    }
                }
            }
            Tag::Open(element) if matches!(element.name(), "F" | "P" | "A" | "L") => {
                let mut own = opened(&element, open.last())?;
                if element.name() == "P"
                    && let Some(calls) = device_calls.get_mut(&module)
                {
                    own.function = first_address(element.attributes(["v"])?[0])?;
                    calls.functions.insert(own.function);
                }
                open.push(own);
            }
            Tag::Close("F" | "P" | "A" | "L") => drop(open.pop()),
            Tag::Close("HPCToolkitStructure") => return Ok(false),
            _ => {}
        }
        Ok(true)
    };
    Elements::new(file).read_while(visit).await
}

fn first_line(lines: &str) -> u32 {
    lines.split('-').next().and_then(|line| line.parse().ok()).unwrap_or(0)
}

fn address(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim_start_matches("0x"), 16).ok()
}

fn first_address(ranges: &str) -> Result<u64, Defect> {
    Ok(bounds(ranges.trim_start_matches('{').split([' ', '}']).next().unwrap_or_default())?[0])
}

/// Parses a range of addresses such as `[0x1147-0x1172)`.
fn bounds(range: &str) -> Result<[u64; 2], Defect> {
    let mut bounds = range.trim_matches(['[', ')']).split('-').map(address);
    let both = bounds.next().flatten().zip(bounds.next().flatten());
    both.map(Into::into)
        .ok_or_else(|| Defect::Damaged(format!("\"{range}\" is no range of addresses")))
}

fn opened(element: &Element<'_>, outer: Option<&Open>) -> Result<Open, Defect> {
    let [name, file, line] = element.attributes(["n", "f", "l"])?;
    let kind = match element.name() {
        "P" => Some(Kind::Function),
        "L" => Some(Kind::Loop),
        "A" if name.is_empty() => None,
        "A" if outer.is_some_and(|outer| outer.is_call_site) => Some(Kind::Inlined),
        "A" => Some(Kind::Scope),
        _ => None,
    };
    let file = match (element.name(), file) {
        ("F", _) => unescape(name).into_owned(),
        (_, "") => outer.map(|outer| outer.file.clone()).unwrap_or_default(),
        _ => unescape(file).into_owned(),
    };
    let name = if kind == Some(Kind::Loop) { String::new() } else { unescape(name).into_owned() };
    Ok(Open {
        kind,
        is_call_site: element.name() == "A" && kind.is_none(),
        name,
        file,
        line: first_line(line),
        function: outer.map_or(0, |outer| outer.function),
    })
}

/// The code of a statement within the `open` elements, or `None` outside any function.
fn code_of(
    open: &[Open],
    line: u32,
    module: &str,
    samples: &mut Samples,
) -> Option<ResolvedAddress> {
    let open = &open[open.iter().rposition(|element| element.kind == Some(Kind::Function))?..];
    let (module, mut steps, mut site) = (samples.name(module.as_bytes()), Vec::new(), None);
    let mut scope = |kind, name: &str, element: &Open, line| {
        let names = [
            if name.is_empty() { NameId::NONE } else { samples.name(name.as_bytes()) },
            samples.name(element.file.as_bytes()),
            module,
        ];
        samples.scope(kind, names, line)
    };
    for element in open {
        match element.kind {
            Some(kind) => steps.push((
                scope(kind, &element.name, element, element.line),
                site.take().filter(|_| kind == Kind::Inlined),
            )),
            None => site = Some(scope(Kind::Line, "", element, element.line)),
        }
    }
    Some(ResolvedAddress {
        steps,
        line: Some(scope(Kind::Line, "", open.last()?, line)),
        function: open[0].function,
    })
}
