//! Reads the lines of a callgrind file into a call graph.

use rustc_hash::FxHashMap;

use crate::formats::support::call_graph::CallGraph;
use crate::formats::support::lines::number;
use crate::formats::support::samples::Samples;
use crate::profile::{Kind, Labels, NameId, make_unique};

const LABELS: [&[u8]; 5] = [b"cmd:", b"creator:", b"pid:", b"thread:", b"desc:"];

/// The file numbers the names of each of these kinds separately.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Function,
    File,
    Module,
}

#[derive(Default)]
pub struct Reader {
    pub samples: Samples,
    pub graph: CallGraph,
    /// For each of the graph's functions, whether it is a deeper level of a recursion.
    pub is_deeper: Vec<bool>,
    names: FxHashMap<(Table, u64), NameId>,
    /// The graph's functions by name, file and module. Here `f'2`, a deeper level of the recursion
    /// of `f`, is a function of its own.
    functions: FxHashMap<[NameId; 3], usize>,
    /// The metric of each cost column.
    columns: Vec<usize>,
    pub metric_count: usize,
    /// A buffer for one line's costs, by metric.
    costs: Vec<f64>,
    /// How many position columns there are. `line_column` is the one with the line, and `line` its
    /// last value.
    position_count: Option<usize>,
    line_column: Option<usize>,
    line: u64,
    module: NameId,
    file: NameId,
    /// The file of the current line. It differs from `file` within inlined code.
    line_file: NameId,
    function: Option<usize>,
    /// The name, file and module of the next callee, as far as they were given.
    callee: [Option<NameId>; 3],
    /// The function that the next cost line is a call of.
    pub call: Option<usize>,
    call_count: f64,
    pub title: Option<String>,
    pub labels: Labels,
    /// The first word of the program that wrote the file, such as `callgrind`.
    pub creator: String,
    /// The first event's value in the lines `summary:` and `totals:`, over all parts of the file.
    pub summary: Option<f64>,
    pub totals: Option<f64>,
}

fn whole_number(text: &[u8]) -> Option<u64> {
    text.strip_prefix(b"0x").map_or_else(
        || number(text),
        |digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok(),
    )
}

