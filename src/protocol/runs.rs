//! Many runs at once. In these requests each of a study's sources stands for all the runs at its path that its choice
//! lets through, and the study's ranks, filters and formulas apply to each run.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::study::{Source, Study};
use crate::analysis::overview::Efficiency;
use crate::analysis::studies::groups::{Group, describe_values, enumerated};
use crate::figure::number::Style;
use crate::model::{Metric, PROCESSES, Parameters, WORKERS};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundRun {
    /// Opens this run alone.
    pub source: Source,
    /// Its own file or folder.
    pub path: PathBuf,
    /// The position of the study's source under which it was found.
    pub root: usize,
    /// From its metadata and its name, with its size.
    pub parameters: Parameters,
}

/// Whether any of these is a folder that is no run itself. It reads no run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HasFolderOfRuns(pub Vec<Source>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunsOf {
    pub study: Study,
    /// As the user may type it. `None` stands for each run's main metric.
    pub metric: Option<String>,
}

/// The same list without any figures, for which no values are read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BareRunsOf(pub Study);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunList {
    pub metric: Metric,
    /// Never empty.
    pub runs: Vec<ListedRun>,
    /// The keys that vary and are not incidental.
    pub varying: Vec<String>,
    /// The keys that tell `groups` apart.
    pub grouping: Vec<String>,
    pub groups: Vec<Group>,
    /// Of runs that could not be read, and are not listed.
    pub warnings: Vec<String>,
}

/// What is `None` is not known.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedRun {
    pub found: FoundRun,
    /// Short, but enough to tell it from the others.
    pub label: String,
    /// Of the list's metric.
    pub total: Option<f64>,
    /// In seconds.
    pub run_time: Option<f64>,
    pub efficiency: Option<Efficiency>,
    pub warnings: Vec<String>,
}

impl ListedRun {
    /// Of all its threads, where their times are known.
    pub fn parallel_efficiency(&self) -> Option<f64> {
        let found = self.efficiency.as_ref()?;
        Some(
            found
                .threads
                .as_ref()
                .map_or(found.parallel, |threads| threads.hybrid),
        )
    }
}

impl RunList {
    /// `25 runs in 5 groups differ in p (27, 64) and size (25, 30).`
    pub fn headline(&self) -> String {
        const MOST_NAMED: usize = 4;
        let runs = Style::Plain.counted(self.runs.len(), "run");
        let keys = self.shown_keys();
        if keys.is_empty() {
            return match self.runs.len() {
                1 => format!("{runs}."),
                _ => format!("{runs}, all with the same parameters."),
            };
        }
        let parameters = self.parameters();
        let mut named: Vec<String> = keys
            .iter()
            .take(MOST_NAMED)
            .map(|key| describe_values(key, &parameters))
            .collect();
        if keys.len() > MOST_NAMED {
            named.push(Style::Plain.counted(keys.len() - MOST_NAMED, "more parameter"));
        }
        let groups = Style::Plain.counted(self.groups.len(), "group");
        format!("{runs} in {groups} differ in {}.", enumerated(&named))
    }

    /// The documents of one log are better chosen among as the runs at that path.
    pub fn has_several_paths(&self) -> bool {
        let first = &self.runs[0].found.path;
        self.runs.iter().any(|run| run.found.path != *first)
    }

    /// Whether the runs follow each other, as nightly ones do, rather than span a range of some number.
    pub fn is_series(&self) -> bool {
        const LEAST_RUNS: usize = 8;
        let parameters = self.parameters();
        let is_numeric = |key: &String| {
            let mut values = parameters.iter().filter_map(|run| run.value(key));
            values.all(|value| value.number().is_some())
        };
        self.runs.len() >= LEAST_RUNS && !self.varying.iter().any(is_numeric)
    }

    /// The varying keys, without `workers` where each process has one.
    pub fn shown_keys(&self) -> Vec<&str> {
        let has_threads = self
            .parameters()
            .iter()
            .any(|run| run.value(WORKERS) != run.value(PROCESSES));
        let keys = self.varying.iter().map(String::as_str);
        keys.filter(|&key| key != WORKERS || has_threads).collect()
    }

    /// What is left out, and then each distinct warning once, with the runs that have it.
    pub fn all_warnings(&self) -> Vec<String> {
        const MOST: usize = 10;
        let mut having: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for run in &self.runs {
            for warning in &run.warnings {
                having.entry(warning).or_default().push(&run.label);
            }
        }
        let mut all = self.warnings.clone();
        all.extend(having.iter().map(|(warning, labels)| match labels[..] {
            [only] => format!("{only}: {warning}"),
            _ => format!("{} and {} more: {warning}", labels[0], labels.len() - 1),
        }));
        if all.len() > MOST + 1 {
            let more = all.len() - MOST;
            all.truncate(MOST);
            all.push(format!("There are {more} more warnings."));
        }
        all
    }

    pub fn parameters(&self) -> Vec<&Parameters> {
        self.runs.iter().map(|run| &run.found.parameters).collect()
    }

    pub fn heap_bytes(&self) -> usize {
        let of_run = |run: &ListedRun| {
            let paths = 2 * run.found.path.as_os_str().len() + run.label.len();
            size_of::<ListedRun>() + paths + run.found.parameters.heap_bytes()
        };
        self.runs.iter().map(of_run).sum()
    }
}
