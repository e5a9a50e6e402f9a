//! Tells a change between two groups of repetitions from their noise.
//!
//! Each cost gets Student's test, on logarithms where all its values are positive, since noise grows with a cost.
//! Among hundreds of functions some pass any single test by chance, so they share one risk of a false alarm.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::order::OrderBy;

/// With fewer repetitions in a group, even a doubled cost could pass for noise.
pub const LEAST_REPETITIONS: usize = 4;

/// The chance that noise alone makes the total stand out in a given direction.
pub const RISK_OF_TOTAL: f64 = 0.01;
/// The same for any of the functions, however many there are.
pub const RISK_OF_FUNCTIONS: f64 = 0.02;

/// An interval misses the true change with this chance on each side.
const INTERVAL_TAIL: f64 = 0.025;

/// One cost in each repetition of the baseline, and in each of the later run. NaN where unknown.
#[derive(Clone, Debug, Default)]
pub struct Samples(pub [Vec<f64>; 2]);

/// What the repetitions say about a change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// The 95 % interval of the change, as fractions of the baseline. `None` where that is zero.
    pub interval: Option<[f64; 2]>,
    /// Whether the change is beyond noise, with all that was tested beside it taken into account.
    pub is_distinct: bool,
}

impl Samples {
    /// How many values are known in each group.
    pub fn counts(&self) -> [usize; 2] {
        self.0.each_ref().map(|values| known(values).len())
    }

    pub fn least_count(&self) -> usize {
        let [before, after] = self.counts();
        before.min(after)
    }

    /// Adds another cost's values, repetition by repetition.
    pub fn absorb(&mut self, other: &Self) {
        for (own, other) in self.0.iter_mut().flatten().zip(other.0.iter().flatten()) {
            *own += other;
        }
    }

    pub fn medians(&self) -> [f64; 2] {
        self.0.each_ref().map(|values| median(known(values)))
    }

    /// It does not depend on which group a value is in, so it can weight the test without biasing it.
    fn size(&self) -> f64 {
        self.0
            .iter()
            .flatten()
            .filter(|value| value.is_finite())
            .map(|value| value.abs())
            .sum()
    }

    /// `central` is the pair of values that is reported, whose change the interval always includes. `risk` is the
    /// chance of a false alarm that this cost may have. `None` without two known values in each group.
    pub fn noise(&self, central: [f64; 2], risk: f64) -> Option<Noise> {
        let (test, is_logarithmic) = self.test()?;
        let change = central[1] - central[0];
        let margin = test.margin(test.quantile());
        let ends = [test.difference - margin, test.difference + margin];
        let [low, high] = if is_logarithmic {
            ends.map(f64::exp_m1)
        } else {
            ends.map(|end| end / central[0].abs())
        };
        let relative = change / central[0].abs();
        let mut interval = None;
        if low.is_finite() && high.is_finite() && relative.is_finite() {
            interval = Some([low.min(relative), high.max(relative)]);
        }
        Some(Noise {
            interval,
            is_distinct: test.confirms(change, risk),
        })
    }

    /// The same verdict without the interval, which takes far longer to find.
    pub fn is_distinct(&self, central: [f64; 2], risk: f64) -> bool {
        self.test()
            .is_some_and(|(test, _)| test.confirms(central[1] - central[0], risk))
    }

    /// With whether it is on logarithms.
    fn test(&self) -> Option<(Test, bool)> {
        let mut groups = self.without_disturbed();
        let is_logarithmic = groups.iter().flatten().all(|&value| value > 0.0);
        if is_logarithmic {
            for value in groups.iter_mut().flatten() {
                *value = value.ln();
            }
        }
        Some((Test::of(&groups)?, is_logarithmic))
    }

    /// One run on a busy machine would inflate the spread enough to hide any change. So up to a fifth of a group is
    /// set aside, if it lies far outside the scatter of both groups, and farther out than they lie apart.
    fn without_disturbed(&self) -> [Vec<f64>; 2] {
        /// In median distances from the median, of which a standard deviation has about one and a half.
        const FAR: f64 = 10.0;
        let mut groups = self.0.each_ref().map(|values| known(values));
        let centres = self.medians();
        let scatter = |side: usize| {
            let distances = groups[side]
                .iter()
                .map(|value| (value - centres[side]).abs());
            median(distances.collect())
        };
        let apart = (centres[1] - centres[0]).abs();
        let limit = (FAR * scatter(0).max(scatter(1))).max(1.01 * apart);
        for (values, centre) in groups.iter_mut().zip(centres) {
            let distance = |value: &f64| (value - centre).abs();
            values.order_by(|a, b| distance(a).total_cmp(&distance(b)));
            for _ in 0..values.len() / 5 {
                values.pop_if(|last| distance(last) > limit);
            }
        }
        groups
    }
}

