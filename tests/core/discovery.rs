use callscope::Experiment;

use crate::support::*;

#[test]
fn a_database_s_other_files_are_no_profiles() {
    let xml = fixture_text("solver.xml");
    let files = vec![
        file("db/callpath.xml", &xml),
        file("db/experiment.xml", &xml),
        file("db/experiment.mt", "?"),
    ];
    let experiment = Experiment::open(files).unwrap();
    assert!(experiment.notices().is_empty());
    assert_mentions(&top_down(&experiment), &["<total> 100 0"]);
}

#[test]
fn what_is_no_profile_is_refused_by_name() {
    let utf16: Vec<_> = "\u{feff}main 1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (content, cause) in [
        (&b""[..], "empty"),
        (b"\n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a profile"),
        (b"Job started\nExit status 0\nDone.\n", "not a profile"),
        (b"{\"main\": 1}", "not a profile"),
        (b"<!doctype html>\n<p>a;b 1\n", "not a profile"),
        (&utf16, "UTF-8"),
    ] {
        assert_mentions(&refusal(vec![file("run.dat", content)]), &["run.dat: ", cause]);
    }
}
