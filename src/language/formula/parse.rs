//! From text to an [`Expression`]: `100 * {GKER (sec)} / total(max(cycles, $2))`.

use super::expression::{Expression, Sigil, is_word_character, starts_word};
use super::function::{FUNCTIONS, Function, OPERATORS};
use crate::language::syntax::{Cursor, Fault, Span, nearest};

type Parsed = Result<Expression, Fault>;

pub fn parse(text: &str) -> Parsed {
    let mut cursor = Cursor::new(text)?;
    let expression = chain(&mut cursor, 0)?;
    match cursor.rest() {
        "" => Ok(expression),
        rest if rest.starts_with('=') => {
            Err(cursor.expected("An operator").suggesting(Some("==".into())))
        }
        _ => Err(cursor.expected("An operator")),
    }
}

/// Parses a formula up to a comparison, for the conditions in patterns.
pub fn parse_sum(cursor: &mut Cursor<'_>) -> Parsed {
    chain(cursor, 1)
}

fn chain(cursor: &mut Cursor<'_>, level: usize) -> Parsed {
    let Some(operators) = OPERATORS.get(level) else { return signed(cursor) };
    let (first, mut rest) = (chain(cursor, level + 1)?, Vec::new());
    while let Some(&(spelling, function)) =
        operators.iter().find(|operator| cursor.takes(operator.0))
    {
        if level == 0 && !rest.is_empty() {
            let message = "Comparisons can't follow each other. Multiply them: (a < b) * (b < c).";
            return Err(cursor.fault_since(cursor.position - spelling.len(), message));
        }
        rest.push((function, chain(cursor, level + 1)?));
    }
    Ok(if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) })
}

/// As in mathematics, `-2^2` is -4, and `2^3^2` is 512.
fn signed(cursor: &mut Cursor<'_>) -> Parsed {
    cursor.descend()?;
    let call = |function, operands| Expression::Call(function, operands, Span::default());
    let expression = if cursor.takes("-") {
        call(Function::Negate, vec![signed(cursor)?])
    } else {
        let base = operand(cursor)?;
        if cursor.takes("^") { call(Function::Power, vec![base, signed(cursor)?]) } else { base }
    };
    cursor.ascend();
    Ok(expression)
}

fn operand(cursor: &mut Cursor<'_>) -> Parsed {
    let (start, rest) = (cursor.start(), cursor.rest());
    let sigils = [("$", Sigil::Here), ("@", Sigil::AtRoot), ("#", Sigil::Ordered)];
    if cursor.takes("(") {
        let inner = chain(cursor, 0)?;
        if cursor.takes(")") { Ok(inner) } else { Err(cursor.expected("A closing )")) }
    } else if cursor.takes("{") {
        let pieces = cursor.enclosed('}')?.split("\\\\").map(|piece| piece.replace("\\}", "}"));
        Ok(Expression::Name(Vec::from_iter(pieces).join("\\"), cursor.since(start)))
    } else if let Some((_, sigil)) = sigils.into_iter().find(|sigil| cursor.takes(sigil.0)) {
        let number = cursor.take_while(&|c| c.is_ascii_digit()).parse();
        let number = number
            .map_err(|_| cursor.fault_since(start, "A column's number should follow, as in $2."))?;
        Ok(Expression::Numbered(sigil, number, cursor.since(start)))
    } else if rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        number(cursor, start)
    } else if rest.starts_with(starts_word) {
        let (word, span) = (cursor.take_while(&is_word_character), cursor.since(start));
        if cursor.takes("(") {
            call(cursor, word, span)
        } else {
            Ok(Expression::Name(word.to_owned(), span))
        }
    } else {
        Err(cursor.expected("A number, a metric or a function"))
    }
}

fn number(cursor: &mut Cursor<'_>, start: usize) -> Parsed {
    let digits = cursor.take_while(&is_word_character);
    if digits.ends_with(['e', 'E']) && cursor.text[cursor.position..].starts_with(['+', '-']) {
        cursor.position += 1;
        cursor.take_while(&is_word_character);
    }
    let text = &cursor.text[start..cursor.position];
    let value = text.parse().ok().filter(|value: &f64| value.is_finite());
    value
        .map(Expression::Number)
        .ok_or_else(|| cursor.fault_since(start, format!("{text} is no number.")))
}

fn call(cursor: &mut Cursor<'_>, name: &str, span: Span) -> Parsed {
    let Some(entry) = FUNCTIONS.iter().find(|entry| entry.name == name) else {
        let meant = nearest(name, FUNCTIONS.iter().map(|entry| entry.name));
        let fault = Fault::at(cursor.text, &span, format!("There is no function {name}."));
        return Err(fault.suggesting(meant.map(str::to_owned)));
    };
    let mut arguments = Vec::new();
    while !cursor.takes(")") {
        if !arguments.is_empty() && !cursor.takes(",") {
            return Err(cursor.expected("A comma or a closing )"));
        }
        arguments.push(chain(cursor, 0)?);
    }
    let wanted = match entry.arity {
        (least, most) if (least..=most).contains(&arguments.len()) => {
            return Ok(Expression::Call(entry.function, arguments, span));
        }
        (1, 1) => "one argument".to_owned(),
        (_, usize::MAX) => "at least one argument".to_owned(),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} or {most} arguments"),
    };
    Err(Fault::at(cursor.text, &span, format!("{name} takes {wanted}, not {}.", arguments.len())))
}
