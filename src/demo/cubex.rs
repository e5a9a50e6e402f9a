//! Writes a Cube4 report, a row at a time, so that it can be of any size.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use quick_xml::escape::escape;

const BLOCK: usize = 512;
const PROCESSES_PER_NODE: usize = 2;

/// A run as Score-P would store it.
pub struct Report {
    /// In pre-order, as (depth, name). A name that starts with `MPI_` is MPI's.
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
    /// `INCLUSIVE`, `EXCLUSIVE` or a kind of derived metric.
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
    /// A run of four threads per process with `visits`, `time` and `bytes_sent`: 24 bytes per call path and location.
    pub fn synthetic(call_paths: usize, locations: usize) -> Self {
        let mut depths = vec![0];
        for path in 1..call_paths {
            depths.push((depths[path - 1] + 1).min(1 + path * 7 % 11));
        }
        let mut sizes = vec![1.0; depths.len()];
        let mut ends = Vec::<usize>::new();
        for path in (0..depths.len()).rev() {
            while let Some(child) = ends.pop_if(|child| depths[*child] > depths[path]) {
                sizes[path] += sizes[child];
            }
            ends.push(path);
        }
        let load = |location: usize| 1.0 + (location % 13) as f64 / 16.0;
        let metric = |name, storage, value_type, value| Metric { name, depth: 0, storage, value_type, value };
        Self {
            call_paths: depths
                .into_iter()
                .zip(0..)
                .map(|(depth, path)| (depth, format!("step_{}", path % 2000)))
                .collect(),
            processes: locations.div_ceil(4),
            threads: 4,
            metrics: vec![
                metric("visits", "EXCLUSIVE", "UINT64", Box::new(|path, _| (1 + path % 100) as f64)),
                metric(
                    "time",
                    "INCLUSIVE",
                    "DOUBLE",
                    Box::new(move |path, location| sizes[path] * load(location) / 1024.0),
                ),
                metric("bytes_sent", "EXCLUSIVE", "UINT64", Box::new(|path, location| (8 * (path + location)) as f64)),
            ],
            encoding: Encoding::default(),
        }
    }

