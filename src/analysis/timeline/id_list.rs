//! A long list of ids in a few bytes.
//!
//! A timeline can have 100 000 rows, and the window needs all their ids to scroll. They are nearly always evenly
//! spaced, as all rows or the first thread of each process are, so they are stored as arithmetic progressions.

use serde::{Deserialize, Serialize};

use crate::cache::size::vec_bytes;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdList {
    progressions: Vec<Progression>,
    len: usize,
}

/// It lasts until the next one starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Progression {
    /// The position of its first id in the list.
    start: usize,
    first: u32,
    /// It is added with wrapping, so ids can also fall.
    step: u32,
}

impl Progression {
    fn id_at(self, position: usize) -> u32 {
        self.first
            .wrapping_add(self.step.wrapping_mul((position - self.start) as u32))
    }
}

impl IdList {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn heap_bytes(&self) -> usize {
        vec_bytes(&self.progressions)
    }

    /// `position` must be less than `len`.
    pub fn get(&self, position: usize) -> u32 {
        let started = self
            .progressions
            .partition_point(|progression| progression.start <= position);
        self.progressions[started - 1].id_at(position)
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let ends = self.progressions.iter().skip(1).map(|next| next.start);
        let parts = self.progressions.iter().zip(ends.chain([self.len]));
        parts.flat_map(|(part, end)| (part.start..end).map(|position| part.id_at(position)))
    }

    /// In an ascending list, how many ids are less than `limit`.
    pub fn count_below(&self, limit: u32) -> usize {
        let mut low = 0;
        let mut high = self.len;
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle) < limit {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    fn push(&mut self, id: u32) {
        match self.progressions.last_mut() {
            // The second id of a progression decides its step.
            Some(last) if self.len == last.start + 1 => last.step = id.wrapping_sub(last.first),
            Some(last) if last.id_at(self.len) == id => {}
            _ => self.progressions.push(Progression {
                start: self.len,
                first: id,
                step: 0,
            }),
        }
        self.len += 1;
    }
}

impl FromIterator<u32> for IdList {
    fn from_iter<Ids: IntoIterator<Item = u32>>(ids: Ids) -> Self {
        let mut list = Self::default();
        for id in ids {
            list.push(id);
        }
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_ids_come_back_and_evenly_spaced_ones_take_one_entry() {
        let ids = [7, 8, 9, 20, 5, u32::MAX, u32::MAX, u32::MAX, 0];
        let list = IdList::from_iter(ids);
        assert_eq!(
            (0..list.len())
                .map(|position| list.get(position))
                .collect::<Vec<_>>(),
            ids
        );

        let first_threads: IdList = (0..100_000).step_by(4).collect();
        assert_eq!(first_threads.progressions.len(), 1);
        assert_eq!(
            [0, 1, 8, 9, 200_000].map(|limit| first_threads.count_below(limit)),
            [0, 1, 2, 3, 25_000]
        );
    }
}
