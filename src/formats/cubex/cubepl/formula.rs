//! What is left of a script: a formula that is evaluated on other metrics' values, a whole list at a time.

use crate::error::Result;
use crate::formats::cubex::computed::Computed;
use crate::model::formula::{Expression, Operand, Operator};
use crate::model::{ContextId, Measure, MetricId, RankId, Scope, Values};
use crate::progress::Progress;

/// A difference below this share of the whole is rounding, not cost.
const RESIDUE: f64 = 1e-12;

pub struct Formula {
    pub expression: Expression,
    operands: Vec<Operand>,
    /// It is a weighted sum of metrics that add up, so it can be evaluated on their sums.
    pub is_linear: bool,
}

impl Formula {
    pub fn new(expression: Expression, adds_up: &dyn Fn(MetricId) -> bool) -> Self {
        Self {
            operands: expression.operands(),
            is_linear: is_linear(&expression, adds_up),
            expression,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.expression == Expression::Number(0.0)
    }

    pub fn has_fixed_scope(&self) -> bool {
        let is_fixed = |operand: &Operand| matches!(operand, Operand::RowIn(..));
        self.operands.iter().any(is_fixed)
    }

    /// What it reads when it is evaluated in this scope.
    pub fn measures(&self, scope: Scope) -> impl Iterator<Item = Measure> {
        self.operands
            .iter()
            .map(move |&operand| measure_of(operand, scope))
    }

    /// `count` values. `read` gives that many of an operand.
    pub fn evaluate(
        &self,
        scope: Scope,
        count: usize,
        read: impl Fn(Measure) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let inputs: Vec<Vec<f64>> = self.measures(scope).map(read).collect::<Result<_>>()?;
        let value = |index: usize| {
            self.value(scope, |measure| {
                let position = self.measures(scope).position(|known| known == measure);
                position.map_or(f64::NAN, |position| inputs[position][index])
            })
        };
        Ok((0..count).map(value).collect())
    }

    pub fn value(&self, scope: Scope, value_of: impl Fn(Measure) -> f64) -> f64 {
        let of_operand = |operand| value_of(measure_of(operand, scope));
        let value = self.expression.evaluate(&of_operand);
        if let Expression::Apply(Operator::Subtract, terms) = &self.expression
            && let Some(whole) = terms.first()
            && value.abs() < RESIDUE * whole.evaluate(&of_operand).abs()
        {
            return 0.0;
        }
        value
    }
}

fn measure_of(operand: Operand, scope: Scope) -> Measure {
    let metric = operand.metric();
    match operand {
        Operand::RowIn(_, scope) => Measure { metric, scope },
        Operand::Row(_) | Operand::Total(_) => Measure { metric, scope },
    }
}

/// Constant parts are single numbers, since the interpreter has computed them.
fn is_linear(expression: &Expression, adds_up: &dyn Fn(MetricId) -> bool) -> bool {
    match expression {
        Expression::Number(number) => *number == 0.0,
        Expression::Operand(operand) => adds_up(operand.metric()),
        Expression::Apply(operator, terms) => match (operator, &terms[..]) {
            (Operator::Add | Operator::Subtract, _) => {
                terms.iter().all(|term| is_linear(term, adds_up))
            }
            (Operator::Multiply, [Expression::Number(_), term])
            | (Operator::Multiply | Operator::Divide, [term, Expression::Number(_)]) => {
                is_linear(term, adds_up)
            }
            _ => false,
        },
    }
}

/// A `POSTDERIVED` metric: its formula is evaluated on the sums of the cell that is shown.
pub struct PostDerived {
    pub formula: Formula,
    pub contexts: usize,
    pub locations: usize,
}

impl Computed for PostDerived {
    fn column(
        &self,
        report: &dyn Values,
        scope: Scope,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.formula.evaluate(scope, self.contexts, |measure| {
            report.column(measure, ranks, progress)
        })
    }

    fn series(
        &self,
        report: &dyn Values,
        scope: Scope,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.formula.evaluate(scope, self.locations, |measure| {
            report.series(measure, contexts, progress)
        })
    }
}
