//! The container in which hpcviewer joins the per-thread files of a database.
//!
//! All numbers are big-endian. The header has the flags (4 bytes) and the number of members (4). An entry for each
//! member has its process (4), thread (4) and offset (8). The members' original files follow, and then `END_MARKER`.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use byteorder::{BigEndian, ByteOrder};
use rayon::prelude::*;

use super::matrix::Matrix;
use crate::bytes::{Access, Bytes, Reads, RunFiles};
use crate::error::{Error, Result};
use crate::threads;

pub const END_MARKER: u64 = 0xFFFF_FFFF_DEAD_F00D;
pub const MULTI_PROCESS: u32 = 1;
pub const MULTI_THREADING: u32 = 2;
const HEADER_SIZE: u64 = 8;
const ENTRY_SIZE: u64 = 16;

/// HPCToolkit's thread-level container: `experiment-1.mdb` with a matrix of values for each thread, or
/// `experiment.mt` with a trace for each.
///
/// As in hpcviewer, a *rank* is any measured thread, and ranks are counted in the order of the file. Opening reads
/// only the table of ranks, so the file may be larger than memory.
///
/// ```no_run
/// use rankscope::FileDb2;
///
/// let container = FileDb2::open("hpctoolkit-app-database/experiment-1.mdb")?;
/// println!("{} ranks, hybrid: {}", container.number_of_ranks(), container.is_hybrid());
///
/// // Node 1 is the root, and column 0 the inclusive value of the first metric.
/// let totals = container.context_values(1, 0)?;
/// for (label, total) in container.rank_labels().iter().zip(totals) {
///     println!("{label}: {total}");
/// }
/// assert!(container.member(0)?.starts_with(b"HPCPROF-metricdb"));
/// # Ok::<(), rankscope::Error>(())
/// ```
#[derive(Debug)]
pub struct FileDb2 {
    file: Bytes,
    files: RunFiles,
    flags: u32,
    ranks: Vec<(u32, u32)>,
    offsets: Vec<u64>,
}

