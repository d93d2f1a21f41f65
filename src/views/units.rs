//! Numbers as people read them: `1.24 s`, `3.1 GB`.

use crate::language::formula::NumberFormat;
use crate::profile::{bytes_in, seconds_in};

const TIMES: [(f64, &str); 5] =
    [(1e-9, "ns"), (1e-6, "µs"), (1e-3, "ms"), (1.0, "s"), (3600.0, "h")];
const BYTES: [(f64, &str); 6] =
    [(1.0, "B"), (1e3, "kB"), (1e6, "MB"), (1e9, "GB"), (1e12, "TB"), (1e15, "PB")];
const COUNTS: [(f64, &str); 6] =
    [(1.0, ""), (1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T"), (1e15, "P")];

/// Seconds and plain counts are easier to read unscaled, up to here.
const UNSCALED_BELOW: f64 = 99_999.5;

/// In a `printf` format if there is one. A unit that is not scaled then follows.
pub fn formatted(value: f64, unit: Option<&str>, format: &str) -> String {
    match NumberFormat::parse(format)
        .filter(|_| value.is_finite())
        .map(|format| format.apply(value))
    {
        None => readable(value, unit),
        Some(text) => match unit.filter(|unit| !text.contains(unit)) {
            Some(unit) => format!("{text} {unit}"),
            None => text,
        },
    }
}

pub fn readable(value: f64, unit: Option<&str>) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    let unit = unit.unwrap_or_default();
    if value.is_nan() || value.is_infinite() {
        return if value.is_nan() { String::new() } else { "∞".to_owned() };
    }
    if matches!(unit, "B/s" | "b/s") {
        return readable(value, Some("B")) + "/s";
    }
    if matches!(unit, "%" | "×") {
        // What rounds to zero has no sign.
        let value = if value.abs() < 0.005 { 0.0 } else { value };
        return format!("{value:.2}{unit}");
    }
    let (factor, scale, symbol) = scale_of(value, unit);
    let scaled = value * factor / scale;
    let digits = match scaled.abs() {
        size if !(1e-3..1e7).contains(&size) => format!("{scaled:.2e}"),
        _ if scaled.fract() == 0.0 && matches!(symbol, "" | "B") => format!("{scaled}"),
        99.95.. => format!("{scaled:.0}"),
        9.995.. => format!("{scaled:.1}"),
        0.9995.. => format!("{scaled:.2}"),
        _ => format!("{scaled:.3}"),
    };
    if symbol.is_empty() { digits } else { format!("{digits} {symbol}") }
}

/// The factor to seconds, bytes or a plain count, and the size and symbol of the unit that suits.
fn scale_of(value: f64, unit: &str) -> (f64, f64, &'static str) {
    let (factor, scales) = match (seconds_in(unit), bytes_in(unit)) {
        (Some(factor), _) if (value * factor).abs() < UNSCALED_BELOW => (factor, &TIMES[..4]),
        (Some(factor), _) => (factor, &TIMES[..]),
        (_, Some(factor)) => (factor, &BYTES[..]),
        _ if value.abs() < UNSCALED_BELOW => (1.0, &COUNTS[..1]),
        _ => (1.0, &COUNTS[..]),
    };
    // 999.6 ms rounds to 1.00 s, not to 1000 ms.
    let fits = |&&(scale, _): &&(f64, &str)| (value * factor).abs() >= scale * 0.9995;
    let (scale, symbol) = *scales.iter().rfind(fits).unwrap_or(&scales[0]);
    (factor, scale, symbol)
}

/// For an axis that reaches `largest`: the factor for its values, and the symbol of their unit then.
pub fn scale_for(largest: f64, unit: Option<&str>) -> (f64, &'static str) {
    let (factor, scale, symbol) = scale_of(largest, unit.unwrap_or_default());
    if unit == Some("%") { (1.0, "%") } else { (factor / scale, symbol) }
}

/// Unscaled, and without the last digits of a fraction, which are noise from adding it up.
pub fn exact(value: f64, unit: Option<&str>) -> String {
    let rounded = format!("{value:.12e}").parse().unwrap_or(value);
    let value = if value.fract() == 0.0 { value } else { rounded };
    unit.map_or_else(|| value.to_string(), |unit| format!("{value} {unit}"))
}

/// Empty where there is nothing to take a share of.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if !percent.is_finite() || percent == 0.0 => String::new(),
        0.0..0.05 => "<0.1%".to_owned(),
        -0.05..0.0 => ">-0.1%".to_owned(),
        // A cell has no room for more digits.
        percent if percent.abs() >= 999.95 => format!("{percent:.0}%"),
        percent => format!("{percent:.1}%"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_get_three_digits_and_a_fitting_unit() {
        for (value, unit, expected) in [
            (1_243_000.0, Some("usec"), "1.24 s"),
            (0.9996, Some("sec"), "1.00 s"),
            (0.000_012_34, Some("sec"), "12.3 µs"),
            (4321.4, Some("sec"), "4321 s"),
            (360_000.0, Some("sec"), "100 h"),
            (-0.25, Some("sec"), "-250 ms"),
            (3.1e9, Some("B"), "3.10 GB"),
            (512.0, Some("B"), "512 B"),
            (2000.0, Some("kilobytes"), "2.05 MB"),
            (12_345.0, None, "12345"),
            (6.1, None, "6.10"),
            (1.13528e11, None, "114 G"),
            (2e-5, None, "2.00e-5"),
            (0.0, Some("sec"), "0"),
            (-0.004, Some("%"), "0.00%"),
            (-0.006, Some("%"), "-0.01%"),
        ] {
            assert_eq!(readable(value, unit), expected);
        }
    }

    #[test]
    fn a_small_share_does_not_look_like_none() {
        assert_eq!([0.0, 1e-6, 0.125, f64::NAN].map(percent), ["", "<0.1%", "12.5%", ""]);
        assert_eq!([9.999, 118.858].map(percent), ["999.9%", "11886%"]);
    }
}
