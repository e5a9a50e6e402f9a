//! The parts of a timeline that outlast a zoom.

use crate::analysis::table::RowKey;
use crate::analysis::timeline::overlay::{Layer, LongestWaits};
use crate::analysis::timeline::{Focus, Grid, Lanes, TraceSummary};
use crate::analysis::view::ViewKind;
use crate::analysis::waits;
use crate::analysis::waits::Waits;
use crate::cache::size::vec_bytes;
use crate::engine::study::{Opened, ResolvedStudy, TableOf};
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::model::communication::CounterTrack;
use crate::model::{Scope, TraceRowId};
use crate::progress::Progress;
use crate::protocol::timeline::{ChosenRows, Extras, ExtrasOf};
use crate::protocol::{Source, Study};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TraceSummaryOf(pub Source);

impl Query for TraceSummaryOf {
    type Answer = TraceSummary;

    const KEEP: Keep = Keep::WhileCurrent;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TraceSummary> {
        let experiment = engine.get(&Opened(self.0.clone()), progress)?;
        let Some(trace) = experiment.trace.clone() else {
            return Err(Error::in_file(
                &self.0.path,
                "a timeline needs a trace, and this run has none",
            )
            .advise("Record one with `hpcrun -t`, or with SCOREP_ENABLE_TRACING=true."));
        };
        TraceSummary::new(trace, experiment.tree.clone(), progress)
    }

    fn weight(summary: &TraceSummary) -> usize {
        summary.heap_bytes()
    }

    fn growth(summary: &TraceSummary) -> usize {
        summary.names.heap_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DefaultDepth(pub Source);

impl Query for DefaultDepth {
    type Answer = usize;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<usize> {
        engine
            .get(&TraceSummaryOf(self.0.clone()), progress)?
            .default_depth(progress)
    }
}

/// The trace's rows for the chosen ranks of a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowsOf {
    pub study: Study,
    /// Its position in the study.
    pub run: usize,
}

/// The same rows in two forms: one to compute with, and a compact one for replies.
pub struct TraceRows {
    pub ids: Vec<TraceRowId>,
    pub chosen: ChosenRows,
}

impl RowsOf {
    pub fn source(&self) -> Result<&Source> {
        self.study
            .runs
            .get(self.run)
            .ok_or_else(|| Error::new("the run is no longer open"))
    }
}

impl Query for RowsOf {
    type Answer = TraceRows;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TraceRows> {
        let trace = &engine
            .get(&TraceSummaryOf(self.source()?.clone()), progress)?
            .trace;
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let mut ids: Vec<TraceRowId> = (0..trace.rows().len()).map(TraceRowId::new).collect();
        if let Some(chosen) = &runs.runs[self.run].chosen {
            ids.retain(|&row| {
                trace
                    .rank_of(row)
                    .is_some_and(|rank| chosen.binary_search(&rank).is_ok())
            });
        }
        Ok(TraceRows {
            chosen: ChosenRows::new(&ids, |row| trace.rank_of(row)),
            ids,
        })
    }

    fn weight(rows: &TraceRows) -> usize {
        vec_bytes(&rows.ids) + rows.chosen.heap_bytes()
    }
}

/// The whole run in a few lanes, for the strip above the rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OverviewStrip {
    pub rows: RowsOf,
    pub depth: usize,
}

impl Query for OverviewStrip {
    type Answer = Lanes;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Lanes> {
        const MOST_LANES: usize = 32;
        let summary = engine.get(&TraceSummaryOf(self.rows.source()?.clone()), progress)?;
        let rows = &engine.get(&self.rows, progress)?.ids;
        // An even sample of the rows shows the shares of the functions, which a vote within each lane would not.
        let lanes = MOST_LANES.min(rows.len());
        let mut sample = Vec::new();
        for lane in 0..lanes {
            // The place in the lane varies, or a hybrid run would show its main threads only.
            let positions = Lanes::rows_of(lane, lanes, rows.len());
            sample.push(rows[positions.start + lane % positions.len()]);
        }
        let grid = Grid {
            window: summary.span(),
            columns: 600,
        };
        summary.lanes(
            &sample,
            lanes,
            &grid,
            &|context| summary.frames.down_to(context, self.depth),
            progress,
        )
    }

    fn weight(lanes: &Lanes) -> usize {
        vec_bytes(&lanes.cells)
    }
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
        let run = &table.runs()[self.run];
        let mut contexts = Vec::new();
        if let Some(row) = table.locate(self.row)?
            && let Some(side) = table.rows.side(row, self.run)
        {
            table.views[self.run].contexts(side, Scope::Inclusive, &mut contexts);
        }
        if let Some(map) = &run.filtered {
            contexts = contexts
                .into_iter()
                .flat_map(|shown| map.sources(shown))
                .copied()
                .collect();
        }
        Ok(Focus::of(&run.whole.tree, contexts))
    }

    fn weight(focus: &Focus) -> usize {
        focus.heap_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WaitsToMark(pub Source);

impl Query for WaitsToMark {
    type Answer = LongestWaits;

    const KEEP: Keep = Keep::WhileCurrent;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<LongestWaits> {
        let summary = engine.get(&TraceSummaryOf(self.0.clone()), progress)?;
        Ok(
            match waits::find(&*summary.trace, &summary.tree, progress)? {
                Some(waits) => {
                    LongestWaits::of(&waits, summary.trace.rows().len(), &summary.span())
                }
                None => LongestWaits::of(&Waits::default(), 0, &summary.span()),
            },
        )
    }

    fn weight(waits: &LongestWaits) -> usize {
        waits.heap_bytes()
    }
}

impl Query for ExtrasOf {
    type Answer = Extras;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Extras> {
        let summary = engine.get(&TraceSummaryOf(self.0.clone()), progress)?;
        let Some(communication) = summary.trace.communication(progress)? else {
            let has_launches = summary
                .trace
                .gpu_log()
                .is_some_and(|log| log.has_launches());
            return Ok(Extras {
                layers: Vec::from_iter(has_launches.then_some(Layer::Launches)),
                counters: Vec::new(),
            });
        };
        let longest_waits = engine.get(&WaitsToMark(self.0.clone()), progress)?;
        let rows = &communication.rows;
        let is_recorded = |layer: &Layer| match layer {
            Layer::Epochs => rows.iter().any(|row| !row.epochs.is_empty()),
            Layer::Launches => false,
            Layer::Waits => !longest_waits.is_empty(),
            Layer::Collectives => !communication.collectives.all().is_empty(),
            Layer::Rma => rows.iter().any(|row| !row.accesses.is_empty()),
            Layer::Messages => rows
                .iter()
                .any(|row| !row.sends.is_empty() || !row.receives.is_empty()),
        };
        Ok(Extras {
            layers: Layer::ALL.into_iter().filter(is_recorded).collect(),
            counters: counter_names(&communication.counters),
        })
    }
}

pub fn counter_names(counters: &[CounterTrack]) -> Vec<String> {
    let mut names: Vec<String> = counters
        .iter()
        .map(|counter| counter.name.clone())
        .collect();
    names.sort();
    names.dedup();
    names
}