impl FileDb2 {
    /// Maps the file into memory where it lies on a local file system, and uses positioned reads elsewhere.
    ///
    /// If the file is overwritten or cut while it is open, reading gives an error that
    /// [is_changed_on_disk](Error::is_changed_on_disk).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Access::Auto)
    }

    /// Uses positioned reads only.
    pub fn open_unmapped(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Access::Read)
    }

    fn open_with(path: &Path, access: Access) -> Result<Self> {
        threads::start_workers(None, 0);
        let files = RunFiles::new(access);
        Reads::of(&files).verified(|| Self::open_in(&files, path))
    }

    pub(super) fn open_in(files: &RunFiles, path: &Path) -> Result<Self> {
        let file = files.open(path)?;
        let damaged = |cause: &str| {
            file.error(cause)
                .advise("Copy it again, or run hpcprof again.")
        };
        let header = file.range(0, HEADER_SIZE, "the header")?;
        if header.starts_with(b"HPC") {
            return Err(damaged(
                "this is the file of a single thread, not a FileDB2 container",
            ));
        }
        let flags = BigEndian::read_u32(&header);
        let count = u64::from(BigEndian::read_u32(&header[4..]));
        let end = file.size() - 8;
        if BigEndian::read_u64(&file.range(end, 8, "the end marker")?) != END_MARKER {
            return Err(damaged(
                "the end marker is missing, so the file is cut or its merge was interrupted",
            ));
        }
        let first = if count == 0 {
            end
        } else {
            BigEndian::read_u64(&file.range(16, 8, "the rank table")?)
        };
        if flags > MULTI_PROCESS | MULTI_THREADING || first != HEADER_SIZE + count * ENTRY_SIZE {
            return Err(damaged("the header does not fit the rank table"));
        }
        let table = file.array(HEADER_SIZE, count, ENTRY_SIZE, "the rank table")?;
        let mut ranks = Vec::new();
        let mut offsets = Vec::new();
        for entry in table.chunks_exact(ENTRY_SIZE as usize) {
            let offset = BigEndian::read_u64(&entry[8..]);
            if offset > end || offsets.last().is_some_and(|&previous| offset < previous) {
                return Err(damaged(&format!(
                    "member {} is out of order or outside the file",
                    offsets.len()
                )));
            }
            ranks.push((BigEndian::read_u32(entry), BigEndian::read_u32(&entry[4..])));
            offsets.push(offset);
        }
        Ok(Self {
            file,
            files: files.clone(),
            flags,
            ranks,
            offsets,
        })
    }

    /// The header's type word: bit 0 is set for several processes, and bit 1 for several threads in a process.
    pub fn type_flags(&self) -> u32 {
        self.flags
    }

    /// The number of members, which counts threads and not MPI ranks.
    pub fn number_of_ranks(&self) -> usize {
        self.ranks.len()
    }

    /// Whether some member belongs to a process other than 0.
    pub fn is_multi_process(&self) -> bool {
        self.flags & MULTI_PROCESS != 0
    }

    /// Whether some member belongs to a thread other than 0.
    pub fn is_multi_threading(&self) -> bool {
        self.flags & MULTI_THREADING != 0
    }

    /// Whether the run had both several processes and several threads.
    pub fn is_hybrid(&self) -> bool {
        self.is_multi_process() && self.is_multi_threading()
    }

    /// 2 for a hybrid run, otherwise 1.
    pub fn parallelism_level(&self) -> u32 {
        if self.is_hybrid() { 2 } else { 1 }
    }

    /// Where each member begins in the file.
    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    /// The process and thread number of each member. They can have gaps and repeat.
    pub fn processes_and_threads(&self) -> &[(u32, u32)] {
        &self.ranks
    }

    /// `3.1` in a hybrid run; otherwise the number of the process, or of the thread, or else of the member.
    pub fn rank_labels(&self) -> Vec<String> {
        let label = |(index, &(process, thread)): (usize, &(u32, u32))| match self.flags {
            0 => index.to_string(),
            MULTI_PROCESS => process.to_string(),
            MULTI_THREADING => thread.to_string(),
            _ => format!("{process}.{thread}"),
        };
        self.ranks.iter().enumerate().map(label).collect()
    }

    /// A rank's original file, header included. It is borrowed where the container is mapped, and then shows any
    /// later change to the file.
    pub fn member(&self, rank: usize) -> Result<Cow<'_, [u8]>> {
        if rank >= self.ranks.len() {
            let cause = format!(
                "there is no member {rank}; the container has {}",
                self.ranks.len()
            );
            return Err(Error::in_file(self.file.path(), cause));
        }
        let bytes = self.member_bytes(rank);
        Reads::of(&self.files).verified(|| {
            self.file
                .range(bytes.start, bytes.end - bytes.start, "a member")
        })
    }

    /// One context's value on every rank of an `.mdb` container, read in parallel and without loading the rest.
    ///
    /// `node` is the `i` of the context's element in `experiment.xml`, and `column` the `db-id` of a `MetricDB`.
    pub fn context_values(&self, node: u32, column: u32) -> Result<Vec<f64>> {
        self.file.expect_strides(true);
        let value = |rank| {
            Matrix::read(&self.file, self.member_bytes(rank))?.value(&self.file, node, column)
        };
        let values = Reads::of(&self.files)
            .verified(|| (0..self.ranks.len()).into_par_iter().map(value).collect());
        self.file.expect_strides(false);
        values
    }

    pub(super) fn file(&self) -> &Bytes {
        &self.file
    }

    pub(super) fn member_bytes(&self, rank: usize) -> Range<u64> {
        self.offsets[rank]
            ..self
                .offsets
                .get(rank + 1)
                .copied()
                .unwrap_or(self.file.size() - 8)
    }
}
