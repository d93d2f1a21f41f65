use callscope::{Experiment, Scaling, View};
use proptest::prelude::*;
use serde_json::Value;

use crate::support::*;
use crate::views::{counted_bottom_up, counted_top_down, folded, stacks, table, xml};
use crate::xml::{RAW, document};

pub fn open_all(texts: &[String]) -> Experiment {
    let files = texts.iter().zip('a'..).map(|(text, name)| file(&name.to_string(), text));
    Experiment::open(files.collect()).unwrap()
}

/// Each row's name and its inclusive cost in every run.
fn compared(texts: &[String], view: View) -> Vec<String> {
    let report =
        json(&open_all(texts), |options| (options.compare, options.view) = (true, Some(view)));
    let line = |row: &Value| {
        let values =
            row["values"].as_object().unwrap().values().map(|value| value["inclusive"].to_string());
        format!("{} {}", row["name"].as_str().unwrap(), Vec::from_iter(values).join(" "))
    };
    rows(&report).iter().map(line).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    /// That the result is the one of counting all stacks at once also means that it conserves every
    /// total, that no child exceeds its parent, and that neither order nor grouping matters.
    #[test]
    fn pooling_equals_counting_all_stacks(a in stacks(), b in stacks(), c in stacks()) {
        let all = [a.clone(), b.clone(), c.clone()].concat();
        let joined = [a.clone(), b.clone()].concat();
        for texts in [vec![folded(&a), xml(&b), folded(&c)], vec![xml(&c), folded(&joined)]] {
            let pool = open_all(&Vec::from_iter(texts.iter().map(|text| text.replace("\"cost\"", "\"samples\""))));
            prop_assert_eq!(table(&pool, View::TopDown, 99), counted_top_down(&all));
            prop_assert_eq!(table(&pool, View::BottomUp, 99), counted_bottom_up(&all));
        }
    }

    #[test]
    fn the_order_of_the_inputs_changes_no_row(a in stacks(), b in stacks(), c in stacks()) {
        let [a, b, c] = [xml(&a), xml(&b), xml(&c)];
        let forwards = json(&open_all(&[a.clone(), b.clone(), c.clone()]), |_| {});
        prop_assert_eq!(&forwards["rows"], &json(&open_all(&[c, a, b]), |_| {})["rows"]);
    }

    #[test]
    fn a_run_compared_with_itself_is_zero_everywhere(a in stacks()) {
        for view in [View::TopDown, View::BottomUp, View::Flat] {
            let report = json(&open_all(&[xml(&a), xml(&a)]), |o| (o.scaling, o.view) = (Some(Scaling::Strong), Some(view)));
            for values in rows(&report).iter().map(|row| &row["values"]) {
                prop_assert_eq!(&values["a: cost"], &values["b: cost"]);
                prop_assert_eq!(&values["scaling loss"], &serde_json::json!({ "inclusive": 0, "exclusive": 0 }));
            }
        }
    }
}

#[test]
fn matching_survives_an_edit_and_another_build() {
    let before = fixture_text("solver.xml");
    let mut after = before.replace("./src/", "/build/v2/").replace("/opt/solver", "/opt/solver-v2");
    // `solve` moves down by three lines, onto numbers that other parts of it had.
    for line in [31, 28, 26, 25, 24, 23, 22, 20] {
        after = after.replace(&format!("l=\"{line}\""), &format!("l=\"{}\"", line + 3));
    }
    // `dot` is no longer inlined, and so has its arguments in its name.
    let after = after
        .replace(r#"<Pr i="12" n="13""#, "<C")
        .replace(r#"<Pr i="13""#, "<PF")
        .replace("</Pr></Pr>", "</PF></C>");
    let after = after.replace(r#"n="dot""#, r#"n="dot(double*)""#);
    for view in [View::TopDown, View::BottomUp, View::Flat] {
        let same = compared(&[before.clone(), before.clone()], view).len();
        let lines = compared(&[before.clone(), after.clone()], view);
        assert_eq!(lines.len(), same, "{lines:#?}");
        for line in &lines {
            let values: Vec<_> = line.rsplit(' ').take(4).collect();
            assert_eq!(values[..2], values[2..], "{line}");
        }
    }
}

fn calls_at(lines: &[u32]) -> String {
    let call = |line| format!(r#"<C l="{line}"><PF n="f"><M n="0" v="{line}"/></PF></C>"#);
    document(RAW, &format!(r#"<PF n="main">{}</PF>"#, lines.iter().map(call).collect::<String>()))
}

#[test]
fn call_sites_match_by_line_and_then_by_order_but_only_across_runs() {
    let inputs = [calls_at(&[10, 20]), calls_at(&[12, 20, 30])];
    assert_eq!(compared(&inputs, View::TopDown)[2..], ["f 0 30", "f 20 20", "f 10 12"]);
    assert_eq!(
        top_down(&open_all(&inputs)),
        "\n<total> 92 0\n main 92 0\n  f @20 40 40\n  f @30 30 30\n  f @12 12 12\n  f @10 10 10"
    );
}

#[test]
fn times_are_converted() {
    let in_unit = |unit: &str, value| calls_at(&[value]).replace("cost", &format!("TIME ({unit})"));
    let inputs = [in_unit("usec", 2_000_000), in_unit("sec", 8)];
    let pooled = json(&open_all(&inputs), |_| {});
    assert_eq!(
        pooled["metrics"],
        serde_json::json!([{ "name": "TIME (sec)", "unit": "sec", "run": 0, "total": 10 }])
    );
    let study = json(&open_all(&inputs), |options| options.scaling = Some(Scaling::Strong));
    assert_eq!(study["metrics"][2]["total"], 75);
}

#[test]
fn weak_scaling_loss_is_per_rank() {
    let on_ranks = |times: &[u32]| {
        let records =
            times.iter().enumerate().map(|(rank, time)| format!("[{rank},{time},1],[{rank},1,0]"));
        crate::caliper::document(&Vec::from_iter(records).join(","))
    };
    // A rank takes 5 at first, and 8 on average later. All of the growth is in `solve`.
    let report =
        json(&open_all(&[on_ranks(&[4]), on_ranks(&[6, 8])]), |o| o.scaling = Some(Scaling::Weak));
    let loss =
        Vec::from_iter(rows(&report).iter().map(|row| &row["values"]["scaling loss"]["exclusive"]));
    assert_eq!(loss, [0.0, 0.0, 37.5]);
}

#[test]
fn a_broken_input_is_named_and_the_rest_open() {
    let cut = fixture_text("solver.xml")[..1500].to_owned();
    let experiment = open_all(&["a;b 1".into(), cut, String::new(), "a;c 2".into()]);
    assert_mentions(
        &experiment.notices().join("\n"),
        &["Skipped b, line", "Skipped c: the file is empty"],
    );
    assert_mentions(&top_down(&experiment), &["<total> 3 0"]);
}

#[test]
fn runs_with_no_common_metric_stand_side_by_side() {
    let report =
        json(&open_all(&["main 4".into(), calls_at(&[7])]), |options| options.compare = true);
    assert_mentions(&report["notices"].to_string(), &["no metric in common"]);
    assert_eq!(
        compared(&["main 4".into(), calls_at(&[7])], View::TopDown),
        ["<total> 4 7", "main 4 7", "f 0 7"]
    );
}
