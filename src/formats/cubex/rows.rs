//! One metric's `N.index` and `N.data`: which rows are stored, and where.

use std::ops::Range;
use std::sync::Arc;

use byteorder::{BigEndian, ByteOrder, LittleEndian};
use flate2::{Decompress, FlushDecompress, Status};

use super::archive::{Archive, COPY_AGAIN, Member};
use super::value_type::Field;
use crate::bytes::Bytes;
use crate::error::{Error, Result};

const INDEX_MAGIC: &[u8] = b"CUBEX.INDEX";
const PLAIN_MAGIC: &[u8] = b"CUBEX.DATA";
const COMPRESSED_MAGIC: &[u8] = b"ZCUBEX.DATA";

#[derive(Clone, Copy)]
pub struct Shape {
    pub call_paths: usize,
    pub locations: usize,
    pub cell_size: usize,
}

impl Shape {
    fn row_size(self) -> u64 {
        self.locations as u64 * self.cell_size as u64
    }
}

/// A row's *number* says which call path it belongs to, and its *slot* where it is stored.
pub struct Rows {
    file: Arc<Bytes>,
    member_name: String,
    shape: Shape,
    big_endian: bool,
    /// By slot, ascending. Rows that are not listed are zero.
    numbers: Vec<u32>,
    layout: Layout,
}

enum Layout {
    Plain {
        start: u64,
    },
    /// A zlib stream per slot. An empty one is a row of zeros.
    Compressed(Vec<Member>),
}

impl Rows {
    /// No value is read yet. A metric without members has no rows.
    pub fn open(file: &Arc<Bytes>, archive: &Archive, metric_id: u32, shape: Shape) -> Result<Self> {
        let (index_name, member_name) = (format!("{metric_id}.index"), format!("{metric_id}.data"));
        let missing = |name: &str| match &archive.damage {
            Some(damage) => Error::new(format!("{name} is missing, and {damage}")),
            None => Error::new(format!("{name} is missing")),
        };
        let layout = Layout::Plain { start: 0 };
        let data = archive.member(&member_name);
        let mut rows = Self { file: file.clone(), member_name, shape, big_endian: false, numbers: Vec::new(), layout };
        let index = match archive.member(&index_name) {
            Some(index) if shape.locations > 0 => file.range(index.offset, index.size, &index_name)?,
            None if data.is_some() || archive.damage.is_some() => return Err(missing(&index_name)),
            _ => return Ok(rows),
        };
        (rows.big_endian, rows.numbers) =
            parse_index(&index, shape.call_paths).map_err(|cause| Error::new(format!("{index_name} {cause}")))?;
        if rows.count() > 0 {
            rows.layout = rows.layout_of(data.ok_or_else(|| missing(&rows.member_name))?)?;
        }
        Ok(rows)
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    pub fn width(&self) -> usize {
        self.shape.locations
    }

    pub fn number(&self, slot: usize) -> usize {
        self.numbers[slot] as usize
    }

    pub fn slot(&self, number: usize) -> Option<usize> {
        self.numbers.binary_search(&(number as u32)).ok()
    }

    pub fn slots(&self, numbers: Range<usize>) -> Range<usize> {
        let first_from = |number: usize| self.numbers.partition_point(|&stored| (stored as usize) < number);
        first_from(numbers.start)..first_from(numbers.end)
    }

    /// How many bytes reading every row would inflate.
    pub fn inflated_size(&self) -> u64 {
        match self.layout {
            Layout::Plain { .. } => 0,
            Layout::Compressed(_) => self.shape.row_size().saturating_mul(self.count() as u64),
        }
    }

    /// Inflates every row, which is the only way to find a damaged stream.
    pub fn verify(&self) -> Result<()> {
        let Layout::Compressed(streams) = &self.layout else { return Ok(()) };
        let mut reader = self.reader();
        streams.iter().enumerate().try_for_each(|(slot, &stream)| reader.inflate(slot, stream))
    }

    pub fn reader(&self) -> RowReader<'_> {
        RowReader { rows: self, inflater: None, inflated: Vec::new(), values: vec![0.0; self.width()] }
    }

    fn layout_of(&self, data: Member) -> Result<Layout> {
        let header = self.file.range(data.offset, data.size.min(19), &self.member_name)?;
        if header.starts_with(PLAIN_MAGIC) {
            let needed = self.shape.row_size().saturating_mul(self.count() as u64).saturating_add(10);
            if data.size < needed {
                return Err(self.damaged(&format!("has {} bytes, but its rows need {needed}", data.size)));
            }
            Ok(Layout::Plain { start: data.offset + 10 })
        } else if header.starts_with(COMPRESSED_MAGIC) && header.len() == 19 {
            self.streams(data, word(&header[11..], 8, self.big_endian)).map(Layout::Compressed)
        } else {
            Err(self.damaged("does not start with CUBEX.DATA"))
        }
    }

