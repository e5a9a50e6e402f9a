//! The metrics that compare a location's time with that of others: idle threads, and imbalance.

use rustc_hash::FxHashMap;

use crate::cache::Memo;
use crate::error::Result;
use crate::formats::cubex::anchor::Anchor;
use crate::formats::cubex::sums::{Sums, add, sum_of};
use crate::model::{ContextId, RankId, RankRole, RankTable, Scope};
use crate::parallel;
use crate::progress::Progress;

/// Which threads are meant to be in a call path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Serial,
    /// An outermost parallel region.
    Fork,
    Parallel,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub phase: Phase,
    /// It is the program's own work on a CPU, and no waiting that an imbalance elsewhere causes.
    pub is_computation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// A worker's master was at work without it.
    Idle,
    AboveMean,
    BelowMean,
}

const GAPS: [Gap; 3] = [Gap::Idle, Gap::AboveMean, Gap::BelowMean];

pub struct Threads {
    time: Sums,
    /// By context.
    places: Vec<Place>,
    masters: Vec<RankId>,
    /// OpenMP's workers, each with its master.
    workers: Vec<(RankId, RankId)>,
    /// The masters and the workers.
    all: Vec<RankId>,
    /// For each context, the gaps of all locations. One pass gives all three.
    totals: Memo<Vec<f64>>,
}

impl Threads {
    pub fn new(anchor: &Anchor, ranks: &RankTable, time: Sums, places: Vec<Place>) -> Self {
        let masters: Vec<RankId> = ranks
            .ids()
            .filter(|&rank| ranks.role(rank) == RankRole::Master)
            .collect();
        let by_process: FxHashMap<u32, RankId> = masters
            .iter()
            .map(|&master| (ranks.coordinates(master).process, master))
            .collect();
        let mut workers = Vec::new();
        if places.iter().any(|place| place.phase == Phase::Fork) {
            for location in anchor.locations.iter().filter(|it| !it.is_pthread) {
                let rank = RankId(location.id);
                if ranks.role(rank) == RankRole::Worker
                    && let Some(&master) = by_process.get(&ranks.coordinates(rank).process)
                {
                    workers.push((rank, master));
                }
            }
        }
        let mut all = masters.clone();
        all.extend(workers.iter().map(|&(worker, _)| worker));
        Self {
            totals: Memo::new(&time.cache),
            time,
            places,
            masters,
            workers,
            all,
        }
    }

    pub fn has_workers(&self) -> bool {
        !self.workers.is_empty()
    }

    pub fn has_peers(&self) -> bool {
        self.all.len() > 1
    }

    /// The exclusive value of each context.
    pub fn column(
        &self,
        gap: Gap,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        if ranks.is_some() {
            return self.sums(&[gap], ranks, progress);
        }
        let totals = match self.totals.peek() {
            Some(totals) => totals,
            None => self.totals.insert(self.sums(&GAPS, None, progress)?),
        };
        let of_context = totals.chunks(GAPS.len());
        Ok(of_context.map(|gaps| gaps[gap as usize]).collect())
    }

    /// The exclusive values of these contexts, summed.
    pub fn series(
        &self,
        gap: Gap,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut series = vec![0.0; self.time.rows.width()];
        for &context in contexts {
            if self.can_have(gap, context) {
                let own = self.time.series(Scope::Exclusive, &[context], progress)?;
                add(&mut series, &self.row(gap, context, &own, progress)?);
            }
        }
        Ok(series)
    }

    /// For each context, the sum of each of the gaps.
    fn sums(
        &self,
        gaps: &[Gap],
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        progress.begin("Comparing threads", self.places.len() as u64);
        let mut sums = vec![0.0; self.places.len() * gaps.len()];
        let fill = |(index, sums): (usize, &mut [f64])| {
            let context = ContextId::new(index);
            if gaps.iter().any(|&gap| self.can_have(gap, context)) {
                let own = self.time.series(Scope::Exclusive, &[context], progress)?;
                for (sum, &gap) in sums.iter_mut().zip(gaps) {
                    if self.can_have(gap, context) {
                        *sum = sum_of(&self.row(gap, context, &own, progress)?, ranks);
                    }
                }
            }
            progress.advance(1)
        };
        parallel::try_for_each(sums.chunks_mut(gaps.len()).enumerate(), fill)?;
        Ok(sums)
    }

    fn can_have(&self, gap: Gap, context: ContextId) -> bool {
        let place = self.places[context.index()];
        match gap {
            Gap::Idle => self.has_workers() && place.phase != Phase::Parallel,
            Gap::AboveMean | Gap::BelowMean => place.is_computation,
        }
    }

    /// `own` is the context's exclusive time on each location.
    fn row(
        &self,
        gap: Gap,
        context: ContextId,
        own: &[f64],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let phase = self.places[context.index()].phase;
        let mut row = vec![0.0; own.len()];
        match (gap, phase) {
            (Gap::Idle, Phase::Fork) => {
                let whole = self.time.series_with_tasks(context, progress)?;
                for &(worker, master) in &self.workers {
                    row[worker.index()] = excess(whole[master.index()], whole[worker.index()]);
                }
            }
            (Gap::Idle, _) => {
                for &(worker, master) in &self.workers {
                    row[worker.index()] = own[master.index()];
                }
            }
            (Gap::AboveMean | Gap::BelowMean, _) => {
                let peers = if phase == Phase::Serial {
                    &self.masters
                } else {
                    &self.all
                };
                let mean = sum_of(own, Some(peers)) / peers.len() as f64;
                for peer in peers {
                    let time = own[peer.index()];
                    row[peer.index()] = if gap == Gap::AboveMean {
                        excess(time, mean)
                    } else {
                        excess(mean, time)
                    };
                }
            }
        }
        Ok(row)
    }
}

/// Unlike `f64::max`, it leaves an unknown value unknown.
fn excess(value: f64, bound: f64) -> f64 {
    if value < bound { 0.0 } else { value - bound }
}
