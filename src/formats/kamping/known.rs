//! What follows about one measurement from the modes that were printed for it, and no more.

use super::document::Samples;

/// Which number over the ranks a metric shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Sum,
    Min,
    Max,
}

/// Summed over the samples. NaN is unknown.
#[derive(Clone, Debug)]
pub struct Known {
    pub per_rank: Option<Vec<f64>>,
    pub sum: f64,
    pub min: f64,
    pub max: f64,
    /// How many minima and maxima were added up. With more than one, `min` and `max` are only bounds.
    pub extreme_count: usize,
}

impl Known {
    pub const NOTHING: Self = Self {
        per_rank: None,
        sum: f64::NAN,
        min: f64::NAN,
        max: f64::NAN,
        extreme_count: 0,
    };

    /// `gather` wins over the other modes, which were rounded separately.
    pub fn of(samples: &Samples) -> Self {
        let Some(first) = samples.gather.first() else {
            let total = |list: &[f64]| {
                if list.is_empty() {
                    f64::NAN
                } else {
                    list.iter().sum()
                }
            };
            return Self {
                per_rank: None,
                sum: total(&samples.sum),
                min: total(&samples.min),
                max: total(&samples.max),
                extreme_count: samples.min.len().max(samples.max.len()),
            };
        };
        Self::of_ranks(
            (0..first.len())
                .map(|rank| samples.gather.iter().map(|row| row[rank]).sum())
                .collect(),
        )
    }

    pub fn of_ranks(values: Vec<f64>) -> Self {
        let [sum, min, max] = [Part::Sum, Part::Min, Part::Max].map(|part| part.over(&values));
        Self {
            per_rank: Some(values),
            sum,
            min,
            max,
            extreme_count: 1,
        }
    }

    pub fn zero(rank_count: usize) -> Self {
        Self {
            per_rank: if rank_count > 0 {
                Some(vec![0.0; rank_count])
            } else {
                None
            },
            sum: 0.0,
            min: 0.0,
            max: 0.0,
            extreme_count: 0,
        }
    }

    pub fn part(&self, part: Part) -> f64 {
        match part {
            Part::Sum => self.sum,
            Part::Min => self.min,
            Part::Max => self.max,
        }
    }

    /// Without the ranks, the minimum and the maximum of a sum are only bounds.
    pub fn plus(self, other: &Self) -> Self {
        match (&self.per_rank, &other.per_rank) {
            (Some(a), Some(b)) => Self::of_ranks(a.iter().zip(b).map(|(a, b)| a + b).collect()),
            _ => Self {
                per_rank: None,
                sum: self.sum + other.sum,
                min: self.min + other.min,
                max: self.max + other.max,
                extreme_count: self.extreme_count + other.extreme_count,
            },
        }
    }

    /// Without the ranks, nothing follows for the extremes: another rank may have been the slowest in each.
    pub fn minus(&self, other: &Self) -> Self {
        let difference = |a: f64, b: f64| {
            if (a - b).abs() < 1e-12 * a.abs() {
                0.0
            } else {
                a - b
            }
        };
        match (&self.per_rank, &other.per_rank) {
            (Some(a), Some(b)) => {
                Self::of_ranks(a.iter().zip(b).map(|(&a, &b)| difference(a, b)).collect())
            }
            _ => Self {
                sum: difference(self.sum, other.sum),
                ..Self::NOTHING
            },
        }
    }
}

impl Part {
    fn over(self, ranks: &[f64]) -> f64 {
        match self {
            Self::Sum => ranks.iter().sum(),
            Self::Min => ranks.iter().copied().fold(f64::NAN, f64::min),
            Self::Max => ranks.iter().copied().fold(f64::NAN, f64::max),
        }
    }

    /// A number per sample; none where the modes do not give this part.
    pub fn by_sample(self, samples: &Samples) -> Vec<f64> {
        match self {
            _ if !samples.gather.is_empty() => {
                samples.gather.iter().map(|row| self.over(row)).collect()
            }
            Self::Sum => samples.sum.clone(),
            Self::Min => samples.min.clone(),
            Self::Max => samples.max.clone(),
        }
    }
}
