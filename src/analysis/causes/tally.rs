//! Sums of ticks by a small number, such as a context's.

use crate::model::Ticks;

/// It is emptied in time by the keys that have any ticks.
pub struct Tally {
    ticks: Vec<Ticks>,
    /// The first `count` are the keys that have any, in the order in which they came. One more place follows them.
    touched: Vec<u32>,
    count: usize,
}

impl Tally {
    /// For the keys below this one.
    pub fn new(keys: usize) -> Self {
        Self {
            ticks: vec![0; keys],
            touched: vec![0; keys + 1],
            count: 0,
        }
    }

    /// `ticks` is not negative.
    #[inline(always)]
    pub fn add(&mut self, key: u32, ticks: Ticks) {
        let sum = &mut self.ticks[key as usize];
        // Whether a key is new cannot be predicted, so it is written in any case.
        self.touched[self.count] = key;
        self.count += usize::from((*sum == 0) & (ticks > 0));
        *sum += ticks;
    }

    /// The sums above zero. It is empty once they have all been taken.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, Ticks)> {
        let count = std::mem::take(&mut self.count);
        let keys = self.touched[..count].iter();
        keys.map(|&key| (key, std::mem::take(&mut self.ticks[key as usize])))
    }
}
