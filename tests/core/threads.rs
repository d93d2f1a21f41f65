//! A loaded experiment can be shared between threads.

use std::fs::File;

use callscope::{Experiment, InputFile, ReportFormat, ReportOptions};

#[test]
fn threads_that_read_the_same_files_get_the_report_of_one_thread() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/synthetic-v4");
    let open = move || {
        let files = ["meta.db", "profile.db", "cct.db"].map(|name| {
            InputFile::from_file(name, File::open(format!("{folder}/{name}")).unwrap())
        });
        Experiment::open(files.into()).unwrap()
    };
    // Statistics read the sources from the files, long after opening.
    let report = |experiment: &Experiment| {
        let (mut options, mut csv) = (ReportOptions::default(), Vec::new());
        (options.format, options.stats) = (ReportFormat::Csv, true);
        experiment.report(&options, &mut csv).unwrap();
        String::from_utf8(csv).unwrap()
    };
    let (alone, shared) = (report(&open()), std::thread::spawn(open).join().unwrap());
    assert!(alone.contains("stddev"));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10).for_each(|_| assert_eq!(report(&shared), alone)));
        }
    });
}
