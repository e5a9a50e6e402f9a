//! Runs a script without the measured values. What is left of it is a formula over metrics.
//!
//! Where a condition depends on a metric, the script is run again for each outcome, and the formula has both.

use std::sync::Arc;

use regex_lite::RegexBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::syntax::{Element, Infix, MetricName, Pattern, Script, Statement, Term, Variable};
use super::value::{Formula, Value};
use crate::model::MetricId;
use crate::model::formula::{Operand, Operator};
use crate::progress::Progress;

/// Of the conditions on measured values that one evaluation passes.
const MOST_CHOICES: usize = 16;
const MOST_PATTERN_BYTES: usize = 256 << 10;
const MOST_REMEMBERED_MATCHES: usize = 1 << 16;

/// The elements that are set, by variable and index. All others are 0.
pub type Elements = FxHashMap<(Variable, u32), Value>;

pub struct Interpreter<'a> {
    /// What the report and the initialisation have set.
    given: &'a Elements,
    /// By `MetricName`. `None` for a metric that the report lacks, or that is zero everywhere.
    metrics: &'a [Option<MetricId>],
    limits: Limits,
    progress: &'a Progress,
    /// What the script has set. It hides what is given.
    pub assigned: Elements,
    pub voided: FxHashSet<MetricName>,
    steps: u64,
    /// The outcomes to take for the conditions on measured values, in the order in which they are met.
    choices: Vec<bool>,
    choices_taken: usize,
    /// By the pattern's address. Many call paths have the same region, and so the same name.
    matches: FxHashMap<(usize, Arc<str>), bool>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// For all that one interpreter runs.
    pub steps: u64,
    pub elements: usize,
}

/// Why a script does not go on with its next statement.
enum Stop {
    Returned(Value),
    /// No outcome has been chosen for this condition.
    Undecided(Value),
    Failed(String),
}

