//! Sums of ticks by a small number, such as a context's.

use crate::model::Ticks;

/// It is emptied in time by the keys that have any ticks.
pub struct Tally {
    ticks: Vec<Ticks>,
    /// It starts with the keys that have any, in the order in which they came, and has room for one more than all.
    touched: Vec<u32>,
    touched_count: usize,
}

impl Tally {
    /// For the keys below this one.
    pub fn new(keys: usize) -> Self {
        Self {
            ticks: vec![0; keys],
            touched: vec![0; keys + 1],
            touched_count: 0,
        }
    }

    /// `ticks` is not negative.
    #[inline(always)]
    pub fn add(&mut self, key: u32, ticks: Ticks) {
        self.add_all(std::iter::once((key, ticks)));
    }

    #[inline(always)]
    pub fn add_all(&mut self, amounts: impl Iterator<Item = (u32, Ticks)>) {
        let sums = &mut self.ticks[..];
        let touched = &mut self.touched[..];
        let mut count = self.touched_count;
        for (key, ticks) in amounts {
            let sum = &mut sums[key as usize];
            // No branch could foresee which key is new.
            touched[count] = key;
            count += usize::from((*sum == 0) & (ticks > 0));
            *sum += ticks;
        }
        self.touched_count = count;
    }

    /// The sums above zero. It is empty once they have all been taken.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, Ticks)> {
        let sums = &mut self.ticks[..];
        let keys = &self.touched[..std::mem::take(&mut self.touched_count)];
        keys.iter()
            .map(|&key| (key, std::mem::take(&mut sums[key as usize])))
    }
}
