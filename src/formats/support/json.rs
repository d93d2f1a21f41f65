//! Streams a JSON file into a structure.

use std::fmt;
use std::io::{BufRead, BufReader};

use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer};

use super::lines::{piece_size, without_byte_order_mark};
use crate::error::{Defect, Place, Result};
use crate::storage::{InputFile, WHOLE};

pub fn is_object(head: &[u8]) -> bool {
    without_byte_order_mark(head).trim_ascii_start().starts_with(b"{")
}

pub async fn read<T: DeserializeOwned>(file: &InputFile) -> Result<T> {
    file.fetch(WHOLE).await;
    let mut reader = BufReader::with_capacity(piece_size(file), file.stream());
    let start = reader.fill_buf().map_err(|error| file.error(error))?;
    let mark = start.len() - without_byte_order_mark(start).len();
    reader.consume(mark);
    serde_json::from_reader(reader).map_err(|error| {
        let place = Place::Line(error.line() as u64);
        let defect = match error.classify() {
            serde_json::error::Category::Eof => Defect::Truncated,
            serde_json::error::Category::Io => std::io::Error::from(error).into(),
            // The error's own text names the line and the column.
            serde_json::error::Category::Data => {
                return file.error(Defect::OtherJson(error.to_string()));
            }
            serde_json::error::Category::Syntax => {
                return file.error(Defect::Damaged(error.to_string()));
            }
        };
        file.error(defect).at(place)
    })
}

/// A string that need not be UTF-8.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;

        impl Visitor<'_> for Bytes {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(Text(bytes.to_vec()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

/// A number, which some writers put in quotes.
#[derive(Clone, Copy, Default)]
pub struct Number(pub f64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Lenient;

        impl Visitor<'_> for Lenient {
            type Value = Number;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number")
            }

            fn visit_f64<E>(self, value: f64) -> Result<Number, E> {
                Ok(Number(value))
            }

            fn visit_i64<E>(self, value: i64) -> Result<Number, E> {
                Ok(Number(value as f64))
            }

            fn visit_u64<E>(self, value: u64) -> Result<Number, E> {
                Ok(Number(value as f64))
            }

            fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Number, E> {
                let value = text.parse().ok().filter(|value: &f64| value.is_finite());
                value
                    .map(Number)
                    .ok_or_else(|| E::invalid_value(serde::de::Unexpected::Str(text), &self))
            }
        }
        deserializer.deserialize_any(Lenient)
    }
}
