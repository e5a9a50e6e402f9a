//! Decodes the calls that one caller makes in a row, and that call nothing themselves. Most events of most traces
//! belong to such calls.
//!
//! They are decoded first and used afterwards. One loop for both would not fit into the processor's registers.

use std::ops::Range;

use byteorder::{ByteOrder, LittleEndian};

use super::fields::prefetch_events;
use super::records::{ENTER, LEAVE, TIME, has_no_length, id};
use super::usual::{HEAD, PEEKED, RECORD_BITS, TIME_SIZE, WIDEST_REGION, region_of};
use crate::model::FunctionId;

/// So many are decoded in one go.
pub const MOST_LEAF_CALLS: usize = 32;
/// They hold any call with nothing inside.
const FIRST_BYTES: usize = HEAD + WIDEST_REGION + PEEKED;

/// Its times are raw.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LeafCall {
    pub function: FunctionId,
    /// The messages and collectives inside it.
    pub inner_events: u32,
    pub enter: u64,
    pub leave: u64,
    /// How many of the bytes come after it.
    pub remaining: usize,
}

#[derive(Default)]
pub struct LeafCalls([LeafCall; MOST_LEAF_CALLS]);

impl LeafCalls {
    /// Those at the start of the bytes, which are little-endian. They end before a region that has no entry among the
    /// `functions`. A call with messages or collectives inside counts only if its times ascend within `communicating`.
    #[inline(never)]
    pub fn read(
        &mut self,
        mut bytes: &[u8],
        functions: &[FunctionId],
        communicating: &Range<u64>,
    ) -> &[LeafCall] {
        let mut count = 0;
        while count < MOST_LEAF_CALLS
            && let Some(rest) = read_call(bytes, functions, communicating, &mut self.0[count])
        {
            prefetch_events(rest);
            bytes = rest;
            count += 1;
        }
        &self.0[..count]
    }
}

/// Gives the bytes after it.
#[inline(always)]
fn read_call<'a>(
    bytes: &'a [u8],
    functions: &[FunctionId],
    communicating: &Range<u64>,
    call: &mut LeafCall,
) -> Option<&'a [u8]> {
    let first: &[u8; FIRST_BYTES] = bytes.first_chunk()?;
    // With a branch for the usual widths, the next call's address need not wait for this call's bytes.
    match first[HEAD - 1] {
        1 => read_call_of_width(1, bytes, functions, communicating, call),
        2 => read_call_of_width(2, bytes, functions, communicating, call),
        width => read_call_of_width(width.into(), bytes, functions, communicating, call),
    }
}

/// `width` is that of the region's number.
#[inline(always)]
fn read_call_of_width<'a>(
    width: usize,
    bytes: &'a [u8],
    functions: &[FunctionId],
    communicating: &Range<u64>,
    call: &mut LeafCall,
) -> Option<&'a [u8]> {
    let first: &[u8; FIRST_BYTES] = bytes.first_chunk()?;
    let bits = RECORD_BITS.get(width)?;
    let enter = LittleEndian::read_u64(&first[TIME_SIZE..]) & bits;
    if first[0] != TIME || enter as u8 != ENTER {
        return None;
    }
    call.function = *functions.get(region_of(enter) as usize)?;
    call.enter = LittleEndian::read_u64(&first[1..]);
    call.inner_events = 0;

    let mut last: &[u8; PEEKED] = first[HEAD + width..].first_chunk()?;
    let mut rest = &bytes[2 * (HEAD + width)..];
    if last[TIME_SIZE] != LEAVE {
        let at_leave = skip_communication(&bytes[HEAD + width..], communicating, call)?;
        last = at_leave.first_chunk()?;
        rest = &at_leave[HEAD + width..];
    }
    let leave = LittleEndian::read_u64(&last[TIME_SIZE..]) & bits;
    if last[0] != TIME || enter ^ leave != u64::from(ENTER ^ LEAVE) {
        return None;
    }
    call.leave = LittleEndian::read_u64(&last[1..]);
    call.remaining = rest.len();
    Some(rest)
}

