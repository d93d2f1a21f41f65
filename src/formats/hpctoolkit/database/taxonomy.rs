//! `metrics/default.yaml`, as HPCToolkit's `doc/METRICS.yaml` describes it.
//!
//! Its formulas are translated into ours. hpcprof writes them as `{/: [*a, *b]}`, and the
//! specification as `[*a, /, *b]`.

use super::yaml::{Document, Value};
use crate::formats::support::lines::without_byte_order_mark;
use crate::language::formula::spelled;
use crate::profile::{MetricDescriptor, Side};

/// The work is limited because, through aliases, a small file can stand for an endless tree. Real
/// files need a few thousand steps.
const MOST_STEPS: usize = 2_000_000;
const MOST_DESCRIPTORS: usize = 20_000;
const DEEPEST_NESTING: usize = 30;

type Parsed<T> = Result<T, String>;

pub fn read(bytes: &[u8]) -> Parsed<Vec<MetricDescriptor>> {
    let text = str::from_utf8(without_byte_order_mark(bytes)).map_err(|_| "it is not UTF-8")?;
    let document = Document::parse(text)?;
    let top = document.top().ok_or("it is empty")?;
    if let Some(version) = top.text_at("version").filter(|&version| version != "0") {
        return Err(format!("it has version {version}, and Callscope reads version 0"));
    }
    let mut reader = Reader { descriptors: Vec::new(), steps: 0 };
    for root in top.get("roots").ok_or("it lists no roots")?.items() {
        reader.add(root, None, 0)?;
    }
    Ok(reader.descriptors)
}

struct Reader {
    descriptors: Vec<MetricDescriptor>,
    steps: usize,
}

impl Reader {
    fn spend(&mut self, steps: usize, depth: usize) -> Parsed<()> {
        self.steps += steps;
        let is_within = self.steps < MOST_STEPS
            && self.descriptors.len() < MOST_DESCRIPTORS
            && depth < DEEPEST_NESTING;
        if is_within { Ok(()) } else { Err("it is too large, or nested too deeply".to_owned()) }
    }

    /// Adds one descriptor for each variant of `metric`. The sum goes by the plain name, and the
    /// children belong to it.
    fn add(
        &mut self,
        metric: Value<'_>,
        parent: Option<&MetricDescriptor>,
        depth: usize,
    ) -> Parsed<()> {
        let name = metric.text_at("name").ok_or("a metric has no name")?;
        let description = metric
            .text_at("description")
            .or(metric.text_at("short description"))
            .unwrap_or_default();
        let is_hidden = metric
            .text_at("visible by default")
            .is_some_and(|text| text.eq_ignore_ascii_case("false"));
        let mut main = MetricDescriptor {
            name: name.to_owned(),
            parent: parent.map(|parent| parent.name.clone()),
            description: description.trim().to_owned(),
            shown: [!is_hidden && parent.is_none_or(|parent| parent.shown != [false; 2]); 2],
            ..MetricDescriptor::default()
        };
        self.spend(1 + (name.len() + description.len()) / 16, depth)?;
        let children = || metric.get("children").into_iter().flat_map(Value::items);
        let mut others = Vec::new();
        for (title, variant) in metric.get("variants").into_iter().flat_map(Value::entries) {
            self.spend(100, depth)?;
            let suffix =
                if matches!(title, "" | "Sum") { String::new() } else { format!(":{title}") };
            let mut descriptor =
                MetricDescriptor { name: format!("{name}{suffix}"), ..main.clone() };
            descriptor.format = variant
                .text_at("format")
                .or(metric.text_at("format"))
                .unwrap_or_default()
                .to_owned();
            let names = children().filter_map(|child| child.text_at("name"));
            let mut parts = names.map(|name| spelled(&format!("{name}{suffix}")));
            let formula = variant.get("formula");
            let of_children = match formula.and_then(Value::text) {
                Some("first") => parts.next(),
                Some("sum") => Some(Vec::from_iter(parts).join(" + ")),
                _ => None,
            };
            for (side, key) in [(Side::Inclusive, "inclusive"), (Side::Exclusive, "exclusive")] {
                // `custom` differs only in leaving inner loops out, which our exclusive cost does
                // too.
                let own = formula.and_then(|formula| formula.get(key));
                let own = own.map(|own| own.get("standard").or(own.get("custom")).unwrap_or(own));
                let own = own.filter(|own| !matches!(own.text(), Some("" | "~" | "null")));
                let own = own.map(|own| self.translate(own, side, 0)).transpose();
                let own = own.map_err(|fault| format!("{}: {fault}", descriptor.name))?;
                self.spend(of_children.as_ref().map_or(0, String::len), depth)?;
                descriptor.formulas[side as usize] = own.or(of_children.clone());
            }
            if suffix.is_empty() {
                main = descriptor;
            } else {
                others.push(MetricDescriptor { shown: [false; 2], ..descriptor });
            }
        }
        self.descriptors.push(main.clone());
        children().try_for_each(|child| self.add(child, Some(&main), depth + 1))?;
        self.descriptors.append(&mut others);
        Ok(())
    }

