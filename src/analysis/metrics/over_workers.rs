//! How a metric's value for a whole run depends on the run's number of workers.

use rustc_hash::FxHashMap;

use super::linear::adds_up;
use super::shared::SharedMetric;
use crate::model::formula::{Expression, Operator};
use crate::model::{Combine, Content, Experiment, Metric, MetricId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OverWorkers {
    /// The sum of the workers' values, as of time.
    Sum,
    /// One worker's value, as of a maximum over ranks.
    Extreme,
    /// Neither, as of instructions per cycle. It is never divided or multiplied by the workers.
    Ratio,
}

impl OverWorkers {
    /// As the first run that has the metric defines it.
    pub fn in_runs<'a>(runs: impl Iterator<Item = &'a Experiment>, shared: &SharedMetric) -> Self {
        let first = runs
            .zip(&shared.runs)
            .find_map(|(run, own)| Some((run, (*own)?.id)));
        first.map_or(Self::Sum, |(run, id)| Self::of(&run.metrics, id))
    }

    fn of(metrics: &[Metric], id: MetricId) -> Self {
        if matches!(metrics[id.index()].content, Content::Formula { .. }) && !adds_up(metrics, id) {
            return Self::Ratio;
        }
        match metric_powers(metrics, id, &mut FxHashMap::default()) {
            Some(Powers {
                sums: 1,
                extremes: 0,
            }) => Self::Sum,
            Some(Powers {
                sums: 0,
                extremes: 1,
            }) => Self::Extreme,
            _ => Self::Ratio,
        }
    }
}

/// The powers to which a value holds sums and extremes over workers. In `time / @time` they cancel.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Powers {
    sums: i32,
    extremes: i32,
}

/// Formulas share inputs, and each is looked at once.
type Known = FxHashMap<MetricId, Option<Powers>>;

/// `None` where the value has no such powers.
fn metric_powers(metrics: &[Metric], id: MetricId, known: &mut Known) -> Option<Powers> {
    if let Some(&powers) = known.get(&id) {
        return powers;
    }
    let metric = &metrics[id.index()];
    let powers = match (&metric.content, metric.over_ranks) {
        (Content::Formula { inclusive, .. }, _) => {
            expression_powers(metrics, inclusive.as_ref()?, known)
        }
        (_, Combine::Sum) => Some(Powers {
            sums: 1,
            extremes: 0,
        }),
        (_, Combine::Min | Combine::Max) => Some(Powers {
            sums: 0,
            extremes: 1,
        }),
        (_, Combine::Never) => None,
    };
    known.insert(id, powers);
    powers
}

fn expression_powers(
    metrics: &[Metric],
    expression: &Expression,
    known: &mut Known,
) -> Option<Powers> {
    let (operator, arguments) = match expression {
        Expression::Number(_) => return Some(Powers::default()),
        Expression::Operand(operand) => return metric_powers(metrics, operand.metric(), known),
        Expression::Apply(operator, arguments) => (operator, arguments),
    };
    let mut powers = expression_powers(
        metrics,
        arguments.first().unwrap_or(&Expression::Number(0.0)),
        known,
    )?;
    for argument in arguments.iter().skip(1) {
        let next = expression_powers(metrics, argument, known)?;
        let sign = match operator {
            Operator::Multiply => 1,
            Operator::Divide => -1,
            _ if next == powers => 0,
            _ => return None,
        };
        powers.sums = powers.sums.checked_add(next.sums.checked_mul(sign)?)?;
        powers.extremes = powers
            .extremes
            .checked_add(next.extremes.checked_mul(sign)?)?;
    }
    Some(powers)
}