/// Counts the events inside the call, and gives the bytes from the next other event on.
#[inline(never)]
fn skip_communication<'a>(
    mut bytes: &'a [u8],
    allowed: &Range<u64>,
    call: &mut LeafCall,
) -> Option<&'a [u8]> {
    if !allowed.contains(&call.enter) {
        return None;
    }
    let mut now = call.enter;
    loop {
        let head: &[u8; HEAD] = bytes.first_chunk()?;
        let time = LittleEndian::read_u64(&head[1..]);
        if head[0] != TIME || time < now {
            return None;
        }
        now = time;
        let kind = head[TIME_SIZE];
        if !matches!(kind, id::SEND..=id::COLLECTIVE_END) {
            break;
        }
        let length = head[HEAD - 1];
        if length > 8 && (length == 0xFF || has_no_length(kind)) {
            return None;
        }
        bytes = bytes.get(HEAD + usize::from(length)..)?;
        call.inner_events += 1;
    }
    if now < allowed.end { Some(bytes) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::otf2::fields::END_OF_FILE;

    const PADDING: [u8; 10] = [END_OF_FILE; 10];

    fn event(time: u64, kind: u8, fields: &[u8]) -> Vec<u8> {
        [&[TIME][..], &time.to_le_bytes(), &[kind], fields].concat()
    }

    /// Region `n` is function `n + 1`, up to region 299.
    fn read(events: &[Vec<u8>], communicating: Range<u64>) -> Vec<LeafCall> {
        let bytes = [&events.concat()[..], &PADDING].concat();
        let functions: Vec<FunctionId> = (1..=300).map(FunctionId).collect();
        let mut calls = LeafCalls::default();
        calls.read(&bytes, &functions, &communicating).to_vec()
    }

    #[test]
    fn a_call_is_read_at_every_width_of_its_region() {
        for (region, function) in [
            (&[0][..], 1),
            (&[1, 7], 8),
            (&[2, 0, 1], 257),
            (&[4, 9, 0, 0, 0], 10),
        ] {
            let expected = LeafCall {
                function: FunctionId(function),
                inner_events: 0,
                enter: 700,
                leave: 900,
                remaining: PADDING.len(),
            };
            let events = [event(700, ENTER, region), event(900, LEAVE, region)];
            assert_eq!(read(&events, 0..0), [expected]);
        }
    }

    #[test]
    fn a_long_run_is_read_in_parts() {
        let call = [event(700, ENTER, &[1, 7]), event(900, LEAVE, &[1, 7])].concat();
        let calls = read(&vec![call.clone(); MOST_LEAF_CALLS + 2], 0..0);
        assert_eq!(calls.len(), MOST_LEAF_CALLS);
        assert_eq!(
            calls[MOST_LEAF_CALLS - 1].remaining,
            2 * call.len() + PADDING.len()
        );
    }

    #[test]
    fn anything_else_is_left_to_the_general_reader() {
        for (entered, left) in [
            (&[1, 7][..], &[1, 8][..]),
            (&[1, 7], &[2, 7, 1]),
            (&[0xFF], &[0xFF]),
            (&[2, 0, 2], &[2, 0, 2]),
        ] {
            let events = [event(700, ENTER, entered), event(900, LEAVE, left)];
            assert_eq!(read(&events, 0..u64::MAX), []);
        }
    }

    #[test]
    fn a_communicating_call_has_nothing_else_inside_and_its_times_ascend() {
        let inner_events = |kind: u8, times: [u64; 2], left: u8, allowed: Range<u64>| {
            let events = [
                event(700, ENTER, &[1, 7]),
                event(times[0], kind, &[1, 7]),
                event(times[1], kind, &[1, 7]),
                event(900, LEAVE, &[1, left]),
            ];
            read(&events, allowed).first().map(|call| call.inner_events)
        };
        assert_eq!(inner_events(id::SEND, [700, 900], 7, 700..901), Some(2));
        assert_eq!(inner_events(id::SEND, [700, 900], 8, 700..901), None);
        for kind in [ENTER, id::TASK_SWITCH] {
            assert_eq!(inner_events(kind, [700, 900], 7, 700..901), None);
        }
        for times in [[699, 800], [800, 799], [800, 901]] {
            assert_eq!(inner_events(id::SEND, times, 7, 0..u64::MAX), None);
        }
        for allowed in [701..901, 700..900] {
            assert_eq!(inner_events(id::SEND, [700, 900], 7, allowed), None);
        }
    }
}
