//! Writes a Cube4 report, a row at a time, so that it can be of any size.

mod anchor;
mod archive;
mod rows;
mod synthetic;

use std::io;
use std::io::Write;
use std::path::Path;

use archive::Archive;
use flate2::Compression;
use flate2::write::GzEncoder;

/// A run as Score-P would store it.
pub struct Report {
    /// In pre-order, as (depth, name). A name that starts with `MPI_` is MPI's. More can follow the name, as in
    /// `name|paradigm|role|file`.
    pub call_paths: Vec<(usize, String)>,
    /// How many processes ran.
    pub processes: usize,
    /// How many threads each process had.
    pub threads: usize,
    /// In pre-order.
    pub metrics: Vec<Metric>,
    /// How the values are stored.
    pub encoding: Encoding,
}

/// One metric of a [`Report`].
pub struct Metric {
    /// Its `uniq_name`.
    pub name: &'static str,
    /// Its level in the hierarchy of metrics.
    pub depth: usize,
    /// `INCLUSIVE`, `EXCLUSIVE` or a kind of derived metric. Its CubePL can follow, and then that of the
    /// initialisation, each after a line break.
    pub storage: &'static str,
    /// `UINT64`, or else a type of 8 bytes that holds a float.
    pub value_type: &'static str,
    /// The stored value of a call path on a location.
    pub value: Box<dyn Fn(usize, usize) -> f64>,
}

/// The choices that the format leaves to a writer.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encoding {
    /// As on a Blue Gene.
    pub big_endian: bool,
    /// A zlib stream per row, and a gzipped anchor.
    pub compressed: bool,
    /// Every row is stored, and the index lists none.
    pub dense: bool,
}

impl Report {
    /// Creates or replaces the file.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let mut archive = Archive::create(path)?;
        for (id, metric) in self
            .metrics
            .iter()
            .enumerate()
            .filter(|(_, metric)| !metric.storage.contains("DERIVED"))
        {
            let (rows, paths) = self.stored_rows(metric);
            if !rows.is_empty() {
                archive.add(&format!("{id}.data"), |out| {
                    self.write_data(metric, &paths, out)
                })?;
                archive.add(&format!("{id}.index"), |out| self.write_index(&rows, out))?;
            }
        }
        archive.add("anchor.xml", |out| match self.encoding.compressed {
            true => GzEncoder::new(out, Compression::fast()).write_all(self.anchor().as_bytes()),
            false => out.write_all(self.anchor().as_bytes()),
        })?;
        archive.finish()
    }

    fn locations(&self) -> usize {
        self.processes * self.threads
    }
}
