//! The anchor and the definitions of a written trace.

use std::collections::BTreeSet;
use std::path::Path;

use super::encoding::Field::{Byte, Fixed, Number, Text};
use super::encoding::{CHUNK_SIZE, ChunkedFile, Field, NONE, encode, mark, number};
use super::layout::{EPOCH, EVENT_FOLDER, Layout, SKEW, group_of, team_of};
use super::thread::Thread;
use crate::bytes::sink::write_file;
use crate::error::Result;

const PROCESSES_PER_NODE: usize = 4;

// Paradigms.
const COMPILER: u8 = 2;
pub const OPENMP: u8 = 3;
const MPI: u8 = 4;

// The records of a thread's definitions.
const MAPPING_TABLE: u8 = 5;
const CLOCK_OFFSET: u8 = 6;

// The records of the global definitions.
const CLOCK: u8 = 5;
const STRING: u8 = 10;
const SYSTEM_NODE: u8 = 12;
const LOCATION_GROUP: u8 = 13;
const LOCATION: u8 = 14;
const REGION: u8 = 15;
const GROUP: u8 = 18;
const METRIC_MEMBER: u8 = 19;
const METRIC_CLASS: u8 = 20;
const COMMUNICATOR: u8 = 22;
const WINDOW: u8 = 24;

/// What the definitions say that the events do not. The default is the demo's.
pub struct Details {
    /// Is given the name that the events use.
    pub describe_region: fn(&str) -> Region<'_>,
    /// The rows that are no CPU threads.
    pub gpu_streams: Vec<usize>,
    /// A counter's id is its position.
    pub counters: Vec<Counter>,
}

impl Default for Details {
    fn default() -> Self {
        // Absolute values, which are read at any time.
        let memory = Counter {
            name: "memory",
            unit: "bytes",
            mode: 0x11,
            occurrence: 2,
        };
        Self {
            describe_region: function_region,
            gpu_streams: Vec::new(),
            counters: vec![memory],
        }
    }
}

pub struct Region<'a> {
    pub name: &'a str,
    pub file: Option<&'a str>,
    pub role: u8,
    pub paradigm: u8,
}

/// A function of MPI, or else of the program.
pub fn function_region(name: &str) -> Region<'_> {
    const FUNCTION: u8 = 1;
    let paradigm = if name.starts_with("MPI_") {
        MPI
    } else {
        COMPILER
    };
    Region {
        name,
        file: None,
        role: FUNCTION,
        paradigm,
    }
}

pub struct Counter {
    pub name: &'static str,
    pub unit: &'static str,
    pub mode: u8,
    pub occurrence: u8,
}

/// The file of the global definitions.
struct Global {
    file: ChunkedFile,
    strings: usize,
}

pub(super) fn write(
    folder: &Path,
    layout: &Layout,
    threads: &[Thread],
    details: &Details,
) -> Result<()> {
    let names: BTreeSet<&str> = threads
        .iter()
        .flat_map(|thread| thread.regions.keys())
        .map(String::as_str)
        .collect();
    let names: Vec<&str> = names.into_iter().collect();
    let length = threads.iter().map(|thread| thread.time).max().unwrap_or(0) + 1;
    (0..threads.len())
        .try_for_each(|row| write_local(folder, layout, threads, row, &names, length))?;

    let mut global = Global {
        file: ChunkedFile::new(folder.join("traces.def"), layout.big_endian),
        strings: 0,
    };
    global.file.definition(
        CLOCK,
        &[Number(1_000_000_000), Number(EPOCH), Number(length), NONE],
    );
    global.system(layout, threads, &details.gpu_streams);
    for (id, name) in names.iter().enumerate() {
        global.region(id, &(details.describe_region)(name));
    }
    global.communicators(layout);
    for (id, counter) in (0..).zip(&details.counters) {
        global.counter(id, counter);
    }

    let format = [Text("OTF2"), Byte(3), Byte(2), Byte(3), Byte(0), Byte(0)];
    let storage = [
        Fixed(CHUNK_SIZE as u64),
        Fixed(CHUNK_SIZE as u64),
        Byte(1),
        Byte(1),
    ];
    let counts = [Fixed(threads.len() as u64), Fixed(global.file.count)];
    let texts = [Text(""), Text("rankscope"), Text("Simulated, not measured")];
    let mut anchor = Vec::new();
    encode(
        &[
            &mark(layout.big_endian)[..],
            &format,
            &storage,
            &counts,
            &texts,
        ]
        .concat(),
        layout.big_endian,
        &mut anchor,
    );
    // No properties, the trace's id, no snapshots and no thumbnails.
    anchor.extend([0; 4].into_iter().chain([1; 8]).chain([0; 8]).chain([2]));
    global.file.finish()?;
    write_file(&folder.join("traces.otf2"), |out| out.put(anchor))
}

