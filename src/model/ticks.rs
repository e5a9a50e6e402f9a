//! The unit of time in traces.

/// A moment, in ticks of the trace's clock since the trace's start.
pub type Ticks = i64;
