//! The measured threads and GPU streams, with their coordinates in columns.
//!
//! The reader says what each rank is. Statistics, shares and efficiencies ask for its `RankRole` and guess nothing.

use std::sync::{Arc, OnceLock};

use super::RankId;
use crate::cache::size::vec_bytes;
use crate::order::OrderBy;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RankKind {
    #[default]
    Cpu,
    Gpu,
    /// No thread: it holds values of its whole process, such as leaked bytes, and no time.
    Metric,
}

/// What a rank does in its process, and so with which others it can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RankRole {
    /// The thread with which the process started. A process has at most one.
    Master,
    /// Any other CPU thread.
    Worker,
    Stream,
    MetricLocation,
}

impl RankRole {
    pub fn is_thread(self) -> bool {
        matches!(self, Self::Master | Self::Worker)
    }
}

/// The worker threads that started in one function, in which no master started. OpenMP's workers are in no team
/// where the profiler shows them below `main`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Team {
    /// Ascending.
    pub threads: Vec<RankId>,
    /// It serves a library or does next to nothing, and so takes no part of the program's work.
    pub is_helper: bool,
    /// MPI, a GPU's runtime or the system started it for work of its own.
    pub serves_library: bool,
}

/// Which CPU threads the format leads one to expect to share their work evenly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SharedWork {
    /// As with MPI and OpenMP.
    #[default]
    AllThreads,
    /// The processes run one program, in which each thread has a job of its own.
    ThreadsOfOneNumber,
    /// A process or a thread may stand for anything: a device, a tensor, a file that is compiled.
    Unknown,
}

/// Where a rank ran. Two ranks can have the same coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Coordinates {
    /// Position among the table's node names.
    pub node: Option<u32>,
    /// The MPI rank; 0 without MPI.
    pub process: u32,
    /// The thread's or the stream's number within its process.
    pub thread: u32,
    pub kind: RankKind,
}

/// Which coordinates vary, and so what a rank is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RankAxis {
    Process,
    #[default]
    Thread,
    Hybrid,
}

impl RankAxis {
    pub fn title(self) -> &'static str {
        match self {
            Self::Process => "Process",
            Self::Thread => "Thread",
            Self::Hybrid => "Process and thread",
        }
    }
}

type Labeller = Arc<dyn Fn(RankId) -> String + Send + Sync>;

#[derive(Clone, Default)]
pub struct RankTable {
    nodes: Vec<Option<u32>>,
    processes: Vec<u32>,
    threads: Vec<u32>,
    roles: Vec<RankRole>,
    /// Ascending. The ranks that ran, but whose values are not known.
    unmeasured: Vec<RankId>,
    /// Found when they are first needed, since that reads values. Clones of the table share them.
    pub(super) teams: Arc<OnceLock<Vec<Team>>>,
    node_names: Vec<String>,
    /// By ascending rank, the GPU of each stream for which the file names one.
    devices: Arc<[(RankId, String)]>,
    axis: RankAxis,
    has_streams: bool,
    labeller: Option<Labeller>,
}

impl RankTable {
    /// The master of each process is its first thread with the lowest number.
    pub fn new(ranks: impl IntoIterator<Item = Coordinates>, node_names: Vec<String>) -> Self {
        let mut table = Self {
            node_names,
            ..Self::default()
        };
        let mut processes_vary = false;
        let mut threads_vary = false;
        for rank in ranks {
            table.nodes.push(rank.node);
            table.processes.push(rank.process);
            table.threads.push(rank.thread);
            table.roles.push(match rank.kind {
                RankKind::Cpu => RankRole::Worker,
                RankKind::Gpu => RankRole::Stream,
                RankKind::Metric => RankRole::MetricLocation,
            });
            processes_vary |= rank.process != 0;
            threads_vary |= rank.kind == RankKind::Cpu && rank.thread != 0;
        }
        table.has_streams = table.roles.contains(&RankRole::Stream);
        table.axis = match (processes_vary, threads_vary || table.has_streams) {
            (true, true) => RankAxis::Hybrid,
            (true, false) => RankAxis::Process,
            (false, _) => RankAxis::Thread,
        };
        table.with_masters(|_, _| None)
    }

    /// Lets a reader that knows better name the masters. `choose` gets the threads of each process that has several,
    /// by ascending number. Where it names none, the first is the master.
    pub fn with_masters(
        mut self,
        mut choose: impl FnMut(&Self, &[RankId]) -> Option<RankId>,
    ) -> Self {
        let mut threads: Vec<RankId> = self
            .ids()
            .filter(|&rank| self.role(rank).is_thread())
            .collect();
        threads.order_by_key(|rank| (self.processes[rank.index()], self.threads[rank.index()]));
        let mut roles = self.roles.clone();
        for of_process in
            threads.chunk_by(|a, b| self.processes[a.index()] == self.processes[b.index()])
        {
            let named = if of_process.len() > 1 {
                choose(&self, of_process)
            } else {
                None
            };
            let master = named.unwrap_or(of_process[0]);
            for &thread in of_process {
                roles[thread.index()] = if thread == master {
                    RankRole::Master
                } else {
                    RankRole::Worker
                };
            }
        }
        self.roles = roles;
        self
    }

