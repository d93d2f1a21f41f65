//! One value, as the table shows it.

use serde::Serialize;

use crate::analysis::MetricDefinition;
use crate::views::{exact, formatted, percent};

#[derive(Serialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
pub struct Cell {
    pub text: String,
    /// Unscaled, in the file's unit.
    pub exact: String,
    pub percent: String,
    /// The length of the cell's bar, from 0 to 1.
    bar: f64,
    /// The sign of a difference: 1, 0 or -1.
    sign: i8,
    pending: bool,
    /// The 95% interval, as `±3%`, or a `?` for a prediction that fits poorly.
    pub margin: String,
    /// What else to know of the value, in lines: its interval, its model, or why it may be chance.
    pub remark: String,
    /// Whether it is a difference within the noise.
    noise: bool,
    /// The share of each member, if the metric is a group.
    pub parts: Vec<f32>,
}

impl Cell {
    pub fn new(metric: &MetricDefinition, value: f64) -> Self {
        let cell = Self::plain(value, metric.unit.as_deref(), &metric.format);
        if metric.has_share() { cell.with_share(value / metric.whole) } else { cell }
    }

    pub fn plain(value: f64, unit: Option<&str>, format: &str) -> Self {
        let exact = if value.is_nan() { "undefined".to_owned() } else { exact(value, unit) };
        Self {
            text: formatted(value, unit, format),
            parts: Vec::new(),
            exact,
            percent: String::new(),
            bar: 0.0,
            sign: 0,
            pending: false,
            margin: String::new(),
            remark: String::new(),
            noise: false,
        }
    }

    pub fn pending() -> Self {
        Self {
            text: "…".to_owned(),
            exact: "The ranks and threads are being read".to_owned(),
            pending: true,
            ..Self::plain(0.0, None, "")
        }
    }

    pub fn with_share(self, share: f64) -> Self {
        Self { percent: percent(share), bar: bar_of(share), ..self }
    }

    pub fn within_noise(self, why: &str) -> Self {
        Self { remark: why.to_owned(), sign: 0, noise: true, ..self }
    }

    pub fn signed(self, value: f64, share: f64) -> Self {
        let text = if value > 0.0 { format!("+{}", self.text) } else { self.text };
        Self {
            text,
            bar: bar_of(share),
            sign: i8::from(value > 0.0) - i8::from(value < 0.0),
            ..self
        }
    }
}

fn bar_of(share: f64) -> f64 {
    if share.is_finite() { share.abs().min(1.0) } else { 0.0 }
}
