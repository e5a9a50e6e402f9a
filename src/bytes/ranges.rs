//! Checked ranges of an open file, whether it is mapped, read by position or held in memory.

use std::borrow::Cow;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file_system;
use super::handles::Descriptor;
use super::open_file::OpenFile;
use super::read_ahead;
use super::versions::{Growth, Versions};
use super::whole_copy::{Room, WholeCopy};
use crate::error::{Error, Result};

/// An open, read-only file.
#[derive(Debug)]
pub struct Bytes {
    len: u64,
    source: Source,
    copy: Option<WholeCopy>,
    joining: Joining,
}

/// How positioned reads are made fewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Joining {
    Never,
    Neighbours,
    /// Neighbours too, in larger pieces, and the first read of a small file takes all of it.
    SlowCalls,
}

#[derive(Debug)]
enum Source {
    Disk {
        file: Arc<OpenFile>,
        versions: Arc<Versions>,
    },
    Memory {
        path: PathBuf,
        content: Vec<u8>,
        _room: Option<Room>,
    },
}

impl Bytes {
    /// Opens a file that belongs to no run, for positioned reads. Nobody learns if it changes.
    pub fn open(path: &Path) -> Result<Self> {
        let versions = Arc::new(Versions::default());
        let (file, stamp) = versions.open(path, Growth::Never)?;
        let file = OpenFile::new(path, stamp, None, Descriptor::outside_budget(file));
        Ok(Self::on_disk(file, versions))
    }

    /// The inflated content of the file at `path`.
    pub fn in_memory(path: &Path, content: Vec<u8>) -> Self {
        Self::holding(path, content, None)
    }

    pub(super) fn holding(path: &Path, content: Vec<u8>, room: Option<Room>) -> Self {
        Self {
            len: content.len() as u64,
            source: Source::Memory {
                path: path.to_owned(),
                content,
                _room: room,
            },
            copy: None,
            joining: Joining::Neighbours,
        }
    }

    pub(super) fn on_disk(file: OpenFile, versions: Arc<Versions>) -> Self {
        Self {
            len: file.stamp.len,
            source: Source::Disk {
                file: Arc::new(file),
                versions,
            },
            copy: None,
            joining: Joining::Neighbours,
        }
    }

    /// Lets it copy the file into memory, if that spares many calls.
    pub(super) fn for_many_reads(mut self) -> Self {
        self.copy = Some(WholeCopy::default());
        self
    }

    /// Reading ahead costs a second copy of every byte, and spares only calls, which are cheap on a local disk.
    pub(super) fn expecting_calls(mut self, are_slow: bool) -> Self {
        const LARGE: u64 = 16 << 20;
        if are_slow {
            self.joining = Joining::SlowCalls;
        } else if self.len >= LARGE {
            self.joining = Joining::Never;
        }
        self
    }

    pub fn path(&self) -> &Path {
        match &self.source {
            Source::Disk { file, .. } => &file.path,
            Source::Memory { path, .. } => path,
        }
    }

    pub fn size(&self) -> u64 {
        self.len
    }

    /// Whether it is mapped or copied, so that a range costs no call.
    pub fn is_in_memory(&self) -> bool {
        match &self.source {
            Source::Disk { file, .. } => file.map.is_some() || self.copied().is_some(),
            Source::Memory { .. } => true,
        }
    }

    fn copied(&self) -> Option<&[u8]> {
        self.copy.as_ref()?.bytes()
    }

