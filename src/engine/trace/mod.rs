//! A run whose trace records communication, with the study's ranks and time range in the trace's terms.

mod analysed;
pub mod causes;
pub mod traffic;
mod wait_list;
pub mod waits;
mod what_if;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::analysis::clocks::ShiftedTrace;
use crate::analysis::run::Run;
use crate::analysis::table::Runs;
use crate::analysis::time_range;
use crate::analysis::traffic::Traffic;
use crate::analysis::waits::Waits;
use crate::analysis::waits::totals::Extract;
use crate::error::{Error, Result};
use crate::model::communication::{Collective, Communication};
use crate::model::{RankId, Ticks, Trace, TraceRowId};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;

pub struct Traced<'a> {
    pub run: &'a Run,
    /// Its rows are the run's ranks.
    pub trace: &'a dyn Trace,
    /// The same with its steps on the clocks of the communication.
    pub shifted: Arc<dyn Trace>,
    pub communication: Arc<Communication>,
    range: Range<Ticks>,
    /// Held once they were needed, so that explaining millions of waits does not ask the cache for each.
    all_waits: OnceLock<Arc<Waits>>,
}

impl<'a> Traced<'a> {
    pub fn new(
        study: &Study,
        runs: &'a Runs,
        position: usize,
        progress: &Progress,
    ) -> Result<Self> {
        let run = runs
            .runs
            .get(position)
            .ok_or_else(|| Error::new("the run is no longer open"))?;
        let lacking = || {
            let cause = match run.whole.trace {
                Some(_) => "this trace samples call stacks and records no communication",
                None => "this run has no trace",
            };
            Error::in_file(&study.runs[position].path, cause)
                .advise("Messages and waits need an OTF2 trace, which Score-P writes with SCOREP_ENABLE_TRACING=true.")
        };
        let trace = run.whole.trace.as_deref().ok_or_else(lacking)?;
        let range = study.time.map_or(Ticks::MIN..Ticks::MAX, |time| {
            time_range::ticks(trace, time.from..time.to)
        });
        let communication = trace.communication(progress)?.ok_or_else(lacking)?;
        let shared = run.whole.trace.clone().ok_or_else(lacking)?;
        Ok(Self {
            run,
            trace,
            shifted: ShiftedTrace::of(shared, &communication),
            communication,
            range,
            all_waits: OnceLock::new(),
        })
    }

    pub fn seconds(&self, ticks: f64) -> f64 {
        ticks / self.trace.ticks_per_second() as f64
    }

    pub fn short_label(&self, row: TraceRowId) -> String {
        self.trace.rows().short_label(RankId(row.0))
    }

    pub fn label(&self, row: TraceRowId) -> String {
        self.trace.rows().label(RankId(row.0))
    }

    /// The id that the trace's file gives the row.
    pub fn location(&self, row: TraceRowId) -> u64 {
        self.communication.row(row).location
    }

    /// By start, and then by their members' least id.
    pub fn first_collectives(&self, traffic: &Traffic<'_>, count: usize) -> Vec<Collective> {
        let least_id = |it: &Collective| {
            it.members
                .iter()
                .map(|member| self.location(member.row))
                .min()
        };
        let mut first: Vec<Collective> = Vec::new();
        for collective in traffic.collectives() {
            // They come by start, so only those that tie with the last can still take its place.
            let start = collective.span().start;
            if first.len() >= count && first.last().is_none_or(|last| last.span().start < start) {
                break;
            }
            first.push(collective);
        }
        first.order_by_cached_key(|it| (it.span().start, least_id(it)));
        first.truncate(count);
        first
    }

    pub fn traffic(&self) -> Traffic<'_> {
        let mut is_chosen = vec![false; self.communication.rows.len()];
        self.run
            .chosen_ranks()
            .iter()
            .for_each(|rank| is_chosen[rank.index()] = true);
        Traffic {
            communication: &self.communication,
            table: self.trace.rows(),
            is_chosen,
            is_in_region: self.run.contexts_in_region(),
            range: self.range.clone(),
        }
    }

    /// Of every rank and the whole run.
    fn all_waits(&self, progress: &Progress) -> Result<&Arc<Waits>> {
        if let Some(waits) = self.all_waits.get() {
            return Ok(waits);
        }
        let waits = self
            .run
            .waits(progress)?
            .ok_or_else(|| Error::new("this trace records no waits"))?;
        Ok(self.all_waits.get_or_init(|| waits))
    }

    pub fn waits(&self, progress: &Progress) -> Result<Extract> {
        let waits = self.all_waits(progress)?.clone();
        let rows = self
            .run
            .chosen_ranks()
            .iter()
            .map(|rank| TraceRowId(rank.0))
            .collect();
        Ok(Extract {
            is_in_region: self.run.contexts_in_region(),
            waits,
            rows,
            range: self.range.clone(),
        })
    }
}
