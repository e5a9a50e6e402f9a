//! Which line of one build is which line of the other.
//!
//! A sampled run shows only some lines, so two lists of lines cannot simply be laid side by side. The
//! first lines of functions are firm ground, and what lies between them shifts as seldom as it can.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::FileId;
use crate::order::OrderBy;

/// What stands on a line, as a set of bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tags(u64);

impl Tags {
    pub const STATEMENT: Self = Self(1);
    pub const LOOP: Self = Self(2);

    /// Names share 62 bits. Two that get the same one can pull an alignment astray, so number them where that is cheap.
    pub fn numbered(number: usize) -> Self {
        Self(4 << (number % 62))
    }

    pub fn named(name: impl Hash) -> Self {
        Self::numbered((FxBuildHasher.hash_one(name) % 62) as usize)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// How much it says that two lines have these in common.
    fn weight_with(self, other: Self) -> i64 {
        let shared = self.0 & other.0;
        4 * (shared & 1) as i64
            + 6 * (shared >> 1 & 1) as i64
            + 10 * i64::from((shared >> 2).count_ones())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub line: u32,
    pub tags: Tags,
}

/// One mark per line, from marks in the order of their lines.
pub fn by_line(marks: impl Iterator<Item = Mark>) -> Vec<Mark> {
    let mut lines: Vec<Mark> = Vec::new();
    for mark in marks {
        match lines.last_mut().filter(|last| last.line == mark.line) {
            Some(last) => last.tags.0 |= mark.tags.0,
            None => lines.push(mark),
        }
    }
    lines
}

fn shift(a: u32, b: u32) -> i64 {
    i64::from(b) - i64::from(a)
}

/// The first lines of the functions that both runs have, for each pair of files.
pub struct Landmarks {
    files: FxHashMap<[FileId; 2], Vec<[u32; 2]>>,
    may_be_edited: bool,
}

impl Landmarks {
    pub fn new(starts: impl Iterator<Item = ([FileId; 2], [u32; 2])>) -> Self {
        let mut files: FxHashMap<_, Vec<_>> = FxHashMap::default();
        starts.for_each(|(file, lines)| files.entry(file).or_default().push(lines));
        files.values_mut().for_each(|lines| lines.sort_unstable());
        let may_be_edited = files.is_empty() || files.values().flatten().any(|[a, b]| a != b);
        Self {
            files,
            may_be_edited,
        }
    }

    /// What is known of the code from line `first` to line `last` of the first run.
    pub fn around(&self, files: [FileId; 2], first: u32, last: u32) -> Surroundings {
        let starts = self.files.get(&files).map_or(&[][..], Vec::as_slice);
        let above = starts[..starts.partition_point(|start| start[0] <= first)].last();
        let below = starts.get(starts.partition_point(|start| start[0] <= last));
        let [before, after] = [above, below].map(|start| start.map(|&[a, b]| shift(a, b)));
        Surroundings {
            before,
            after,
            may_be_edited: self.may_be_edited,
        }
    }

    /// Where the second run's line would be in the first, had nothing changed since the function above it.
    pub fn carry_back(&self, files: [FileId; 2], line: u32) -> Option<u32> {
        let starts = self.files.get(&files)?;
        let &[a, b] = starts[..starts.partition_point(|start| start[1] <= line)].last()?;
        a.checked_add(line.checked_sub(b)?)
    }
}

/// How far the nearest functions above and below some code have moved.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    before: Option<i64>,
    after: Option<i64>,
    /// False where no function of the whole program has moved.
    may_be_edited: bool,
}

impl Surroundings {
    fn keeps_length(&self) -> bool {
        self.after == Some(self.before.unwrap_or(0))
    }

    /// What it costs to assume that lines were added or removed at one place.
    fn penalty(&self) -> i64 {
        let has_moved = self
            .before
            .into_iter()
            .chain(self.after)
            .any(|shift| shift != 0);
        if has_moved && !self.keeps_length() {
            3
        } else {
            13
        }
    }

    fn expects(&self, shift: i64) -> bool {
        let before = self.before.unwrap_or(0);
        self.after
            .is_none_or(|after| (before.min(after)..=before.max(after)).contains(&shift))
    }
}

/// Positions of lines that are the same in both lists, ascending. Each list has one mark per line, in order.
pub fn align(a: &[Mark], b: &[Mark], around: Surroundings) -> Vec<(usize, usize)> {
    let unedited = |i: usize| {
        let line = i64::from(a[i].line) + around.before.unwrap_or(0);
        b.binary_search_by_key(&line, |mark| mark.line.into())
            .ok()
            .filter(|&j| a[i].tags.meets(b[j].tags))
    };
    let rigid: Vec<_> = (0..a.len())
        .filter_map(|i| Some((i, unedited(i)?)))
        .collect();
    let is_alike = a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.tags == b.tags);
    let structure_moved = || {
        a.len() > 1 && (0..a.len()).any(|i| a[i].tags != Tags::STATEMENT && unedited(i).is_none())
    };
    if rigid.len() == a.len().max(b.len()) {
        rigid
    } else if is_alike && !around.keeps_length() && (around.may_be_edited || structure_moved()) {
        (0..a.len()).zip(0..).collect()
    } else {
        best_chain(a, b, around, unedited)
    }
}

