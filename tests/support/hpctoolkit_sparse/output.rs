//! One file of a sparse database, written from front to back. Headers are filled in last.

use std::fs::File;
use std::io;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

pub struct Output {
    file: BufWriter<File>,
    position: u64,
    /// The size and the start of each.
    sections: Vec<[u64; 2]>,
}

impl Output {
    pub fn create(path: &Path, tag: &[u8; 4], section_count: usize) -> io::Result<Self> {
        let file = BufWriter::with_capacity(1 << 16, File::create(path)?);
        let mut output = Self {
            file,
            position: 0,
            sections: vec![[0; 2]; section_count],
        };
        output.bytes(
            &[
                b"HPCTOOLKIT",
                &tag[..],
                &[4, 0],
                &vec![0; 16 * section_count],
            ]
            .concat(),
        )?;
        Ok(output)
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    /// Returns where the bytes begin.
    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<u64> {
        self.file.write_all(bytes)?;
        self.position += bytes.len() as u64;
        Ok(self.position - bytes.len() as u64)
    }

    /// Records are whole words of 8 bytes, in which the field at the lower address has the lower bits.
    pub fn words(&mut self, words: impl IntoIterator<Item = u64>) -> io::Result<u64> {
        self.bytes(&[0; 8][..self.position.wrapping_neg() as usize % 8])?;
        let start = self.position;
        words
            .into_iter()
            .try_for_each(|word| self.bytes(&word.to_le_bytes()).map(drop))?;
        Ok(start)
    }

    /// Returns where the next word will begin.
    pub fn align(&mut self) -> io::Result<u64> {
        self.words([])
    }

    pub fn text(&mut self, text: &str) -> io::Result<u64> {
        self.bytes(&[text.as_bytes(), &[0]].concat())
    }

    /// Leaves room for a header of so many words.
    pub fn begin_section(&mut self, header_words: usize) -> io::Result<u64> {
        self.words(vec![0; header_words])
    }

    /// Overwrites room that was left.
    pub fn fill(&mut self, start: u64, words: &[u64]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(start))?;
        words
            .iter()
            .try_for_each(|word| self.file.write_all(&word.to_le_bytes()))?;
        self.file.seek(SeekFrom::Start(self.position)).map(drop)
    }

    /// The section is all that was written since `start`.
    pub fn end_section(&mut self, number: usize, start: u64) {
        self.sections[number] = [self.position - start, start];
    }

    /// A section of a table's place, `more` words, and the table. Returns where the table begins.
    pub fn table<const N: usize>(
        &mut self,
        section: usize,
        more: &[u64],
        records: &[[u64; N]],
    ) -> io::Result<u64> {
        let start = self.align()?;
        let table = start + 16 + 8 * more.len() as u64;
        self.words([table, records.len() as u64 | (8 * N as u64) << 32])?;
        self.words(more.iter().chain(records.as_flattened()).copied())?;
        self.end_section(section, start);
        Ok(table)
    }

    pub fn finish(mut self, footer: &[u8; 8]) -> io::Result<()> {
        self.words([u64::from_le_bytes(*footer)])?;
        self.fill(16, &self.sections.concat())?;
        self.file.flush()
    }
}
