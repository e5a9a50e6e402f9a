//! The parts of a timeline that outlast a zoom.

use crate::analysis::table::RowKey;
use crate::analysis::timeline::overlay::{Layer, LongestWaits};
use crate::analysis::timeline::{Digest, Focus, Grid, Lanes};
use crate::analysis::view::ViewKind;
use crate::analysis::waits::Waits;
use crate::engine::study::{Opened, Prepared, TableOf};
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::communication::CounterTrack;
use crate::model::{Scope, TraceRowId};
use crate::progress::Progress;
use crate::protocol::{Source, Study};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DigestOf(pub Source);

impl Query for DigestOf {
    type Answer = Digest;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Digest> {
        let experiment = engine.get(&Opened(self.0.clone()), progress)?;
        let trace = experiment.trace.clone().ok_or_else(|| {
            Error::in_file(&self.0.path, "a timeline needs a trace, and this run has none")
                .advise("Record one with `hpcrun -t`, or with SCOREP_ENABLE_TRACING=true.")
        })?;
        Digest::new(trace, experiment.tree.clone(), progress)
    }

    /// Capped, since the digest of a huge trace must not be made anew for every zoom.
    fn weight(digest: &Digest) -> usize {
        digest.bytes().min(128 << 20)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TellingDepth(pub Source);

impl Query for TellingDepth {
    type Answer = usize;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<usize> {
        engine.get(&DigestOf(self.0.clone()), progress)?.telling_depth(progress)
    }
}

/// The trace's rows for the chosen ranks of the run at this position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowsOf(pub Study, pub usize);

impl Query for RowsOf {
    type Answer = Vec<TraceRowId>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<TraceRowId>> {
        let runs = engine.get(&Prepared(self.0.clone()), progress)?;
        let run = &runs.runs[self.1];
        let Some(trace) = &run.whole.trace else { return Ok(Vec::new()) };
        let is_chosen = |&row: &TraceRowId| {
            let is_among = |chosen: &Vec<_>| trace.rank_of(row).is_some_and(|rank| chosen.binary_search(&rank).is_ok());
            run.chosen.as_ref().is_none_or(is_among)
        };
        Ok((0..trace.rows().len()).map(TraceRowId::new).filter(is_chosen).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Overview {
    pub rows: RowsOf,
    pub depth: usize,
}

impl Query for Overview {
    type Answer = Lanes;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Lanes> {
        const LANES: usize = 32;
        let RowsOf(study, run) = &self.rows;
        let digest = engine.get(&DigestOf(study.runs[*run].clone()), progress)?;
        let (rows, grid) = (engine.get(&self.rows, progress)?, Grid { window: digest.span(), columns: 600 });
        // An even sample shows the shares, which a vote within each lane would not.
        let sample: Vec<_> = (0..LANES.min(rows.len())).map(|lane| rows[spread(lane, LANES, rows.len())]).collect();
        digest.lanes(&sample, LANES, &grid, &|context| digest.frames.down_to(context, self.depth), progress)
    }
}

/// One position from each lane, at a varying place in it, or a hybrid run would show its main threads only.
fn spread(lane: usize, lanes: usize, rows: usize) -> usize {
    let shared = Lanes::rows_of(lane, lanes.min(rows), rows);
    shared.start + lane % shared.len()
}

/// The contexts of the trace that a row of a tree stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FocusOf {
    pub study: Study,
    pub run: usize,
    pub view: ViewKind,
    pub row: RowKey,
}

impl Query for FocusOf {
    type Answer = Focus;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Focus> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let (run, mut shown) = (&table.runs()[self.run], Vec::new());
        if let Some(side) = table.locate(self.row)?.and_then(|row| table.rows.side(row, self.run)) {
            table.views[self.run].contexts(side, Scope::Inclusive, &mut shown);
        }
        let sources = |context| run.filtered.as_ref().map_or(vec![context], |map| map.sources(context).to_vec());
        Ok(Focus::of(&run.whole.tree, shown.into_iter().flat_map(sources)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WaitsToMark(pub Source);

impl Query for WaitsToMark {
    type Answer = LongestWaits;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<LongestWaits> {
        let digest = engine.get(&DigestOf(self.0.clone()), progress)?;
        let runs = engine.get(&Prepared(Study { runs: vec![self.0.clone()], ..Study::default() }), progress)?;
        Ok(match runs.runs[0].waits(progress)? {
            Some(waits) => LongestWaits::of(waits, digest.trace.rows().len(), &digest.span()),
            None => LongestWaits::of(&Waits::default(), 0, &digest.span()),
        })
    }

    fn weight(waits: &LongestWaits) -> usize {
        waits.bytes().min(64 << 20)
    }
}

/// Reads what a timeline can show beside its rows, so that the rows need not wait for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExtrasOf(pub Source);

#[derive(Default)]
pub struct Extras {
    /// Those of which the trace has anything.
    pub layers: Vec<Layer>,
    pub counters: Vec<String>,
}

impl Query for ExtrasOf {
    type Answer = Extras;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Extras> {
        let digest = engine.get(&DigestOf(self.0.clone()), progress)?;
        let Some(log) = digest.trace.communication(progress)? else { return Ok(Extras::default()) };
        let longest = engine.get(&WaitsToMark(self.0.clone()), progress)?;
        let is_recorded = |layer: &Layer| match layer {
            Layer::Epochs => log.rows.iter().any(|row| !row.epochs.is_empty()),
            Layer::Waits => longest.bytes() > 0,
            Layer::Collectives => !log.collectives.all().is_empty(),
            Layer::Rma => log.rows.iter().any(|row| !row.accesses.is_empty()),
            Layer::Messages => log.rows.iter().any(|row| !row.sends.is_empty() || !row.receives.is_empty()),
        };
        Ok(Extras {
            layers: Layer::ALL.into_iter().filter(is_recorded).collect(),
            counters: counter_names(&log.counters),
        })
    }
}

pub fn counter_names(counters: &[CounterTrack]) -> Vec<String> {
    let mut names: Vec<String> = counters.iter().map(|counter| counter.name.clone()).collect();
    names.sort();
    names.dedup();
    names
}
