//! Puts the blocks of a timeline in the order of a value, or with those that are alike side by side.

use super::lineup::Block;
use crate::order::OrderBy;

/// A value for each row of the trace. NaN where it is unknown.
pub type RowValues = Vec<f64>;

/// Over the block's rows whose values are known.
fn sum(block: &Block, values: &RowValues) -> Option<f64> {
    let known = block.rows.iter().map(|row| values[row.index()]);
    known.filter(|value| value.is_finite()).reduce(|a, b| a + b)
}

/// The largest sum first, and unknown ones last.
pub fn by_value(blocks: &mut Vec<Block>, values: &RowValues) {
    let value = |block| sum(block, values).unwrap_or(f64::NEG_INFINITY);
    let sums: Vec<f64> = blocks.iter().map(value).collect();
    let mut order: Vec<usize> = (0..blocks.len()).collect();
    order.order_by(|&a, &b| sums[b].total_cmp(&sums[a]));
    permute(blocks, &order);
}

/// Splits the blocks in two by the function in which they differ most, and then each half likewise.
pub fn by_likeness(blocks: &mut Vec<Block>, functions: &[RowValues]) {
    /// Below so many splits the order of the last one stays, which bounds the work.
    const MOST_SPLITS: usize = 24;
    let of_function = |values| -> Vec<f64> {
        let sums = blocks.iter().map(|block| sum(block, values).unwrap_or(0.0));
        sums.collect()
    };
    let functions: Vec<Vec<f64>> = functions.iter().map(of_function).collect();
    let mut order: Vec<usize> = (0..blocks.len()).collect();
    let mut pending = vec![(0..order.len(), 0)];
    while let Some((range, splits)) = pending.pop() {
        let part = &mut order[range.clone()];
        let spreads = functions.iter().map(|costs| (spread(part, costs), costs));
        let Some((largest, costs)) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            break;
        };
        if part.len() < 2 || largest <= 0.0 || splits == MOST_SPLITS {
            continue;
        }
        part.order_by(|&a, &b| costs[b].total_cmp(&costs[a]));
        let middle = range.start + best_split(part, costs);
        pending.push((range.start..middle, splits + 1));
        pending.push((middle..range.end, splits + 1));
    }
    permute(blocks, &order);
}

/// The sum of the squared distances from the mean.
fn spread(part: &[usize], costs: &[f64]) -> f64 {
    let values = || part.iter().map(|&block| costs[block]);
    let mean = values().sum::<f64>() / part.len() as f64;
    values().map(|value| (value - mean).powi(2)).sum()
}

/// The length of the first half that leaves the least spread in both. `part` is sorted, and has two or more.
fn best_split(part: &[usize], costs: &[f64]) -> usize {
    let count = part.len() as f64;
    let mean = part.iter().map(|&block| costs[block]).sum::<f64>() / count;
    let mut excess = 0.0;
    let mut best = 1;
    let mut best_gain = 0.0;
    for length in 1..part.len() {
        excess += costs[part[length - 1]] - mean;
        let gain = excess * excess / (length as f64 * (count - length as f64));
        if gain > best_gain {
            best = length;
            best_gain = gain;
        }
    }
    best
}

fn permute(blocks: &mut Vec<Block>, order: &[usize]) {
    let mut unplaced: Vec<Option<Block>> = blocks.drain(..).map(Some).collect();
    blocks.extend(order.iter().filter_map(|&block| unplaced[block].take()));
}
