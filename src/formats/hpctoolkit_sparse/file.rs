//! What the four files of a database share: header, footer, sections and little-endian records.

use std::borrow::Cow;
use std::path::Path;

use byteorder::{ByteOrder, LittleEndian};

use crate::bytes::{Bytes, RunFiles};
use crate::error::{Error, Result};

const MAGIC: &[u8] = b"HPCTOOLKIT";
const MAJOR_VERSION: u8 = 4;
pub const COPY_AGAIN: &str = "The file is cut or damaged; copy it again, or run hpcprof again.";

#[derive(Clone, Copy)]
pub struct FileKind {
    pub name: &'static str,
    tag: &'static [u8],
    footer: &'static [u8],
}

pub const META: FileKind = FileKind {
    name: "meta.db",
    tag: b"meta",
    footer: b"_meta.db",
};
pub const PROFILES: FileKind = FileKind {
    name: "profile.db",
    tag: b"prof",
    footer: b"_prof.db",
};
pub const CONTEXTS: FileKind = FileKind {
    name: "cct.db",
    tag: b"ctxt",
    footer: b"__ctx.db",
};
pub const TRACES: FileKind = FileKind {
    name: "trace.db",
    tag: b"trce",
    footer: b"trace.db",
};

/// Bytes whose length was checked against the fields that are read from them.
#[derive(Clone, Copy)]
pub struct Record<'a>(pub &'a [u8]);

impl Record<'_> {
    #[inline]
    pub fn u8(self, at: usize) -> u8 {
        self.0[at]
    }

    #[inline]
    pub fn u16(self, at: usize) -> u16 {
        LittleEndian::read_u16(&self.0[at..])
    }

    #[inline]
    pub fn u32(self, at: usize) -> u32 {
        LittleEndian::read_u32(&self.0[at..])
    }

    #[inline]
    pub fn u64(self, at: usize) -> u64 {
        LittleEndian::read_u64(&self.0[at..])
    }

    /// A measured value. Real files hold denormals where they mean none, and no measurement is infinite.
    #[inline]
    pub fn value(self, at: usize) -> f64 {
        let value = LittleEndian::read_f64(&self.0[at..]);
        if value.is_normal() {
            value
        } else {
            (value * 0.0).abs()
        }
    }
}

/// The place of an array whose records may have grown since this reader was written.
#[derive(Clone, Copy)]
pub struct Table {
    pub start: u64,
    pub count: u64,
    pub stride: u64,
}

impl Table {
    pub fn new(start: u64, count: impl Into<u64>, stride: impl Into<u64>) -> Self {
        Self {
            start,
            count: count.into(),
            stride: stride.into(),
        }
    }

    /// The position of the record that `pointer` points to.
    #[inline]
    pub fn position(self, pointer: u64) -> Option<usize> {
        let offset = pointer.checked_sub(self.start)?;
        let position = offset.checked_div(self.stride)?;
        if position < self.count && offset % self.stride == 0 {
            Some(position as usize)
        } else {
            None
        }
    }

    pub fn records(self, bytes: &[u8]) -> impl ExactSizeIterator<Item = Record<'_>> {
        bytes.chunks_exact(self.stride.max(1) as usize).map(Record)
    }
}

pub struct DbFile {
    pub bytes: Bytes,
    pub minor_version: u8,
    /// It ends in its footer.
    pub is_whole: bool,
}

impl DbFile {
    pub fn open(path: &Path, kind: FileKind, files: &RunFiles) -> Result<Self> {
        let bytes = files.open(path).map_err(|error| {
            error.advise("Copy the whole database folder, and check its permissions.")
        })?;
        let header = bytes.range(0, 16, "the header")?.into_owned();
        if !header.starts_with(MAGIC) || &header[10..14] != kind.tag {
            return Err(bytes
                .error(format!("not an HPCToolkit {}", kind.name))
                .advise(COPY_AGAIN));
        }
        if header[14] != MAJOR_VERSION {
            let cause = format!(
                "format version {}.{} is not supported",
                header[14], header[15]
            );
            return Err(bytes
                .error(cause)
                .advise("Only version 4 is read; look for a newer rankscope."));
        }
        let is_whole = *bytes.range(bytes.size() - 8, 8, "the footer")? == *kind.footer;
        Ok(Self {
            bytes,
            minor_version: header[15],
            is_whole,
        })
    }

    pub fn whole(self) -> Result<Self> {
        if self.is_whole {
            Ok(self)
        } else {
            Err(self.cut())
        }
    }

    pub fn cut(&self) -> Error {
        self.damaged("the file ends before its footer")
    }

    #[cold]
    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        self.bytes.error(cause).advise(COPY_AGAIN)
    }

    /// The start and the size of a section.
    pub fn section(&self, number: u64) -> Result<(u64, u64)> {
        let entry = self
            .bytes
            .range(16 + 16 * number, 16, "the table of sections")?;
        Ok((Record(&entry).u64(8), Record(&entry).u64(0)))
    }

    pub fn section_header(&self, number: u64, size: u64, what: &str) -> Result<Cow<'_, [u8]>> {
        self.bytes.range(self.section(number)?.0, size, what)
    }

    /// The table that opens section 0 of every file but `meta.db`.
    pub fn first_table(&self, least_stride: u64, what: &str) -> Result<Table> {
        let header = self.section_header(0, 13, what)?;
        let table = Table::new(
            Record(&header).u64(0),
            Record(&header).u32(8),
            Record(&header).u8(12),
        );
        self.check_table(table, least_stride, what)?;
        Ok(table)
    }

    pub fn read_table(&self, table: Table, what: &str) -> Result<Cow<'_, [u8]>> {
        self.bytes
            .array(table.start, table.count, table.stride, what)
    }

    pub fn check_table(&self, table: Table, least_stride: u64, what: &str) -> Result<()> {
        if table.count > 0 && table.stride < least_stride {
            let cause = format!(
                "{what} has records of {} bytes where {least_stride} are needed: this is the pre-release layout \
                 of HPCToolkit's development builds of 2022, or a damaged file",
                table.stride
            );
            let advice = "Run hpcprof of release 2022.10 or later on the measurements again.";
            return Err(self.bytes.error(cause).advise(advice));
        }
        self.bytes
            .check_range(table.start, table.count.saturating_mul(table.stride), what)
    }
}

/// The first position in `low..high` that is not `before`; those that are come first.
#[inline]
pub fn partition_point(mut low: usize, mut high: usize, before: impl Fn(usize) -> bool) -> usize {
    while low < high {
        let middle = low + (high - low) / 2;
        if before(middle) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}
