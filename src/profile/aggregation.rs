//! How the values of several contexts become one.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregation {
    Sum,
    Least,
    Greatest,
    /// The value that all have. It is undefined if they differ.
    Agreed,
}

impl Aggregation {
    /// NaN where the result is undefined, as for no values.
    pub fn of(self, values: impl Iterator<Item = f64>) -> f64 {
        let joined = values.reduce(|a, b| match self {
            Self::Sum => a + b,
            Self::Least => a.min(b),
            Self::Greatest => a.max(b),
            Self::Agreed if a == b => a,
            Self::Agreed => f64::NAN,
        });
        joined.unwrap_or(f64::NAN)
    }
}
