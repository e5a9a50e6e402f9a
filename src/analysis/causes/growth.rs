//! By how much a row's work between its marks becomes longer, in a form that several scenarios share.
//!
//! It is a list of amounts, each of some *kind*. A scenario gives each kind a weight, and the work grows by the sum of
//! the amounts times their weights.

use super::tally::Tally;
use crate::model::{Packable, PackedList, Ticks};

/// An amount between a mark and the next.
#[derive(Clone, Copy)]
pub struct Amount {
    pub mark: u32,
    pub kind: u32,
    pub ticks: f64,
}

/// Ticks are kept to one part in so many.
const PARTS_OF_TICK: f64 = (1_u64 << 31) as f64;

impl Packable for Amount {
    type Fields = [i64; 4];

    /// In a list of whole numbers the fractions take no room.
    #[inline(always)]
    fn to_fields(self) -> [i64; 4] {
        let whole = self.ticks as i64;
        let fraction = self.ticks - whole as f64;
        [
            self.mark.into(),
            self.kind.into(),
            whole,
            (fraction * PARTS_OF_TICK) as i64,
        ]
    }

    #[inline(always)]
    fn from_fields([mark, kind, whole, fraction]: [i64; 4]) -> Self {
        Self {
            mark: mark as u32,
            kind: kind as u32,
            ticks: whole as f64 + fraction as f64 / PARTS_OF_TICK,
        }
    }
}

/// Of one row. Both lists ascend by mark.
#[derive(Default)]
pub struct Growth {
    /// Recorded work that some scenario multiplies.
    pub scaled: PackedList<Amount>,
    /// What balancing adds to the recorded work, or takes from it.
    pub balanced: PackedList<Amount>,
}

/// Sums a row's work, as it is read, by mark and kind.
pub struct ScaledWork {
    amounts: PackedList<Amount>,
    mark: usize,
    since_mark: Tally,
}

impl ScaledWork {
    pub fn new(kinds: usize) -> Self {
        Self {
            amounts: PackedList::default(),
            mark: 0,
            since_mark: Tally::new(kinds),
        }
    }

    /// The marks must not fall.
    #[inline(always)]
    pub fn add(&mut self, mark: usize, kind: u32, ticks: Ticks) {
        if mark != self.mark {
            self.end_mark();
            self.mark = mark;
        }
        self.since_mark.add(kind, ticks);
    }

    pub fn finish(mut self) -> PackedList<Amount> {
        self.end_mark();
        self.amounts.pack();
        self.amounts
    }

    #[inline(never)]
    fn end_mark(&mut self) {
        for (kind, ticks) in self.since_mark.drain() {
            self.amounts.push(Amount {
                mark: self.mark as u32,
                kind,
                ticks: ticks as f64,
            });
        }
    }
}
