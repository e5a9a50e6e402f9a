//! Parallel work in pieces of microseconds or more, such as a file or a trace's row each.
//!
//! rayon's iterators are compiled anew for every closure. These reach it through `dyn`, so it is compiled once, at
//! the price of a lock for each piece. Finer work uses rayon itself.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rayon::prelude::*;

use crate::error::Result;

/// Pieces differ in size, so they are handed out singly up to this number, and in so many batches beyond it.
const MOST_TASKS: usize = 1024;

const HAS_RUN: &str = "every piece has run";

/// The results are in the order of the items.
pub fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> T + Sync,
) -> Vec<T> {
    try_map(items, |item| Ok(work(item))).expect("no piece fails")
}

/// After an error, no more pieces begin.
pub fn try_map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let waiting = |item| Mutex::new((Some(item), None));
    let pieces: Vec<Mutex<(Option<I>, Option<T>)>> = items.into_iter().map(waiting).collect();
    for_each_position(pieces.len(), &|position| {
        let (item, result) = &mut *pieces[position].lock();
        *result = item.take().map(&work).transpose()?;
        Ok(())
    })?;
    let mut results = Vec::with_capacity(pieces.len());
    for piece in pieces {
        results.push(piece.into_inner().1.expect(HAS_RUN));
    }
    Ok(results)
}

/// For work that needs scratch memory, which passes from piece to piece. There are as many as pieces run at once.
pub fn try_map_with<I: Send, S: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    new_scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let idle = Mutex::new(Vec::new());
    try_map(items, |item| {
        let used = idle.lock().pop();
        let mut scratch = used.unwrap_or_else(&new_scratch);
        let result = work(&mut scratch, item)?;
        idle.lock().push(scratch);
        Ok(result)
    })
}

/// As `try_map_with` on the positions below `count`, but hands each result to `take` as soon as it has had all earlier
/// ones. Few results exist at a time, and most are still in the processor's cache when they are taken.
pub fn try_stream<S: Send, T: Send>(
    count: usize,
    new_scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, usize) -> Result<T> + Sync,
    mut take: impl FnMut(usize, T) + Send,
) -> Result<()> {
    let results: Vec<Mutex<Option<T>>> = (0..count).map(|_| Mutex::new(None)).collect();
    let mut taken = 0;
    let take_ready = Mutex::new(|| {
        while let Some(result) = results.get(taken).and_then(|result| result.lock().take()) {
            take(taken, result);
            taken += 1;
        }
    });
    // Workers would otherwise begin far apart.
    let begun = AtomicUsize::new(0);
    try_map_with(0..count, new_scratch, |scratch, _| {
        let position = begun.fetch_add(1, Ordering::Relaxed);
        let result = work(scratch, position)?;
        *results[position].lock() = Some(result);
        if let Some(mut take_ready) = take_ready.try_lock() {
            take_ready();
        }
        Ok(())
    })?;
    take_ready.into_inner()();
    Ok(())
}

pub fn for_each<I: Send>(items: impl IntoIterator<Item = I>, work: impl Fn(I) + Sync) {
    map(items, work);
}

pub fn try_for_each<I: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<()> + Sync,
) -> Result<()> {
    try_map(items, work).map(drop)
}

#[inline(never)]
fn for_each_position(count: usize, work: &(dyn Fn(usize) -> Result<()> + Sync)) -> Result<()> {
    (0..count)
        .into_par_iter()
        .with_max_len(count.div_ceil(MOST_TASKS))
        .try_for_each(work)
}

/// Runs both, side by side if a worker is free.
pub fn join<A: Send, B: Send>(
    one: impl FnOnce() -> A + Send,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut first, mut second) = (None, None);
    join_boxed(
        Box::new(|| first = Some(one())),
        Box::new(|| second = Some(other())),
    );
    (first.expect(HAS_RUN), second.expect(HAS_RUN))
}

#[inline(never)]
fn join_boxed(one: Box<dyn FnOnce() + Send + '_>, other: Box<dyn FnOnce() + Send + '_>) {
    rayon::join(one, other);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn results_keep_the_order_of_their_items() {
        for count in [0, 1, 5, 3 * MOST_TASKS + 1] {
            let doubles: Vec<usize> = (0..count).map(|number| 2 * number).collect();
            assert_eq!(map(0..count, |number| 2 * number), doubles);
        }
        assert_eq!(join(|| 1, || "two"), (1, "two"));
    }

    #[test]
    fn scratch_memory_passes_on_to_later_pieces() {
        let count_uses = |uses: &mut usize, _| {
            *uses += 1;
            Ok(*uses)
        };
        let uses = try_map_with(0..1000, || 0, count_uses).unwrap();
        let made = uses.iter().filter(|&&uses| uses == 1).count();
        assert!((1..=rayon::current_num_threads()).contains(&made));
    }

    #[test]
    fn a_stream_hands_on_every_result_in_order() {
        for count in [0, 1, 3 * MOST_TASKS + 1] {
            let mut taken = Vec::new();
            let double = |_: &mut (), position| Ok(2 * position);
            try_stream(
                count,
                || (),
                double,
                |position, result| taken.push((position, result)),
            )
            .unwrap();
            let expected: Vec<_> = (0..count)
                .map(|position| (position, 2 * position))
                .collect();
            assert_eq!(taken, expected);
        }
    }

    #[test]
    fn an_error_of_any_piece_is_that_of_the_whole() {
        let work = |number| match number {
            70 => Err(Error::new("damaged")),
            _ => Ok(number),
        };
        assert_eq!(try_map(0..100, work), Err(Error::new("damaged")));
    }
}
