//! The text of a file, plain or gzipped, of which only a small part is in memory at a time.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use flate2::bufread::MultiGzDecoder;

use super::json::{Cursor, Parsed, Stop};
use crate::bytes::Bytes;
use crate::error::Error;
use crate::formats::common::limits::beyond;
use crate::progress::Progress;

const LARGEST_VALUE: usize = 256 << 20;
/// Real traces shrink to a tenth or a thirtieth.
const MOST_INFLATION: u64 = 200;
const ALWAYS_INFLATED: u64 = 64 << 20;
/// Pieces start small, since a look at a file's start is often all that is wanted.
const FIRST_PIECE: u64 = 16 << 10;
const LARGEST_PIECE: u64 = 512 << 10;

/// Why reading ends before the JSON does.
pub enum Failure {
    Cut,
    Error(Error),
}

pub type Outcome<T> = Result<T, Failure>;

pub struct Input<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// How much of the buffer is parsed.
    at: usize,
    /// The bytes and the lines that came before the buffer.
    bytes_before: u64,
    lines_before: u64,
    most_bytes: u64,
    is_packing_cut: bool,
    /// Why nothing follows the buffer. It waits until the buffer is parsed, which can tell that the file is a trace.
    read_error: Option<Error>,
}

impl<'a> Input<'a> {
    /// `progress` advances by the bytes of the file.
    pub fn new(file: &'a Bytes, progress: &'a Progress) -> Outcome<Self> {
        let pieces = Pieces {
            file,
            progress,
            piece: Cow::Borrowed(&[]),
            used: 0,
            offset: 0,
        };
        let start = file.range(0, file.size().min(2), "the start");
        let is_gzipped = *start.map_err(Failure::Error)? == [0x1f, 0x8b];
        let source: Box<dyn Read> = if is_gzipped {
            Box::new(MultiGzDecoder::new(pieces))
        } else {
            Box::new(pieces)
        };
        let mut input = Self {
            source,
            buffer: Vec::new(),
            at: 0,
            bytes_before: 0,
            lines_before: 0,
            most_bytes: file
                .size()
                .saturating_mul(MOST_INFLATION)
                .max(ALWAYS_INFLATED),
            is_packing_cut: false,
            read_error: None,
        };
        input.refill()?;
        let byte_order_mark = "\u{feff}".as_bytes();
        if input.buffer.starts_with(byte_order_mark) {
            input.at = byte_order_mark.len();
        }
        Ok(input)
    }

    /// How many bytes of text are parsed.
    pub fn position(&self) -> u64 {
        self.bytes_before + self.at as u64
    }

    /// Runs `parse` on the text that comes next, and again with more of it for as long as that ends too early.
    #[inline]
    pub fn parse<T>(&mut self, mut parse: impl FnMut(&mut Cursor<'_>) -> Parsed<T>) -> Outcome<T> {
        loop {
            let mut cursor = Cursor::new(&self.buffer, self.at);
            match parse(&mut cursor) {
                Ok(value) => {
                    self.at = cursor.at;
                    return Ok(value);
                }
                Err(Stop::Malformed(expected)) => return Err(self.malformed(cursor.at, expected)),
                Err(Stop::Incomplete) => self.refill()?,
            }
        }
    }

    /// Skips a value, which may be far larger than the buffer.
    pub fn skip_value(&mut self) -> Outcome<()> {
        if !matches!(self.parse(|cursor| cursor.peek())?, b'{' | b'[') {
            return self.parse(|cursor| cursor.scalar().map(drop));
        }
        let mut depth = self.parse(|cursor| cursor.next_bracket())?;
        while depth > 0 {
            depth += self.parse(|cursor| cursor.next_bracket())?;
        }
        Ok(())
    }

    /// After a `Failure::Cut`, whether the file ends between two elements of an array.
    pub fn ends_between_elements(&self) -> bool {
        !self.is_packing_cut && matches!(self.buffer[self.at..].trim_ascii(), b"" | b",")
    }

    /// Reads to the end, which also has gzip test its checksum, and fails unless only white space is left.
    pub fn expect_end(&mut self) -> Outcome<()> {
        match self.parse(|cursor| cursor.peek()) {
            Ok(_) => Err(self.malformed(self.at, "the end of the file")),
            Err(Failure::Cut) => Ok(()),
            Err(other) => Err(other),
        }
    }

    #[cold]
    fn refill(&mut self) -> Outcome<()> {
        self.lines_before += count_lines(&self.buffer[..self.at]);
        self.bytes_before += self.at as u64;
        self.buffer.drain(..self.at);
        self.at = 0;
        let held = self.buffer.len();
        if held >= LARGEST_VALUE {
            return Err(Failure::Error(beyond(format!(
                "line {}: an event or other value is larger than the limit of {} MiB",
                self.lines_before + 1,
                LARGEST_VALUE >> 20
            ))));
        }
        if self.bytes_before + held as u64 > self.most_bytes {
            let cause =
                format!("it inflates to more than the limit of {MOST_INFLATION} times its size");
            return Err(Failure::Error(
                Error::new(cause).advise("Unpack it with gunzip, if it can be trusted."),
            ));
        }
        if self.is_packing_cut || self.read_error.is_some() {
            return Err(self.end());
        }
        // The buffer at least doubles, so a long value is parsed again only a few times.
        let wanted = piece_after(self.bytes_before).max(held as u64);
        match self
            .source
            .by_ref()
            .take(wanted)
            .read_to_end(&mut self.buffer)
        {
            Ok(_) => {}
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                self.is_packing_cut = true
            }
            Err(cause) => {
                let error = cause.downcast::<Error>().unwrap_or_else(|cause| {
                    Error::new(format!("its gzip packing is damaged ({cause})"))
                        .advise("Copy the file again from where it was written.")
                });
                self.read_error = Some(error);
            }
        }
        if self.buffer.len() == held {
            return Err(self.end());
        }
        Ok(())
    }

    fn end(&self) -> Failure {
        self.read_error.clone().map_or(Failure::Cut, Failure::Error)
    }

    #[cold]
    fn malformed(&self, at: usize, expected: &str) -> Failure {
        let line = self.lines_before + count_lines(&self.buffer[..at]) + 1;
        let byte = self.bytes_before + at as u64;
        let error = Error::new(format!(
            "the JSON is damaged in line {line}, at byte {byte}, where {expected} should come"
        ));
        Failure::Error(error.advise("Mend that place, or record the trace again."))
    }
}

fn count_lines(text: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', text).count() as u64
}

fn piece_after(bytes_read: u64) -> u64 {
    bytes_read.clamp(FIRST_PIECE, LARGEST_PIECE)
}

/// A file's bytes from first to last.
struct Pieces<'a> {
    file: &'a Bytes,
    progress: &'a Progress,
    piece: Cow<'a, [u8]>,
    used: usize,
    /// Of the next piece.
    offset: u64,
}

impl BufRead for Pieces<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.used == self.piece.len() {
            let length = piece_after(self.offset).min(self.file.size() - self.offset);
            self.progress.advance(length).map_err(io::Error::other)?;
            let piece = self.file.range(self.offset, length, "the events");
            self.piece = piece.map_err(io::Error::other)?;
            self.used = 0;
            self.offset += length;
        }
        Ok(&self.piece[self.used..])
    }

    fn consume(&mut self, amount: usize) {
        self.used += amount;
    }
}

impl Read for Pieces<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(out)?;
        self.consume(count);
        Ok(count)
    }
}
