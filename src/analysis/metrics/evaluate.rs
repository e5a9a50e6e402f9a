//! A metric's numbers, whatever its content: stored, empty, unavailable or a formula over others.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::model::formula::Operand;
use crate::model::{Content, Measure, Metric, Scope};

/// Where stored values are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Row,
    WholeProgram,
}

/// `count` numbers, one per row or one per rank. `read` gives that many of a stored metric.
pub fn evaluate(
    metrics: &[Metric],
    measure: Measure,
    count: usize,
    read: &mut dyn FnMut(Measure, Place) -> Result<Vec<f64>>,
) -> Result<Vec<f64>> {
    Evaluation {
        metrics,
        count,
        read,
        inputs: FxHashMap::default(),
    }
    .compute(measure, Place::Row)
}

struct Evaluation<'a> {
    metrics: &'a [Metric],
    count: usize,
    read: &'a mut dyn FnMut(Measure, Place) -> Result<Vec<f64>>,
    /// Formulas share inputs, and each is read once.
    inputs: FxHashMap<(Measure, Place), Rc<Vec<f64>>>,
}

impl Evaluation<'_> {
    fn compute(&mut self, measure: Measure, place: Place) -> Result<Vec<f64>> {
        let expression = match (&self.metrics[measure.metric.index()].content, measure.scope) {
            (Content::Stored, _) => return (self.read)(measure, place),
            (Content::Empty, _) => return Ok(vec![0.0; self.count]),
            (
                Content::Formula {
                    inclusive: Some(expression),
                    ..
                },
                Scope::Inclusive,
            )
            | (
                Content::Formula {
                    exclusive: Some(expression),
                    ..
                },
                Scope::Exclusive,
            ) => expression,
            (Content::Formula { .. } | Content::Unavailable(_), _) => {
                return Ok(vec![f64::NAN; self.count]);
            }
        };
        let mut inputs = Vec::new();
        for operand in expression.operands() {
            let input = match operand {
                Operand::Row(metric) => self.input(
                    Measure {
                        metric,
                        scope: measure.scope,
                    },
                    place,
                )?,
                Operand::RowIn(metric, scope) => self.input(Measure { metric, scope }, place)?,
                Operand::Total(metric) => {
                    self.input(Measure::inclusive(metric), Place::WholeProgram)?
                }
            };
            inputs.push((operand, input));
        }
        let at = |index: usize, operand| {
            inputs
                .iter()
                .find(|input| input.0 == operand)
                .map_or(f64::NAN, |input| input.1[index])
        };
        Ok((0..self.count)
            .map(|index| expression.evaluate(&|operand| at(index, operand)))
            .collect())
    }

    fn input(&mut self, measure: Measure, place: Place) -> Result<Rc<Vec<f64>>> {
        if let Some(input) = self.inputs.get(&(measure, place)) {
            return Ok(input.clone());
        }
        let input = Rc::new(self.compute(measure, place)?);
        self.inputs.insert((measure, place), input.clone());
        Ok(input)
    }
}
