use super::labels::Template;
use super::names::names_apart;
use super::rank_names::named_ranks;

fn ranks(paths: &str) -> Vec<Option<u64>> {
    let paths: Vec<_> = paths.split(' ').collect();
    named_ranks(&paths).into_iter().map(|named| Some(named?.rank)).collect()
}

#[test]
fn ranks_are_read_from_names_and_folders() {
    for paths in [
        "a/rank0.perf a/rank3.perf",
        "perf.data.0.txt perf.data.3.txt",
        "r00/out.folded r03/out.folded",
        "np4/app_Rank-0000.prof np4/app_Rank-0003.prof",
        "r1/mpirank0.4711.perf r1/mpirank3.4799.perf",
        "0.folded 3.folded",
        "run2/prof_0.json run2/prof_3.json",
        "größe/rank0/é.perf größe/rank3/é.perf",
    ] {
        assert_eq!(ranks(paths), [Some(0), Some(3)], "{paths}");
    }
    assert_eq!(ranks("np1/out.0.txt np2/out.0.txt np2/out.1.txt"), [Some(0), Some(0), Some(1)]);
}

#[test]
fn other_numbers_are_no_ranks() {
    for paths in [
        "run0.perf run1.perf",
        "run-0.perf run-1.perf",
        "np1.folded np2.folded",
        "ranks4.perf 8ranks.perf",
        "r4711/out.folded r4712/out.folded",
        "callgrind.out.4711 callgrind.out.4712",
        "app-1.0.folded app-1.1.folded",
        "mesh-0.folded mesh-100.folded",
        "0/out.folded 1/out.folded",
        "rank99999999999999999999.perf rank.perf",
    ] {
        assert_eq!(ranks(paths), [None, None], "{paths}");
    }
}

#[test]
fn names_keep_what_tells_paths_apart() {
    for (paths, names) in [
        (["/x/a.folded", "/y/b.folded"], ["a.folded", "b.folded"]),
        (["/x/before/out/p", "/x/after/out/p"], ["before", "after"]),
        (["/x/np4", "/./x/np4"], ["np4", "np4 #2"]),
        (["p", "added/p"], ["p", "added/p"]),
    ] {
        assert_eq!(names_apart(&paths), names);
    }
    assert_eq!(names_apart(&["s/a/np2", "s/a/np4", "s/b/np2"]), ["a/np2", "a/np4", "b/np2"]);
}

#[test]
fn a_template_fits_whole_names_at_the_end() {
    let labels = |template: &str, path: &str| {
        let found = Template::parse(template).unwrap().unwrap().apply(path)?;
        let labels = found.labels.iter().map(|(name, value)| format!("{name}={value}"));
        Some((Vec::from_iter(labels).join(" "), found.rank.map(|rank| rank.0)))
    };
    let study = "np{ranks}/run{repeat}/rank{rank}.perf";
    assert_eq!(
        labels(study, "/s/np4/runB/rank03.perf"),
        Some(("ranks=4 repeat=B".into(), Some(3)))
    );
    assert_eq!(labels(study, "/s/before-np4/run1/rank0.perf"), None);
    assert_eq!(labels(study, "/s/np4/run1/rank0xperf"), None);
    assert_eq!(labels("*np{ranks}/*.gz", "a-np16/out"), Some(("ranks=16".into(), None)));
    assert_eq!(labels("{a}/{a}.(1)", "x/x.(1)"), Some(("a=x".into(), None)));
    assert_eq!(labels("{a}/{a}", "x/y"), None);
    for faulty in ["np{ranks", "ranks}", "{}", "{a/b}", "*.perf"] {
        assert!(Template::parse(faulty).is_err(), "{faulty}");
    }
}
