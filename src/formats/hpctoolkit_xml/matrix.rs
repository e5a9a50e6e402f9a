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
        let size = bytes.end - bytes.start;
        let header = file.range(bytes.start, size.min(HEADER_SIZE), "the header")?;
        Self::from_header(file, bytes, &header)
    }

    /// The root's values in the matrix that fills `bytes`, which must have the shape that experiment.xml gives.
    pub fn root_row(file: &Bytes, bytes: Range<u64>, nodes: u32, columns: u32) -> Result<Vec<f64>> {
        let size = bytes.end - bytes.start;
        // One call reads the header and the row after it. A file of another size is refused by its header alone.
        let wanted = if u128::from(size) == file_size(nodes, columns) {
            HEADER_SIZE + u64::from(columns) * 8
        } else {
            HEADER_SIZE
        };
        let start = file.range(bytes.start, size.min(wanted), "the header")?;
        let found = Self::from_header(file, bytes, &start)?;
        if (found.nodes, found.columns) != (nodes, columns) {
            return Err(file.error(format!(
                "it has {} nodes of {} values where experiment.xml has {nodes} of {columns}, \
                 so it belongs to another database",
                found.nodes, found.columns
            )));
        }
        let cells = start[HEADER_SIZE as usize..].as_chunks().0.iter();
        Ok(cells.map(|&cell| known(f64::from_be_bytes(cell))).collect())
    }

    fn from_header(file: &Bytes, bytes: Range<u64>, header: &[u8]) -> Result<Self> {
        let size = bytes.end - bytes.start;
        if size < HEADER_SIZE || !header.starts_with(&MAGIC[..18]) || header[23] != b'b' {
            return Err(file.error("it does not begin with the header of a metric-db file"));
        }
        let nodes = BigEndian::read_u32(&header[24..]);
        let columns = BigEndian::read_u32(&header[28..]);
        let needed = file_size(nodes, columns);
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

fn file_size(nodes: u32, columns: u32) -> u128 {
    u128::from(HEADER_SIZE) + u128::from(nodes) * u128::from(columns) * 8
}

/// A stored value that is not finite counts as unknown.
#[inline]
pub fn known(value: f64) -> f64 {
    if value.is_finite() { value } else { f64::NAN }
}
