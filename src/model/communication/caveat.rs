//! What a trace lacks or distorts, worded once for every place that shows its waits or messages.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::Ticks;

/// A reason why a trace's waits differ from those of the run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Caveat {
    /// The tracer stopped the program to write its buffer. The time is summed over the threads.
    BufferFlushes {
        count: u64,
        seconds: f64,
    },
    /// Waits that are due to those flushes, wholly or in part, and the time of these parts.
    WaitsForFlushes {
        count: u64,
        seconds: f64,
    },
    ClockViolations {
        messages: u64,
        collectives: u64,
    },
    /// The recorded clocks had so many violations, and no time was moved by more than these seconds.
    ClocksRepaired {
        violations: u64,
        largest_shift: f64,
    },
    UnmatchedMessages {
        sends: u64,
        receives: u64,
    },
    /// Receives that were posted and then neither completed nor cancelled.
    UncompletedReceives {
        count: u64,
    },
    /// Calls of this function that took a message without a record of it.
    UnrecordedReceives {
        function: String,
        count: u64,
    },
    /// Records that are damaged or name a peer that is not defined.
    DamagedRecords {
        count: u64,
    },
}

impl Caveat {
    pub fn of_flushes<'a>(
        flushes: impl Iterator<Item = &'a Range<Ticks>>,
        ticks_per_second: u64,
    ) -> Self {
        let mut count = 0;
        let mut ticks = 0.0;
        for flush in flushes {
            count += 1;
            ticks += (flush.end - flush.start) as f64;
        }
        Self::BufferFlushes {
            count,
            seconds: ticks / ticks_per_second as f64,
        }
    }

    /// How often it occurs in the trace. With 0 there is nothing to report.
    pub fn count(&self) -> u64 {
        match *self {
            Self::ClockViolations {
                messages,
                collectives,
            } => messages + collectives,
            // The order of threads can need repair too, and that is not counted.
            Self::ClocksRepaired { violations, .. } => violations.max(1),
            Self::UnmatchedMessages { sends, receives } => sends + receives,
            Self::BufferFlushes { count, .. }
            | Self::WaitsForFlushes { count, .. }
            | Self::UncompletedReceives { count }
            | Self::UnrecordedReceives { count, .. }
            | Self::DamagedRecords { count } => count,
        }
    }

    /// A few words for a badge. The full text starts with them.
    pub fn heading(&self) -> String {
        let subject = match self {
            Self::BufferFlushes { .. } => "Buffer flushes",
            Self::WaitsForFlushes { .. } => "Waits for the tracer",
            Self::ClockViolations { .. } => "Clock violations",
            Self::ClocksRepaired { largest_shift, .. } => {
                return format!("Clocks repaired by up to {}", short_time(*largest_shift));
            }
            Self::UnmatchedMessages { .. } => "Unmatched messages",
            Self::UncompletedReceives { .. } => "Receives without a recorded end",
            Self::UnrecordedReceives { function, .. } => {
                &format!("Calls of {function} without a record")
            }
            Self::DamagedRecords { .. } => "Damaged records of communication",
        };
        format!("{subject}: {}", self.count())
    }
}

fn short_time(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.0} ns", seconds * 1e9),
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.1} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. ", self.heading())?;
        match self {
            Self::BufferFlushes { seconds, .. } => write!(
                f,
                "The tracer paused for {seconds:.6} s in all to write its events, which makes other ranks wait. \
                 Record with a larger buffer (SCOREP_TOTAL_MEMORY) or a filter"
            ),
            Self::WaitsForFlushes { seconds, .. } => write!(
                f,
                "About {seconds:.6} s of the waiting is for ranks that a flush held up, and is not the program's doing"
            ),
            Self::ClockViolations { messages, collectives } => write!(
                f,
                "The ranks' clocks disagree ({messages} in messages, {collectives} in collectives), so the waits are \
                 approximate"
            ),
            Self::ClocksRepaired { .. } => f.write_str(
                "As recorded, some events precede their causes, so waits and their causes use shifted times",
            ),
            Self::UnmatchedMessages { sends, receives } => write!(
                f,
                "They lack their other end ({sends} sent, {receives} received), so no wait is charged for them"
            ),
            Self::UncompletedReceives { .. } => {
                f.write_str("The trace names no sender for them, so no wait is charged for them")
            }
            Self::UnrecordedReceives { .. } => f.write_str(
                "No wait is charged for them, nor for later messages that may have the same sender, tag and \
                 communicator",
            ),
            Self::DamagedRecords { .. } => f.write_str("They cannot be read or name no known peer, and are left out"),
        }
    }
}
