//! The user's formulas. They are read against the shared list of metrics, and evaluated in each run.

use serde::{Deserialize, Serialize};

use super::shared::{AcrossRuns, MetricInRun, SharedMetric, SharedMetrics};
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
    /// Its operands are positions in `inputs`.
    expression: Expression,
    /// The run that each names, if it does, and its position in the shared list.
    inputs: Vec<(Option<usize>, usize)>,
    /// The text with names in place of `$n` and `@n`, which mean other metrics in other experiments.
    pub portable_text: String,
}

impl ParsedFormula {
    /// As positions in the shared list.
    pub fn inputs(&self) -> Vec<MetricId> {
        let positions = self.inputs.iter().map(|&(_, position)| position);
        positions.map(MetricId::new).collect()
    }

    /// `None` unless it names a run, or uses a formula that does.
    fn across_runs(&self, metrics: &SharedMetrics) -> Option<AcrossRuns> {
        let names_run = |&(run, position): &(Option<usize>, usize)| {
            run.is_some() || metrics.0[position].across_runs.is_some()
        };
        if !self.inputs.iter().any(names_run) {
            return None;
        }
        let is_fixed = |&(run, position): &(Option<usize>, usize)| {
            let input = &metrics.0[position];
            let is_constant = input.across_runs.is_none()
                && matches!(&input.metric.content, Content::Formula { inclusive: Some(own), .. } if own.operands().is_empty());
            run.is_some() || input.is_same_in_all_runs() || is_constant
        };
        Some(AcrossRuns {
            expression: self.expression.clone(),
            inputs: self.inputs.clone(),
            is_same_in_all_runs: self.inputs.iter().all(is_fixed),
        })
    }
}

pub fn parse(
    text: &str,
    metrics: &SharedMetrics,
) -> std::result::Result<ParsedFormula, SyntaxError> {
    let mut portable_text = String::new();
    let mut copied = 0;
    let mut inputs = Vec::new();
    let expression = formula::parse(text, Dialect::User, &mut |reference, span| {
        let mut run = None;
        let position = match reference {
            Reference::Name(name) | Reference::TotalOf(name) => {
                let position;
                (run, position) = find_input(name, metrics)?;
                position
            }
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
        if !inputs.contains(&(run, position)) {
            inputs.push((run, position));
        }
        let input = inputs.iter().position(|&known| known == (run, position));
        let input = MetricId::new(input.unwrap_or_default());
        Ok(if is_total {
            Operand::Total(input)
        } else {
            Operand::Row(input)
        })
    })?;
    Ok(ParsedFormula {
        expression,
        inputs,
        portable_text: portable_text + &text[copied..],
    })
}

/// The run and the metric that a name such as `time` or `B.time` means. A metric's own name comes first, as in
/// `time.max`.
fn find_input(
    name: &str,
    metrics: &SharedMetrics,
) -> std::result::Result<(Option<usize>, usize), String> {
    if let Some(position) = metrics.position(name) {
        return Ok((None, position));
    }
    let [letter @ b'A'..=b'Z', b'.', ..] = *name.to_ascii_uppercase().as_bytes() else {
        return Err(metrics.unknown(name).to_string());
    };
    let run = usize::from(letter - b'A');
    let letter = char::from(letter);
    let name = name[2..].trim_matches('"');
    let position = metrics
        .position(name)
        .ok_or_else(|| metrics.unknown(name).to_string())?;
    // The first metric is a measured one, and has an entry for every run.
    let run_count = metrics.0[0].runs.len();
    if run >= run_count {
        return Err(format!(
            "there is no run {letter}. The first run is A, the second B, and so on"
        ));
    }
    if metrics.0[position]
        .runs
        .get(run)
        .is_some_and(Option::is_none)
    {
        return Err(format!("run {letter} has no metric {name}"));
    }
    Ok((Some(run), position))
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
        let across_runs = parsed.across_runs(metrics);
        let on_gpu = parsed
            .inputs()
            .iter()
            .any(|input| metrics.0[input.index()].metric.on_gpu);
        let describe = |expression: Option<Expression>| Metric {
            name: name.clone(),
            description: parsed.portable_text.clone(),
            group: Some("Formulas".into()),
            content: Content::Formula {
                inclusive: expression.clone(),
                exclusive: expression,
            },
            on_gpu,
            // The ranks of two runs do not pair.
            summary_only: across_runs.is_some(),
            ..Metric::default()
        };
        let add_to_run = |(position, run): (usize, &mut Experiment)| {
            let own_metric = |input: usize| metrics.0[parsed.inputs[input].1].runs[position];
            let mut expression = None;
            if across_runs.is_none() {
                expression = Some(translated(&parsed.expression, &own_metric)?);
            }
            run.metrics.push(describe(expression));
            Some(MetricInRun {
                id: MetricId::new(run.metrics.len() - 1),
                factor: 1.0,
            })
        };
        let runs = runs.iter_mut().enumerate().map(add_to_run).collect();
        let shared_metric = |input: usize| {
            Some(MetricInRun {
                id: MetricId::new(parsed.inputs[input].1),
                factor: 1.0,
            })
        };
        let metric = describe(translated(&parsed.expression, &shared_metric));
        metrics.0.push(SharedMetric {
            metric,
            runs,
            across_runs,
        });
    }
    Ok(())
}

/// The expression with each input replaced by a metric, converted to the shared unit. `None` if one has none.
fn translated(
    expression: &Expression,
    metric_of: &dyn Fn(usize) -> Option<MetricInRun>,
) -> Option<Expression> {
    Some(match expression {
        Expression::Number(number) => Expression::Number(*number),
        Expression::Apply(operator, arguments) => {
            let arguments = arguments
                .iter()
                .map(|argument| translated(argument, metric_of));
            Expression::Apply(*operator, arguments.collect::<Option<_>>()?)
        }
        Expression::Operand(operand) => {
            let MetricInRun { id, factor } = metric_of(operand.metric().index())?;
            let own = if matches!(operand, Operand::Total(_)) {
                Expression::Operand(Operand::Total(id))
            } else {
                Expression::Operand(Operand::Row(id))
            };
            if factor == 1.0 {
                return Some(own);
            }
            Expression::Apply(Operator::Multiply, vec![own, Expression::Number(factor)])
        }
    })
}
