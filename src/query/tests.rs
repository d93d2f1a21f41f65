use std::sync::Arc;

use super::*;
use crate::analysis::{MergedProfile, Operation, Setup, Transform};
use crate::api::Session;
use crate::profile::Side;
use crate::profile::statistics::Statistic;
use crate::views::{RowId, Shape};
use crate::{Experiment, InputFile};

/// Two sources, in which `work` takes 2 and 6 samples.
fn pooled() -> Query {
    let files = [("a", "main;work 2\nmain 1\n"), ("b", "main;work 6\nmain 3\n")];
    let files = files.map(|(name, stacks)| InputFile::from_bytes(name, stacks.into()));
    let mut session = Session::new(Experiment::open(files.into()).unwrap().inputs).unwrap();
    session.configure(serde_json::from_str(r#"{ "mode": "pool" }"#).unwrap());
    while session.work().unwrap() != Work::Idle {}
    Query::new(session.explorer.view.query.merged().clone())
}

fn maximum(query: &Query, side: Side) -> ColumnEvaluator<'_> {
    let key = ColumnKey::new("samples", side, Measure::Of(Statistic::Max));
    ColumnEvaluator::new(query, &query.rows(Shape::TopDown), &key).unwrap()
}

/// The maxima of `main`, inclusive and exclusive, as far as the cache has them.
fn cached(query: &Query) -> [Option<f64>; 2] {
    Side::BOTH.map(|side| maximum(query, side).value(&query.rows(Shape::TopDown).get(), RowId(1)))
}

fn read(reader: &mut SourceReader, query: &Query, sides: &[Side]) {
    let needs = sides.iter().flat_map(|&side| maximum(query, side).needs(&Wanted::AllRows));
    let (needs, mut failures) = (Vec::from_iter(needs), ReadFailures::default());
    while reader.step(query, &needs, &mut failures) != Work::Idle {}
}

#[test]
fn statistics_stay_after_their_use_while_they_fit() {
    let (query, mut reader) = (pooled(), SourceReader::default());
    assert_eq!(cached(&query), [None, None]);
    read(&mut reader, &query, &[Side::Inclusive]);
    read(&mut reader, &query, &[Side::Exclusive]);
    read(&mut reader, &query, &[]);
    assert_eq!(cached(&query), [Some(9.0), Some(3.0)]);
}

#[test]
fn past_the_limit_the_statistics_that_were_used_longest_ago_go() {
    let (query, mut reader) = (pooled(), SourceReader::default());
    read(&mut reader, &query, &[Side::Inclusive]);
    let of_one = query.statistics().byte_size();
    read(&mut reader, &query, &[Side::Exclusive]);
    read(&mut reader, &query, &[Side::Inclusive]);
    query.statistics().set_byte_limit(of_one);
    read(&mut reader, &query, &[]);
    assert_eq!(cached(&query), [Some(9.0), None]);
    assert_eq!(query.statistics().byte_size(), of_one);
}

#[test]
fn statistics_in_use_stay_even_past_the_limit() {
    let (query, mut reader) = (pooled(), SourceReader::default());
    query.statistics().set_byte_limit(0);
    read(&mut reader, &query, &Side::BOTH);
    assert_eq!(cached(&query), [Some(9.0), Some(3.0)]);
    read(&mut reader, &query, &[]);
    assert_eq!(query.statistics().byte_size(), 0);
}

#[test]
fn a_query_that_the_reader_has_left_is_held_to_its_limit() {
    let (first, second, mut reader) = (pooled(), pooled(), SourceReader::default());
    first.statistics().set_byte_limit(0);
    read(&mut reader, &first, &Side::BOTH);
    read(&mut reader, &second, &Side::BOTH);
    assert_eq!([cached(&first), cached(&second)], [[None, None], [Some(9.0), Some(3.0)]]);
}

#[test]
fn the_store_keeps_what_is_in_use_and_as_much_else_as_fits() {
    let base = pooled();
    let hiding = |name: &str| {
        let step =
            Transform { operation: Operation::Hide, pattern: name.into(), ..Transform::default() };
        let merged: MergedProfile = base.merged().transformed(&step);
        (Setup { transforms: vec![step], ..Setup::default() }, Query::new(Arc::new(merged)))
    };
    let (first, second) = (hiding("work"), hiding("main"));
    for (limit, for_first) in [(first.1.byte_size(), &first.1), (first.1.byte_size() - 1, &base)] {
        let mut store = QueryStore::with_byte_limit(limit);
        store.insert(&Setup::default(), &base);
        store.insert(&first.0, &first.1);
        store.insert(&second.0, &second.1);
        let nearest = |setup: &Setup| store.nearest(setup).map(Query::generation);
        assert_eq!(nearest(&second.0), Some(second.1.generation()));
        assert_eq!(nearest(&first.0), Some(for_first.generation()));
        assert_eq!(nearest(&Setup { counts_idle: true, ..Setup::default() }), None);
    }
}
