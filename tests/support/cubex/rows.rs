//! A metric's values: a row for each call path, and the index of the rows that are stored.

use std::io;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::{Metric, Report};

impl Report {
    /// The number of each row that is stored, and its call path.
    pub(super) fn stored_rows(&self, metric: &Metric) -> (Vec<usize>, Vec<usize>) {
        let order = if metric.storage == "INCLUSIVE" {
            self.sibling_order()
        } else {
            (0..self.call_paths.len()).collect()
        };
        let has_values = |path: usize| {
            (0..self.locations()).any(|location| (metric.value)(path, location) != 0.0)
        };
        order
            .into_iter()
            .enumerate()
            .filter(|&(_, path)| self.encoding.dense || has_values(path))
            .unzip()
    }

    fn sibling_order(&self) -> Vec<usize> {
        let mut children = vec![Vec::new(); self.call_paths.len()];
        let mut open = Vec::<usize>::new();
        for (path, (depth, _)) in self.call_paths.iter().enumerate() {
            open.truncate(*depth);
            // A root comes just before its own children.
            children[open.last().copied().unwrap_or(path)].push(path);
            open.push(path);
        }
        children.concat()
    }

    /// The low `size` bytes of `number`, in the report's byte order.
    fn word(&self, number: u64, size: usize) -> impl Iterator<Item = u8> + use<> {
        let big_endian = self.encoding.big_endian;
        (0..size).map(move |at| number.to_le_bytes()[if big_endian { size - 1 - at } else { at }])
    }

    pub(super) fn write_index(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let mut index = b"CUBEX.INDEX".to_vec();
        index.extend(
            self.word(1, 4)
                .chain([0, 0, if self.encoding.dense { 3 } else { 1 }]),
        );
        if !self.encoding.dense {
            index.extend(
                [rows.len()]
                    .iter()
                    .chain(rows)
                    .flat_map(|&number| self.word(number as u64, 4)),
            );
        }
        out.write_all(&index)
    }

    pub(super) fn write_data(
        &self,
        metric: &Metric,
        paths: &[usize],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let bits = |value: f64| {
            if metric.value_type == "UINT64" {
                value as i64 as u64
            } else {
                value.to_bits()
            }
        };
        let row = |path| -> Vec<u8> {
            (0..self.locations())
                .flat_map(|location| self.word(bits((metric.value)(path, location)), 8))
                .collect()
        };
        if !self.encoding.compressed {
            out.write_all(b"CUBEX.DATA")?;
            return paths.iter().try_for_each(|&path| out.write_all(&row(path)));
        }
        let mut table = vec![paths.len()];
        let mut streams = Vec::new();
        for (slot, &path) in paths.iter().enumerate() {
            let start = streams.len();
            let mut encoder = ZlibEncoder::new(&mut streams, Compression::fast());
            encoder.write_all(&row(path))?;
            table.extend([
                slot * self.locations() * 8,
                start,
                encoder.finish()?.len() - start,
            ]);
        }
        out.write_all(b"ZCUBEX.DATA")?;
        out.write_all(
            &table
                .iter()
                .flat_map(|&number| self.word(number as u64, 8))
                .collect::<Vec<u8>>(),
        )?;
        out.write_all(&streams)
    }
}
