//! Sums of ticks by a small number, such as a context's.

use crate::model::Ticks;

/// Stands among the touched keys for one that was there already.
const REPEAT: u32 = u32::MAX;

/// It is emptied in time by the keys that have any ticks.
pub struct Tally {
    ticks: Vec<Ticks>,
    /// It starts with the keys that have any, in the order in which they came, and has room for twice as many as all.
    touched: Vec<u32>,
    touched_count: usize,
}

impl Tally {
    /// For the keys below this one.
    pub fn new(keys: usize) -> Self {
        Self {
            ticks: vec![0; keys],
            touched: vec![0; 2 * keys + 1],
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
            if count >= touched.len() {
                count = drop_repeats(touched);
            }
            let sum = &mut sums[key as usize];
            // No branch could foresee which key is new. If the count depended on it, each key would wait for the last.
            let is_new = (*sum == 0) & (ticks > 0);
            touched[count] = std::hint::select_unpredictable(is_new, key, REPEAT);
            count += 1;
            *sum += ticks;
        }
        self.touched_count = count;
    }

    /// The sums above zero. It is empty once they have all been taken.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, Ticks)> {
        let sums = &mut self.ticks[..];
        let count = drop_repeats(&mut self.touched[..std::mem::take(&mut self.touched_count)]);
        self.touched[..count]
            .iter()
            .map(|&key| (key, std::mem::take(&mut sums[key as usize])))
    }
}

/// Moves the other keys to the front, and gives their number.
#[inline(never)]
fn drop_repeats(keys: &mut [u32]) -> usize {
    let mut count = 0;
    for position in 0..keys.len() {
        let key = keys[position];
        keys[count] = key;
        count += usize::from(key != REPEAT);
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_comes_once_and_in_order_however_often_it_is_added() {
        let mut tally = Tally::new(4);
        for rounds in [1, 2, 3, 100] {
            for _ in 0..rounds {
                tally.add_all([(1, 0), (3, 5), (0, 1), (3, 2), (2, 4)].into_iter());
            }
            let expected = [(3, 7 * rounds), (0, rounds), (2, 4 * rounds)];
            assert_eq!(tally.drain().collect::<Vec<_>>(), expected);
        }
        assert_eq!(tally.drain().count(), 0);
    }
}
