use serde_json::{Value, json, to_value};

use super::*;
use crate::api::Session;
use crate::query::Query;
use crate::views::FlameRequest;
use crate::{Experiment, InputFile};

const SOLVER_XML: &str = include_str!("../../tests/fixtures/solver.xml");
const SOLVER_FOLDED: &str = include_str!("../../tests/fixtures/solver.folded");

fn profile(text: &str) -> Query {
    let experiment = Experiment::open(vec![InputFile::from_bytes("a", text.into())]).unwrap();
    Session::new(experiment.inputs).unwrap().explorer.view.query
}

fn first_view(query: &Query) -> Explorer {
    Explorer::new(ViewModel::new(query))
}

impl Explorer {
    /// What a link to this view opens as, on a query that shares nothing with this one.
    fn linked(&mut self) -> Self {
        let state = ViewState::decode(&state_of(&mut self.view).encode(), &[]).unwrap();
        Self::new(restored(&Query::new(self.view.query.merged().clone()), state))
    }

    fn lines(&mut self, first: u32, count: usize) -> Vec<Value> {
        let lines = self.panes.table.lines(&mut self.view, first, count);
        lines.into_iter().map(|line| to_value(line).unwrap()).collect()
    }

    fn act(&mut self, action: Value) -> &mut Self {
        self.apply(serde_json::from_value(action).unwrap());
        self
    }

    fn simply(&mut self, kind: &str) -> &mut Self {
        self.act(json!({ "type": kind }))
    }

    fn go_to(&mut self, name: &str) -> &mut Self {
        self.act(json!({ "type": "search", "text": name }));
        self.act(json!({ "type": "nextMatch", "backwards": false }))
    }

    fn shown(&mut self) -> Value {
        to_value(self.screen()).unwrap()
    }

    fn names(&mut self, first: u32, count: usize) -> Vec<String> {
        let lines = self.lines(first, count).into_iter();
        lines.map(|line| format!("{} {}", line["depth"], line["name"].as_str().unwrap())).collect()
    }

    /// Each box as level, name, left and width in percent, in that order.
    fn flame(&mut self, settings: Value) -> Vec<String> {
        self.act(json!({ "type": "flame", "settings": settings }));
        let picture = self.panes.flame.picture(
            &mut self.view,
            FlameRequest { width: 1000.0, first_level: 0, level_count: 99 },
        );
        let boxes = picture.boxes.chunks(4).zip(picture.extents.chunks(2)).map(|(ids, extent)| {
            let caption = to_value(&picture.captions[ids[2] as usize]).unwrap();
            let (name, left, width) = (caption["name"].as_str().unwrap(), extent[0], extent[1]);
            format!("{} {name} {:.0}+{:.0}", ids[1], left * 100.0, width * 100.0)
        });
        let mut boxes: Vec<_> = boxes.collect();
        boxes.sort();
        boxes
    }
}

fn flame_of(inverted: bool, lexical: bool) -> Vec<String> {
    let settings = json!({ "inverted": inverted, "lexical": lexical, "colouring": "name" });
    first_view(&profile(SOLVER_XML)).flame(settings)
}

#[test]
fn without_loops_calls_stand_on_their_function() {
    let expected = [
        "0 <total> 0+100",
        "1 <partial call paths> 98+2",
        "1 <program root> 0+98",
        "2 main 0+98",
        "3 solve 0+97",
        "4 MPI_Wait 0+16",
        "4 MPI_Wait 16+12",
        "4 dot 28+8",
    ];
    assert_eq!(flame_of(false, false), expected);
    assert!(flame_of(false, true).contains(&"5 MPI_Wait 58+16".to_owned()));
}

#[test]
fn an_inverted_graph_starts_from_exclusive_cost() {
    let first_level = |lexical| {
        Vec::from_iter(flame_of(true, lexical).into_iter().filter(|text| text.starts_with("1 ")))
    };
    let functions =
        ["<partial call paths> 97+2", "MPI_Wait 61+28", "dot 89+8", "main 99+1", "solve 0+61"];
    assert_eq!(first_level(false), functions.map(|text| format!("1 {text}")));
    let lines = first_level(true);
    assert_eq!(lines.len(), 7, "only statements have cost of their own: {lines:?}");
    assert!(
        ["1 main.c:25 0+50", "1 wait.c:41 50+28"]
            .iter()
            .all(|text| lines.contains(&(*text).into()))
    );
}

