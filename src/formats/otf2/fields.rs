//! OTF2's primitive types, and the chunks and records of its definition files.

use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::prefetch_at;

/// All ones in a reference: no parent, no file, no root.
pub const UNDEFINED: u32 = u32::MAX;
pub const CHUNK_HEADER_SIZE: usize = 18;
pub const END_OF_CHUNK: u8 = 0;
pub const END_OF_FILE: u8 = 2;

/// Reads one field after the other. `None` means that the bytes ran out or make no sense.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    rest: &'a [u8],
    pub big_endian: bool,
}

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8], big_endian: bool) -> Self {
        Self {
            rest: bytes,
            big_endian,
        }
    }

    /// What follows the two bytes that open the anchor and every chunk.
    pub fn after_mark(bytes: &'a [u8]) -> Option<Self> {
        match bytes {
            [3, order @ (0x42 | 0x23), rest @ ..] => Some(Self::new(rest, *order == 0x23)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The next bytes, which stay unread.
    #[inline(always)]
    pub fn peek<const COUNT: usize>(&self) -> Option<&'a [u8; COUNT]> {
        self.rest.first_chunk()
    }

    #[inline(always)]
    pub fn skip(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    /// So many bytes, and those after them.
    #[inline(always)]
    pub fn split_at(&self, count: usize) -> Option<(Self, Self)> {
        let (first, rest) = self.rest.split_at_checked(count)?;
        Some((
            Self::new(first, self.big_endian),
            Self::new(rest, self.big_endian),
        ))
    }

    #[inline(always)]
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(count)?;
        self.rest = rest;
        Some(taken)
    }

    #[inline(always)]
    pub fn u8(&mut self) -> Option<u8> {
        self.take(1).map(|bytes| bytes[0])
    }

    #[inline(always)]
    pub fn u64(&mut self) -> Option<u64> {
        let value = u64::from_le_bytes(self.take(8)?.try_into().ok()?);
        Some(if self.big_endian {
            value.swap_bytes()
        } else {
            value
        })
    }

    #[inline(always)]
    pub fn c32(&mut self) -> Option<u32> {
        self.compressed(4).map(|value| value as u32)
    }

    #[inline(always)]
    pub fn c64(&mut self) -> Option<u64> {
        self.compressed(8)
    }

    #[inline(always)]
    fn compressed(&mut self, widest: u8) -> Option<u64> {
        let width = self.u8()?;
        if width > widest {
            return if width == 0xFF { Some(u64::MAX) } else { None };
        }
        // One wide load spares a branch on the width, which cannot be predicted.
        if let Some(word) = self.rest.first_chunk()
            && !self.big_endian
        {
            self.rest = &self.rest[usize::from(width)..];
            return Some(u64::from_le_bytes(*word) & !u64::MAX.unbounded_shl(8 * u32::from(width)));
        }
        let bytes = self.take(width.into())?;
        let append = |value: u64, &byte: &u8| value << 8 | u64::from(byte);
        Some(if self.big_endian {
            bytes.iter().fold(0, append)
        } else {
            bytes.iter().rfold(0, append)
        })
    }

    pub fn text(&mut self) -> Option<String> {
        let bytes = self.take(memchr::memchr(0, self.rest)? + 1)?;
        Some(String::from_utf8_lossy(&bytes[..bytes.len() - 1]).into_owned())
    }

    /// `count` items. The bytes bound the allocation, not the count.
    pub fn list<T>(
        &mut self,
        count: u64,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }

    /// The fields of a record that starts with its length.
    #[inline(always)]
    pub fn sized(&mut self) -> Option<Self> {
        let length = match self.u8()? {
            0xFF => usize::try_from(self.u64()?).ok()?,
            short => short.into(),
        };
        Some(Self::new(self.take(length)?, self.big_endian))
    }
}

/// Called with the unread bytes at each event, it keeps the processor's cache a page ahead.
#[inline(always)]
pub fn prefetch_events(rest: &[u8]) {
    prefetch_at(rest.as_ptr().wrapping_add(4096));
}

/// Hands each record of a definition file to `read`. Returns the offset at which the file is cut or
/// damaged, if it is.
pub fn read_definitions(
    file: &Bytes,
    chunk_size: u64,
    mut read: impl FnMut(u8, Fields<'_>) -> Option<()>,
) -> Result<Option<u64>> {
    for start in (0..file.size()).step_by(chunk_size as usize) {
        let chunk = file.range(
            start,
            chunk_size.min(file.size() - start),
            "a chunk of definitions",
        )?;
        let Some(mut fields) = Fields::after_mark(&chunk) else {
            return Ok(Some(start));
        };
        if fields.take(CHUNK_HEADER_SIZE - 2).is_none() {
            return Ok(Some(start));
        }
        loop {
            let offset = start + (chunk.len() - fields.remaining()) as u64;
            match fields.u8() {
                None | Some(END_OF_CHUNK) => break,
                Some(END_OF_FILE) => return Ok(None),
                Some(kind)
                    if fields
                        .sized()
                        .and_then(|record| read(kind, record))
                        .is_some() => {}
                Some(_) => return Ok(Some(offset)),
            }
        }
    }
    Ok(Some(file.size()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compressed_integers_read_alike_with_and_without_bytes_to_spare() {
        let cases: [(&[u8], bool, Option<u32>); 7] = [
            (&[0], false, Some(0)),
            (&[1, 0], false, Some(0)),
            (&[1, 42], false, Some(42)),
            (&[2, 0, 4], false, Some(1024)),
            (&[2, 4, 0], true, Some(1024)),
            (&[0xFF], false, Some(UNDEFINED)),
            (&[5, 1, 1, 1, 1, 1], false, None),
        ];
        for (bytes, big_endian, value) in cases {
            assert_eq!(Fields::new(bytes, big_endian).c32(), value);
            assert_eq!(
                Fields::new(&[bytes, &[9; 8]].concat(), big_endian).c32(),
                value
            );
        }
    }
}
