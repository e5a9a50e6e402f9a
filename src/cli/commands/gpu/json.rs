//! `gpu` as JSON.

use serde::Serialize;

use super::table_choice::GpuTable;
use crate::analysis::gpu::{Cost, CostRow, GpuFinding, ProcessUsage, StepTimes, Usage};
use crate::bytes::sink::Sink;
use crate::cli::output::json::write_document;
use crate::error::Result;
use crate::figure::number::Style;
use crate::model::GpuClass;
use crate::protocol::gpu::{CostList, GpuReport, GpuRun};

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    runs: OneOrEach<Run<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kernels: Option<Vec<Row<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callers: Option<Vec<Row<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    idle: Option<Vec<Row<'a>>>,
}

/// The keys of a single run stand in the object itself, and those of several in its list `runs`.
#[derive(Serialize)]
#[serde(untagged)]
enum OneOrEach<T> {
    One(Option<T>),
    Each { runs: Vec<Option<T>> },
}

impl<T> OneOrEach<T> {
    fn of(runs: impl Iterator<Item = Option<T>>) -> Self {
        let mut runs: Vec<Option<T>> = runs.collect();
        if runs.len() == 1 {
            Self::One(runs.remove(0))
        } else {
            Self::Each { runs }
        }
    }
}

#[derive(Serialize)]
struct Run<'a> {
    label: &'a str,
    findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<Vec<Process<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<&'a [StepTimes]>,
}

#[derive(Serialize)]
struct Finding {
    kind: &'static str,
    text: String,
    advice: &'static str,
    seconds: f64,
}

#[derive(Serialize)]
struct Process<'a> {
    process: u32,
    #[serde(flatten)]
    usage: &'a Usage,
    devices: Vec<Device<'a>>,
}

#[derive(Serialize)]
struct Device<'a> {
    name: Option<&'a str>,
    #[serde(flatten)]
    usage: &'a Usage,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<GpuClass>,
    #[serde(flatten)]
    costs: OneOrEach<Numbers>,
}

#[derive(Serialize)]
struct Numbers {
    count: Option<u64>,
    seconds: f64,
    mean: Option<f64>,
    occupancy: Option<f64>,
    bytes: Option<u64>,
}

pub fn write(report: &GpuReport, only: Option<GpuTable>, out: &mut Sink<'_>) -> Result<()> {
    let is_traced = report.runs.iter().any(|run| run.traced.is_some());
    let document = Document {
        runs: OneOrEach::of(report.runs.iter().map(|its| Some(run(its, only)))),
        kernels: GpuTable::Kernels
            .is_shown(only)
            .then(|| rows(&report.kernels)),
        callers: GpuTable::Callers
            .is_shown(only)
            .then(|| rows(&report.launchers)),
        idle: (is_traced && GpuTable::Idle.is_shown(only)).then(|| rows(&report.idle)),
    };
    write_document(out, &document)
}

fn run(run: &GpuRun, only: Option<GpuTable>) -> Run<'_> {
    let traced_for = |table: GpuTable| run.traced.as_ref().filter(|_| table.is_shown(only));
    let finding = |finding: &GpuFinding| Finding {
        kind: finding.problem.name(),
        text: finding.problem.sentence(Style::Plain),
        advice: finding.problem.advice(),
        seconds: finding.lost,
    };
    Run {
        label: &run.label,
        findings: run.findings.iter().map(finding).collect(),
        gpu: traced_for(GpuTable::Gpu).map(|traced| traced.processes.iter().map(process).collect()),
        steps: traced_for(GpuTable::Steps).map(|traced| &traced.steps[..]),
    }
}

fn process(process: &ProcessUsage) -> Process<'_> {
    let devices = process.devices.iter().map(|device| Device {
        name: device.name.as_deref(),
        usage: &device.usage,
    });
    Process {
        process: process.process,
        usage: &process.usage,
        devices: devices.collect(),
    }
}

fn rows(list: &CostList) -> Vec<Row<'_>> {
    list.rows.iter().map(row).collect()
}

fn row(row: &CostRow) -> Row<'_> {
    let numbers = |cost: Cost| Numbers {
        count: cost.count,
        seconds: cost.seconds,
        mean: cost.mean(),
        occupancy: cost.occupancy(),
        bytes: cost.bytes,
    };
    Row {
        name: &row.name,
        class: row.class,
        costs: OneOrEach::of(row.costs.iter().map(|cost| cost.map(numbers))),
    }
}
