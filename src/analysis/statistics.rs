//! Statistics of rows over ranks, by Welford's method. A rank whose value is unknown does not count.

use serde::{Deserialize, Serialize};

use super::bound::Bound;
use crate::model::{RankId, StoredStatistics};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Statistic {
    Min,
    Mean,
    Max,
    /// The standard deviation, dividing by n.
    Deviation,
    /// max / mean
    Imbalance,
    /// max − mean: what perfect balance would save.
    Lost,
}

impl Statistic {
    /// The word for it in CSV and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Mean => "mean",
            Self::Max => "max",
            Self::Deviation => "stddev",
            Self::Imbalance => "imbalance",
            Self::Lost => "lost",
        }
    }
}

/// NaN marks what is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    pub min: f64,
    pub mean: f64,
    pub max: f64,
    pub deviation: f64,
    /// The first rank with the largest value.
    pub slowest: Option<RankId>,
    /// How many ranks have a known value; 0 for the statistics that a profiler stored.
    pub count: u32,
    /// `None` where `min` is exact.
    pub min_bound: Option<Bound>,
    /// `None` where `max` is exact.
    pub max_bound: Option<Bound>,
}

impl Statistics {
    pub const UNKNOWN: Self = Self {
        min: f64::NAN,
        mean: f64::NAN,
        max: f64::NAN,
        deviation: f64::NAN,
        slowest: None,
        count: 0,
        min_bound: None,
        max_bound: None,
    };

    /// Of the values that `series`, which has one for every rank, holds for `ranks`.
    pub fn of(series: &[f64], ranks: &[RankId]) -> Self {
        let known = || {
            ranks
                .iter()
                .map(|&rank| (rank, series[rank.index()]))
                .filter(|(_, value)| !value.is_nan())
        };
        let Some((mut slowest, first)) = known().next() else {
            return Self::UNKNOWN;
        };
        let mut min = first;
        let mut max = first;
        let mut count = 0;
        let mut offsets = 0.0;
        for (rank, value) in known() {
            min = min.min(value);
            if value > max {
                slowest = rank;
                max = value;
            }
            count += 1;
            offsets += value - first;
        }
        // With the whole series at hand, two passes are as stable as Welford's one, and faster.
        let mean = first + offsets / f64::from(count);
        let squares: f64 = known().map(|(_, value)| (value - mean).powi(2)).sum();
        let deviation = (squares / f64::from(count)).sqrt();
        Self {
            min,
            mean,
            max,
            deviation,
            slowest: Some(slowest),
            count,
            min_bound: None,
            max_bound: None,
        }
    }

    /// The statistics over the ranks of both, which must have none in common. It uses Chan's formula.
    pub fn join(self, other: Self) -> Self {
        if self.count == 0 {
            return other;
        }
        if other.count == 0 {
            return self;
        }
        let count = self.count + other.count;
        let other_share = f64::from(other.count) / f64::from(count);
        let own_share = 1.0 - other_share;
        let offset = other.mean - self.mean;
        let variance = own_share * self.deviation.powi(2)
            + other_share * other.deviation.powi(2)
            + own_share * other_share * offset * offset;
        let other_is_slowest =
            other.max > self.max || other.max == self.max && other.slowest < self.slowest;
        Self {
            min: self.min.min(other.min),
            mean: self.mean + offset * other_share,
            max: self.max.max(other.max),
            deviation: variance.sqrt(),
            slowest: if other_is_slowest {
                other.slowest
            } else {
                self.slowest
            },
            count,
            min_bound: None,
            max_bound: None,
        }
    }

    pub fn get(&self, statistic: Statistic) -> f64 {
        match statistic {
            Statistic::Min => self.min,
            Statistic::Mean => self.mean,
            Statistic::Max => self.max,
            Statistic::Deviation => self.deviation,
            Statistic::Imbalance if self.mean > 0.0 => self.max / self.mean,
            Statistic::Imbalance => f64::NAN,
            // Rounded summaries can put the mean a little above the maximum.
            Statistic::Lost if self.mean > self.max => 0.0,
            Statistic::Lost => self.max - self.mean,
        }
    }