#[test]
fn a_search_counts_rows_and_recursion_once() {
    let mut explorer = first_view(&profile(SOLVER_FOLDED));
    let matches = explorer.go_to("SOLVE").shown()["matches"].take();
    assert_eq!((&matches["count"], &matches["cost"]["exact"]), (&json!(2), &json!("85")));
    explorer.act(json!({ "type": "view", "view": "bottom-up" }));
    assert_eq!(explorer.shown()["matches"]["count"], 1);
}

#[test]
fn the_selection_survives_a_visit_to_another_view() {
    let mut explorer = first_view(&profile(SOLVER_XML));
    let selected = explorer.go_to("main.c:23").shown()["selection"].take();
    let in_view = |explorer: &mut Explorer, view| {
        explorer.act(json!({ "type": "view", "view": view })).shown()["selection"].take()
    };
    assert_eq!(in_view(&mut explorer, "bottom-up")["name"], "solve");
    assert_eq!(in_view(&mut explorer, "flat")["name"], "main.c:23");
    assert_eq!(in_view(&mut explorer, "top-down"), selected);
}

#[test]
fn flattening_lifts_one_level_at_a_time() {
    let mut explorer = first_view(&profile(SOLVER_XML));
    explorer.act(json!({ "type": "view", "view": "flat" })).simply("flatten").simply("flatten");
    assert_eq!(explorer.names(1, 3), ["1 main", "1 solve", "1 MPI_Wait"]);
    assert_eq!(explorer.simply("unflatten").names(1, 3), ["1 main.c", "1 wait.c", "1 dot.h"]);
}

#[test]
fn lines_are_counted_and_found_after_any_toggles() {
    for view in ["top-down", "bottom-up", "flat"] {
        let mut explorer = first_view(&profile(SOLVER_XML));
        explorer.act(json!({ "type": "view", "view": view }));
        for step in 0..200 {
            // From the top, a window is found without the rows' heights.
            let (lines, names) = (explorer.lines(0, 999), explorer.names(0, 999));
            assert_eq!(explorer.shown()["lineCount"], lines.len());
            let line = (1 + step * step % 13) % lines.len();
            assert_eq!(explorer.names(line as u32, 999), names[line..]);
            explorer.act(json!({ "type": "toggle", "row": lines[line]["row"] }));
        }
    }
}

#[test]
fn a_deep_recursion_can_be_explored_and_linked() {
    let deep = profile(&format!("{}f 7", "f;".repeat(99_999)));
    let mut explorer = first_view(&deep);
    assert_eq!(explorer.simply("hotPath").shown()["selectedLine"], 100_000);
    let mut restored = explorer.linked();
    assert_eq!(restored.shown()["selectedLine"], 100_000);
    assert_eq!(
        restored.flame(json!({ "inverted": true, "lexical": false, "colouring": "name" })).len(),
        99
    );
}

