//! How well runs use their GPUs.

use std::ops::Range;

use super::study::ResolvedStudy;
use super::{Engine, Query};
use crate::analysis::findings::{Findings, of_gpus};
use crate::analysis::gpu::{CostRow, RunGpus, findings, side_by_side};
use crate::analysis::run::Run;
use crate::analysis::studies::run_time::run_time;
use crate::analysis::time_range;
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::Ticks;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::gpu::{CostList, GpuOf, GpuReport, GpuRun};

impl Query for GpuOf {
    type Answer = GpuReport;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<GpuReport> {
        let resolved = engine.get(&ResolvedStudy(time_and_ranks(&self.study)), progress)?;
        let runs = &resolved.runs;
        progress.begin("Reading the GPUs' work", 0);
        let gpus_of = |run: &Run| RunGpus::of(run, &range_of(&self.study, run), progress);
        let gpus: Vec<RunGpus> = runs.iter().map(gpus_of).collect::<Result<_>>()?;

        let most_rows = self.most_rows.unwrap_or(usize::MAX);
        let tables: Vec<_> = gpus
            .iter()
            .map(|gpus| [&gpus.kernels, &gpus.launchers, &gpus.idle])
            .collect();
        let [kernels, launchers, idle] =
            side_by_side(runs, &tables).map(|rows| shortened(rows, runs.len(), most_rows));
        let of_run = |(run, gpus): (&Run, RunGpus)| {
            let findings = findings(run, &gpus);
            let mut traced = gpus.traced;
            if let Some(traced) = &mut traced {
                traced.steps.truncate(most_rows);
            }
            GpuRun {
                label: run.label.clone(),
                traced,
                findings,
            }
        };
        Ok(GpuReport {
            runs: runs.iter().zip(gpus).map(of_run).collect(),
            kernels,
            launchers,
            idle,
        })
    }

    fn weight(report: &GpuReport) -> usize {
        let of_row = |row: &CostRow| {
            size_of::<CostRow>() + row.name.len() + row.short_name.len() + vec_bytes(&row.costs)
        };
        let lists = [&report.kernels, &report.launchers, &report.idle];
        let rows: usize = lists.iter().flat_map(|list| &list.rows).map(of_row).sum();
        let traced = report.runs.iter().filter_map(|run| run.traced.as_ref());
        rows + traced.map(|traced| traced.heap_bytes()).sum::<usize>()
    }
}

/// Of the study's first run.
pub fn findings_of(study: &Study, engine: &Engine, progress: &Progress) -> Result<Findings> {
    if study.region.is_some() {
        // A GPU works and idles beside the host's functions, so none of its losses is that of a region.
        return Ok(Findings::default());
    }
    let resolved = engine.get(&ResolvedStudy(time_and_ranks(study)), progress)?;
    let run = &resolved.runs[0];
    progress.begin("Reading the GPUs' work", 0);
    let range = range_of(study, run);
    let gpus = RunGpus::of(run, &range, progress)?;
    Ok(of_gpus(run, &gpus, &range, run_time(run, progress)?))
}

fn time_and_ranks(study: &Study) -> Study {
    Study {
        runs: study.runs.clone(),
        time: study.time,
        ranks: study.ranks.clone(),
        ..Study::default()
    }
}

fn range_of(study: &Study, run: &Run) -> Range<Ticks> {
    match study.time.zip(run.whole.trace.as_deref()) {
        Some((time, trace)) => time_range::ticks(trace, time.from..time.to),
        None => Ticks::MIN..Ticks::MAX,
    }
}

fn shortened(mut rows: Vec<CostRow>, run_count: usize, most_rows: usize) -> CostList {
    let total = |run: usize| {
        let costs = rows.iter().filter_map(|row| row.costs[run]);
        costs.fold(0.0, |sum, cost| sum + cost.seconds)
    };
    let totals = (0..run_count).map(total).collect();
    let left_out = rows.len().saturating_sub(most_rows);
    rows.truncate(most_rows);
    CostList {
        rows,
        left_out,
        totals,
    }
}
