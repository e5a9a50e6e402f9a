//! Whether values fall into groups, and where.

use std::ops::Range;

/// Two groups are apart where the gap between them is so many standard deviations of either.
const LEAST_GAP: f64 = 3.0;
/// The tails of large groups close any gap, so for them it is enough that their means lie so many deviations apart.
/// The halves of an even spread reach 3.5.
const LEAST_DISTANCE: f64 = 6.0;
const LARGE_GROUP: usize = 16;
const MOST_PIECES: usize = 8;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (squares / values.len() as f64).sqrt()
}

/// Both are ascending, and neither is empty.
pub fn are_apart(lower: &[f64], upper: &[f64]) -> bool {
    let scatter = deviation(lower).max(deviation(upper));
    exceeds_scatter(lower, upper, scatter)
}

fn exceeds_scatter(lower: &[f64], upper: &[f64], scatter: f64) -> bool {
    let gap = upper[0] - lower[lower.len() - 1];
    let are_large = lower.len().min(upper.len()) >= LARGE_GROUP;
    gap > LEAST_GAP * scatter || are_large && mean(upper) - mean(lower) > LEAST_DISTANCE * scatter
}

/// By how much a cut before this position lowers the sum of squared deviations.
pub fn gain(sorted: &[f64], cut: usize) -> f64 {
    let (lower, upper) = sorted.split_at(cut);
    let weight = lower.len() as f64 * upper.len() as f64 / sorted.len() as f64;
    weight * (mean(upper) - mean(lower)).powi(2)
}

/// The position of the first value of an upper group that differs from the one below it by at least `least`.
pub fn boundary(sorted: &[f64], least: f64) -> Option<usize> {
    let gap_before = |position: usize| sorted[position] - sorted[position - 1];
    let widest = (1..sorted.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b)))?;
    let (lower, upper) = sorted.split_at(widest);
    if mean(upper) - mean(lower) >= least && are_apart(lower, upper) {
        return Some(widest);
    }

    // Of three groups, two together scatter too much to be apart from the third. Finer pieces show them.
    let whole = 0..sorted.len();
    let mut pieces = vec![whole];
    while pieces.len() < MOST_PIECES.min(sorted.len() / 2) {
        cut_once(sorted, &mut pieces)?;
        let deviations = pieces.iter().map(|piece| deviation(&sorted[piece.clone()]));
        let scatter = deviations.fold(0.0, f64::max);
        for pair in pieces.windows(2) {
            let lower = &sorted[pair[0].clone()];
            let upper = &sorted[pair[1].clone()];
            if mean(upper) - mean(lower) >= least && exceeds_scatter(lower, upper, scatter) {
                return Some(pair[1].start);
            }
        }
    }
    None
}

/// Makes the one cut that gains the most. `None` where the values of each piece are equal.
fn cut_once(sorted: &[f64], pieces: &mut Vec<Range<usize>>) -> Option<()> {
    let mut best = None;
    let mut best_gain = 0.0;
    for (position, piece) in pieces.iter().enumerate() {
        let count = piece.len() as f64;
        let centre = mean(&sorted[piece.clone()]);
        let mut below = 0.0;
        for cut in piece.start + 1..piece.end {
            below += sorted[cut - 1] - centre;
            let lower = (cut - piece.start) as f64;
            let gain = below * below * count / (lower * (count - lower));
            if gain > best_gain && sorted[cut] > sorted[cut - 1] {
                best_gain = gain;
                best = Some((position, cut));
            }
        }
    }
    let (position, cut) = best?;
    pieces.insert(position + 1, cut..pieces[position].end);
    pieces[position].end = cut;
    Some(())
}
