//! The global definitions as the file has them. Ids are sparse, and references may lead nowhere.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::anchor::Anchor;
use super::fields::{Fields, UNDEFINED, read_definitions};
use super::limits::{LONGEST_LABEL, MOST_LOCATIONS};
use crate::bytes::RunFiles;
use crate::error::Result;
use crate::formats::common::limits::{Allowance, at_most};

pub const PARADIGM_OPENMP: u8 = 3;
pub const PARADIGM_MPI: u8 = 4;

/// The ids of the definition records that this reader understands.
mod id {
    pub const CLOCK_PROPERTIES: u8 = 5;
    pub const STRING: u8 = 10;
    pub const SYSTEM_NODE: u8 = 12;
    pub const LOCATION_GROUP: u8 = 13;
    pub const LOCATION: u8 = 14;
    pub const REGION: u8 = 15;
    pub const GROUP: u8 = 18;
    pub const METRIC_MEMBER: u8 = 19;
    pub const METRIC_CLASS: u8 = 20;
    pub const METRIC_INSTANCE: u8 = 21;
    pub const COMMUNICATOR: u8 = 22;
    pub const WINDOW: u8 = 24;
    pub const CALLING_CONTEXT: u8 = 34;
    pub const INTER_COMMUNICATOR: u8 = 43;
}

#[derive(Clone, Copy)]
pub struct ClockProperties {
    pub ticks_per_second: u64,
    pub epoch: u64,
    /// From the epoch to the last event. It is 0 where the trace does not say.
    pub length: u64,
}

pub struct SystemNode {
    pub name: u32,
    pub class: u32,
    pub parent: u32,
}

/// A process, or the context of an accelerator.
pub struct LocationGroup {
    pub name: u32,
    pub node: u32,
    pub creator: u32,
    pub is_accelerator: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LocationKind {
    Thread,
    Stream,
    MetricSource,
}

pub struct LocationDefinition {
    pub name: u32,
    pub kind: LocationKind,
    pub group: u32,
}

pub struct Region {
    pub name: u32,
    pub file: u32,
    pub line: u32,
    pub role: u8,
    pub paradigm: u8,
}

/// The members of a communicator, as positions in its paradigm's list of locations.
pub struct Group {
    pub members: Vec<u64>,
    pub paradigm: u8,
    /// It holds only the process that uses it.
    pub is_self: bool,
    /// Ranks in events are positions in the paradigm's list already.
    pub has_global_ranks: bool,
}

/// Every location that uses a paradigm. For MPI the position is the world rank.
pub struct ParadigmList {
    pub members: Vec<u64>,
    pub names_groups: bool,
}

pub struct Communicator {
    pub name: u32,
    pub group: u32,
    /// The second group of an inter-communicator.
    pub other_group: Option<u32>,
}

pub struct Window {
    pub name: u32,
    pub communicator: u32,
}

pub struct MetricMember {
    pub name: u32,
    pub description: u32,
    pub unit: u32,
    pub counts_from_start: bool,
    pub scale: f64,
}

pub struct MetricClass {
    pub members: Vec<u32>,
    pub is_read_at_every_step: bool,
}

pub struct MetricInstance {
    pub class: u32,
    pub scope_kind: u8,
    pub scope: u64,
}

pub struct CallingContext {
    pub region: u32,
    pub parent: u32,
}

#[derive(Default)]
pub struct Definitions {
    pub clock: Option<ClockProperties>,
    strings: FxHashMap<u32, String>,
    pub nodes: FxHashMap<u32, SystemNode>,
    pub location_groups: FxHashMap<u32, LocationGroup>,
    pub locations: BTreeMap<u64, LocationDefinition>,
    pub regions: BTreeMap<u32, Region>,
    pub groups: FxHashMap<u32, Group>,
    pub paradigm_lists: FxHashMap<u8, ParadigmList>,
    pub communicators: FxHashMap<u32, Communicator>,
    pub windows: FxHashMap<u32, Window>,
    pub metric_members: FxHashMap<u32, MetricMember>,
    pub metric_classes: BTreeMap<u32, MetricClass>,
    pub metric_instances: FxHashMap<u32, MetricInstance>,
    pub calling_contexts: FxHashMap<u32, CallingContext>,
}

impl Definitions {
    pub fn read(anchor: &Anchor, files: &RunFiles, losses: &mut Vec<String>) -> Result<Self> {
        let file = files.open(&anchor.global_definitions)?;
        let mut definitions = Self::default();
        let mut count = 0;
        let damage = read_definitions(&file, anchor.definition_chunk_size, |kind, fields| {
            definitions.add(kind, fields).inspect(|()| count += 1)
        })?;
        if definitions.locations.is_empty() {
            let cause = damage.map_or("the trace defines no thread".into(), |at| {
                format!("cut or damaged at byte {at}")
            });
            return Err(file
                .error(cause)
                .advise("Copy the trace again, or check that the run ended normally."));
        }
        definitions
            .check_limits(file.size())
            .map_err(|error| error.about(file.path()))?;
        if let Some(offset) = damage {
            losses.push(format!(
                "{} is cut or damaged at byte {offset}: {count} of {} definitions were read, so ranks, names or \
                 communicators may be missing",
                file.path().display(),
                anchor.definition_count
            ));
        }
        if definitions.clock.is_none() {
            losses
                .push("The trace does not give its clock's rate; times assume nanoseconds".into());
        }
        Ok(definitions)
    }