#[derive(Clone, Copy)]
struct Link {
    pair: (usize, usize),
    previous: Option<usize>,
}

/// A chain of pairs: its score and its last link.
type Chain = (i64, Option<usize>);

/// The ascending chain of pairs with the most weight, less a penalty wherever the shift changes.
fn best_chain(
    a: &[Mark],
    b: &[Mark],
    around: Surroundings,
    unedited: impl Fn(usize) -> Option<usize>,
) -> Vec<(usize, usize)> {
    /// A line's partner is sought this many positions either side, which keeps the work linear.
    const REACH: usize = 48;
    let penalty = around.penalty();
    let mut links: Vec<Link> = Vec::new();
    let mut ending_before = BestBefore(vec![(0, None); b.len() + 1]);
    let mut with_shift = FxHashMap::from_iter([(around.before.unwrap_or(0), (0, None))]);
    let mut best: Chain = (
        if around.keeps_length() || around.after.is_none() {
            0
        } else {
            -penalty
        },
        None,
    );
    for (i, mark) in a.iter().enumerate() {
        let middle = i * b.len() / a.len();
        let near = middle.saturating_sub(REACH)..(middle + REACH).min(b.len());
        let mut candidates: Vec<usize> = near
            .clone()
            .chain(unedited(i).filter(|j| !near.contains(j)))
            .collect();
        // Descending, so that no chain holds this line twice.
        candidates.order_by(|x, y| y.cmp(x));
        for j in candidates
            .into_iter()
            .filter(|&j| mark.tags.meets(b[j].tags))
        {
            let shift = shift(mark.line, b[j].line);
            let weight =
                mark.tags.weight_with(b[j].tags) / if around.expects(shift) { 1 } else { 2 };
            let (score, link) = ending_before.get(j);
            let steady = with_shift
                .get(&shift)
                .copied()
                .filter(|steady| steady.0 >= score - penalty);
            let (score, previous) = steady.unwrap_or((score - penalty, link));
            let chain = (score + weight, Some(links.len()));
            links.push(Link {
                pair: (i, j),
                previous,
            });
            with_shift.insert(shift, chain);
            ending_before.offer(j, chain);
            let closed = chain.0
                - if around.after.is_none_or(|after| after == shift) {
                    0
                } else {
                    penalty
                };
            if closed > best.0 {
                best = (closed, chain.1);
            }
        }
    }
    let chain = std::iter::successors(best.1, |&link| links[link].previous);
    let mut pairs: Vec<_> = chain.map(|link| links[link].pair).collect();
    pairs.reverse();
    pairs
}

/// The best chain that ends before each position, as a Fenwick tree.
struct BestBefore(Vec<Chain>);

impl BestBefore {
    fn get(&self, position: usize) -> Chain {
        let without_lowest_bit = |&node: &usize| Some(node & node.checked_sub(1)?);
        let nodes = std::iter::successors(Some(position), without_lowest_bit);
        nodes
            .map(|node| self.0[node])
            .max_by_key(|chain| chain.0)
            .unwrap_or((0, None))
    }

    fn offer(&mut self, position: usize, chain: Chain) {
        let mut node = position + 1;
        while let Some(best) = self.0.get_mut(node) {
            if chain.0 > best.0 {
                *best = chain;
            }
            node += 1 << node.trailing_zeros();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn aligned(a: &[u32], b: &[u32], before: i64, after: i64) -> Vec<(u32, u32)> {
        let marks = |lines: &[u32]| {
            by_line(lines.iter().map(|&line| Mark {
                line,
                tags: Tags::STATEMENT,
            }))
        };
        let around = Surroundings {
            before: Some(before),
            after: Some(after),
            may_be_edited: true,
        };
        align(&marks(a), &marks(b), around)
            .into_iter()
            .map(|(i, j)| (a[i], b[j]))
            .collect()
    }

    #[test]
    fn lines_that_one_run_did_not_sample_stay_unpaired() {
        assert_eq!(
            aligned(&[10, 12, 14, 20], &[15, 18, 20, 25], 5, 5),
            [(10, 15), (20, 25)]
        );
    }

    #[test]
    fn an_insertion_shifts_only_what_follows() {
        let expected = [(10, 10), (11, 11), (15, 18), (17, 20), (22, 25)];
        assert_eq!(
            aligned(&[10, 11, 15, 17, 22], &[10, 11, 13, 18, 20, 25, 27], 0, 3),
            expected
        );
    }
}
