//! One table of `gpu` as CSV, with a record for each run that has the row. Times are seconds.

use super::table_choice::GpuTable;
use crate::analysis::gpu::Traced;
use crate::bytes::sink::{Csv, Sink};
use crate::error::Result;
use crate::protocol::gpu::{CostList, GpuReport};

pub fn write(report: &GpuReport, table: GpuTable, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    match table {
        GpuTable::Gpu => write_gpus(report, &mut csv)?,
        GpuTable::Steps => write_steps(report, &mut csv)?,
        GpuTable::Idle => write_costs(report, &report.idle, &mut csv)?,
        GpuTable::Kernels => write_costs(report, &report.kernels, &mut csv)?,
        GpuTable::Callers => write_costs(report, &report.launchers, &mut csv)?,
    }
    csv.finish()
}

fn traced_runs(report: &GpuReport) -> impl Iterator<Item = (&str, &Traced)> {
    let runs = report.runs.iter();
    runs.filter_map(|run| Some((&*run.label, run.traced.as_ref()?)))
}

fn write_gpus(report: &GpuReport, csv: &mut Csv<'_>) -> Result<()> {
    csv.header([
        "run",
        "process",
        "device",
        "span",
        "compute",
        "communication",
        "memory",
        "idle",
        "non_compute",
        "exposed_communication",
        "exposed_memory",
        "overlap",
        "activities",
        "launches",
        "launch_delay_total",
        "launch_delay_max",
    ])?;
    for (label, traced) in traced_runs(report) {
        for (process, device) in traced.gpus() {
            let usage = device.usage;
            csv.text(label)?;
            csv.integer(Some(process))?;
            csv.text(device.name.as_deref().unwrap_or_default())?;
            for number in [
                usage.span,
                usage.compute,
                usage.communication,
                usage.memory,
                usage.idle,
                usage.non_compute,
                usage.exposed_communication,
                usage.exposed_memory,
                usage.overlap.unwrap_or(f64::NAN),
            ] {
                csv.number(number)?;
            }
            let delay = usage.launch_delay;
            csv.integer(Some(usage.activities))?;
            csv.integer(delay.map(|delay| delay.count))?;
            csv.number(delay.map_or(f64::NAN, |delay| delay.total))?;
            csv.number(delay.map_or(f64::NAN, |delay| delay.max))?;
            csv.end_record()?;
        }
    }
    Ok(())
}

fn write_steps(report: &GpuReport, csv: &mut Csv<'_>) -> Result<()> {
    csv.header([
        "run",
        "step",
        "process",
        "duration",
        "communication",
        "straggler",
    ])?;
    for (label, traced) in traced_runs(report) {
        for step in &traced.steps {
            for (position, &process) in step.processes.iter().enumerate() {
                csv.text(label)?;
                csv.integer(Some(step.step))?;
                csv.integer(Some(process))?;
                csv.number(step.duration[position])?;
                csv.number(step.communication[position])?;
                csv.integer(step.straggler)?;
                csv.end_record()?;
            }
        }
    }
    Ok(())
}

fn write_costs(report: &GpuReport, list: &CostList, csv: &mut Csv<'_>) -> Result<()> {
    csv.header([
        "run",
        "name",
        "class",
        "count",
        "seconds",
        "mean",
        "occupancy",
        "bytes",
    ])?;
    for row in &list.rows {
        for (run, cost) in report.runs.iter().zip(&row.costs) {
            let Some(cost) = cost else { continue };
            csv.text(&run.label)?;
            csv.text(&row.name)?;
            csv.text(row.class.map_or("", |class| class.name()))?;
            csv.integer(cost.count)?;
            csv.number(cost.seconds)?;
            csv.number(cost.mean().unwrap_or(f64::NAN))?;
            csv.number(cost.occupancy().unwrap_or(f64::NAN))?;
            csv.integer(cost.bytes)?;
            csv.end_record()?;
        }
    }
    Ok(())
}
