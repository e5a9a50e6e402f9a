//! The metrics of several runs as one list: paired by name and unit, and found by the names users type.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cache::size::vec_bytes;
use crate::error::{Error, Result};
use crate::model::formula::Expression;
use crate::model::{Content, Experiment, Metric, MetricId, unit};

/// A metric as one run has it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MetricInRun {
    pub id: MetricId,
    /// Turns the run's values into the shared unit.
    pub factor: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SharedMetric {
    /// As the first run that has it describes it. Its `parent` is a position in the shared list.
    pub metric: Metric,
    /// `None` for a run that lacks it.
    pub runs: Vec<Option<MetricInRun>>,
    /// For a formula that names runs. A run alone does not know its values.
    pub across_runs: Option<AcrossRuns>,
}

/// A formula such as `B.time / A.time`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AcrossRuns {
    /// Its operands are positions in `inputs`.
    pub expression: Expression,
    /// The position of a run, or `None` for the run whose value is wanted, and that of a shared metric.
    pub inputs: Vec<(Option<usize>, usize)>,
    /// Every input names its run.
    pub is_same_in_all_runs: bool,
}

impl SharedMetric {
    /// The positions of the runs that have it.
    pub fn having(&self) -> impl Iterator<Item = usize> {
        (0..self.runs.len()).filter(|&run| self.runs[run].is_some())
    }

    /// Such a metric has one column, and no change.
    pub fn is_same_in_all_runs(&self) -> bool {
        self.across_runs
            .as_ref()
            .is_some_and(|formula| formula.is_same_in_all_runs)
    }

    pub fn is_common(&self) -> bool {
        self.runs.iter().all(Option::is_some)
    }
}

/// Two metrics that the user says are the same, by their names in their own runs and in either order.
pub type MetricPair = [String; 2];