    fn streams(&self, data: Member, entry_count: u64) -> Result<Vec<Member>> {
        let table_end = entry_count.saturating_mul(24).saturating_add(19);
        let room = data.size.checked_sub(table_end).ok_or_else(|| self.damaged("ends inside its table of rows"))?;
        let table = self.file.array(data.offset + 19, entry_count, 24, &self.member_name)?;
        let mut streams = vec![Member { offset: 0, size: 0 }; self.count()];
        for entry in table.chunks_exact(24) {
            let [plain_offset, offset, size] = [0, 8, 16].map(|at| word(&entry[at..], 8, self.big_endian));
            if size == 0 {
                continue;
            }
            if offset.saturating_add(size) > room || plain_offset % self.shape.row_size() != 0 {
                return Err(self.damaged("has a damaged table of rows"));
            }
            if let Some(stream) = streams.get_mut((plain_offset / self.shape.row_size()) as usize) {
                *stream = Member { offset: data.offset + table_end + offset, size };
            }
        }
        Ok(streams)
    }

    fn damaged(&self, cause: &str) -> Error {
        self.file.error(format!("{} {cause}", self.member_name)).advise(COPY_AGAIN)
    }
}

/// Reads rows one after another into the same buffers.
pub struct RowReader<'a> {
    rows: &'a Rows,
    inflater: Option<Decompress>,
    inflated: Vec<u8>,
    values: Vec<f64>,
}

impl RowReader<'_> {
    /// A value per location.
    pub fn read(&mut self, slot: usize, field: Field) -> Result<&[f64]> {
        let Rows { file, member_name, shape, big_endian, layout, .. } = self.rows;
        match layout {
            Layout::Plain { start } => {
                let row = file.range(start + slot as u64 * shape.row_size(), shape.row_size(), member_name)?;
                field.decode(&row, shape.cell_size, *big_endian, &mut self.values);
            }
            Layout::Compressed(streams) => {
                self.inflate(slot, streams[slot])?;
                field.decode(&self.inflated, shape.cell_size, *big_endian, &mut self.values);
            }
        }
        Ok(&self.values)
    }

    /// The buffer has the size of a row, so a stream can never inflate to more.
    fn inflate(&mut self, slot: usize, stream: Member) -> Result<()> {
        let row_size = self.rows.shape.row_size();
        self.inflated.resize(row_size as usize, 0);
        if stream.size == 0 {
            self.inflated.fill(0);
            return Ok(());
        }
        let packed = self.rows.file.range(stream.offset, stream.size, &self.rows.member_name)?;
        let inflater = self.inflater.get_or_insert_with(|| Decompress::new(true));
        inflater.reset(true);
        match inflater.decompress(&packed, &mut self.inflated, FlushDecompress::Finish) {
            Ok(Status::StreamEnd) if inflater.total_out() == row_size => Ok(()),
            _ => {
                Err(self.rows.damaged(&format!("has a row, number {slot}, that does not inflate to {row_size} bytes")))
            }
        }
    }
}

/// Whether the metric is big-endian, and the numbers of its stored rows.
fn parse_index(index: &[u8], call_paths: usize) -> std::result::Result<(bool, Vec<u32>), &'static str> {
    let rest = index.strip_prefix(INDEX_MAGIC).ok_or("does not start with CUBEX.INDEX")?;
    let (header, list) = rest.split_at_checked(7).ok_or("ends inside its header")?;
    let big_endian = match header[..4] {
        [1, 0, 0, 0] => false,
        [0, 0, 0, 1] => true,
        _ => return Err("has an unknown byte order"),
    };
    let mut words = list.chunks_exact(4).map(|bytes| word(bytes, 4, big_endian) as u32);
    let numbers: Vec<u32> = match header[6] {
        1 => {
            let count = words.next().unwrap_or(0) as usize;
            if words.len() < count {
                return Err("ends inside its list of rows");
            }
            words.take(count).collect()
        }
        3 => (0..call_paths as u32).collect(),
        _ => return Err("is neither sparse nor dense"),
    };
    if !numbers.is_sorted_by(|a, b| a < b) || numbers.last().is_some_and(|&last| last as usize >= call_paths) {
        return Err("lists rows that are out of order or beyond the last call path");
    }
    Ok((big_endian, numbers))
}

fn word(bytes: &[u8], size: usize, big_endian: bool) -> u64 {
    if big_endian { BigEndian::read_uint(bytes, size) } else { LittleEndian::read_uint(bytes, size) }
}
