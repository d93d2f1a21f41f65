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
        ("job.log", b"step;time 1".into()),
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