type PairingRule<'a> = dyn Fn(&Metric, &Metric) -> bool + 'a;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SharedMetrics(pub Vec<SharedMetric>, #[serde(skip)] OnceLock<Positions>);

/// Where each name was when one was first looked up. A table asks for every column's metric by its name.
type Positions = FxHashMap<String, usize>;

impl From<Vec<SharedMetric>> for SharedMetrics {
    fn from(metrics: Vec<SharedMetric>) -> Self {
        Self(metrics, OnceLock::new())
    }
}

impl SharedMetrics {
    pub fn heap_bytes(&self) -> usize {
        let of_metric =
            |shared: &SharedMetric| shared.metric.heap_bytes() + vec_bytes(&shared.runs);
        vec_bytes(&self.0) + self.0.iter().map(of_metric).sum::<usize>()
    }

    /// Those of the first run come first, in its order and its units.
    pub fn pair(runs: &[&Experiment], by_hand: &[MetricPair]) -> Result<Self> {
        let mut shared = Self::default();
        for (position, run) in runs.iter().enumerate() {
            shared.add_run(position, runs.len(), &run.metrics, by_hand);
        }
        let is_known = |name: &&String| runs.iter().any(|run| run.metric_named(name).is_some());
        match by_hand.iter().flatten().find(|name| !is_known(name)) {
            Some(name) => Err(
                Error::new(format!("no run has a metric named {name} to pair"))
                    .advise("Give both names in full."),
            ),
            None => Ok(shared),
        }
    }

    fn add_run(
        &mut self,
        run: usize,
        run_count: usize,
        metrics: &[Metric],
        by_hand: &[MetricPair],
    ) {
        let paired_by_hand = |a: &Metric, b: &Metric| {
            by_hand.iter().any(|[one, other]| {
                (&a.name, &b.name) == (one, other) || (&a.name, &b.name) == (other, one)
            })
        };
        let comparable = |a: &Metric, b: &Metric| {
            a.unit.is_empty() || b.unit.is_empty() || unit::conversion(&a.unit, &b.unit).is_some()
        };
        let same_name = |a: &Metric, b: &Metric| {
            a.name == b.name
                && (comparable(a, b) || unit::parse(&a.unit).or(unit::parse(&b.unit)).is_none())
        };
        let same_but_for_unit = |a: &Metric, b: &Metric| {
            unit::split_suffix(&a.name)
                .0
                .eq_ignore_ascii_case(unit::split_suffix(&b.name).0)
                && unit::conversion(&a.unit, &b.unit).is_some()
        };
        // Trying every pair of metrics would take the square of their number.
        let stem = |metric: &Metric| unit::split_suffix(&metric.name).0.to_ascii_lowercase();
        let mut by_stem: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        self.0
            .iter()
            .enumerate()
            .for_each(|(at, shared)| by_stem.entry(stem(&shared.metric)).or_default().push(at));
        let alike = |metric: &Metric| by_stem.get(&stem(metric)).map_or(&[][..], Vec::as_slice);
        let all: Vec<usize> = (0..self.0.len()).collect();
        let candidates = |metric: &Metric| {
            if by_hand.iter().any(|pair| pair.contains(&metric.name)) {
                &all[..]
            } else {
                alike(metric)
            }
        };
        let rules: [&PairingRule<'_>; 3] = [&paired_by_hand, &same_name, &same_but_for_unit];

        let mut positions: Vec<Option<usize>> = vec![None; metrics.len()];
        for rule in rules {
            for (index, metric) in metrics.iter().enumerate() {
                if positions[index].is_some() {
                    continue;
                }
                let is_partner = |&&at: &&usize| {
                    self.0[at].runs[run].is_none() && rule(&self.0[at].metric, metric)
                };
                let Some(&position) = candidates(metric).iter().find(is_partner) else {
                    continue;
                };
                let shared = &mut self.0[position];
                let factor = unit::conversion(&metric.unit, &shared.metric.unit).unwrap_or(1.0);
                shared.runs[run] = Some(MetricInRun {
                    id: MetricId::new(index),
                    factor,
                });
                if metric.has_values() && !shared.metric.has_values() {
                    shared.metric.content = metric.content.clone();
                }
                positions[index] = Some(position);
            }
        }

        let earlier = self.0.len();
        let mut next = earlier..;
        let positions: Vec<usize> = positions
            .into_iter()
            .filter_map(|position| position.or_else(|| next.next()))
            .collect();
        for (index, metric) in metrics
            .iter()
            .enumerate()
            .filter(|&(index, _)| positions[index] >= earlier)
        {
            let mut metric = metric.clone();
            metric.parent = metric
                .parent
                .map(|parent| MetricId::new(positions[parent.index()]));
            if alike(&metric)
                .iter()
                .any(|&at| self.0[at].metric.name == metric.name)
            {
                metric.name = format!("{} (run {})", metric.name, run + 1);
            }
            let mut runs = vec![None; run_count];
            runs[run] = Some(MetricInRun {
                id: MetricId::new(index),
                factor: 1.0,
            });
            self.0.push(SharedMetric {
                metric,
                runs,
                across_runs: None,
            });
        }
    }

    /// The first metric that every run has values of, or else the first run's main one.
    pub fn main(&self) -> Option<&SharedMetric> {
        let is_usable = |shared: &&SharedMetric| {
            shared.is_common() && shared.metric.has_values() && !shared.metric.hidden
        };
        let first = self.0.first();
        first
            .filter(|shared| shared.is_common())
            .or_else(|| self.0.iter().find(is_usable))
            .or(first)
    }

    /// The metric in which to compare the runs. A formula that names runs is a comparison already, and the main
    /// metric stands in for it.
    pub fn to_compare(&self, name: &str) -> Result<&SharedMetric> {
        let named = self.named(name)?;
        if named.across_runs.is_none() {
            return Ok(named);
        }
        Ok(self.main().unwrap_or(named))
    }

    pub fn named(&self, name: &str) -> Result<&SharedMetric> {
        self.get(name).ok_or_else(|| self.unknown(name))
    }

    pub fn get(&self, name: &str) -> Option<&SharedMetric> {
        let positions = self.1.get_or_init(|| {
            // Backwards, so that the first of equal names stays.
            let names = self.0.iter().map(|shared| shared.metric.name.clone());
            names.zip(0..self.0.len()).rev().collect()
        });
        let has_name = |shared: &&SharedMetric| shared.metric.name == name;
        let noted = positions
            .get(name)
            .and_then(|&position| self.0.get(position));
        // Formulas may have been added since.
        noted
            .filter(has_name)
            .or_else(|| self.0.iter().find(has_name))
    }

    /// The position of the metric with this name; failing that, in any case and without its unit.
    pub fn position(&self, name: &str) -> Option<usize> {
        let rules: [&dyn Fn(&str) -> bool; 3] = [
            &|known| known == name,
            &|known| known.eq_ignore_ascii_case(name),
            &|known| unit::split_suffix(known).0.eq_ignore_ascii_case(name),
        ];
        rules
            .into_iter()
            .find_map(|rule| match self.matching(rule)[..] {
                [only] => Some(only),
                _ => None,
            })
    }

    /// The metric that a user means, for whom a unique prefix is enough. It must be one that can be computed.
    pub fn find(&self, typed: &str) -> Result<&SharedMetric> {
        let prefix = typed.to_lowercase();
        let mut candidates = self.matching(&|known| known.to_lowercase().starts_with(&prefix));
        let is_measured = |&position: &usize| !self.0[position].metric.is_breakdown;
        if candidates.iter().any(is_measured) {
            candidates.retain(is_measured);
        }
        let position = match (self.position(typed), &candidates[..]) {
            (Some(position), _) | (None, &[position]) => position,
            (None, []) => return Err(self.unknown(typed)),
            (None, several) => {
                return Err(Error::new(format!("several metrics begin with {typed}"))
                    .advise(self.list("Choose one of", several)));
            }
        };
        match &self.0[position].metric {
            Metric {
                name,
                content: Content::Unavailable(reason),
                ..
            } => Err(Error::new(format!(
                "the metric {name} is unavailable: {reason}"
            ))),
            _ => Ok(&self.0[position]),
        }
    }

    pub fn unknown(&self, typed: &str) -> Error {
        let error = Error::new(format!("there is no metric {typed}"));
        let typed = typed.to_lowercase();
        let is_near = |known: &str| {
            let known = unit::split_suffix(known).0.to_lowercase();
            known.contains(&typed) || strsim::normalized_damerau_levenshtein(&known, &typed) >= 0.6
        };
        match (&self.matching(&is_near)[..], &self.matching(&|_| true)[..]) {
            (_, []) => error.advise("This experiment has no metrics."),
            ([], all) => error.advise(self.list("The metrics are", all)),
            (near, _) => error.advise(self.list("Near it are", near)),
        }
    }

    fn matching(&self, rule: &dyn Fn(&str) -> bool) -> Vec<usize> {
        (0..self.0.len())
            .filter(|&position| rule(&self.0[position].metric.name))
            .collect()
    }

    fn list(&self, introduction: &str, positions: &[usize]) -> String {
        const MOST_LISTED: usize = 8;
        let names: Vec<&str> = positions
            .iter()
            .take(MOST_LISTED)
            .map(|&position| &*self.0[position].metric.name)
            .collect();
        let more = positions.len() - names.len();
        format!(
            "{introduction}: {}{}.",
            names.join(", "),
            if more > 0 {
                format!(" and {more} more")
            } else {
                String::new()
            }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::experiment;

    fn run_with(names: &[&str]) -> Experiment {
        let metric = |name: &&str| Metric {
            name: (*name).into(),
            unit: unit::split_suffix(name).1.into(),
            ..Metric::default()
        };
        Experiment {
            metrics: names.iter().map(metric).collect(),
            ..experiment("main 1")
        }
    }

    #[test]
    fn metrics_pair_across_units_and_the_rest_stay_visible() {
        let a = run_with(&["cycles", "CPUTIME (sec)"]);
        let b = run_with(&["CPUTIME (usec)", "flops"]);
        let shared = SharedMetrics::pair(&[&a, &b], &[]).unwrap();
        let found: Vec<_> = shared
            .0
            .iter()
            .map(|shared| (&*shared.metric.name, shared.runs[1].map(|own| own.factor)))
            .collect();
        assert_eq!(
            found,
            [
                ("cycles", None),
                ("CPUTIME (sec)", Some(1e-6)),
                ("flops", Some(1.0))
            ]
        );
        assert_eq!(shared.main().unwrap().metric.name, "CPUTIME (sec)");
    }

    #[test]
    fn a_pair_made_by_hand_holds_in_either_order() {
        let a = run_with(&["WALLCLOCK (us)"]);
        let b = run_with(&["REALTIME (sec)"]);
        let pair = [["REALTIME (sec)".to_owned(), "WALLCLOCK (us)".to_owned()]];
        for runs in [[&a, &b], [&b, &a]] {
            assert!(
                SharedMetrics::pair(&runs, &pair)
                    .unwrap()
                    .0
                    .iter()
                    .all(SharedMetric::is_common)
            );
        }
    }

    #[test]
    fn an_exact_name_wins_and_a_unique_prefix_is_enough() {
        let shared =
            SharedMetrics::pair(&[&run_with(&["time", "time.max", "CPUTIME (sec)"])], &[]).unwrap();
        let find = |typed| {
            shared
                .find(typed)
                .map(|shared| &*shared.metric.name)
                .map_err(|error| error.to_string())
        };
        assert_eq!(find("time"), Ok("time"));
        assert_eq!(find("cpu"), Ok("CPUTIME (sec)"));
        assert_eq!(
            find("ti"),
            Err("several metrics begin with ti. Choose one of: time, time.max.".into())
        );
        assert_eq!(
            find("tiem"),
            Err("there is no metric tiem. Near it are: time.".into())
        );
    }
}
