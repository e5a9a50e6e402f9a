//! The content of one `.metric-db` file: a row of big-endian doubles for each node of the tree.

use std::ops::Range;

use byteorder::{BigEndian, ByteOrder};

use crate::bytes::Bytes;
use crate::error::Result;

pub const MAGIC: &[u8; 24] = b"HPCPROF-metricdb__00.10b";
const HEADER_SIZE: u64 = 32;

/// With positioned reads, a block is a copy, which should stay in the processor's cache.
const BLOCK_SIZE: u64 = 64 << 10;
/// Rows that are further apart are read one by one.
const LARGEST_GAP: u64 = 8 << 10;

#[derive(Clone, Copy)]
pub struct Matrix {
    start: u64,
    pub nodes: u32,
    pub columns: u32,
}

impl Matrix {
    /// Checks the header of the matrix that fills `bytes`.
    pub fn read(file: &Bytes, bytes: Range<u64>) -> Result<Self> {
        Ok(Self::read_with_root(file, bytes, 0)?.0)
    }

    /// Also gives the first `width` values, which are the root's if the matrix is that wide. They follow the header,
    /// so one call reads both.
    pub fn read_with_root(file: &Bytes, bytes: Range<u64>, width: u32) -> Result<(Self, Vec<f64>)> {
        let size = bytes.end - bytes.start;
        let wanted = HEADER_SIZE + u64::from(width) * 8;
        let start = file.range(bytes.start, size.min(wanted), "the header")?;
        let matrix = Self::from_header(file, bytes, &start)?;
        let cells = start[HEADER_SIZE as usize..].as_chunks().0.iter();
        let root = cells.map(|&cell| known(f64::from_be_bytes(cell)));
        Ok((matrix, root.collect()))
    }

    fn from_header(file: &Bytes, bytes: Range<u64>, header: &[u8]) -> Result<Self> {
        let size = bytes.end - bytes.start;
        if size < HEADER_SIZE || !header.starts_with(&MAGIC[..18]) || header[23] != b'b' {
            return Err(file.error("it does not begin with the header of a metric-db file"));
        }
        let nodes = BigEndian::read_u32(&header[24..]);
        let columns = BigEndian::read_u32(&header[28..]);
        let needed = u128::from(HEADER_SIZE) + u128::from(nodes) * u128::from(columns) * 8;
        if needed != u128::from(size) {
            return Err(file.error(format!(
                "{nodes} nodes of {columns} values need {needed} bytes, but it has {size}"
            )));
        }
        Ok(Self::at(bytes.start, nodes, columns))
    }

    /// The matrix at `start`, whose header was checked before.
    pub fn at(start: u64, nodes: u32, columns: u32) -> Self {
        Self {
            start: start + HEADER_SIZE,
            nodes,
            columns,
        }
    }

    pub fn value(&self, file: &Bytes, node: u32, column: u32) -> Result<f64> {
        if !(1..=self.nodes).contains(&node) || column >= self.columns {
            let shape = format!("nodes 1 to {} and {} columns", self.nodes, self.columns);
            return Err(file.error(format!(
                "there is no node {node} with a column {column}; the file has {shape}"
            )));
        }
        Ok(BigEndian::read_f64(&file.range(
            self.offset(node, column),
            8,
            "a value",
        )?))
    }

    /// Fills `values` with the column's value at each of `nodes`, which ascend and lie within the matrix.
    pub fn gather(
        &self,
        file: &Bytes,
        column: u32,
        nodes: &[u32],
        values: &mut [f64],
    ) -> Result<()> {
        let row_size = u64::from(self.columns) * 8;
        let mut done = 0;
        while let Some(&first) = nodes.get(done) {
            let rest = &nodes[done..];
            let mut count =
                rest.partition_point(|&node| u64::from(node - first) * row_size < BLOCK_SIZE);
            if u64::from(rest[count - 1] - first) * row_size > count as u64 * LARGEST_GAP {
                count = 1;
            }
            let length = u64::from(rest[count - 1] - first) * row_size + 8;
            let block = file.range(self.offset(first, column), length, "a column")?;
            let cells = block.as_chunks().0;
            let width = self.columns as usize;
            for (value, &node) in values[done..].iter_mut().zip(&rest[..count]) {
                *value = known(f64::from_be_bytes(cells[(node - first) as usize * width]));
            }
            done += count;
        }
        Ok(())
    }

    fn offset(&self, node: u32, column: u32) -> u64 {
        self.start + (u64::from(node - 1) * u64::from(self.columns) + u64::from(column)) * 8
    }
}

#[inline]
fn known(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}
