//! Makes the names of C++ and Rust symbols readable.

use std::fmt::{self, Write};

/// With back-references, a short symbol can stand for a name of any length.
const LONGEST_NAME: usize = 16 << 10;

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST_NAME { Err(fmt::Error) } else { Ok(()) }
    }
}

pub fn may_be_mangled(name: &str) -> bool {
    matches!(name.as_bytes(), [b'_', b'Z' | b'R', ..] | [b'_', b'_', b'Z' | b'R', ..])
}

/// The readable form of a mangled name. A suffix that tools append stays: ` [libfoo.so]`, `@plt`,
/// `+0x1f`, `_[k]`.
pub fn demangled(name: &str) -> Option<String> {
    let end = name
        .find("_[")
        .into_iter()
        .chain(name.find([' ', '@', '+', '\'']))
        .min()
        .unwrap_or(name.len());
    let ((symbol, suffix), mut text) = (name.split_at(end), Bounded(String::new()));
    // Rust's older scheme is C++'s, with a hash as the last part.
    let has_hash =
        symbol.rsplit_once("17h").is_some_and(|(_, rest)| rest.as_bytes().get(16) == Some(&b'E'));
    match rustc_demangle::try_demangle(symbol) {
        Ok(rust) if has_hash || symbol.trim_start_matches('_').starts_with('R') => {
            write!(text, "{rust:#}").ok()?
        }
        _ if symbol.len() > LONGEST_NAME => return None,
        _ => cpp_demangle::Symbol::new(symbol.as_bytes())
            .ok()?
            .structured_demangle(&mut text, &Default::default())
            .ok()?,
    }
    Some(text.0 + suffix)
}

/// NVIDIA's compiler calls a device function `$KERNEL$FUNCTION`, both mangled, and puts a static
/// one in a namespace for its file.
pub fn device_function(name: &str) -> Option<String> {
    let own = demangled(name.strip_prefix('$')?.split_once('$')?.1)?;
    let is_static = own.starts_with("_INTERNAL_");
    Some(own.split_once("::").filter(|_| is_static).map_or(&*own, |pair| pair.1).to_owned())
}
