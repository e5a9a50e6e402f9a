//! The parts of a timeline that outlast a zoom.

use std::sync::Arc;

use crate::analysis::clocks::ShiftedTrace;
use crate::analysis::overview::{Activity, activities};
use crate::analysis::table::RowKey;
use crate::analysis::timeline::lineup::Lineup;
use crate::analysis::timeline::overlay::{Layer, LongestWaits};
use crate::analysis::timeline::{Focus, Frames, Grid, Lanes, TraceSummary};
use crate::analysis::view::ViewKind;
use crate::analysis::waits;
use crate::cache::size::vec_bytes;
use crate::engine::rows::traced::traced_contexts;
use crate::engine::study::{Clocked, ResolvedStudy, TableOf};
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::model::communication::CounterTrack;
use crate::model::{Experiment, Ticks, Trace, TraceRowId};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::timeline::{Extras, ExtrasOf, TimelineChoice, TimelineSource};

/// The run on the clocks that are asked for, and its trace with the calls as they were recorded.
pub fn open_trace(
    wanted: &TimelineSource,
    engine: &Engine,
    progress: &Progress,
) -> Result<(Arc<Experiment>, Arc<dyn Trace>)> {
    let clocked = Clocked {
        source: wanted.source.clone(),
        raw_clocks: wanted.raw_clocks,
    };
    let experiment = clocked.get(engine, progress)?;
    let Some(trace) = experiment.trace.clone() else {
        return Err(Error::in_file(
            &wanted.source.path,
            "a timeline needs a trace, and this run has none",
        )
        .advise("Record one with `hpcrun -t`, or with SCOREP_ENABLE_TRACING=true."));
    };
    Ok((experiment, trace))
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TraceSummaryOf(pub TimelineSource);

impl Query for TraceSummaryOf {
    type Answer = TraceSummary;

    const KEEP: Keep = Keep::WhileCurrent;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<TraceSummary> {
        let (experiment, mut trace) = open_trace(&self.0, engine, progress)?;
        if self.0.is_shifted
            && let Some(communication) = trace.communication(progress)?
        {
            trace = ShiftedTrace::of(trace, &communication);
        }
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
pub struct DefaultDepth(pub TimelineSource);

impl Query for DefaultDepth {
    type Answer = usize;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<usize> {
        engine
            .get(&TraceSummaryOf(self.0.clone()), progress)?
            .default_depth(progress)
    }
}

/// The trace's rows for the chosen ranks of a run, ascending.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RowsOf {
    pub study: Study,
    /// Its position in the study.
    pub run: usize,
}

impl TimelineChoice {
    pub(super) fn rows(&self) -> RowsOf {
        RowsOf {
            study: self.study.clone(),
            run: self.run,
        }
    }
}

impl RowsOf {
    pub fn trace(&self, is_shifted: bool) -> Result<TimelineSource> {
        let source = self
            .study
            .runs
            .get(self.run)
            .ok_or_else(|| Error::new("the run is no longer open"))?;
        Ok(TimelineSource {
            source: source.clone(),
            raw_clocks: self.study.raw_clocks,
            is_shifted,
        })
    }
}

impl Query for RowsOf {
    type Answer = Vec<TraceRowId>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<TraceRowId>> {
        let (_, trace) = open_trace(&self.trace(false)?, engine, progress)?;
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let mut ids: Vec<TraceRowId> = (0..trace.rows().len()).map(TraceRowId::new).collect();
        if let Some(chosen) = &runs.runs[self.run].chosen {
            ids.retain(|&row| {
                trace
                    .rank_of(row)
                    .is_some_and(|rank| chosen.binary_search(&rank).is_ok())
            });
        }
        Ok(ids)
    }

    fn weight(rows: &Vec<TraceRowId>) -> usize {
        vec_bytes(rows)
    }
}

/// The call stacks without the frames that the study's filters hide. `None` without filters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FilteredFrames(pub RowsOf);

impl Query for FilteredFrames {
    type Answer = Option<Frames>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<Frames>> {
        let runs = engine.get(&ResolvedStudy(self.0.study.clone()), progress)?;
        let run = &runs.runs[self.0.run];
        let Some(map) = &run.filtered else {
            return Ok(None);
        };
        let mut remains = vec![false; run.whole.tree.count()];
        for shown in run.experiment.tree.ids() {
            for source in map.sources(shown) {
                remains[source.index()] = true;
            }
        }
        Ok(Some(Frames::among(&run.whole.tree, |context| {
            remains[context.index()]
        })))
    }

    fn weight(frames: &Option<Frames>) -> usize {
        frames.as_ref().map_or(0, Frames::heap_bytes)
    }
}

/// The contexts of the study's region of interest. `None` without one.
pub fn region_of(rows: &RowsOf, engine: &Engine, progress: &Progress) -> Result<Option<Focus>> {
    let runs = engine.get(&ResolvedStudy(rows.study.clone()), progress)?;
    let run = &runs.runs[rows.run];
    let tops = run.region.as_ref();
    Ok(tops.map(|tops| Focus::of(&run.whole.tree, tops.iter().copied())))
}

/// What the time in each context counts as, for colours by category.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ActivitiesOf(pub TimelineSource);

impl Query for ActivitiesOf {
    type Answer = Vec<Activity>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<Activity>> {
        let (experiment, _) = open_trace(&self.0, engine, progress)?;
        Ok(activities(&experiment.tree))
    }

    fn weight(activities: &Vec<Activity>) -> usize {
        vec_bytes(activities)
    }
}

/// The whole run in a few lanes, for the strip above the rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OverviewStrip {
    pub rows: RowsOf,
    /// An even sample of the rows shows the shares of the functions, which a vote within each lane would not.
    pub sample: Vec<TraceRowId>,
    pub is_shifted: bool,
    pub depth: usize,
}

impl OverviewStrip {
    pub fn sample_of(lineup: &Lineup) -> Vec<TraceRowId> {
        const MOST_LANES: usize = 32;
        let drawn: Vec<&TraceRowId> = (0..lineup.lines.len())
            .flat_map(|line| lineup.drawn_in(line))
            .collect();
        let lanes = MOST_LANES.min(drawn.len());
        let of_lane = |lane| {
            // The place in the lane varies, or a hybrid run would show its main threads only.
            let positions = Lanes::rows_of(lane, lanes, drawn.len());
            *drawn[positions.start + lane % positions.len()]
        };
        (0..lanes).map(of_lane).collect()
    }
}

impl Query for OverviewStrip {
    type Answer = Lanes;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Lanes> {
        let summary = engine.get(&TraceSummaryOf(self.rows.trace(self.is_shifted)?), progress)?;
        let filtered = engine.get(&FilteredFrames(self.rows.clone()), progress)?;
        let frames = Option::as_ref(&filtered).unwrap_or(&summary.frames);
        let grid = Grid {
            window: summary.span(),
            columns: 600,
        };
        summary.lanes(
            &self.sample,
            self.sample.len(),
            &grid,
            &|context| frames.down_to(context, self.depth),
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
        let contexts = traced_contexts(&table, self.run, self.row)?;
        Ok(Focus::of(&run.whole.tree, contexts))
    }

    fn weight(focus: &Focus) -> usize {
        focus.heap_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WaitsToMark(pub TimelineSource);

impl Query for WaitsToMark {
    type Answer = LongestWaits;

    const KEEP: Keep = Keep::WhileCurrent;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<LongestWaits> {
        let (experiment, trace) = open_trace(&self.0, engine, progress)?;
        let waits = waits::find(&*trace, &experiment.tree, progress)?.unwrap_or_default();
        Ok(LongestWaits::of(
            &waits,
            waits.rows.len(),
            &(Ticks::MIN..Ticks::MAX),
        ))
    }

    fn weight(waits: &LongestWaits) -> usize {
        waits.heap_bytes()
    }
}

impl Query for ExtrasOf {
    type Answer = Extras;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Extras> {
        let (_, trace) = open_trace(&self.0, engine, progress)?;
        let Some(communication) = trace.communication(progress)? else {
            let has_launches = trace.gpu_log().is_some_and(|log| log.has_launches());
            return Ok(Extras {
                layers: Vec::from_iter(has_launches.then_some(Layer::Launches)),
                counters: counter_names(trace.counters()),
                ..Extras::default()
            });
        };
        let longest_waits = engine.get(&WaitsToMark(self.0.clone()), progress)?;
        let rows = &communication.rows;
        let is_recorded = |layer: &Layer| match layer {
            Layer::Epochs => rows.iter().any(|row| !row.epochs.is_empty()),
            Layer::Launches => false,
            Layer::Waits => !longest_waits.is_empty(),
            Layer::Collectives => !communication.collectives.is_empty(),
            Layer::Rma => rows.iter().any(|row| !row.accesses.is_empty()),
            Layer::Messages => rows
                .iter()
                .any(|row| !row.sends.is_empty() || !row.receives.is_empty()),
        };
        Ok(Extras {
            layers: Layer::ALL.into_iter().filter(is_recorded).collect(),
            counters: counter_names(&communication.counters),
            has_critical_path: true,
            has_shifts: communication.clock_repair.is_some(),
        })
    }
}

pub fn counter_names(counters: &[CounterTrack]) -> Vec<String> {
    let mut names: Vec<String> = counters
        .iter()
        .map(|counter| counter.name.clone())
        .collect();
    names.order();
    names.dedup();
    names
}
