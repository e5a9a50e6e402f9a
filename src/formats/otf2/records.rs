//! The records of an event file.

use super::fields::{CHUNK_HEADER_SIZE, END_OF_CHUNK, END_OF_FILE, Fields};
use crate::bytes::Bytes;
use crate::error::Result;
use crate::progress::Progress;

/// The ids of the event records that this reader understands.
pub mod id {
    pub const BUFFER_FLUSH: u8 = 10;
    pub const MEASUREMENT_ON_OFF: u8 = 11;
    pub const SEND: u8 = 14;
    pub const ISEND: u8 = 15;
    pub const ISEND_COMPLETE: u8 = 16;
    pub const IRECV_REQUEST: u8 = 17;
    pub const RECV: u8 = 18;
    pub const IRECV: u8 = 19;
    pub const REQUEST_CANCELLED: u8 = 21;
    pub const COLLECTIVE_BEGIN: u8 = 22;
    pub const COLLECTIVE_END: u8 = 23;
    /// OTF2 1.0 and 1.1 have these two, which name no team.
    pub const OLD_TASK_SWITCH: u8 = 29;
    pub const OLD_TASK_COMPLETE: u8 = 30;
    pub const METRIC: u8 = 31;
    pub const RMA_COLLECTIVE_BEGIN: u8 = 37;
    pub const RMA_COLLECTIVE_END: u8 = 38;
    pub const RMA_GROUP_SYNC: u8 = 39;
    pub const RMA_REQUEST_LOCK: u8 = 40;
    pub const RMA_ACQUIRE_LOCK: u8 = 41;
    pub const RMA_RELEASE_LOCK: u8 = 43;
    pub const RMA_PUT: u8 = 46;
    pub const RMA_GET: u8 = 47;
    pub const RMA_ATOMIC: u8 = 48;
    pub const RMA_COMPLETE_BLOCKING: u8 = 49;
    pub const RMA_COMPLETE_NON_BLOCKING: u8 = 50;
    pub const RMA_COMPLETE_REMOTE: u8 = 52;
    pub const THREAD_FORK: u8 = 53;
    pub const TEAM_BEGIN: u8 = 55;
    pub const TEAM_END: u8 = 56;
    pub const TASK_SWITCH: u8 = 60;
    pub const TASK_COMPLETE: u8 = 61;
    pub const CONTEXT_ENTER: u8 = 66;
    pub const CONTEXT_LEAVE: u8 = 67;
    pub const CONTEXT_SAMPLE: u8 = 68;
    pub const PROGRAM_BEGIN: u8 = 83;
    pub const COLLECTIVE_REQUEST: u8 = 85;
    pub const COLLECTIVE_COMPLETE: u8 = 86;
    pub const PROBE: u8 = 89;
    pub const MRECV: u8 = 90;
    pub const IMRECV_REQUEST: u8 = 91;
    pub const IMRECV: u8 = 92;
}

pub const TIME: u8 = 5;
/// The records with lesser ids are no events.
pub const FIRST_EVENT: u8 = 10;
pub const ENTER: u8 = 12;
pub const LEAVE: u8 = 13;

pub enum Record<'a> {
    /// Holds for the events that follow.
    Time(u64),
    Enter(u32),
    Leave(u32),
    /// Any other event: its id and its fields.
    Event(u8, Fields<'a>),
    Attributes,
    EndOfChunk,
    EndOfFile,
}

/// `None` for a record that is cut or damaged.
#[inline(always)]
pub fn next<'a>(fields: &mut Fields<'a>) -> Option<Record<'a>> {
    let Some(kind) = fields.u8() else {
        return Some(Record::EndOfChunk);
    };
    Some(match kind {
        TIME => Record::Time(fields.u64()?),
        ENTER => Record::Enter(fields.c32()?),
        LEAVE => Record::Leave(fields.c32()?),
        END_OF_CHUNK => Record::EndOfChunk,
        END_OF_FILE => Record::EndOfFile,
        6 => fields.sized().map(|_| Record::Attributes)?,
        _ if has_no_length(kind) => {
            let only_field = *fields;
            fields.c64()?;
            Record::Event(kind, only_field)
        }
        _ => Record::Event(kind, fields.sized()?),
    })
}

/// Such an event is just one compressed integer.
#[inline(always)]
pub fn has_no_length(kind: u8) -> bool {
    matches!(kind, 16 | 17 | 20 | 21 | 24 | 28 | 29 | 30)
}

/// Visits an event file's records, each with the offset at which it ends, up to the file's end or its first damage.
pub fn for_each(
    file: &Bytes,
    chunk_size: u64,
    progress: &Progress,
    mut visit: impl FnMut(Record<'_>, u64),
) -> Result<()> {
    for start in (0..file.size()).step_by(chunk_size as usize) {
        progress.check()?;
        let chunk = file.range(
            start,
            chunk_size.min(file.size() - start),
            "a chunk of events",
        )?;
        let Some(mut fields) = Fields::after_mark(&chunk) else {
            return Ok(());
        };
        fields.skip(CHUNK_HEADER_SIZE - 2);
        loop {
            match next(&mut fields) {
                Some(Record::EndOfChunk) => break,
                Some(Record::EndOfFile) | None => return Ok(()),
                Some(record) => visit(record, start + (chunk.len() - fields.remaining()) as u64),
            }
        }
    }
    Ok(())
}

/// A value of a metric event.
#[derive(Clone, Copy)]
pub struct MetricValue {
    kind: u8,
    bits: u64,
}

impl MetricValue {
    const SIGNED: u8 = 8;
    const DOUBLE: u8 = 10;

    pub fn read(fields: &mut Fields<'_>) -> Option<Self> {
        Some(Self {
            kind: fields.u8()?,
            bits: fields.c64()?,
        })
    }

    pub fn number(self) -> f64 {
        match self.kind {
            Self::DOUBLE => f64::from_bits(self.bits),
            Self::SIGNED => self.bits as i64 as f64,
            _ => self.bits as f64,
        }
    }

    /// Integers are subtracted as such, since counters pass 2^53.
    pub fn since(self, earlier: Self) -> f64 {
        match self.kind {
            Self::DOUBLE => self.number() - earlier.number(),
            _ => self.bits.wrapping_sub(earlier.bits) as i64 as f64,
        }
    }
}
