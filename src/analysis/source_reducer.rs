//! Takes in the costs of one source after the other, applies a formula to each, and keeps
//! statistics.

use super::Calculation;
use crate::profile::NOISE;
use crate::profile::statistics::Accumulator;

#[derive(Default)]
pub struct Distributions {
    /// The statistics of each set. Undefined values are left out of them.
    pub statistics: Vec<Accumulator>,
    /// The members that count, as positions in the run. Empty for statistics that a file stores.
    pub population: Vec<usize>,
    /// For each set, the value of each member of the population. It is empty unless the values were
    /// asked for.
    pub values: Vec<Vec<f64>>,
    /// The total of the first metric that is read, over all members.
    pub total: f64,
}

/// A metric that the calculation reads.
pub struct Input {
    pub metric: usize,
    /// For each side, the term that reads the metric at a row.
    pub terms: [Option<usize>; 2],
    /// The metric's total for the current member.
    pub total: f64,
}

pub struct SourceReducer<'a> {
    calculation: &'a Calculation,
    counts_idle: bool,
    pub inputs: Vec<Input>,
    /// For each term: its input, and whether that is read at the root.
    origins: Vec<(usize, bool)>,
    result: Distributions,
    member: usize,
    /// Members from here on add to the total, but to no statistic.
    first_helper: usize,
    /// The current member's sums, for each set and within it each term.
    sums: Vec<f64>,
    /// The sets where the current member has cost. A source has none in most sets, and those are
    /// not computed one by one.
    touched: Vec<u32>,
    is_touched: Vec<bool>,
    /// The calculation's value for a set with no cost.
    at_rest: Option<f64>,
    /// For each set, how many members had their value computed. The others have `at_rest`.
    visits: Vec<u32>,
}

impl<'a> SourceReducer<'a> {
    pub fn new(
        calculation: &'a Calculation,
        set_count: usize,
        counts_idle: bool,
        keeps_values: bool,
    ) -> Self {
        let (mut inputs, mut origins) = (Vec::<Input>::new(), Vec::new());
        for (term, (metric, side)) in calculation.costs().enumerate() {
            let input =
                inputs.iter().position(|input| input.metric == metric).unwrap_or_else(|| {
                    inputs.push(Input { metric, terms: [None; 2], total: 0.0 });
                    inputs.len() - 1
                });
            if let Some(side) = side {
                inputs[input].terms[side as usize] = Some(term);
            }
            origins.push((input, side.is_none()));
        }
        let result = Distributions {
            statistics: vec![Accumulator::EMPTY; set_count],
            values: vec![Vec::new(); if keeps_values { set_count } else { 0 }],
            ..Distributions::default()
        };
        Self {
            calculation,
            counts_idle,
            sums: vec![0.0; set_count * origins.len()],
            inputs,
            origins,
            result,
            member: 0,
            first_helper: usize::MAX,
            touched: Vec::new(),
            is_touched: vec![false; set_count],
            at_rest: None,
            visits: vec![0; set_count],
        }
    }

    pub fn without_members_from(self, first_helper: usize) -> Self {
        Self { first_helper, ..self }
    }

    #[inline]
    pub fn add(&mut self, set: u32, term: usize, value: f64) {
        if !std::mem::replace(&mut self.is_touched[set as usize], true) {
            self.touched.push(set);
        }
        self.sums[set as usize * self.origins.len() + term] += value;
    }

    /// Finishes the members before `next`, and adds them to the statistics.
    pub fn advance_to(&mut self, next: usize) {
        while self.member < next {
            let is_active = self.inputs.iter().any(|input| input.total != 0.0);
            if (self.counts_idle || is_active) && self.member < self.first_helper {
                self.count_member();
            }
            let width = self.origins.len();
            for set in self.touched.drain(..).map(|set| set as usize) {
                self.is_touched[set] = false;
                self.sums[set * width..][..width].iter_mut().for_each(|sum| *sum = 0.0);
            }
            self.result.total += self.inputs.first().map_or(0.0, |input| input.total);
            self.inputs.iter_mut().for_each(|input| input.total = 0.0);
            self.member += 1;
        }
    }

    fn count_member(&mut self) {
        let total_of = |term: usize| self.inputs[self.origins[term].0].total;
        let program = &self.calculation.program;
        let at_rest =
            program.run_once(&|term| if self.origins[term].1 { total_of(term) } else { 0.0 });
        // With `total(x)` in the formula, the value for no cost can differ between members.
        if self.at_rest.get_or_insert(at_rest).to_bits() != at_rest.to_bits() {
            self.touched = (0..self.visits.len() as u32).collect();
        }
        let computed = program.run(self.touched.len(), &mut |term, first, target| {
            let total = total_of(term);
            if self.origins[term].1 {
                return target.fill(total);
            }
            for (value, &set) in target.iter_mut().zip(&self.touched[first..]) {
                let sum = self.sums[set as usize * self.origins.len() + term];
                *value = if sum.abs() > total.abs() * NOISE { sum } else { 0.0 };
            }
        });
        let Distributions { statistics, population, values, .. } = &mut self.result;
        values.iter_mut().for_each(|values| values.push(at_rest));
        for (&set, value) in self.touched.iter().zip(computed) {
            self.visits[set as usize] += 1;
            if !value.is_nan() {
                statistics[set as usize].combine(Accumulator::repeating(value, 1.0));
            }
            if let Some(values) = values.get_mut(set as usize) {
                values[population.len()] = value;
            }
        }
        population.push(self.member);
    }

    pub fn finish(mut self, member_count: usize) -> Distributions {
        self.advance_to(member_count);
        if let Some(at_rest) = self.at_rest.filter(|value| !value.is_nan()) {
            let count = self.result.population.len() as f64;
            for (statistics, visits) in self.result.statistics.iter_mut().zip(self.visits) {
                statistics.combine(Accumulator::repeating(at_rest, count - f64::from(visits)));
            }
        }
        self.result
    }
}