impl From<String> for Stop {
    fn from(cause: String) -> Self {
        Self::Failed(cause)
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(
        given: &'a Elements,
        metrics: &'a [Option<MetricId>],
        limits: Limits,
        progress: &'a Progress,
    ) -> Self {
        Self {
            given,
            metrics,
            limits,
            progress,
            assigned: Elements::default(),
            voided: FxHashSet::default(),
            steps: 0,
            choices: Vec::new(),
            choices_taken: 0,
            matches: FxHashMap::default(),
        }
    }

    /// Runs a script for what it assigns.
    pub fn initialise(&mut self, script: &Script) -> Result<(), String> {
        if !script.metrics.is_empty() {
            return Err("it reads a metric, which is not supported there".into());
        }
        match self.run(&script.statements) {
            Err(Stop::Failed(cause)) => Err(cause),
            _ => Ok(()),
        }
    }

    /// What the script returns when it starts with these variables.
    pub fn formula(
        &mut self,
        script: &Script,
        arguments: &[(Variable, f64)],
    ) -> Result<Formula, String> {
        self.explore(script, arguments).map(Value::into_formula)
    }

    fn explore(&mut self, script: &Script, arguments: &[(Variable, f64)]) -> Result<Value, String> {
        self.assigned.clear();
        for &(variable, number) in arguments {
            self.assigned.insert((variable, 0), Value::Number(number));
        }
        self.choices_taken = 0;
        let condition = match self.run(&script.statements) {
            Ok(()) => return Ok(Value::Number(0.0)),
            Err(Stop::Returned(value)) => return Ok(value),
            Err(Stop::Failed(cause)) => return Err(cause),
            Err(Stop::Undecided(condition)) => condition,
        };
        if self.choices.len() == MOST_CHOICES {
            return Err(format!(
                "it passes more than the limit of {MOST_CHOICES} conditions on measured values"
            ));
        }
        let mut parts = vec![condition];
        for outcome in [true, false] {
            self.choices.push(outcome);
            parts.push(self.explore(script, arguments)?);
            self.choices.pop();
        }
        Value::apply(Operator::If, parts)
    }

    fn run(&mut self, statements: &[Statement]) -> Result<(), Stop> {
        for statement in statements {
            self.spend(1)?;
            match statement {
                Statement::Assign(element, term) => self.assign(element, term)?,
                Statement::Return(term) => return Err(Stop::Returned(self.value(term)?)),
                Statement::If(branches) => {
                    for (condition, block) in branches {
                        if self.holds(condition)? {
                            self.run(block)?;
                            break;
                        }
                    }
                }
                Statement::While(condition, block) => {
                    while self.holds(condition)? {
                        self.run(block)?;
                    }
                }
                Statement::Void(metric) => _ = self.voided.insert(*metric),
            }
        }
        Ok(())
    }

    fn assign(&mut self, element: &Element, term: &Term) -> Result<(), Stop> {
        let index = self.index(element)?;
        let index = index.ok_or_else(|| "it sets an element at an impossible index".to_owned())?;
        let value = self.value(term)?;
        self.assigned.insert((element.variable, index), value);
        if self.assigned.len() > self.limits.elements {
            return Err(Stop::Failed(format!(
                "it sets more than the limit of {} array elements",
                self.limits.elements
            )));
        }
        Ok(())
    }

    /// `None` where no array has such an element.
    fn index(&mut self, element: &Element) -> Result<Option<u32>, Stop> {
        let Some(term) = &element.index else {
            return Ok(Some(0));
        };
        let index = self.value(term)?.constant();
        let index = index.ok_or_else(|| "it uses a metric as an index".to_owned())?;
        if (0.0..=u32::MAX.into()).contains(&index) {
            Ok(Some(index as u32))
        } else {
            Ok(None)
        }
    }

    fn value(&mut self, term: &Term) -> Result<Value, Stop> {
        let value = match term {
            Term::Number(number) => Value::Number(*number),
            Term::Text(text) => Value::Text(text.clone()),
            Term::Element(element) => {
                let key = self.index(element)?.map(|index| (element.variable, index));
                let found = key.and_then(|key| self.assigned.get(&key).or(self.given.get(&key)));
                found.cloned().unwrap_or(Value::Number(0.0))
            }
            Term::Metric(name, scope) => match (self.metrics[*name], scope) {
                (None, _) => Value::Number(0.0),
                (Some(metric), None) => Value::of_metric(Operand::Row(metric)),
                (Some(metric), Some(scope)) => Value::of_metric(Operand::RowIn(metric, *scope)),
            },
            Term::Call(operator, terms) => {
                let arguments = terms.iter().map(|term| self.value(term));
                Value::apply(*operator, arguments.collect::<Result<_, _>>()?)?
            }
            Term::Not(term) => Value::of_truth(!self.holds(term)?),
            Term::Chain(first, others) => {
                let mut value = self.value(first)?;
                for (infix, term) in others {
                    self.spend(1 + value.size())?;
                    value = self.infix(value, *infix, term)?;
                }
                value
            }
            Term::Matches(term, pattern) => {
                let text = text_of(self.value(term)?)?;
                Value::of_truth(self.is_match(pattern, text)?)
            }
        };
        self.spend(1 + value.size())?;
        Ok(value)
    }

    fn infix(&mut self, left: Value, infix: Infix, right: &Term) -> Result<Value, Stop> {
        let holds = match infix {
            Infix::Numeric(operator) => {
                return Ok(Value::combine(operator, left, self.value(right)?)?);
            }
            Infix::And => self.decide(left)? && self.holds(right)?,
            Infix::Or => self.decide(left)? || self.holds(right)?,
            Infix::Xor => self.decide(left)? != self.holds(right)?,
            Infix::SameText => text_of(left)? == text_of(self.value(right)?)?,
            Infix::SameTextInAnyCase => {
                text_of(left)?.eq_ignore_ascii_case(&text_of(self.value(right)?)?)
            }
        };
        Ok(Value::of_truth(holds))
    }

    fn holds(&mut self, condition: &Term) -> Result<bool, Stop> {
        let value = self.value(condition)?;
        self.decide(value)
    }

    fn decide(&mut self, condition: Value) -> Result<bool, Stop> {
        if let Some(number) = condition.constant() {
            return Ok(number != 0.0);
        }
        let choice = self.choices.get(self.choices_taken).copied();
        self.choices_taken += 1;
        choice.ok_or(Stop::Undecided(condition))
    }

    fn is_match(&mut self, pattern: &Pattern, text: Arc<str>) -> Result<bool, Stop> {
        let key = (std::ptr::from_ref(pattern).addr(), text);
        if let Some(&is_match) = self.matches.get(&key) {
            return Ok(is_match);
        }
        // A search takes the length of the text times that of the pattern, at worst.
        self.spend((key.1.len() + 1).saturating_mul(pattern.text.len()) / 32)?;
        let compiled = pattern.compiled.get_or_init(|| {
            // Repeats such as `a{1000}` must not make it much longer than its text.
            let limit = (pattern.text.len() * 256 + 1024).min(MOST_PATTERN_BYTES);
            RegexBuilder::new(&pattern.text).size_limit(limit).build()
        });
        let is_match = match compiled {
            Ok(regex) => regex.is_match(&key.1),
            Err(cause) => return Err(format!("/{:.40}/: {cause}", pattern.text).into()),
        };
        if self.matches.len() == MOST_REMEMBERED_MATCHES {
            self.matches.clear();
        }
        self.matches.insert(key, is_match);
        Ok(is_match)
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps += steps as u64;
        // The caller finds the cancellation in the progress, and drops this cause.
        if self.steps > self.limits.steps || self.progress.check().is_err() {
            return Err(Stop::Failed(format!(
                "it takes more than the limit of {} steps",
                self.limits.steps
            )));
        }
        Ok(())
    }
}

fn text_of(value: Value) -> Result<Arc<str>, String> {
    match value {
        Value::Text(text) => Ok(text),
        Value::Number(number) => Ok(number.to_string().into()),
        Value::Formula(_) => Err("it uses a metric as text".into()),
    }
}
