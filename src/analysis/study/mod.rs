//! Many runs together: repeats of a configuration, steps in time, and models over a parameter.

mod change_points;
mod configurations;
mod grouped;
mod history;
mod inference;
mod model;
mod noise;
mod prediction;
mod repeats;

pub use change_points::FEWEST_STEPS;
pub use history::{Change, History};
pub use inference::{ALPHA, Difference, Sample, repeats_to_find};
pub use model::Model;
pub use noise::{Noise, sample_size};
pub use prediction::{PREDICTED, Predictor};
pub use repeats::{Repeats, Series};
