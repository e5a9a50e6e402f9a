//! How the run time changed, what else differs, and all findings of a comparison in one reply.

use super::advice::obstacle;
use super::compared::ComparedStudy;
use crate::analysis::compare::changes::Change;
use crate::analysis::compare::differences::differences;
use crate::analysis::noise::{RISK_OF_TOTAL, Samples};
use crate::analysis::overview::time_metric;
use crate::analysis::studies::names::parameters_in;
use crate::analysis::studies::run_time::run_time;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::advice::Advice;
use crate::protocol::contrast::{
    ComparisonOf, ComparisonReport, Contrast, ContrastOf, LaterRun, RunTime,
};

impl Query for ContrastOf {
    type Answer = Contrast;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Contrast> {
        ComparedStudy::of_pair(&self.0, engine, progress)?.contrast(self.0.run)
    }
}

impl Query for ComparisonOf {
    type Answer = ComparisonReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<ComparisonReport> {
        let compared = ComparedStudy::new(&self.study, engine, progress)?;
        let mut report = ComparisonReport {
            later_runs: Vec::new(),
            advice: compared.advice_on_all(&self.metric)?,
        };
        // The threads below would otherwise all wait for the one that makes it.
        compared.top_down()?;
        let later_runs = 1..self.study.runs.len();
        let findings = parallel::map(later_runs, |later| self.findings(&compared, later));
        for found in findings {
            let (run, advice) = found?;
            report.later_runs.push(run);
            report.advice.extend(advice);
        }
        Ok(report)
    }
}

impl ComparisonOf {
    fn findings(
        &self,
        compared: &ComparedStudy<'_>,
        later: usize,
    ) -> Result<(LaterRun, Vec<Advice>)> {
        let shared = compared.runs.metrics.to_compare(&self.metric)?;
        let is_common = shared.runs[0].is_some() && shared.runs[later].is_some();
        let changes = || match self.most_functions {
            Some(most) if is_common => compared.changes(&self.metric, later, most).map(Some),
            _ => Ok(None),
        };
        let (changes, matching) =
            parallel::join(changes, || compared.matching(&self.metric, later));
        let run = LaterRun {
            position: later,
            changes: changes?,
            matching: matching?,
            contrast: compared.contrast(later)?,
        };
        let mut advice = Vec::from_iter(obstacle(&run.matching, later));
        if run.changes.is_some() {
            advice.extend(compared.advice_on_change(&self.metric, later)?);
        }
        Ok((run, advice))
    }
}

impl ComparedStudy<'_> {
    fn contrast(&self, later: usize) -> Result<Contrast> {
        let named = [0, later].map(|run| {
            let name = self.study.runs[run].path.file_name().unwrap_or_default();
            parameters_in(name.to_str())
        });
        let runs = [0, later].map(|run| &self.runs.runs[run]);
        Ok(Contrast {
            run_time: self.run_time(later)?,
            differences: differences(runs, named.each_ref()),
        })
    }

    fn run_time(&self, later: usize) -> Result<Option<RunTime>> {
        let runs = [0, later].map(|run| &self.runs.runs[run]);
        let quiet = self.progress.quiet();
        let mut samples = Samples::default();
        for (times, run) in samples.0.iter_mut().zip(runs) {
            // A damaged time must not keep the runs from being compared in another metric.
            let Ok(known) = run.each_repetition(|own| run_time(own, &quiet)) else {
                return self.progress.check().map(|()| None);
            };
            times.extend(known.into_iter().flatten());
        }
        if samples.0.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        let mean = |times: &Vec<f64>| times.iter().sum::<f64>() / times.len() as f64;
        let means = samples.0.each_ref().map(mean);
        Ok(Some(RunTime {
            change: Change(means.map(Some)),
            noise: samples.noise(means, RISK_OF_TOTAL),
            is_upper_bound: runs
                .iter()
                .any(|run| time_metric(&run.experiment).is_none()),
        }))
    }
}
