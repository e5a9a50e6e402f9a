//! A bounded sample of what lies in a window of time.

use std::ops::Range;

use crate::model::{Ticks, partition_point};
use crate::order::OrderBy;

/// An even sample of what lies in a window.
#[derive(Clone, Debug, PartialEq)]
pub struct Thinned<T> {
    pub items: Vec<T>,
    /// How many there are in all.
    pub total: usize,
    /// `total` is extrapolated from the sample.
    pub is_estimate: bool,
}

/// How many earlier items are examined for one that reaches into a window.
const LOOK_BACK: usize = 32;
/// Up to so many positions are all examined, which gives an exact total.
const COUNTED: usize = 1 << 14;

/// The positions of the items, sorted by `start`, that start in the window or reach into it.
pub fn positions_in<T>(
    items: &[T],
    window: &Range<Ticks>,
    span: impl Fn(&T) -> Range<Ticks>,
) -> Range<usize> {
    positions_among(items.len(), window, |position| span(&items[position]))
}

/// The same for so many items, of which `span` is asked by their positions.
pub(super) fn positions_among(
    count: usize,
    window: &Range<Ticks>,
    span: impl Fn(usize) -> Range<Ticks>,
) -> Range<usize> {
    let first = partition_point(count, |position| span(position).start < window.start);
    let end = partition_point(count, |position| span(position).start <= window.end).max(first);
    let reaching = (first.saturating_sub(LOOK_BACK)..first)
        .find(|&position| span(position).end >= window.start);
    reaching.unwrap_or(first)..end
}

/// Shares `limit` among lists of positions so that short lists stay whole, and picks evenly from the
/// long ones. `pick` gets a list's number and a position, and may refuse it.
pub fn thin<T>(
    lists: &[Range<usize>],
    limit: usize,
    pick: impl Fn(usize, usize) -> Option<T>,
) -> Thinned<T> {
    let positions: usize = lists.iter().map(Range::len).sum();
    if positions <= limit || positions > COUNTED {
        return sample(lists, limit, pick);
    }
    let accepted = |(list, all): (usize, &Range<usize>)| {
        all.clone().filter(|&at| pick(list, at).is_some()).collect()
    };
    let accepted: Vec<Vec<usize>> = lists.iter().enumerate().map(accepted).collect();
    let lists: Vec<_> = accepted
        .iter()
        .map(|positions| 0..positions.len())
        .collect();
    Thinned {
        is_estimate: false,
        ..sample(&lists, limit, |list, nth| pick(list, accepted[list][nth]))
    }
}

/// As `thin`, for a `pick` that is too slow to ask about every position.
pub(super) fn sample<T>(
    lists: &[Range<usize>],
    limit: usize,
    pick: impl Fn(usize, usize) -> Option<T>,
) -> Thinned<T> {
    let mut shortest_first: Vec<usize> = (0..lists.len())
        .filter(|&list| !lists[list].is_empty())
        .collect();
    shortest_first.order_by_key(|&list| lists[list].len());
    let mut items = Vec::new();
    let mut total = 0;
    let mut room = limit;
    let mut is_estimate = false;
    for (done, &list) in shortest_first.iter().enumerate() {
        let count = lists[list].len();
        let lists_left = shortest_first.len() - done;
        // Always rounding up would leave nothing for the last lists.
        let rounding = usize::from(scatter(0, done, lists_left) < room % lists_left);
        let share = (room / lists_left + rounding).min(count);
        room -= share;
        // A list without a share is probed once, for the total.
        let parts = share.max(1);
        let before = items.len();
        items.extend((0..parts).filter_map(|nth| {
            let [from, to] = [nth, nth + 1].map(|part| part * count / parts);
            pick(
                list,
                lists[list].start + from + scatter(list, nth, to - from),
            )
        }));
        total += (items.len() - before) * count / parts;
        items.truncate(before + share);
        is_estimate |= share < count;
    }
    Thinned {
        items,
        total,
        is_estimate,
    }
}

/// A number below `range` that follows no period in either argument. Ranks do the same things in the same order,
/// so a fixed choice would show one step of their loop and hide all others.
fn scatter(list: usize, nth: usize, range: usize) -> usize {
    use std::f64::consts::SQRT_2;
    const GOLDEN: f64 = 0.618_033_988_749_895;
    (((0.5 + list as f64 * GOLDEN + nth as f64 * SQRT_2).fract() * range as f64) as usize)
        .min(range - 1)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn all(list: usize, position: usize) -> Option<(usize, usize)> {
        Some((list, position))
    }

    #[test]
    fn thinning_keeps_a_quiet_row_whole_and_spreads_over_a_busy_one() {
        let thinned = thin(&[0..1000, 5..7], 6, all);
        assert_eq!(thinned.items[..2], [(1, 5), (1, 6)]);
        assert_eq!(
            thinned.items[2..]
                .iter()
                .map(|item| item.1 / 250)
                .collect::<Vec<_>>(),
            [0, 1, 2, 3]
        );
        assert_eq!(thinned.total, 1002);
    }

    #[test]
    fn rows_that_are_alike_show_different_positions() {
        let positions: BTreeSet<usize> = thin(&vec![0..16; 32], 32, all)
            .items
            .iter()
            .map(|item| item.1)
            .collect();
        assert_eq!(positions.len(), 16);
    }

    #[test]
    fn more_rows_than_room_are_sampled_from_first_to_last() {
        let Thinned {
            items,
            total,
            is_estimate,
        } = thin(&vec![0..100; 1000], 50, all);
        assert_eq!(
            items
                .iter()
                .map(|item| item.0 / 100)
                .collect::<BTreeSet<_>>()
                .len(),
            10
        );
        assert_eq!((items.len(), total, is_estimate), (50, 100_000, true));
    }

    #[test]
    fn few_positions_are_counted_exactly() {
        let Thinned {
            items,
            total,
            is_estimate,
        } = thin(&vec![0..17; 32], 31, |_, at| (at > 0).then_some(at));
        assert_eq!((items.len(), total, is_estimate), (31, 512, false));
    }

    #[test]
    fn an_item_that_spans_the_window_is_found() {
        let items = [0..100, 10..12, 45..46, 60..70];
        assert_eq!(positions_in(&items, &(40..50), Range::clone), 0..3);
        assert_eq!(positions_in(&items, &(200..300), Range::clone), 4..4);
    }
}
