//! A parsed formula, and its evaluation.

use serde::{Deserialize, Serialize};

use super::operator::Operator;
use crate::model::{MetricId, Scope};

/// A metric's value, as an input to a formula.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    /// At this row, in the scope that is being computed.
    Row(MetricId),
    /// At this row, in a fixed scope.
    RowIn(MetricId, Scope),
    /// For the whole program.
    Total(MetricId),
}

impl Operand {
    pub fn metric(self) -> MetricId {
        match self {
            Self::Row(metric) | Self::RowIn(metric, _) | Self::Total(metric) => metric,
        }
    }
}

/// Evaluation recurses, so whoever builds one must bound its depth and refuse formulas that refer to each other in
/// a circle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expression {
    Number(f64),
    Operand(Operand),
    Apply(Operator, Vec<Expression>),
}

impl Expression {
    /// NaN where an input is unknown or the result is undefined, as after a division by zero.
    pub fn evaluate(&self, value_of: &impl Fn(Operand) -> f64) -> f64 {
        let value = match self {
            Self::Number(number) => *number,
            Self::Operand(operand) => value_of(*operand),
            Self::Apply(operator, arguments) => {
                operator.apply(arguments.iter().map(|argument| argument.evaluate(value_of)))
            }
        };
        if value.is_finite() { value } else { f64::NAN }
    }

    /// Each distinct input, in order of first use.
    pub fn operands(&self) -> Vec<Operand> {
        let mut found = Vec::new();
        let mut pending = vec![self];
        while let Some(expression) = pending.pop() {
            match expression {
                Self::Operand(operand) if !found.contains(operand) => found.push(*operand),
                Self::Apply(_, arguments) => pending.extend(arguments.iter().rev()),
                _ => {}
            }
        }
        found
    }
}
