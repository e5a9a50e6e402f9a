//! Joins positioned reads that lie near each other. On a parallel file system a call costs as much as a megabyte.
//!
//! Each thread keeps the last few pieces that it read. A read near one of them gets a larger piece in its place, so a
//! pass over a file soon takes few calls, while reads that lie far apart stay small.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::error::Result;

pub const SMALLEST_PIECE: u64 = 4 << 10;
/// Where calls are slow, so much more takes hardly longer.
pub const SMALLEST_SLOW_PIECE: u64 = 32 << 10;
pub const LARGEST_PIECE: u64 = 1 << 20;
const GROWTH: u64 = 8;
/// Bytes that are not needed are read too, where they lie between two ranges that are no further apart than this.
const LARGEST_GAP: u64 = 64 << 10;
const PIECES_PER_THREAD: usize = 6;

/// Tells an open file from all others, even from one that was closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileKey(u64);

impl FileKey {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

struct Piece {
    file: FileKey,
    range: Range<u64>,
    bytes: Vec<u8>,
}

thread_local! {
    /// The one that was used last comes last.
    static PIECES: RefCell<Vec<Piece>> = const { RefCell::new(Vec::new()) };
}

/// The bytes of `wanted`, which lies within the file's `size`. `read` makes a call, for at least
/// `smallest` bytes.
pub fn read(
    file: FileKey,
    size: u64,
    wanted: Range<u64>,
    smallest: u64,
    read: impl FnOnce(Range<u64>) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    PIECES.with_borrow_mut(|pieces| {
        let within = |piece: &Piece, gap: u64| {
            piece.file == file
                && piece.range.start <= wanted.end.saturating_add(gap)
                && wanted.start <= piece.range.end.saturating_add(gap)
        };
        let holds_it = |piece: &Piece| {
            piece.file == file && piece.range.start <= wanted.start && wanted.end <= piece.range.end
        };
        let piece = match pieces.iter().rposition(holds_it) {
            Some(position) => pieces.remove(position),
            None => {
                let near = pieces.iter().rposition(|piece| within(piece, LARGEST_GAP));
                let before = near.map(|position| pieces[position].range.clone());
                let range = if size <= smallest {
                    0..size
                } else {
                    next_range(&wanted, before, smallest, size)
                };
                if pieces.len() == PIECES_PER_THREAD {
                    pieces.remove(0);
                }
                let bytes = read(range.clone())?;
                Piece { file, range, bytes }
            }
        };
        let start = (wanted.start - piece.range.start) as usize;
        let end = (wanted.end - piece.range.start) as usize;
        let bytes = piece.bytes[start..end].to_vec();
        pieces.push(piece);
        Ok(bytes)
    })
}

/// It holds `wanted`, and goes on in the direction in which that lies from the piece before.
fn next_range(
    wanted: &Range<u64>,
    before: Option<Range<u64>>,
    smallest: u64,
    size: u64,
) -> Range<u64> {
    let length = before.as_ref().map_or(smallest, |before| {
        (GROWTH * (before.end - before.start)).min(LARGEST_PIECE)
    });
    let start = match before {
        Some(before) if wanted.start < before.start => {
            wanted.end.saturating_sub(length).min(wanted.start)
        }
        // An index often follows what it points to, so a little of what lies before is kept.
        Some(_) => wanted.start.saturating_sub(length / 32),
        None => wanted.start,
    };
    start..(start + length).max(wanted.end).min(size)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The calls and the bytes that it takes to read 8 bytes at each offset of a file of 64 MiB.
    fn cost(offsets: impl Iterator<Item = u64>) -> (u64, u64) {
        let content = |range: Range<u64>| range.map(|at| (at % 251) as u8).collect::<Vec<u8>>();
        let file = FileKey::new();
        let mut calls = 0;
        let mut bytes = 0;
        for offset in offsets {
            let found = read(
                file,
                64 << 20,
                offset..offset + 8,
                SMALLEST_PIECE,
                |range| {
                    calls += 1;
                    bytes += range.end - range.start;
                    Ok(content(range))
                },
            );
            assert_eq!(found.unwrap(), content(offset..offset + 8));
        }
        (calls, bytes)
    }

    #[test]
    fn a_pass_in_either_direction_takes_few_calls_and_distant_reads_few_bytes() {
        let offsets = (0..4000).map(|record| record * 1000);
        assert!(cost(offsets.clone()).0 <= 8);
        assert!(cost(offsets.rev()).0 <= 8);
        assert_eq!(
            cost((0..64).map(|rank| rank << 20)),
            (64, 64 * SMALLEST_PIECE)
        );
    }
}
