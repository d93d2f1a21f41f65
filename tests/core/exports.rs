use callscope::{Experiment, ExportFormat, ReportOptions, View};
use serde_json::Value;

use crate::corpus::corpus;
use crate::formulas::sides;
use crate::merging::open_all;
use crate::support::*;

pub fn exported(
    experiment: &Experiment,
    format: ExportFormat,
    choose: impl FnOnce(&mut ReportOptions),
) -> Vec<u8> {
    let (mut options, mut out) = (ReportOptions::default(), Vec::new());
    choose(&mut options);
    experiment.export(format, &options, &mut out).unwrap();
    out
}

fn text(experiment: &Experiment, format: ExportFormat) -> String {
    String::from_utf8(exported(experiment, format, |_| {})).unwrap()
}

pub fn profiles() -> Vec<Experiment> {
    let own = ["solver.xml", "solver.folded", "synthetic-v4", "synthetic-xml"].map(fixture);
    let real = [
        "v4-lulesh-mpi",
        "v4-gpu-mpi-derived",
        "xml21-flash-pruned",
        "xml22-lulesh-raw",
        "../other/caliper-lulesh-8-ranks",
    ];
    let real = corpus()
        .into_iter()
        .flat_map(|corpus| real.map(|case| corpus.join("hpctoolkit").join(case)));
    own.into_iter().chain(real).map(|path| Experiment::open(files_at(&path)).unwrap()).collect()
}

#[track_caller]
fn assert_xml_reads_back(profile: &Experiment, choose: impl Fn(&mut ReportOptions)) {
    let bytes = exported(profile, ExportFormat::Xml, &choose);
    let again = open("experiment.xml", &bytes);
    let (mut ours, mut theirs) = (json(profile, &choose), json(&again, |_| {}));
    for row in [&mut ours, &mut theirs]
        .into_iter()
        .flat_map(|report| report["rows"].as_array_mut().unwrap())
        .filter(|row| row["kind"] == "loop" || row["kind"] == "line")
    {
        // The format gives a loop or a line no module of its own.
        row.as_object_mut().unwrap().remove("module");
    }
    let title = &ours["title"];
    assert!(
        ours["rows"] == theirs["rows"],
        "{title}: {:?}",
        rows(&ours).iter().zip(rows(&theirs)).find(|(a, b)| a != b)
    );
    let units = |report: &Value| {
        Vec::from_iter(
            report["metrics"].as_array().unwrap().iter().map(|metric| metric["unit"].clone()),
        )
    };
    assert_eq!(units(&ours), units(&theirs), "{title}");
    assert!(exported(&again, ExportFormat::Xml, |_| {}) == bytes, "{title} is written differently");
}

#[test]
fn xml_reads_back_with_the_same_rows_to_the_last_digit() {
    for profile in profiles() {
        assert_xml_reads_back(&profile, |_| {});
    }
}

#[test]
fn a_database_for_hatchet_reads_back_with_the_sums_as_its_one_rank() {
    let profile = Experiment::open(files_at(&fixture("solver.xml"))).unwrap();
    let again = open("solver.tar", exported(&profile, ExportFormat::Hatchet, |_| {}));
    let report = json(&again, |options| options.stats = true);
    assert_eq!(report["notices"], serde_json::json!([]));
    assert_eq!(sides(&report, "solve", "CPUTIME (sec)"), [97.0, 61.0]);
    for row in rows(&report) {
        let value = &row["values"]["CPUTIME (sec)"];
        assert_eq!(value["stats"]["max"], value["inclusive"], "{row}");
    }
}

#[test]
fn xml_reads_back_after_transforms_and_with_a_formula() {
    let profile = Experiment::open(files_at(&fixture("synthetic-xml"))).unwrap();
    let choose = |options: &mut ReportOptions| {
        (options.hide, options.prune, options.derive) =
            (vec!["amr_*".into()], Some(0.1), vec!["x (B)=-sqrt($0 + 1) / 7 ^ 2".into()])
    };
    let is_hidden = |row: &Value| row["name"] == "amr_solve_volume_26";
    assert!(rows(&json(&profile, |_| {})).iter().any(is_hidden));
    let transformed = json(&profile, choose);
    assert!(!rows(&transformed).iter().any(is_hidden));
    assert!(rows(&transformed).iter().any(|row| row["incomplete"] == true), "nothing is pruned");
    assert_xml_reads_back(&profile, choose);
}

