//! The runs, with as many of the study's restrictions and formulas as they allow.

use super::restorer::Restorer;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::metrics::library;
use crate::error::Result;
use crate::protocol::Study;
use crate::protocol::contrast::{AsScalingStudy, WithRepetitions};
use crate::protocol::scaling::PointsOf;
use crate::protocol::summary::SummaryOf;

impl Restorer<'_> {
    pub fn restore_study(&mut self) -> Result<()> {
        let given = &self.description.study;
        if given.runs.len() < 2 {
            return self.restore_as_far_as_possible(given);
        }
        let wanted = self.ask(WithRepetitions(given.clone()))?;
        self.restore_as_far_as_possible(&wanted)?;

        let study = self.viewer.study().clone();
        // A formula's letters would come to mean other runs.
        let names_runs = self
            .viewer
            .summary()
            .metrics
            .0
            .iter()
            .any(|shared| shared.across_runs.is_some());
        let is_free =
            !self.description.forbids_scaling && self.description.window.is_none() && !names_runs;
        if is_free
            && study.compares_sums()
            && self.viewer.summary().differs_in_size()
            && let Some(scaling) = self.try_for("The scaling study", AsScalingStudy(study))?
            && let Some(scaling) = &*scaling
            // Runs that differ in more than their size make no such study, and stay a comparison.
            && let Ok(points) = self.ask(PointsOf(scaling.clone()))
        {
            self.add("The scaling study", |study| *study = points.study.clone())?;
        }
        Ok(())
    }

    fn restore_as_far_as_possible(&mut self, wanted: &Study) -> Result<()> {
        let bare = Study {
            runs: wanted.runs.clone(),
            counting: wanted.counting,
            ..Study::default()
        };
        match self.open(wanted.clone()) {
            Err(error) if !error.is_cancelled() && *wanted != bare => {}
            outcome => return outcome,
        }
        self.open(bare)?;
        self.add("The time range", |study| study.time = wanted.time)?;
        self.add("The region of interest", |study| {
            study.region = wanted.region.clone()
        })?;
        self.add("The choice of ranks", |study| {
            study.ranks = wanted.ranks.clone()
        })?;
        self.add("The recorded clocks", |study| {
            study.raw_clocks = wanted.raw_clocks
        })?;
        self.add("Values per process", |study| {
            study.per_process = wanted.per_process
        })?;
        self.add("Values per call", |study| {
            study.per_call.clone_from(&wanted.per_call)
        })?;
        self.add("The scaling study", |study| {
            study.scaling = wanted.scaling.clone()
        })?;
        for pair @ [one, other] in &wanted.metric_pairs {
            self.add(&format!("The pair {one} = {other}"), |study| {
                study.metric_pairs.push(pair.clone())
            })?;
        }
        for filter in &wanted.filters {
            self.add(&format!("The filter {}", filter.pattern), |study| {
                study.filters.push(filter.clone())
            })?;
        }
        for formula in &wanted.formulas {
            if !self.add(&format!("The formula {}", formula.name), |study| {
                study.formulas.push(formula.clone())
            })? {
                self.viewer
                    .open
                    .state
                    .resting_formulas
                    .push(formula.clone());
            }
        }
        Ok(())
    }

    /// Adds those of the user's saved formulas that these runs can compute.
    pub fn add_library(&mut self, formulas: &[Formula]) -> Result<()> {
        let usable = library::take_usable(&mut formulas.to_vec(), &self.viewer.summary().metrics);
        self.add("The saved formulas", |study| study.formulas.extend(usable))?;
        Ok(())
    }

    fn open(&mut self, study: Study) -> Result<()> {
        self.viewer.open.summary = self.ask(SummaryOf(study.clone()))?;
        self.viewer.open.state.study = study;
        Ok(())
    }

    /// False if the study does not work with the change, and stays as it was.
    fn add(&mut self, what: &str, change: impl FnOnce(&mut Study)) -> Result<bool> {
        let mut study = self.viewer.study().clone();
        change(&mut study);
        if study == *self.viewer.study() {
            return Ok(true);
        }
        let Some(summary) = self.try_for(what, SummaryOf(study.clone()))? else {
            return Ok(false);
        };
        self.viewer.open.summary = summary;
        self.viewer.open.state.study = study;
        Ok(true)
    }
}
