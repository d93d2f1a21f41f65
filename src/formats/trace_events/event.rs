//! One event as the file has it. Its fields stay text until they are needed.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

/// In nanoseconds, so that differences of times fit too. It is the year 2096.
pub const LATEST: i64 = 4_000_000_000_000_000_000;

#[derive(Deserialize)]
pub struct Event<'a> {
    #[serde(borrow, default)]
    pub ph: Field<'a>,
    #[serde(borrow, default)]
    pub name: Field<'a>,
    #[serde(borrow, default)]
    pub cat: Field<'a>,
    #[serde(borrow, default)]
    pub pid: Field<'a>,
    #[serde(borrow, default)]
    pub tid: Field<'a>,
    #[serde(borrow, default)]
    pub id: Field<'a>,
    #[serde(borrow, default)]
    pub ts: Field<'a>,
    #[serde(borrow, default)]
    pub dur: Field<'a>,
    #[serde(borrow, default)]
    pub args: Field<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Field<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Field<'a> {
    /// Its JSON, which is empty if it is absent.
    pub fn json(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    /// Its JSON without the quotes of a string. Some writers put numbers in quotes, or write 7 as 7.0.
    pub fn bare(self) -> &'a str {
        let json = self.json();
        let whole = json.strip_suffix(".0").unwrap_or(json);
        json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(whole)
    }

    pub fn text(self) -> Cow<'a, str> {
        serde_json::from_str::<String>(self.json()).map_or(self.bare().into(), Cow::Owned)
    }

    pub fn parsed<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.json()).ok()
    }

    /// The field is in microseconds. Since the epoch, those have more digits than a double keeps.
    pub fn nanoseconds(self) -> Option<i64> {
        let text = self.bare();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let time = match whole.parse::<i64>() {
            Ok(whole) if fraction.bytes().all(|byte| byte.is_ascii_digit()) => {
                let digits = fraction.bytes().chain([b'0'; 4]).take(4);
                let tenths = digits.fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'));
                let sign = if text.starts_with('-') { -1 } else { 1 };
                whole.checked_mul(1000)?.checked_add(sign * ((tenths + 5) / 10))?
            }
            _ => (text.parse::<f64>().ok().filter(|own| own.is_finite())? * 1e3).round() as i64,
        };
        (-LATEST..=LATEST).contains(&time).then_some(time)
    }
}
