//! Keeps text from a profile from becoming a command, a formula or markup.

/// Control characters become escapes, so that a name can't command a terminal or break a line.
pub fn printable(text: &str) -> String {
    let escape =
        |c: char| if c.is_control() { c.escape_default().collect() } else { String::from(c) };
    text.chars().map(escape).collect()
}

/// As [`printable`], but with `\x1b` for an escape, which is how the command writes its messages.
pub fn printable_message(text: &str) -> String {
    let escape = |c: char| if c.is_control() { format!("\\x{:02x}", c as u32) } else { c.into() };
    text.chars().map(escape).collect()
}

/// Keeps a spreadsheet from running a name as a formula.
pub fn inert_cell(text: &str) -> String {
    let quote = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("{quote}{text}")
}

/// Within quotes, Graphviz reads backslashes and HTML's entities.
pub fn dot_text(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

/// XML has no way to write most control characters, so they become spaces.
pub fn xml_text(text: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '"' => format!("&#{};", c as u32),
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => " ".to_owned(),
        _ => c.into(),
    };
    text.chars().map(escape).collect()
}

/// Within a line of Markdown. GitHub and GitLab also make links of `@name`, `#12` and addresses,
/// which a word joiner prevents and a backslash doesn't.
pub fn markdown_text(text: &str) -> String {
    let (mut escaped, text) = (String::new(), printable_message(text));
    for (position, c) in text.char_indices() {
        let (before, rest) = text.split_at(position);
        let starts_link = rest.starts_with("://") || (c == '.' && before.ends_with("www"));
        escaped.extend("\\`*_[]<>|~&$!#".contains(c).then_some('\\'));
        escaped.push(c);
        escaped.extend((starts_link || "@#!".contains(c)).then_some("&#8288;"));
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_letters_of_several_bytes() {
        assert_eq!(markdown_text("é… 🔥*www.a"), "é… 🔥\\*www.&#8288;a");
    }
}
