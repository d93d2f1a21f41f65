//! For the fuzzers in `fuzz/` and the mutation tests, and no part of the library. A target feeds
//! any bytes to one parser, and then does with the result what a user would.

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use serde_json::{from_value, json};

use crate::api::{Fit, Indexes, Inputs, Session, first_screen};
use crate::explorer::{Explorer, Overview, ViewState};
use crate::formats::discover;
use crate::formats::index::{self, Decoder, Encoder, preview};
use crate::query::Work;
use crate::storage::Task;
use crate::{Experiment, ExportFormat, InputFile, ReportFormat, ReportOptions, View};

pub struct Target {
    pub name: String,
    pub seeds: Vec<Vec<u8>>,
    pub run: Box<Run>,
}

pub type Run = dyn Fn(&[u8]);

/// Paths and contents.
type Files = Vec<(String, Vec<u8>)>;

fn seeds_in(folder: &str) -> Files {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/seeds").join(folder);
    if path.is_file() {
        return vec![(folder.to_owned(), std::fs::read(path).expect("a seed can be read"))];
    }
    let names = path.read_dir().expect("the seeds can be listed").flatten();
    let mut files: Files = names
        .flat_map(|entry| {
            seeds_in(format!("{folder}/{}", entry.file_name().display()).trim_start_matches('/'))
        })
        .collect();
    files.sort();
    files
}

fn inputs(files: &Files) -> Vec<InputFile> {
    files.iter().map(|(path, bytes)| InputFile::new(path, false, bytes.clone())).collect()
}

/// One for each file among the seeds, and two for indexes.
pub fn targets() -> Vec<Target> {
    let database = Experiment::open(inputs(&seeds_in("v4"))).expect("the seed opens");
    let target = |(path, seed): (String, Vec<u8>)| {
        let (kind, database) =
            (path.split('/').next().unwrap_or_default().to_owned(), database.clone());
        let (name, files) = (
            path.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "-"),
            seeds_in(&kind),
        );
        let run = move |bytes: &[u8]| {
            let (text, options) =
                (String::from_utf8_lossy(bytes).into_owned(), ReportOptions::default());
            match &*kind {
                "formula" => report(&database, ReportOptions { derive: vec![text], ..options }),
                "formulas" => report(&database, ReportOptions { formulas: Some(text), ..options }),
                "pattern" => report(&database, ReportOptions { query: Some(text), ..options }),
                "sources" => follow_link(
                    &database,
                    json!({ "setup": { "sources": text } }).to_string().as_bytes(),
                ),
                "link" => follow_link(&database, bytes),
                _ => {
                    let changed = files.iter().map(|(own, seed)| {
                        (own.clone(), if *own == path { bytes } else { seed }.to_vec())
                    });
                    let changed = inputs(&changed.collect());
                    if kind == "v4" {
                        drop(Task::new(first_screen(changed.clone())).finish());
                    }
                    Experiment::open(changed).into_iter().for_each(explore)
                }
            }
        };
        Target { name, seeds: vec![seed], run: Box::new(run) }
    };
    seeds_in("").into_iter().map(target).chain(index_targets(&database)).collect()
}

