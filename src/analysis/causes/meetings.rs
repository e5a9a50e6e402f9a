//! When two rows were last in step. What makes one later than the other has happened since.

use rustc_hash::FxHashMap;

use super::hints::Hints;
use crate::cache::size::{map_bytes, nested_bytes};
use crate::model::{Ticks, TraceRowId};

#[derive(Default)]
pub struct Meetings {
    /// The times at which a pair met, or a group of rows all at once.
    times: Vec<Vec<Ticks>>,
    /// The position there of each pair, which is named with its lesser row first.
    of_pairs: FxHashMap<(TraceRowId, TraceRowId), u32>,
    /// By row, the positions of the groups that it is in. Ascending.
    groups_of_rows: Vec<Vec<u32>>,
    /// The position of each group. Only needed until `finish`.
    numbers: FxHashMap<Vec<TraceRowId>, u32>,
}

impl Meetings {
    pub fn new(rows: usize) -> Self {
        Self {
            groups_of_rows: vec![Vec::new(); rows],
            ..Self::default()
        }
    }

    pub fn add_pair(&mut self, a: TraceRowId, b: TraceRowId, time: Ticks) {
        let number = self
            .of_pairs
            .entry((a.min(b), a.max(b)))
            .or_insert_with(|| {
                self.times.push(Vec::new());
                self.times.len() as u32 - 1
            });
        self.times[*number as usize].push(time);
    }

    pub fn add_group(&mut self, rows: &[TraceRowId], time: Ticks) {
        if let Some(&number) = self.numbers.get(rows) {
            self.times[number as usize].push(time);
            return;
        }
        let number = self.times.len() as u32;
        self.numbers.insert(rows.to_vec(), number);
        self.times.push(vec![time]);
        for row in rows {
            self.groups_of_rows[row.index()].push(number);
        }
    }

    /// Must come after the last addition and before the first search.
    pub fn finish(&mut self) {
        self.numbers = FxHashMap::default();
        for times in &mut self.times {
            times.sort();
            times.shrink_to_fit();
        }
    }

    /// Their latest meeting at or before `time`.
    pub fn latest(
        &self,
        a: TraceRowId,
        b: TraceRowId,
        time: Ticks,
        hints: &mut Hints,
    ) -> Option<Ticks> {
        let groups_of_b = &self.groups_of_rows[b.index()];
        let common_groups = self.groups_of_rows[a.index()]
            .iter()
            .filter(|group| groups_of_b.binary_search(group).is_ok());
        let mut latest = None;
        for &number in common_groups.chain(self.of_pairs.get(&(a.min(b), a.max(b)))) {
            let times = &self.times[number as usize];
            let earlier = hints.partition_point(number as usize, times, |&met| met <= time);
            latest = latest.max(times[..earlier].last().copied());
        }
        latest
    }

    pub fn heap_bytes(&self) -> usize {
        nested_bytes(&self.times) + map_bytes(&self.of_pairs) + nested_bytes(&self.groups_of_rows)
    }
}
