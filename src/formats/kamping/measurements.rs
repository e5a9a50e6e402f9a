//! The documents at a path as runs: the n-th timer with the n-th counter.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::document::Document;
use super::run;
use crate::formats::common::paths::file_name;
use crate::model::{Experiment, Measurements};
use crate::order::OrderBy;

/// Each document comes with its file. There is at least one.
#[derive(Debug)]
pub struct Documents {
    timers: Vec<(PathBuf, Document)>,
    counters: Vec<(PathBuf, Document)>,
    /// What was left out.
    warnings: Vec<String>,
    is_folder: bool,
    labels: Vec<String>,
}

impl Documents {
    pub fn new(
        timers: Vec<(PathBuf, Document)>,
        counters: Vec<(PathBuf, Document)>,
        warnings: Vec<String>,
        is_folder: bool,
    ) -> Self {
        let mut documents = Self {
            timers,
            counters,
            warnings,
            is_folder,
            labels: Vec::new(),
        };
        if documents.run_count() > 1 {
            documents.labels = labels(documents.runs());
        }
        documents
    }

    pub fn run_count(&self) -> usize {
        self.runs().len()
    }

    fn runs(&self) -> &[(PathBuf, Document)] {
        if self.timers.is_empty() {
            &self.counters
        } else {
            &self.timers
        }
    }
}

impl Measurements for Documents {
    fn experiment(self: Arc<Self>, position: usize) -> Experiment {
        let chosen = |documents: &[(PathBuf, Document)]| {
            documents
                .get(position)
                .map(|(_, document)| document.clone())
        };
        let mut experiment = run::build(chosen(&self.timers), chosen(&self.counters));
        experiment
            .warnings
            .splice(..0, self.warnings.iter().cloned());

        let (file, _) = &self.runs()[position];
        let file = std::path::absolute(file).unwrap_or_else(|_| file.clone());
        let origin = &mut experiment.origin;
        origin.folder = file.parent().unwrap_or(&file).to_owned();
        origin.title = file_name(if self.is_folder {
            &origin.folder
        } else {
            &file
        });
        origin.runs.clone_from(&self.labels);
        origin.run = position;
        // What is left out may be the very run that was asked for, and another then stands in its place.
        origin.losses.of_sums.clone_from(&self.warnings);
        origin.measurements = Some(self);
        experiment
    }
}

/// Each run's file, and the settings in which the runs differ, or else its number in that file.
fn labels(runs: &[(PathBuf, Document)]) -> Vec<String> {
    let mut common: FxHashSet<&(String, String)> = runs[0].1.config.iter().collect();
    for (_, other) in runs {
        common = other
            .config
            .iter()
            .filter(|setting| common.contains(setting))
            .collect();
    }
    let mut labels = Vec::new();
    for in_file in runs.chunk_by(|a, b| a.0 == b.0) {
        for ((path, document), number) in in_file.iter().zip(1..) {
            let own = document
                .config
                .iter()
                .filter(|setting| !common.contains(setting));
            let mut own: Vec<String> = own.map(|(key, value)| format!("{key}={value}")).collect();
            own.order();
            own.truncate(3);
            labels.push(match in_file.len() {
                1 => file_name(path),
                _ if own.is_empty() => format!("{}, repetition {number}", file_name(path)),
                _ => format!("{}, {}", file_name(path), own.join(" ")),
            });
        }
    }
    labels
}
