//! A parsed formula, and how it is printed.

use std::fmt;

use super::function::{FUNCTIONS, Function, OPERATORS};
use crate::language::syntax::Span;

/// The ways in which HPCToolkit names a column by a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sigil {
    /// `$n` names a column by its id.
    Here,
    /// `@n` names a column by its id, and reads it at the root.
    AtRoot,
    /// `#n` names a metric by its place in hpcrun's order, on the side of the column that is
    /// computed.
    Ordered,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A number is never negative: a minus sign is an operator.
    Number(f64),
    Name(String, Span),
    Numbered(Sigil, u32, Span),
    Call(Function, Vec<Expression>, Span),
    /// Operators that bind alike, from left to right. A long sum thus nests nothing.
    Chain(Box<Expression>, Vec<(Function, Expression)>),
}

const NEGATION: usize = OPERATORS.len();
const POWER: usize = NEGATION + 1;
const OPERAND: usize = POWER + 1;

pub fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | ':' | '.')
}

pub(super) fn starts_word(c: char) -> bool {
    c.is_alphabetic() || c == '_'
}

/// A metric's name as it is written in a formula: in braces, unless it is a plain word.
pub fn spelled(name: &str) -> String {
    if name.starts_with(starts_word) && name.chars().all(is_word_character) {
        return name.to_owned();
    }
    format!("{{{}}}", name.replace('\\', "\\\\").replace('}', "\\}"))
}

/// How tightly an operator binds, and how it is written.
fn operator(function: Function) -> (usize, &'static str) {
    let mut all = (0..)
        .zip(OPERATORS)
        .flat_map(|(level, of_level)| of_level.iter().map(move |pair| (level, pair)));
    all.find(|(_, pair)| pair.1 == function).map_or((0, "?"), |(level, pair)| (level, pair.0))
}

impl Expression {
    /// Visits the names and numbered columns from left to right, and may replace them.
    pub fn for_each_reference<E>(
        &mut self,
        visit: &mut dyn FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::Number(_) => Ok(()),
            Self::Name(..) | Self::Numbered(..) => visit(self),
            Self::Call(_, arguments, _) => {
                arguments.iter_mut().try_for_each(|argument| argument.for_each_reference(visit))
            }
            Self::Chain(first, rest) => {
                first.for_each_reference(visit)?;
                rest.iter_mut().try_for_each(|(_, operand)| operand.for_each_reference(visit))
            }
        }
    }

    fn binding(&self) -> usize {
        match self {
            Self::Chain(_, rest) => rest.first().map_or(0, |step| operator(step.0).0),
            Self::Call(Function::Negate, ..) => NEGATION,
            Self::Call(Function::Power, ..) => POWER,
            _ => OPERAND,
        }
    }

    /// Writes the expression, in parentheses if it binds less tightly than `least`.
    fn write_within(&self, least: usize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.binding() < least { write!(f, "({self})") } else { write!(f, "{self}") }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) if *value != 0.0 && !(1e-4..1e7).contains(value) => {
                write!(f, "{value:e}")
            }
            Self::Number(value) => write!(f, "{value}"),
            Self::Name(name, _) => f.write_str(&spelled(name)),
            Self::Numbered(sigil, number, _) => {
                write!(f, "{}{number}", ["$", "@", "#"][*sigil as usize])
            }
            Self::Call(Function::Negate, operands, _) => {
                f.write_str("-")?;
                operands[0].write_within(NEGATION, f)
            }
            Self::Call(Function::Power, operands, _) => {
                operands[0].write_within(OPERAND, f)?;
                f.write_str(" ^ ")?;
                operands[1].write_within(NEGATION, f)
            }
            Self::Call(function, arguments, _) => {
                let entry = FUNCTIONS.iter().find(|entry| entry.function == *function);
                write!(f, "{}(", entry.map_or("?", |entry| entry.name))?;
                for (index, argument) in arguments.iter().enumerate() {
                    write!(f, "{}{argument}", if index > 0 { ", " } else { "" })?;
                }
                f.write_str(")")
            }
            Self::Chain(first, rest) => {
                first.write_within(self.binding() + 1, f)?;
                rest.iter().try_for_each(|(function, operand)| {
                    write!(f, " {} ", operator(*function).1)?;
                    operand.write_within(self.binding() + 1, f)
                })
            }
        }
    }
}