    /// Fails as `range` would, without reading.
    #[inline]
    pub fn check_range(&self, offset: u64, len: u64, what: &str) -> Result<()> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(()),
            _ => Err(self.out_of_range(offset, len, what)),
        }
    }

    /// `len` bytes from `offset`. `what` names them in the error.
    #[inline]
    pub fn range(&self, offset: u64, len: u64, what: &str) -> Result<Cow<'_, [u8]>> {
        self.check_range(offset, len, what)?;
        let range = offset as usize..(offset + len) as usize;
        match &self.source {
            Source::Memory { content, .. } => Ok(Cow::Borrowed(&content[range])),
            Source::Disk { file, versions } => {
                if let Some(map) = &file.map {
                    versions.note_read(file);
                    return Ok(Cow::Borrowed(&map[range]));
                }
                if let Some(copy) = self.copied() {
                    return Ok(Cow::Borrowed(&copy[range]));
                }
                let read = self.read_joined(file, versions, offset..offset + len, what);
                read.map(Cow::Owned)
                    .map_err(|error| versions.fail_to_read(file, error))
            }
        }
    }

    /// `count` records of `stride` bytes from `offset`.
    #[inline]
    pub fn array(&self, offset: u64, count: u64, stride: u64, what: &str) -> Result<Cow<'_, [u8]>> {
        self.range(offset, count.saturating_mul(stride), what)
    }

    pub fn all(&self) -> Result<Cow<'_, [u8]>> {
        self.range(0, self.len, "the content")
    }

    /// All that a file from `RunFiles::open_log` held when it was opened. What is appended meanwhile does no harm.
    pub fn all_so_far(&self) -> Result<Cow<'_, [u8]>> {
        let Source::Disk { file, .. } = &self.source else {
            return self.all();
        };
        let read = || self.read(file, 0..self.len, "the content");
        let content = read();
        if file.check().is_ok() {
            return content.map(Cow::Owned);
        }
        // Sizes and times cannot tell appending from overwriting, but a second reading can.
        match (content, read()) {
            (Ok(first), Ok(second)) if first == second => Ok(Cow::Owned(first)),
            _ => Err(Error::changed_on_disk(&file.path)),
        }
    }

    /// Switches read-ahead off before strided reads, or on again before a pass over the file.
    pub fn expect_strides(&self, strided: bool) {
        if let Source::Disk { file, .. } = &self.source
            && let Some(map) = &file.map
        {
            map.expect_strides(strided);
        }
    }

    /// An error about this file.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(self.path(), cause)
    }

    fn read_joined(
        &self,
        file: &Arc<OpenFile>,
        versions: &Versions,
        wanted: Range<u64>,
        what: &str,
    ) -> Result<Vec<u8>> {
        let read = |range: Range<u64>| {
            let bytes = self.read(file, range, what)?;
            versions.note_read(file);
            Ok(bytes)
        };
        let counted_read = |range: Range<u64>| {
            if let Some(copy) = &self.copy {
                copy.note_call(range.end - range.start, self.len, || read(0..self.len).ok());
            }
            read(range)
        };
        let len = wanted.end - wanted.start;
        if len == 0 && self.len > 0 {
            return Ok(Vec::new());
        }
        let is_small = self.joining == Joining::SlowCalls && self.len <= read_ahead::LARGEST_PIECE;
        let is_worth_joining = is_small || len <= read_ahead::LARGEST_PIECE / 2;
        if self.joining == Joining::Never || len == self.len || !is_worth_joining {
            return counted_read(wanted);
        }
        let smallest = match self.joining {
            _ if is_small => self.len,
            Joining::SlowCalls => read_ahead::SMALLEST_SLOW_PIECE,
            _ => read_ahead::SMALLEST_PIECE,
        };
        read_ahead::read(file.key, self.len, wanted, smallest, counted_read)
    }

    fn read(&self, file: &OpenFile, range: Range<u64>, what: &str) -> Result<Vec<u8>> {
        let offset = range.start;
        let len = range.end - offset;
        let mut buffer = Vec::new();
        buffer.try_reserve_exact(len as usize).map_err(|_| {
            self.error(format!(
                "{what} needs {len} bytes of memory, which are not available"
            ))
        })?;
        buffer.resize(len as usize, 0);
        file.with_descriptor(|file| file_system::read_exact_at(file, &mut buffer, offset))?
            .map_err(|cause| self.error(format!("cannot read {what} at byte {offset}: {cause}")))?;
        Ok(buffer)
    }

    #[cold]
    fn out_of_range(&self, offset: u64, len: u64, what: &str) -> Error {
        let end = offset.saturating_add(len);
        self.error(format!(
            "{what} needs bytes {offset}..{end}, but the file ends at {}",
            self.len
        ))
        .advise("The file is cut or damaged; copy it again from where it was written.")
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        if let Source::Disk { file, versions } = &self.source {
            versions.close(file);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytes::{Access, Reads, RunFiles};

    fn digits() -> tempfile::NamedTempFile {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"0123456789").unwrap();
        file
    }

    #[test]
    fn both_kinds_of_access_give_the_same_ranges_and_errors() {
        let file = digits();
        for access in [Access::Map, Access::Read] {
            let bytes = RunFiles::new(access).open(file.path()).unwrap();
            assert_eq!(&*bytes.range(2, 3, "digits").unwrap(), b"234");
            let error = bytes.array(8, 4, 2, "rank table").unwrap_err();
            assert_eq!(
                error.cause(),
                "rank table needs bytes 8..16, but the file ends at 10"
            );
            assert!(bytes.array(1, u64::MAX, 16, "rank table").is_err());
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_change_under_a_borrowed_range_is_found_although_another_answer_was_verified_meanwhile() {
        let file = digits();
        let run = RunFiles::new(Access::Map);
        let bytes = run.open(file.path()).unwrap();
        let sum = Reads::of(&run).verified(|| {
            let range = bytes.all()?;
            Reads::of(&run).verify().unwrap();
            file.as_file().set_len(0).unwrap();
            Ok(range.iter().map(|&byte| u32::from(byte)).sum::<u32>())
        });
        assert!(sum.unwrap_err().is_changed_on_disk());
    }

    #[test]
    fn scattered_reads_give_the_same_bytes_before_and_after_the_file_is_copied() {
        let content: Vec<u8> = (0..4_000_000_u32).map(|at| (at % 251) as u8).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &content).unwrap();
        let bytes = RunFiles::new(Access::Read).open(file.path()).unwrap();
        for offset in (0..500).map(|step| step * 1_234_567 % 3_999_000) {
            let found = bytes.range(offset as u64, 1000, "a record").unwrap();
            assert_eq!(*found, content[offset..offset + 1000]);
        }
        assert!(matches!(
            bytes.range(0, 8, "a record"),
            Ok(Cow::Borrowed(_))
        ));
    }

    #[test]
    fn a_log_may_grow_while_it_is_read_but_not_shrink() {
        let file = digits();
        let log = RunFiles::default().open_log(file.path()).unwrap();
        file.as_file().set_len(20).unwrap();
        assert_eq!(&*log.all_so_far().unwrap(), b"0123456789");
        file.as_file().set_len(4).unwrap();
        assert!(log.all_so_far().unwrap_err().is_changed_on_disk());
    }
}