    /// Creates or replaces the file.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        for (id, metric) in self.metrics.iter().enumerate().filter(|(_, metric)| !metric.storage.contains("DERIVED")) {
            let order =
                if metric.storage == "INCLUSIVE" { self.sibling_order() } else { (0..self.call_paths.len()).collect() };
            let has_values = |path: usize| (0..self.locations()).any(|location| (metric.value)(path, location) != 0.0);
            let rows: Vec<usize> =
                (0..order.len()).filter(|&row| self.encoding.dense || has_values(order[row])).collect();
            if !rows.is_empty() {
                let paths: Vec<usize> = rows.iter().map(|&row| order[row]).collect();
                member(&mut out, &format!("{id}.data"), |out| self.write_data(metric, &paths, out))?;
                member(&mut out, &format!("{id}.index"), |out| self.write_index(&rows, out))?;
            }
        }
        member(&mut out, "anchor.xml", |out| match self.encoding.compressed {
            true => GzEncoder::new(out, Compression::fast()).write_all(self.anchor().as_bytes()),
            false => out.write_all(self.anchor().as_bytes()),
        })?;
        out.write_all(&[0; 2 * BLOCK])?;
        out.flush()
    }

    fn locations(&self) -> usize {
        self.processes * self.threads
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

    fn write_index(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let mut index = b"CUBEX.INDEX".to_vec();
        index.extend(self.word(1, 4).chain([0, 0, if self.encoding.dense { 3 } else { 1 }]));
        if !self.encoding.dense {
            index.extend([rows.len()].iter().chain(rows).flat_map(|&number| self.word(number as u64, 4)));
        }
        out.write_all(&index)
    }

    fn write_data(&self, metric: &Metric, paths: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let bits = |value: f64| if metric.value_type == "UINT64" { value as i64 as u64 } else { value.to_bits() };
        let row = |path| -> Vec<u8> {
            (0..self.locations()).flat_map(|location| self.word(bits((metric.value)(path, location)), 8)).collect()
        };
        if !self.encoding.compressed {
            out.write_all(b"CUBEX.DATA")?;
            return paths.iter().try_for_each(|&path| out.write_all(&row(path)));
        }
        let (mut table, mut streams) = (vec![paths.len()], Vec::new());
        for (slot, &path) in paths.iter().enumerate() {
            let start = streams.len();
            let mut encoder = ZlibEncoder::new(&mut streams, Compression::fast());
            encoder.write_all(&row(path))?;
            table.extend([slot * self.locations() * 8, start, encoder.finish()?.len() - start]);
        }
        out.write_all(b"ZCUBEX.DATA")?;
        out.write_all(&table.iter().flat_map(|&number| self.word(number as u64, 8)).collect::<Vec<u8>>())?;
        out.write_all(&streams)
    }

    /// Each call path has a region of its own, and its id counts down, as ids need not follow the document.
    fn anchor(&self) -> String {
        let metrics = self.metrics.iter().enumerate().map(|(id, Metric { name, depth, storage, value_type, .. })| {
            let unit = if *value_type == "UINT64" { "occ" } else { "sec" };
            let fields = format!("<uniq_name>{name}</uniq_name><dtype>{value_type}</dtype><uom>{unit}</uom>");
            (*depth, format!("id=\"{id}\" type=\"{storage}\"><disp_name>{name}</disp_name>{fields}"))
        });
        let regions = self.call_paths.iter().enumerate().map(|(id, (_, name))| {
            let (file, paradigm) = if name.starts_with("MPI_") { ("MPI", "mpi") } else { ("app.c", "compiler") };
            (
                0,
                format!(
                    "id=\"{id}\" mod=\"{file}\" begin=\"-1\" end=\"-1\"><name>{}</name><paradigm>{paradigm}</paradigm>",
                    escape(name)
                ),
            )
        });
        let last = self.call_paths.len().saturating_sub(1);
        let paths = self
            .call_paths
            .iter()
            .enumerate()
            .map(|(at, (depth, _))| (*depth, format!("id=\"{}\" calleeId=\"{at}\">", last - at)));
        let nodes = (0..self.processes.div_ceil(PROCESSES_PER_NODE)).map(|node| {
            let processes = node * PROCESSES_PER_NODE..self.processes.min((node + 1) * PROCESSES_PER_NODE);
            let groups = nested("locationgroup", processes.map(|process| (0, self.process(process))));
            (1, format!("Id=\"{}\"><name>node n{node}</name><class>node</class>\n{groups}", node + 1))
        });
        let machine = (0, "Id=\"0\"><name>machine</name><class>machine</class>".to_owned());
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n<metrics>\n{}</metrics>\n\
             <program>\n{}{}</program>\n<system>\n{}</system>\n</cube>\n",
            nested("metric", metrics),
            nested("region", regions),
            nested("cnode", paths),
            nested("systemtreenode", [machine].into_iter().chain(nodes)),
        )
    }

    fn process(&self, process: usize) -> String {
        let location = |thread| {
            (
                0,
                format!(
                    "Id=\"{}\"><name>thread</name><rank>{thread}</rank><type>thread</type>",
                    process * self.threads + thread
                ),
            )
        };
        let locations = nested("location", (0..self.threads).map(location));
        format!("Id=\"{process}\"><name>process</name><rank>{process}</rank><type>process</type>\n{locations}")
    }
}

/// Elements in pre-order, each with its depth and what follows its name.
fn nested(name: &str, elements: impl Iterator<Item = (usize, String)>) -> String {
    let (mut xml, mut open, end) = (String::new(), 0, format!("</{name}>\n"));
    for (depth, rest) in elements {
        xml += &format!("{}<{name} {rest}", end.repeat(open - depth));
        open = depth + 1;
    }
    xml + &end.repeat(open)
}

/// Pads as Cube does: with a whole block where the size is a multiple of one.
fn member(
    out: &mut BufWriter<File>,
    name: &str,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let start = out.stream_position()?;
    out.write_all(&[0; BLOCK])?;
    fill(out)?;
    let size = out.stream_position()? - start - BLOCK as u64;
    if size >= 1 << 33 {
        return Err(io::Error::other(format!("{name} is too large for a plain tar header")));
    }
    out.write_all(&[0; BLOCK][size as usize % BLOCK..])?;
    let mut header = [0; BLOCK];
    let fields = format!("{:07o}\0{1:07o}\0{1:07o}\0{size:011o}\0{1:011o}\0        0", 0o644, 0);
    for (at, text) in [(0, name), (100, &fields), (257, "ustar\u{0}00")] {
        header[at..at + text.len()].copy_from_slice(text.as_bytes());
    }
    let checksum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
    header[148..155].copy_from_slice(format!("{checksum:06o}\0").as_bytes());
    out.seek(SeekFrom::Start(start))?;
    out.write_all(&header)?;
    out.seek(SeekFrom::End(0)).map(drop)
}
