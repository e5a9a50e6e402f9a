//! The per-thread files of one kind, whether they lie loose or in a container.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wildmatch::WildMatch;

use super::file_db2::FileDb2;
use crate::bytes::{Bytes, RunFiles};
use crate::error::{Error, Result};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// A database's folder.
pub struct Folder<'a> {
    pub path: &'a Path,
    pub file_names: Vec<String>,
    pub files: &'a RunFiles,
    pub progress: &'a Progress,
}

/// Which thread a file belongs to. Forked processes can repeat a process and thread; `repeat` counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Thread {
    pub process: u32,
    pub thread: u32,
    repeat: u32,
}

struct Member {
    thread: Thread,
    host: Option<u32>,
    /// Its position in the container, or among the paths.
    index: usize,
}

enum Store {
    /// `unmapped` is the same file.
    Container {
        container: FileDb2,
        unmapped: Box<Bytes>,
        is_strided: AtomicBool,
    },
    Loose {
        paths: Vec<PathBuf>,
        files: RunFiles,
        /// By path, once it was visited.
        kept: Vec<OnceLock<Box<Bytes>>>,
    },
}

/// Sorted by process and thread.
pub struct Members {
    store: Store,
    members: Vec<Member>,
    pub has_slow_calls: bool,
}

impl Members {
    /// The sound files among those that the first of `containers` holds, or else that match `pattern`, with what
    /// `inspect` found in each. Those that it refuses are left out, with a warning.
    pub fn find<T: Send>(
        folder: &Folder<'_>,
        containers: &[&str],
        pattern: &str,
        warnings: &mut Vec<String>,
        inspect: impl Fn(&Bytes, Range<u64>) -> Result<T> + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let container = containers
            .iter()
            .find(|name| folder.file_names.iter().any(|file| file == *name));
        let mut all =
            match container.map(|name| Self::contained(&folder.path.join(name), folder.files)) {
                Some(Ok(contained)) => contained,
                None => Self::loose(folder, pattern, warnings),
                Some(Err(error)) => {
                    let loose = Self::loose(folder, pattern, warnings);
                    let outcome = if loose.len() > 0 {
                        "The loose files are read"
                    } else {
                        "Per-thread data is left out"
                    };
                    warnings.push(format!(
                        "{outcome}, since a container cannot be used: {error}"
                    ));
                    loose
                }
            };
        all.members.order_by_key(|member| member.thread);
        for index in 1..all.members.len() {
            let previous = all.members[index - 1].thread;
            if (Thread {
                repeat: 0,
                ..previous
            }) == all.members[index].thread
            {
                all.members[index].thread.repeat = previous.repeat + 1;
            }
        }

        folder
            .progress
            .begin("Checking per-thread files", all.len() as u64);
        let check = |member| {
            folder
                .progress
                .advance(1)
                .and_then(|()| all.peek(member, &inspect))
        };
        let results: Vec<Result<T>> = parallel::map(0..all.len(), check);
        folder.progress.check()?;
        let faults: Vec<_> = results
            .iter()
            .zip(&all.members)
            .filter(|(result, _)| result.is_err())
            .collect();
        if let Some((Err(error), member)) = faults.first() {
            warnings.push(left_out(faults.len(), all.len(), member.thread, error));
        }
        let mut is_sound = results.iter().map(Result::is_ok);
        all.members.retain(|_| is_sound.next() == Some(true));
        Ok((all, results.into_iter().flatten().collect()))
    }

    fn contained(path: &Path, files: &RunFiles) -> Result<Self> {
        let container = FileDb2::open_in(files, path)?;
        let unmapped = Box::new(files.open_unmapped(path)?);
        let member = |(index, &(process, thread))| Member {
            thread: Thread::new(process, thread),
            host: None,
            index,
        };
        let members = container
            .processes_and_threads()
            .iter()
            .enumerate()
            .map(member)
            .collect();
        Ok(Self {
            store: Store::Container {
                container,
                unmapped,
                is_strided: AtomicBool::new(false),
            },
            members,
            has_slow_calls: files.has_slow_calls(path),
        })
    }

