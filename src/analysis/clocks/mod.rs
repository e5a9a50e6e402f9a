//! Repairs a trace's clocks, so that no effect precedes its cause.
//!
//! `violations` measures the damage. Where it is large, `offsets` gives each node's clock a constant shift. `lifts`
//! then delays the single events that are still too early, and `apply` rewrites the log after each of the two steps.
//! The steps of the call stack stay in the file, and `shifted` repairs them as they are read.

mod apply;
mod lifts;
mod offsets;
mod repair;
mod shifted;
mod violations;

pub use repair::{has_plausible_times, repair};
pub use shifted::ShiftedTrace;
pub use violations::count_violations;
