//! Finds wait states by Scalasca's formulas: time that a row spends in a call only because another
//! one is late.

mod caveats;
mod collectives;
mod dependence;
mod find;
mod flushes;
pub mod gatherings;
mod messages;
mod metrics;
mod rma;
pub mod totals;

pub use crate::model::communication::{Pattern, Violations, Wait, Waits};
pub use caveats::{caveats, late_caveats};
pub use find::find;
pub use flushes::flush_delay;
pub use messages::{Blocking, blocking_by_function};
pub use metrics::{with_wait_metrics, with_waits_in};
