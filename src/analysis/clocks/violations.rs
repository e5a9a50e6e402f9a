//! Finds the effects that precede their causes.

use rayon::prelude::*;

use crate::analysis::waits::gatherings::{Gathering, Gatherings, Party};
use crate::model::communication::{Communication, Violations};
use crate::model::{Ticks, TraceRowId, Tree};
use crate::order::OrderBy;

pub fn count_violations(communication: &Communication, tree: &Tree) -> Violations {
    Survey::of(communication, tree, &vec![0; communication.rows.len()]).violations
}

/// By how much effects precede their causes.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    pub violations: Violations,
    pub worst: Ticks,
    /// Of those whose cause and effect were timed by one clock.
    pub worst_within_clock: Ticks,
}

impl Survey {
    /// `clocks` has the number of each row's clock.
    pub fn of(communication: &Communication, tree: &Tree, clocks: &[usize]) -> Self {
        let in_messages = (0..communication.rows.len())
            .into_par_iter()
            .map(|row| Self::of_receives(communication, TraceRowId::new(row), clocks));
        let gatherings = Gatherings::new(communication, tree);
        let of_gathering = |gathering: &mut Gathering, number| {
            gatherings.read(number, gathering);
            Self::of_gathering(gathering, number < gatherings.count_of_mpi(), clocks)
        };
        let in_gatherings = (0..gatherings.count())
            .into_par_iter()
            .map_init(Gathering::default, of_gathering);
        in_messages
            .chain(in_gatherings)
            .reduce(Self::default, Self::merge)
    }

    fn of_receives(communication: &Communication, row: TraceRowId, clocks: &[usize]) -> Self {
        let mut survey = Self::default();
        communication.for_each_matched_receive(row, |receive, sender, send| {
            let early_by = send.time - receive.time;
            if early_by > 0 {
                survey.violations.messages += 1;
                survey.worst = survey.worst.max(early_by);
                if clocks[sender.index()] == clocks[row.index()] {
                    survey.worst_within_clock = survey.worst_within_clock.max(early_by);
                }
            }
        });
        survey
    }

    fn of_gathering(gathering: &Gathering, is_counted: bool, clocks: &[usize]) -> Self {
        let mut survey = Self::default();
        survey.add_gathering(gathering, is_counted);
        if survey.worst == 0 {
            return survey;
        }

        // The parties of each clock, in their order, form a gathering of their own.
        let clock_of = |party: &Party| clocks[party.row.index()];
        let mut parties = gathering.parties.clone();
        parties.order_by_key(clock_of);
        let mut within_clocks = Self::default();
        for of_clock in parties.chunk_by(|a, b| clock_of(a) == clock_of(b)) {
            let part = Gathering {
                pattern: gathering.pattern,
                parties: of_clock.to_vec(),
            };
            within_clocks.add_gathering(&part, false);
        }
        survey.worst_within_clock = within_clocks.worst;
        survey
    }

    fn add_gathering(&mut self, gathering: &Gathering, is_counted: bool) {
        gathering.for_each_wait(
            |row| row.0.into(),
            |party, last, _| {
                let early_by = last.arrival - party.release;
                if early_by > 0 {
                    self.violations.collectives += u64::from(is_counted);
                    self.worst = self.worst.max(early_by);
                }
            },
        );
    }

    fn merge(self, other: Self) -> Self {
        Self {
            violations: Violations {
                messages: self.violations.messages + other.violations.messages,
                collectives: self.violations.collectives + other.violations.collectives,
            },
            worst: self.worst.max(other.worst),
            worst_within_clock: self.worst_within_clock.max(other.worst_within_clock),
        }
    }
}