/// A cost can be negative, as Xdebug's memory is.
fn cost(text: &[u8]) -> Option<f64> {
    whole_number(text)
        .map(|whole| whole as f64)
        .or_else(|| number(text).filter(|own: &f64| own.is_finite()))
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

impl Reader {
    /// Reads a name, which is written `(12) name` the first time, and `(12)` afterwards.
    fn name(&mut self, table: Table, text: &[u8]) -> Option<NameId> {
        let text = text.trim_ascii();
        let numbered = text.strip_prefix(b"(").and_then(|rest| {
            let closer = rest.iter().position(|&byte| byte == b')')?;
            Some((number::<u64>(&rest[..closer])?, rest[closer + 1..].trim_ascii()))
        });
        let mut intern = |name: &[u8]| {
            if name == b"???" && table != Table::Function {
                NameId::NONE
            } else {
                self.samples.name(name)
            }
        };
        match numbered {
            None => Some(intern(text)),
            Some((id, [])) => self.names.get(&(table, id)).copied(),
            Some((id, name)) => {
                Some(*self.names.entry((table, id)).insert_entry(intern(name)).get())
            }
        }
    }

    fn function(&mut self, key @ [name, file, module]: [NameId; 3]) -> usize {
        *self.functions.entry(key).or_insert_with(|| {
            let whole = self.samples.tree.scopes.name(name).to_owned();
            let plain = whole
                .rsplit_once('\'')
                .filter(|(_, level)| level.parse::<u32>().is_ok())
                .map_or(&*whole, |pair| pair.0);
            self.is_deeper.push(plain.len() < whole.len());
            let name = self.samples.name(plain.as_bytes());
            self.graph.functions.push(self.samples.scope(Kind::Function, [name, file, module], 0));
            self.graph.functions.len() - 1
        })
    }

    /// Reads one line of the file. Returns `None` if it is malformed.
    pub fn take(&mut self, line: &[u8]) -> Option<()> {
        if matches!(line.first(), None | Some(b'#')) {
            return Some(());
        } else if matches!(line[0], b'0'..=b'9' | b'+' | b'-' | b'*') {
            return self.take_costs(line);
        }
        let (key, value) =
            line.split_at(line.iter().position(|&byte| byte == b'=' || byte == b':')? + 1);
        if LABELS.contains(&key) {
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            self.labels.push((text(&key[..key.len() - 1]), text(value)));
        }
        match key {
            b"ob=" => self.module = self.name(Table::Module, value)?,
            b"fl=" => [self.file, self.line_file] = [self.name(Table::File, value)?; 2],
            b"fi=" | b"fe=" => self.line_file = self.name(Table::File, value)?,
            b"fn=" => {
                // If the name is damaged, its costs must not go to the function before.
                self.function = None;
                let name = self.name(Table::Function, value)?;
                (self.function, self.line_file) =
                    (Some(self.function([name, self.file, self.module])), self.file);
            }
            b"cfn=" => self.callee[0] = self.name(Table::Function, value),
            b"cfi=" | b"cfl=" => self.callee[1] = Some(self.name(Table::File, value)?),
            b"cob=" => self.callee[2] = Some(self.name(Table::Module, value)?),
            b"calls=" => {
                let [name, file, module] = self.callee;
                let known = name.unwrap_or_else(|| self.samples.name(b"???"));
                (self.call, self.callee) = (
                    Some(self.function([
                        known,
                        file.unwrap_or(self.line_file),
                        module.unwrap_or(self.module),
                    ])),
                    [name, None, None],
                );
                self.call_count = words(value).next().and_then(whole_number).unwrap_or(0) as f64;
                name?;
            }
            b"jfi=" => drop(self.name(Table::File, value)?),
            b"jfn=" => drop(self.name(Table::Function, value)?),
            b"positions:" => {
                (self.position_count, self.line_column) =
                    (Some(words(value).count()), words(value).position(|word| word == b"line"))
            }
            b"events:" => {
                let mut names: Vec<_> =
                    words(value).map(|name| String::from_utf8_lossy(name).into_owned()).collect();
                make_unique(&mut names);
                self.columns = names.iter().map(|name| self.samples.metric(name, None)).collect();
                self.metric_count = self
                    .columns
                    .iter()
                    .fold(self.metric_count, |count, &metric| count.max(metric + 1));
            }
            b"cmd:" => self.title = Some(String::from_utf8_lossy(value.trim_ascii()).into_owned()),
            b"creator:" => {
                let name =
                    value.trim_ascii().split(|letter| !letter.is_ascii_alphabetic()).next()?;
                self.creator = String::from_utf8_lossy(name).into_owned();
            }
            b"desc:" if value.starts_with(b" I1 cache: ") && self.creator.is_empty() => {
                self.creator = "cachegrind".to_owned();
            }
            b"summary:" => {
                *self.summary.get_or_insert(0.0) += words(value).next().map_or(Some(0.0), cost)?
            }
            b"totals:" => *self.totals.get_or_insert(0.0) += words(value).next().and_then(cost)?,
            b"jump=" | b"jcnd=" | b"rec=" => {}
            _ if key.ends_with(b":") && key[..key.len() - 1].iter().all(u8::is_ascii_lowercase) => {
            }
            _ => return None,
        }
        Some(())
    }

    fn take_costs(&mut self, text: &[u8]) -> Option<()> {
        let (mut words, callee) = (words(text), self.call.take());
        let line_column = if self.position_count.is_none() { Some(0) } else { self.line_column };
        for column in 0..self.position_count.unwrap_or(1) {
            let earlier = if Some(column) == line_column { self.line } else { 0 };
            let position = match words.next()? {
                b"*" => earlier,
                [b'+', step @ ..] => earlier.wrapping_add(whole_number(step)?),
                [b'-', step @ ..] => earlier.wrapping_sub(whole_number(step)?),
                position => whole_number(position)?,
            };
            self.line = if Some(column) == line_column { position } else { self.line };
        }
        self.costs.clear();
        self.costs.resize(self.metric_count, 0.0);
        for (column, word) in words.enumerate() {
            self.costs[*self.columns.get(column)?] = cost(word)?;
        }
        let line = u32::try_from(self.line).ok().filter(|&line| line > 0);
        let line = line.map(|line| {
            self.samples.scope(Kind::Line, [NameId::NONE, self.line_file, self.module], line)
        });
        let site = (self.function?, line, callee);
        self.graph.add(site, &self.costs);
        self.graph.count(site, callee.map_or(0.0, |_| self.call_count));
        Some(())
    }
}
