//! `N.index`: which rows of a metric are stored, and in which byte order.

use byteorder::{BigEndian, ByteOrder, LittleEndian};

const MAGIC: &[u8] = b"CUBEX.INDEX";

pub struct Index {
    pub big_endian: bool,
    pub count: usize,
    /// Ascending. `None` where every row is stored.
    numbers: Option<Vec<u32>>,
}

impl Index {
    /// The error continues the member's name.
    pub fn parse(bytes: &[u8], call_paths: usize) -> Result<Self, &'static str> {
        let rest = bytes
            .strip_prefix(MAGIC)
            .ok_or("does not start with CUBEX.INDEX")?;
        let (header, list) = rest.split_at_checked(7).ok_or("ends inside its header")?;
        let big_endian = match header[..4] {
            [1, 0, 0, 0] => false,
            [0, 0, 0, 1] => true,
            _ => return Err("has an unknown byte order"),
        };
        match header[6] {
            1 => {}
            3 => {
                return Ok(Self {
                    big_endian,
                    count: call_paths,
                    numbers: None,
                });
            }
            _ => return Err("is neither sparse nor dense"),
        }
        let mut words = list
            .chunks_exact(4)
            .map(|bytes| word(bytes, 4, big_endian) as u32);
        let count = words.next().unwrap_or(0) as usize;
        if words.len() < count {
            return Err("ends inside its list of rows");
        }
        let numbers: Vec<u32> = words.take(count).collect();
        if !numbers.is_sorted_by(|a, b| a < b)
            || numbers
                .last()
                .is_some_and(|&last| last as usize >= call_paths)
        {
            return Err("lists rows that are out of order or beyond the last call path");
        }
        Ok(Self {
            big_endian,
            count,
            numbers: Some(numbers),
        })
    }

    /// The number of the row at a position below `count`.
    pub fn number(&self, position: usize) -> u32 {
        self.numbers
            .as_ref()
            .map_or(position as u32, |numbers| numbers[position])
    }
}

pub fn word(bytes: &[u8], size: usize, big_endian: bool) -> u64 {
    if big_endian {
        BigEndian::read_uint(bytes, size)
    } else {
        LittleEndian::read_uint(bytes, size)
    }
}