    /// A few bytes of definitions can stand for many locations or for a long name, again and again.
    fn check_limits(&self, file_size: u64) -> Result<()> {
        at_most(MOST_LOCATIONS, self.locations.len(), "locations")?;
        let labels = (self.locations.values().map(|location| location.name))
            .chain(self.location_groups.values().map(|group| group.name))
            .chain(self.nodes.values().map(|node| node.name))
            .chain(
                self.metric_members
                    .values()
                    .flat_map(|member| [member.name, member.unit]),
            );
        let longest = labels.map(|name| self.text(name).len()).max().unwrap_or(0);
        at_most(
            LONGEST_LABEL,
            longest,
            "bytes in the name of a location, a node or a counter",
        )?;
        let mut used = (self
            .regions
            .values()
            .flat_map(|region| [region.name, region.file]))
        .chain(
            self.communicators
                .values()
                .map(|communicator| communicator.name),
        )
        .chain(self.windows.values().map(|window| window.name));
        let names = Allowance::for_names(file_size);
        used.try_for_each(|name| names.spend(self.text(name).len()))
    }

    /// Takes a step for each member of each communicator and window.
    pub fn spend_on_members(&self, steps: &Allowance) -> Result<()> {
        let of_windows = self
            .windows
            .values()
            .filter_map(|window| self.communicators.get(&window.communicator));
        for communicator in self.communicators.values().chain(of_windows) {
            let ids = [Some(communicator.group), communicator.other_group];
            for group in ids.iter().flatten().filter_map(|id| self.groups.get(id)) {
                steps.spend(group.members.len())?;
            }
        }
        Ok(())
    }

    /// Empty for a string that is not defined.
    pub fn text(&self, id: u32) -> &str {
        self.strings.get(&id).map_or("", String::as_str)
    }

    pub fn clock(&self) -> ClockProperties {
        self.clock.unwrap_or(ClockProperties {
            ticks_per_second: 1_000_000_000,
            epoch: 0,
            length: 0,
        })
    }

    /// A metric event names a class, or an instance of one.
    pub fn class_id(&self, id: u32) -> u32 {
        self.metric_instances
            .get(&id)
            .map_or(id, |instance| instance.class)
    }

    pub fn metric_class(&self, id: u32) -> Option<&MetricClass> {
        self.metric_classes.get(&self.class_id(id))
    }

    fn add(&mut self, kind: u8, mut fields: Fields<'_>) -> Option<()> {
        let fields = &mut fields;
        match kind {
            id::CLOCK_PROPERTIES => {
                let clock = ClockProperties {
                    ticks_per_second: fields.c64()?,
                    epoch: fields.c64()?,
                    length: fields.c64().unwrap_or(0),
                };
                self.clock = if clock.ticks_per_second > 0 {
                    Some(clock)
                } else {
                    None
                };
            }
            id::STRING => _ = self.strings.insert(fields.c32()?, fields.text()?),
            id::SYSTEM_NODE => {
                let id = fields.c32()?;
                self.nodes.insert(
                    id,
                    SystemNode {
                        name: fields.c32()?,
                        class: fields.c32()?,
                        parent: fields.c32()?,
                    },
                );
            }
            id::LOCATION_GROUP => {
                let id = fields.c32()?;
                let name = fields.c32()?;
                let kind = fields.u8()?;
                let node = fields.c32()?;
                let creator = fields.c32().unwrap_or(UNDEFINED);
                self.location_groups.insert(
                    id,
                    LocationGroup {
                        name,
                        node,
                        creator,
                        is_accelerator: kind == 2,
                    },
                );
            }
            id::LOCATION => _ = self.locations.insert(fields.c64()?, location(fields)?),
            id::REGION => _ = self.regions.insert(fields.c32()?, region(fields)?),
            id::GROUP => self.add_group(fields)?,
            id::METRIC_MEMBER => {
                _ = self
                    .metric_members
                    .insert(fields.c32()?, metric_member(fields)?)
            }
            id::METRIC_CLASS => {
                let id = fields.c32()?;
                let count = fields.u8()?;
                let members = fields.list(count.into(), Fields::c32)?;
                self.metric_classes.insert(
                    id,
                    MetricClass {
                        members,
                        is_read_at_every_step: fields.u8()? == 0,
                    },
                );
            }
            id::METRIC_INSTANCE => {
                let id = fields.c32()?;
                let class = fields.c32()?;
                let _recorder = fields.c64()?;
                let instance = MetricInstance {
                    class,
                    scope_kind: fields.u8()?,
                    scope: fields.c64()?,
                };
                self.metric_instances.insert(id, instance);
            }
            id::COMMUNICATOR | id::INTER_COMMUNICATOR => {
                let id = fields.c32()?;
                let name = fields.c32()?;
                let group = fields.c32()?;
                let other_group = if kind == id::INTER_COMMUNICATOR {
                    Some(fields.c32()?)
                } else {
                    None
                };
                self.communicators.insert(
                    id,
                    Communicator {
                        name,
                        group,
                        other_group,
                    },
                );
            }
            id::WINDOW => {
                _ = self.windows.insert(
                    fields.c32()?,
                    Window {
                        name: fields.c32()?,
                        communicator: fields.c32()?,
                    },
                )
            }
            id::CALLING_CONTEXT => {
                let id = fields.c32()?;
                let region = fields.c32()?;
                let _source = fields.c32()?;
                self.calling_contexts.insert(
                    id,
                    CallingContext {
                        region,
                        parent: fields.c32()?,
                    },
                );
            }
            _ => {}
        }
        Some(())
    }

