//! The operators and functions of formulas.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    /// With one argument, its negative.
    Subtract,
    Multiply,
    Divide,
    Power,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    If,
    Mean,
    Min,
    Max,
    Deviation,
    Abs,
    Ceil,
    Floor,
    Round,
    Sign,
    Sqrt,
    Exp,
    Factorial,
    Choose,
    Ln,
    Log2,
    /// To base 10, or to the second argument.
    Log,
    Euler,
}

const ANY: RangeInclusive<usize> = 1..=usize::MAX;

impl Operator {
    /// The name, meaning and argument count of each function that a formula can call.
    pub const FUNCTIONS: [(&str, Self, RangeInclusive<usize>); 21] = [
        ("sum", Self::Add, ANY),
        ("avg", Self::Mean, ANY),
        ("min", Self::Min, ANY),
        ("max", Self::Max, ANY),
        ("stdev", Self::Deviation, ANY),
        ("abs", Self::Abs, 1..=1),
        ("ceil", Self::Ceil, 1..=1),
        ("floor", Self::Floor, 1..=1),
        ("round", Self::Round, 1..=1),
        ("sign", Self::Sign, 1..=1),
        ("sqrt", Self::Sqrt, 1..=1),
        ("exp", Self::Exp, 1..=1),
        ("fact", Self::Factorial, 1..=1),
        ("ln", Self::Ln, 1..=1),
        ("lg", Self::Log2, 1..=1),
        ("log", Self::Log, 1..=2),
        ("pow", Self::Power, 2..=2),
        ("mod", Self::Remainder, 2..=2),
        ("choose", Self::Choose, 2..=2),
        ("e", Self::Euler, 0..=0),
        ("if", Self::If, 3..=3),
    ];

    /// A missing argument is unknown. Only `If` can have a value in spite of an unknown argument.
    pub fn apply(self, mut arguments: impl ExactSizeIterator<Item = f64>) -> f64 {
        let count = arguments.len();
        let first = arguments.next().unwrap_or(f64::NAN);
        let mut next = || arguments.next().unwrap_or(f64::NAN);
        match self {
            Self::Add => arguments.fold(first, |a, b| a + b),
            Self::Subtract if count == 1 => -first,
            Self::Subtract => arguments.fold(first, |a, b| a - b),
            Self::Multiply => arguments.fold(first, |a, b| a * b),
            Self::Divide => arguments.fold(first, |a, b| a / b),
            Self::Power => if_both_known(first, next(), f64::powf),
            Self::Remainder => first % next(),
            Self::Equal => if_both_known(first, next(), |a, b| (a == b).into()),
            Self::NotEqual => if_both_known(first, next(), |a, b| (a != b).into()),
            Self::Less => if_both_known(first, next(), |a, b| (a < b).into()),
            Self::LessOrEqual => if_both_known(first, next(), |a, b| (a <= b).into()),
            Self::Greater => if_both_known(first, next(), |a, b| (a > b).into()),
            Self::GreaterOrEqual => if_both_known(first, next(), |a, b| (a >= b).into()),
            Self::If if first.is_nan() => f64::NAN,
            Self::If => arguments.nth(usize::from(first == 0.0)).unwrap_or(f64::NAN),
            Self::Mean => arguments.fold(first, |a, b| a + b) / count as f64,
            Self::Min => arguments.fold(first, |a, b| if_both_known(a, b, f64::min)),
            Self::Max => arguments.fold(first, |a, b| if_both_known(a, b, f64::max)),
            Self::Deviation => {
                deviation(&std::iter::once(first).chain(arguments).collect::<Vec<_>>())
            }
            Self::Abs => first.abs(),
            Self::Ceil => first.ceil(),
            Self::Floor => first.floor(),
            Self::Round => first.round(),
            Self::Sign if first == 0.0 => 0.0,
            Self::Sign => first.signum(),
            Self::Sqrt => first.sqrt(),
            Self::Exp => first.exp(),
            Self::Factorial => factorial(first),
            Self::Choose => choose(first, next()),
            Self::Ln => first.ln(),
            Self::Log2 => first.log2(),
            Self::Log if count == 1 => first.log10(),
            Self::Log => first.log(next()),
            Self::Euler => std::f64::consts::E,
        }
    }
}

/// For operations that would otherwise turn an unknown into a number.
fn if_both_known(a: f64, b: f64, operation: impl Fn(f64, f64) -> f64) -> f64 {
    if a.is_nan() || b.is_nan() {
        f64::NAN
    } else {
        operation(a, b)
    }
}

fn deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values
        .iter()
        .map(|value| (value - mean).powi(2))
        .sum::<f64>()
        / count)
        .sqrt()
}

fn factorial(n: f64) -> f64 {
    const LARGEST_FINITE: f64 = 170.0;
    if (0.0..=LARGEST_FINITE).contains(&n) {
        (1..=n as u32).map(f64::from).product()
    } else {
        f64::NAN
    }
}

fn choose(n: f64, r: f64) -> f64 {
    const MOST_FINITE_FACTORS: f64 = 1024.0;
    let n = n.trunc();
    let r = r.trunc();
    let factors = if_both_known(r, n - r, f64::min);
    if !(0.0..=MOST_FINITE_FACTORS).contains(&factors) {
        return f64::NAN;
    }
    (1..=factors as u32)
        .map(f64::from)
        .fold(1.0, |product, k| product * (n - factors + k) / k)
        .round()
}
