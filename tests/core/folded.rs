use crate::support::*;

const CLEAN: &str = "main;solve 3\nmain;write output 1.5\nmain 1\n";

#[test]
fn counts_are_decimals_taken_from_the_right() {
    let expected = "
<total> 5.5 0
 main 5.5 1
  solve 3 3
  write output 1.5 1.5";
    assert_eq!(top_down(&open("a", CLEAN)), expected);
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_result() {
    for variant in [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "  \n\n"),
        CLEAN.trim_end().to_owned(),
        format!("# recorded; run 12\n#2024\n{CLEAN}"),
        CLEAN.replace(" 3", "\t3").replace(" 1.5", "    15e-1"),
        "main 1\nmain;write output 1.5\nmain;solve 1\nmain;solve 2\n".to_owned(),
    ] {
        let experiment = open("a", &variant);
        assert_eq!(top_down(&experiment), top_down(&open("a", CLEAN)), "{variant:?}");
        assert!(experiment.notices().is_empty(), "{variant:?}");
    }
}

#[test]
fn two_counts_are_two_metrics() {
    let report = json(&open("a", "main;cksum 19 35\nmain 1 0\n"), |_| {});
    assert_eq!(rows(&report)[2]["name"], "cksum");
    let totals = report["metrics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|m| format!("{} {}", m["name"], m["total"]));
    assert_eq!(Vec::from_iter(totals), ["\"before\" 20", "\"after\" 35"]);
}

#[test]
fn a_name_may_end_in_a_number() {
    let experiment = open("a", "main;worker 2 7\nmain;idle 1\n");
    assert_mentions(&top_down(&experiment), &["\n  worker 2 7 7", "<total> 8 0"]);
}

#[test]
fn a_name_that_extends_the_one_before_it_is_another_function() {
    let experiment = open("a", "a;bc 1\na;b 2\na;bcd;e 4\nab 8\na 16\n");
    assert_eq!(
        top_down(&experiment),
        "\n<total> 31 0\n a 23 16\n  bcd 4 0\n   e 4 4\n  b 2 2\n  bc 1 1\n ab 8 8"
    );
}

#[test]
fn damaged_lines_are_named() {
    let experiment = open("run.txt", format!("{CLEAN}main;cut\nmain -1\nmain NaN\n{CLEAN}"));
    assert_mentions(&experiment.notices()[0], &["run.txt", "3 lines (4, 5, 6)"]);
    assert_mentions(&top_down(&experiment), &["<total> 11 0"]);
}

#[test]
fn lines_may_straddle_the_pieces_that_are_read() {
    let line = format!("main;{};leaf 1\n", "x".repeat(1000));
    assert_mentions(&top_down(&open("a", line.repeat(20_000))), &["\n   leaf 20000 20000"]);
}

#[test]
fn a_guess_of_the_number_of_counts_is_told_and_can_be_overruled() {
    let (repeated, distinct) = ("main;worker 1 2\nmain;worker 2 3\n", "main;a 1 2\nmain;b 4 8\n");
    for (text, totals, notice) in [
        (repeated.to_owned(), vec![5], Some("# two counts")),
        (distinct.to_owned(), vec![5, 10], Some("# one count")),
        (format!("# two counts\n{repeated}"), vec![3, 5], None),
        (format!("# one count\r\n{distinct}"), vec![10], None),
    ] {
        let experiment = open("a", &text);
        let report = json(&experiment, |_| {});
        let metrics = report["metrics"].as_array().unwrap().iter();
        assert_eq!(Vec::from_iter(metrics.map(|own| own["total"].as_i64().unwrap())), totals);
        assert_eq!(experiment.notices().len(), usize::from(notice.is_some()), "{text}");
        assert_mentions(&experiment.notices().concat(), notice.as_slice());
    }
}
