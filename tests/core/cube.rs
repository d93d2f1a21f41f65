//! Cube files: the seed, which pycubexr reads to the same values, and changed copies of it.

use std::io::Read;

use callscope::View;

use crate::formulas::sides;
use crate::statistics::assert_describes;
use crate::support::*;

const SEED: &[u8] = include_bytes!("../fixtures/seeds/cube/a.cubex");
const TREE: &str = "\n<total> 20 0\n main 20 2\n  solve<int> 15 9\n   MPI_Wait 6 6\n  write 3 3";

/// The seed, with each member as `change` leaves it.
fn changed(change: impl Fn(&str, Vec<u8>) -> Vec<u8>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for mut entry in tar::Archive::new(SEED).entries().unwrap().flatten() {
        let (mut header, mut content) = (entry.header().clone(), Vec::new());
        entry.read_to_end(&mut content).unwrap();
        let name = header.path().unwrap().display().to_string();
        let content = change(&name, content);
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, &content[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn with_anchor(from: &str, to: &str) -> Vec<u8> {
    changed(|name, content| match name {
        "anchor.xml" => String::from_utf8(content).unwrap().replace(from, to).into_bytes(),
        _ => content,
    })
}

#[test]
fn time_leads_and_each_metric_follows_its_own_walk() {
    let experiment = open("a", SEED);
    assert_eq!(top_down(&experiment), TREE);
    let report = json(&experiment, |options| options.stats = true);
    assert_eq!(sides(&report, "<total>", "visits")[0], 15.0);
    assert_describes(&rows(&report)[0]["values"]["time"]["stats"], &[10.0, 10.0], 0.0);
    assert_eq!(report["runs"][0]["ranks"], 2);
    assert_eq!(report["runs"][0]["labels"]["Creator"], "Score-P 9");
    let solve = &rows(&report)[2];
    assert_eq!([&solve["file"], &solve["module"]], ["a.c", "compiler"]);
    assert_eq!(solve["line"], 10);
}

#[test]
fn the_least_time_is_not_added_up_over_ranks_or_runs() {
    let twice = callscope::Experiment::open(vec![file("a.cubex", SEED), file("b.cubex", SEED)]);
    for experiment in [open("a", SEED), twice.unwrap()] {
        for view in [View::TopDown, View::BottomUp] {
            let report = json(&experiment, |options| options.view = Some(view));
            assert_eq!(sides(&report, "solve<int>", "min_time")[0], 2.0);
            assert_eq!(sides(&report, "write", "min_time")[0], 3.0);
        }
    }
}

#[test]
fn wrong_checksums_do_no_harm() {
    let mut bytes = SEED.to_vec();
    bytes[148..154].copy_from_slice(b"000001");
    assert_eq!(top_down(&open("a.cubex", bytes)), TREE);
}

#[test]
fn a_metric_that_cannot_be_shown_is_named() {
    let histogram = open("a", with_anchor("MINDOUBLE", "HISTOGRAM(4)"));
    assert_mentions(&histogram.notices().concat(), &["no single numbers", "min_time"]);
    assert_eq!(top_down(&histogram), TREE);
}

#[test]
fn a_file_that_is_cut_or_does_not_fit_its_anchor_is_refused() {
    // The archive's last member ends before its padding.
    let end = SEED.iter().rposition(|&byte| byte == b'>').unwrap();
    for length in (600..end).step_by(37) {
        assert_mentions(&refusal(vec![file("a.cubex", &SEED[..length])]), &["a.cubex", "cut"]);
    }
    let short = changed(|name, own| if name == "1.data" { own[..58].to_vec() } else { own });
    assert_mentions(&refusal(vec![file("a.cubex", short)]), &["doesn't fit"]);
}

#[test]
fn large_metrics_are_read_when_they_are_named() {
    const CALLS: usize = 1100;
    const THREADS: usize = 4096;
    let calls = r#"<cnode id="9" calleeId="3"></cnode>"#.repeat(CALLS - 4) + "</cnode>\n</program>";
    let thread = |id| {
        format!(
            r#"<location Id="{id}"><name>t</name><rank>{id}</rank><type>thread</type></location>"#
        )
    };
    let threads = String::from_iter((2..THREADS).map(thread))
        + "</locationgroup></systemtreenode>\n</systemtreenode>";
    let index = |count: usize| {
        let list = (0..count as u32).flat_map(u32::to_le_bytes);
        let head = [&b"CUBEX.INDEX\x01\0\0\0\0\0\x01"[..], &(count as u32).to_le_bytes()].concat();
        Vec::from_iter(head.into_iter().chain(list))
    };
    let data =
        |value: [u8; 8], count| [b"CUBEX.DATA".to_vec(), value.repeat(count * THREADS)].concat();
    let large = changed(|name, content| match name {
        "anchor.xml" => String::from_utf8(content)
            .unwrap()
            .replace("</cnode>\n</program>", &calls)
            .replace("</locationgroup></systemtreenode>\n</systemtreenode>", &threads)
            .into_bytes(),
        "0.index" => index(CALLS),
        "0.data" => data(2u64.to_le_bytes(), CALLS),
        "1.data" | "2.data" => data(0.5f64.to_le_bytes(), 1),
        _ => index(1),
    });
    let experiment = open("a", large);
    let shown = experiment.with(&Default::default()).unwrap();
    assert_mentions(&shown.notices().concat(), &["large", "visits, min_time"]);
    let named = print(&experiment, |options| options.metric = Some("visits".to_owned()));
    assert_mentions(&named, &["visits", "9.01"]);
    let report = json(&experiment, |options| options.depth = Some(0));
    assert_eq!(sides(&report, "<total>", "visits")[0], (2 * CALLS * THREADS) as f64);
    assert_eq!(sides(&report, "<total>", "time")[0], 2048.0);
}

#[test]
fn a_gate_refuses_a_metric_that_does_not_add_up() {
    let runs = callscope::Experiment::open(vec![file("a.cubex", SEED), file("b.cubex", SEED)]);
    let mut options = callscope::ReportOptions::default();
    (options.compare, options.metric) = (true, Some("min_time".to_owned()));
    let experiment = runs.unwrap().with(&options).unwrap();
    assert_mentions(&experiment.notices().concat(), &["min_time doesn't add up", "go by time"]);
    assert!(experiment.findings(Some((5.0, callscope::Gate::Any))).is_err());
}