/// Each function's name with its inclusive and exclusive cost, in the first metric.
pub fn assert_same_functions(ours: &Experiment, theirs: &Experiment, factor: f64, tolerance: f64) {
    let [ours, theirs] =
        [ours, theirs].map(|profile| json(profile, |options| options.view = Some(View::BottomUp)));
    let [own, other] =
        [&ours, &theirs].map(|report| report["metrics"][0]["name"].as_str().unwrap());
    let total = sides(&ours, "<total>", own)[0];
    let is_pruned = ours["title"].as_str().unwrap().contains("flash");
    // The cost of pruned calls is a difference of two values that have only six digits each.
    let tolerance = if is_pruned { 2.0 * tolerance } else { tolerance };
    for row in rows(&ours).iter().filter(|row| row["values"][own]["inclusive"] != 0) {
        let name = row["name"].as_str().unwrap();
        if rows(&ours).iter().filter(|row| row["name"] == name).count() == 1
            && !name.contains(';')
            && name.trim() == name
        {
            // pprof puts inlined code in its host's module, so one function may come back as several.
            let parts = Vec::from_iter(rows(&theirs).iter().filter(|row| row["name"] == name));
            let sum = |side| {
                parts.iter().map(|row| row["values"][other][side].as_f64().unwrap()).sum::<f64>()
            };
            let is_split = parts.len() > 1 && row["kind"] == "inlined";
            let [inclusive, exclusive] = sides(&ours, name, own);
            let excess = |side, value: f64| (sum(side) * factor - value) / total;
            let (title, more) = (&ours["title"], excess("inclusive", inclusive));
            assert!(is_split || more.abs() <= tolerance, "{title}, {name}: inclusive by {more}");
            // A stack format has no way to say "pruned", so the cost of pruned calls becomes the
            // caller's own. That can only add to its exclusive cost.
            let more = excess("exclusive", exclusive);
            let is_right = if is_pruned { more >= -tolerance } else { more.abs() <= tolerance };
            assert!(is_right, "{title}, {name}: exclusive by {more}");
        }
    }
}

#[test]
fn folded_stacks_read_back_with_the_same_functions() {
    for profile in &profiles() {
        assert_same_functions(profile, &open("a", text(profile, ExportFormat::Folded)), 1.0, 1e-5);
    }
    let runs = open_all(&["main;old 9\n".to_owned(), "main;young 4\n".to_owned()]);
    assert_eq!(
        exported(&runs, ExportFormat::Folded, |options| options.compare = true),
        b"main;old 9 0\nmain;young 0 4\n"
    );
}

#[test]
fn pprof_and_speedscope_read_back_with_the_same_functions() {
    for profile in &profiles() {
        for format in [ExportFormat::Pprof, ExportFormat::Speedscope] {
            let again = open("a", exported(profile, format, |_| {}));
            let [own, other] = [profile, &again].map(|profile| {
                json(profile, |options| options.depth = Some(0))["metrics"][0].clone()
            });
            // pprof has only whole numbers, so times go to it in nanoseconds.
            let factor =
                match [&own, &other].map(|metric| metric["unit"].as_str().unwrap_or_default()) {
                    ["s" | "sec" | "seconds", "nanoseconds"] => 1e-9,
                    ["us" | "usec" | "microseconds", "nanoseconds"] => 1e-3,
                    _ => 1.0,
                };
            assert_same_functions(profile, &again, factor, 1e-5);
        }
    }
}

#[test]
fn a_merge_is_written_the_same_whatever_the_order() {
    let texts = ["b;x 1\na 2\n", "a;y 4\n", "c 8\n"].map(String::from);
    let [forwards, backwards] = [texts.to_vec(), texts.into_iter().rev().collect()]
        .map(|texts| text(&open_all(&texts), ExportFormat::Xml));
    assert_eq!(forwards, backwards);
}

