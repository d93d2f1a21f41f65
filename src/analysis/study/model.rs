//! Fits `c0 + c1 x^i log2(x)^j` to a cost: Extra-P's performance model normal form, with one term.
//!
//! Noise grows with a cost, so the least squares are of relative errors. The term is chosen by
//! leave-one-out cross-validation, whose errors follow from the fit without fitting again.

use super::inference::{ALPHA, t_quantile};
use crate::profile::Sorting;

/// Extra-P's exponents, and beyond them those of costs that fall, or grow faster than a cube.
#[rustfmt::skip]
const POWERS: [(i8, i8); 26] = [
    (-1, 1), (-2, 3), (-1, 2), (-1, 3), (0, 1), (1, 4), (1, 3), (1, 2), (2, 3), (3, 4), (4, 5),
    (1, 1), (5, 4), (4, 3), (3, 2), (5, 3), (7, 4), (2, 1), (9, 4), (7, 3), (5, 2), (8, 3), (11, 4),
    (3, 1), (7, 2), (4, 1),
];
pub const FEWEST_POINTS: usize = 3;
/// Extra-P asks for as many.
const ENOUGH_POINTS: usize = 5;
/// The chance that a constant cost is given a term. Many terms are tried, so it is below `ALPHA`.
const CHANCE_OF_A_TERM: f64 = 0.01;
/// A fit whose points lie this far from it on average, as a share of their cost, is poor.
const POOR_FROM: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    power: (i8, i8),
    logs: i32,
}

impl Term {
    fn at(self, x: f64) -> f64 {
        x.powf(f64::from(self.power.0) / f64::from(self.power.1)) * x.log2().powi(self.logs)
    }

    /// Few points fit many terms about equally well, and real laws are mostly the simple ones.
    fn complexity(self) -> f64 {
        let of_power = [0.0, 1.0, 1.5, 3.0, 4.0][self.power.1 as usize - 1];
        of_power + [0.0, 1.0, 3.0][self.logs as usize]
    }

    fn text(self, x: &str) -> String {
        let power = match self.power {
            (0, _) => None,
            (1, 1) => Some(x.to_owned()),
            (whole, 1) => Some(format!("{x}^{whole}")),
            (above, below) => Some(format!("{x}^({above}/{below})")),
        };
        let logs = ["", "^2"].get((self.logs as usize).wrapping_sub(1));
        let logs = logs.map(|exponent| format!("log2({x}){exponent}"));
        Vec::from_iter(power.into_iter().chain(logs)).join(" * ")
    }
}

/// What all fits over the same points share.
pub struct Modeller {
    /// The point of each run, by its position among the distinct values of x.
    points: Vec<usize>,
    point_count: usize,
    /// Each term with its value at each point.
    terms: Vec<(Term, Vec<f64>)>,
    /// The squared t for choosing a term, and for an interval.
    critical: [f64; 2],
    /// The t for the interval of a constant.
    of_constant: f64,
}

/// A weighted regression on one term.
#[derive(Clone, Copy)]
struct Line {
    term: Term,
    constant: f64,
    slope: f64,
    /// The weighted mean of the term's values, and the sum of their squared deviations from it.
    centre: f64,
    spread: f64,
    squares: f64,
    left_out_squares: f64,
}

impl Line {
    fn at(&self, x: f64) -> f64 {
        self.constant + self.slope * self.term.at(x)
    }
}

pub struct Model {
    /// `None` for a constant.
    best: Option<Line>,
    mean: f64,
    weight: f64,
    /// The terms that the points don't rule out, and the sum of squares at which they would.
    plausible: (Vec<Line>, f64),
    margin_of_constant: f64,
    /// How far the points lie from the model on average, as a share of their cost.
    deviation: f64,
    point_count: usize,
    /// The models of further parts of the cost, which are added to this one.
    pub(super) parts: Vec<Self>,
}

impl Modeller {
    /// `xs` has a positive value for each run. `None` with too few distinct ones.
    pub fn new(xs: &[f64]) -> Option<Self> {
        let mut distinct = xs.to_vec();
        distinct.order_by(f64::total_cmp);
        distinct.dedup();
        let least = *distinct.first().filter(|_| distinct.len() >= FEWEST_POINTS)?;
        let terms = POWERS.iter().flat_map(|&power| (0..3).map(move |logs| Term { power, logs }));
        // Below 1, a logarithm makes a term fall and rise again.
        let terms = terms.filter(|term| match term.logs {
            0 => term.power.0 != 0,
            _ => term.power.0 >= 0 && least >= 1.0,
        });
        let count = xs.len() as f64;
        Some(Self {
            points: xs.iter().map(|&x| distinct.partition_point(|&own| own < x)).collect(),
            point_count: distinct.len(),
            terms: terms
                .map(|term| (term, distinct.iter().map(|&x| term.at(x)).collect()))
                .collect(),
            critical: [CHANCE_OF_A_TERM, ALPHA].map(|own| t_quantile(own, count - 2.0).powi(2)),
            of_constant: t_quantile(ALPHA, count - 1.0),
        })
    }

