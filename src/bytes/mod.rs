//! Checked ranges of a file, by memory map or by positioned reads.

mod map;

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use self::map::Map;
pub use self::map::explain_lost_pages;
use crate::error::{Error, Result};

/// How a file's bytes are reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Access {
    /// A map for a local file, and reads on a network file system.
    #[default]
    Auto,
    /// A memory map, wherever the file is.
    #[value(name = "mapped")]
    Map,
    /// Slower, but a file that shrinks gives an error where a map would end the program.
    #[value(name = "positioned")]
    Read,
}

impl Access {
    /// What `RANKSCOPE_READ` asks for.
    pub fn from_environment() -> Result<Self> {
        match std::env::var("RANKSCOPE_READ") {
            Ok(word) if !word.is_empty() => Self::from_str(&word, true).map_err(|_| {
                Error::new(format!("RANKSCOPE_READ is {word}")).advise("Set it to auto, mapped or positioned.")
            }),
            _ => Ok(Self::Auto),
        }
    }
}

/// An open, read-only file. A mapped one holds no descriptor; one that is read holds one.
#[derive(Debug)]
pub struct Bytes {
    path: PathBuf,
    len: u64,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Map(Map),
    File(File),
    Memory(Vec<u8>),
}

impl Bytes {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        let failed = |cause: io::Error| Error::in_file(path, cause);
        // Checked before opening, since opening a pipe would wait for its writer.
        if !path.metadata().map_err(failed)?.is_file() {
            return Err(Error::in_file(path, "not a regular file"));
        }
        let file = File::open(path).map_err(failed)?;
        let len = file.metadata().map_err(failed)?.len();
        let mapped = match access {
            Access::Auto => !is_on_network(&file),
            Access::Map => true,
            Access::Read => false,
        };
        let source = if mapped { Source::Map(Map::new(&file, path).map_err(failed)?) } else { Source::File(file) };
        Ok(Self { path: path.to_owned(), len, source })
    }

    /// The inflated content of the file at `path`.
    pub fn in_memory(path: &Path, content: Vec<u8>) -> Self {
        Self { path: path.to_owned(), len: content.len() as u64, source: Source::Memory(content) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn size(&self) -> u64 {
        self.len
    }

    /// Whether a range costs nothing until its bytes are touched.
    pub fn is_mapped(&self) -> bool {
        matches!(self.source, Source::Map(_))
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
        match &self.source {
            Source::Map(map) => map
                .get(offset as usize..(offset + len) as usize)
                .map(Cow::Borrowed)
                .ok_or_else(|| self.out_of_range(offset, len, what)),
            Source::Memory(content) => Ok(Cow::Borrowed(&content[offset as usize..(offset + len) as usize])),
            Source::File(file) => self.read(file, offset, len, what).map(Cow::Owned),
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

    /// Switches read-ahead off before strided reads, or on again before a pass over the file.
    pub fn expect_strides(&self, strided: bool) {
        #[cfg(unix)]
        if let Source::Map(map) = &self.source {
            // Only a hint: the bytes are the same if the system ignores it.
            let _ = map.advise(if strided { memmap2::Advice::Random } else { memmap2::Advice::Normal });
        }
        #[cfg(not(unix))]
        let _ = strided;
    }

    /// An error about this file.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(&self.path, cause)
    }

    fn read(&self, file: &File, offset: u64, len: u64, what: &str) -> Result<Vec<u8>> {
        let mut buffer = Vec::new();
        buffer
            .try_reserve_exact(len as usize)
            .map_err(|_| self.error(format!("{what} needs {len} bytes of memory, which are not available")))?;
        buffer.resize(len as usize, 0);
        read_exact_at(file, &mut buffer, offset).map_err(|cause| {
            self.error(format!("cannot read {what} at byte {offset}: {cause}"))
                .advise("The file changed while it was open; open the experiment again.")
        })?;
        Ok(buffer)
    }

    #[cold]
    fn out_of_range(&self, offset: u64, len: u64, what: &str) -> Error {
        let end = offset.saturating_add(len);
        self.error(format!("{what} needs bytes {offset}..{end}, but the file ends at {}", self.len))
            .advise("The file is cut or damaged; copy it again from where it was written.")
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut filled = 0;
    while filled < buffer.len() {
        match std::os::windows::fs::FileExt::seek_read(file, &mut buffer[filled..], offset + filled as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => filled += count,
        }
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn is_on_network(file: &File) -> bool {
    const MAGIC_NUMBERS: [u32; 11] = [
        0x0000_6969, // NFS
        0x0000_517B, // SMB
        0xFF53_4D42, // CIFS
        0xFE53_4D42, // SMB2
        0x0BD0_0BD0, // Lustre
        0x4750_4653, // GPFS
        0x1983_0326, // BeeGFS
        0x00C3_6400, // Ceph
        0xAAD7_AAEA, // PanFS
        0x5346_414F, // AFS
        0x6573_5546, // FUSE, which sshfs and DAOS use
    ];
    rustix::fs::fstatfs(file).is_ok_and(|system| MAGIC_NUMBERS.contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_on_network(_file: &File) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_kinds_of_access_give_the_same_ranges_and_errors() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"0123456789").unwrap();
        for access in [Access::Map, Access::Read] {
            let bytes = Bytes::open(file.path(), access).unwrap();
            assert_eq!(&*bytes.range(2, 3, "digits").unwrap(), b"234");
            let error = bytes.array(8, 4, 2, "rank table").unwrap_err();
            assert_eq!(error.cause(), "rank table needs bytes 8..16, but the file ends at 10");
            assert!(bytes.array(1, u64::MAX, 16, "rank table").is_err());
        }
    }

    #[test]
    fn a_file_that_shrinks_under_positioned_reads_gives_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"0123456789").unwrap();
        let bytes = Bytes::open(file.path(), Access::Read).unwrap();
        file.as_file().set_len(4).unwrap();
        assert!(bytes.range(2, 6, "digits").unwrap_err().cause().starts_with("cannot read digits"));
    }
}
