//! `N.data`: one metric's rows, plain or compressed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use flate2::{Decompress, FlushDecompress, Status};

use super::anchor::MetricDefinition;
use super::archive::{COPY_AGAIN, Member};
use super::index::{Index, word};
use super::opened::OpenedReport;
use super::value_type::Field;
use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::model::LateWarnings;

const PLAIN_MAGIC: &[u8] = b"CUBEX.DATA";
const COMPRESSED_MAGIC: &[u8] = b"ZCUBEX.DATA";

/// Rows that lie near each other are read in one piece of up to this size.
const LARGEST_PIECE: u64 = 4 << 20;
/// Reading so much between two rows costs less than another call.
const LARGEST_GAP: u64 = 256 << 10;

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
    metric_name: String,
    late_warnings: LateWarnings,
}

enum Layout {
    Plain {
        start: u64,
    },
    /// A zlib stream per slot.
    Compressed(Vec<Member>),
}

impl Rows {
    /// No value is read yet. A metric without members has no rows.
    pub fn open(report: &OpenedReport, metric: &MetricDefinition, shape: Shape) -> Result<Self> {
        let OpenedReport {
            file,
            archive,
            late_warnings,
            ..
        } = report;
        let prefix = if metric.is_ghost { "ghost_" } else { "" };
        let index_name = format!("{prefix}{}.index", metric.id);
        let member_name = format!("{prefix}{}.data", metric.id);
        let missing = |name: &str| match &archive.damage {
            Some(damage) => Error::new(format!("{name} is missing, and {damage}")),
            None => Error::new(format!("{name} is missing")),
        };
        let layout = Layout::Plain { start: 0 };
        let data = archive.member(&member_name);
        let mut rows = Self {
            file: file.clone(),
            member_name,
            shape,
            big_endian: false,
            numbers: Vec::new(),
            layout,
            metric_name: metric.name.clone(),
            late_warnings: late_warnings.clone(),
        };
        let index = match archive.member(&index_name) {
            Some(index) if shape.locations > 0 => {
                file.range(index.offset, index.size, &index_name)?
            }
            None if data.is_some() || archive.damage.is_some() => return Err(missing(&index_name)),
            _ => return Ok(rows),
        };
        let index = Index::parse(&index, shape.call_paths)
            .map_err(|cause| Error::new(format!("{index_name} {cause}")))?;
        if index.count > 0 {
            rows.big_endian = index.big_endian;
            (rows.numbers, rows.layout) =
                rows.locate(&index, data.ok_or_else(|| missing(&rows.member_name))?)?;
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
        let first_from = |number: usize| {
            self.numbers
                .partition_point(|&stored| (stored as usize) < number)
        };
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
        let Layout::Compressed(streams) = &self.layout else {
            return Ok(());
        };
        let mut reader = self.reader();
        for &stream in streams {
            if !reader.inflate(stream)? {
                return Err(self.damaged(&self.bad_stream()));
            }
        }
        Ok(())
    }

    /// Whether each piece that is read takes a call.
    pub fn takes_calls(&self) -> bool {
        !self.file.is_in_memory()
    }

    /// How many rows are best read together.
    pub fn rows_per_piece(&self) -> usize {
        const FEW: usize = 16;
        if !self.takes_calls() {
            return FEW;
        }
        (LARGEST_PIECE / self.shape.row_size().max(1)).max(1) as usize
    }

    /// Visits the rows in these slots, which ascend, in few calls. `visit` gets a position in `slots`.
    pub fn read_each(
        &self,
        slots: &[usize],
        field: Field,
        mut visit: impl FnMut(usize, &[f64]) -> Result<()>,
    ) -> Result<()> {
        let mut reader = self.reader();
        let Layout::Plain { start } = self.layout else {
            for (position, &slot) in slots.iter().enumerate() {
                visit(position, reader.read(slot, field)?)?;
            }
            return Ok(());
        };
        let row_size = self.shape.row_size();
        let size_of = |rows: usize| rows as u64 * row_size;
        let mut position = 0;
        while let Some(&first) = slots.get(position) {
            let joins = |&&[before, slot]: &&[usize; 2]| {
                size_of(slot - before) <= row_size + LARGEST_GAP
                    && size_of(slot - first + 1) <= LARGEST_PIECE
            };
            let count = 1 + slots[position..].array_windows().take_while(joins).count();
            let joined = &slots[position..position + count];
            let length = size_of(joined[count - 1] - first + 1);
            let piece = self
                .file
                .range(start + size_of(first), length, &self.member_name)?;
            for &slot in joined {
                let row = &piece[size_of(slot - first) as usize..][..row_size as usize];
                field.decode(
                    row,
                    self.shape.cell_size,
                    self.big_endian,
                    &mut reader.values,
                );
                visit(position, &reader.values)?;
                position += 1;
            }
        }
        Ok(())
    }

    pub fn reader(&self) -> RowReader<'_> {
        RowReader {
            rows: self,
            inflater: None,
            inflated: Vec::new(),
            values: vec![0.0; self.width()],
        }
    }

