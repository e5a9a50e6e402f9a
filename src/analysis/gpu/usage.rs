//! How a GPU's time divides into computing, communicating, copying and idling.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::{GpuClass, GpuOperation, Ticks};

/// Seconds. Streams run side by side, so each is the time in which at least one stream does that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// From the start of the first operation to the end of the last.
    pub span: f64,
    pub compute: f64,
    pub communication: f64,
    pub memory: f64,
    pub idle: f64,
    /// Busy, but not computing. With `compute` and `idle`, it adds up to the span.
    pub non_compute: f64,
    /// The part of `non_compute` that is communication.
    pub exposed_communication: f64,
    /// The rest of `non_compute`, in which there are only copies.
    pub exposed_memory: f64,
    /// The share of the communication that runs beside computing. `None` without communication.
    pub overlap: Option<f64>,
    /// How many operations there are.
    pub activities: u64,
    /// `None` where the format records no launches.
    pub launch_delay: Option<LaunchDelay>,
}

/// The seconds from the ends of launches to the starts of their operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchDelay {
    pub count: u64,
    pub total: f64,
    pub max: f64,
}

impl LaunchDelay {
    pub fn mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.total / self.count as f64)
    }
}

/// The length of the union of intervals, which must come by start.
pub struct Union {
    end: Ticks,
    pub length: f64,
}

impl Default for Union {
    fn default() -> Self {
        Self {
            end: Ticks::MIN,
            length: 0.0,
        }
    }
}

impl Union {
    pub fn add(&mut self, interval: &Range<Ticks>) {
        let uncovered_start = interval.start.max(self.end);
        if interval.end > uncovered_start {
            self.length += interval.end.abs_diff(uncovered_start) as f64;
            self.end = interval.end;
        }
    }

    /// The next interval belongs to another recording, and may lie anywhere.
    fn restart(&mut self) {
        self.end = Ticks::MIN;
    }
}

/// It is empty or backwards where the two do not meet.
pub fn clipped(interval: Range<Ticks>, range: &Range<Ticks>) -> Range<Ticks> {
    interval.start.max(range.start)..interval.end.min(range.end)
}

#[derive(Default)]
struct Unions {
    span: Union,
    busy: Union,
    compute: Union,
    communication: Union,
    memory: Union,
    /// Compute and communication.
    kernels: Union,
}

impl Unions {
    fn add_recording(&mut self, operations: &[&GpuOperation], range: &Range<Ticks>) {
        for union in [
            &mut self.span,
            &mut self.busy,
            &mut self.compute,
            &mut self.communication,
            &mut self.memory,
            &mut self.kernels,
        ] {
            union.restart();
        }
        for operation in operations {
            self.span
                .add(&clipped(operations[0].start..operation.end, range));
            let interval = clipped(operation.start..operation.end, range);
            self.busy.add(&interval);
            match operation.class {
                GpuClass::Compute => self.compute.add(&interval),
                GpuClass::Communication => self.communication.add(&interval),
                GpuClass::Memory => self.memory.add(&interval),
            }
            if operation.class != GpuClass::Memory {
                self.kernels.add(&interval);
            }
        }
    }
}

impl Usage {
    /// Within the range. The operations must come by recording and start.
    pub fn of(
        operations: &[&GpuOperation],
        range: &Range<Ticks>,
        ticks_per_second: f64,
        records_launches: bool,
    ) -> Self {
        let mut unions = Unions::default();
        for of_recording in operations.chunk_by(|a, b| a.recording == b.recording) {
            unions.add_recording(of_recording, range);
        }
        let starting = || {
            operations
                .iter()
                .filter(|operation| range.contains(&operation.start))
        };
        let seconds = |ticks: f64| ticks / ticks_per_second;
        let delays = || starting().filter_map(|operation| operation.launch_delay());
        let launch_delay = LaunchDelay {
            count: delays().count() as u64,
            total: seconds(delays().fold(0.0, |sum, delay| sum + delay as f64)),
            max: seconds(delays().max().unwrap_or(0) as f64),
        };
        let busy = unions.busy.length;
        let compute = unions.compute.length;
        let communication = unions.communication.length;
        let exposed_communication = unions.kernels.length - compute;
        Self {
            span: seconds(unions.span.length),
            compute: seconds(compute),
            communication: seconds(communication),
            memory: seconds(unions.memory.length),
            idle: seconds(unions.span.length - busy),
            non_compute: seconds(busy - compute),
            exposed_communication: seconds(exposed_communication),
            exposed_memory: seconds(busy - unions.kernels.length),
            overlap: (communication > 0.0)
                .then(|| (communication - exposed_communication) / communication),
            activities: starting().count() as u64,
            launch_delay: records_launches.then_some(launch_delay),
        }
    }

    /// Its times are the means of theirs, and its counts their sums. `None` if there are none.
    pub fn mean(all: &[Self]) -> Option<Self> {
        let first = all.first()?;
        let mean = |part: fn(&Self) -> f64| all.iter().map(part).sum::<f64>() / all.len() as f64;
        let communication = mean(|usage| usage.communication);
        let exposed_communication = mean(|usage| usage.exposed_communication);
        let delays = || all.iter().filter_map(|usage| usage.launch_delay);
        let launch_delay = LaunchDelay {
            count: delays().map(|delay| delay.count).sum(),
            total: delays().map(|delay| delay.total).sum(),
            max: delays().map(|delay| delay.max).fold(0.0, f64::max),
        };
        Some(Self {
            span: mean(|usage| usage.span),
            compute: mean(|usage| usage.compute),
            communication,
            memory: mean(|usage| usage.memory),
            idle: mean(|usage| usage.idle),
            non_compute: mean(|usage| usage.non_compute),
            exposed_communication,
            exposed_memory: mean(|usage| usage.exposed_memory),
            overlap: (communication > 0.0).then(|| 1.0 - exposed_communication / communication),
            activities: all.iter().map(|usage| usage.activities).sum(),
            launch_delay: first.launch_delay.and(Some(launch_delay)),
        })
    }
}
