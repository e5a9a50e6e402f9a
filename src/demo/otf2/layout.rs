//! The processes and threads of a written trace, their clocks, and the ids that follow from them.

pub const EVENT_FOLDER: &str = "traces";
/// The clock's reading at time 0. It is too large for a double, as in real traces.
pub const EPOCH: u64 = 1 << 55;
/// How far the clock of each process is ahead of the one before.
pub const SKEW: u64 = 1_000_003;

/// What the process's own clock reads at that time.
pub fn raw_time(process: usize, time: u64) -> u64 {
    EPOCH + SKEW * process as u64 + time
}

/// The shape of the traced job.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// MPI ranks.
    pub processes: usize,
    /// In each process.
    pub threads: usize,
    /// The byte order of the files.
    pub big_endian: bool,
}

impl Layout {
    pub(super) fn location(&self, row: usize) -> u64 {
        ((row % self.threads) as u64) << 32 | (row / self.threads) as u64
    }
}

/// The communicator of a process's threads.
pub fn team_of(process: usize) -> usize {
    1 + process
}

/// The group that holds one process. That of its threads follows it.
pub fn group_of(process: usize) -> usize {
    3 + 2 * process
}
