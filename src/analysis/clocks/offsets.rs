//! A constant shift for each clock.
//!
//! The orders of cause and effect between two clocks bound the difference of their shifts from both sides. The bounds
//! can be far apart, since a slow rank never waits. So the shift is guessed from the moments at which the ranks leave
//! barriers, and the bounds only correct that guess.

use std::hash::Hash;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::analysis::waits::gatherings::{Gathering, Gatherings};
use crate::error::Result;
use crate::model::communication::Communication;
use crate::model::{Coordinates, RankTable, Ticks, Tree};
use crate::progress::Progress;

/// The bounds take cubic time. With more clocks than this the guesses stand, and lifts do the rest.
const MOST_BOUNDED_CLOCKS: usize = 2048;
/// No order leads from the one clock to the other. Twice this does not overflow.
const UNBOUNDED: Ticks = Ticks::MAX / 2;

/// Which rows were timed by the same clock. Clocks are numbered in the order of their first rows.
pub struct Clocks {
    pub of_row: Vec<usize>,
    count: usize,
}

impl Clocks {
    pub fn of_nodes(rows: &RankTable) -> Self {
        Self::by(rows, |coordinates| coordinates.node)
    }

    pub fn of_processes(rows: &RankTable) -> Self {
        Self::by(rows, |coordinates| coordinates.process)
    }

    fn by<Key: Eq + Hash>(rows: &RankTable, key: impl Fn(Coordinates) -> Key) -> Self {
        let mut numbers = FxHashMap::default();
        let number_of = |row| {
            let next = numbers.len();
            *numbers.entry(key(rows.coordinates(row))).or_insert(next)
        };
        let of_row = rows.ids().map(number_of).collect();
        Self {
            of_row,
            count: numbers.len(),
        }
    }
}

/// By clock. The first stays as it is.
pub fn offsets(
    communication: &Communication,
    tree: &Tree,
    clocks: &Clocks,
    progress: &Progress,
) -> Result<Vec<Ticks>> {
    let gatherings = Gatherings::new(communication, tree);
    let mut offsets = guesses(&gatherings, clocks);
    if clocks.count > MOST_BOUNDED_CLOCKS {
        return Ok(offsets);
    }
    let slack = least_gaps(communication, &gatherings, clocks, progress)?
        .without_contradiction(progress)?;
    for clock in 1..clocks.count {
        let mut least = Ticks::MIN;
        let mut most = Ticks::MAX;
        for (earlier, &offset) in offsets[..clock].iter().enumerate() {
            least = least.max(offset.saturating_sub(slack.get(earlier, clock)));
            most = most.min(offset.saturating_add(slack.get(clock, earlier)));
        }
        offsets[clock] = offsets[clock].max(least).min(most);
    }
    Ok(offsets)
}

/// For each clock, the lower median of how much earlier its ranks leave a barrier than those of the first clock.
fn guesses(gatherings: &Gatherings<'_>, clocks: &Clocks) -> Vec<Ticks> {
    let mut differences = vec![Vec::new(); clocks.count];
    let mut gathering = Gathering::default();
    for number in 0..gatherings.count_of_mpi() {
        gatherings.read(number, &mut gathering);
        if !gathering.releases_together() {
            continue;
        }
        let releases = first_releases(&gathering, clocks);
        if let Some(&(0, on_first_clock)) = releases.first() {
            for (clock, release) in releases {
                differences[clock].push(on_first_clock - release);
            }
        }
    }
    let lower_median = |mut values: Vec<Ticks>| match values.len() {
        0 => 0,
        count => *values.select_nth_unstable((count - 1) / 2).1,
    };
    differences.into_iter().map(lower_median).collect()
}

/// The earliest release on each clock that has a party that may wait, by ascending clock.
fn first_releases(gathering: &Gathering, clocks: &Clocks) -> Vec<(usize, Ticks)> {
    let waiting = gathering.parties.iter().filter(|party| party.may_wait);
    let mut releases: Vec<(usize, Ticks)> = waiting
        .map(|party| (clocks.of_row[party.row.index()], party.release))
        .collect();
    releases.sort_unstable();
    releases.dedup_by_key(|&mut (clock, _)| clock);
    releases
}

