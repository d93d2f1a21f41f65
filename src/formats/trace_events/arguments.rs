//! An event's arguments. They are most of a file, so they are read again when they are asked for.

use super::event::{Event, Field};
use super::stream::{JsonStream, first_value};
use crate::formats::support::events::Arguments;
use crate::profile::{Labels, Pending, clipped};
use crate::storage::InputFile;

/// The offset of every so manyth event is kept.
pub const EVENTS_AN_OFFSET: u32 = 256;
const MOST_ARGUMENTS: usize = 100;

pub struct InFile {
    pub file: InputFile,
    pub offsets: Vec<u64>,
}

/// The members of a JSON object in their order. It has none if it is no object.
pub fn members(object: Field<'_>) -> Vec<(String, Field<'_>)> {
    /// serde_json's own map would sort them.
    struct Members;

    impl<'de> serde::de::Visitor<'de> for Members {
        type Value = Vec<(String, Field<'de>)>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(
            self,
            mut map: A,
        ) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    let mut reader = serde_json::Deserializer::from_str(object.json());
    serde::Deserializer::deserialize_map(&mut reader, Members).unwrap_or_default()
}

fn of_first_event(text: &str) -> serde_json::Result<(Labels, usize)> {
    let (event, length) = first_value::<Event<'_>>(text)?;
    let all = members(event.args).into_iter().take(MOST_ARGUMENTS);
    Ok((all.map(|(name, value)| (clipped(name), clipped(value.text().into()))).collect(), length))
}

impl Arguments for InFile {
    fn of(&self, _line: usize, number: u32) -> Pending<'_, Labels> {
        Box::pin(async move {
            let offset = self.offsets[(number / EVENTS_AN_OFFSET) as usize];
            let (mut stream, mut arguments) =
                (JsonStream::new(&self.file, offset).await?, Labels::new());
            for _ in 0..=number % EVENTS_AN_OFFSET {
                while stream.skip(b',').await? {}
                arguments = stream.value(of_first_event).await?;
            }
            Ok(arguments)
        })
    }
}
