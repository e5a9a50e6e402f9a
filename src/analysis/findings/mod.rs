//! What to fix, and what that would gain: the sentences that a run opens on.
//!
//! `finding.rs` has the type and the list of kinds. Each other file searches for some kinds, and `search.rs` runs
//! those that need only a profile.

mod culprits;
mod delays;
mod finding;
mod gpu;
mod imbalance;
mod overhead;
mod processes;
mod profile;
mod search;
mod serial;
mod tiny;

pub use culprits::Culprits;
pub use finding::{Evidence, Finding, Findings, Gain, Moment};
pub use gpu::of_gpus;
pub use profile::Profile;
pub use search::of_profile;
