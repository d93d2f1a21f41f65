//! The profiles of JavaScript engines, and speedscope's, with the oddities of their writers.

use crate::support::*;

fn node(id: u32, column: u32, more: &str) -> String {
    format!(
        r#"{{"id": {id}, "parent": 1, "callFrame": {{"functionName": "", "url": "a.js", "lineNumber": 0, "columnNumber": {column}}}{more}}}"#
    )
}

fn cpuprofile(nodes: &[String], rest: &str) -> String {
    format!(
        r#"{{"nodes": [{{"id": 1, "callFrame": {{"functionName": "(root)"}}}}, {}], {rest}}}"#,
        nodes.join(",")
    )
}

#[test]
fn columns_tell_functions_apart_and_ticks_give_their_lines() {
    let ticks = r#", "positionTicks": [{"line": 8, "ticks": 6}, {"line": 2, "ticks": 2}]"#;
    let text = cpuprofile(
        &[node(2, 9, ticks), node(3, 899, "")],
        r#""samples": [2, 3, 1], "timeDeltas": [5, 400, 30]"#,
    );
    for text in [format!(r#"{{"profile": {text}}}"#), text] {
        assert_eq!(
            top_down(&open("a", text)),
            "\n<total> 430 0\n (anonymous) at column 10 400 400\n  a.js:8 300 300\n  a.js:2 100 100\n (anonymous) at column 900 30 30"
        );
    }
}

#[test]
fn a_cpuprofile_that_breaks_the_rules_harmlessly_opens() {
    let with = |rest| open("a", cpuprofile(&[node(2, 0, r#", "hitCount": 7"#)], rest));
    assert_mentions(&top_down(&with(r#""samples": [], "timeDeltas": []"#)), &["(anonymous) 7 7"]);
    let odd = with(r#""samples": [2, 99, 2, 2], "timeDeltas": [1, 20, 3]"#);
    assert_eq!(top_down(&odd), "\n<total> 23 0\n (anonymous) 20 20\n <unknown> 3 3");
    assert_mentions(&odd.notices().concat(), &["4 samples and 3 times", "not in its tree"]);
}

#[test]
fn nested_trees_open_deeper_than_json_usually_may_be() {
    let nested = |fields: &str, leaf: &str| {
        let open = String::from_iter(
            (1..200).map(|id| format!(r#"{{"id": {id}, {fields}, "children": ["#)),
        );
        format!(r#""head": {open}{{"id": 200, {fields}, {leaf}}}{}"#, "]}".repeat(199))
    };
    let old = nested(r#""functionName": "f", "lineNumber": 4"#, r#""hitCount": 9"#);
    let report = json(
        &open("a", format!(r#"{{{old}, "samples": [200, 1], "timestamps": [70, 75]}}"#)),
        |_| {},
    );
    assert_eq!(
        [&rows(&report)[200]["values"]["time"]["exclusive"], &rows(&report)[200]["line"]],
        [5, 4]
    );
    let heap = nested(r#""callFrame": {"functionName": "f"}"#, r#""selfSize": 64"#);
    let report = json(
        &open("a", format!(r#"{{{heap}, "samples": [{{"size": 64, "nodeId": 200}}]}}"#)),
        |_| {},
    );
    assert_eq!(
        report["metrics"],
        serde_json::json!([{"name": "bytes", "unit": "bytes", "run": 0, "total": 64}])
    );
}

fn speedscope(profile: &str) -> String {
    format!(
        r#"{{"shared": {{"frames": [{{"name": "a"}}, {{"name": "b"}}]}}, "profiles": [{{"unit": "seconds", "endValue": 9, {profile}}}]}}"#
    )
}

#[test]
fn speedscopes_oddities_are_read_and_named() {
    let events = |list: &str| {
        let each = list.split(' ').map(|own| {
            format!(
                r#"{{"type": "{}", "frame": {}, "at": "{}"}}"#,
                &own[..1],
                &own[1..2],
                &own[2..]
            )
        });
        format!(r#""events": [{}]"#, Vec::from_iter(each).join(","))
    };
    for (profile, [a, b], notice) in [
        (events("O01 O12 C05 C15"), [4, 3], ""),
        (events("O01 O12 C15"), [8, 3], "never closed"),
        (events("O01 O12 C15 C04"), [4, 3], "earlier"),
        (r#""samples": [[0, 1], [0]], "weights": [2, 3, 4]"#.into(), [5, 2], "more weights"),
        (r#""samples": [[0, 1], [0]], "weights": [2]"#.into(), [2, 2], "fewer weights"),
        (r#""samples": [[0, 1], [0]]"#.into(), [2, 1], "no weights"),
    ] {
        let experiment = open("a", speedscope(&profile));
        assert_eq!(
            top_down(&experiment),
            format!("\n<total> {a} 0\n a {a} {}\n  b {b} {b}", a - b)
        );
        assert_eq!(experiment.notices().is_empty(), notice.is_empty());
        assert_mentions(&experiment.notices().concat(), &[notice]);
    }
}

#[test]
fn sound_json_of_another_kind_is_not_called_damaged() {
    for text in
        [r#"{"profiles": [{"type": "admin"}]}"#, r#"{"callFrame": 1}"#, r#"{"data": [[1]]}"#]
    {
        let message = refusal(vec![file("a", text)]);
        assert!(message.contains("sound JSON") && !message.contains("damaged"), "{message}");
    }
}
