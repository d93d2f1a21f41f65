use callscope::{Experiment, View};

use crate::support::*;

/// A record is a rank, a time and a node: 0 is `main`, and 1 is `solve` below it.
pub fn document(records: &str) -> String {
    format!(
        r#"{{"data": [{records}], "columns": ["mpi.rank", "sum#time.duration", "path"],
        "column_metadata": [{{"is_value": true}}, {{"is_value": true}}, {{"is_value": false}}],
        "nodes": [{{"label": "main"}}, {{"label": "solve", "parent": 0}}, {{"label": "libc.so"}}]}}"#
    )
}

#[test]
fn records_are_summed_up_the_tree_without_those_outside_it() {
    let text = document("[0, 100, null], [0, 1, 0], [0, 2, 1], [0, 4, 1], [1, 8, 1], [1, null, 0]");
    for text in [format!("\u{feff}{text}"), text] {
        let experiment = open("a", text);
        assert_eq!(top_down(&experiment), "\n<total> 15 0\n main 15 1\n  solve 14 14");
        let report = json(&experiment, |_| {});
        assert_eq!(
            (&report["sources"], &report["metrics"][0]["unit"]),
            (&2.into(), &"usec".into())
        );
    }
}

#[test]
fn faults_are_named() {
    let sound = document("[0, 1, 1]");
    for (text, cause) in [
        (document("[0, 1, 9]"), "record 1"),
        (document("[0, 1, 1], [0, 1]"), "record 2"),
        (sound.replace(r#""main""#, r#""main", "parent": 1"#), "record 1"),
        (sound.replace("\"path\"", "\"file\""), "neither regions nor call paths"),
        (sound[..100].to_owned(), "line 2: the file is cut short"),
    ] {
        assert_mentions(&refusal(vec![file("run.json", text)]), &["run.json", cause]);
    }
}

/// A file with these columns of values before `path`. Each is a name, and its metadata after a `|`.
fn with_columns(columns: &[&str], records: &str, globals: &str) -> Experiment {
    let parts = columns.iter().map(|column| column.split_once('|').unwrap_or((column, "")));
    let (names, metadata): (String, String) = parts
        .map(|(name, more)| (format!("{name:?}, "), format!(r#"{{"is_value": true{more}}}, "#)))
        .unzip();
    let text = format!(
        r#"{{"data": [{records}], "columns": [{names}"path"], "column_metadata": [{metadata}{{"is_value": false}}],
        "nodes": [{{"label": "main"}}, {{"label": "solve", "parent": 0}}, {{"label": "dot", "parent": 1}},
        {{"label": "dot", "parent": 0}}]{globals}}}"#
    );
    open("a", text)
}

#[test]
fn an_inclusive_column_is_not_added_up_the_tree() {
    let names = ["inclusive#sum#time.duration", "iscale#time.duration.ns", "time (inc)"];
    let aliased = r#"t|, "attribute.alias": "Time (I)""#;
    for name in names.into_iter().chain(["time.inclusive.duration", "Total time", aliased]) {
        // Rank 1 has no record of `solve`.
        let records = "[0, 7, null], [0, 10, 0], [0, 9, 1], [0, 7, 2], [1, 5, 0], [1, 2, 2]";
        let experiment = with_columns(&["mpi.rank", name], records, "");
        let report = json(&experiment, |options| options.stats = true);
        let main = &rows(&report)[1]["values"][name.split('|').next().unwrap()];
        assert_eq!([&main["inclusive"], &main["stats"]["max"]], [15, 10], "{name}");
        assert_eq!(top_down(&experiment), "\n<total> 15 0\n main 15 4\n  solve 11 2\n   dot 9 9");
    }
}

#[test]
fn minimum_mean_and_maximum_are_statistics_of_their_sum() {
    let names =
        ["min", "max", "avg", "sum"].map(|step| format!("{step}#inclusive#sum#time.duration"));
    let aliases = ["Min time/rank", "Max time/rank", "Avg time/rank", "Total time"];
    for columns in [names.each_ref().map(String::as_str), aliases] {
        // Two of the four ranks enter `solve`.
        let experiment = with_columns(&columns, "[4, 6, 5, 20, 0], [1, 3, 2, 4, 1]", "");
        let report = json(&experiment, |options| options.stats = true);
        assert_eq!(report["metrics"].as_array().unwrap().len(), 1);
        assert_eq!(report["runs"][0]["ranks"], 4);
        let stats = |row: usize| {
            ["n", "min", "mean", "max"]
                .map(|name| rows(&report)[row]["values"][columns[3]]["stats"][name].clone())
        };
        assert_eq!([stats(0), stats(1), stats(2)], [[4, 4, 5, 6], [4, 4, 5, 6], [4, 0, 1, 3]]);
    }
}

#[test]
fn values_that_are_no_costs_are_never_added() {
    let columns = ["any#size", "min#time.duration", "max#time.duration", "time.offset", "count"];
    let records = "[8, 5, 6, 99, 1, 0], [8, 0, 9, 99, 1, 2], [7, 2, 3, 99, 1, 3]";
    let experiment = with_columns(&columns, records, "");
    assert_eq!(
        top_down(&experiment),
        "\n<total> 3 0\n main 3 1\n  dot 1 1\n  solve 1 0\n   dot 1 1"
    );
    assert_mentions(&experiment.notices().concat(), &["not shown", "time.offset"]);
    let values = |name: &str, hide: &[&str]| {
        let report = json(&experiment, |options| {
            (options.view, options.hide) =
                (Some(View::BottomUp), hide.iter().map(|&own| own.into()).collect());
        });
        let row = rows(&report).iter().find(|row| row["name"] == name).unwrap();
        Vec::from_iter(
            columns[..3].iter().map(|column| row["values"][column]["inclusive"].as_f64()),
        )
    };
    assert_eq!(values("main", &[]), [Some(8.0), Some(5.0), Some(6.0)]);
    assert_eq!(values("dot", &[]), [None, Some(0.0), Some(9.0)]);
    assert_eq!(values("main", &["dot"]), values("main", &[]));
}

#[test]
fn a_unit_is_stated_or_follows_from_the_name_or_version_or_is_called_a_guess() {
    let version = |number: &str| format!(r#", "cali.caliper.version": "{number}""#);
    for (column, value, globals, unit, notice) in [
        (r#"time.duration|, "time.unit": "sec""#, "3", String::new(), Some("sec"), ""),
        ("sum#sum#time.duration.ns", "3", String::new(), Some("nsec"), ""),
        ("sum#time.duration", "3", version("2.11.0-dev"), Some("sec"), ""),
        ("sum#time.duration", "3", version("2.0.1"), Some("usec"), ""),
        ("sum#time.duration", "0.5", version("2.6.0"), Some("sec"), "guess"),
        ("sum#time.duration", "3", String::new(), Some("usec"), "guess"),
        ("scale#sum#time.duration.ns", "3", version("2.11.0"), None, "unknown"),
        ("Time (E)", "3", String::new(), None, "unknown"),
    ] {
        let experiment = with_columns(&[column], &format!("[{value}, 0]"), &globals);
        assert_eq!(json(&experiment, |_| {})["metrics"][0]["unit"].as_str(), unit, "{column}");
        assert_eq!(experiment.notices().is_empty(), notice.is_empty(), "{column}");
        assert_mentions(&experiment.notices().concat(), &[notice]);
    }
}

#[test]
fn records_with_no_rank_or_no_region_count_if_they_have_a_place() {
    let experiment = open("a", document("[null, 1, 0], [0, 2, 1], [1, 4, 1]"));
    assert_eq!(top_down(&experiment), "\n<total> 7 0\n main 7 1\n  solve 6 6");
    assert_mentions(&experiment.notices().concat(), &["no rank"]);
    let sampled = document("[2, 90, null], [2, 10, 1]").replace(
        r#"{"is_value": true}, {"is_value": true}"#,
        r#"{"is_value": false}, {"is_value": true}"#,
    );
    assert_eq!(
        top_down(&open("a", sampled.replace("mpi.rank", "source.function#callpath.address"))),
        "\n<total> 100 0\n libc.so 90 90\n main 10 0\n  solve 10 0\n   libc.so 10 10"
    );
}
