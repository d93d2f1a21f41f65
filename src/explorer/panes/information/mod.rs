//! Facts about the profile.

mod counts;

pub use counts::information;
