//! Numbers and names in the command's messages.

/// Escapes control characters but the line feed, so that text from a profile can't command the terminal.
pub fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.split('\n').map(crate::output::printable_message)).join("\n")
}

/// Quotes `text`, so that a POSIX shell takes it as one word and runs nothing in it.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_./-@:".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// `1 file` or `2,000 files`.
pub fn counted(count: usize, noun: &str) -> String {
    crate::query::counted(count, &format!("{noun}{}", if count == 1 { "" } else { "s" }))
}

/// With three digits at most, as in `26.2 MB`.
pub fn size_in_words(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["B", "kB", "MB", "GB", "TB"];
    let step = 10u64.pow(bytes.max(1).ilog10().saturating_sub(2));
    let rounded = bytes.saturating_add(step / 2) / step * step;
    let power = (rounded.max(1).ilog(1000) as usize).min(UNITS.len() - 1);
    format!("{} {}", rounded as f64 / 1000f64.powi(power as i32), UNITS[power])
}
