//! When two rows were last in step. What makes one later than the other has happened since.

use rustc_hash::FxHashMap;

use crate::cache::size::{map_bytes, nested_bytes, vec_bytes};
use crate::model::{Ticks, TraceRowId};

#[derive(Default)]
pub struct Meetings {
    /// The times of each pair, which is named with its lesser row first.
    of_pairs: FxHashMap<(TraceRowId, TraceRowId), Vec<Ticks>>,
    /// The times of each group of rows that met all at once.
    of_groups: Vec<Vec<Ticks>>,
    /// By row, the groups that it is in. Ascending.
    groups_of_rows: Vec<Vec<u32>>,
    /// The number of each group. Only needed until `finish`.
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
        self.of_pairs
            .entry((a.min(b), a.max(b)))
            .or_default()
            .push(time);
    }

    pub fn add_group(&mut self, rows: &[TraceRowId], time: Ticks) {
        if let Some(&number) = self.numbers.get(rows) {
            self.of_groups[number as usize].push(time);
            return;
        }
        let number = self.of_groups.len() as u32;
        self.numbers.insert(rows.to_vec(), number);
        self.of_groups.push(vec![time]);
        for row in rows {
            self.groups_of_rows[row.index()].push(number);
        }
    }

    /// Must come after the last addition and before the first search.
    pub fn finish(&mut self) {
        self.numbers = FxHashMap::default();
        for times in self.of_pairs.values_mut().chain(&mut self.of_groups) {
            times.sort();
            times.shrink_to_fit();
        }
    }

    /// Their latest meeting at or before `time`.
    pub fn latest(&self, a: TraceRowId, b: TraceRowId, time: Ticks) -> Option<Ticks> {
        let groups_of_b = &self.groups_of_rows[b.index()];
        let common_groups = self.groups_of_rows[a.index()]
            .iter()
            .filter(|group| groups_of_b.binary_search(group).is_ok())
            .map(|&group| &self.of_groups[group as usize]);
        let lists = common_groups.chain(self.of_pairs.get(&(a.min(b), a.max(b))));
        lists
            .filter_map(|times| {
                times[..times.partition_point(|&met| met <= time)]
                    .last()
                    .copied()
            })
            .max()
    }

    pub fn heap_bytes(&self) -> usize {
        let of_pairs =
            map_bytes(&self.of_pairs) + self.of_pairs.values().map(vec_bytes).sum::<usize>();
        of_pairs + nested_bytes(&self.of_groups) + nested_bytes(&self.groups_of_rows)
    }
}
