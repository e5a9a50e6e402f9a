//! The sentences about GPUs, which the window and the command line share.

use super::compare::run_name;
use super::gpu::GpuReport;
use crate::analysis::gpu::{GpuProblem, Traced};
use crate::figure::number::Style;

/// A host function with a smaller part of the idle time is one of many.
const MAIN_PART: f64 = 0.2;

impl GpuProblem {
    pub fn sentence(&self, style: Style) -> String {
        let percent = |share: &f64| style.percent(*share);
        match self {
            Self::Idle {
                share,
                starved_share,
                function,
            } => {
                let mut text = match starved_share {
                    Some(starved) => format!(
                        "GPUs wait for the host to launch work for {} of their time",
                        percent(starved)
                    ),
                    None => format!("GPUs are idle for {} of their time", percent(share)),
                };
                match function {
                    Some((name, part)) if *part >= MAIN_PART => {
                        text += &format!("; {} of the idle time falls in {name}", percent(part));
                    }
                    Some((name, part)) => {
                        text += &format!(
                            "; the idle time is spread out, and {name} leads with {}",
                            percent(part)
                        );
                    }
                    None => {}
                }
                text + "."
            }
            Self::Straggler {
                process,
                steps: 1,
                share,
                ..
            } => format!(
                "Process {process} is the straggler; the others wait in collectives for {} of the step.",
                percent(share)
            ),
            Self::Straggler {
                process,
                is_main_cause: true,
                late_steps,
                steps,
                share,
                ..
            } => format!(
                "Process {process} is the straggler in {late_steps} of {}; the others wait in collectives for {} of a step.",
                style.counted(*steps, "step"),
                percent(share)
            ),
            Self::Straggler { process, share, .. } => format!(
                "Processes wait in collectives for {} of a step, for a straggler that changes; process {process} costs the most.",
                percent(share)
            ),
            Self::ExposedCommunication { share, overlap } => format!(
                "GPUs only communicate for {} of their time, since just {} of the collectives' time overlaps computing.",
                percent(share),
                percent(overlap)
            ),
            Self::ExposedCopies { share } => {
                format!("GPUs only copy for {} of their time.", percent(share))
            }
            Self::MostlyCopies { copies, kernels } => format!(
                "GPUs spend {} on copies, and {} in kernels.",
                style.quantity(*copies, "s"),
                style.quantity(*kernels, "s")
            ),
        }
    }

    pub fn advice(&self) -> &'static str {
        match self {
            Self::Idle {
                function: Some((_, part)),
                ..
            } if *part >= MAIN_PART => "Speed that code up, or let it run while the GPU works.",
            Self::Idle { .. } => {
                "Give the GPU more work for each launch: larger batches, fused kernels or graphs."
            }
            Self::Straggler { .. } => {
                "Compare what the straggler does before its collectives with the other processes."
            }
            Self::ExposedCommunication { .. } => {
                "Start collectives earlier, beside computing, or send less."
            }
            Self::ExposedCopies { .. } | Self::MostlyCopies { .. } => {
                "Keep data on the GPU, or copy from pinned memory on a stream of its own."
            }
        }
    }
}

impl GpuReport {
    /// For each run, where its GPUs' time goes.
    pub fn summaries(&self, style: Style) -> Vec<String> {
        let of_run = |position: usize| {
            let run = &self.runs[position];
            let text = match run.traced.as_ref().and_then(|traced| shares(traced, style)) {
                Some(shares) => shares,
                None => self.profile_summary(position, style),
            };
            if self.runs.len() == 1 {
                text
            } else {
                format!("{} ({}): {text}", run_name(position), run.label)
            }
        };
        (0..self.runs.len()).map(of_run).collect()
    }

    fn profile_summary(&self, run: usize, style: Style) -> String {
        let total = self.kernels.totals[run];
        if total == 0.0 {
            return "No work on a GPU was recorded.".to_owned();
        }
        format!(
            "Kernels and copies take {}. Idle time and overlap need a trace.",
            style.quantity(total, "s")
        )
    }
}

fn shares(traced: &Traced, style: Style) -> Option<String> {
    let mean = traced.mean.filter(|mean| mean.span > 0.0)?;
    let parts = [
        (mean.compute, "computing"),
        (mean.exposed_communication, "only communicating"),
        (mean.exposed_memory, "only copying"),
        (mean.idle, "idle"),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(seconds, _)| *seconds > 0.0)
        .map(|(seconds, doing)| format!("{} {doing}", style.percent(seconds / mean.span)))
        .collect();
    Some(format!(
        "{} over {}: {}.",
        style.counted(traced.gpu_count, "GPU"),
        style.quantity(mean.span, "s"),
        parts.join(", ")
    ))
}