    /// `None` where the statistic is exact.
    pub fn bound(&self, statistic: Statistic) -> Option<Bound> {
        match statistic {
            Statistic::Min => self.min_bound,
            Statistic::Max | Statistic::Imbalance | Statistic::Lost => self.max_bound,
            Statistic::Mean | Statistic::Deviation => None,
        }
    }

    pub fn has_bounds(&self) -> bool {
        self.min_bound.is_some() || self.max_bound.is_some()
    }

    pub fn has_cost(&self) -> bool {
        self.min < 0.0 || self.max > 0.0
    }

    pub fn scaled(self, factor: f64) -> Self {
        let Self {
            min,
            mean,
            max,
            deviation,
            ..
        } = self;
        Self {
            min: min * factor,
            mean: mean * factor,
            max: max * factor,
            deviation: deviation * factor,
            ..self
        }
    }
}

impl From<StoredStatistics> for Statistics {
    fn from(
        StoredStatistics {
            min,
            mean,
            max,
            stddev,
            min_may_hide_zeros,
        }: StoredStatistics,
    ) -> Self {
        let min_bound = if min_may_hide_zeros {
            Some(Bound::Upper)
        } else {
            None
        };
        Self {
            min,
            mean,
            max,
            deviation: stddev,
            min_bound,
            ..Self::UNKNOWN
        }
    }
}

/// The statistics of many rows, taking one rank at a time. Columns and no branches let it vectorise.
pub struct Accumulator {
    counts: Vec<f64>,
    means: Vec<f64>,
    squares: Vec<f64>,
    minima: Vec<f64>,
    maxima: Vec<f64>,
    /// Ranks as `f64`, to share the width of the other columns.
    slowest: Vec<f64>,
}

impl Accumulator {
    pub fn new(rows: usize) -> Self {
        Self {
            counts: vec![0.0; rows],
            means: vec![0.0; rows],
            squares: vec![0.0; rows],
            minima: vec![f64::INFINITY; rows],
            maxima: vec![f64::NEG_INFINITY; rows],
            slowest: vec![0.0; rows],
        }
    }

    /// `values` has the rank's value for each row.
    pub fn add(&mut self, rank: RankId, values: &[f64]) {
        let moments = self
            .counts
            .iter_mut()
            .zip(&mut self.means)
            .zip(&mut self.squares);
        for (((count, mean), squares), &value) in moments.zip(values) {
            // An unknown value stands in as the mean, which it leaves as it is.
            let weight = if value.is_nan() { 0.0 } else { 1.0 };
            let value = if value.is_nan() { *mean } else { value };
            *count += weight;
            let offset = value - *mean;
            *mean += offset / if *count > 1.0 { *count } else { 1.0 };
            *squares += offset * (value - *mean);
        }
        let rank = f64::from(rank.0);
        let extremes = self
            .minima
            .iter_mut()
            .zip(&mut self.maxima)
            .zip(&mut self.slowest);
        for (((min, max), slowest), &value) in extremes.zip(values) {
            *slowest = if value > *max { rank } else { *slowest };
            *max = if value > *max { value } else { *max };
            *min = if value < *min { value } else { *min };
        }
    }

    /// Joins the statistics of later ranks, by Chan's formula.
    pub fn join(mut self, later: Self) -> Self {
        for row in (0..self.counts.len()).filter(|&row| later.counts[row] > 0.0) {
            let count = self.counts[row] + later.counts[row];
            let offset = later.means[row] - self.means[row];
            let later_share = later.counts[row] / count;
            self.squares[row] +=
                later.squares[row] + offset * offset * self.counts[row] * later_share;
            self.means[row] += offset * later_share;
            self.counts[row] = count;
            self.minima[row] = self.minima[row].min(later.minima[row]);
            if later.maxima[row] > self.maxima[row] {
                self.maxima[row] = later.maxima[row];
                self.slowest[row] = later.slowest[row];
            }
        }
        self
    }

