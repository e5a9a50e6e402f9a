//! Whether a formula's values add up over rows, as those of `16 * cycles - flops` do and those of a ratio do not.

use rustc_hash::FxHashMap;

use crate::model::formula::{Expression, Operand, Operator};
use crate::model::{Content, Metric, MetricId};

/// How a value depends on its row.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dependence {
    Constant,
    /// A weighted sum of metrics that add up.
    Linear,
    Other,
}

/// Whether the metric's value of a row is the sum of those of its parts.
pub fn adds_up(metrics: &[Metric], metric: MetricId) -> bool {
    Judge {
        metrics,
        known: FxHashMap::default(),
    }
    .metric(metric)
        == Dependence::Linear
}

struct Judge<'a> {
    metrics: &'a [Metric],
    /// Formulas share inputs, and each is judged once.
    known: FxHashMap<MetricId, Dependence>,
}

impl Judge<'_> {
    fn metric(&mut self, id: MetricId) -> Dependence {
        if let Some(&known) = self.known.get(&id) {
            return known;
        }
        let metric = &self.metrics[id.index()];
        let found = match &metric.content {
            Content::Formula {
                inclusive: Some(expression),
                exclusive,
            } if exclusive.as_ref() == Some(expression) => self.expression(expression),
            _ if metric.is_additive() => Dependence::Linear,
            _ => Dependence::Other,
        };
        self.known.insert(id, found);
        found
    }

    fn expression(&mut self, expression: &Expression) -> Dependence {
        let (operator, arguments) = match expression {
            Expression::Number(_) | Expression::Operand(Operand::Total(_)) => {
                return Dependence::Constant;
            }
            Expression::Operand(Operand::Row(metric)) => return self.metric(*metric),
            Expression::Operand(Operand::RowIn(..)) => return Dependence::Other,
            Expression::Apply(operator, arguments) => (operator, arguments),
        };
        let found: Vec<Dependence> = arguments
            .iter()
            .map(|argument| self.expression(argument))
            .collect();
        let linear = found
            .iter()
            .filter(|&&argument| argument == Dependence::Linear)
            .count();
        match operator {
            _ if found.contains(&Dependence::Other) => Dependence::Other,
            _ if linear == 0 => Dependence::Constant,
            Operator::Add | Operator::Subtract | Operator::Mean if linear == found.len() => {
                Dependence::Linear
            }
            Operator::Multiply if linear == 1 => Dependence::Linear,
            Operator::Divide if linear == 1 && found[0] == Dependence::Linear => Dependence::Linear,
            _ => Dependence::Other,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::metrics::SharedMetrics;
    use crate::analysis::metrics::formulas::{Formula, add_formulas};
    use crate::model::fixture::experiment;

    fn formula_adds_up(text: &str) -> bool {
        let mut runs = [experiment("main 1")];
        let formulas = [("twice", "2 * time"), ("judged", text)].map(|(name, text)| Formula {
            name: name.into(),
            text: text.into(),
        });
        let mut shared = SharedMetrics::pair(&[&runs[0]], &[]).unwrap();
        add_formulas(&formulas, &mut shared, &mut runs).unwrap();
        adds_up(&runs[0].metrics, MetricId(2))
    }

    #[test]
    fn only_weighted_sums_add_up() {
        for text in [
            "16 * time - twice",
            "100 * time / @time",
            "-avg(time, twice) * sqrt(2)",
        ] {
            assert!(formula_adds_up(text), "{text}");
        }
        for text in [
            "time + 1",
            "time / twice",
            "1 / time",
            "time * twice",
            "max(time, twice)",
            "3",
        ] {
            assert!(!formula_adds_up(text), "{text}");
        }
    }
}
