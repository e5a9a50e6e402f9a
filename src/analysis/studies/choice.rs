//! Which of many runs count, and which parameters tell their groups apart.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::model::{ParameterValue, Parameters};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunChoice {
    /// A run must meet them all.
    pub conditions: Vec<Condition>,
    /// Without any, every parameter that is not incidental tells groups apart.
    pub group_by: Vec<String>,
}

impl RunChoice {
    pub fn is_everything(&self) -> bool {
        self.conditions.is_empty() && self.group_by.is_empty()
    }
}

/// As text it reads `size=30`, `p>=64` or `compiler!=gcc,icc`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Condition {
    pub key: String,
    pub relation: Relation,
    /// As typed. For `=` and `!=`, commas separate alternatives.
    pub value: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A sign comes before those that it begins with.
const SIGNS: [(&str, Relation); 6] = [
    ("!=", Relation::Unequal),
    ("<=", Relation::AtMost),
    (">=", Relation::AtLeast),
    ("=", Relation::Equal),
    ("<", Relation::Less),
    (">", Relation::Greater),
];

impl Condition {
    pub fn equal(key: &str, value: &ParameterValue) -> Self {
        Self {
            key: key.to_owned(),
            relation: Relation::Equal,
            value: value.to_string(),
        }
    }

    /// A run without the parameter meets only `!=`.
    pub fn is_met_by(&self, parameters: &Parameters) -> bool {
        match parameters.value(&self.key) {
            Some(own) => self.holds_for(own),
            None => self.relation == Relation::Unequal,
        }
    }

    pub fn holds_for(&self, own: &ParameterValue) -> bool {
        let whole = ParameterValue::parse(&self.value);
        // A value can have commas of its own, as a list of flags has.
        let is_listed = || {
            let mut alternatives = self.value.split(',').map(ParameterValue::parse);
            *own == whole || alternatives.any(|alternative| alternative == *own)
        };
        let lies = |test: fn(Ordering) -> bool| {
            own.number().is_some() == whole.number().is_some() && test(own.cmp(&whole))
        };
        match self.relation {
            Relation::Equal => is_listed(),
            Relation::Unequal => !is_listed(),
            Relation::Less => lies(Ordering::is_lt),
            Relation::AtMost => lies(Ordering::is_le),
            Relation::Greater => lies(Ordering::is_gt),
            Relation::AtLeast => lies(Ordering::is_ge),
        }
    }

    /// Whether parameters that are still incomplete already fail it.
    pub fn rules_out(&self, known: &Parameters) -> bool {
        known.get(&self.key).is_some() && !self.is_met_by(known)
    }

    /// `--where size=30`, quoted for a shell where that is needed.
    pub fn as_option(&self) -> String {
        let text = self.to_string();
        let is_plain = |letter: char| letter.is_alphanumeric() || "=._-,+/:@".contains(letter);
        if text.chars().all(is_plain) {
            return format!("--where {text}");
        }
        let quoted = shlex::try_quote(&text).unwrap_or_default();
        format!("--where {quoted}")
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = SIGNS
            .iter()
            .find(|(_, relation)| *relation == self.relation)
            .map_or("", |(sign, _)| sign);
        write!(out, "{}{sign}{}", self.key, self.value)
    }
}

impl FromStr for Condition {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected KEY=VALUE, or one of != < <= > >= in place of =";
        let start = text.find(['=', '!', '<', '>']).ok_or(EXPECTED)?;
        let (key, rest) = text.split_at(start);
        let (value, relation) = SIGNS
            .iter()
            .find_map(|&(sign, relation)| Some((rest.strip_prefix(sign)?.trim(), relation)))
            .ok_or(EXPECTED)?;
        if key.trim().is_empty() {
            return Err(EXPECTED);
        }
        let is_order = !matches!(relation, Relation::Equal | Relation::Unequal);
        if is_order && (value.is_empty() || value.contains(',')) {
            return Err("< and > take one value");
        }
        Ok(Self {
            key: key.trim().to_owned(),
            relation,
            value: value.to_owned(),
        })
    }
}

impl From<Condition> for String {
    fn from(condition: Condition) -> Self {
        condition.to_string()
    }
}

impl TryFrom<String> for Condition {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_compare_numbers_as_numbers() {
        let mut run = Parameters::default();
        run.set("size", "100.000");
        run.set("flags", "-O2,-g");
        let is_met = |text: &str| text.parse::<Condition>().unwrap().is_met_by(&run);
        for text in ["size=9,100", "size > 20", "flags=-O2,-g", "other!=1"] {
            assert!(is_met(text), "{text}");
        }
        for text in ["size!=100", "size<100", "size<abc", "flags=-g", "other<1"] {
            assert!(!is_met(text), "{text}");
        }
    }
}
