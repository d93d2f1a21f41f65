use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::function::OPERATORS;
use super::*;
use crate::language::syntax::Span;

fn expression() -> impl Strategy<Value = Expression> {
    let leaf = prop_oneof![
        any::<f64>()
            .prop_filter("finite", |x| x.is_finite())
            .prop_map(|x| Expression::Number(x.abs())),
        (0..1000u32).prop_map(|n| Expression::Number(f64::from(n) / 8.0)),
        "[a-cé_:.0-9 {}\\\\()$-]{0,6}|sum|e5"
            .prop_map(|name| Expression::Name(name, Span::default())),
        (prop::sample::select(vec![Sigil::Here, Sigil::AtRoot, Sigil::Ordered]), any::<u32>())
            .prop_map(|(sigil, number)| Expression::Numbered(sigil, number, Span::default())),
    ];
    leaf.prop_recursive(5, 40, 4, |inner| {
        let operands = prop::collection::vec((any::<prop::sample::Index>(), inner), 4);
        (0..FUNCTIONS.len() + 20, operands, 1..4usize).prop_map(|(choice, mut operands, count)| {
            if let Some(entry) = FUNCTIONS.get(choice) {
                let arguments = operands
                    .into_iter()
                    .map(|pair| pair.1)
                    .take(count.clamp(entry.arity.0, entry.arity.1));
                return Expression::Call(entry.function, arguments.collect(), Span::default());
            }
            let first = operands.remove(0).1;
            match choice % 5 {
                3 => Expression::Call(Function::Negate, vec![first], Span::default()),
                4 => Expression::Call(
                    Function::Power,
                    vec![first, operands.remove(0).1],
                    Span::default(),
                ),
                level => {
                    let rest = operands
                        .into_iter()
                        .map(|(pick, operand)| (pick.get(OPERATORS[level]).1, operand));
                    Expression::Chain(
                        Box::new(first),
                        rest.take(if level == 0 { 1 } else { count }).collect(),
                    )
                }
            }
        })
    })
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_printed_parses_to_the_same(expression in expression()) {
        let text = expression.to_string();
        prop_assert_eq!(parse(&text).map_err(|fault| fault.to_string()), Ok(expression), "{}", text);
    }

    #[test]
    fn a_fault_lies_within_the_text(text in "[a-eé0-9 {}()+*^<=!$@,.\\\\-]{0,14}") {
        if let Err(fault) = parse(&text) {
            prop_assert!(fault.column >= 1 && fault.column + fault.length <= text.chars().count() + 1, "{}", fault);
        }
    }
}

/// The expected texts are those of C's `printf`.
#[test]
fn formats_are_those_of_printf() {
    for (format, value, expected) in [
        ("%6.2f %%", 12.345_6, "12.35 %"),
        ("%.2e", 1234.5678, "1.23e+03"),
        ("%.1E", 0.000_012, "1.2e-05"),
        ("%f", 1.5, "1.500000"),
        ("x%+.0fy", 7.0, "x+7y"),
        ("%g", 1234567.0, "1.23457e+06"),
        ("%.3g", 0.25, "0.25"),
        ("%d", 100.0, "100"),
    ] {
        assert_eq!(NumberFormat::parse(format).unwrap().apply(value), expected);
    }
    assert!(
        ["", "%s", "%f %f", "%.999f", "%", "%é"]
            .iter()
            .all(|text| NumberFormat::parse(text).is_none())
    );
}
