//! Finds the source file that a path in a profile stands for.
//!
//! Such a path is only ever compared with those of files that the user opened, and is never opened
//! itself.

use super::InputFile;

/// The components of `path`, without `.`, and with each `..` applied. A `..` that would lead above
/// the start is dropped.
fn steps_of(path: &str) -> Vec<&str> {
    let mut steps = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            step => steps.push(step),
        }
    }
    steps
}

/// Where in its folder a database keeps its copy of a source file. hpcprof rewrites the paths of
/// the files that it copies.
pub fn copy_path(path: &str) -> Option<String> {
    let steps = steps_of(path);
    (!path.starts_with('/') && steps.len() > 1 && steps[0] == "src").then(|| steps.join("/"))
}

/// Finds a database's own copy of a source file. `copies` are its files under `src/`, each with its
/// path from there on.
pub fn find_copy<'a>(copies: &'a [(String, InputFile)], path: &str) -> Option<&'a InputFile> {
    let whole = steps_of(path).join("/");
    let is_it = |inner: &str| inner == whole || inner.strip_prefix("src/") == Some(&whole);
    copies.iter().find(|copy| is_it(&copy.0)).map(|copy| &copy.1)
}

/// The file whose path ends most like `path`, and how many others do so just as well.
pub fn find_by_suffix<'a>(files: &'a [InputFile], path: &str) -> Option<(&'a InputFile, usize)> {
    let wanted = steps_of(path);
    let namesakes = files.iter().filter(|file| Some(&file.name()) == wanted.last());
    let agreement = |file: &InputFile| {
        file.path()
            .rsplit('/')
            .zip(wanted.iter().rev())
            .take_while(|(own, wanted)| own == *wanted)
            .count()
    };
    let best = namesakes.clone().map(agreement).max()?;
    let equals = namesakes.filter(|file| agreement(file) == best);
    let others = equals.clone().count() - 1;
    Some((equals.min_by_key(|file| (file.path().len(), file.path()))?, others))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_suffix_wins() {
        let paths =
            ["app/util.h", "app/mesh/util.h", "app/io/util.h", "app/xmesh/util.h", "app/main.c"];
        let files = paths.map(|path| InputFile::from_bytes(path, Vec::new()));
        let found = |path| find_by_suffix(&files, path).map(|(file, others)| (file.path(), others));
        assert_eq!(found("/home/x/build/../mesh/./util.h"), Some(("app/mesh/util.h", 0)));
        assert_eq!(found("C:\\x\\io\\util.h"), Some(("app/io/util.h", 0)));
        assert_eq!(found("/usr/include/util.h"), Some(("app/util.h", 3)));
        assert_eq!([found("/x/domain.c"), found(""), found("main.c/..")], [None; 3]);
    }

    #[test]
    fn a_copy_lies_under_src_whatever_the_path_says() {
        assert_eq!(copy_path("./src/a/../b/c.c").as_deref(), Some("src/b/c.c"));
        for path in [
            "src/../../secret",
            "src/..\\..\\secret",
            "/src/a.c",
            "src",
            "../etc/passwd",
            "//host/src/a",
        ] {
            assert_eq!(copy_path(path), None, "{path}");
        }
    }
}
