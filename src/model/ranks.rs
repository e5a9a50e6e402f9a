//! The measured threads and GPU streams, with their coordinates in columns.

use std::sync::Arc;

use super::RankId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RankKind {
    #[default]
    Cpu,
    Gpu,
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
            Self::Hybrid => "Process.Thread",
        }
    }
}

type Labeller = Arc<dyn Fn(RankId) -> String + Send + Sync>;

#[derive(Clone, Default)]
pub struct RankTable {
    nodes: Vec<Option<u32>>,
    processes: Vec<u32>,
    threads: Vec<u32>,
    kinds: Vec<RankKind>,
    node_names: Vec<String>,
    axis: RankAxis,
    has_streams: bool,
    labeller: Option<Labeller>,
}

impl RankTable {
    pub fn new(ranks: impl IntoIterator<Item = Coordinates>, node_names: Vec<String>) -> Self {
        let mut table = Self { node_names, ..Self::default() };
        for rank in ranks {
            table.nodes.push(rank.node);
            table.processes.push(rank.process);
            table.threads.push(rank.thread);
            table.kinds.push(rank.kind);
        }
        let varies = |numbers: &[u32]| numbers.iter().any(|&number| number != 0);
        table.has_streams = table.kinds.contains(&RankKind::Gpu);
        table.axis = match (varies(&table.processes), varies(&table.threads) || table.has_streams) {
            (true, true) => RankAxis::Hybrid,
            (true, false) => RankAxis::Process,
            (false, _) => RankAxis::Thread,
        };
        table
    }

    /// Gives ranks the labels that the format's own tools use.
    pub fn labelled(mut self, labeller: impl Fn(RankId) -> String + Send + Sync + 'static) -> Self {
        self.labeller = Some(Arc::new(labeller));
        self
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
            kind: self.kinds[index],
        }
    }

    /// Whether it is known for every rank on which node it ran.
    pub fn knows_nodes(&self) -> bool {
        !self.is_empty() && self.nodes.iter().all(Option::is_some)
    }

    pub fn node_names(&self) -> &[String] {
        &self.node_names
    }

    pub fn node_name(&self, rank: RankId) -> Option<&str> {
        self.node_names.get(self.nodes[rank.index()]? as usize).map(String::as_str)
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
            None => self.short_label(rank),
        }
    }

    /// `3`, `3.1` or `3.gpu0`, for axes and cells.
    pub fn short_label(&self, rank: RankId) -> String {
        let Coordinates { process, thread, kind, .. } = self.coordinates(rank);
        let stream = if kind == RankKind::Gpu { "gpu" } else { "" };
        match self.axis {
            RankAxis::Process => process.to_string(),
            RankAxis::Thread => format!("{stream}{thread}"),
            RankAxis::Hybrid => format!("{process}.{stream}{thread}"),
        }
    }
}
