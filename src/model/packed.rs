//! A list of records that takes a fraction of their size, and still finds each by its position at once.
//!
//! Neighbours in a trace's lists have similar times, peers and sizes. So each block of records keeps the least value
//! of each field, and each record only the bytes by which its fields exceed those. A field that is the same
//! throughout a block takes none.

use std::ops::Range;

use super::prefetch;
use crate::cache::size::vec_bytes;

const BLOCK: usize = 256;
/// While a list grows, so many blocks stay unpacked. Most changes are to recent records, and find theirs open.
const MOST_OPEN_BLOCKS: usize = 8;
const MOST_FIELDS: usize = 8;
/// Every field starts within so many bytes of its record's start.
const FIELD_OFFSETS: usize = 8 * MOST_FIELDS;
/// Each field is read as eight bytes. With so many at hand, one check of bounds serves a whole record.
const WINDOW: usize = FIELD_OFFSETS + 7;

/// A record as whole numbers. A difference of two fields often varies less than either, and so packs better.
pub trait Packable: Copy {
    /// An array of up to eight.
    type Fields: Copy + Default + AsRef<[i64]> + AsMut<[i64]> + Send + Sync;

    fn to_fields(self) -> Self::Fields;

    fn from_fields(fields: Self::Fields) -> Self;
}

pub struct PackedList<T: Packable> {
    blocks: Vec<Block<T>>,
    len: usize,
    /// The numbers of the blocks that are open.
    open: Vec<usize>,
}

enum Block<T: Packable> {
    Open(Vec<T>),
    Packed(PackedBlock<T>),
}

struct PackedBlock<T: Packable> {
    least: T::Fields,
    /// The bits that belong to each field, of the eight bytes at its offset.
    masks: T::Fields,
    offsets: [u8; MOST_FIELDS],
    record_size: usize,
    bytes: Box<[u8]>,
}

impl<T: Packable> PackedBlock<T> {
    /// There is at least one record.
    fn new(records: &[T]) -> Self {
        let mut least = records[0].to_fields();
        let mut most = least;
        for record in records {
            let fields = record.to_fields();
            for (field, &value) in fields.as_ref().iter().enumerate() {
                least.as_mut()[field] = least.as_ref()[field].min(value);
                most.as_mut()[field] = most.as_ref()[field].max(value);
            }
        }

        let mut masks = T::Fields::default();
        let mut offsets = [0; MOST_FIELDS];
        let mut record_size = 0;
        for (field, mask) in masks.as_mut().iter_mut().enumerate() {
            let range = most.as_ref()[field].abs_diff(least.as_ref()[field]);
            let width = 8 - range.leading_zeros() / 8;
            *mask = !(-1_i64).unbounded_shl(8 * width);
            offsets[field] = record_size as u8;
            record_size += width as usize;
        }

        let mut bytes = vec![0; records.len() * record_size + WINDOW];
        for (position, record) in records.iter().enumerate() {
            let window = &mut bytes[position * record_size..][..WINDOW];
            // Each field overwrites the zeros that the one before it has spilled.
            for (field, value) in record.to_fields().as_ref().iter().enumerate() {
                let excess = value.wrapping_sub(least.as_ref()[field]);
                let offset = usize::from(offsets[field]) % FIELD_OFFSETS;
                window[offset..offset + 8].copy_from_slice(&excess.to_le_bytes());
            }
        }
        Self {
            least,
            masks,
            offsets,
            record_size,
            bytes: bytes.into(),
        }
    }

    #[inline(always)]
    fn at(&self, position: usize) -> T {
        if position == 0 {
            self.begin_reading();
        }
        let window = &self.bytes[position * self.record_size..][..WINDOW];
        let mut fields = self.least;
        for (field, value) in fields.as_mut().iter_mut().enumerate() {
            let offset = usize::from(self.offsets[field]) % FIELD_OFFSETS;
            let mut word = [0; 8];
            word.copy_from_slice(&window[offset..offset + 8]);
            *value = value.wrapping_add(i64::from_le_bytes(word) & self.masks.as_ref()[field]);
        }
        T::from_fields(fields)
    }

    /// Whoever reads the first record is likely to read the others.
    #[cold]
    #[inline(never)]
    fn begin_reading(&self) {
        prefetch(&self.bytes);
    }
}

impl<T: Packable> Default for PackedList<T> {
    fn default() -> Self {
        Self {
            blocks: Vec::new(),
            len: 0,
            open: Vec::new(),
        }
    }
}

