//! A study whose runs are held against its first.
//!
//! Asking the engine for anything takes time in proportion to the number of runs. So what all runs share is asked for
//! once, here, and the time for all of them stays linear.

use std::sync::{Arc, OnceLock};

use super::run_pair::common_metric;
use crate::analysis::compare::Comparison;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::{Runs, Table};
use crate::analysis::view::ViewKind;
use crate::engine::Engine;
use crate::engine::study::{FilteredRunOf, Paired, ResolvedStudy, TableOf};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::{BY_FUNCTION, RunPair};

pub struct ComparedStudy<'a> {
    pub study: &'a Study,
    pub engine: &'a Engine,
    pub progress: &'a Progress,
    pub runs: Arc<Runs>,
    pub comparison: Arc<Comparison>,
    top_down: OnceLock<Arc<Table>>,
    by_function: OnceLock<Arc<Table>>,
}

impl<'a> ComparedStudy<'a> {
    pub fn new(study: &'a Study, engine: &'a Engine, progress: &'a Progress) -> Result<Self> {
        if study.runs.len() < 2 {
            return Err(too_few_runs());
        }
        Ok(Self {
            study,
            engine,
            progress,
            runs: engine.get(&ResolvedStudy(study.clone()), progress)?,
            comparison: engine.get(&Paired(FilteredRunOf::runs_of(study)), progress)?,
            top_down: OnceLock::new(),
            by_function: OnceLock::new(),
        })
    }

    /// It fails unless the study has the pair's later run.
    pub fn of_pair(pair: &'a RunPair, engine: &'a Engine, progress: &'a Progress) -> Result<Self> {
        if !(1..pair.study.runs.len()).contains(&pair.run) {
            return Err(too_few_runs());
        }
        Self::new(&pair.study, engine, progress)
    }

    pub fn top_down(&self) -> Result<&Arc<Table>> {
        self.table(&self.top_down, ViewKind::TopDown)
    }

    pub fn by_function(&self) -> Result<&Arc<Table>> {
        self.table(&self.by_function, BY_FUNCTION)
    }

    fn table<'b>(&self, kept: &'b OnceLock<Arc<Table>>, view: ViewKind) -> Result<&'b Arc<Table>> {
        if let Some(table) = kept.get() {
            return Ok(table);
        }
        let table = self
            .engine
            .get(&TableOf(self.study.clone(), view), self.progress)?;
        Ok(kept.get_or_init(|| table))
    }

    /// The metric, provided that the baseline and run `later` have values of it.
    pub fn common_metric(&self, metric: &str, later: usize) -> Result<&SharedMetric> {
        let name = &self.runs.metrics.to_compare(metric)?.metric.name;
        common_metric(self.study, &self.runs, name, later)
    }
}

fn too_few_runs() -> Error {
    Error::new("a comparison needs two runs").advise("Add a second one.")
}
