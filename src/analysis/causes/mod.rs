//! Which code is to blame for a trace's waits, and what changing it would gain.
//!
//! ```text
//! Communication → Graph → CriticalPath          the work that sets the run time
//!                       → Delays → Cause, Chain the work that makes others wait
//!                       → predict, pop_times    the run time after a change
//! ```
//!
//! The graph holds only the moments at which rows depend on each other. What a row did between them stays in the
//! file, and `work` reads it for each question. `analysed` keeps the answers that took such a pass.
//!
//! `delays` asks `blame` why each cause was late, which compares two rows' `profile`s. `predict` reads the `growth`
//! of the work under each `scenario`, and has `replay` take the points in the order of the `schedule`.
//! `kept_work` gives the same from memory, for one prediction after another.

mod analysed;
mod balance;
mod blame;
mod build;
mod chain;
mod delays;
mod extent;
mod graph;
mod grouped;
mod growth;
mod hints;
mod kept_work;
mod marks;
mod meetings;
mod message_needs;
mod metrics;
mod path;
mod points;
mod pop;
mod predict;
mod profile;
mod ranking;
mod replay;
mod scenario;
mod schedule;
mod tally;
mod visits;
mod work;

pub use analysed::AnalysedTrace;
pub use chain::{Chain, chain};
pub use graph::{Graph, Stall};
pub use metrics::{with_raw_clocks, with_trace_metrics, with_trace_metrics_in};
pub use path::Segment;
pub use pop::pop_times;
pub use predict::predict;
pub use ranking::{Cause, CauseKind, Remedy, rank_causes};
pub use scenario::{Change, Scenario, calls_of};
pub use schedule::Schedule;