impl<T: Packable> PackedList<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The position must be in the list. Fields that the caller does not use cost nothing.
    #[inline(always)]
    pub fn at(&self, position: usize) -> T {
        debug_assert!(position < self.len);
        match &self.blocks[position / BLOCK] {
            Block::Packed(block) => block.at(position % BLOCK),
            Block::Open(records) => records[position % BLOCK],
        }
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> Option<T> {
        if position < self.len {
            Some(self.at(position))
        } else {
            None
        }
    }

    pub fn iter(&self) -> PackedIter<'_, T> {
        self.range(0..self.len)
    }

    /// The positions must be in the list.
    #[inline]
    pub fn range(&self, positions: Range<usize>) -> PackedIter<'_, T> {
        PackedIter {
            list: self,
            positions,
        }
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.iter().collect()
    }

    /// As that of a slice.
    pub fn partition_point(&self, is_before: impl Fn(T) -> bool) -> usize {
        partition_point(self.len, |position| is_before(self.at(position)))
    }

    #[inline(always)]
    pub fn push(&mut self, record: T) {
        if self.len.is_multiple_of(BLOCK) {
            self.add_block();
        }
        self.opened(self.len / BLOCK).push(record);
        self.len += 1;
    }

    /// Whole blocks are packed straight from the slice.
    pub fn extend_from_slice(&mut self, records: &[T]) {
        let room = self.len.next_multiple_of(BLOCK) - self.len;
        let (first, later) = records.split_at(room.min(records.len()));
        self.extend(first.iter().copied());
        let blocks = later.chunks_exact(BLOCK);
        let last = blocks.remainder();
        self.len += later.len() - last.len();
        self.blocks
            .extend(blocks.map(PackedBlock::new).map(Block::Packed));
        self.extend(last.iter().copied());
    }

    /// Its block stays unpacked until the list has grown further, or until `pack`.
    #[inline(always)]
    pub fn at_mut(&mut self, position: usize) -> &mut T {
        &mut self.opened(position / BLOCK)[position % BLOCK]
    }

    /// Changes every record, and leaves the list packed.
    pub fn update(&mut self, change: impl Fn(&mut T)) {
        for number in 0..self.blocks.len() {
            self.opened(number).iter_mut().for_each(&change);
            self.pack_open_blocks();
        }
    }

    /// A stable sort, which leaves the list packed.
    pub fn sort_by_key<Key: Ord>(&mut self, key: impl Fn(&T) -> Key) {
        if self.iter().is_sorted_by_key(|record| key(&record)) {
            return self.pack();
        }
        let mut records = std::mem::take(self).to_vec();
        records.sort_by_key(key);
        *self = Self::from(&records[..]);
    }

    /// To be called once the list is complete.
    pub fn pack(&mut self) {
        self.pack_open_blocks();
        self.open = Vec::new();
        self.blocks.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        let of_block = |block: &Block<T>| match block {
            Block::Open(records) => vec_bytes(records),
            Block::Packed(block) => block.bytes.len(),
        };
        vec_bytes(&self.blocks) + self.blocks.iter().map(of_block).sum::<usize>()
    }

    #[inline(never)]
    fn add_block(&mut self) {
        if self.open.len() >= MOST_OPEN_BLOCKS {
            let newest = self.blocks.len() - 1;
            self.opened(newest);
            self.open.retain(|&number| number != newest);
            self.pack_open_blocks();
            self.open.push(newest);
        }
        // Most lists of a trace with many rows are short.
        let capacity = if self.len == 0 { 0 } else { BLOCK };
        self.open.push(self.blocks.len());
        self.blocks.push(Block::Open(Vec::with_capacity(capacity)));
    }

    fn pack_open_blocks(&mut self) {
        for number in self.open.drain(..) {
            if let Block::Open(records) = &self.blocks[number] {
                self.blocks[number] = Block::Packed(PackedBlock::new(records));
            }
        }
    }

    #[inline(always)]
    fn opened(&mut self, number: usize) -> &mut Vec<T> {
        if matches!(self.blocks[number], Block::Packed(_)) {
            self.unpack(number);
        }
        match &mut self.blocks[number] {
            Block::Open(records) => records,
            Block::Packed(_) => unreachable!("it was unpacked just now"),
        }
    }

    #[cold]
    fn unpack(&mut self, number: usize) {
        let first = number * BLOCK;
        let records = self.range(first..self.len.min(first + BLOCK)).collect();
        self.blocks[number] = Block::Open(records);
        self.open.push(number);
    }
}

impl<T: Packable> From<&[T]> for PackedList<T> {
    fn from(records: &[T]) -> Self {
        let blocks = records.chunks(BLOCK).map(PackedBlock::new);
        Self {
            blocks: blocks.map(Block::Packed).collect(),
            len: records.len(),
            open: Vec::new(),
        }
    }
}

