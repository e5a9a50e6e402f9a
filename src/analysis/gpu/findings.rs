//! What keeps a run's GPUs from computing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cost::{CostTable, Entry, Subject};
use super::report::{RunGpus, Traced};
use super::steps::StepTimes;
use super::usage::Usage;
use crate::analysis::run::Run;
use crate::model::{ContextId, GpuClass};
use crate::order::OrderBy;

/// A smaller share of the GPUs' time is not worth a sentence.
const LEAST_SHARE: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GpuFinding {
    pub problem: GpuProblem,
    /// The seconds that a mean GPU loses.
    pub lost: f64,
    /// The costliest context that shows it, in the unfiltered tree.
    pub context: Option<ContextId>,
}

/// Shares are of the time from a GPU's first operation to its last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum GpuProblem {
    Idle {
        share: f64,
        /// The part of it in which nothing was launched. `None` where launches are not recorded.
        starved_share: Option<f64>,
        /// The host function that is charged the most, and its part of the idle time.
        function: Option<(String, f64)>,
    },
    Straggler {
        /// The one that the others wait for longest.
        process: u32,
        /// It causes at least half of the waiting.
        is_main_cause: bool,
        late_steps: usize,
        steps: usize,
        /// Of the steps' time, how long the others wait for whichever process is late.
        share: f64,
        /// The seconds of the step in which they wait longest for it.
        worst_step: [f64; 2],
    },
    /// Collectives with no computing beside them.
    ExposedCommunication {
        share: f64,
        overlap: f64,
    },
    ExposedCopies {
        share: f64,
    },
    /// A profile does not tell what overlaps. Both are seconds of all GPUs.
    MostlyCopies {
        copies: f64,
        kernels: f64,
    },
}

impl GpuProblem {
    /// Its key in CSV and JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Idle { .. } => "gpu_idle",
            Self::Straggler { .. } => "straggler",
            Self::ExposedCommunication { .. } => "exposed_communication",
            Self::ExposedCopies { .. } => "exposed_copies",
            Self::MostlyCopies { .. } => "mostly_copies",
        }
    }
}

/// The largest loss first.
pub fn findings(run: &Run, gpus: &RunGpus) -> Vec<GpuFinding> {
    let Some(traced) = &gpus.traced else {
        return Vec::from_iter(mostly_copies(run, &gpus.kernels));
    };
    let Some(mean) = traced.mean.filter(|mean| mean.span > 0.0) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    let mut unexplained_communication = mean.exposed_communication;
    if let Some(mut straggler) = straggler(&traced.steps, &gpus.kernels) {
        // Waiting that runs beside computing costs nothing.
        straggler.lost = straggler.lost.min(mean.exposed_communication);
        if straggler.lost >= LEAST_SHARE * mean.span {
            unexplained_communication -= straggler.lost;
            findings.push(straggler);
        }
    }
    // A trace of collectives alone does not show what else the GPUs did.
    if mean.compute > 0.0 || mean.communication == 0.0 {
        findings.push(idle(run, traced, &mean, &gpus.idle));
        findings.push(GpuFinding {
            problem: GpuProblem::ExposedCommunication {
                share: mean.exposed_communication / mean.span,
                overlap: mean.overlap.unwrap_or(0.0),
            },
            lost: unexplained_communication,
            context: costliest(&gpus.kernels, GpuClass::Communication),
        });
        findings.push(GpuFinding {
            problem: GpuProblem::ExposedCopies {
                share: mean.exposed_memory / mean.span,
            },
            lost: mean.exposed_memory,
            context: costliest(&gpus.kernels, GpuClass::Memory),
        });
    }
    findings.retain(|finding| finding.lost >= LEAST_SHARE * mean.span);
    findings.order_by(|a, b| b.lost.total_cmp(&a.lost));
    findings
}

/// The function's entry with the most time among those of the class.
fn largest(table: &CostTable, wanted: Option<GpuClass>) -> Option<&Entry> {
    let functions = table.0.iter().filter(|((subject, class), _)| {
        matches!(subject, Subject::Function(_)) && *class == wanted
    });
    functions
        .map(|(_, entry)| entry)
        .max_by(|a, b| a.cost.seconds.total_cmp(&b.cost.seconds))
}

fn costliest(kernels: &CostTable, class: GpuClass) -> Option<ContextId> {
    largest(kernels, Some(class)).map(|entry| entry.largest.0)
}

fn idle(run: &Run, traced: &Traced, mean: &Usage, charged: &CostTable) -> GpuFinding {
    let entry = largest(charged, None);
    let function = entry.map(|entry| {
        let name = run.names.of(&run.whole.tree.name(entry.largest.0));
        let all_idle = mean.idle * traced.gpu_count as f64;
        (name, entry.cost.seconds / all_idle)
    });
    GpuFinding {
        problem: GpuProblem::Idle {
            share: mean.idle / mean.span,
            starved_share: traced.starved.map(|starved| starved / mean.span),
            function,
        },
        // Quicker host code does not close the gaps between operations that are queued already.
        lost: traced.starved.unwrap_or(mean.idle),
        context: entry.map(|entry| entry.largest.0),
    }
}

fn straggler(steps: &[StepTimes], kernels: &CostTable) -> Option<GpuFinding> {
    let mut waits_for: BTreeMap<u32, f64> = BTreeMap::new();
    let mut lost = 0.0;
    for step in steps {
        if let Some((process, wait)) = step.straggler.zip(step.wait) {
            *waits_for.entry(process).or_default() += wait;
            // The mean is over all GPUs, of which the straggler's does not wait.
            let count = step.processes.len() as f64;
            lost += wait * (count - 1.0) / count;
        }
    }
    let all_waiting: f64 = waits_for.values().sum();
    let (&process, &caused) = waits_for.iter().rev().max_by(|a, b| a.1.total_cmp(b.1))?;
    let late_steps = || steps.iter().filter(|step| step.straggler == Some(process));
    let wait = |step: &StepTimes| step.wait.unwrap_or(0.0);
    let worst = late_steps().max_by(|a, b| wait(a).total_cmp(&wait(b)))?;
    Some(GpuFinding {
        problem: GpuProblem::Straggler {
            process,
            is_main_cause: caused > 0.5 * all_waiting,
            late_steps: late_steps().count(),
            steps: steps.len(),
            share: all_waiting / steps.iter().map(|step| step.mean_duration).sum::<f64>(),
            worst_step: [worst.start, worst.end],
        },
        lost,
        context: costliest(kernels, GpuClass::Communication),
    })
}

fn mostly_copies(run: &Run, table: &CostTable) -> Option<GpuFinding> {
    let seconds = |is_copy: bool| {
        let entries = table.0.iter();
        entries
            .filter(|((_, class), _)| (*class == Some(GpuClass::Memory)) == is_copy)
            .fold(0.0, |sum, (_, entry)| sum + entry.cost.seconds)
    };
    let copies = seconds(true);
    let kernels = seconds(false);
    if copies <= kernels {
        return None;
    }
    Some(GpuFinding {
        problem: GpuProblem::MostlyCopies { copies, kernels },
        lost: copies / run.processes().unwrap_or(1).max(1) as f64,
        context: costliest(table, GpuClass::Memory),
    })
}
