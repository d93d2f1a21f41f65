//! Decides which of several inputs' line numbers stand for the same place.

/// An input, and a line of it. Line 0 is unknown.
pub type InputLine = (u32, i64);

/// Gives each line a class, and lines of one class match. Neither the classes nor their order
/// depend on the inputs' order.
///
/// Equal lines match. With `by_order`, for inputs whose source may have been edited, so do the
/// first, second and so on of the lines that are left; and if all inputs have equally many lines,
/// the order alone counts, since a shift can move one line onto another's number.
pub fn align(input_lines: &[InputLine], by_order: bool) -> Vec<i64> {
    if !by_order || input_lines.iter().all(|input_line| input_line.1 == input_lines[0].1) {
        return input_lines.iter().map(|input_line| input_line.1).collect();
    }
    let mut distinct = input_lines.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let by_input: Vec<_> = distinct.chunk_by(|a, b| a.0 == b.0).collect();
    let are_equally_many = by_input.iter().all(|lines| lines.len() == by_input[0].len());
    let mut lines: Vec<_> = distinct.iter().map(|input_line| input_line.1).collect();
    lines.sort_unstable();
    let is_shared =
        |line: i64| lines.get(lines.partition_point(|&other| other < line) + 1) == Some(&line);

    let classes = by_input.iter().flat_map(|input_lines| {
        let mut ordinal = i64::MIN;
        input_lines.iter().map(move |&(_, line)| {
            if !are_equally_many && is_shared(line) {
                return line;
            }
            ordinal += 1;
            ordinal
        })
    });
    let classes: Vec<_> = classes.collect();
    input_lines
        .iter()
        .map(|input_line| classes[distinct.partition_point(|other| other < input_line)])
        .collect()
}
