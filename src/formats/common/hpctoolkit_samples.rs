//! One row of an HPCToolkit trace, searched where it lies. Both generations store a sample as a 64-bit time and
//! a 32-bit id, in order of time; they differ in byte order.

use std::marker::PhantomData;
use std::ops::{ControlFlow, Range};

use byteorder::ByteOrder;

use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::{ContextId, Step, Ticks};

/// The bytes of a time and an id. A record may be longer.
pub const SAMPLE_SIZE: u64 = 12;

/// With positioned reads a batch is a copy, and most visits end after a step or two, so batches start small.
const FIRST_BATCH: u64 = 16;
const LARGEST_BATCH: u64 = 1 << 14;

pub struct Samples<'a, Order> {
    file: &'a Bytes,
    start: u64,
    count: u64,
    stride: u64,
    epoch: u64,
    order: PhantomData<Order>,
}

impl<'a, Order: ByteOrder> Samples<'a, Order> {
    /// The whole records of `stride` bytes in `bytes`. `epoch` is the clock's reading at tick 0.
    pub fn new(file: &'a Bytes, bytes: Range<u64>, stride: u64, epoch: u64) -> Self {
        let stride = stride.max(SAMPLE_SIZE);
        let count = bytes.end.saturating_sub(bytes.start) / stride;
        Self {
            file,
            start: bytes.start,
            count,
            stride,
            epoch,
            order: PhantomData,
        }
    }

    /// The times of the first and the last sample, if there is one.
    pub fn ends(&self) -> Result<Option<(Ticks, Ticks)>> {
        self.count
            .checked_sub(1)
            .map(|last| Ok((self.time(0)?, self.time(last)?)))
            .transpose()
    }

    /// How many samples were taken in `range`.
    pub fn count_in(&self, range: Range<Ticks>) -> Result<u64> {
        let before_end = self.count_while(|time| time < range.end)?;
        Ok(before_end.saturating_sub(self.count_while(|time| time < range.start)?))
    }

    /// Does the work of `Trace::steps`; `context_of` resolves a stored id.
    pub fn steps(
        &self,
        from: Ticks,
        context_of: impl Fn(u32) -> Option<ContextId>,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut next = self.count_while(|time| time <= from)?.saturating_sub(1);
        let mut batch = FIRST_BATCH;
        while next < self.count {
            let length = batch.min(self.count - next);
            let records = self.file.array(
                self.start + next * self.stride,
                length,
                self.stride,
                "a trace",
            )?;
            for record in records.chunks_exact(self.stride as usize) {
                let step = Step {
                    time: self.ticks(record),
                    context: context_of(Order::read_u32(&record[8..])),
                };
                if visit(step).is_break() {
                    return Ok(());
                }
            }
            next += length;
            batch = (batch * 4).min(LARGEST_BATCH);
        }
        Ok(())
    }

    /// The number of leading samples whose time is `early`.
    fn count_while(&self, early: impl Fn(Ticks) -> bool) -> Result<u64> {
        let mut low = 0;
        let mut high = self.count;
        while low < high {
            let middle = low + (high - low) / 2;
            if early(self.time(middle)?) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    fn time(&self, index: u64) -> Result<Ticks> {
        Ok(self.ticks(
            &self
                .file
                .range(self.start + index * self.stride, 8, "a trace sample")?,
        ))
    }

    /// Bounded, so that the difference of any two times fits even in a damaged file.
    fn ticks(&self, record: &[u8]) -> Ticks {
        (Order::read_u64(record).wrapping_sub(self.epoch) as Ticks)
            .clamp(Ticks::MIN / 4, Ticks::MAX / 4)
    }
}
