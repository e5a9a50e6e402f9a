//! The forms that nearly all events have, each decoded with few checks.
//!
//! No function advances its fields. After `None`, the caller reads the records one by one with `records::next`.

use byteorder::{ByteOrder, LittleEndian};

use super::fields::Fields;
use super::records::{ENTER, FIRST_EVENT, LEAVE, Record, TIME, has_no_length, id};

/// A timestamp's id and value.
pub const TIME_SIZE: usize = 9;
/// After the timestamp, the event's id and one byte that gives the length of the rest.
const HEAD: usize = TIME_SIZE + 2;
const WIDEST_REGION: usize = 4;
/// By the width of a region's number, the bits of an enter or a leave among the eight bytes at its start.
const RECORD_BITS: [u64; WIDEST_REGION + 1] = [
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
    let bytes: &[u8; TIME_SIZE + 8] = fields.peek()?;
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
fn region_of(record: u64) -> u32 {
    (record >> 16) as u32
}

/// A call in which nothing else was recorded: a time, an enter, a time and the region's leave.
pub struct EmptyCall {
    pub region: u32,
    pub enter: u64,
    pub leave: u64,
    /// Of its records, in bytes.
    pub size: usize,
}

/// Most events of most traces are such calls, which are quicker to decode together.
#[inline(always)]
pub fn empty_call(fields: &Fields<'_>) -> Option<EmptyCall> {
    let bytes: &[u8; HEAD + WIDEST_REGION + TIME_SIZE + 8] = fields.peek()?;
    if bytes[TIME_SIZE] != ENTER {
        return None;
    }
    let width = usize::from(bytes[HEAD - 1]);
    let bits = RECORD_BITS.get(width)?;
    let second = &bytes[HEAD + width..];
    let enter = LittleEndian::read_u64(&bytes[TIME_SIZE..]) & bits;
    let leave = LittleEndian::read_u64(&second[TIME_SIZE..]) & bits;
    let is_its_leave = enter ^ leave == u64::from(ENTER ^ LEAVE);
    if !is_its_leave || bytes[0] != TIME || second[0] != TIME || fields.big_endian {
        return None;
    }
    Some(EmptyCall {
        region: region_of(enter),
        enter: LittleEndian::read_u64(&bytes[1..]),
        leave: LittleEndian::read_u64(&second[1..]),
        size: 2 * (HEAD + width),
    })
}

/// A call with only messages and collectives inside, which is as good as empty to a reader that ignores those.
#[inline(always)]
pub fn communicating_call(fields: &Fields<'_>) -> Option<EmptyCall> {
    let first = timed(fields)?;
    let Record::Enter(region) = first.record else {
        return None;
    };
    let mut rest = first.rest;
    loop {
        let event = timed(&rest)?;
        rest = event.rest;
        match event.record {
            Record::Event(id::SEND..=id::COLLECTIVE_END, _) => {}
            Record::Leave(left) if left == region => {
                return Some(EmptyCall {
                    region,
                    enter: first.time,
                    leave: event.time,
                    size: fields.remaining() - rest.remaining(),
                });
            }
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::otf2::fields::END_OF_FILE;
    use crate::formats::otf2::records;

    fn time(time: u64) -> Vec<u8> {
        [&[TIME][..], &time.to_le_bytes()].concat()
    }

    fn call(entered: &[u8], left: &[u8]) -> Vec<u8> {
        [
            &time(700)[..],
            &[ENTER],
            entered,
            &time(900),
            &[LEAVE],
            left,
            &[END_OF_FILE; 10],
        ]
        .concat()
    }

    #[test]
    fn an_empty_call_is_read_at_every_width_of_its_region() {
        for (number, region) in [
            (&[0][..], 0),
            (&[1, 7], 7),
            (&[2, 0, 1], 256),
            (&[4, 1, 0, 0, 128], (1 << 31) + 1),
        ] {
            let bytes = call(number, number);
            let found = empty_call(&Fields::new(&bytes, false)).unwrap();
            assert_eq!(
                (found.region, found.enter, found.leave, found.size),
                (region, 700, 900, bytes.len() - 10)
            );
        }
    }

    #[test]
    fn anything_else_is_left_to_the_general_reader() {
        for (entered, left) in [
            (&[1, 7][..], &[1, 8][..]),
            (&[1, 7], &[2, 7, 1]),
            (&[0xFF], &[0xFF]),
        ] {
            assert!(empty_call(&Fields::new(&call(entered, left), false)).is_none());
        }
        assert!(empty_call(&Fields::new(&call(&[1, 7], &[1, 7]), true)).is_none());
    }

    #[test]
    fn a_communicating_call_has_nothing_else_inside() {
        let with_inside = |kind: u8, left: u8| {
            let inside = [&time(800)[..], &[kind, 1, 7]].concat();
            let entered = [&[1, 7][..], &inside, &inside].concat();
            let bytes = call(&entered, &[1, left]);
            let found = communicating_call(&Fields::new(&bytes, false))?;
            Some((
                found.region,
                found.enter,
                found.leave,
                bytes.len() - found.size,
            ))
        };
        assert_eq!(with_inside(id::SEND, 7), Some((7, 700, 900, 10)));
        assert_eq!(with_inside(id::SEND, 8), None);
        assert_eq!(with_inside(ENTER, 7), None);
        assert_eq!(with_inside(id::TASK_SWITCH, 7), None);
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
