//! The values that `experiment.xml` holds itself: sums and statistics over all threads, with six digits.

use crate::model::{ContextId, StoredStatistics, reserve_in_proportion};
use crate::order::OrderBy;

/// How far apart two sums of the same values can be after rounding to six digits, as a share of either.
pub const ROUNDING: f64 = 2e-5;

/// There are millions, so it has no padding.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Cell {
    owner: u32,
    value: f64,
}

/// The values that are not zero, each with the index of its owner.
#[derive(Clone, Default)]
pub struct Cells(Vec<Cell>);

impl Cells {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(Vec::with_capacity(capacity))
    }

    pub fn reserve_in_proportion(&mut self, growth: f64) {
        reserve_in_proportion(&mut self.0, growth);
    }

    #[inline]
    pub fn push(&mut self, owner: u32, value: f64) {
        if value != 0.0 {
            self.0.push(Cell { owner, value });
        }
    }

    /// `owner_of` gives each cell's new owner, and whether to keep it.
    #[inline]
    pub fn append(&mut self, Self(mut cells): Self, owner_of: impl Fn(u32) -> (u32, bool)) {
        let mut kept = 0;
        // Whether a cell is kept is too erratic to branch on.
        for position in 0..cells.len() {
            let Cell { owner, value } = cells[position];
            let (owner, is_kept) = owner_of(owner);
            cells[kept] = Cell { owner, value };
            kept += usize::from(is_kept);
        }
        self.0.extend_from_slice(&cells[..kept]);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> {
        self.0.iter().map(|cell| (cell.owner, cell.value))
    }

    /// hpcprof writes a node's values before its children, but XML lets them come after.
    pub fn sort(&mut self) {
        // `order_by_key` would find that out too, but through `dyn`, which is slow for millions.
        if !self.0.is_sorted_by_key(|cell| cell.owner) {
            self.0.order_by_key(|cell| cell.owner);
        }
    }

    /// Needs sorted cells.
    pub fn get(&self, context: ContextId) -> f64 {
        let first = self.0.partition_point(|cell| cell.owner < context.0);
        self.0[first..]
            .iter()
            .take_while(|cell| cell.owner == context.0)
            .fold(0.0, |sum, cell| sum + cell.value)
    }

    pub fn to_column(&self, context_count: usize) -> Vec<f64> {
        let mut column = vec![0.0; context_count];
        self.iter()
            .for_each(|(owner, value)| column[owner as usize] += value);
        column
    }
}

/// Which summary columns hold the accumulators of one metric in one scope.
#[derive(Clone, Copy, Default)]
pub struct Accumulators {
    pub sum: Option<usize>,
    pub count: Option<usize>,
    pub squares: Option<usize>,
    pub min: Option<usize>,
    pub max: Option<usize>,
}

impl Accumulators {
    /// The number of threads, which is the same at every node.
    pub fn thread_count(&self, columns: &[Cells]) -> Option<f64> {
        columns[self.count?]
            .iter()
            .map(|(_, count)| count)
            .next()
            .filter(|&count| count >= 1.0)
    }

    pub fn statistics(&self, columns: &[Cells], context: ContextId) -> Option<StoredStatistics> {
        self.count.or(self.min).or(self.max)?;
        let value =
            |column: Option<usize>| column.map_or(f64::NAN, |column| columns[column].get(context));
        let count = self.thread_count(columns).unwrap_or(f64::NAN);
        let mean = value(self.sum) / count;
        let max = value(self.max);
        let mut variance = value(self.squares) / count - mean * mean;
        // Rounding leaves noise where all threads are equal. No values between 0 and `max` vary more than this.
        let largest_variance = if count == 1.0 {
            0.0
        } else {
            (max - mean) * mean
        };
        if variance > largest_variance {
            variance = largest_variance;
        }
        // The stored minimum leaves zeros out, so one above the mean proves that there are some.
        let min = value(self.min);
        let has_zeros = min.abs() < 2.0 * f64::MIN_POSITIVE || min > mean * (1.0 + ROUNDING);
        let stddev = if variance < 0.0 { 0.0 } else { variance.sqrt() };
        // With one thread at zero, the others could neither reach a sum this large nor vary this little.
        let rules_out_zeros = mean * count > max * (count - 1.0)
            || variance * (count - 1.0) < mean * mean * (1.0 - 1e-3);
        Some(StoredStatistics {
            min: if has_zeros { 0.0 } else { min },
            mean,
            max,
            stddev,
            min_may_hide_zeros: min > 0.0 && !has_zeros && !rules_out_zeros,
        })
    }
}
