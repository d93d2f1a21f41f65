//! Differences of two profiles, whose values are negative where the program got faster.

use callscope::{Experiment, ExportFormat, ReportOptions};

use crate::exports::exported;
use crate::support::*;
use crate::xml::{RAW, document};

/// The total is 0, and the magnitudes add up to 1,000. Within `mixed`, the changes cancel.
fn difference() -> Experiment {
    let leaf =
        |name, value| format!("<C><PF n=\"{name}\"><S><M n=\"0\" v=\"{value}\"/></S></PF></C>");
    let mixed = format!("<C><PF n=\"mixed\">{}{}</PF></C>", leaf("up", 100), leaf("down", -100));
    let calls =
        [leaf("slower", 250), leaf("faster", -400), leaf("more", 149), leaf("tiny", 1), mixed];
    open("a", document(RAW, &format!("<PF n=\"main\">{}</PF>", calls.concat())))
}

fn functions(choose: impl FnOnce(&mut ReportOptions)) -> Vec<String> {
    let report = json(&difference(), choose);
    let functions = rows(&report).iter().filter(|row| row["kind"] == "function");
    functions.map(|row| row["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn rows_are_ranked_by_magnitude_and_that_is_said() {
    assert_eq!(functions(|_| {})[..6], ["main", "faster", "slower", "more", "tiny", "mixed"]);
    assert_mentions(&difference().notices().concat(), &["cost has negative values", "magnitude"]);
}

#[test]
fn text_leaves_out_only_what_is_small_whatever_its_sign() {
    let text = print(&difference(), |_| {});
    assert_mentions(&text, &["<total>", "-400 -40.0%", "250  25.0%", "mixed", "down"]);
    assert!(!text.contains("tiny"), "{text}");
}

#[test]
fn pruning_keeps_a_caller_whose_changes_cancel() {
    let kept = functions(|options| options.prune = Some(5.0));
    assert!(kept.contains(&"down".to_owned()) && !kept.contains(&"tiny".to_owned()), "{kept:?}");
}

#[test]
fn the_hot_path_follows_the_largest_change() {
    let path = functions(|options| (options.hot_path, options.hide) = (true, vec!["none".into()]));
    assert_eq!(path, ["main"], "no callee has half of the magnitudes");
    let query = Some("/^(faster|more)$/".to_owned());
    assert_eq!(
        functions(|options| (options.hot_path, options.query) = (true, query)),
        ["main", "faster"]
    );
}

#[test]
fn graphs_are_drawn_by_magnitude() {
    let text = |format| String::from_utf8(exported(&difference(), format, |_| {})).unwrap();
    assert_mentions(&text(ExportFormat::Dot), &[r"faster\n-400 (-40.0%)", r"down\n-100"]);
    assert_mentions(&text(ExportFormat::Svg), &[">faster<", ">slower<", ">down<"]);
}
