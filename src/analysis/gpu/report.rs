//! All that is known of one run's GPUs.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::cost::{Cost, CostTable, Frames, Subject};
use super::idle::{Charges, charges};
use super::kernels::{self, GpuCosts, has_gpu_metrics};
use super::log::{Device, devices, log_of, operations_of};
use super::steps::{StepTimes, steps};
use super::usage::Usage;
use crate::analysis::run::Run;
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{ContextId, Experiment, GpuLog, RankId, Ticks, Trace, TraceRowId};
use crate::parallel;
use crate::progress::Progress;

pub fn has_gpu(experiment: &Experiment) -> bool {
    let trace = experiment.trace.as_deref();
    experiment.ranks.has_streams()
        || has_gpu_metrics(experiment)
        || trace.is_some_and(|trace| trace.rows().has_streams())
}

/// A trace that records launches has its steps even without a GPU.
fn trace_to_read(experiment: &Experiment) -> Option<&dyn Trace> {
    let trace = experiment.trace.as_deref()?;
    (trace.rows().has_streams() || trace.gpu_log().is_some()).then_some(trace)
}

#[derive(Default)]
pub struct RunGpus {
    /// `None` for a profile.
    pub traced: Option<Traced>,
    pub kernels: CostTable,
    /// The same time by the host function that launched it.
    pub launchers: CostTable,
    /// The idle time by the host function that ran meanwhile.
    pub idle: CostTable,
}

/// What only a trace tells.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traced {
    /// Those whose GPUs did anything.
    pub processes: Vec<ProcessUsage>,
    /// Over their GPUs.
    pub mean: Option<Usage>,
    pub gpu_count: usize,
    pub steps: Vec<StepTimes>,
    pub step_count: usize,
    /// The mean seconds of a step.
    pub step_duration: Option<f64>,
    /// For a mean GPU, the seconds of idle time in which the next operation was not yet launched. `None` where
    /// launches are not recorded.
    pub starved: Option<f64>,
}

