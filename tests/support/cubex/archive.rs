//! A tar archive, whose headers are filled in once the sizes are known.

use std::fs::File;
use std::io;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

const BLOCK: usize = 512;

pub struct Archive(BufWriter<File>);

impl Archive {
    pub fn create(path: &Path) -> io::Result<Self> {
        Ok(Self(BufWriter::new(File::create(path)?)))
    }

    /// Pads as Cube does: with a whole block where the size is a multiple of one.
    pub fn add(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let out = &mut self.0;
        let start = out.stream_position()?;
        out.write_all(&[0; BLOCK])?;
        fill(out)?;
        let size = out.stream_position()? - start - BLOCK as u64;
        if size >= 1 << 33 {
            return Err(io::Error::other(format!(
                "{name} is too large for a plain tar header"
            )));
        }
        out.write_all(&[0; BLOCK][size as usize % BLOCK..])?;
        let mut header = [0; BLOCK];
        let fields = format!(
            "{:07o}\0{1:07o}\0{1:07o}\0{size:011o}\0{1:011o}\0        0",
            0o644, 0
        );
        for (at, text) in [(0, name), (100, &fields), (257, "ustar\u{0}00")] {
            header[at..at + text.len()].copy_from_slice(text.as_bytes());
        }
        let checksum: u32 = header.iter().map(|&byte| u32::from(byte)).sum();
        header[148..155].copy_from_slice(format!("{checksum:06o}\0").as_bytes());
        out.seek(SeekFrom::Start(start))?;
        out.write_all(&header)?;
        out.seek(SeekFrom::End(0)).map(drop)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.write_all(&[0; 2 * BLOCK])?;
        self.0.flush()
    }
}
