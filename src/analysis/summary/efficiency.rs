//! POP's efficiencies: how much of the allocation is useful, as a product of factors.

use serde::Serialize;

use super::categories::Category;
use super::times::{ByCategory, RankTimes, total};

#[derive(Clone, Copy, Serialize)]
pub struct Factors {
    /// The product of the other two.
    pub parallel: f64,
    /// NaN if nothing is useful.
    pub load_balance: f64,
    pub communication: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Efficiency {
    pub ranks: Option<Factors>,
    pub threads: Option<Factors>,
    pub gpus: Option<Factors>,
}

impl Factors {
    /// Of the mean useful time, the longest, and the time that was available.
    fn new(mean: f64, most: f64, available: f64) -> Option<Self> {
        // Workers may compute while their main thread is in MPI, and a GPU's streams may overlap.
        let (load_balance, communication) = (mean / most, (most / available).min(1.0));
        let parallel = if most > 0.0 { load_balance * communication } else { 0.0 };
        (available > 0.0).then_some(Self { parallel, load_balance, communication })
    }

    /// `useful` has a time for each rank.
    pub fn of(useful: &[f64], available: f64) -> Option<Self> {
        Self::new(mean(useful.iter().copied()), most(useful.iter().copied()), available)
    }

    /// Each factor's mean over repeats, if all have it.
    pub fn mean_of(all: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let all: Vec<Self> = all.collect::<Option<_>>()?;
        let of = |factor: fn(&Self) -> f64| mean(all.iter().map(factor));
        Some(Self {
            parallel: of(|own| own.parallel),
            load_balance: of(|own| own.load_balance),
            communication: of(|own| own.communication),
        })
    }
}

pub fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

pub fn most(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

fn outside_mpi(rank: &RankTimes) -> f64 {
    total(&rank.threads[0]) - rank.threads[0][Category::Mpi as usize]
}

pub fn of_ranks(ranks: &[RankTimes]) -> Option<Factors> {
    let longest = most(ranks.iter().map(|rank| total(&rank.threads[0])));
    Factors::of(&Vec::from_iter(ranks.iter().map(outside_mpi)), longest)
}

/// Threads share the time that their rank spends outside MPI. So these factors times those of the ranks
/// give the mean thread's useful share of the run.
pub fn of_threads(ranks: &[RankTimes]) -> Option<Factors> {
    let useful = |times: &ByCategory| {
        let waits = [Category::Mpi, Category::OpenMp, Category::Idle];
        total(times) - waits.map(|own| times[own as usize]).iter().sum::<f64>()
    };
    let typical = mean(ranks.iter().map(|rank| mean(rank.threads.iter().map(useful))));
    let busiest = mean(ranks.iter().map(|rank| most(rank.threads.iter().map(useful))));
    let factors = Factors::new(typical, busiest, mean(ranks.iter().map(outside_mpi)));
    factors.filter(|_| ranks.iter().any(|rank| rank.threads.len() > 1))
}