impl Traced {
    pub fn heap_bytes(&self) -> usize {
        let of_step = |step: &StepTimes| {
            vec_bytes(&step.processes) + vec_bytes(&step.duration) + vec_bytes(&step.communication)
        };
        let steps = vec_bytes(&self.steps) + self.steps.iter().map(of_step).sum::<usize>();
        steps + vec_bytes(&self.processes) + self.gpu_count * size_of::<DeviceUsage>()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProcessUsage {
    pub process: u32,
    /// As if all its streams were on one GPU.
    pub usage: Usage,
    pub devices: Vec<DeviceUsage>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DeviceUsage {
    pub name: Option<String>,
    /// From the first to the last row of its process.
    pub rows_of_process: Range<TraceRowId>,
    pub usage: Usage,
}

impl RunGpus {
    /// `run` must be unfiltered, and `range` the time to which it is cut.
    pub fn of(run: &Run, range: &Range<Ticks>, progress: &Progress) -> Result<Self> {
        let tree = &run.whole.tree;
        let frames = Frames::of(tree);
        let mut gpus = Self::default();
        let costs = match trace_to_read(&run.whole) {
            Some(trace) => {
                let log = log_of(trace, tree, progress)?;
                let reading = Reading::new(run, trace, &log, range);
                let charges = reading.charges(progress)?;
                gpus.idle = reading.idle_table(&charges, &frames);
                gpus.traced = Some(reading.traced(&charges));
                reading.costs(progress)?
            }
            None if has_gpu_metrics(&run.experiment) => kernels::of_gpu_metrics(run, progress)?,
            None => kernels::of_regions(run, progress)?,
        };
        gpus.kernels = kernels::by_kernel(&costs, tree, &frames);
        gpus.launchers = kernels::by_launcher(&costs, tree, &frames);
        Ok(gpus)
    }
}

/// A trace, as far as it is chosen.
struct Reading<'a> {
    run: &'a Run,
    trace: &'a dyn Trace,
    log: &'a GpuLog,
    range: &'a Range<Ticks>,
    devices: Vec<Device>,
    ticks_per_second: f64,
    records_launches: bool,
}

fn is_chosen(run: &Run, trace: &dyn Trace, row: TraceRowId) -> bool {
    let Some(chosen) = &run.chosen else {
        return true;
    };
    // A time range gives a run without per-rank values the rows of its trace for ranks.
    let rank = if run.experiment.ranks.has_same_ranks(trace.rows()) {
        Some(RankId(row.0))
    } else {
        trace.rank_of(row)
    };
    rank.is_some_and(|rank| chosen.binary_search(&rank).is_ok())
}

impl<'a> Reading<'a> {
    fn new(run: &'a Run, trace: &'a dyn Trace, log: &'a GpuLog, range: &'a Range<Ticks>) -> Self {
        Self {
            run,
            trace,
            log,
            range,
            devices: devices(trace, |row| is_chosen(run, trace, row)),
            ticks_per_second: trace.ticks_per_second() as f64,
            records_launches: trace.gpu_log().is_some(),
        }
    }

    fn usage(&self, streams: &[TraceRowId]) -> Usage {
        Usage::of(
            &operations_of(self.log, streams),
            self.range,
            self.ticks_per_second,
            self.records_launches,
        )
    }

    /// `None` if its GPUs were not at work in the range.
    fn process_usage(&self, of_process: &[Device]) -> Option<ProcessUsage> {
        let mut devices: Vec<DeviceUsage> = of_process
            .iter()
            .map(|device| DeviceUsage {
                name: device.name.clone(),
                rows_of_process: device.rows_of_process.clone(),
                usage: self.usage(&device.streams),
            })
            .collect();
        devices.retain(|device| device.usage.span > 0.0 || device.usage.activities > 0);
        let usage = match &devices[..] {
            [] => return None,
            [only] => only.usage,
            _ => {
                let streams = of_process.iter().flat_map(|device| &device.streams);
                self.usage(&streams.copied().collect::<Vec<_>>())
            }
        };
        Some(ProcessUsage {
            process: of_process[0].process,
            usage,
            devices,
        })
    }

    fn traced(&self, charges: &[Charges]) -> Traced {
        let by_process = self.devices.chunk_by(|a, b| a.process == b.process);
        let usages = parallel::map(by_process, |devices| self.process_usage(devices));
        let processes: Vec<ProcessUsage> = usages.into_iter().flatten().collect();
        let of_gpus: Vec<Usage> = processes
            .iter()
            .flat_map(|process| &process.devices)
            .map(|device| device.usage)
            .collect();
        let mean = Usage::mean(&of_gpus);
        let mut starved = None;
        if let Some(mean) = mean
            && mean.launch_delay.is_some_and(|delay| delay.count > 0)
        {
            let queued: f64 = charges.iter().map(|charges| charges.queued).sum();
            starved = Some(mean.idle - queued / self.ticks_per_second / of_gpus.len() as f64);
        }
        let steps = self.steps();
        let in_steps: f64 = steps.iter().map(|step| step.mean_duration).sum();
        Traced {
            processes,
            mean,
            gpu_count: of_gpus.len(),
            step_count: steps.len(),
            step_duration: (!steps.is_empty()).then(|| in_steps / steps.len() as f64),
            steps,
            starved,
        }
    }

    fn steps(&self) -> Vec<StepTimes> {
        let rows = self.trace.rows();
        let chosen: BTreeSet<u32> = rows
            .ids()
            .filter(|rank| is_chosen(self.run, self.trace, TraceRowId(rank.0)))
            .map(|rank| rows.coordinates(rank).process)
            .collect();
        let has_process = |process| chosen.contains(&process);
        steps(self.trace, self.log, &self.devices, has_process, self.range)
    }

    /// For each GPU. There are none where the threads' call stacks were not sampled by time.
    fn charges(&self, progress: &Progress) -> Result<Vec<Charges>> {
        let main_metric = self.run.whole.metrics.first();
        if self.trace.is_sampled() && main_metric.is_none_or(|metric| metric.on_gpu) {
            return Ok(Vec::new());
        }
        let of_device = |device| {
            progress.check()?;
            charges(self.trace, self.log, device, self.range)
        };
        parallel::try_map(self.devices.iter(), of_device)
    }

    fn idle_table(&self, charges: &[Charges], frames: &Frames) -> CostTable {
        let mut ticks: BTreeMap<ContextId, f64> = BTreeMap::new();
        let mut queued = 0.0;
        for of_device in charges {
            for (&(_, context), charged) in &of_device.in_calls {
                *ticks.entry(frames.on_host[context.index()]).or_default() += charged;
            }
            *ticks.entry(ContextId::ROOT).or_default() += of_device.unrecorded;
            queued += of_device.queued;
        }
        let cost = |ticks: f64| Cost::of_seconds(ticks / self.ticks_per_second);
        let costs = ticks
            .into_iter()
            .filter(|&(_, ticks)| ticks > 0.0)
            .map(|(frame, ticks)| (frame, cost(ticks)))
            .collect();
        let unknown = if self.trace.is_sampled() {
            "(between samples)"
        } else {
            "(no recorded call)"
        };
        let mut table = CostTable::of_frames(&self.run.whole.tree, &costs, unknown);
        if queued > 0.0 {
            let subject = Subject::Other("(launched, but not yet started)");
            table.add(subject, None, ContextId::ROOT, &cost(queued));
        }
        table
    }

    /// Steps do not tell a kernel's calls from its pieces, so a profile is preferred to a log that is made of them.
    fn costs(&self, progress: &Progress) -> Result<GpuCosts> {
        if has_gpu_metrics(&self.run.experiment) {
            return kernels::of_gpu_metrics(self.run, progress);
        }
        let streams = self.devices.iter().flat_map(|device| &device.streams);
        let operations = streams.flat_map(|&stream| self.log.operations(stream));
        if self.records_launches || self.trace.is_sampled() {
            return Ok(kernels::of_operations(
                operations,
                self.range,
                self.ticks_per_second,
            ));
        }
        let copies = operations.filter(|operation| operation.context == ContextId::ROOT);
        let mut costs = kernels::of_operations(copies, self.range, self.ticks_per_second);
        costs.extend(kernels::of_regions(self.run, progress)?);
        Ok(costs)
    }
}