/// Divides a risk among costs that are tested at once: half of it equally, and half by their size, so that a change
/// in a large function is not lost among thousands of tiny ones.
pub fn divide_risk<'a>(risk: f64, costs: impl IntoIterator<Item = &'a Samples>) -> Vec<f64> {
    let sizes: Vec<f64> = costs.into_iter().map(Samples::size).collect();
    let whole = sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let count = sizes.len() as f64;
    let part = |size: &f64| risk * (size / whole + 1.0 / count) / 2.0;
    sizes.iter().map(part).collect()
}

/// Of one group. NaN without two known values.
pub fn standard_deviation(values: &[f64]) -> f64 {
    Moments::of(&known(values)).map_or(f64::NAN, |moments| moments.variance.sqrt())
}

/// For each cost, half the width of the 95 % interval of the difference of its means. NaN where there is none.
pub fn margins(costs: impl IntoIterator<Item = Samples>) -> Vec<f64> {
    // A quantile takes long to find, and nearly all costs need the same.
    let mut freedom = f64::NAN;
    let mut quantile = f64::NAN;
    let margin = |samples: Samples| {
        let Some(test) = Test::of(&samples.0.map(|values| known(&values))) else {
            return f64::NAN;
        };
        if test.distribution.freedom() != freedom {
            freedom = test.distribution.freedom();
            quantile = test.quantile();
        }
        test.margin(quantile)
    };
    costs.into_iter().map(margin).collect()
}

fn known(values: &[f64]) -> Vec<f64> {
    values
        .iter()
        .copied()
        .filter(|value| value.is_finite())
        .collect()
}

fn median(mut values: Vec<f64>) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    values.sort_by(f64::total_cmp);
    values[values.len() / 2].midpoint(values[(values.len() - 1) / 2])
}

struct Moments {
    count: f64,
    mean: f64,
    variance: f64,
}

impl Moments {
    fn of(values: &[f64]) -> Option<Self> {
        if values.len() < 2 {
            return None;
        }
        let count = values.len() as f64;
        // Counted from the first, so that equal values have exactly no variance.
        let offsets = values.iter().map(|value| value - values[0]);
        let mean_offset = offsets.clone().sum::<f64>() / count;
        let squares: f64 = offsets.map(|offset| (offset - mean_offset).powi(2)).sum();
        Some(Self {
            count,
            mean: values[0] + mean_offset,
            variance: squares / (count - 1.0),
        })
    }
}

/// Of the later group's mean against the baseline's.
struct Test {
    difference: f64,
    standard_error: f64,
    distribution: StudentsT,
}

impl Test {
    fn of(groups: &[Vec<f64>; 2]) -> Option<Self> {
        let before = Moments::of(&groups[0])?;
        let after = Moments::of(&groups[1])?;
        // Welch's degrees of freedom for equal variances, which equal builds have. Estimating them from a handful of
        // runs would only add noise.
        let term = |group: &Moments| 1.0 / (group.count.powi(2) * (group.count - 1.0));
        let freedom =
            (1.0 / before.count + 1.0 / after.count).powi(2) / (term(&before) + term(&after));
        Some(Self {
            difference: after.mean - before.mean,
            standard_error: (before.variance / before.count + after.variance / after.count).sqrt(),
            distribution: StudentsT::new(0.0, 1.0, freedom).ok()?,
        })
    }

    fn confirms(&self, change: f64, risk: f64) -> bool {
        self.difference * change > 0.0 && self.chance() <= risk
    }

    /// That noise alone gives so large a difference in this direction.
    fn chance(&self) -> f64 {
        let statistic = self.difference.abs() / self.standard_error;
        if statistic.is_nan() {
            1.0
        } else if statistic.is_infinite() {
            0.0
        } else {
            self.distribution.sf(statistic)
        }
    }

    fn quantile(&self) -> f64 {
        self.distribution.inverse_cdf(1.0 - INTERVAL_TAIL)
    }

    fn margin(&self, quantile: f64) -> f64 {
        quantile * self.standard_error
    }
}
