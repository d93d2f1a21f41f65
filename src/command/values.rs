//! Reads the values of flags. An error says what the value must be.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

/// One of `names`, which are those by which the core's type is serialised.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

pub fn depth(text: &str) -> Result<u32, String> {
    text.parse().map_err(|_| format!("a whole number from 0 to {}", u32::MAX))
}

pub fn port(text: &str) -> Result<u16, String> {
    text.parse().map_err(|_| format!("a whole number from 0 to {}", u16::MAX))
}

fn amount(text: &str) -> Option<f64> {
    let starts_well = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
    text.parse().ok().filter(|own: &f64| starts_well && own.is_finite())
}

pub fn percent(text: &str) -> Result<f64, &'static str> {
    amount(text.strip_suffix('%').unwrap_or(text)).ok_or("a percent, such as 0.5")
}

/// A size below 1 kB is refused, since it is most likely a number whose unit was forgotten.
pub fn byte_size(text: &str) -> Result<u64, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = match &*unit.to_lowercase() {
        "" | "b" => 1.0,
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        "kib" => f64::from(1 << 10),
        "mib" => f64::from(1 << 20),
        "gib" => f64::from(1 << 30),
        _ => f64::NAN,
    };
    // The page reads a manifest's sizes as doubles, which are exact only up to 2^53.
    let size =
        amount(number.trim_end()).map(|own| own * factor).filter(|own| (1e3..9e15).contains(own));
    size.map(|size| size as u64).ok_or("a size of 1kB or more, such as 25MiB or 50MB")
}