    /// `costs` has one for each run.
    pub fn fit(&self, costs: &[f64]) -> Model {
        let points = self.summarised(costs);
        let weight: f64 = points.iter().map(|point| point.weight * point.count).sum();
        let mean = points.iter().map(|own| own.weight * own.count * own.mean).sum::<f64>() / weight;
        let squares: f64 = points.iter().map(|point| point.squares_from(mean)).sum();
        let terms = self.terms.iter().filter(|_| squares > 1e-18 * weight * mean * mean);
        let mut lines =
            Vec::from_iter(terms.filter_map(|own| regression(own, &points, mean, weight)));
        let count = costs.len() as f64;
        // Like an information criterion, this charges less for complexity as there are more runs.
        let score = |line: &Line| {
            count * line.left_out_squares.max(1e-24 * squares).ln() + line.term.complexity()
        };
        let scored = lines.iter().map(|line| (score(line), line));
        let best = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|own| *own.1);
        let ruled_out =
            |line: &Line, critical: f64| line.squares * (1.0 + critical / (count - 2.0));
        let best = best.filter(|line| squares > ruled_out(line, self.critical[0]));
        let limit = best.map_or(0.0, |line| ruled_out(&line, self.critical[1]));
        lines.retain(|line| line.squares <= limit);

        let values = best.and_then(|line| self.terms.iter().find(|own| own.0 == line.term));
        let fitted = |point: usize| match best.zip(values) {
            Some((line, (_, values))) => line.constant + line.slope * values[point],
            None => mean,
        };
        let deviations = points.iter().enumerate().map(|(position, Point { mean, .. })| {
            (mean - fitted(position)).abs() / mean.abs().max(fitted(position).abs()).max(1e-300)
        });
        Model {
            deviation: deviations.sum::<f64>() / self.point_count as f64,
            best,
            mean,
            weight,
            plausible: (lines, limit),
            margin_of_constant: self.of_constant * (squares / (count - 1.0) / weight).sqrt(),
            point_count: self.point_count,
            parts: Vec::new(),
        }
    }

    fn summarised(&self, costs: &[f64]) -> Vec<Point> {
        let mut points = vec![Point::default(); self.point_count];
        for (&point, cost) in self.points.iter().zip(costs) {
            let Point { count, mean, squares, .. } = &mut points[point];
            let step = cost - *mean;
            *count += 1.0;
            *mean += step / *count;
            *squares += step * (cost - *mean);
        }
        // A cost of zero has no relative error.
        let are_positive = points.iter().all(|point| point.mean > 0.0);
        points
            .iter_mut()
            .for_each(|own| own.weight = if are_positive { own.mean.powi(-2) } else { 1.0 });
        points
    }
}

/// The runs at one value of x.
#[derive(Clone, Default)]
struct Point {
    count: f64,
    mean: f64,
    squares: f64,
    /// Of each run.
    weight: f64,
}

impl Point {
    fn squares_from(&self, value: f64) -> f64 {
        self.weight * (self.squares + self.count * (self.mean - value).powi(2))
    }
}

/// `None` if the slope is negative: that would predict a negative cost, or a ceiling.
fn regression(
    &(term, ref values): &(Term, Vec<f64>),
    points: &[Point],
    mean: f64,
    weight: f64,
) -> Option<Line> {
    let sum = |of: &dyn Fn(&Point, f64) -> f64| -> f64 {
        points.iter().zip(values).map(|(own, &value)| own.weight * own.count * of(own, value)).sum()
    };
    let centre = sum(&|_, value| value) / weight;
    let spread = sum(&|_, value| (value - centre).powi(2));
    let mut slope = sum(&|own, value| (value - centre) * (own.mean - mean)) / spread;
    let mut constant = mean - slope * centre;
    if term.power.0 < 0 && constant < 0.0 {
        (constant, slope) =
            (0.0, sum(&|own, value| own.mean * value) / sum(&|_, value| value * value));
    }
    let (mut squares, mut left_out_squares) = (0.0, 0.0);
    for (point, value) in points.iter().zip(values) {
        let leverage = point.weight * (weight.recip() + (value - centre).powi(2) / spread);
        let own = point.squares_from(constant + slope * value);
        squares += own;
        left_out_squares += own / (1.0 - leverage).powi(2);
    }
    (slope > 0.0 && left_out_squares.is_finite()).then_some(Line {
        term,
        constant,
        slope,
        centre,
        spread,
        squares,
        left_out_squares,
    })
}