    fn loose(folder: &Folder<'_>, pattern: &str, warnings: &mut Vec<String>) -> Self {
        let pattern = WildMatch::new(pattern);
        let mut members = Vec::new();
        let mut paths = Vec::new();
        let mut unplaced = Vec::new();
        // macOS adds a `._` file for each one that it copies.
        for name in folder
            .file_names
            .iter()
            .filter(|name| pattern.matches(name) && !name.starts_with("._"))
        {
            match parse_name(name) {
                Some((thread, host)) => {
                    members.push(Member {
                        thread,
                        host,
                        index: paths.len(),
                    });
                    paths.push(folder.path.join(name));
                }
                None => unplaced.push(name),
            }
        }
        if let Some(name) = unplaced.first() {
            let count = unplaced.len();
            warnings.push(format!(
                "Per-thread files whose names give no rank are left out: {count}, such as {name}."
            ));
        }
        Self {
            has_slow_calls: !paths.is_empty() && folder.files.has_slow_calls(folder.path),
            store: Store::Loose {
                kept: paths.iter().map(|_| OnceLock::new()).collect(),

                paths,
                files: folder.files.clone(),
            },
            members,
        }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Each member's thread, and the id of its host where the file's name gives one.
    pub fn threads(&self) -> impl Iterator<Item = (Thread, Option<u32>)> {
        self.members
            .iter()
            .map(|member| (member.thread, member.host))
    }

    /// Hands a member's file and its bytes there to `read`, which reads much of it or comes back often.
    pub fn visit<T>(
        &self,
        member: usize,
        read: impl FnOnce(&Bytes, Range<u64>) -> Result<T>,
    ) -> Result<T> {
        let index = self.members[member].index;
        match &self.store {
            Store::Container { container, .. } => {
                read(container.file(), container.member_bytes(index))
            }
            Store::Loose {
                paths, files, kept, ..
            } => {
                let file = match kept[index].get() {
                    Some(file) => file,
                    None => {
                        let opened = files.open(&paths[index])?;
                        kept[index].get_or_init(|| Box::new(opened))
                    }
                };
                read(file, 0..file.size())
            }
        }
    }

    /// The same for bytes that are read once, for which a map costs more than it saves.
    pub fn peek<T>(
        &self,
        member: usize,
        read: impl FnOnce(&Bytes, Range<u64>) -> Result<T>,
    ) -> Result<T> {
        let index = self.members[member].index;
        match &self.store {
            Store::Container {
                container,
                unmapped,
                ..
            } => read(unmapped, container.member_bytes(index)),
            // Opening it again would take several slow calls.
            Store::Loose { .. } if self.has_slow_calls => self.visit(member, read),
            Store::Loose { paths, files, .. } => {
                let file = files.open_unmapped(&paths[index])?;
                read(&file, 0..file.size())
            }
        }
    }

    /// Whether a page that was visited once stays mapped.
    pub fn is_contained(&self) -> bool {
        matches!(self.store, Store::Container { .. })
    }

    /// Says whether the coming visits read scattered values, for which reading ahead would load the whole file.
    pub fn expect_strides(&self, strided: bool) {
        if let Store::Container {
            container,
            is_strided,
            ..
        } = &self.store
            && is_strided.swap(strided, Relaxed) != strided
        {
            container.file().expect_strides(strided);
        }
    }
}

impl Thread {
    pub fn new(process: u32, thread: u32) -> Self {
        Self {
            process,
            thread,
            repeat: 0,
        }
    }
}

/// `program-000002-000-a8c00270-160445-0.suffix` is rank, thread, host, pid and generation; the last can be missing.
fn parse_name(name: &str) -> Option<(Thread, Option<u32>)> {
    let fields: Vec<&str> = name.rsplit_once('.')?.0.rsplit('-').collect();
    let from = |rank: usize| {
        let thread = Thread::new(
            fields.get(rank)?.parse().ok()?,
            fields[rank - 1].parse().ok()?,
        );
        Some((thread, u32::from_str_radix(fields[rank - 2], 16).ok()))
    };
    // A program's name can end in a number too, but a rank has six digits.
    let has_generation =
        fields.get(4).is_some_and(|rank| rank.len() >= 6) || fields.get(3)?.len() < 6;
    if has_generation {
        from(4).or_else(|| from(3))
    } else {
        from(3)
    }
}

fn left_out(count: usize, of: usize, first: Thread, error: &Error) -> String {
    let path = error.path().map(Path::to_string_lossy).unwrap_or_default();
    format!(
        "The data of {count} of {of} threads cannot be used and is left out. The first is rank {}, thread {}, \
         in {path}: {}. Copy the database again, or run hpcprof again.",
        first.process,
        first.thread,
        error.cause()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_from_its_end() {
        let placed = Some((Thread::new(12, 3), Some(0xa8c0_0270)));
        assert_eq!(
            parse_name("1.my-app.x-000012-003-a8c00270-160445-0.metric-db"),
            placed
        );
        assert_eq!(
            parse_name("app-000012-003-a8c00270-160445.hpctrace"),
            placed
        );
        assert_eq!(
            parse_name("app-2-000012-003-a8c00270-160445.hpctrace"),
            placed
        );
        assert_eq!(parse_name("copy.metric-db"), None);
    }
}