/// A checksum guards each section, so their decoders get their bytes directly.
fn index_targets(database: &Experiment) -> [Target; 2] {
    let files = seeds_in("v4");
    let with_index = move |bytes: &[u8]| {
        let indexes = Indexes {
            files: vec![InputFile::from_bytes("v4/meta.db.index", bytes.into())],
            previews: false,
        };
        let loaded = Task::new(Inputs::load(inputs(&files), indexes)).finish();
        explore(Experiment::of(loaded.expect("the database itself is sound"), &[]));
    };
    let (input, mut trace) = (database.inputs.list[0].clone(), Encoder::default());
    index::write_coarse_trace(
        [5, 90],
        &[vec![crate::profile::IDLE, crate::profile::NodeId(3)]],
        &mut trace,
    );
    let seeds = vec![preview::write(&input.profile, &[&input.profile.metrics[0]]).0, trace.0];
    let database = database.clone();
    let decode = move |bytes: &[u8]| {
        drop(index::read_coarse_trace(&mut Decoder(bytes), 9));
        drop(index::read_statistics(&mut Decoder(bytes), 2));
        // Millions of sources are no fault, but slow.
        if let Some(profile) = preview::read(&mut Decoder(bytes))
            .ok()
            .filter(|profile| profile.sources.list.len() < 99)
        {
            let mut inputs = database.inputs.clone();
            inputs.list =
                [crate::analysis::Input { profile: Arc::new(profile), ..input.clone() }].into();
            Session::new(inputs).into_iter().for_each(|mut session| look(&mut session));
        }
    };
    [
        Target {
            name: "index-file".to_owned(),
            seeds: vec![index_of(inputs(&seeds_in("v4")))],
            run: Box::new(with_index),
        },
        Target { name: "index-section".to_owned(), seeds, run: Box::new(decode) },
    ]
}

pub fn index_of(files: Vec<InputFile>) -> Vec<u8> {
    let write = async move {
        let mut bytes = Vec::new();
        crate::api::write_index(&discover(files).await?.profiles[0], &mut bytes)
            .await
            .map(|()| bytes)
    };
    Task::new(write).finish().expect("the profile is sound")
}

fn report(experiment: &Experiment, options: ReportOptions) {
    drop(experiment.report(
        &ReportOptions { format: ReportFormat::Json, stats: true, ..options },
        &mut std::io::sink(),
    ));
}

fn follow_link(experiment: &Experiment, json: &[u8]) {
    drop(ViewState::decode(&String::from_utf8_lossy(json), &experiment.inputs.list));
    let Ok(state) = serde_json::from_slice::<ViewState>(json) else { return };
    let mut session = Session::new(experiment.inputs.clone()).expect("the seed opens");
    if session.restore(Some(&state.encode()), Fit::Exact).is_ok() {
        settle(&mut session);
        draw(&mut session);
    }
}

fn settle(session: &mut Session) {
    while session.work().is_ok_and(|work| work != Work::Idle) {}
}

fn look(session: &mut Session) {
    session.screen();
    let Explorer { view, panes, .. } = &mut session.explorer;
    drop((Overview::new(&view.query), panes.table.lines(view, 0, 20)));
    panes.flame.picture(
        view,
        from_value(json!({ "width": 200, "firstLevel": 0, "levelCount": 20 }))
            .expect("it is a request"),
    );
}

fn draw(session: &mut Session) {
    for _ in 0..2 {
        look(session);
        let Explorer { view, panes, .. } = &mut session.explorer;
        panes.trace.picture(
            view,
            &from_value(json!({ "width": 30, "height": 4, "isPointing": false }))
                .expect("it is a request"),
        );
        drop((panes.sources.plot(view), panes.graph.call_graph(view)));
        settle(session);
    }
}

fn explore(experiment: Experiment) {
    for view in [View::TopDown, View::BottomUp, View::Flat] {
        report(
            &experiment,
            ReportOptions { view: Some(view), depth: Some(4), ..ReportOptions::default() },
        );
    }
    for format in [ExportFormat::Xml, ExportFormat::Svg] {
        drop(experiment.export(format, &ReportOptions::default(), &mut std::io::sink()));
    }
    if let Ok(mut session) = Session::new(experiment.inputs.clone()) {
        session.findings(Default::default());
        settle(&mut session);
        let found = session.found().into_iter().flat_map(|found| &found.list);
        found.take(3).for_each(|finding| drop(session.finding_state(finding)));
    }
    let state = json!({ "settings": { "pane": "trace", "sources_pane": true } });
    follow_link(&experiment, state.to_string().as_bytes());
    follow_link(&experiment, json!({ "setup": { "excerpt": { "to": 9 } } }).to_string().as_bytes());
}