#[test]
fn names_stay_text() {
    let names = [
        "=1+1",
        "a;b",
        "&quot;] ; x -&gt; y [\\",
        "&lt;svg&gt;&amp;amp;",
        "# 1",
        "line&#10;break",
        "rank 7",
    ];
    let frames: String = names
        .iter()
        .map(|name| format!("<PF n=\"{name}\"><S><M n=\"0\" v=\"2\"/></S></PF>"))
        .collect();
    let profile = open("a", crate::xml::document(crate::xml::RAW, &frames));
    let expected =
        "=1+1 2\na:b 2\n\"] : x -> y [\\ 2\n<svg>&amp: 2\n'# 1; 2\nline break 2\nrank 7; 2\n";
    assert_eq!(text(&profile, ExportFormat::Folded), expected);
    assert_eq!(rows(&json(&open("a", expected), |_| {})).len(), 1 + names.len());
    assert_mentions(&text(&profile, ExportFormat::Csv), &[",'=1+1,"]);
    assert_mentions(
        &text(&profile, ExportFormat::Dot),
        &[r#"label="\"] ; x -> y [\\\n"#, "<svg>&amp;amp;", r"line\\nbreak"],
    );
    let names_of = |profile: &Experiment| {
        Vec::from_iter(rows(&json(profile, |_| {})).iter().map(|row| row["name"].clone()))
    };
    assert_eq!(names_of(&open("a", text(&profile, ExportFormat::Xml))), names_of(&profile));
    let speedscope: Value =
        serde_json::from_str(&text(&profile, ExportFormat::Speedscope)).unwrap();
    assert_eq!(speedscope["shared"]["frames"][2]["name"], "\"] ; x -> y [\\");
}

#[test]
fn the_call_graph_counts_a_recursion_once_and_groups_its_cycle() {
    let dot = text(&open("a", "main;f;g;f;g;h 6\nmain;f 3\nmain;h 1\n"), ExportFormat::Dot);
    let lines: Vec<_> = dot
        .lines()
        .filter(|line| line.contains("label"))
        .map(|line| line.split(", fill").next().unwrap().split(", pen").next().unwrap().trim())
        .collect();
    let cycle = "subgraph cluster_1 { label=\"cycle 1\"; style=\"rounded,dashed\";";
    let expected = [
        r#"n1 [id=n1, label="main\n10 (100.0%)""#.to_owned(),
        format!(r#"{cycle} n2 [id=n2, label="f\n9 (90.0%)\nown 3 (30.0%)""#),
        format!(r#"{cycle} n3 [id=n3, label="g\n6 (60.0%)""#),
        r#"n6 [id=n6, label="h\n7 (70.0%)\nown 7 (70.0%)""#.to_owned(),
    ];
    assert_eq!(lines[..4], expected);
    assert!(lines[9].starts_with(r#"graph [label="a: samples\lThe total of samples is 10."#));
    assert_eq!(
        lines[4..9],
        [
            "n1 -> n2 [label=\"   9 \"",
            "n2 -> n3 [label=\"   6 \"",
            "n3 -> n2 [label=\"   6 \"",
            "n3 -> n6 [label=\"   6 \"",
            "n1 -> n6 [label=\"   1 \""
        ]
    );
}

/// `leaf` is the costliest after `main`, but its only callers are too cheap to be drawn.
#[test]
fn a_function_that_became_unreachable_is_left_out() {
    let fillers = (0..30).map(|n| format!("main;big{n} 10\nmain;small{n};leaf 1\n"));
    let dot = text(&open("a", String::from_iter(fillers)), ExportFormat::Dot);
    assert_eq!(
        [dot.contains("leaf"), dot.contains("small"), dot.contains("big1")],
        [false, false, true]
    );
}

fn with_notices(
    experiment: &Experiment,
    format: ExportFormat,
    whole_counts: bool,
) -> (Vec<u8>, String) {
    let (mut options, mut out) = (ReportOptions::default(), Vec::new());
    options.whole_counts = whole_counts;
    let notices = experiment.export(format, &options, &mut out).unwrap();
    (out, notices.concat())
}

fn of_metric(name: &str, values: [&str; 2]) -> Experiment {
    let frame = |(name, value)| format!("<PF n=\"{name}\"><S><M n=\"0\" v=\"{value}\"/></S></PF>");
    let frames = String::from_iter(["a", "b"].into_iter().zip(values).map(frame));
    open("a", crate::xml::document(&format!("<Metric i=\"0\" n=\"{name}\" v=\"raw\"/>"), &frames))
}

#[test]
fn whole_counts_are_in_a_unit_that_is_named() {
    for (name, values, expected, unit) in [
        ("time (sec)", ["1.5", "0.000002"], "a 1500000000\nb 2000\n", "nanoseconds"),
        ("time (us)", ["1.5", "2"], "a 1500\nb 2000\n", "nanoseconds"),
        ("time (sec)", ["20000000000", "0.5"], "a 20000000000000000\nb 500000\n", "microseconds"),
        ("energy", ["1.5", "0.25"], "a 1500000\nb 250000\n", "millionths"),
        ("energy", ["1.5", "2.5e-9"], "a 1500000000000\nb 2500\n", "1e-12"),
        ("time (sec)", ["3", "4"], "a 3\nb 4\n", ""),
    ] {
        let profile = of_metric(name, values);
        let (out, notices) = with_notices(&profile, ExportFormat::Folded, true);
        assert_eq!(String::from_utf8(out).unwrap(), expected);
        assert_mentions(&notices, &[unit]);
        let (_, suggestion) = with_notices(&profile, ExportFormat::Folded, false);
        assert_eq!(suggestion.contains("--whole-counts"), !unit.is_empty());
    }
}

#[test]
fn pprof_keeps_small_values_or_says_that_it_cannot() {
    let (out, notices) =
        with_notices(&of_metric("energy", ["1", "2e-7"]), ExportFormat::Pprof, false);
    assert_mentions(&top_down(&open("a", out)), &["a 1000000000000 ", "b 200000 "]);
    assert_mentions(&notices, &["units of 1e-12"]);
    let (_, notices) =
        with_notices(&of_metric("energy", ["1", "1e-30"]), ExportFormat::Pprof, false);
    assert_mentions(&notices, &["written as 0 (1)"]);
}

#[test]
fn xml_gives_each_piece_of_code_one_static_id() {
    use std::collections::HashMap;
    let mut shared_ids = 0;
    for profile in profiles() {
        let xml = text(&profile, ExportFormat::Xml);
        let mut reader = quick_xml::Reader::from_str(&xml);
        let (mut code_of, mut frames, mut frame_count) = (HashMap::new(), HashMap::new(), 0);
        let mut declared = HashMap::new();
        loop {
            use quick_xml::events::Event::{Empty, Eof, Start};
            let element = match reader.read_event().unwrap() {
                Start(element) | Empty(element) => element,
                Eof => break,
                _ => continue,
            };
            let get =
                |name: &str| Some(element.try_get_attribute(name).unwrap()?.value.to_string());
            let tag = element.name().0.to_owned();
            if matches!(&*tag, "LoadModule" | "File" | "Procedure") {
                assert!(declared.insert(get("i").unwrap(), (tag.clone(), get("n"))).is_none());
            }
            let Some(id) = get("s") else { continue };
            let code = (tag.replace("Pr", "PF"), get("f"), get("l"), get("lm"));
            assert_eq!(*code_of.entry(id.clone()).or_insert(code.clone()), code);
            let is_frame = matches!(&*tag, "PF" | "Pr");
            assert_eq!(declared.get(&id).map(|own| &*own.0), is_frame.then_some("Procedure"));
            assert_eq!(get("n"), is_frame.then(|| id.clone()));
            assert_eq!(get("a").as_deref(), (tag == "Pr").then_some("1"));
            if tag == "PF" {
                frame_count += 1;
                assert_eq!(
                    *frames.entry((declared[&id].1.clone(), code)).or_insert(id.clone()),
                    id
                );
            }
        }
        shared_ids += frame_count - frames.len();
    }
    assert!(shared_ids > 0, "no function has two contexts");
}

#[test]
fn the_inlining_view_s_csv_has_its_counts() {
    let inlined = r#"<Pr n="" l="2"><Pr n="g"><S l="7"><M n="0" v="1"/></S></Pr></Pr>"#;
    let tree = format!(r#"<PF n="f"><S l="1"><M n="0" v="1"/></S>{inlined}</PF>"#);
    let profile = open("a", crate::xml::document(crate::xml::RAW, &tree));
    let csv = exported(&profile, ExportFormat::Csv, |options| options.view = Some(View::Inlining));
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.lines().next().unwrap().ends_with(",nodes,nodes_with_inlined"), "{csv}");
    // The function and its line are two nodes. The inlined code and its line are two more.
    assert!(csv.lines().any(|line| line.contains(",f,") && line.ends_with(",2,4")), "{csv}");
}
