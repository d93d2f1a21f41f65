//! Shortens a function's name, giving up its least telling parts first.

/// Names are cut to this many letters, which is far more than fits on any screen.
const LONGEST_NAME: usize = 4096;
const LONGEST_IN_SENTENCE: usize = 28;

/// Ever shorter spellings, the whole name first.
pub fn spellings(name: &str) -> Vec<String> {
    let whole: String = name.chars().take(LONGEST_NAME).collect();
    if !whole.contains(['<', '(', '[', ':']) {
        return vec![whole];
    }
    let outer_templates = collapse(&whole, TEMPLATE, 2);
    let no_templates = collapse(&whole, TEMPLATE, 1);
    let no_arguments = collapse(&no_templates, ARGUMENTS, 1);
    let no_module = without_module(&no_arguments).to_owned();
    let bare = no_module.replace("<…>", "").replace("(…) const", "").replace("(…)", "");
    let last_two = last_parts(&bare, 2).map_or(bare.clone(), |parts| format!("…::{parts}"));
    let last = last_parts(&bare, 1).unwrap_or(&bare).to_owned();
    let mut all =
        vec![whole, outer_templates, no_templates, no_arguments, no_module, bare, last_two, last];
    all.dedup();
    all
}

/// For where text can't be measured: the longest spelling of no more than `most` letters.
pub fn shortened(name: &str, most: usize) -> String {
    let all = spellings(name);
    all.iter().find(|text| text.chars().count() <= most).cloned().unwrap_or_else(|| {
        all[all.len() - 1].chars().take(most.saturating_sub(1)).chain(['…']).collect()
    })
}

/// As a finding spells it: a long name goes without its arguments, template arguments and module.
pub fn in_sentence(name: &str) -> String {
    if name.len() <= LONGEST_IN_SENTENCE {
        return name.to_owned();
    }
    // GCC names a parallel region after the function around it. Only the clone suffix tells them
    // apart, so it is kept.
    let (name, mut depth) = (name.replace(" [clone .", "."), 0);
    let outside = name.char_indices().filter(|&(at, letter)| {
        depth += i32::from(at > 0 && "(<[".contains(letter) && !name[..at].ends_with('.'));
        let is_outside = depth == 0 && letter != ']';
        depth -= i32::from(depth > 0 && ")>]".contains(letter));
        is_outside
    });
    String::from_iter(outside.map(|pair| pair.1).take(3 * LONGEST_IN_SENTENCE)).trim().to_owned()
}

const TEMPLATE: [char; 2] = ['<', '>'];
const ARGUMENTS: [char; 2] = ['(', ')'];

/// Replaces by `…` what stands in brackets that are nested `level` deep. A bracket counts only right
/// after a name, which spares `<gpu kernel>`, `(anonymous namespace)` and `operator<`.
fn collapse(name: &str, [opener, closer]: [char; 2], level: usize) -> String {
    let follows_name = |before: &str| {
        let is_operator = before.ends_with("operator") || before.ends_with("operator<");
        before.ends_with(|c: char| c != ':' && !c.is_whitespace())
            && !(opener == '<' && is_operator)
    };
    let (mut result, mut depth) = (String::new(), 0);
    for (index, c) in name.char_indices() {
        if c == opener && (depth > 0 || follows_name(&result)) {
            depth += 1;
            if depth == level {
                result.push(opener);
                result.extend((!name[index + 1..].starts_with(closer)).then_some('…'));
            }
        } else if c == closer && depth > 0 && !name[..index].ends_with('-') {
            depth -= 1;
        }
        if depth < level {
            result.push(c);
        }
    }
    if depth == 0 { result } else { name.to_owned() }
}

/// HPCToolkit ends a name with its module: `MPI_Wait [libmpi.so]`.
fn without_module(name: &str) -> &str {
    let split = name.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
    split.filter(|(_, module)| !module.is_empty() && !module.contains(']')).map_or(name, |s| s.0)
}

/// The last `count` parts of `a::b::c`, if more come before them.
fn last_parts(name: &str, count: usize) -> Option<&str> {
    let (start, _) = name.rmatch_indices("::").nth(count - 1)?;
    let parts = &name[start + "::".len()..];
    parts.split("::").all(|part| !part.is_empty() && !part.contains(':')).then_some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_go_first_and_the_function_s_own_name_last() {
        let name = "amrex::Mesh<std::pair<int, int>>::refine(int, double) const [app]";
        let expected = [
            name,
            "amrex::Mesh<std::pair<…>>::refine(int, double) const [app]",
            "amrex::Mesh<…>::refine(int, double) const [app]",
            "amrex::Mesh<…>::refine(…) const [app]",
            "amrex::Mesh<…>::refine(…) const",
            "amrex::Mesh::refine",
            "…::Mesh::refine",
            "refine",
        ];
        assert_eq!(spellings(name), expected);
    }

    #[test]
    fn brackets_that_follow_no_name_stay() {
        for name in ["<gpu kernel>", "operator<<", "operator->", "f()", "unbalanced<(", "größe"] {
            assert_eq!(spellings(name), [name]);
        }
        assert_eq!(spellings("(anonymous namespace)::f"), ["(anonymous namespace)::f", "f"]);
    }

    #[test]
    fn a_name_is_cut_only_when_no_spelling_fits() {
        assert_eq!(shortened("solver::größe(int)", 16), "solver::größe(…)");
        assert_eq!(shortened("solver::größe(int)", 5), "größe");
        assert_eq!(shortened("solver::größe(int)", 4), "grö…");
    }
}
