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

#[test]
fn entities_are_not_expanded() {
    let levels = (1..30).map(|n| format!(r#"<!ENTITY e{n} "&e{0};&e{0};">"#, n - 1));
    let outside = fixture("solver.folded");
    let dtd = format!(
        r#"<!DOCTYPE HPCToolkitExperiment [<!ENTITY e0 "ha">{}<!ENTITY outside SYSTEM "{}">]>"#,
        String::from_iter(levels),
        outside.display()
    );
    for name in ["e29", "outside"] {
        let tree = format!(r#"<PF n="&{name};"><S><M n="0" v="1"/></S></PF>"#);
        let report = json(&open("run.xml", dtd.clone() + &document(RAW, &tree)), |_| {});
        assert_eq!(rows(&report)[1]["name"], format!("&{name};"));
    }
}

#[test]
fn a_thousand_metrics_open_and_too_many_are_refused() {
    let with_metrics = |count: usize| {
        let metrics = (0..count).map(|id| format!(r#"<Metric i="{id}" n="m{id}" v="raw"/>"#));
        let values = (0..count).map(|id| format!(r#"<M n="{id}" v="{}"/>"#, id + 1));
        let tree = format!(r#"<PF n="f"><S>{}</S></PF>"#, String::from_iter(values));
        document(&String::from_iter(metrics), &tree)
    };
    let report = json(&open("a", with_metrics(1000)), |_| {});
    assert_eq!(rows(&report)[1]["values"]["m999"]["inclusive"], 1000);
    assert_mentions(&refusal(vec![file("a", with_metrics(10_001))]), &["10001 metrics", "10000"]);
}
