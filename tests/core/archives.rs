use std::io::{Cursor, Write};

use callscope::Experiment;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::support::*;
use crate::v4;
use crate::v4_writer::{meta_db, profile_db};

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn members() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("__MACOSX/db/._meta.db", b"\0\x05\x16\x07".into()),
        ("__MACOSX/db/meta.db", b"a;b 1".into()),
        ("job.log", b"step time 1".into()),
        ("db/profile.db", profile_db(&v4::values(20.0, 3.0), &[])),
        ("db/meta.db", meta_db(&v4::tree())),
    ]
}

fn tar() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, bytes) in members() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, path, &bytes[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip() -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in members() {
        archive.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn an_archive_opens_as_the_folder_inside() {
    for archive in [tar(), gzip(tar()), zip(), gzip(zip())] {
        let experiment = open("run", archive);
        assert_mentions(&top_down(&experiment), &["<total> 30 0", "wait @5 20 20"]);
        assert!(experiment.notices().is_empty());
    }
}

#[test]
fn gzip_opens_as_the_file_inside() {
    for text in [fixture_text("solver.xml"), fixture_text("solver.folded")] {
        let (start, rest) = text.split_at(50);
        assert_eq!(
            top_down(&open("a", [gzip(start), gzip(rest)].concat())),
            top_down(&open("a", text))
        );
    }
    let files = members()
        .split_off(3)
        .into_iter()
        .map(|(path, bytes)| file(&format!("{path}.gz"), gzip(bytes)));
    assert_mentions(&top_down(&Experiment::open(files.collect()).unwrap()), &["<total> 30 0"]);
}

/// `solver.folded` from each compressor, with the ending that it adds.
fn compressed() -> Vec<(&'static str, Vec<u8>)> {
    let read = |ending| std::fs::read(fixture(&format!("compressed/solver.folded.{ending}")));
    let others = ["xz", "bz2", "zst"].map(|ending| (ending, read(ending).unwrap()));
    others.into_iter().chain([("gz", gzip(fixture_text("solver.folded")))]).collect()
}

#[test]
fn each_compression_opens_with_several_members_and_with_padding() {
    let text = fixture_text("solver.folded");
    for (ending, bytes) in compressed() {
        let name = format!("run.folded.{ending}");
        let report = json(&open(&name, &bytes), |_| {});
        assert_eq!(report, json(&open("run.folded", &text), |_| {}), "{ending}");
        let padded = [&bytes[..], &[0; 8], &bytes, &[0; 10_239]].concat();
        assert_eq!(top_down(&open(&name, padded)), top_down(&open("a", text.repeat(2))));
        let with_garbage = [&bytes[..], &b"?".repeat(100)].concat();
        assert_mentions(&refusal(vec![file(&name, with_garbage)]), &["garbled"]);
    }
}

#[test]
fn zstd_s_skippable_frames_are_skipped_and_a_huge_window_is_no_damage() {
    let bytes = &compressed()[2].1;
    let skippable = b"\x50\x2a\x4d\x18\x03\0\0\0abc";
    let framed = [&skippable[..], bytes, skippable].concat();
    assert_eq!(top_down(&open("a", framed)), top_down(&open("a", bytes)));

    // The window's exponent is 21, which stands for 2 GiB.
    let refused = refusal(vec![file("a", [0x28, 0xb5, 0x2f, 0xfd, 0, 21 << 3, 1, 0, 0])]);
    assert_mentions(&refused, &["window above 128 MiB"]);
    assert!(!refused.contains("damaged"), "{refused}");
}

#[test]
fn a_cut_or_changed_compressed_file_is_never_misread() {
    for (ending, bytes) in compressed() {
        let sound = top_down(&open("run", &bytes));
        for at in 10..bytes.len() {
            assert_mentions(&refusal(vec![file("run", &bytes[..at])]), &["cut short"]);
            let mut changed = bytes.clone();
            changed[at] ^= 0x10;
            if let Ok(experiment) = Experiment::open(vec![file("run", changed)]) {
                assert_eq!(top_down(&experiment), sound, "{ending}, byte {at}");
            }
        }
    }
}

#[test]
fn a_cut_archive_is_refused() {
    let (xml, folded) = (fixture_text("solver.xml"), fixture_text("solver.folded"));
    for archive in [gzip(tar()), zip(), gzip(xml), gzip(folded)] {
        for len in (4..archive.len()).step_by(7) {
            assert_mentions(&refusal(vec![file("run", &archive[..len])]), &["run", "cut short"]);
        }
    }
    assert_mentions(&refusal(vec![file("run", &tar()[..5000])]), &["run", "cut short"]);
}

#[test]
fn a_changed_byte_never_changes_the_numbers() {
    for archive in [gzip(tar()), zip(), gzip(fixture_text("solver.xml"))] {
        let sound = top_down(&open("run", &archive));
        for at in 0..archive.len() {
            let mut changed = archive.clone();
            changed[at] ^= 0x10;
            if let Ok(experiment) = Experiment::open(vec![file("run", changed)]) {
                assert_eq!(top_down(&experiment), sound, "byte {at}");
            }
        }
    }
}

#[test]
fn decompression_has_limits() {
    let mut header = tar::Header::new_gnu();
    header.set_path("meta.db").unwrap();
    header.set_size(3 << 30);
    header.set_cksum();
    assert_mentions(
        &refusal(vec![file("run.tgz", gzip(header.as_bytes()))]),
        &["run.tgz", "2 GiB"],
    );

    let nested = (0..4).fold(b"a;b 1".to_vec(), |bytes, _| gzip(bytes));
    assert_mentions(&refusal(vec![file("run", nested)]), &["within three others"]);
}