#[test]
fn the_exclusive_means_of_a_database_s_sources_add_up_to_its_sums() {
    let files = [
        ("meta.db", &include_bytes!("../../tests/fixtures/synthetic-v4/meta.db")[..]),
        ("profile.db", include_bytes!("../../tests/fixtures/synthetic-v4/profile.db")),
        ("cct.db", include_bytes!("../../tests/fixtures/synthetic-v4/cct.db")),
    ];
    for files in [&files[..], &files[..2]] {
        let files = files.iter().map(|(name, bytes)| InputFile::from_bytes(name, bytes.to_vec()));
        let mut explorer =
            Session::new(Experiment::open(files.collect()).unwrap().inputs).unwrap().explorer;
        let column =
            json!({ "metric": "CPUTIME (usec)", "side": "exclusive", "measure": { "of": "mean" } });
        explorer
            .act(json!({ "type": "showColumns", "columns": [column], "shown": true }))
            .simply("expandSelection");
        // So few rows at a time are looked up in cct.db, where there is one.
        let count = explorer.lines(0, 999).len();
        let lines = (0..count).step_by(20).flat_map(|first| {
            explorer.lines(first as u32, 20);
            while explorer.work() != Work::Idle {}
            explorer.lines(first as u32, 20)
        });
        for line in lines {
            let number = |column: usize| {
                line["cells"][column]["exact"]
                    .as_str()
                    .unwrap()
                    .trim_end_matches(" usec")
                    .parse::<f64>()
                    .unwrap()
            };
            assert!((number(1) - 4.0 * number(2)).abs() < 1e-3, "{line}");
        }
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod random_sessions {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn action(choice: u8, n: u32) -> Value {
        let pick = |choices: &[&'static str]| choices[n as usize % choices.len()];
        let shape = pick(&["top-down", "bottom-up", "flat", "origins", "top-down"]);
        let simple = ["inward", "outward", "expandSelection", "hotPath", "flatten", "unflatten"];
        let column =
            json!({ "metric": "CPUTIME (sec)", "side": pick(&["inclusive", "exclusive"]) });
        match choice {
            0 => json!({ "type": "view", "view": pick(&["top-down", "bottom-up", "flat"]) }),
            1 => json!({ "type": "sort", "column": (n > 6).then_some(column) }),
            2 => json!({ "type": "select", "shape": shape, "row": n }),
            3 => json!({ "type": "zoom", "shape": shape, "row": n / 2 }),
            4 => json!({ "type": "zoomOut", "shape": shape }),
            5 => json!({ "type": "expandToDepth", "depth": n % 6 }),
            6 => json!({ "type": "move", "lines": n as i32 - 8 }),
            7 => json!({ "type": "search", "text": pick(&["wait", "loop", ""]) }),
            8 => json!({ "type": "nextMatch", "backwards": n.is_multiple_of(2) }),
            9 | 10 => json!({ "type": "toggle", "row": n }),
            _ => json!({ "type": pick(&simple) }),
        }
    }

    proptest! {
        #![proptest_config(Config {
            cases: 1000, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default()
        })]

        #[test]
        fn windows_and_links_show_the_same_lines(actions in prop::collection::vec((0..14u8, 0..22u32), 0..30)) {
            let profile = profile(SOLVER_XML);
            let mut explorer = first_view(&profile);
            for (choice, n) in actions {
                explorer.act(action(choice, n)).shown();
            }
            let (all, screen) = (explorer.names(0, 999), explorer.shown());
            prop_assert_eq!(&screen["lineCount"], all.len());
            for first in 0..all.len() {
                prop_assert_eq!(explorer.names(first as u32, 3), &all[first..all.len().min(first + 3)]);
            }

            let mut restored = explorer.linked();
            prop_assert_eq!(restored.names(0, 999), all);
            for key in ["selectedLine", "selection", "matches", "sort", "flattened"] {
                prop_assert_eq!(&restored.shown()[key], &screen[key]);
            }
        }
    }
}

#[test]
fn a_formula_redraws_the_flame_graph_only_if_the_graph_uses_it() {
    let mut explorer = first_view(&profile(SOLVER_FOLDED));
    let redraws = |explorer: &mut Explorer, formula: &str| {
        let before = explorer.shown();
        let definition = json!({ "name": "f", "formula": formula });
        let after = explorer.act(json!({ "type": "addFormulas", "definitions": [definition] }));
        after.shown()["flameKey"] != before["flameKey"]
    };
    assert!(!redraws(&mut explorer, "2 * samples"));
    assert!(redraws(explorer.act(json!({ "type": "metric", "name": "f" })), "3 * samples"));
    assert!(!redraws(explorer.act(json!({ "type": "metric", "name": "samples" })), "samples"));
    let column = explorer.shown()["columns"][0]["key"].clone();
    assert_eq!(column["metric"], "f");
    explorer.act(json!({ "type": "patchFlame", "patch": { "colourBy": column } }));
    assert!(redraws(&mut explorer, "4 * samples"));
    explorer.act(json!({ "type": "patchFlame", "patch": { "colourBy": null } }));
    assert!(redraws(explorer.act(json!({ "type": "search", "text": "*[f > 1]" })), "5 * samples"));
}
