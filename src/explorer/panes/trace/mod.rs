//! The trace: every source over time.

mod events;
mod light;
mod palette;
mod picture;
mod reading;
mod sampler;
pub mod settings;
#[cfg(test)]
mod tests;

pub use reading::TracePane;
