//! A quantity that was read now and then: a hardware counter, power, memory in use.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::cache::size::vec_bytes;
use crate::model::{Ticks, TraceRowId};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub time: Ticks,
    pub value: f64,
}

#[derive(Clone, Debug, Default)]
pub struct CounterTrack {
    pub name: String,
    pub unit: String,
    /// What it describes: a thread, a process or a node.
    pub scope: String,
    /// The row that recorded it, unless a source without a call stack did.
    pub row: Option<TraceRowId>,
    /// Each reading counts from the start of the run.
    pub is_accumulated: bool,
    /// Of a long accumulated series only every nth is kept, which loses no count.
    pub readings: Vec<Reading>,
    /// These three cover every recorded reading.
    pub count: u64,
    pub min: f64,
    pub max: f64,
}

impl CounterTrack {
    pub fn heap_bytes(&self) -> usize {
        self.name.len() + self.unit.len() + self.scope.len() + vec_bytes(&self.readings)
    }

    /// At most `limit` points that cover the window, each of which holds until the next. Thinning keeps
    /// the peaks. An accumulated counter gives its rate per second.
    pub fn curve(&self, window: Range<Ticks>, limit: usize, ticks_per_second: u64) -> Vec<Reading> {
        let first = self
            .readings
            .partition_point(|reading| reading.time <= window.start)
            .saturating_sub(1);
        let end = (self
            .readings
            .partition_point(|reading| reading.time < window.end)
            + 1)
        .min(self.readings.len());
        let shown = &self.readings[first..end.max(first)];
        if self.is_accumulated {
            rates(shown, limit, ticks_per_second)
        } else {
            peaks(shown, limit)
        }
    }
}

fn rates(readings: &[Reading], limit: usize, ticks_per_second: u64) -> Vec<Reading> {
    let stride = readings
        .len()
        .div_ceil(limit.saturating_sub(1).max(1))
        .max(1);
    let mut kept: Vec<Reading> = readings
        .iter()
        .step_by(stride)
        .chain(readings.last())
        .copied()
        .collect();
    kept.dedup_by_key(|reading| reading.time);
    let rate = |pair: &[Reading]| Reading {
        time: pair[0].time,
        value: (pair[1].value - pair[0].value) * ticks_per_second as f64
            / (pair[1].time - pair[0].time) as f64,
    };
    let mut curve: Vec<Reading> = kept.windows(2).map(rate).collect();
    if let (Some(&last), Some(end)) = (curve.last(), kept.last()) {
        curve.push(Reading {
            time: end.time,
            ..last
        });
    }
    curve
}

fn peaks(readings: &[Reading], limit: usize) -> Vec<Reading> {
    if readings.len() <= limit {
        return readings.to_vec();
    }
    let by_value = |a: &&Reading, b: &&Reading| a.value.total_cmp(&b.value);
    let mut curve = Vec::with_capacity(limit);
    for bucket in readings.chunks(readings.len().div_ceil((limit / 2).max(1))) {
        if let (Some(&low), Some(&high)) = (
            bucket.iter().min_by(by_value),
            bucket.iter().max_by(by_value),
        ) {
            curve.extend(if low.time <= high.time {
                [low, high]
            } else {
                [high, low]
            });
        }
    }
    curve
}

#[cfg(test)]
mod tests {
    use super::*;

    fn track(is_accumulated: bool, values: impl Iterator<Item = f64>) -> CounterTrack {
        let readings = values
            .zip(0..)
            .map(|(value, time)| Reading { time, value })
            .collect();
        CounterTrack {
            is_accumulated,
            readings,
            ..CounterTrack::default()
        }
    }

    #[test]
    fn a_thinned_curve_keeps_a_single_spike() {
        let curve = track(false, (0..1000).map(|at| if at == 377 { 9.0 } else { 1.0 })).curve(
            0..1000,
            10,
            1,
        );
        assert!(
            curve.len() <= 10
                && curve.contains(&Reading {
                    time: 377,
                    value: 9.0
                })
        );
    }

    #[test]
    fn an_accumulated_counter_gives_its_rate() {
        let curve = track(true, (0..1000).map(|at| 3.0 * f64::from(at))).curve(100..900, 10, 1000);
        assert!(
            (2..=10).contains(&curve.len()) && curve.iter().all(|reading| reading.value == 3000.0)
        );
    }
}
