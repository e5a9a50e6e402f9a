//! The forms that nearly all events have, each decoded with few checks.
//!
//! No function advances its fields. After `None`, the caller reads the records one by one with `records::next`.

use byteorder::{ByteOrder, LittleEndian};

use super::fields::Fields;
use super::records::{ENTER, FIRST_EVENT, LEAVE, Record, TIME, has_no_length};

/// A timestamp's id and value.
pub const TIME_SIZE: usize = 9;
/// After the timestamp, the event's id and one byte that gives the length of the rest.
pub const HEAD: usize = TIME_SIZE + 2;
/// A timestamp, and the eight bytes after it.
pub const PEEKED: usize = TIME_SIZE + 8;
pub const WIDEST_REGION: usize = 4;
/// By the width of a region's number, the bits of an enter or a leave among the eight bytes at its start.
pub const RECORD_BITS: [u64; WIDEST_REGION + 1] = [
    0xFFFF,
    0xFF_FFFF,
    0xFFFF_FFFF,
    0xFF_FFFF_FFFF,
    0xFFFF_FFFF_FFFF,
];

/// An event with a timestamp of its own.
pub struct Timed<'a> {
    pub time: u64,
    pub record: Record<'a>,
    /// What follows it.
    pub rest: Fields<'a>,
}

#[inline(always)]
pub fn timed<'a>(fields: &Fields<'a>) -> Option<Timed<'a>> {
    let bytes: &[u8; PEEKED] = fields.peek()?;
    if bytes[0] != TIME || fields.big_endian {
        return None;
    }
    let kind = bytes[TIME_SIZE];
    let length = usize::from(bytes[HEAD - 1]);
    let (own, rest) = fields.split_at(HEAD + length)?;
    let region = || {
        let record = LittleEndian::read_u64(&bytes[TIME_SIZE..]) & RECORD_BITS.get(length)?;
        Some(region_of(record))
    };
    let record = if kind == ENTER {
        Record::Enter(region()?)
    } else if kind == LEAVE {
        Record::Leave(region()?)
    } else if kind < FIRST_EVENT || length == 0xFF {
        return None;
    } else if !has_no_length(kind) {
        Record::Event(kind, own.split_at(HEAD)?.1)
    } else if length <= 8 {
        Record::Event(kind, fields.split_at(HEAD - 1)?.1)
    } else {
        return None;
    };
    Some(Timed {
        time: LittleEndian::read_u64(&bytes[1..]),
        record,
        rest,
    })
}

#[inline(always)]
pub fn region_of(record: u64) -> u32 {
    (record >> 16) as u32
}

/// The kind of the second event, if the first is an enter. It tells quickly whether a leaf call may come next.
#[inline(always)]
pub fn kind_after_enter(fields: &Fields<'_>) -> Option<u8> {
    let bytes: &[u8; HEAD + WIDEST_REGION + HEAD] = fields.peek()?;
    let width = usize::from(bytes[HEAD - 1]);
    if bytes[TIME_SIZE] != ENTER || width > WIDEST_REGION || fields.big_endian {
        return None;
    }
    Some(bytes[HEAD + width + TIME_SIZE])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::otf2::records;

    fn time(time: u64) -> Vec<u8> {
        [&[TIME][..], &time.to_le_bytes()].concat()
    }

    #[test]
    fn the_kind_after_an_enter_is_found_at_every_width_of_its_region() {
        let kind_after = |kind: u8, region: &[u8], big_endian: bool| {
            let bytes = [&time(700)[..], &[kind], region, &time(900), &[LEAVE; 10]].concat();
            kind_after_enter(&Fields::new(&bytes, big_endian))
        };
        for region in [&[0][..], &[1, 7], &[2, 0, 1], &[4, 1, 0, 0, 128]] {
            assert_eq!(kind_after(ENTER, region, false), Some(LEAVE));
            assert_eq!(kind_after(ENTER, region, true), None);
            assert_eq!(kind_after(LEAVE, region, false), None);
        }
        assert_eq!(kind_after(ENTER, &[0xFF], false), None);
    }

    #[test]
    fn a_timed_event_of_any_kind_and_length_is_what_the_general_reader_finds() {
        let describe = |record: Record<'_>| match record {
            Record::Enter(region) => (ENTER, Some(region.into()), 0),
            Record::Leave(region) => (LEAVE, Some(region.into()), 0),
            Record::Event(kind, mut fields) => (kind, fields.c64(), fields.remaining()),
            _ => panic!("it is no event"),
        };
        let mut taken = 0;
        for kind in 0..=255 {
            for length in [0, 1, 4, 5, 8, 9, 19, 20, 21, 0xFF] {
                let bytes = [&time(700)[..], &[kind, length], &[3; 20]].concat();
                let mut fields = Fields::new(&bytes, false);
                let Some(event) = timed(&fields) else {
                    continue;
                };
                fields.skip(TIME_SIZE);
                let record = records::next(&mut fields).unwrap();
                assert_eq!(describe(event.record), describe(record));
                assert_eq!(
                    (event.time, event.rest.remaining()),
                    (700, fields.remaining())
                );
                taken += 1;
            }
        }
        // Enters and leaves, the kinds without a length, and the others.
        assert_eq!(taken, 2 * 3 + 8 * 5 + 236 * 8);
    }
}
