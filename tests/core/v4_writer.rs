//! Assembles small version 4 databases. The ids of sums differ from those of the threads' values,
//! and records are longer than today's, as a later minor version may have them.

use callscope::InputFile;

use crate::support::file;

pub struct Context {
    id: u32,
    relation: u8,
    lexical_type: u8,
    name: &'static str,
    line: u32,
    children: Vec<Context>,
}

pub fn call(id: u32, name: &'static str, children: Vec<Context>) -> Context {
    Context { id, relation: 1, lexical_type: 0, name, line: 0, children }
}

pub fn inlined(id: u32, name: &'static str, children: Vec<Context>) -> Context {
    Context { relation: 2, ..call(id, name, children) }
}

pub fn in_loop(id: u32, line: u32, children: Vec<Context>) -> Context {
    Context { id, relation: 0, lexical_type: 1, name: "", line, children }
}

pub fn line(id: u32, line: u32, children: Vec<Context>) -> Context {
    Context { lexical_type: 2, ..in_loop(id, line, children) }
}

/// Context id, `execution` and `function`, by ascending id. The entry point has id 1.
pub type Values = Vec<(u32, f64, f64)>;

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn start(format: &str, sections: usize) -> Self {
        let mut bytes = Self([b"HPCTOOLKIT", format.as_bytes(), &[4, 9]].concat());
        bytes.words(&vec![0; 2 * sections]);
        bytes
    }

    fn here(&self) -> u64 {
        self.0.len() as u64
    }

    fn words(&mut self, words: &[u64]) -> u64 {
        let at = self.here();
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        at
    }

    fn string(&mut self, text: &str) -> u64 {
        let at = self.here();
        self.0.extend(text.bytes().chain([0]));
        at
    }

    fn patch(&mut self, at: u64, words: &[u64]) {
        let bytes = words.iter().flat_map(|word| word.to_le_bytes());
        self.0.splice(at as usize..at as usize + 8 * words.len(), bytes);
    }

    /// `write` fills the section, and returns the words of its header.
    fn section(&mut self, index: u64, write: impl FnOnce(&mut Self) -> Vec<u64>) {
        let start = self.words(&[0; 4]);
        let header = write(self);
        self.patch(start, &header);
        self.patch(16 + 16 * index, &[self.here() - start, start]);
    }

    /// Returns the size and the place of the array.
    fn contexts(
        &mut self,
        contexts: &[Context],
        function: &dyn Fn(&str) -> u64,
        file: u64,
    ) -> [u64; 2] {
        let children: Vec<_> =
            contexts.iter().map(|c| self.contexts(&c.children, function, file)).collect();
        let start = self.here();
        for (context, [size, at]) in contexts.iter().zip(children) {
            let (flags, flex) = match context.name {
                "" => (2, [file, context.line.into()]),
                name => (1, [function(name), 0]),
            };
            let kind = u32::from_le_bytes([flags, context.relation, context.lexical_type, 2]);
            self.words(&[
                size,
                at,
                u64::from(context.id) | u64::from(kind) << 32,
                0,
                flex[0],
                flex[1],
            ]);
        }
        [self.here() - start, start]
    }

    fn block(&mut self, values: &Values, [execution, function]: [u16; 2]) -> [u64; 4] {
        let start = self.here();
        for &(_, inclusive, exclusive) in values {
            for (id, value) in [(execution, inclusive), (function, exclusive)] {
                self.0.extend(id.to_le_bytes().into_iter().chain(value.to_le_bytes()));
            }
        }
        let index = self.here();
        for (first, &(id, ..)) in (0u64..).step_by(2).zip(values) {
            self.0.extend(id.to_le_bytes().into_iter().chain(first.to_le_bytes()));
        }
        [2 * values.len() as u64, start, values.len() as u64, index]
    }
}

fn names(contexts: &[Context]) -> Vec<&'static str> {
    contexts.iter().flat_map(|c| [vec![c.name], names(&c.children)].concat()).collect()
}

pub fn meta_db(tree: &[Context]) -> Vec<u8> {
    let mut db = Bytes::start("meta", 8);
    db.section(0, |db| vec![db.string("assembled"), db.string("")]);
    db.section(1, |db| {
        let kinds = ["SUMMARY", "NODE", "RANK", "THREAD"].map(|kind| db.string(kind));
        vec![db.words(&kinds), 4]
    });
    db.section(2, |db| {
        let [name, identity, square, execution, function] =
            ["TIME (sec)", "$$", "($$^2)", "execution", "function"].map(|text| db.string(text));
        let scopes = db.words(&[execution, 2, function, 3]);
        let instances = db.words(&[scopes, 0, scopes + 16, 1]);
        let sums = db.words(&[
            scopes,
            identity,
            1 << 16,
            scopes + 16,
            identity,
            2 << 16,
            scopes,
            square,
            0,
        ]);
        let metric = db.words(&[name, instances, sums, 2 | 3 << 16, 0]);
        vec![metric, u64::from_le_bytes([1, 0, 0, 0, 40, 16, 24, 0]), scopes, 2 | 16 << 16]
    });
    let names = names(tree);
    let mut strings = Vec::new();
    db.section(4, |db| {
        strings.extend(
            ["main thread", "/bin/app", "src/a.c"].iter().chain(&names).map(|s| db.string(s)),
        );
        vec![]
    });
    let [mut module, mut file, mut functions] = [0; 3];
    for (index, table, path) in [(5, &mut module, strings[1]), (6, &mut file, strings[2])] {
        db.section(index, |db| {
            *table = db.words(&[0, path]);
            vec![*table, 1 | 16 << 32]
        });
    }
    db.section(7, |db| {
        let records = strings[3..].iter().flat_map(|&name| [name, module, 0, file, 1, 0]);
        functions = db.words(&Vec::from_iter(records));
        vec![functions, names.len() as u64 | 48 << 32]
    });
    db.section(3, |db| {
        let function =
            |name: &str| functions + 48 * names.iter().position(|n| *n == name).unwrap() as u64;
        let [size, at] = db.contexts(tree, &function, file);
        vec![db.words(&[size, at, 1 | 1 << 32, strings[0]]), 1 | 32 << 16]
    });
    [db.0, b"_meta.db".to_vec()].concat()
}

/// Each of `ranks` is one thread's values.
pub fn profile_db(summary: &Values, ranks: &[Values]) -> Vec<u8> {
    let mut db = Bytes::start("prof", 2);
    let mut records = [db.block(summary, [1, 2]).as_slice(), &[0, 1, 0]].concat();
    let blocks: Vec<_> = ranks.iter().map(|values| db.block(values, [0, 1])).collect();
    db.section(1, |db| {
        for (rank, block) in (0..).zip(blocks) {
            let tuple = db.words(&[2, 2 | rank << 32, rank, 3, 0]);
            records.extend(block.into_iter().chain([tuple, 0, 0]));
        }
        vec![]
    });
    db.section(0, |db| vec![db.words(&records), (1 + ranks.len() as u64) | 56 << 32]);
    [db.0, b"_prof.db".to_vec()].concat()
}

pub fn database(meta: &[u8], profile: &[u8]) -> Vec<InputFile> {
    vec![file("db/meta.db", meta), file("db/profile.db", profile)]
}
