//! Delays each effect until its cause, and with it all that follows too closely.
//!
//! A delayed event can be a cause itself, whose effects must then be delayed as far. Violations are taken by falling
//! time of their cause, so that the first delay that reaches an event is its largest, and no event is visited twice.

use std::cmp::Reverse;
use std::ops::Range;

use crate::analysis::waits::gatherings::{Gathering, Gatherings};
use crate::error::Result;
use crate::model::communication::{Communication, Lift};
use crate::model::{Ticks, TraceRowId, Tree, partition_point};
use crate::progress::Progress;

/// A row's arrival at a gathering that needs it.
#[derive(Clone, Copy)]
struct Arrival {
    time: Ticks,
    gathering: u32,
    /// The parties from this position on need it.
    first_dependent: u32,
}

/// By row.
pub fn lifts(
    communication: &Communication,
    tree: &Tree,
    progress: &Progress,
) -> Result<Vec<Vec<Lift>>> {
    let gatherings = Gatherings::new(communication, tree);
    let mut lifter = Lifter {
        communication,
        arrivals: vec![Vec::new(); communication.rows.len()],
        first_lifted: vec![u32::MAX; gatherings.count()],
        lifts: vec![Vec::new(); communication.rows.len()],
        effects: Vec::new(),
        gathering: Gathering::default(),
        gatherings,
    };
    let mut violations = lifter.survey();
    violations.sort_unstable_by_key(|&(row, lift)| (Reverse(lift.to), row, lift.from));
    for (row, lift) in violations {
        progress.check()?;
        lifter.effects.push((row, lift.from));
        while let Some((row, from)) = lifter.effects.pop() {
            lifter.lift(row, Lift { from, to: lift.to });
        }
    }
    for lifts in &mut lifter.lifts {
        lifts.reverse();
    }
    Ok(lifter.lifts)
}

struct Lifter<'a> {
    communication: &'a Communication,
    gatherings: Gatherings<'a>,
    /// By row, then by time.
    arrivals: Vec<Vec<Arrival>>,
    /// For each gathering, the position from which its parties have been lifted.
    first_lifted: Vec<u32>,
    /// By row, the latest first.
    lifts: Vec<Vec<Lift>>,
    /// Those that the current violation has reached, and that are still to be lifted.
    effects: Vec<(TraceRowId, Ticks)>,
    gathering: Gathering,
}

impl Lifter<'_> {
    /// Lists the arrivals, and returns the lift that each violation needs.
    fn survey(&mut self) -> Vec<(TraceRowId, Lift)> {
        let mut violations = Vec::new();
        let mut check = |row, effect: Ticks, cause: Ticks| {
            if cause > effect {
                violations.push((
                    row,
                    Lift {
                        from: effect,
                        to: cause,
                    },
                ));
            }
        };
        for row in self.communication.row_ids() {
            self.communication
                .for_each_matched_receive(row, |receive, _, send| {
                    check(row, receive.time, send.time);
                });
        }
        for number in 0..self.gatherings.count() {
            self.gatherings.read(number, &mut self.gathering);
            let gathering = &self.gathering;
            gathering.for_each_wait(
                |row| row.0.into(),
                |party, last, _| check(party.row, party.release, last.arrival),
            );
            for (party, position) in gathering.parties.iter().zip(0..) {
                if party.is_needed {
                    self.arrivals[party.row.index()].push(Arrival {
                        time: party.arrival,
                        gathering: number as u32,
                        first_dependent: if gathering.is_scan() { position } else { 0 },
                    });
                }
            }
        }
        for arrivals in &mut self.arrivals {
            arrivals.sort_by_key(|arrival| arrival.time);
        }
        violations
    }

    fn lift(&mut self, row: TraceRowId, lift: Lift) {
        let lifts = &mut self.lifts[row.index()];
        // All from the row's earliest lift on is at least as late already.
        let moved = lift.from
            ..lifts
                .last()
                .map_or(lift.to, |later| later.from.min(lift.to));
        if moved.is_empty() {
            return;
        }
        lifts.push(lift);

        let sends = &self.communication.row(row).sends;
        for position in positions_in(sends.len(), &moved, |at| sends.at(at).time) {
            if let Some((receiver, receive)) = self.communication.matching_receive(row, position) {
                self.effects.push((receiver, receive.time));
            }
        }
        let arrivals = &self.arrivals[row.index()];
        for arrival in &arrivals[positions_in(arrivals.len(), &moved, |at| arrivals[at].time)] {
            let first_lifted = &mut self.first_lifted[arrival.gathering as usize];
            if arrival.first_dependent >= *first_lifted {
                continue;
            }
            *first_lifted = arrival.first_dependent;
            self.gatherings
                .read(arrival.gathering as usize, &mut self.gathering);
            let dependents = self.gathering.parties[arrival.first_dependent as usize..].iter();
            let waiting = dependents.filter(|party| party.may_wait);
            self.effects
                .extend(waiting.map(|party| (party.row, party.release)));
        }
    }
}

/// Among so many items, which are in the order of time.
fn positions_in(count: usize, span: &Range<Ticks>, time: impl Fn(usize) -> Ticks) -> Range<usize> {
    partition_point(count, |at| time(at) < span.start)..partition_point(count, |at| {
        time(at) < span.end
    })
}