impl<T: Packable> Extend<T> for PackedList<T> {
    fn extend<Records: IntoIterator<Item = T>>(&mut self, records: Records) {
        for record in records {
            self.push(record);
        }
    }
}

impl<T: Packable> FromIterator<T> for PackedList<T> {
    fn from_iter<Records: IntoIterator<Item = T>>(records: Records) -> Self {
        let mut list = Self::default();
        list.extend(records);
        list.pack();
        list
    }
}

impl<T: Packable + std::fmt::Debug> std::fmt::Debug for PackedList<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self).finish()
    }
}

impl<'a, T: Packable> IntoIterator for &'a PackedList<T> {
    type Item = T;
    type IntoIter = PackedIter<'a, T>;

    fn into_iter(self) -> PackedIter<'a, T> {
        self.iter()
    }
}

#[derive(Clone)]
pub struct PackedIter<'a, T: Packable> {
    list: &'a PackedList<T>,
    positions: Range<usize>,
}

impl<T: Packable> Iterator for PackedIter<'_, T> {
    type Item = T;

    #[inline(always)]
    fn next(&mut self) -> Option<T> {
        Some(self.list.at(self.positions.next()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.positions.size_hint()
    }
}

impl<T: Packable> DoubleEndedIterator for PackedIter<'_, T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<T> {
        Some(self.list.at(self.positions.next_back()?))
    }
}

impl<T: Packable> ExactSizeIterator for PackedIter<'_, T> {}

/// The first position below `count` that fails the test, or else `count`. All that pass come before all that fail.
pub fn partition_point(count: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let mut open = 0..count;
    while !open.is_empty() {
        let middle = open.start.midpoint(open.end);
        if is_before(middle) {
            open.start = middle + 1;
        } else {
            open.end = middle;
        }
    }
    open.start
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Packable for [i64; 8] {
        type Fields = Self;

        fn to_fields(self) -> Self {
            self
        }

        fn from_fields(fields: Self) -> Self {
            fields
        }
    }

    #[test]
    fn fields_of_every_width_come_back_as_they_were() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, BLOCK - 1, BLOCK, 3 * BLOCK + 1] {
            for shifts in [
                [0; 8],
                [63, 56, 48, 40, 32, 24, 16, 8],
                [0, 0, 0, 0, 0, 0, 0, 63],
            ] {
                let records: Vec<[i64; 8]> = (0..count)
                    .map(|_| shifts.map(|shift| random.i64(..) >> shift))
                    .collect();
                assert_eq!(PackedList::from(&records[..]).to_vec(), records);
            }
        }
        let extremes = [[i64::MIN; 8], [i64::MAX; 8]];
        assert_eq!(PackedList::from(&extremes[..]).to_vec(), extremes);
    }

    #[test]
    fn a_list_that_grows_and_changes_anywhere_equals_a_plain_one() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut plain = Vec::new();
        let mut packed = PackedList::default();
        for step in 0..40 * BLOCK as i64 {
            plain.push([step; 8]);
            packed.push([step; 8]);
            if step % 50 == 0 {
                let position = random.usize(..plain.len());
                plain[position][3] = -step;
                packed.at_mut(position)[3] = -step;
            }
            if step % 3001 == 0 {
                packed.pack();
            }
        }
        assert_eq!(packed.to_vec(), plain);
        assert_eq!(packed.get(plain.len()), None);
        assert_eq!(packed.partition_point(|record| record[0] < 700), 700);

        plain.sort_by_key(|record| record[3]);
        packed.sort_by_key(|record| record[3]);
        packed.update(|record| record[1] += 1);
        assert!(packed.iter().zip(plain).all(|(a, b)| a[1] == b[1] + 1));
    }

    #[test]
    fn slices_of_any_length_are_added_in_order() {
        let mut plain = Vec::new();
        let mut packed = PackedList::default();
        for length in [0, 3, BLOCK - 3, BLOCK, 5, 3 * BLOCK, 7].repeat(2 * MOST_OPEN_BLOCKS) {
            let start = plain.len();
            plain.extend((start..start + length).map(|number| [number as i64; 8]));
            packed.extend_from_slice(&plain[start..]);
        }
        assert_eq!(packed.to_vec(), plain);
    }

    #[test]
    fn a_field_takes_only_the_bytes_by_which_it_varies() {
        let count = 100 * BLOCK;
        let list: PackedList<_> = (0..count as i64)
            .map(|step| [(1 << 50) + step, 7, 7, 7, 7, 7, 7, i64::MIN])
            .collect();
        assert!(list.heap_bytes() < 2 * count);
    }
}
