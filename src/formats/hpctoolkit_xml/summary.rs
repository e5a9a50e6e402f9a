//! The values that `experiment.xml` holds itself: sums and statistics over all threads, with six digits.

use crate::model::{ContextId, StoredStatistics};

/// How far apart two sums of the same values can be after rounding to six digits, as a share of either.
pub const ROUNDING: f64 = 2e-5;

/// The values that are not zero, each with the index of its owner.
#[derive(Clone, Default)]
pub struct Cells {
    owners: Vec<u32>,
    values: Vec<f64>,
}

impl Cells {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            owners: Vec::with_capacity(capacity),
            values: Vec::with_capacity(capacity),
        }
    }

    #[inline]
    pub fn push(&mut self, owner: u32, value: f64) {
        if value != 0.0 {
            self.owners.push(owner);
            self.values.push(value);
        }
    }

    /// `owner_of` gives each cell's new owner, and whether to keep it.
    #[inline]
    pub fn append(&mut self, cells: &Self, owner_of: impl Fn(u32) -> (u32, bool)) {
        let mut end = self.owners.len();
        self.owners.resize(end + cells.owners.len(), 0);
        self.values.resize(end + cells.owners.len(), 0.0);
        // Whether a cell is kept is too erratic to branch on.
        for (owner, value) in cells.iter() {
            let (owner, is_kept) = owner_of(owner);
            self.owners[end] = owner;
            self.values[end] = value;
            end += usize::from(is_kept);
        }
        self.owners.truncate(end);
        self.values.truncate(end);
    }

    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> {
        self.owners.iter().copied().zip(self.values.iter().copied())
    }

    /// hpcprof writes a node's values before its children, but XML lets them come after.
    pub fn sorted(self) -> Self {
        if self.owners.is_sorted() {
            return self;
        }
        let mut cells: Vec<_> = self.iter().collect();
        cells.sort_by_key(|&(owner, _)| owner);
        let (owners, values) = cells.into_iter().unzip();
        Self { owners, values }
    }

    /// Needs sorted cells.
    pub fn get(&self, context: ContextId) -> f64 {
        let first = self.owners.partition_point(|&owner| owner < context.0);
        let count = self.owners[first..]
            .iter()
            .take_while(|&&owner| owner == context.0)
            .count();
        self.values[first..first + count]
            .iter()
            .fold(0.0, |sum, value| sum + value)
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
