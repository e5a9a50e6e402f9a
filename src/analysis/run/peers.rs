//! Which ranks a row is compared among. A zero counts only on a rank that could have done the work.
//!
//! The ranks that count for a metric fall into classes: the masters, their workers, each team of threads with
//! another job, the GPU streams and the metric locations. A row's *peers* are a set of these classes, which follows
//! from the classes on which it has any cost.

use crate::model::{MOST_TEAMS, RankId};
use crate::order::OrderBy;

/// A set of the classes of a [`RankClasses`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PeerSet(u32);

const _: () = assert!(FIRST_TEAM + MOST_TEAMS <= u32::BITS as usize);

// Positions among the classes.
pub(super) const MASTERS: usize = 0;
/// The worker threads that are in no team, and so work with their master.
pub(super) const WORKERS: usize = 1;
pub(super) const STREAMS: usize = 2;
pub(super) const METRIC_LOCATIONS: usize = 3;
pub(super) const FIRST_TEAM: usize = 4;

impl PeerSet {
    pub const NONE: Self = Self(0);
    pub const MASTERS: Self = Self::only(MASTERS);
    pub const STREAMS: Self = Self::only(STREAMS);
    const WORKERS: Self = Self::only(WORKERS);
    const METRIC_LOCATIONS: Self = Self::only(METRIC_LOCATIONS);

    pub(super) const fn only(class: usize) -> Self {
        Self(1 << class)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn contains(self, class: usize) -> bool {
        self.intersection(Self::only(class)) != Self::NONE
    }

    pub(super) fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// The chosen ranks that count for one metric.
pub struct RankClasses {
    /// By class; each is ascending.
    pub(super) members: Vec<Vec<RankId>>,
    pub(super) helpers: PeerSet,
    /// The helpers that a library started.
    pub(super) of_libraries: PeerSet,
    /// The classes that have any of the metric in the whole program.
    pub(super) with_cost: PeerSet,
}

impl RankClasses {
    /// Every row is compared among all of these ranks.
    pub(super) fn undivided(ranks: Vec<RankId>) -> Self {
        Self {
            members: vec![ranks],
            helpers: PeerSet::NONE,
            of_libraries: PeerSet::NONE,
            with_cost: PeerSet::MASTERS,
        }
    }

    /// The classes that have members.
    pub(super) fn present(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&class| !self.members[class].is_empty())
    }

    /// Whether rows can differ in their peers.
    pub fn is_divided(&self) -> bool {
        self.present().count() > 1
    }

    /// The classes of which some member passes the test.
    pub(super) fn classes_where(&self, test: impl Fn(RankId) -> bool) -> PeerSet {
        let passing = self
            .present()
            .filter(|&class| self.members[class].iter().any(|&rank| test(rank)));
        passing
            .map(PeerSet::only)
            .fold(PeerSet::NONE, PeerSet::union)
    }

    /// The classes of threads, other than masters and helpers, that have any of the metric.
    pub(super) fn worker_classes(&self) -> PeerSet {
        threads_of(self.with_cost)
            .without(PeerSet::MASTERS)
            .without(self.helpers)
    }

    /// The peers of the whole program.
    pub fn usual(&self) -> PeerSet {
        let everyone = self.classes_where(|_| true);
        self.peers(if self.with_cost == PeerSet::NONE {
            everyone
        } else {
            self.with_cost
        })
    }

    /// The peers of a row that the classes of `entered` have entered.
    pub(super) fn peers(&self, entered: PeerSet) -> PeerSet {
        let threads = threads_of(entered);
        let working = threads.without(self.helpers);
        let peers = if working == PeerSet::MASTERS {
            working
        } else if working.contains(MASTERS) || working.contains(WORKERS) {
            // These two started in the same function, so either could have done what the other did.
            working.union(PeerSet::MASTERS).union(PeerSet::WORKERS)
        } else if working != PeerSet::NONE {
            working
        } else if threads != PeerSet::NONE {
            threads
        } else if entered.contains(STREAMS) {
            PeerSet::STREAMS
        } else if entered.contains(METRIC_LOCATIONS) {
            PeerSet::METRIC_LOCATIONS
        } else if self.present().next().is_some() {
            return self.usual();
        } else {
            PeerSet::NONE
        };
        peers.intersection(self.classes_where(|_| true))
    }

    /// Ascending.
    pub fn ranks(&self, peers: PeerSet) -> Vec<RankId> {
        let classes = self.present().filter(|&class| peers.contains(class));
        let mut ranks: Vec<RankId> = classes
            .flat_map(|class| &self.members[class])
            .copied()
            .collect();
        ranks.order();
        ranks
    }

    /// Whether these are all threads that libraries started for work of their own.
    pub fn serve_libraries(&self, peers: PeerSet) -> bool {
        peers.without(self.of_libraries) == PeerSet::NONE
    }

    /// The CPU threads that do the program's work. Ascending.
    pub fn working_threads(&self) -> Vec<RankId> {
        self.ranks(threads_of(self.classes_where(|_| true)).without(self.helpers))
    }

    /// How many CPU threads do the program's work.
    pub fn working_thread_count(&self) -> usize {
        let working = threads_of(self.classes_where(|_| true)).without(self.helpers);
        self.present()
            .filter(|&class| working.contains(class))
            .map(|class| self.members[class].len())
            .sum()
    }
}

fn threads_of(classes: PeerSet) -> PeerSet {
    classes
        .without(PeerSet::STREAMS)
        .without(PeerSet::METRIC_LOCATIONS)
}