    /// The numbers of the rows, and where they are.
    fn locate(&self, index: &Index, data: Member) -> Result<(Vec<u32>, Layout)> {
        let header = self
            .file
            .range(data.offset, data.size.min(19), &self.member_name)?;
        if header.starts_with(PLAIN_MAGIC) {
            let needed = self
                .shape
                .row_size()
                .saturating_mul(index.count as u64)
                .saturating_add(10);
            if data.size < needed {
                return Err(self.damaged(&format!(
                    "has {} bytes, but its rows need {needed}",
                    data.size
                )));
            }
            Ok((
                (0..index.count).map(|slot| index.number(slot)).collect(),
                Layout::Plain {
                    start: data.offset + 10,
                },
            ))
        } else if header.starts_with(COMPRESSED_MAGIC) && header.len() == 19 {
            let (numbers, streams) = self
                .streams(index, data, word(&header[11..], 8, self.big_endian))?
                .into_iter()
                .unzip();
            Ok((numbers, Layout::Compressed(streams)))
        } else {
            Err(self.damaged("does not start with CUBEX.DATA"))
        }
    }

    /// By row number. An empty stream is a row of zeros, and is left out.
    fn streams(
        &self,
        index: &Index,
        data: Member,
        entry_count: u64,
    ) -> Result<BTreeMap<u32, Member>> {
        let table_end = entry_count.saturating_mul(24).saturating_add(19);
        let room = data
            .size
            .checked_sub(table_end)
            .ok_or_else(|| self.damaged("ends inside its table of rows"))?;
        let table = self
            .file
            .array(data.offset + 19, entry_count, 24, &self.member_name)?;
        let mut streams = BTreeMap::new();
        let mut taken = 0;
        for entry in table.chunks_exact(24) {
            let [plain_offset, offset, size] =
                [0, 8, 16].map(|at| word(&entry[at..], 8, self.big_endian));
            if size == 0 {
                continue;
            }
            if offset.saturating_add(size) > room || plain_offset % self.shape.row_size() != 0 {
                return Err(self.damaged("has a damaged table of rows"));
            }
            taken += size;
            if taken > room {
                return Err(self.damaged("has rows that overlap"));
            }
            let position = plain_offset / self.shape.row_size();
            if position < index.count as u64 {
                streams.insert(
                    index.number(position as usize),
                    Member {
                        offset: data.offset + table_end + offset,
                        size,
                    },
                );
            }
        }
        Ok(streams)
    }

    fn bad_stream(&self) -> String {
        format!(
            "has a row that does not inflate to {} bytes",
            self.shape.row_size()
        )
    }

    #[cold]
    fn warn_of_bad_stream(&self) {
        let metric = &self.metric_name;
        let cause = self.damaged(&self.bad_stream());
        self.late_warnings.add(format!(
            "Some values of the metric {metric} cannot be read and are unknown. {cause}"
        ));
    }

    fn damaged(&self, cause: &str) -> Error {
        self.file
            .error(format!("{} {cause}", self.member_name))
            .advise(COPY_AGAIN)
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
    /// A value per location; unknown where the row is damaged.
    pub fn read(&mut self, slot: usize, field: Field) -> Result<&[f64]> {
        let Rows {
            file,
            member_name,
            shape,
            big_endian,
            layout,
            ..
        } = self.rows;
        match layout {
            Layout::Plain { start } => {
                let row = file.range(
                    start + slot as u64 * shape.row_size(),
                    shape.row_size(),
                    member_name,
                )?;
                field.decode(&row, shape.cell_size, *big_endian, &mut self.values);
            }
            Layout::Compressed(streams) => {
                if self.inflate(streams[slot])? {
                    field.decode(
                        &self.inflated,
                        shape.cell_size,
                        *big_endian,
                        &mut self.values,
                    );
                } else {
                    self.rows.warn_of_bad_stream();
                    self.values.fill(f64::NAN);
                }
            }
        }
        Ok(&self.values)
    }

    /// Whether the stream is sound. The buffer has the size of a row, so none can inflate to more.
    fn inflate(&mut self, stream: Member) -> Result<bool> {
        let row_size = self.rows.shape.row_size();
        self.inflated.resize(row_size as usize, 0);
        let packed = self
            .rows
            .file
            .range(stream.offset, stream.size, &self.rows.member_name)?;
        let inflater = self.inflater.get_or_insert_with(|| Decompress::new(true));
        inflater.reset(true);
        let status = inflater.decompress(&packed, &mut self.inflated, FlushDecompress::Finish);
        Ok(matches!(status, Ok(Status::StreamEnd)) && inflater.total_out() == row_size)
    }
}
