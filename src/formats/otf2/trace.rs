//! The opened trace: steps, time ranges and communication, each replayed from the event files.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use super::archive::Archive;
use super::communication;
use super::fields::Fields;
use super::location::{Listener, Location};
use super::records::id;
use super::stacks::StackId;
use super::steps::{Callees, StepReader};
use super::tally::Tally;
use crate::error::Result;
use crate::model::communication::Communication;
use crate::model::{
    CostColumn, CostList, Interest, RankCosts, RankId, RankTable, Step, Ticks, Trace, TraceRowId,
    Tree, Values,
};
use crate::parallel;
use crate::progress::Progress;

pub struct EventTrace {
    pub archive: Archive,
    /// The rows, then the metric sources.
    pub locations: Vec<Location>,
    pub tree: Arc<Tree>,
    pub ranks: Arc<RankTable>,
    pub span: Range<Ticks>,
    pub has_samples: bool,
    /// Made when steps are first read.
    pub callees: OnceLock<Callees>,
}

impl EventTrace {
    /// Turns each row's costs by metric into each metric's costs by rank.
    pub fn values(&self, rows: Vec<Vec<CostList>>) -> Arc<dyn Values> {
        let empty = CostColumn {
            by_rank: Vec::new(),
            per_unit: 1.0,
        };
        let mut columns = vec![empty; 2 + self.archive.counters.metrics.len()];
        columns[0].per_unit = self.ticks_per_second() as f64;
        for lists in rows {
            columns
                .iter_mut()
                .zip(lists)
                .for_each(|(column, list)| column.by_rank.push(list));
        }
        Arc::new(RankCosts {
            tree: self.tree.clone(),
            columns,
        })
    }

    fn step_reader(&self, row: TraceRowId) -> StepReader<'_> {
        StepReader {
            archive: &self.archive,
            location: &self.locations[row.index()],
            callees: self.callees.get_or_init(|| Callees::of(&self.tree)),
        }
    }

    fn costs_in(
        &self,
        location: &Location,
        range: Range<Ticks>,
        progress: &Progress,
    ) -> Result<Vec<CostList>> {
        // Events that do not move the stack can lie in the range and yet before the checkpoint that a search finds.
        let before = |time: Ticks| location.seek(time.saturating_sub(1));
        let mut first = location
            .checkpoints
            .get(before(range.start))
            .map_or(0, |checkpoint| before(checkpoint.since));
        // A counter's gain counts from its last reading before the range.
        let with_readings = &location.checkpoints_with_readings;
        if let Some(&earlier) =
            with_readings[..with_readings.partition_point(|&other| other < first)].last()
        {
            first = earlier;
        }
        let (since, stack) = location.state_at(first).unwrap_or_default();
        let tally = Tally::new(&self.archive.counters);
        let mut range_tally = RangeTally {
            archive: &self.archive,
            location,
            progress,
            range,
            tally,
            since,
            stack,
        };
        location.replay(&self.archive, first, &mut range_tally)?;
        progress.advance(1)?;
        Ok(range_tally.tally.finish(&location.stacks))
    }
}

impl Trace for EventTrace {
    fn rows(&self) -> &RankTable {
        &self.ranks
    }

    fn rank_of(&self, row: TraceRowId) -> Option<RankId> {
        Some(RankId(row.0))
    }

    fn ticks_per_second(&self) -> u64 {
        self.archive.definitions.clock().ticks_per_second
    }

    fn epoch(&self) -> u64 {
        self.archive.definitions.clock().epoch
    }

    fn span(&self) -> Range<Ticks> {
        self.span.clone()
    }

    fn is_sampled(&self) -> bool {
        self.has_samples
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        let location = &self.locations[row.index()];
        let before = |index: usize| {
            location
                .checkpoints
                .get(index)
                .map_or(location.steps, |at| at.steps)
        };
        let first = location.seek(range.start);
        Ok(before(location.seek(range.end).max(first) + 1)
            .wrapping_sub(before(first))
            .into())
    }

    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        self.step_reader(row).read(from, visit)
    }

    fn step_batches(
        &self,
        row: TraceRowId,
        from: Ticks,
        interest: Option<&Interest>,
        visit: &mut dyn FnMut(&[Step]) -> ControlFlow<()>,
    ) -> Result<()> {
        self.step_reader(row).read_batches(from, interest, visit)
    }

    fn has_communication(&self) -> bool {
        true
    }

    fn read_communication(&self, progress: &Progress) -> Result<Option<Communication>> {
        communication::read(&self.archive, &self.locations, progress).map(Some)
    }

    fn values_in(
        &self,
        mut range: Range<Ticks>,
        progress: &Progress,
    ) -> Result<Option<Arc<dyn Values>>> {
        if range.end >= self.span.end {
            // What happens at the very last moment belongs to the range that reaches it.
            range.end = Ticks::MAX;
        }
        progress.begin("Reading the time range", self.ranks.len() as u64);
        let rows = &self.locations[..self.ranks.len()];
        let costs = parallel::try_map(rows, |location| {
            self.costs_in(location, range.clone(), progress)
        })?;
        Ok(Some(self.values(costs)))
    }
}

/// Sums the time within a range, and the calls and counter readings that happen in it.
struct RangeTally<'a> {
    archive: &'a Archive,
    location: &'a Location,
    progress: &'a Progress,
    range: Range<Ticks>,
    tally: Tally,
    since: Ticks,
    stack: StackId,
}

impl Listener for RangeTally<'_> {
    #[inline(always)]
    fn moved(&mut self, time: Ticks, stack: StackId, new_calls: u32) -> ControlFlow<()> {
        let ticks = time
            .min(self.range.end)
            .saturating_sub(self.since.max(self.range.start));
        self.tally.spend(self.stack, ticks.max(0));
        self.since = time;
        self.stack = stack;
        if time >= self.range.end {
            return ControlFlow::Break(());
        }
        if time >= self.range.start {
            for call in self
                .location
                .stacks
                .calls_from(stack)
                .take(new_calls as usize)
            {
                self.tally.visit(call);
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn event(&mut self, time: Ticks, kind: u8, fields: Fields<'_>) {
        if kind == id::METRIC {
            let charged = if self.range.contains(&time) {
                self.stack
            } else {
                StackId::NOWHERE
            };
            self.tally.read_counters(
                fields,
                charged,
                &self.archive.counters,
                &self.location.local,
            );
        }
    }

    fn advanced(&mut self, _: u64) -> Result<()> {
        self.progress.check()
    }
}
