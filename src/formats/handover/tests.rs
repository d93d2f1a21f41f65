use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;
use proptest::sample::Index;

use super::pack;
use crate::api::{Indexes, Inputs};
use crate::formats::{discover, do_job};
use crate::storage::{Handover, Helpers, InputFile, Job, finish};
use crate::{Experiment, ExportFormat, ReportFormat, ReportOptions};

/// It does each job at once, and counts those that it doesn't decline.
struct Helper(InputFile, Arc<AtomicUsize>);

impl Helpers for Helper {
    fn count(&self) -> usize {
        3
    }

    fn start(&self, job: Job) -> Handover {
        let result = finish(do_job(self.0.clone(), job));
        self.1.fetch_add(result.is_some().into(), Relaxed);
        Box::pin(std::future::ready(result))
    }

    fn slice_size(&self) -> u64 {
        900
    }
}

fn helped(file: &InputFile, done: &Arc<AtomicUsize>) -> InputFile {
    let mut own = file.clone();
    own.helpers = Some(Arc::new(Helper(file.clone(), done.clone())));
    own
}

/// Checks that slices give the very profile of one core, and returns how many were handed over.
fn compare_slices(name: &str, text: Vec<u8>) -> usize {
    let (file, done) = (InputFile::from_bytes(name, text), Arc::default());
    let read = |file| {
        let profile = finish(async { discover(vec![file]).await?.profiles[0].read(None).await });
        profile.map(|own| (own.notices.clone(), pack(&own).unwrap())).map_err(|own| own.to_string())
    };
    let (sliced, alone) = (read(helped(&file, &done)), read(file));
    assert!(sliced == alone, "{:?}", [sliced, alone].map(|own| own.map(|own| own.0)));
    done.load(Relaxed)
}

/// The reader takes the first 4 MiB itself.
fn after_start(unit: &str, rest: Vec<u8>) -> Vec<u8> {
    [unit.repeat((4 << 20) / unit.len()).into_bytes(), rest].concat()
}

/// A function's file, a thread's name and the events all depend on the text before.
fn perf_sample(n: usize) -> String {
    let event = ["cycles", "instructions"][usize::from(n % 7 == 6)];
    format!(
        "app{} 10/{} {}.000100: {} {event}:\n\t 40a{} leaf{}+0x1 (/bin/app)\n  f{}.c:{}\n\t 500 mid{}+0x2 (/bin/app)\n  m.c:4\n\t 600 top{}+0x3 (/bin/app)\n  t.c:9\n\n",
        n / 20,
        10 + n % 3,
        100 + n,
        1000 + n,
        n % 10,
        n % 9,
        n % 4,
        1 + n % 5,
        n % 2,
        n / 30
    )
}

fn texts() -> [(&'static str, String, Vec<u8>); 3] {
    let folded = |n: usize| format!("main;f{};g{} {}", n % 7, n % 11, 0.1 * n as f64);
    let long = format!("main;{}", "x".repeat(4000));
    let first = perf_sample(0).replace("top0", &"t".repeat(4000));
    [
        ("a.perf", first, (0..80).map(perf_sample).collect::<String>()),
        ("a.folded", format!("{long} 0.3\n"), (0..600).map(|n| folded(n) + "\n").collect()),
        (
            "b.folded",
            format!("# two counts\r\n{long} 1 2\r\n"),
            (0..600).map(|n| folded(n) + " 3\r\n").collect(),
        ),
    ]
    .map(|(name, unit, rest)| (name, unit, rest.into_bytes()))
}

#[test]
fn slices_of_sound_files_are_handed_over() {
    for (name, unit, rest) in texts() {
        assert!(compare_slices(name, after_start(&unit, rest)) > 8, "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]
    #[test]
    fn slices_of_damaged_files_give_the_notices_of_one_core(
        changes in prop::collection::vec((any::<Index>(), prop::sample::select(b"\n\r\t #:;.x1\xff".to_vec())), 1..12),
        cut in 0..200usize,
    ) {
        for (name, unit, mut rest) in texts() {
            changes.iter().for_each(|(index, byte)| *index.get_mut(&mut rest) = *byte);
            rest.truncate(rest.len() - cut);
            compare_slices(name, after_start(&unit, rest));
        }
    }
}

#[test]
fn files_that_helpers_read_give_the_same_reports_and_errors() {
    let seeds = format!("{}/tests/fixtures/seeds", env!("CARGO_MANIFEST_DIR"));
    for kind in ["folded", "perf", "pprof", "cpuprofile", "speedscope"] {
        let path = std::fs::read_dir(format!("{seeds}/{kind}"))
            .map_or(format!("{seeds}/{kind}").into(), |mut own| {
                own.next().unwrap().unwrap().path()
            });
        let (bytes, done) = (std::fs::read(path).unwrap(), Arc::default());
        let files = [("a", &bytes[..]), ("b", &bytes), ("c", &bytes[..bytes.len() / 2])]
            .map(|(name, bytes)| InputFile::from_bytes(&format!("{name}.{kind}"), bytes.into()));
        let outputs = |files: Vec<InputFile>| {
            let inputs = finish(Inputs::load(files, Indexes::default())).unwrap();
            let (experiment, mut out) = (Experiment::of(inputs, &[]), Vec::new());
            let options =
                ReportOptions { format: ReportFormat::Json, stats: true, ..Default::default() };
            experiment.report(&options, &mut out).unwrap();
            experiment
                .export(ExportFormat::Speedscope, &ReportOptions::default(), &mut out)
                .unwrap();
            (experiment.notices().to_vec(), String::from_utf8(out).unwrap())
        };
        let with_helpers = files.iter().map(|file| helped(file, &done)).collect();
        assert_eq!(outputs(with_helpers), outputs(files.into()), "{kind}");
        assert!(done.load(Relaxed) >= 2, "{kind}");
    }
}
