//! Numbers in the JSON that programs read.

use serde::{Serialize, Serializer};

/// A whole number is written without `.0`, and an undefined one as `null`.
pub struct JsonNumber(pub f64);

impl Serialize for JsonNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_whole = self.0.fract() == 0.0 && self.0.abs() < (1u64 << 53) as f64;
        if is_whole {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}