impl Model {
    pub fn at(&self, x: f64) -> f64 {
        self.all().map(|own| own.own_at(x)).sum()
    }

    fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.parts)
    }

    fn own_at(&self, x: f64) -> f64 {
        self.best.map_or(self.mean, |line| line.at(x)).max(0.0)
    }

    /// The 95% interval of the mean cost at `x`, over all terms that the points don't rule out.
    pub fn interval(&self, x: f64) -> [f64; 2] {
        let ends = self.all().map(|own| own.own_interval(x));
        ends.fold([0.0; 2], |sum, own| [sum[0] + own[0], sum[1] + own[1]])
    }

    fn own_interval(&self, x: f64) -> [f64; 2] {
        let (lines, limit) = &self.plausible;
        let margin = if self.best.is_some() { 0.0 } else { self.margin_of_constant };
        let ends =
            lines.iter().fold([self.own_at(x) - margin, self.own_at(x) + margin], |ends, line| {
                let leverage =
                    self.weight.recip() + (line.term.at(x) - line.centre).powi(2) / line.spread;
                let margin = ((limit - line.squares) * leverage).sqrt();
                [ends[0].min(line.at(x) - margin), ends[1].max(line.at(x) + margin)]
            });
        ends.map(|end| end.max(0.0))
    }

    /// The formula, in which the parameter is called `x`.
    pub fn formula(&self, x: &str) -> String {
        let number = |value: f64| {
            let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
            let is_plain = rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs());
            if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
        };
        let constant: f64 = self.all().map(|own| own.best.map_or(own.mean, |l| l.constant)).sum();
        let lines = self.all().filter_map(|own| own.best);
        let lines = Vec::from_iter(lines);
        let is_residue = lines.iter().any(|own| constant.abs() <= 1e-9 * own.slope * own.centre);
        let terms = lines.iter().map(|own| format!("{} * {}", number(own.slope), own.term.text(x)));
        Vec::from_iter((!is_residue).then(|| number(constant)).into_iter().chain(terms)).join(" + ")
    }

    fn deviation(&self) -> f64 {
        self.all().map(|own| own.deviation).fold(0.0, f64::max)
    }

    pub fn is_poor(&self) -> bool {
        self.deviation() >= POOR_FROM
    }

    /// Why the model should not be trusted.
    pub fn caveat(&self) -> Option<String> {
        let (count, percent) = (self.point_count, 100.0 * self.deviation());
        let few =
            format!("{count} points are too few to tell laws apart. Measure {ENOUGH_POINTS}.");
        let poor = format!("The fit is poor: the points lie {percent:.0}% from it on average.");
        let all = [(self.is_poor(), poor), (count < ENOUGH_POINTS, few)].into_iter();
        let text = Vec::from_iter(all.filter(|own| own.0).map(|own| own.1)).join(" ");
        (!text.is_empty()).then_some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const XS: [f64; 5] = [4.0, 8.0, 16.0, 32.0, 64.0];

    fn fit(law: fn(f64) -> f64) -> Model {
        Modeller::new(&XS).unwrap().fit(&XS.map(law))
    }

    #[test]
    fn an_exact_law_is_found() {
        assert_eq!(fit(|x| 3.0 + 0.5 * x * x.log2()).formula("p"), "3 + 0.5 * p * log2(p)");
        assert_eq!(fit(|x| 2.0 * x.cbrt()).formula("p"), "2 * p^(1/3)");
        assert_eq!(fit(|x| 1.0 + 640.0 / x).formula("p"), "1 + 640 * p^-1");
        assert_eq!(fit(|_| 7.0).formula("p"), "7");
        assert_eq!(fit(|_| 0.0).interval(1e5), [0.0; 2]);
    }

    #[test]
    fn noise_gives_a_constant_and_a_jump_gives_a_caveat() {
        let modeller = Modeller::new(&XS).unwrap();
        let noisy = modeller.fit(&[10.0, 9.8, 10.1, 10.0, 10.2]);
        assert!(noisy.best.is_none() && noisy.caveat().is_none());
        assert!(modeller.fit(&[1.0, 1.0, 9.0, 9.0, 2.0]).caveat().unwrap().contains("poor"));
        assert!(Modeller::new(&[1.0, 2.0, 2.0]).is_none());
    }
}
