use callscope::{Experiment, InputFile};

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

#[test]
fn a_database_s_source_files_are_no_profiles() {
    let files = vec![
        file("db/experiment.xml", fixture_text("solver.xml")),
        file("db/src/home/main.c", "int main() {}\n"),
        file("db/src/home/table.inc", "a;b 1\n"),
    ];
    let experiment = Experiment::open(files).unwrap();
    assert_eq!(experiment.notices(), [""; 0]);
    assert_mentions(&top_down(&experiment), &["<total> 100 0"]);
}

/// The files of an archive are found, and not chosen.
fn archive(members: &[(&str, &[u8])]) -> Vec<InputFile> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, *bytes).unwrap();
    }
    vec![file("job.tar", archive.into_inner().unwrap())]
}

const LOOKALIKES: [(&str, &[u8]); 8] = [
    ("load.csv", b"host;load\nn01;cpu 12\nn02;cpu 40\n"),
    ("run.log", b"step 1 took 0.5\nstep 2 took 0.7\n"),
    ("residuals.dat", b"1 0.5\n2 0.25\n3 0.125\n"),
    ("prose.txt", b"converged; iterations 12\nsaved; seconds 3\n"),
    ("table.csv", b"1;2;3 4\n5,5;6;7 8\n"),
    ("0.index", b"\x0a\x02\x08\x01\x12\x7f"),
    ("ci.yaml", b"version: 2\nevents:\n  - push\n"),
    ("mesh.json", br#"{"nodes": 4, "samples": "many", "callFrame": 1, "startTime": 0}"#),
];

#[test]
fn a_file_that_was_only_found_needs_evidence() {
    for lookalike in LOOKALIKES {
        let experiment =
            Experiment::open(archive(&[("out.txt", b"main;f 5\n"), lookalike])).unwrap();
        assert_eq!(top_down(&experiment), "\n<total> 5 0\n main 5 0\n  f 5 5", "{}", lookalike.0);
        assert_mentions(&experiment.notices().concat(), &["Skipped", lookalike.0]);
    }
    assert_mentions(&refusal(archive(&LOOKALIKES[1..7])), &["job.tar", "a log or a table"]);
}

#[test]
fn a_telling_name_or_a_like_neighbour_or_being_alone_is_evidence() {
    let flat: &[u8] = b"main 2\n";
    for (members, total) in [
        (vec![("a.folded", flat), LOOKALIKES[0]], "<total> 2 0"),
        (vec![("out.0", b"main;f 5\n"), ("out.1", flat)], "<total> 7 0"),
        (vec![("out", flat)], "<total> 2 0"),
    ] {
        assert_mentions(&top_down(&Experiment::open(archive(&members)).unwrap()), &[total]);
    }
}

#[test]
fn a_chosen_log_opens_with_a_notice() {
    let experiment = open("run.log", "step took 1\nsetup took 2\n");
    assert_mentions(&experiment.notices().concat(), &["run.log", "no line has a call path"]);
    assert!(open("run.folded", "main 1\n").notices().is_empty());
}

#[test]
fn a_profile_beside_a_database_is_left_out_with_a_notice() {
    let xml = fixture_text("solver.xml");
    let members = [("db/experiment.xml", xml.as_bytes()), ("export.folded", b"main;f 5\n")];
    let experiment = Experiment::open(archive(&members)).unwrap();
    assert_mentions(&top_down(&experiment), &["<total> 100 0"]);
    assert_mentions(&experiment.notices().concat(), &["export.folded", "beside a database"]);
}