fn write_local(
    folder: &Path,
    layout: &Layout,
    threads: &[Thread],
    row: usize,
    names: &[&str],
    length: u64,
) -> Result<()> {
    let mut file = ChunkedFile::new(
        folder.join(format!("{EVENT_FOLDER}/{}.def", layout.location(row))),
        layout.big_endian,
    );
    let mut global_ids = vec![NONE; threads[row].regions.len()];
    for (name, &local) in &threads[row].regions {
        global_ids[local] = number(names.partition_point(|other| *other < &**name));
    }
    if !global_ids.is_empty() {
        file.definition(
            MAPPING_TABLE,
            &[
                &[Byte(3), number(global_ids.len()), Byte(0)],
                &global_ids[..],
            ]
            .concat(),
        );
    }
    let skew = SKEW * (row / layout.threads) as u64;
    for time in [0, length] {
        file.definition(
            CLOCK_OFFSET,
            &[
                Fixed(EPOCH + skew + time),
                Number(skew.wrapping_neg()),
                Fixed(0),
            ],
        );
    }
    file.finish()
}

impl Global {
    fn text(&mut self, text: &str) -> Field<'static> {
        let id = number(self.strings);
        self.file.definition(STRING, &[id, Text(text)]);
        self.strings += 1;
        id
    }

    fn system(&mut self, layout: &Layout, threads: &[Thread], gpu_streams: &[usize]) {
        let machine = self.text("machine");
        let class = self.text("node");
        self.file
            .definition(SYSTEM_NODE, &[Number(0), machine, machine, NONE]);
        for node in 0..layout.processes.div_ceil(PROCESSES_PER_NODE) {
            let name = self.text(&format!("node{node:02}"));
            self.file
                .definition(SYSTEM_NODE, &[number(1 + node), name, class, Number(0)]);
        }
        for process in 0..layout.processes {
            let name = self.text(&format!("MPI Rank {process}"));
            self.file.definition(
                LOCATION_GROUP,
                &[
                    number(process),
                    name,
                    Byte(1),
                    number(1 + process / PROCESSES_PER_NODE),
                    NONE,
                ],
            );
        }
        for (row, thread) in threads.iter().enumerate() {
            let name = match row % layout.threads {
                0 => self.text("Master thread"),
                worker => self.text(&format!("OMP thread {worker}")),
            };
            let id = Number(layout.location(row));
            let group = number(row / layout.threads);
            let kind = if gpu_streams.contains(&row) { 2 } else { 1 };
            self.file.definition(
                LOCATION,
                &[id, name, Byte(kind), Number(thread.events.count), group],
            );
        }
    }

    fn region(&mut self, id: usize, region: &Region<'_>) {
        let name = self.text(region.name);
        let file = region.file.map_or(NONE, |file| self.text(file));
        let place = [number(id), name, NONE, Byte(0), file, Number(0), Number(0)];
        let kind = [name, Byte(region.role), Byte(region.paradigm), Number(0)];
        self.file.definition(REGION, &[&place[..], &kind].concat());
    }

    fn communicators(&mut self, layout: &Layout) {
        const LOCATIONS: u8 = 4;
        const RANKS: u8 = 5;
        let unnamed = self.text("");
        let world = self.text("MPI_COMM_WORLD");
        let window = self.text("window");
        let mut group =
            |id: usize, kind: u8, paradigm: u8, members: &mut dyn Iterator<Item = u64>| {
                let members: Vec<Field<'_>> = members.map(Number).collect();
                let head = [number(id), unnamed, Byte(0), number(members.len())];
                self.file.definition(
                    GROUP,
                    &[
                        &head,
                        &members[..],
                        &[Byte(kind), Byte(paradigm), Number(0)],
                    ]
                    .concat(),
                );
            };
        let processes = layout.processes as u64;
        let threads = layout.threads as u64;
        group(0, LOCATIONS, MPI, &mut (0..processes));
        group(
            1,
            LOCATIONS,
            OPENMP,
            &mut (0..layout.processes * layout.threads).map(|row| layout.location(row)),
        );
        group(2, RANKS, MPI, &mut (0..processes));
        for process in 0..processes {
            group(
                group_of(process as usize),
                RANKS,
                MPI,
                &mut (process..=process),
            );
            group(
                group_of(process as usize) + 1,
                RANKS,
                OPENMP,
                &mut (process * threads..(process + 1) * threads),
            );
        }
        self.file.definition(
            COMMUNICATOR,
            &[Number(0), world, Number(2), NONE, Number(0)],
        );
        for process in 0..layout.processes {
            self.file.definition(
                COMMUNICATOR,
                &[
                    number(team_of(process)),
                    unnamed,
                    number(group_of(process) + 1),
                    NONE,
                    Number(0),
                ],
            );
        }
        self.file
            .definition(WINDOW, &[Number(0), window, Number(0), Number(0)]);
    }

    fn counter(&mut self, id: u64, counter: &Counter) {
        let name = self.text(counter.name);
        let unit = self.text(counter.unit);
        let member = [
            Number(id),
            name,
            NONE,
            Byte(0),
            Byte(counter.mode),
            Byte(4),
            Byte(1),
            Number(0),
            unit,
        ];
        self.file.definition(METRIC_MEMBER, &member);
        self.file.definition(
            METRIC_CLASS,
            &[
                Number(id),
                Byte(1),
                Number(id),
                Byte(counter.occurrence),
                Byte(2),
            ],
        );
    }
}
