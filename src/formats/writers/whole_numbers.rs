//! Scales values for the formats and the tools that take only whole numbers.

use crate::profile::seconds_in;

/// Each with its power of ten of a second.
const TIME_UNITS: [(i32, &str); 4] =
    [(0, "seconds"), (-3, "milliseconds"), (-6, "microseconds"), (-9, "nanoseconds")];

fn power_of_second(unit: Option<&str>) -> Option<i32> {
    Some(seconds_in(unit?)?.log10().round() as i32)
}

/// The name that pprof and speedscope have for a unit of time.
pub fn time_unit(unit: Option<&str>) -> Option<&'static str> {
    Scale { unit, exponent: 0 }.time_unit()
}

pub struct Scale<'a> {
    unit: Option<&'a str>,
    /// The values are multiplied by ten to this power. It is a multiple of three.
    pub exponent: i32,
}

impl<'a> Scale<'a> {
    /// Whole values stay. Times become nanoseconds, and others millionths, or finer still if the
    /// smallest needs it. The sum always fits in 63 bits.
    pub fn of(values: impl Iterator<Item = f64>, unit: Option<&'a str>) -> Self {
        let (mut sum, mut least, mut are_whole) = (0.0, f64::INFINITY, true);
        for value in values.filter(|value| *value != 0.0 && value.is_finite()).map(f64::abs) {
            (sum, least) = (sum + value, least.min(value));
            are_whole &= value.fract() == 0.0;
        }
        // Nanoseconds are the finest unit that other tools know, so only a loss is a reason to go on.
        let (mut exponent, least_count) = match power_of_second(unit) {
            _ if are_whole => (0, 0.0),
            Some(power) => (power + 9, 0.5),
            None => (6, 1000.0),
        };
        let fits = |exponent| sum * 10f64.powi(exponent) < 2f64.powi(62);
        while least * 10f64.powi(exponent) < least_count && fits(exponent + 3) {
            exponent += 3;
        }
        while !fits(exponent) && exponent > -f64::MAX_10_EXP {
            exponent -= 3;
        }
        Self { unit, exponent }
    }

    pub fn apply(&self, value: f64) -> f64 {
        (value * 10f64.powi(self.exponent)).round()
    }

    pub fn time_unit(&self) -> Option<&'static str> {
        let power = power_of_second(self.unit)? - self.exponent;
        TIME_UNITS.iter().find(|unit| unit.0 == power).map(|unit| unit.1)
    }

    /// Completes "The values are in …".
    pub fn name(&self) -> String {
        match (self.time_unit(), self.exponent) {
            (Some(unit), _) => unit.to_owned(),
            (None, 6) => "millionths".to_owned(),
            (None, 9) => "billionths".to_owned(),
            (None, exponent) => format!("units of 1e{}", -exponent),
        }
    }

    /// The notice, if some of `values` are too small beside the others to be written.
    pub fn loss(&self, metric: &str, values: impl Iterator<Item = f64>) -> Option<String> {
        let count = values.filter(|&value| value != 0.0 && self.apply(value) == 0.0).count();
        (count > 0).then(|| {
            format!(
                "{metric}: values that are too small beside the total are written as 0 ({count})."
            )
        })
    }
}