    fn translate(&mut self, formula: Value<'_>, side: Side, depth: usize) -> Parsed<String> {
        self.spend(1, depth)?;
        let mut each = |list: Value<'_>| -> Parsed<Vec<String>> {
            list.items().map(|item| self.translate(item, side, depth + 1)).collect()
        };
        let text = if let Some(text) = formula.text() {
            text.to_owned()
        } else if formula.is_sequence() {
            format!("({})", each(formula)?.join(" "))
        } else if let Some(metric) = formula.text_at("metric") {
            input(metric, formula, side)?
        } else {
            let (function, arguments) = formula.entries().next().ok_or("a formula is empty")?;
            // A scalar may be a whole formula, such as `3+4`.
            let operands = each(arguments)?.into_iter().zip(arguments.items());
            let operands = operands
                .map(|(text, item)| if item.text().is_some() { format!("({text})") } else { text });
            call(function, &Vec::from_iter(operands))?
        };
        self.spend(text.len() / 16, depth)?;
        Ok(text)
    }
}

/// An input is a statistic over the sources. The plain sum is the metric itself.
fn input(metric: &str, input: Value<'_>, side: Side) -> Parsed<String> {
    let name = spelled(metric);
    let value = match (input.text_at("scope"), side) {
        (Some("execution"), Side::Inclusive)
        | (Some("function" | "lex_aware"), Side::Exclusive) => name,
        (Some("execution"), _) => format!("inclusive({name})"),
        (Some("function" | "lex_aware"), _) => format!("exclusive({name})"),
        // On statements, `point` equals the exclusive cost, and it exists nowhere else.
        (Some("point"), _) => format!("exclusive({name})"),
        (scope, _) => return Err(format!("the scope {} is unknown", scope.unwrap_or_default())),
    };
    let (formula, combine) =
        (input.text_at("formula").unwrap_or("$$"), input.text_at("combine").unwrap_or("sum"));
    if formula.len() * value.len() > MOST_STEPS {
        return Err("an input's formula is too long".to_owned());
    }
    // HPCToolkit leaves out the sources that have no value in a context.
    let each = formula.replace("$$", &value).replace("log(", "ln(");
    match (formula, combine) {
        ("$$", "sum") => Ok(value),
        (_, "sum") => Ok(format!("sum(if({value} != 0, {each}, 0))")),
        (_, "min" | "max") => Ok(format!("{combine}(if({value} != 0, {each}, 0 / 0))")),
        _ => Err(format!("the combination {combine} is unknown")),
    }
}

fn call(function: &str, operands: &[String]) -> Parsed<String> {
    let joined = |operator: &str| format!("({})", operands.join(&format!(" {operator} ")));
    Ok(match (function, operands) {
        ("-", [only]) => format!("(-{only})"),
        ("+" | "-" | "*" | "/" | "^", _) => joined(function),
        ("sum", _) => joined("+"),
        ("prod", _) => joined("*"),
        // With one argument, our `min` and `max` would be taken over the sources.
        ("min" | "max", [only]) => only.clone(),
        // Here the logarithm is the natural one, and in hpcviewer's own formulas it is not.
        ("log", [only]) => format!("ln({only})"),
        ("strict floor", [only]) => format!("(ceil({only}) - 1)"),
        ("strict ceil", [only]) => format!("(floor({only}) + 1)"),
        ("min" | "max" | "pow" | "sqrt" | "log" | "ln" | "floor" | "ceil", _) => {
            format!("{function}({})", operands.join(", "))
        }
        _ => return Err(format!("the function {function} is unknown")),
    })
}