    pub fn finish(self) -> Vec<Statistics> {
        let of_row = |row: usize| Statistics {
            min: self.minima[row],
            mean: self.means[row],
            max: self.maxima[row],
            deviation: (self.squares[row] / self.counts[row]).sqrt(),
            slowest: Some(RankId(self.slowest[row] as u32)),
            count: self.counts[row] as u32,
            min_bound: None,
            max_bound: None,
        };
        (0..self.counts.len())
            .map(|row| {
                if self.counts[row] > 0.0 {
                    of_row(row)
                } else {
                    Statistics::UNKNOWN
                }
            })
            .collect()
    }
}

/// How many ranks lie in each of some equal steps from zero, or a negative minimum, to the maximum.
/// Starting at zero makes a balanced row one narrow peak at the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spread(pub [u32; Self::STEPS]);

impl Spread {
    pub const STEPS: usize = 16;

    /// `None` where no rank has a value other than zero.
    pub fn of(series: &[f64], ranks: &[RankId]) -> Option<Self> {
        let known = || {
            ranks
                .iter()
                .map(|rank| series[rank.index()])
                .filter(|value| value.is_finite())
        };
        let low = known().fold(0.0, f64::min);
        let high = known().fold(0.0, f64::max);
        if high <= low {
            return None;
        }
        let mut counts = [0; Self::STEPS];
        for value in known() {
            counts[(((value - low) / (high - low) * Self::STEPS as f64) as usize)
                .min(Self::STEPS - 1)] += 1;
        }
        Some(Self(counts))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn both_ways(series: &[f64]) -> [Statistics; 2] {
        let ranks: Vec<RankId> = (0..series.len()).map(RankId::new).collect();
        let halves = ranks.chunks(2).map(|half| {
            let mut accumulator = Accumulator::new(1);
            half.iter()
                .for_each(|&rank| accumulator.add(rank, &[series[rank.index()]]));
            accumulator
        });
        [
            Statistics::of(series, &ranks),
            halves.reduce(Accumulator::join).unwrap().finish()[0],
        ]
    }

    #[test]
    fn one_slow_rank_loses_what_it_is_above_the_mean() {
        for statistics in both_ways(&[1.0, 1.0, 5.0, 1.0]) {
            let found = [Statistic::Mean, Statistic::Lost, Statistic::Imbalance]
                .map(|which| statistics.get(which));
            assert_eq!(found, [2.0, 3.0, 2.5]);
            assert_eq!(
                (statistics.deviation, statistics.slowest),
                (3f64.sqrt(), Some(RankId(2)))
            );
        }
    }

    #[test]
    fn a_small_spread_around_a_large_mean_is_kept() {
        for statistics in both_ways(&[1e15, 1e15 + 2.0, 1e15, 1e15 + 2.0]) {
            assert_eq!(statistics.deviation, 1.0);
        }
    }

    #[test]
    fn joined_statistics_are_those_of_all_the_ranks() {
        let series = [5.0, 1.0, 5.0, 1.0];
        let of = |ranks: &[u32]| {
            Statistics::of(
                &series,
                &ranks.iter().copied().map(RankId).collect::<Vec<_>>(),
            )
        };
        assert_eq!(of(&[2, 3]).join(of(&[0, 1])), of(&[0, 1, 2, 3]));
        assert_eq!(
            of(&[0, 2]).join(of(&[])).join(of(&[1, 3])),
            of(&[0, 1, 2, 3])
        );
    }

    #[test]
    fn unknown_values_are_not_zeros() {
        for statistics in both_ways(&[f64::NAN, f64::NAN, 4.0, 2.0]) {
            assert_eq!((statistics.min, statistics.mean), (2.0, 3.0));
        }
        assert!(
            both_ways(&[f64::NAN])
                .iter()
                .all(|statistics| statistics.max.is_nan())
        );
    }
}
