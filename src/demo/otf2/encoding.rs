//! OTF2's primitive types and chunked files.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use crate::error::{Error, Result};

/// The smallest size that the format allows.
pub const CHUNK_SIZE: usize = 256 << 10;
const HEADER_SIZE: usize = 18;

#[derive(Clone, Copy)]
pub enum Field<'a> {
    Byte(u8),
    Fixed(u64),
    /// Compressed; `NONE` is the undefined reference.
    Number(u64),
    Text(&'a str),
}

pub const NONE: Field<'static> = Field::Number(u64::MAX);

pub fn number(value: usize) -> Field<'static> {
    Field::Number(value as u64)
}

pub fn encode(fields: &[Field<'_>], big_endian: bool, out: &mut Vec<u8>) {
    let low_bytes = |value: u64, count: usize, out: &mut Vec<u8>| match big_endian {
        true => out.extend_from_slice(&value.to_be_bytes()[8 - count..]),
        false => out.extend_from_slice(&value.to_le_bytes()[..count]),
    };
    for &field in fields {
        match field {
            Field::Byte(byte) => out.push(byte),
            Field::Fixed(value) => low_bytes(value, 8, out),
            Field::Number(u64::MAX) => out.push(0xFF),
            Field::Number(value) => {
                let count = 8 - value.leading_zeros() as usize / 8;
                out.push(count as u8);
                low_bytes(value, count, out);
            }
            Field::Text(text) => out.extend(text.bytes().chain([0])),
        }
    }
}

/// The two bytes that open the anchor and every chunk.
pub fn mark(big_endian: bool) -> [Field<'static>; 2] {
    [
        Field::Byte(3),
        Field::Byte(if big_endian { 0x23 } else { 0x42 }),
    ]
}

/// A file that is open only while a chunk is appended, so that any number of them can grow side by side.
pub struct ChunkedFile {
    path: PathBuf,
    big_endian: bool,
    records: Vec<u8>,
    /// The first failure to write, which `finish` reports.
    failure: Option<Error>,
    counted_before: u64,
    /// Events or definitions so far.
    pub count: u64,
}

impl ChunkedFile {
    pub fn new(path: PathBuf, big_endian: bool) -> Self {
        Self {
            path,
            big_endian,
            records: Vec::new(),
            failure: None,
            counted_before: 0,
            count: 0,
        }
    }

    /// Starts a new chunk unless `size` bytes fit. Tells whether the chunk is empty.
    pub fn make_room(&mut self, size: usize) -> bool {
        if HEADER_SIZE + self.records.len() + size + 2 >= CHUNK_SIZE {
            self.records.resize(CHUNK_SIZE - HEADER_SIZE, 0);
            self.flush();
        }
        self.records.is_empty()
    }

    pub fn bare_record(&mut self, id: u8, field: Field<'_>) {
        encode(
            &[Field::Byte(id), field],
            self.big_endian,
            &mut self.records,
        );
    }

    pub fn sized_record(&mut self, id: u8, fields: &[Field<'_>]) {
        self.records.extend([id, 0]);
        let start = self.records.len();
        encode(fields, self.big_endian, &mut self.records);
        let length = self.records.len() - start;
        self.records[start - 1] = length.min(0xFF) as u8;
        if length >= 0xFF {
            let mut long_length = Vec::new();
            encode(
                &[Field::Fixed(length as u64)],
                self.big_endian,
                &mut long_length,
            );
            self.records.splice(start..start, long_length);
        }
    }

    pub fn definition(&mut self, id: u8, fields: &[Field<'_>]) {
        let mut encoded = Vec::new();
        encode(fields, self.big_endian, &mut encoded);
        if HEADER_SIZE + encoded.len() + 12 >= CHUNK_SIZE {
            self.failure.get_or_insert_with(|| {
                Error::in_file(&self.path, "a definition is larger than a chunk")
            });
        }
        self.make_room(encoded.len() + 10);
        self.sized_record(id, fields);
        self.count += 1;
    }

    fn flush(&mut self) {
        let mut chunk = Vec::with_capacity(HEADER_SIZE + self.records.len());
        let numbers = [
            Field::Fixed(self.counted_before + 1),
            Field::Fixed(self.count),
        ];
        encode(
            &[mark(self.big_endian), numbers].concat(),
            self.big_endian,
            &mut chunk,
        );
        chunk.append(&mut self.records);
        let is_first = std::mem::replace(&mut self.counted_before, self.count) == 0;
        let file = OpenOptions::new()
            .create_new(is_first)
            .append(true)
            .open(&self.path);
        if let Err(cause) = file.and_then(|mut file| file.write_all(&chunk)) {
            self.failure
                .get_or_insert_with(|| Error::in_file(&self.path, cause));
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.records.extend([2, 1]);
        self.flush();
        self.failure.map_or(Ok(()), Err)
    }
}
