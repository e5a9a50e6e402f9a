//! Tiny experiments of every format, as the raw material of the mutation test and the fuzzers.
//!
//! An experiment is several files and a fuzzer's input is one string of bytes. So the files are packed in a
//! fixed order with a separator between them, and a file that is empty is left out.

mod contents;

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use contents::{
    Outcome, write_caliper, write_chrome, write_report, write_sparse, write_tau, write_timer,
    write_trace, write_xml,
};
use rankscope::internal::demo::files_in;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;

const SEPARATOR: &[u8] = b"\n=== next file ===\n";

/// A parser, with the inputs that reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `meta.db` and the files beside it.
    Sparse,
    /// `experiment.xml` with loose files for each thread, or none.
    Xml,
    /// `experiment.xml` with containers.
    FileDb2,
    /// A `.cubex` report.
    Cube,
    /// The output of KaMPIng's printers.
    Kamping,
    /// An OTF2 trace.
    Otf2,
    /// A folder of Chrome traces.
    Chrome,
    /// A `.cali` or json-split file.
    Caliper,
    /// A folder of TAU's profiles, or their merged file.
    Tau,
}

/// The experiments of one family.
pub struct Specimens {
    /// Every file that any of them has.
    pub files: Vec<PathBuf>,
    /// The files of each.
    pub packed: Vec<Vec<u8>>,
    /// What a user would open, within the folder.
    pub opened: &'static str,
}

impl Specimens {
    /// Leaves specimen `n` unpacked in the folder `n` of `scratch`.
    pub fn write(family: Family, scratch: &Path) -> io::Result<Self> {
        let (count, opened, write): (_, _, fn(usize, &Path) -> Outcome) = match family {
            Family::Sparse => (1, "", write_sparse),
            Family::Xml => (2, "", |n, folder| {
                write_xml([PerThread::Loose, PerThread::Absent][n], folder)
            }),
            Family::FileDb2 => (1, "", |_, folder| write_xml(PerThread::Merged, folder)),
            Family::Cube => (3, "profile.cubex", write_report),
            Family::Kamping => (3, "timer.json", write_timer),
            Family::Otf2 => (2, "traces.otf2", write_trace),
            Family::Chrome => (2, "", write_chrome),
            Family::Caliper => (2, "run.cali", write_caliper),
            Family::Tau => (3, "", write_tau),
        };
        let folders: Vec<PathBuf> = (0..count)
            .map(|number| scratch.join(number.to_string()))
            .collect();
        let mut files = BTreeSet::new();
        for (number, folder) in folders.iter().enumerate() {
            fs::create_dir_all(folder)?;
            write(number, folder).map_err(|cause| io::Error::other(cause.to_string()))?;
            files.extend(files_in(folder)?);
        }
        let pack = |folder: &PathBuf| {
            files
                .iter()
                .map(|file| fs::read(folder.join(file)).unwrap_or_default())
                .collect::<Vec<_>>()
                .join(SEPARATOR)
        };
        Ok(Self {
            packed: folders.iter().map(pack).collect(),
            files: files.into_iter().collect(),
            opened,
        })
    }

    /// Replaces the files in `folder` with those of `packed`, which may be any bytes.
    pub fn unpack(&self, mut packed: &[u8], folder: &Path) -> io::Result<()> {
        for path in self.files.iter().map(|file| folder.join(file)) {
            let (content, rest) =
                packed.split_at(memchr::memmem::find(packed, SEPARATOR).unwrap_or(packed.len()));
            packed = rest.get(SEPARATOR.len()..).unwrap_or_default();
            if !content.is_empty() {
                fs::create_dir_all(path.parent().unwrap_or(folder))?;
                fs::write(path, content)?;
            } else if path.exists() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}