    fn add_group(&mut self, fields: &mut Fields<'_>) -> Option<()> {
        let id = fields.c32()?;
        let _name = fields.c32()?;
        let old_kind = fields.u8()?;
        let count = fields.c32()?;
        let members = fields.list(count.into(), Fields::c64)?;
        let (kind, paradigm) = match (fields.u8(), old_kind) {
            (Some(kind), _) => (kind, fields.u8().unwrap_or(0)),
            (None, 4 | 5) => (old_kind + 1, PARADIGM_MPI),
            (None, 6) => (4, PARADIGM_MPI),
            (None, _) => return Some(()),
        };
        let has_global_ranks = fields.c32().is_some_and(|flags| flags & 1 == 1);
        match kind {
            4 | 7 => {
                _ = self.paradigm_lists.insert(
                    paradigm,
                    ParadigmList {
                        members,
                        names_groups: kind == 7,
                    },
                )
            }
            5 | 6 => {
                _ = self.groups.insert(
                    id,
                    Group {
                        members,
                        paradigm,
                        is_self: kind == 6,
                        has_global_ranks,
                    },
                )
            }
            _ => {}
        }
        Some(())
    }
}

fn location(fields: &mut Fields<'_>) -> Option<LocationDefinition> {
    let name = fields.c32()?;
    let kind = fields.u8()?;
    let _event_count = fields.c64()?;
    let kind = match kind {
        2 => LocationKind::Stream,
        3 => LocationKind::MetricSource,
        _ => LocationKind::Thread,
    };
    Some(LocationDefinition {
        name,
        kind,
        group: fields.c32()?,
    })
}

fn region(fields: &mut Fields<'_>) -> Option<Region> {
    let name = fields.c32()?;
    let _description = fields.c32()?;
    let old_kind = fields.u8()?;
    let file = fields.c32()?;
    let line = fields.c32()?;
    let _end_line = fields.c32()?;
    let _canonical_name = fields.c32();
    let (role, paradigm) = fields.u8().zip(fields.u8()).unwrap_or(match old_kind {
        14 | 15 => (old_kind + 1, PARADIGM_OPENMP),
        20 => (20, PARADIGM_OPENMP),
        5..=21 | 33..=35 => (0, PARADIGM_OPENMP),
        22..=26 => (0, PARADIGM_MPI),
        _ => (0, 0),
    });
    Some(Region {
        name,
        file,
        line: if line == UNDEFINED { 0 } else { line },
        role,
        paradigm,
    })
}

fn metric_member(fields: &mut Fields<'_>) -> Option<MetricMember> {
    let name = fields.c32()?;
    let description = fields.c32()?;
    let _kind = fields.u8()?;
    let mode = fields.u8()?;
    let _value_kind = fields.u8()?;
    let base = fields.u8()?;
    let exponent = fields.c64()? as i64;
    let scale = if base == 0 { 2.0f64 } else { 10.0 }.powi(exponent.clamp(-2000, 2000) as i32);
    Some(MetricMember {
        name,
        description,
        unit: fields.c32()?,
        counts_from_start: mode == 0,
        scale,
    })
}
