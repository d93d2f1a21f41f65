//! The language of derived metrics. It knows no profile: `analysis` gives the names their values.

mod expression;
mod function;
mod number_format;
mod parse;
mod program;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

pub use expression::{Expression, Sigil, is_word_character, spelled};
pub use function::{FUNCTIONS, Function, Modifier};
pub use number_format::NumberFormat;
pub use parse::{parse, parse_sum};
pub use program::{Program, ProgramBuilder, Register};
