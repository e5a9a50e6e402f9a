//! Opens what the regression gate must see: every configuration, and costs per process where sizes differ.

use super::compared::ComparedStudy;
use super::configurations::{Configuration, configurations};
use crate::analysis::compare::gate::costs::GatedRuns;
use crate::analysis::compare::gate::{self, Basis, Judgement, Outcome, Verdict};
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::compare::VerdictOf;

impl Query for VerdictOf {
    type Answer = Verdict;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Verdict> {
        let per_process = divided(&self.study);
        let mut sizes = BothSizes::new(&self.study, &per_process, engine, progress)?;
        let mut by_run = Vec::new();
        for later in 1..self.study.runs.len() {
            by_run.push((later, configurations(&sizes.summed, later)?));
        }
        let pair_count: usize = by_run.iter().map(|(_, found)| found.len().max(1)).sum();
        let gate = Gate {
            request: self,
            ruling_count: pair_count * self.metrics.len(),
        };

        let mut judgements = Vec::new();
        for (later, configurations) in by_run {
            if configurations.is_empty() {
                judgements.extend(gate.judge(&mut sizes, later, "")?);
            }
            for configuration in configurations {
                judgements.extend(gate.judge_configuration(&sizes.summed, later, configuration)?);
            }
        }
        Ok(Verdict {
            limits: self.limits.clone(),
            judgements,
        })
    }
}

fn divided(study: &Study) -> Study {
    Study {
        per_process: true,
        ..study.clone()
    }
}

/// Sums over unequal numbers of processes say nothing of speed, so such runs are judged per process.
struct BothSizes<'a> {
    summed: ComparedStudy<'a>,
    divided_study: &'a Study,
    divided: Option<ComparedStudy<'a>>,
}

impl<'a> BothSizes<'a> {
    fn new(
        study: &'a Study,
        divided_study: &'a Study,
        engine: &'a Engine,
        progress: &'a Progress,
    ) -> Result<Self> {
        Ok(Self {
            summed: ComparedStudy::new(study, engine, progress)?,
            divided_study,
            divided: None,
        })
    }

    fn divided(&mut self) -> Result<&ComparedStudy<'a>> {
        let divided = match self.divided.take() {
            Some(divided) => divided,
            None => {
                ComparedStudy::new(self.divided_study, self.summed.engine, self.summed.progress)?
            }
        };
        Ok(self.divided.insert(divided))
    }
}

struct Gate<'a> {
    request: &'a VerdictOf,
    ruling_count: usize,
}

impl Gate<'_> {
    /// A judgement for each metric.
    fn judge(
        &self,
        sizes: &mut BothSizes<'_>,
        later: usize,
        configuration: &str,
    ) -> Result<Vec<Judgement>> {
        let unequal_processes = sizes.summed.runs.unequal_processes(later);
        let compared = match unequal_processes {
            Some(_) => sizes.divided()?,
            None => &sizes.summed,
        };
        let study = compared.study;
        let runs = GatedRuns {
            table: compared.by_function()?,
            comparison: &compared.comparison,
            later,
            paths: [&study.runs[0].path, &study.runs[later].path],
            uses_trace: study.time.is_some(),
        };
        let mut judgements = Vec::new();
        for name in &self.request.metrics {
            if compared.runs.metrics.named(name)?.across_runs.is_some() {
                let cause = format!(
                    "the formula {name} names runs, so it has no change for the gate to judge"
                );
                return Err(
                    Error::new(cause).advise("Choose a metric that each run has on its own.")
                );
            }
            let shared = compared.common_metric(name, later)?;
            let costs = runs.costs(shared, compared.progress)?;
            let basis = Basis {
                configuration: configuration.to_owned(),
                repetitions: costs.total_samples.counts(),
                unequal_processes,
            };
            let ruling = gate::judge(
                costs,
                &self.request.limits,
                &shared.metric,
                self.ruling_count,
            )?;
            judgements.push(Judgement {
                run: later,
                metric: shared.metric.clone(),
                basis,
                outcome: ruling.outcome,
                within_noise: ruling.within_noise,
            });
        }
        Ok(judgements)
    }

    fn judge_configuration(
        &self,
        compared: &ComparedStudy<'_>,
        later: usize,
        configuration: Configuration,
    ) -> Result<Vec<Judgement>> {
        let outcome = match configuration.groups {
            [Some(before), Some(after)] => {
                let mut study = compared.study.clone();
                study.runs[0] = before;
                study.runs[later] = after;
                study.tell_copies_apart();
                let per_process = divided(&study);
                let mut sizes =
                    BothSizes::new(&study, &per_process, compared.engine, compared.progress)?;
                return self.judge(&mut sizes, later, &configuration.name);
            }
            [None, _] => Outcome::ConfigurationNew,
            [_, None] => Outcome::ConfigurationGone,
        };
        let mut judgements = Vec::new();
        for name in &self.request.metrics {
            judgements.push(Judgement {
                run: later,
                metric: compared.runs.metrics.named(name)?.metric.clone(),
                basis: Basis {
                    configuration: configuration.name.clone(),
                    ..Basis::default()
                },
                outcome: outcome.clone(),
                within_noise: Vec::new(),
            });
        }
        Ok(judgements)
    }
}
