//! What the definitions may ask for. A few bytes of them can stand for a long name, a deep stack or a large group.

use super::definitions::Definitions;
use crate::error::Result;
use crate::formats::common::limits::{Allowance, at_most};

const MOST_LOCATIONS: usize = 1 << 20;
/// Of a location, a node or a counter. Each track of a counter has a copy of these.
const LONGEST_LABEL: usize = 1024;
/// Of those that are read at every step. Score-P reads 20 from a source.
pub const MOST_COUNTERS: usize = 4096;
const MOST_COUNTERS_OF_ALL_LOCATIONS: usize = 1 << 24;

/// Each byte of events allows so many steps. A walk this short is not counted, since its event has a byte or more.
pub const STEPS_PER_BYTE: usize = 64;

/// Unit tests reach the limit sooner.
const FREE_STEPS: u64 = if cfg!(test) { 1 << 18 } else { 1 << 25 };

pub fn check_definitions(definitions: &Definitions, file_size: u64) -> Result<()> {
    at_most(MOST_LOCATIONS, definitions.locations.len(), "locations")?;
    let labels = (definitions.locations.values().map(|location| location.name))
        .chain(definitions.location_groups.values().map(|group| group.name))
        .chain(definitions.nodes.values().map(|node| node.name))
        .chain(definitions.metric_members.values().flat_map(|member| [member.name, member.unit]));
    let longest = labels.map(|name| definitions.text(name).len()).max().unwrap_or(0);
    at_most(LONGEST_LABEL, longest, "bytes in the name of a location, a node or a counter")?;
    let mut used = (definitions.regions.values().flat_map(|region| [region.name, region.file]))
        .chain(definitions.communicators.values().map(|communicator| communicator.name))
        .chain(definitions.windows.values().map(|window| window.name));
    let names = Allowance::for_names(file_size);
    used.try_for_each(|name| names.spend(definitions.text(name).len()))
}

pub fn check_counters(counters: usize, locations: usize) -> Result<()> {
    at_most(MOST_COUNTERS, counters, "counters that are read at every call")?;
    at_most(MOST_COUNTERS_OF_ALL_LOCATIONS, counters * locations, "counters on all its locations together")
}

/// The steps through call stacks and communicators that so many bytes of events can pay for.
pub fn steps(definitions: &Definitions, event_bytes: u64) -> Result<Allowance> {
    let limit = event_bytes.saturating_mul(STEPS_PER_BYTE as u64).saturating_add(FREE_STEPS);
    let steps = Allowance::new(limit, "steps through its call stacks and communicators");
    let of_windows = definitions.windows.values().filter_map(|it| definitions.communicators.get(&it.communicator));
    let groups = definitions.communicators.values().chain(of_windows).flat_map(|it| [Some(it.group), it.other_group]);
    groups.flatten().filter_map(|id| definitions.groups.get(&id)).try_for_each(|it| steps.spend(it.members.len()))?;
    Ok(steps)
}