    /// Marks the ranks whose values are not known, such as those without a trace in a time range.
    pub fn with_unmeasured(mut self, is_unmeasured: impl Fn(RankId) -> bool) -> Self {
        self.unmeasured = self.ids().filter(|&rank| is_unmeasured(rank)).collect();
        self
    }

    /// Names the GPU of each stream. The streams of one process on one GPU must get the same text.
    pub fn with_devices(mut self, device: impl Fn(RankId) -> Option<String>) -> Self {
        let streams = self
            .ids()
            .filter(|&rank| self.role(rank) == RankRole::Stream);
        self.devices = streams
            .filter_map(|stream| Some((stream, device(stream)?)))
            .collect();
        self
    }

    /// Gives ranks the labels that the format's own tools use.
    pub fn labelled(mut self, labeller: impl Fn(RankId) -> String + Send + Sync + 'static) -> Self {
        self.labeller = Some(Arc::new(labeller));
        self
    }

    pub fn heap_bytes(&self) -> usize {
        let coordinates =
            vec_bytes(&self.nodes) + vec_bytes(&self.processes) + vec_bytes(&self.threads);
        let names =
            vec_bytes(&self.node_names) + self.node_names.iter().map(String::len).sum::<usize>();
        coordinates + names + vec_bytes(&self.roles) + vec_bytes(&self.unmeasured)
    }

    pub fn len(&self) -> usize {
        self.processes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.processes.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = RankId> + ExactSizeIterator + use<> {
        (0..self.len() as u32).map(RankId)
    }

    #[inline]
    pub fn coordinates(&self, rank: RankId) -> Coordinates {
        let index = rank.index();
        Coordinates {
            node: self.nodes[index],
            process: self.processes[index],
            thread: self.threads[index],
            kind: match self.roles[index] {
                RankRole::Master | RankRole::Worker => RankKind::Cpu,
                RankRole::Stream => RankKind::Gpu,
                RankRole::MetricLocation => RankKind::Metric,
            },
        }
    }

    #[inline]
    pub fn role(&self, rank: RankId) -> RankRole {
        self.roles[rank.index()]
    }

    /// Whether the rank's values are known. The others count in no statistic and divide no sum.
    pub fn is_measured(&self, rank: RankId) -> bool {
        self.unmeasured.binary_search(&rank).is_err()
    }

    /// The ranks whose values are not known. Ascending.
    pub fn unmeasured(&self) -> &[RankId] {
        &self.unmeasured
    }

    /// Whether one table is a clone of the other, so that a `RankId` means the same in both.
    pub fn has_same_ranks(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.teams, &other.teams)
    }

    /// Whether it is known for every rank on which node it ran.
    pub fn knows_nodes(&self) -> bool {
        !self.is_empty() && self.nodes.iter().all(Option::is_some)
    }

    pub fn node_names(&self) -> &[String] {
        &self.node_names
    }

    pub fn node_name(&self, rank: RankId) -> Option<&str> {
        self.node_names
            .get(self.nodes[rank.index()]? as usize)
            .map(String::as_str)
    }

    pub fn device(&self, stream: RankId) -> Option<&str> {
        let position = self
            .devices
            .binary_search_by_key(&stream, |&(rank, _)| rank);
        Some(&self.devices[position.ok()?].1)
    }

    pub fn has_streams(&self) -> bool {
        self.has_streams
    }

    pub fn axis(&self) -> RankAxis {
        self.axis
    }

    /// The full label, as in `info` and in exported data.
    pub fn label(&self, rank: RankId) -> String {
        match &self.labeller {
            Some(labeller) => labeller(rank),
            None => self.dotted_label(rank),
        }
    }

    /// `3`, `p3.t1` or `p3.gpu0`, for people, who would read `3.1` as a decimal.
    pub fn short_label(&self, rank: RankId) -> String {
        let place = self.coordinates(rank);
        match (self.axis, place.kind) {
            (RankAxis::Hybrid, RankKind::Cpu) => format!("p{}.t{}", place.process, place.thread),
            (RankAxis::Hybrid, _) => format!("p{}", self.dotted_label(rank)),
            _ => self.dotted_label(rank),
        }
    }

    /// `3`, `3.1` or `3.gpu0`, for programs.
    pub fn dotted_label(&self, rank: RankId) -> String {
        let Coordinates {
            process,
            thread,
            kind,
            ..
        } = self.coordinates(rank);
        let within_process = match kind {
            RankKind::Cpu => thread.to_string(),
            RankKind::Gpu => format!("gpu{thread}"),
            RankKind::Metric => "metrics".to_owned(),
        };
        match self.axis {
            RankAxis::Process => process.to_string(),
            RankAxis::Thread => within_process,
            RankAxis::Hybrid => format!("{process}.{within_process}"),
        }
    }
}
