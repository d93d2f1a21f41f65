use serde_json::Value;

use super::*;
use crate::api::{Indexes, Inputs, first_screen};
use crate::fuzzing::index_of;
use crate::profile::{NodeId, Profile, Side};
use crate::storage::{InputFile, Task};
use crate::{Experiment, ReportFormat, ReportOptions};

const NAMES: [&str; 3] = ["meta.db", "profile.db", "metrics/default.yaml"];

fn database(change: impl Fn(&str, &mut Vec<u8>)) -> Vec<InputFile> {
    let file = |name| {
        let mut bytes = std::fs::read(format!(
            "{}/tests/fixtures/synthetic-v4/{name}",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        change(name, &mut bytes);
        InputFile::new(&format!("db/{name}"), false, bytes)
    };
    NAMES.map(file).into()
}

fn open(files: Vec<InputFile>, index: Vec<u8>, previews: bool) -> Experiment {
    let index = InputFile::from_bytes(&format!("{}.index", files[0].path()), index);
    let loading = Inputs::load(files, Indexes { files: vec![index], previews });
    Experiment::of(Task::new(loading).finish().unwrap(), &[])
}

fn rows(experiment: &Experiment, stats: bool) -> Vec<Value> {
    let mut out = Vec::new();
    experiment
        .report(
            &ReportOptions { format: ReportFormat::Json, stats, ..Default::default() },
            &mut out,
        )
        .unwrap();
    // Summing in another order changes the last digit of a mean.
    let rounded =
        |text: &str| text.parse::<f64>().map_or(text.to_owned(), |number| format!("{number:.9e}"));
    let text: String = String::from_utf8(out)
        .unwrap()
        .split_inclusive([':', ',', '}'])
        .map(|part| {
            let (own, end) = part.split_at(part.len() - 1);
            rounded(own) + end
        })
        .collect();
    serde_json::from_str::<Value>(&text).unwrap()["rows"].as_array().unwrap().clone()
}

#[test]
fn an_index_gives_the_same_rows_and_statistics_without_the_values_behind_them() {
    let (expected, index) = (
        rows(&Experiment::open(database(|_, _| {})).unwrap(), true),
        index_of(database(|_, _| {})),
    );
    // The values of the sources lie between what the index checks.
    let blanked = database(|name, bytes| {
        if name == "profile.db" {
            bytes[40_000..100_000].fill(0xff)
        }
    });
    let experiment = open(blanked.clone(), index, false);
    assert_eq!((rows(&experiment, true), experiment.notices()), (expected, &[][..]));
    let stats = ReportOptions { stats: true, ..Default::default() };
    assert!(Experiment::open(blanked).and_then(|own| own.report(&stats, &mut Vec::new())).is_err());
}

#[test]
fn a_stored_index_of_version_1_is_used() {
    let stored = include_bytes!("../../../tests/fixtures/index-1.index").into();
    let (plain, experiment) =
        (Experiment::open(database(|_, _| {})).unwrap(), open(database(|_, _| {}), stored, false));
    assert_eq!((rows(&experiment, true), experiment.notices()), (rows(&plain, true), &[][..]));
}

#[test]
fn a_first_screen_has_the_costly_contexts_with_their_exact_values() {
    let small = (0..5000).map(|number| format!("main;cold;f{};g{number} 0.01\n", number % 50));
    let stacks = small.chain(["main;hot 1000000.5\nmain;tiny 1\n".to_owned()]).collect::<String>();
    let files = || vec![InputFile::from_bytes("a.folded", stacks.clone().into())];
    let (whole, preview) =
        (Experiment::open(files()).unwrap(), open(files(), index_of(files()), true));
    let costly: Vec<_> =
        rows(&whole, false).into_iter().filter(|row| row["depth"].as_f64() <= Some(2.0)).collect();
    assert_eq!((costly.len(), preview.inputs.list[0].profile.unread), (5, Some(5050)));
    assert_eq!(rows(&preview, false), costly);
}

#[test]
fn an_index_that_is_stale_newer_or_damaged_is_passed_over() {
    let index = index_of(database(|_, _| {}));
    let changed = |at: usize| [&index[..at], &[index[at] ^ 3], &index[at + 1..]].concat();
    // The first value of the summary is the total.
    let remeasured = database(|name, bytes| {
        let number = |at: usize| u64::from_le_bytes(bytes[at..at + 8].try_into().unwrap()) as usize;
        if name == "profile.db" {
            let total = number(number(number(0x18)) + 8) + 2;
            bytes[total + 6] ^= 1;
        }
    });
    for (files, index, cause) in [
        (remeasured, index.clone(), "made from other files"),
        (database(|_, _| {}), changed(16), "version 2"),
        (database(|_, _| {}), changed(30), "damaged"),
        (database(|_, _| {}), index[..3000].to_vec(), "cut short"),
        (database(|_, _| {}), Vec::new(), "cut short"),
    ] {
        let (plain, experiment) =
            (Experiment::open(files.clone()).unwrap(), open(files, index, false));
        assert_eq!(rows(&experiment, true), rows(&plain, true));
        let notice = experiment.notices().concat();
        assert!(notice.starts_with("The index is not used") && notice.contains(cause), "{notice}");
    }
}

#[test]
fn numbers_come_back_as_they_were() {
    let (ids, lists) = (
        [0, u32::MAX, 7, 1 << 31, 6],
        [vec![0.0, 3.0, 8e15], vec![-1.0, 2.0], vec![0.1, 1e300], vec![]],
    );
    let mut section = Encoder::default();
    section.ids(ids.into_iter());
    lists.iter().for_each(|values| section.values(values.iter().copied()));
    let mut section = Decoder(&section.0);
    assert_eq!(section.ids().unwrap(), ids);
    assert_eq!(lists.each_ref().map(|values| section.values(values.len()).unwrap()), lists);
}

/// Each context's path, with the values of all measured metrics.
fn values_by_path(experiment: &Experiment) -> Vec<String> {
    let Profile { tree, metrics, .. } = &*experiment.inputs.list[0].profile;
    let (scopes, mut paths) = (tree.scopes(), vec![String::new()]);
    for node in tree.descendants() {
        let site = tree.call_site(node).map(|site| scopes.location(scopes.get(site)));
        let parent = &paths[tree.parent(node).index()];
        paths.push(format!("{parent};{} {site:?}", scopes.label(tree.scope(node))));
    }
    let with_values = |(path, node): (String, u32)| {
        let values =
            metrics.iter().map(|own| Side::BOTH.map(|side| own.column(side).get(NodeId(node))));
        format!("{path} {:?}", Vec::from_iter(values))
    };
    paths.into_iter().zip(0..).map(with_values).collect()
}

#[test]
fn a_descent_finds_every_costly_context_of_a_database_with_its_exact_values() {
    let corpus = format!("{}/../shared/corpus/hpctoolkit", env!("CARGO_MANIFEST_DIR"));
    let folders = std::fs::read_dir(corpus).into_iter().flatten().map(|own| own.unwrap().path());
    let real = folders.filter(|folder| folder.join("meta.db").exists()).map(|folder| {
        let file = |name| {
            Some(InputFile::new(
                &format!("db/{name}"),
                false,
                std::fs::read(folder.join(name)).ok()?,
            ))
        };
        Vec::from_iter(NAMES.into_iter().filter_map(file))
    });
    let mut left_out = 0;
    for files in real.chain([database(|_, _| {})]) {
        let index = Task::new(first_screen(files.clone())).finish().unwrap();
        let (whole, top) = (Experiment::open(files.clone()).unwrap(), open(files, index, true));
        let (all, some) = (values_by_path(&whole), values_by_path(&top));
        let [all, some] = [&all, &some].map(rustc_hash::FxHashSet::from_iter);
        assert_eq!(some.difference(&all).next(), None);
        let [whole, top] = [&whole, &top].map(|own| own.inputs.list[0].profile.clone());
        let metric = whole.metrics.iter().position(|own| own.shown && own.total() > 0.0).unwrap();
        let costly = |profile: &Profile| {
            let metric = &profile.metrics[metric];
            metric.inclusive.entries().filter(|own| own.1 >= metric.total() / 100.0).count()
        };
        assert_eq!(costly(&top), costly(&whole));
        left_out += all.len() - some.len();
    }
    assert!(left_out > 0);
}
