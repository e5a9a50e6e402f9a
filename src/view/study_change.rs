//! A change of the study is tried before it is made, so that a failure leaves everything as it was.

use std::sync::Arc;

use super::tab::Tab;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::metrics::library;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::contrast::WithRepetitions;
use crate::protocol::summary::{Summary, SummaryOf};
use crate::protocol::{Backend, Study};

#[derive(Clone, Debug, PartialEq)]
pub struct StudyChange {
    pub study: Study,
    pub resting_formulas: Vec<Formula>,
    /// The change may bring or take inputs of formulas. One whose input is gone must not stand in its way.
    pub changes_metrics: bool,
    /// To sort by, once it exists.
    pub new_metric: Option<String>,
    /// To go to, once the runs are open.
    pub tab: Option<Tab>,
}

/// A study that works, with what it holds.
#[derive(Clone, Debug)]
pub struct TriedStudy {
    pub study: Study,
    pub resting_formulas: Vec<Formula>,
    pub summary: Arc<Summary>,
}

impl StudyChange {
    pub fn try_out(&self, backend: &dyn Backend, progress: &Progress) -> Result<TriedStudy> {
        let mut study = self.study.clone();
        let mut resting_formulas = self.resting_formulas.clone();
        if self.changes_metrics {
            if study.runs.len() > 1 {
                study = Study::clone(&*backend.ask(WithRepetitions(study), progress)?);
            }
            resting_formulas.splice(0..0, std::mem::take(&mut study.formulas));
            let measured = backend.ask(SummaryOf(study.clone()), progress)?;
            study.formulas = library::take_usable(&mut resting_formulas, &measured.metrics);
        }
        let summary = backend.ask(SummaryOf(study.clone()), progress)?;
        Ok(TriedStudy {
            study,
            resting_formulas,
            summary,
        })
    }
}
