use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

#[test]
fn each_target_has_a_fuzzer_and_a_seed_that_opens() {
    let manifest = include_str!("../../fuzz/Cargo.toml");
    for Target { name, .. } in targets() {
        assert!(manifest.contains(&format!("name = \"{name}\"")), "{name}");
    }
    let kinds = "cali caliper callgrind cpuprofile cube events folded hpcgpu hpcrun otf2 perf pprof \
        pstats speedscope tar tau traced v4 xml zip";
    for kind in kinds.split(' ') {
        let experiment =
            Experiment::open(inputs(&seeds_in(kind))).unwrap_or_else(|error| panic!("{error}"));
        assert!(
            experiment.notices().iter().all(|notice| notice.contains("estimates")),
            "{:?}",
            experiment.notices()
        );
    }
}

#[test]
fn seeds_that_are_cut_or_changed_cause_no_panic() {
    // A target can't pass between threads, so each thread makes its own.
    rayon::broadcast(|thread| {
        targets().into_iter().skip(thread.index()).step_by(thread.num_threads()).for_each(mutate);
    });
}

fn mutate(Target { name, seeds, run }: Target) {
    let byte = prop_oneof![any::<u8>(), Just(0), Just(0xff), b'0'..=b'9'];
    let changes = (
        prop::collection::vec((any::<Index>(), byte), 0..4),
        prop::option::weighted(0.3, any::<Index>()),
    );
    let config = Config {
        cases: 120,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&changes, |(changes, cut)| {
        for mut bytes in seeds.clone() {
            changes.iter().for_each(|(index, byte)| *index.get_mut(&mut bytes) = *byte);
            run(&bytes[..cut.map_or(bytes.len(), |cut| cut.index(bytes.len()))]);
        }
        Ok(())
    });
    assert!(outcome.is_ok(), "{name}: {outcome:?}");
}
