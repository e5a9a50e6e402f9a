//! What the definitions may ask for. A few bytes of them can stand for a long name, a deep stack or a large group.

use crate::error::Result;
use crate::formats::common::limits::{Allowance, at_most};

pub const MOST_LOCATIONS: usize = 1 << 20;
/// Of a location, a node or a counter. Each track of a counter has a copy of these.
pub const LONGEST_LABEL: usize = 1024;
/// Of those that are read at every step. Score-P reads 20 from a source.
pub const MOST_COUNTERS: usize = 4096;
const MOST_COUNTERS_OF_ALL_LOCATIONS: usize = 1 << 24;

/// Each byte of events allows so many steps. A walk this short is not counted, since its event has a byte or more.
pub const STEPS_PER_BYTE: usize = 64;

/// Unit tests reach the limit sooner.
const FREE_STEPS: u64 = if cfg!(test) { 1 << 18 } else { 1 << 25 };

pub fn check_counters(counters: usize, locations: usize) -> Result<()> {
    at_most(
        MOST_COUNTERS,
        counters,
        "counters that are read at every call",
    )?;
    at_most(
        MOST_COUNTERS_OF_ALL_LOCATIONS,
        counters * locations,
        "counters on all its locations together",
    )
}

/// The steps through call stacks and communicators that so many bytes of events can pay for.
pub fn steps(event_bytes: u64) -> Allowance {
    let limit = event_bytes
        .saturating_mul(STEPS_PER_BYTE as u64)
        .saturating_add(FREE_STEPS);
    Allowance::new(limit, "steps through its call stacks and communicators")
}
