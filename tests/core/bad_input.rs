//! Whatever a file holds, the answer is a profile or a message that names the file.

use callscope::{Experiment, InputFile, ReportOptions, View};
use proptest::prelude::*;

use crate::support::*;
use crate::v4;
use crate::v4_writer::{database, meta_db, profile_db};
use crate::xml::{RAW, document};

type Opener = Box<dyn Fn(&[u8]) -> Vec<InputFile>>;

fn samples() -> [(Vec<u8>, Opener); 5] {
    let values = || v4::values(2.0, 1.0);
    let (meta, profile) = (|| meta_db(&v4::tree()), move || profile_db(&values(), &[values()]));
    [
        (meta(), Box::new(move |bytes| database(bytes, &profile()))),
        (profile(), Box::new(move |bytes| database(&meta(), bytes))),
        (
            fixture_text("solver.xml").trim_end().into(),
            Box::new(|bytes| vec![file("db/a.xml", bytes)]),
        ),
        (fixture_text("solver.folded").into(), Box::new(|bytes| vec![file("db/a.txt", bytes)])),
        (
            crate::caliper::document("[0,1,1],[1,2,0]").into(),
            Box::new(|bytes| vec![file("db/a.json", bytes)]),
        ),
    ]
}

#[test]
fn a_database_cut_anywhere_is_refused() {
    for (bytes, opener) in &samples()[..3] {
        for len in 1..bytes.len() {
            assert_mentions(&refusal(opener(&bytes[..len])), &["db/", "cut short"]);
        }
    }
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn changed_bytes_cause_no_panic(sample in 0..5usize, changes: [(prop::sample::Index, u8); 2]) {
        let (bytes, opener) = &mut samples()[sample];
        for (index, byte) in changes {
            *index.get_mut(bytes) = byte;
        }
        match Experiment::open(opener(bytes)) {
            Err(error) => prop_assert!(error.to_string().contains("db/"), "{error}"),
            Ok(experiment) => {
                let mut options = ReportOptions::default();
                options.stats = true;
                if let Err(error) = experiment.report(&options, &mut Vec::new()) {
                    prop_assert!(error.to_string().contains("db/"), "{error}");
                }
                for view in [View::TopDown, View::BottomUp, View::Flat] {
                    prop_assert!(drawn(&experiment, view, 99).starts_with("\n<total>"));
                }
            }
        }
    }
}

#[test]
fn a_hundred_thousand_frames_deep_is_no_trouble() {
    const DEPTH: usize = 100_000;
    let frames = r#"<C l="1"><PF n="f">"#.repeat(DEPTH);
    let xml =
        document(RAW, &format!(r#"{frames}<S><M n="0" v="7"/></S>{}"#, "</PF></C>".repeat(DEPTH)));
    for text in [xml, format!("{}f 7", "f;".repeat(DEPTH - 1))] {
        let experiment = open("a", text);
        assert_eq!(rows(&json(&experiment, |options| options.hot_path = true))[DEPTH]["name"], "f");
        assert_eq!(drawn(&experiment, View::BottomUp, 1), "\n<total> 7 0\n f 7 7");
        assert_mentions(&drawn(&experiment, View::Flat, 9), &["\n   f 7 7"]);
        assert_mentions(&print(&experiment, |_| {}), &["[100000] f"]);

        let mut options = ReportOptions::default();
        (options.view, options.depth) = (Some(View::BottomUp), Some(u32::MAX));
        assert_mentions(
            &experiment.report(&options, &mut Vec::new()).unwrap_err().to_string(),
            &["--depth"],
        );
    }
}
