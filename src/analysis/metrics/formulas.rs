//! The user's formulas. They are read against the shared list of metrics, and evaluated in each run.

use serde::{Deserialize, Serialize};

use super::shared::{MetricInRun, SharedMetric, SharedMetrics};
use crate::error::{Error, Result};
use crate::model::formula::{Dialect, Expression, Operand, Operator, Reference, SyntaxError};
use crate::model::{Content, Experiment, Metric, MetricId, formula};

/// A formula can use earlier ones, and evaluating it recurses through them.
pub const MOST_FORMULAS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Formula {
    pub name: String,
    pub text: String,
}

pub struct ParsedFormula {
    /// Its operands are positions in the shared list.
    expression: Expression,
    /// The text with names in place of `$n` and `@n`, which mean other metrics in other experiments.
    pub portable_text: String,
}

impl ParsedFormula {
    /// As positions in the shared list.
    pub fn inputs(&self) -> Vec<MetricId> {
        self.expression
            .operands()
            .iter()
            .map(|operand| operand.metric())
            .collect()
    }
}

pub fn parse(
    text: &str,
    metrics: &SharedMetrics,
) -> std::result::Result<ParsedFormula, SyntaxError> {
    let mut portable_text = String::new();
    let mut copied = 0;
    let expression = formula::parse(text, Dialect::User, &mut |reference, span| {
        let position = match reference {
            Reference::Name(name) | Reference::TotalOf(name) => metrics
                .position(name)
                .ok_or_else(|| metrics.unknown(name).to_string())?,
            Reference::Number(number) | Reference::TotalOfNumber(number)
                if number < metrics.0.len() =>
            {
                number
            }
            Reference::Number(number) | Reference::TotalOfNumber(number) => {
                return Err(format!(
                    "there is no metric {number}: there are {}, counted from 0",
                    metrics.0.len()
                ));
            }
            Reference::Order(_) => {
                return Err("use $n for a metric at this row, or @n for its total".into());
            }
        };
        let metric = &metrics.0[position].metric;
        if let Content::Unavailable(reason) = &metric.content {
            return Err(format!("{} is unavailable: {reason}", metric.name));
        }
        let is_total = matches!(
            reference,
            Reference::TotalOf(_) | Reference::TotalOfNumber(_)
        );
        if matches!(
            reference,
            Reference::Number(_) | Reference::TotalOfNumber(_)
        ) && !metric.name.contains('"')
        {
            portable_text += &text[copied..span.start];
            portable_text += if is_total { "@" } else { "" };
            portable_text += &spelling(&metric.name);
            copied = span.end;
        }
        Ok(if is_total {
            Operand::Total(MetricId::new(position))
        } else {
            Operand::Row(MetricId::new(position))
        })
    })?;
    Ok(ParsedFormula {
        expression,
        portable_text: portable_text + &text[copied..],
    })
}

/// Such a formula, like `peak = 16`, is for use in others, and makes no sense as a column.
pub fn is_constant(text: &str, metrics: &SharedMetrics) -> bool {
    parse(text, metrics).is_ok_and(|parsed| parsed.expression.operands().is_empty())
}

/// How a formula names a metric: in quotes unless the name is a plain word.
pub fn spelling(name: &str) -> String {
    let is_word = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_word {
        name.to_owned()
    } else {
        format!("\"{name}\"")
    }
}

/// Users have formulas named `imbalance` or `comp`, and those must work on every run.
fn make_way_for(name: &str, metrics: &mut SharedMetrics, runs: &mut [Experiment]) {
    let shared = metrics.0.iter_mut().map(|shared| &mut shared.metric);
    for metric in shared.chain(runs.iter_mut().flat_map(|run| &mut run.metrics)) {
        if metric.is_breakdown && metric.name == name {
            metric.name += ".builtin";
        }
    }
}

/// Adds each formula to the shared list, and to every run that has all its inputs.
pub fn add_formulas(
    formulas: &[Formula],
    metrics: &mut SharedMetrics,
    runs: &mut [Experiment],
) -> Result<()> {
    if formulas.len() > MOST_FORMULAS {
        return Err(Error::new(format!(
            "at most {MOST_FORMULAS} formulas can be in use at once"
        )));
    }
    for Formula { name, text } in formulas {
        make_way_for(name, metrics, runs);
        if name.trim().is_empty() || metrics.named(name).is_ok() {
            let cause = if name.trim().is_empty() {
                "a formula has no name".into()
            } else {
                format!("there is a metric {name} already")
            };
            return Err(Error::new(cause).advise("Give the formula a name of its own."));
        }
        let parsed = parse(text, metrics).map_err(|error| {
            Error::new(format!("in the formula {name}: {}", error.marked(text)))
        })?;
        let on_gpu = parsed
            .expression
            .operands()
            .iter()
            .any(|operand| metrics.0[operand.metric().index()].metric.on_gpu);
        let describe = |expression: Expression| Metric {
            name: name.clone(),
            description: parsed.portable_text.clone(),
            group: Some("Formulas".into()),
            content: Content::Formula {
                inclusive: Some(expression.clone()),
                exclusive: Some(expression),
            },
            on_gpu,
            ..Metric::default()
        };
        let add_to_run = |(position, run): (usize, &mut Experiment)| {
            run.metrics
                .push(describe(in_run(&parsed.expression, metrics, position)?));
            Some(MetricInRun {
                id: MetricId::new(run.metrics.len() - 1),
                factor: 1.0,
            })
        };
        let runs = runs.iter_mut().enumerate().map(add_to_run).collect();
        metrics.0.push(SharedMetric {
            metric: describe(parsed.expression.clone()),
            runs,
        });
    }
    Ok(())
}

/// The expression over one run's own metrics, converted to the shared units.
fn in_run(expression: &Expression, metrics: &SharedMetrics, run: usize) -> Option<Expression> {
    Some(match expression {
        Expression::Number(number) => Expression::Number(*number),
        Expression::Apply(operator, arguments) => {
            let arguments = arguments
                .iter()
                .map(|argument| in_run(argument, metrics, run));
            Expression::Apply(*operator, arguments.collect::<Option<_>>()?)
        }
        Expression::Operand(operand) => {
            let MetricInRun { id, factor } = metrics.0[operand.metric().index()].runs[run]?;
            let own = if matches!(operand, Operand::Total(_)) {
                Operand::Total(id)
            } else {
                Operand::Row(id)
            };
            Expression::Apply(
                Operator::Multiply,
                vec![Expression::Operand(own), Expression::Number(factor)],
            )
        }
    })
}
