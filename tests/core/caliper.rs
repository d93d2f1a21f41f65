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
