//! A trace's ticks as text and as an axis, exact however late in the run they are.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::figure::Axis;
use crate::figure::number::Style;
use crate::model::{Ticks, Trace};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Clock {
    ticks_per_second: f64,
}

impl Clock {
    pub fn of(trace: &dyn Trace) -> Self {
        Self {
            ticks_per_second: trace.ticks_per_second().max(1) as f64,
        }
    }

    pub fn seconds(self, ticks: Ticks) -> f64 {
        ticks as f64 / self.ticks_per_second
    }

    pub fn ticks(self, seconds: f64) -> Ticks {
        (seconds * self.ticks_per_second).round() as Ticks
    }

    /// With the fewest decimals that still name this tick, since a command line will show them.
    pub fn short_seconds(self, ticks: Ticks) -> f64 {
        let seconds = self.seconds(ticks);
        let mut rounded = (0..15)
            .map(|decimals| 10_f64.powi(decimals))
            .map(|scale| (seconds * scale).round() / scale);
        rounded
            .find(|&short| self.ticks(short) == ticks)
            .unwrap_or(seconds)
    }

    /// To the clock's resolution, or the nanosecond.
    pub fn moment(self, time: Ticks) -> String {
        self.to_decimals(time, self.ticks_per_second.log10().ceil().min(9.0) as usize)
    }

    /// As precise as a pointer is in this window.
    pub fn near(self, time: Ticks, window: &Range<Ticks>) -> String {
        let length = self.seconds(window.end - window.start);
        self.to_decimals(
            time,
            (3.0 - length.log10().floor()).clamp(0.0, 9.0) as usize,
        )
    }

    /// In the unit that suits it, and without zeros at the end: `31.5 µs`. The decimals are those of seconds.
    fn to_decimals(self, time: Ticks, decimals: usize) -> String {
        let seconds = self.seconds(time);
        let (unit, places) = match seconds.abs() {
            0.0 | 1.0.. => ("s", 0),
            1e-3.. => ("ms", 3),
            _ => ("µs", 6),
        };
        let value = seconds * 10_f64.powi(places as i32);
        let digits = format!("{value:.*}", decimals.saturating_sub(places));
        let fraction = digits.split_once('.').map_or("", |(_, fraction)| fraction);
        let needed = fraction.trim_end_matches('0').len();
        format!("{} {unit}", Style::Typeset.fixed(value, needed))
    }

    pub fn duration(self, ticks: Ticks) -> String {
        Style::Typeset.quantity(self.seconds(ticks), "s")
    }

    /// A narrow window late in the run counts from a round moment, or its labels would differ in their last digit only.
    pub(super) fn axis(self, window: &Range<Ticks>) -> Axis {
        let start = self.seconds(window.start);
        let length = self.seconds(window.end - window.start);
        if start < length * 200.0 {
            return Axis::span("Time", "s", start, start + length);
        }
        let exponent = length.log10().ceil() as i32 + 1;
        let origin = (start / 10_f64.powi(exponent)).floor() * 10_f64.powi(exponent);
        let title = format!(
            "Time after {} s",
            Style::Typeset.fixed(origin, (-exponent).max(0) as usize)
        );
        Axis::span(&title, "s", start - origin, start - origin + length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_seconds_name_the_same_tick() {
        let clock = Clock {
            ticks_per_second: 2_593_993_000.0,
        };
        let short = clock.short_seconds(14_177_677_183);
        assert_eq!(clock.ticks(short), 14_177_677_183);
        assert!(short.to_string().len() <= 12, "{short}");
    }

    #[test]
    fn nanoseconds_an_hour_in_can_be_told_apart() {
        let clock = Clock {
            ticks_per_second: 1e9,
        };
        let hour = 3_600_000_000_000;
        assert!(clock.moment(hour + 7).ends_with("007 s"));
        assert_eq!(clock.moment(31_500), "31.5 µs");
        assert_eq!(clock.near(132_109_626, &(0..216_000_000)), "132.1 ms");
        let axis = clock.axis(&(hour + 1020..hour + 1070));
        assert!((axis.low - 20e-9).abs() < 1e-11 && (axis.high - 70e-9).abs() < 1e-11);
        assert!(axis.heading().ends_with("001 s (ns)"), "{}", axis.heading());
    }
}