/// From each clock to each other, the least time between a cause and its effect.
fn least_gaps(
    communication: &Communication,
    gatherings: &Gatherings<'_>,
    clocks: &Clocks,
    progress: &Progress,
) -> Result<Gaps> {
    let mut gaps = Gaps {
        clocks: clocks.count,
        by_effect: vec![UNBOUNDED; clocks.count * clocks.count],
    };
    for (row, &clock) in communication.row_ids().zip(&clocks.of_row) {
        progress.check()?;
        let towards = gaps.towards(clock);
        communication.for_each_matched_receive(row, |receive, sender, send| {
            let gap = &mut towards[clocks.of_row[sender.index()]];
            *gap = (*gap).min(receive.time - send.time);
        });
    }

    let mut gathering = Gathering::default();
    let mut last_arrivals: FxHashMap<usize, Ticks> = FxHashMap::default();
    // The threads of a team share their clock, so only MPI's gatherings join two.
    for number in 0..gatherings.count_of_mpi() {
        progress.check()?;
        gatherings.read(number, &mut gathering);
        last_arrivals.clear();
        for party in &gathering.parties {
            let clock = clocks.of_row[party.row.index()];
            if party.is_needed {
                let last = last_arrivals.entry(clock).or_insert(party.arrival);
                *last = party.arrival.max(*last);
            }
            if gathering.is_scan() && party.may_wait {
                gaps.narrow(&last_arrivals, clock, party.release);
            }
        }
        if !gathering.is_scan() {
            for (clock, release) in first_releases(&gathering, clocks) {
                gaps.narrow(&last_arrivals, clock, release);
            }
        }
    }
    Ok(gaps)
}

/// A time for each pair of clocks.
struct Gaps {
    clocks: usize,
    /// A row for each effect's clock, with a column for each cause's.
    by_effect: Vec<Ticks>,
}

impl Gaps {
    fn get(&self, cause: usize, effect: usize) -> Ticks {
        self.by_effect[effect * self.clocks + cause]
    }

    fn towards(&mut self, effect: usize) -> &mut [Ticks] {
        &mut self.by_effect[effect * self.clocks..][..self.clocks]
    }

    fn narrow(&mut self, causes: &FxHashMap<usize, Ticks>, effect_clock: usize, effect: Ticks) {
        let towards = self.towards(effect_clock);
        for (&clock, &cause) in causes {
            towards[clock] = towards[clock].min(effect - cause);
        }
    }

    /// The shortest paths, with the least allowance among 0, 1, 2, 4, … that lets all bounds hold at once.
    /// Clocks that drift need one.
    fn without_contradiction(&self, progress: &Progress) -> Result<Self> {
        let allowance = |step: u32| if step == 0 { 0 } else { 1 << (step - 1) };
        // With an allowance of the worst violation no gap is negative.
        let worst = self.by_effect.iter().fold(1, |worst, gap| worst.max(-gap));
        let mut enough = worst.ilog2() + 2;
        let mut too_few = 0;
        let mut step = 0;
        loop {
            match self.shortest_paths(allowance(step), progress)? {
                Some(paths) if step == too_few => return Ok(paths),
                Some(_) => enough = step,
                None => too_few = step + 1,
            }
            step = too_few.midpoint(enough).max(too_few);
        }
    }

    /// By Floyd and Warshall. `None` if a cycle is negative.
    fn shortest_paths(&self, allowance: Ticks, progress: &Progress) -> Result<Option<Self>> {
        let widened = |&gap: &Ticks| {
            if gap == UNBOUNDED {
                gap
            } else {
                gap + allowance
            }
        };
        let mut paths = Self {
            clocks: self.clocks,
            by_effect: self.by_effect.iter().map(widened).collect(),
        };
        for clock in 0..self.clocks {
            paths.towards(clock)[clock] = 0;
        }
        for via in 0..self.clocks {
            progress.check()?;
            let to_via = paths.towards(via).to_vec();
            let rows = paths.by_effect.par_chunks_mut(self.clocks).with_min_len(64);
            rows.for_each(|towards| {
                let from_via = towards[via];
                if from_via == UNBOUNDED {
                    return;
                }
                for (path, &first_part) in towards.iter_mut().zip(&to_via) {
                    if first_part != UNBOUNDED {
                        *path = (*path).min(first_part + from_via).max(-UNBOUNDED);
                    }
                }
            });
            if (0..self.clocks).any(|clock| paths.get(clock, clock) < 0) {
                return Ok(None);
            }
        }
        Ok(Some(paths))
    }
}
