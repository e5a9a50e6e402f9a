//! Where a series of noisy measurements steps to another level, by circular binary segmentation.
//!
//! The stretch that differs most from the rest of a segment is split off if Student's test says so, and the parts are
//! searched again. Looking at stretches, and not only at cuts, finds a step that was later undone. The test works on
//! logarithms, since the noise of a time grows with the time, and allows for every stretch that was tried.

use std::ops::Range;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// A smaller step, as a share of the level, is not worth a report however sure it is.
const LEAST_STEP: f64 = 0.02;

/// A lone run that lies so many standard deviations from its neighbours was disturbed.
const SPIKE: f64 = 4.0;

/// Two odd runs in a row are common enough. A shorter stretch is found only if it lifts one of this length.
const LEAST_STRETCH: usize = 3;

/// Once a stretch is split off, each of its ends must hold at this level of significance on its own.
const SIGNIFICANCE_OF_AN_END: f64 = 1e-3;

/// Equal values differ by rounding.
const LEAST_VARIANCE: f64 = 1e-18;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The position of the first value after it.
    pub at: usize,
    /// The medians of the levels on its two sides.
    pub before: f64,
    pub after: f64,
}

impl Step {
    pub fn size(&self) -> f64 {
        self.after - self.before
    }
}

/// In order. `false_alarms` is the accepted chance of finding a step in noise alone. Unknown values are skipped.
pub fn steps(values: &[f64], false_alarms: f64) -> Vec<Step> {
    let positions: Vec<usize> = (0..values.len())
        .filter(|&at| values[at].is_finite())
        .collect();
    let known: Vec<f64> = positions.iter().map(|&at| values[at]).collect();
    if known.len() < 4 || known.iter().all(|&value| value == known[0]) {
        return Vec::new();
    }
    let series = Series::new(&without_spikes(levelled(&known)));
    let mut cuts = series.cuts(false_alarms);
    series.settle(&mut cuts);

    let step = |around: &[usize]| Step {
        at: positions[around[1]],
        before: median(&known[around[0]..around[1]]),
        after: median(&known[around[1]..around[2]]),
    };
    let is_large = |step: &Step| {
        let level = step.before.abs().min(step.after.abs());
        (step.after - step.before).abs() > LEAST_STEP * level
    };
    cuts.windows(3).map(step).filter(is_large).collect()
}

pub fn median(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    match sorted.len() {
        0 => f64::NAN,
        count => sorted[count / 2].midpoint(sorted[(count - 1) / 2]),
    }
}

/// On a scale on which the noise is the same at every level, and the first value is 0.
fn levelled(values: &[f64]) -> Vec<f64> {
    let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
    let is_cost = values.iter().all(|&value| value >= 0.0);
    // The offset keeps a run without the function at a finite distance.
    let scaled = |value: f64| match is_cost {
        true => (value / largest + 1e-3).ln(),
        false => value / largest,
    };
    let first = scaled(values[0]);
    values.iter().map(|&value| scaled(value) - first).collect()
}

/// Replaces each value that stands alone above or below its neighbours.
fn without_spikes(values: Vec<f64>) -> Vec<f64> {
    /// For normal noise, the median difference of neighbours is this many standard deviations.
    const MEDIAN_DIFFERENCE: f64 = 0.954;
    let differences: Vec<f64> = values
        .windows(2)
        .map(|two| (two[1] - two[0]).abs())
        .collect();
    let limit = SPIKE * median(&differences) / MEDIAN_DIFFERENCE;
    let last = values.len() - 1;
    let mut calm = values.clone();
    let mut has_spikes = false;
    for at in 0..=last {
        let three = &values[at.clamp(1, last - 1) - 1..][..3];
        let typical = median(three);
        // The newest run may be the first of a new level, unless the series is known to have spikes.
        if (values[at] - typical).abs() > limit && (at < last || has_spikes) {
            calm[at] = typical;
            has_spikes = true;
        }
    }
    calm
}

/// The running sums of the values and of their squares, from which any stretch's mean and scatter follow at once.
struct Series {
    sums: Vec<f64>,
    squares: Vec<f64>,
}

impl Series {
    fn new(values: &[f64]) -> Self {
        let mut series = Self {
            sums: vec![0.0],
            squares: vec![0.0],
        };
        for (at, value) in values.iter().enumerate() {
            series.sums.push(series.sums[at] + value);
            series.squares.push(series.squares[at] + value * value);
        }
        series
    }

    fn sum(&self, stretch: &Range<usize>) -> f64 {
        self.sums[stretch.end] - self.sums[stretch.start]
    }

    /// The sum of the squared distances from the stretch's mean.
    fn scatter(&self, stretch: &Range<usize>) -> f64 {
        let squares = self.squares[stretch.end] - self.squares[stretch.start];
        (squares - self.sum(stretch).powi(2) / stretch.len() as f64).max(0.0)
    }

