//! The measured threads of `profile.db`, in the order and with the labels that hpcviewer gives them.

use std::sync::Arc;

use super::block::BlockPlace;
use super::file::{DbFile, Record, Table};
use crate::error::Result;
use crate::formats::common::nodes::Nodes;
use crate::model::{Coordinates, RankId, RankKind, RankTable};
use crate::progress::Progress;

const IDENTIFIERS: u64 = 1;
const IS_SUMMARY: u32 = 1;
const IS_PHYSICAL: u16 = 1;
/// There are eight kinds of identifier.
const LONGEST_TUPLE: usize = 32;

/// One part of a thread's identity, such as `RANK 3`.
#[derive(Clone, Copy, PartialEq)]
struct Identifier {
    kind: u8,
    logical: u32,
    /// The physical id where there is one, such as a host's.
    shown: u64,
}

#[derive(Default)]
struct Tuples {
    kind_names: Vec<String>,
    identifiers: Vec<Identifier>,
    /// Where each profile's identifiers end.
    ends: Vec<usize>,
    /// For each place in a tuple, whether threads differ in it. Labels leave out the others.
    varies: Vec<bool>,
}

#[derive(Default)]
pub struct Threads {
    tuples: Arc<Tuples>,
    /// These three are by rank.
    profiles: Vec<u32>,
    coordinates: Vec<Coordinates>,
    pub blocks: Vec<BlockPlace>,
    nodes: Nodes<u64>,
    /// By position in `profile.db`; `None` for a summary.
    ranks: Vec<Option<RankId>>,
}

/// Orders threads by process, CPU before GPU, and number. Node and core only break ties.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct SortKey {
    process: u32,
    kind: RankKind,
    device: u32,
    context: u32,
    thread: u32,
    node: Option<(u32, u64)>,
    core: u32,
}

impl Threads {
    pub fn read(
        file: &DbFile,
        profiles: Table,
        kind_names: Vec<String>,
        progress: &Progress,
    ) -> Result<Self> {
        let (section_start, section_size) = file.section(IDENTIFIERS)?;
        let section = file.bytes.range(
            section_start,
            section_size,
            "the section of thread identifiers",
        )?;
        let records = file.read_table(profiles, "the table of profiles")?;
        let mut tuples = Tuples {
            kind_names,
            ..Tuples::default()
        };
        let mut sorted = Vec::new();
        let mut taken = 0;
        for (profile, record) in profiles.records(&records).enumerate() {
            progress.check()?;
            let is_thread = profile > 0 && record.u32(40) & IS_SUMMARY == 0;
            if is_thread {
                let tuple = tuple_at(&section, record.u64(32).wrapping_sub(section_start));
                tuples.identifiers.extend(
                    tuple.ok_or_else(|| {
                        file.damaged(format!("profile {profile} has no identity"))
                    })?,
                );
            }
            tuples.ends.push(tuples.identifiers.len());
            if is_thread {
                let block = BlockPlace::of(record);
                taken += block.checked_size(file)?;
                if taken > file.bytes.size() {
                    return Err(file.damaged("the values of its threads overlap"));
                }
                sorted.push((tuples.sort_key(profile as u32), profile as u32, block));
            }
        }
        sorted.sort_unstable_by_key(|&(key, profile, _)| (key, profile));

        let mut threads = Self {
            ranks: vec![None; profiles.count as usize],
            ..Self::default()
        };
        for (key, profile, block) in sorted {
            threads.add(key, profile, block);
        }
        tuples.find_varying_places(&threads.profiles);
        threads.tuples = Arc::new(tuples);
        Ok(threads)
    }

