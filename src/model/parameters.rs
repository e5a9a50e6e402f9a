//! The circumstances of a run, by which the runs of a study are chosen, grouped and ordered.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// The keys that a study gives every run, as far as it knows their values.
pub const PROCESSES: &str = "processes";
pub const WORKERS: &str = "workers";
pub const DATE: &str = "date";

/// From here on, not every whole number is an `f64`, so two long ids could become equal.
const LARGEST_EXACT_NUMBER: f64 = (1_u64 << 53) as f64;

/// The value of a parameter. Numbers sort by size, and before all texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ParameterValue {
    /// Always finite.
    Number(f64),
    Text(String),
}

impl ParameterValue {
    /// A number if the text is one, so that `1024` equals `1024.000000`.
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        match text.parse::<f64>() {
            // Adding zero turns −0 into 0.
            Ok(number) if number.abs() < LARGEST_EXACT_NUMBER => Self::Number(number + 0.0),
            _ => Self::Text(text.to_owned()),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(_) => None,
        }
    }
}

impl fmt::Display for ParameterValue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

impl Ord for ParameterValue {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(own), Self::Number(other)) => own.total_cmp(other),
            (Self::Text(own), Self::Text(other)) => own.cmp(other),
            (Self::Number(_), Self::Text(_)) => Ordering::Less,
            (Self::Text(_), Self::Number(_)) => Ordering::Greater,
        }
    }
}

impl PartialOrd for ParameterValue {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ParameterValue {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ParameterValue {}

impl Hash for ParameterValue {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Number(number) => number.to_bits().hash(state),
            Self::Text(text) => text.hash(state),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameter {
    pub value: ParameterValue,
    /// It differs between repetitions too, as a host, a job id or a measured result does, so it tells no groups apart.
    pub is_incidental: bool,
}

/// The parameters of one run, by key. A later value for a key replaces the earlier one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Parameters {
    by_key: BTreeMap<String, Parameter>,
    /// When the run started, in seconds since 1970.
    pub date: Option<i64>,
}

impl Parameters {
    /// Adds something that the user chose: a problem size, a compiler, an algorithm.
    pub fn set(&mut self, key: &str, value: &str) {
        self.insert(key, ParameterValue::parse(value), false);
    }

    /// Adds something that merely happened to be so: a host, a job id, a measured result.
    pub fn set_incidental(&mut self, key: &str, value: &str) {
        self.insert(key, ParameterValue::parse(value), true);
    }

    /// Adds a setting of the program's own, of which only the key can tell whether it is incidental.
    pub fn set_by_key(&mut self, key: &str, value: &str) {
        self.insert(key, ParameterValue::parse(value), is_incidental_key(key));
    }

    pub fn insert(&mut self, key: &str, value: ParameterValue, is_incidental: bool) {
        let parameter = Parameter {
            value,
            is_incidental,
        };
        self.by_key.insert(key.to_owned(), parameter);
    }

    pub fn get(&self, key: &str) -> Option<&Parameter> {
        self.by_key.get(key)
    }

    pub fn value(&self, key: &str) -> Option<&ParameterValue> {
        self.get(key).map(|parameter| &parameter.value)
    }

    /// Drops the parameters that the other run lacks, or has another value of.
    pub fn keep_common(&mut self, other: &Self) {
        self.by_key
            .retain(|key, own| other.value(key) == Some(&own.value));
    }

    /// In the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Parameter)> {
        self.by_key
            .iter()
            .map(|(key, parameter)| (key.as_str(), parameter))
    }

    pub fn heap_bytes(&self) -> usize {
        let text_bytes = |value: &ParameterValue| match value {
            ParameterValue::Number(_) => 0,
            ParameterValue::Text(text) => text.len(),
        };
        self.iter()
            .map(|(key, parameter)| {
                size_of::<(String, Parameter)>() + key.len() + text_bytes(&parameter.value)
            })
            .sum()
    }
}

/// Whether programs use this key to number their repetitions: `rep`, `run_id`, `bench.seed`.
pub fn counts_repetitions(key: &str) -> bool {
    const COUNTERS: [&str; 13] = [
        "i",
        "id",
        "it",
        "iter",
        "iteration",
        "rep",
        "repeat",
        "repetition",
        "round",
        "run",
        "sample",
        "seed",
        "trial",
    ];
    const ENDINGS: [&str; 7] = ["id", "idx", "index", "no", "nr", "num", "number"];
    let name = key.rsplit('.').next().unwrap_or(key).to_lowercase();
    let stem = ENDINGS
        .iter()
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name);
    COUNTERS.contains(&&*name) || COUNTERS.contains(&stem.trim_end_matches(['_', '-', ' ']))
}

/// Whether the key names a repetition's number, a moment, a place, a job or a result.
pub fn is_incidental_key(key: &str) -> bool {
    /// A key that ends in one of these is incidental, unless it has one of `LIMITS` too.
    const LAST_WORDS: [&str; 25] = [
        "cmdline",
        "commandline",
        "cputime",
        "cwd",
        "date",
        "datetime",
        "elapsed",
        "host",
        "hostlist",
        "hostname",
        "hosts",
        "job",
        "jobid",
        "logfile",
        "nodelist",
        "outfile",
        "pid",
        "result",
        "runtime",
        "throughput",
        "timestamp",
        "user",
        "username",
        "uuid",
        "walltime",
    ];
    const LAST_PAIRS: [(&str, &str); 14] = [
        ("command", "line"),
        ("elapsed", "time"),
        ("host", "name"),
        ("job", "id"),
        ("job", "name"),
        ("log", "file"),
        ("node", "list"),
        ("output", "file"),
        ("output", "path"),
        ("run", "time"),
        ("start", "time"),
        ("time", "stamp"),
        ("total", "time"),
        ("wall", "time"),
    ];
    const LIMITS: [&str; 6] = ["max", "min", "n", "num", "number", "per"];

    let lower = key.to_lowercase();
    let words: Vec<&str> = lower.split(['.', '_', '-', ' ', ':']).collect();
    if counts_repetitions(key) || lower == "time" {
        return true;
    }
    if words.iter().any(|word| LIMITS.contains(word)) {
        return false; // `num_hosts` and `ranks_per_host` are choices
    }
    match words[..] {
        [.., before, last] if LAST_PAIRS.contains(&(before, last)) => true,
        [.., last] => LAST_WORDS.contains(&last),
        [] => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_compared_as_numbers_and_long_ids_as_text() {
        let parse = ParameterValue::parse;
        assert_eq!(parse("1048576.000000"), parse("1048576"));
        assert!(parse("9") < parse("10"));
        assert_ne!(parse("9007199254740993"), parse("9007199254740992"));
        assert_eq!(parse("nan"), ParameterValue::Text("nan".into()));
    }

    #[test]
    fn a_key_tells_a_circumstance_from_a_choice() {
        for key in ["seed", "run_id", "SLURM_JOB_ID", "meta.hostname", "date"] {
            assert!(is_incidental_key(key), "{key}");
        }
        for key in ["n", "iterations", "ranks_per_host", "graph.type", "update"] {
            assert!(!is_incidental_key(key), "{key}");
        }
    }
}