    /// The mean of `part` less that of the rest of `whole`.
    fn contrast(&self, part: &Range<usize>, whole: &Range<usize>) -> f64 {
        let rest = (self.sum(whole) - self.sum(part)) / (whole.len() - part.len()) as f64;
        self.sum(part) / part.len() as f64 - rest
    }

    /// How much of the scatter of `whole` goes if `part` has a level of its own.
    fn gain(&self, part: &Range<usize>, whole: &Range<usize>) -> f64 {
        let weight = (part.len() * (whole.len() - part.len())) as f64 / whole.len() as f64;
        weight * self.contrast(part, whole).powi(2)
    }

    /// The chance that noise gives `part` a level so far from the rest of `whole`.
    fn chance(&self, part: &Range<usize>, whole: &Range<usize>) -> f64 {
        if whole.len() < 3 || self.contrast(part, whole).abs() < LEAST_STEP / 2.0 {
            return 1.0;
        }
        let gain = self.gain(part, whole);
        let freedom = (whole.len() - 2) as f64;
        let variance = ((self.scatter(whole) - gain) / freedom).max(LEAST_VARIANCE);
        two_sided_chance((gain / variance).sqrt(), freedom)
    }

    /// The part that gains most of those that start or end with `whole`.
    fn best_cut(&self, whole: &Range<usize>) -> Option<Range<usize>> {
        let parts = (whole.start + 1..whole.end).map(|cut| cut..whole.end);
        self.best_of(parts, whole)
    }

    /// The same of those inside it. Long ones are tried in a few lengths, and `settle` later
    /// moves their ends.
    fn best_stretch(&self, whole: &Range<usize>) -> Option<Range<usize>> {
        let lengths =
            std::iter::successors(Some(LEAST_STRETCH), |length| Some(length + 1 + length / 16));
        let parts = lengths
            .take_while(|length| length + 2 <= whole.len())
            .flat_map(|length| {
                (whole.start + 1..whole.end - length).map(move |at| at..at + length)
            });
        self.best_of(parts, whole)
    }

    fn best_of(
        &self,
        parts: impl Iterator<Item = Range<usize>>,
        whole: &Range<usize>,
    ) -> Option<Range<usize>> {
        let gains = parts.map(|part| (self.gain(&part, whole), part));
        Some(gains.max_by(|a, b| a.0.total_cmp(&b.0))?.1)
    }

    /// The start of each level, and the end of the last.
    fn cuts(&self, false_alarms: f64) -> Vec<usize> {
        let count = self.sums.len() - 1;
        let mut cuts = vec![0, count];
        let mut pending = Vec::new();
        pending.push(0..count);
        while let Some(whole) = pending.pop() {
            // Cuts and stretches get half of the false alarms each, shared among all that the series has.
            // Overlapping stretches are so alike that they count as half their number.
            let cut_count = count as f64;
            let stretch_count = cut_count * cut_count / 4.0;
            let tried = [
                (self.best_cut(&whole), cut_count),
                (self.best_stretch(&whole), stretch_count),
            ];
            let best = tried
                .into_iter()
                .filter_map(|(part, tries)| {
                    let part = part?;
                    Some((2.0 * tries * self.chance(&part, &whole), part))
                })
                .min_by(|a, b| a.0.total_cmp(&b.0));
            let Some((_, part)) = best.filter(|(chance, _)| *chance < false_alarms) else {
                continue;
            };
            cuts.extend([part.start, part.end]);
            let pieces = [whole.start..part.start, part.clone(), part.end..whole.end];
            pending.extend(pieces.into_iter().filter(|piece| piece.len() >= 3));
        }
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }

    /// Moves each cut to the best place between its neighbours, and drops those that separate nothing.
    fn settle(&self, cuts: &mut Vec<usize>) {
        let count = self.sums.len() - 1;
        loop {
            for position in 1..cuts.len() - 1 {
                if let Some(later) = self.best_cut(&(cuts[position - 1]..cuts[position + 1])) {
                    cuts[position] = later.start;
                }
            }
            let scatter: f64 = cuts
                .windows(2)
                .map(|two| self.scatter(&(two[0]..two[1])))
                .sum();
            let freedom = (count + 1).saturating_sub(cuts.len()).max(1) as f64;
            let variance = (scatter / freedom).max(LEAST_VARIANCE);
            let gains = cuts
                .windows(3)
                .map(|own| self.gain(&(own[1]..own[2]), &(own[0]..own[2])));
            let Some((weakest, gain)) = gains.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            if two_sided_chance((gain / variance).sqrt(), freedom) < SIGNIFICANCE_OF_AN_END {
                return;
            }
            cuts.remove(weakest + 1);
        }
    }
}

fn two_sided_chance(t: f64, freedom: f64) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom) {
        Ok(distribution) if !t.is_nan() => 2.0 * distribution.sf(t),
        _ => 1.0,
    }
}
