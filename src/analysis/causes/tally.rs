//! Sums of ticks by a small number, such as a context's.

use crate::model::Ticks;

/// It is emptied in time by the keys that have any ticks.
pub struct Tally {
    ticks: Vec<Ticks>,
    /// The keys that have any, in the order in which they came.
    touched: Vec<u32>,
}

impl Tally {
    /// For the keys below this one.
    pub fn new(keys: usize) -> Self {
        Self {
            ticks: vec![0; keys],
            touched: Vec::new(),
        }
    }

    /// `ticks` is not negative.
    #[inline(always)]
    pub fn add(&mut self, key: u32, ticks: Ticks) {
        let sum = &mut self.ticks[key as usize];
        let before = *sum;
        *sum = before + ticks;
        if before == 0 && ticks > 0 {
            self.touched.push(key);
        }
    }

    /// The sums above zero. It is empty once they have all been taken.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, Ticks)> {
        let ticks = &mut self.ticks[..];
        self.touched
            .drain(..)
            .map(|key| (key, std::mem::take(&mut ticks[key as usize])))
    }
}
