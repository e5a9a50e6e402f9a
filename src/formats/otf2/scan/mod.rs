//! The pass over the events that opening needs. It finds the call stacks, sums the profile, lays the index and
//! notices damage.
//!
//! `rounds` runs one `Scan` (`state`) per location. `chunks` holds the loop over the records, which hands what is rare
//! to `events` and `leaves`. `pauses`, `tasks` and `migration` keep the books on the tracer's pauses and on OpenMP tasks.
//! `sampling` fills the preview that the window shows meanwhile.

mod chunks;
mod events;
mod leaves;
mod migration;
mod pauses;
mod rounds;
mod sampling;
mod shared;
mod state;
mod tasks;

pub use rounds::scan_all;
pub use state::{Scan, State};
