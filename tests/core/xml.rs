use callscope::View;

use crate::support::*;

pub fn document(metrics: &str, tree: &str) -> String {
    format!(
        r#"<HPCToolkitExperiment version="2.1"><SecCallPathProfile><SecHeader>
        <MetricTable>{metrics}</MetricTable></SecHeader>
        <SecCallPathProfileData>{tree}</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>"#
    )
}

pub const RAW: &str = r#"<Metric i="0" n="cost" v="raw"/>"#;
const SUMS: &str = r#"
    <Metric i="2" n="A:B (us):Sum (I)" v="derived-incr" t="inclusive" partner="3"/>
    <Metric i="3" n="A:B (us):Sum (E)" v="derived-incr" t="exclusive" partner="2"/>"#;

#[test]
fn raw_columns_are_summed_over_threads_and_up_the_tree() {
    let experiment = open("a", fixture_text("solver.xml"));
    let expected = "
<total> 100 0
 <program root> 98 0
  main 98 1
   solve @8 97 61
    loop at main.c:22 78 4
     loop at main.c:24 58 50
      main.c:25 50 50
      dot @26 8 8
       dot.h:3 8 8
     MPI_Wait @28 16 16
      wait.c:41 16 16
     main.c:23 4 4
    MPI_Wait @31 12 12
     wait.c:41 12 12
    <inline> 7 7
     dot.h:9 7 7
   main.c:6 1 1
 <partial call paths> 2 2
  <unknown file> 2 2";
    assert_eq!(top_down(&experiment), expected);

    let report = json(&experiment, |_| {});
    assert_eq!(report["sources"], 2);
    assert_eq!(report["metrics"][1]["name"], "GXCOPY:H2D (B)");
    assert_eq!(report["metrics"][1]["unit"], "B");
    let kinds: Vec<_> =
        rows(&report)[..8].iter().map(|row| row["kind"].as_str().unwrap()).collect();
    assert_eq!(kinds, ["root", "entry", "function", "function", "loop", "loop", "line", "inlined"]);
    assert_eq!(rows(&report)[17]["incomplete"], true);
}

#[test]
fn bottom_up_separates_call_sites() {
    let expected = "
<total> 100 0
 main 98 1
  <program root> 98 1
 solve 97 61
  main @8 97 61
 MPI_Wait 28 28
  solve @28 16 16
  solve @31 12 12
 dot 8 8
  solve @26 8 8
 <partial call paths> 2 2";
    assert_eq!(drawn(&open("a", fixture_text("solver.xml")), View::BottomUp, 2), expected);
}

#[test]
fn flat_counts_each_statement_once() {
    let expected = "
<total> 100 0
 /opt/solver 98 70
  ./src/main.c 98 62
   main 98 1
    solve @8 97 61
    main.c:6 1 1
   solve 97 61
    loop at main.c:22 78 4
    MPI_Wait @31 12 12
    <inline> 7 7
  ./src/dot.h 8 8
   dot 8 8
    dot.h:3 8 8
 /lib/libmpi.so 28 28
  wait.c 28 28
   MPI_Wait 28 28
    wait.c:41 28 28";
    let flat = drawn(&open("a", fixture_text("solver.xml")), View::Flat, 4);
    assert!(flat.starts_with(expected), "{flat}");
}

#[test]
fn a_pruned_tree_keeps_its_stored_values() {
    let tree = r#"<M n="2" v="100"/>
        <PF n="main" f="m.c"><M n="2" v="100"/><M n="3" v="30"/>
          <S l="1"><M n="2" v="20"/><M n="3" v="20"/></S>
          <C l="2"><M n="2" v="10"/></C>
          <C l="3"><M n="2" v="60"/><PF n="f"><M n="2" v="60"/><M n="3" v="60"/>
            <S l="4"><M n="2" v="59.9999"/><M n="3" v="59.9999"/></S></PF></C>
        </PF>"#;
    let experiment = open("a", document(SUMS, tree));
    let expected = "\n<total> 100 0\n main 100 30\n  f @3 60 60\n  m.c:1 20 20";
    assert_eq!(drawn(&experiment, View::TopDown, 2), expected);
    let report = json(&experiment, |_| {});
    assert_eq!(report["metrics"][0]["name"], "A:B (us)");
    let incomplete = rows(&report).iter().filter(|row| row["incomplete"] == true);
    assert_eq!(Vec::from_iter(incomplete.map(|row| &row["name"])), ["main"]);
}

#[test]
fn a_summary_is_not_added_to_the_threads_that_it_sums() {
    let metrics =
        format!(r#"{SUMS}<Metric i="4" n="A:B (us).[0,0] (I)" v="final" t="inclusive"/>"#);
    let values = r#"<M n="2" v="9"/><M n="3" v="9"/><M n="4" v="5"/>"#;
    let experiment =
        open("a", document(&metrics, &format!(r#"<PF n="f">{values}<S>{values}</S></PF>"#)));
    assert_eq!(drawn(&experiment, View::TopDown, 1), "\n<total> 9 0\n f 9 9");
}

#[test]
fn an_artificial_root_stands_apart() {
    let tree = r#"
        <PF i="2" n="main" f="m.c"><S i="3" l="7" d="6" m="7f00"><M n="0" v="10"/></S></PF>
        <PF i="4" n="heap" t="16"><C i="5" l="2"><PF i="6" n="malloc" t="2">
          <S i="7" l="1"><M n="0" v="40"/></S></PF></C></PF>"#;
    let experiment = open("a", document(RAW, tree));
    assert_eq!(drawn(&experiment, View::TopDown, 1), "\n<total> 10 0\n heap 40 0\n main 10 10");
    assert_eq!(drawn(&experiment, View::BottomUp, 1), "\n<total> 10 0\n main 10 10");
    assert_eq!(rows(&json(&experiment, |_| {}))[1]["apart"], true);
    let hot_path = json(&experiment, |options| options.hot_path = true);
    let access = &rows(&hot_path)[2];
    assert_eq!(
        [&access["name"], &access["allocator"], &access["address"]],
        ["m.c:7", "malloc", "0x7f00"]
    );
}

#[test]
fn a_tree_opens_without_values_or_metrics() {
    for metrics in [RAW, ""] {
        let report = json(&open("a", document(metrics, r#"<PF n="main"><S l="1"/></PF>"#)), |_| {});
        assert_eq!((rows(&report).len(), &report["metrics"]), (3, &serde_json::json!([])));
    }
}

#[test]
fn faults_are_named_with_their_line() {
    let sound = fixture_text("solver.xml");
    for (from, to, parts) in [
        (r#"version="2.2""#, r#"version="3.1""#, ["line 6", "version 3.1"]),
        (r#"version="2.2""#, r#"version="4.0""#, ["line 6", "never released"]),
        (r#"v="30""#, r#"v="3O""#, ["line 32", "3O"]),
        (r#"v="30""#, r#"v="inf""#, ["line 32", "inf"]),
        (r#"<M n="9""#, r#"<M n="99""#, ["line 27", "metric 99"]),
        (r#"n="12" f"#, r#"n="99" f"#, ["line 28", "procedure 99"]),
        ("</Pr></Pr>", "</Pr></L>", ["line 35", "</Pr>"]),
    ] {
        let message = refusal(vec![file("run.xml", sound.replace(from, to))]);
        assert_mentions(&message, &["run.xml", parts[0], parts[1]]);
    }
}