    fn add(&mut self, key: SortKey, profile: u32, block: BlockPlace) {
        let node = key
            .node
            .map(|(_, host)| self.nodes.number(host, || format!("{host:08x}")));
        // A stream's own number repeats in each GPU context, so streams are counted within their process.
        let thread = match (key.kind, self.coordinates.last()) {
            (RankKind::Cpu | RankKind::Metric, _) => key.thread,
            (RankKind::Gpu, Some(last)) if (last.kind, last.process) == (key.kind, key.process) => {
                last.thread + 1
            }
            (RankKind::Gpu, _) => 0,
        };
        self.ranks[profile as usize] = Some(RankId::new(self.profiles.len()));
        self.coordinates.push(Coordinates {
            node,
            process: key.process,
            thread,
            kind: key.kind,
        });
        self.profiles.push(profile);
        self.blocks.push(block);
    }

    pub fn count(&self) -> usize {
        self.profiles.len()
    }

    #[inline]
    pub fn rank_of(&self, profile: u32) -> Option<RankId> {
        *self.ranks.get(profile as usize)?
    }

    /// A table of some of the threads.
    pub fn table(&self, ranks: impl Iterator<Item = RankId> + Clone) -> RankTable {
        let profiles: Vec<u32> = ranks
            .clone()
            .map(|rank| self.profiles[rank.index()])
            .collect();
        let tuples = self.tuples.clone();
        RankTable::new(
            ranks.map(|rank| self.coordinates[rank.index()]),
            self.nodes.names.clone(),
        )
        .labelled(move |row| tuples.label(profiles[row.index()]))
    }
}

fn tuple_at(section: &[u8], offset: u64) -> Option<impl Iterator<Item = Identifier>> {
    let (head, rest) = section
        .get(usize::try_from(offset).ok()?..)?
        .split_at_checked(8)?;
    let count = Some(usize::from(Record(head).u16(0))).filter(|&count| count <= LONGEST_TUPLE)?;
    Some(
        rest.get(..16 * count)?
            .chunks_exact(16)
            .map(Record)
            .map(|element| {
                let logical = element.u32(4);
                let shown = if element.u16(2) & IS_PHYSICAL != 0 {
                    element.u64(8)
                } else {
                    logical.into()
                };
                Identifier {
                    kind: element.u8(0),
                    logical,
                    shown,
                }
            }),
    )
}

impl Tuples {
    fn of(&self, profile: u32) -> &[Identifier] {
        // Profile 0 is the summary, so a thread always has one before it.
        &self.identifiers[self.ends[profile as usize - 1]..self.ends[profile as usize]]
    }

    fn kind_name(&self, identifier: Identifier) -> &str {
        self.kind_names
            .get(usize::from(identifier.kind))
            .map_or("ID", String::as_str)
    }

    fn sort_key(&self, profile: u32) -> SortKey {
        let mut key = SortKey::default();
        for &identifier in self.of(profile) {
            let name = self.kind_name(identifier);
            match name {
                "NODE" => key.node = Some((identifier.logical, identifier.shown)),
                "CORE" => key.core = identifier.logical,
                "RANK" => key.process = identifier.logical,
                "GPUDEVICE" => key.device = identifier.logical,
                "GPUCONTEXT" => key.context = identifier.logical,
                "THREAD" | "GPUSTREAM" => key.thread = identifier.logical,
                _ => {}
            }
            if name.starts_with("GPU") {
                key.kind = RankKind::Gpu;
            }
        }
        key
    }

    fn find_varying_places(&mut self, profiles: &[u32]) {
        let longest = profiles
            .iter()
            .map(|&profile| self.of(profile).len())
            .max()
            .unwrap_or(0);
        let varies = |place: usize| {
            let mut present = profiles
                .iter()
                .filter_map(|&profile| self.of(profile).get(place));
            present
                .next()
                .is_some_and(|first| present.any(|other| other != first))
        };
        self.varies = (0..longest).map(varies).collect();
    }

    fn label(&self, profile: u32) -> String {
        let tuple = self.of(profile);
        let has_varying_part = self.varies[..tuple.len()].contains(&true);
        let parts = tuple
            .iter()
            .zip(&self.varies)
            .filter(|&(_, &varies)| varies || !has_varying_part);
        parts
            .map(|(&part, _)| format!("{} {}", self.kind_name(part), part.shown))
            .collect::<Vec<_>>()
            .join(" ")
    }
}
