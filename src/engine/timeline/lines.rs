//! Which rows of a trace get a line, in which order.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::parts::{RowsOf, TraceSummaryOf, open_trace};
use super::times::{PresencesOf, TimesOf};
use crate::analysis::table::function_name::find_function;
use crate::analysis::table::{RowId, Table};
use crate::analysis::timeline::arrangement::{Arrangement, RowOrder};
use crate::analysis::timeline::lineup::Lineup;
use crate::analysis::timeline::order::{RowValues, by_likeness, by_value};
use crate::analysis::timeline::presence::Absence;
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::timeline::LeftOut;
use crate::model::{RankId, Scope, Ticks, Trace, TraceRowId};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::compare::BY_FUNCTION;
use crate::protocol::timeline::{ChosenLines, TimelineChoice};

/// Likeness goes by so many of the costliest functions.
const COMPARED_FUNCTIONS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LinesOf {
    rows: RowsOf,
    is_shifted: bool,
    arrangement: Arrangement,
    metric: String,
    /// The processes of these rows show their idle threads.
    pub revealed: Vec<TraceRowId>,
}

pub struct Lines {
    pub lineup: Arc<Lineup>,
    /// The same in a compact form, for replies.
    pub chosen: ChosenLines,
    pub idle: LeftOut,
    /// In words, unless it is by rank.
    pub order: Option<String>,
}

impl LinesOf {
    pub fn new(choice: &TimelineChoice) -> Self {
        Self {
            rows: choice.rows(),
            is_shifted: choice.is_shifted,
            arrangement: choice.arrangement.clone(),
            metric: choice.metric.clone(),
            revealed: Vec::new(),
        }
    }

    /// The time that the trees count, in which a row must be busy to get a line.
    fn counted_time(&self, engine: &Engine, progress: &Progress) -> Result<Range<Ticks>> {
        let query = TimesOf {
            rows: self.rows.clone(),
            is_shifted: self.is_shifted,
            must_start_at_work: false,
        };
        let times = engine.get(&query, progress)?;
        Ok(match &times.opening {
            Some(opening) if self.rows.study.region.is_some() => opening.window.clone(),
            _ => times.home.clone(),
        })
    }

    /// The values to sort by, and the order in words. There are none where the run lacks the metric or the function.
    fn keys(
        &self,
        trace: &dyn Trace,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<(Vec<RowValues>, Option<String>)> {
        let order_by = self.arrangement.order_by;
        if order_by == RowOrder::Rank {
            return Ok((Vec::new(), None));
        }
        let table = engine.get(&TableOf(self.rows.study.clone(), BY_FUNCTION), progress)?;
        let metric = table.prepared.metrics.named(&self.metric)?.metric.title();
        let (functions, scope, words) = match (order_by, &self.arrangement.order_in) {
            (RowOrder::Likeness, _) => {
                let functions = self.costliest(&table, progress)?;
                (functions, Scope::Exclusive, "likeness".to_owned())
            }
            (_, None) => (vec![RowId::ROOT], Scope::Inclusive, metric.to_owned()),
            (_, Some(name)) => match find_function(&table, name) {
                Ok(row) => {
                    let words = format!("{metric} in {}", table.name_in_list(row));
                    (vec![row], Scope::Inclusive, words)
                }
                // A filter can hide it, and the picture is still worth having.
                Err(_) => return Ok((Vec::new(), None)),
            },
        };
        let mut keys = Vec::new();
        for function in functions {
            let run = self.rows.run;
            if let Some(series) = table.series(function, run, &self.metric, scope, progress)? {
                let of_row = |row| {
                    let rank = trace.rank_of(TraceRowId::new(row));
                    let value = rank.and_then(|rank| series.get(rank.index()));
                    value.copied().unwrap_or(f64::NAN)
                };
                keys.push((0..trace.rows().len()).map(of_row).collect());
            }
        }
        let words = (!keys.is_empty()).then(|| format!("Sorted by {words}"));
        Ok((keys, words))
    }

    fn costliest(&self, table: &Table, progress: &Progress) -> Result<Vec<RowId>> {
        let functions = table.rows.children(RowId::ROOT)?;
        let run = self.rows.run;
        let costs = table.values(&functions, run, &self.metric, Scope::Exclusive, progress)?;
        let mut ranked: Vec<(RowId, f64)> = functions.iter().copied().zip(costs).collect();
        ranked.retain(|(_, cost)| *cost > 0.0);
        ranked.order_by(|a, b| b.1.total_cmp(&a.1));
        ranked.truncate(COMPARED_FUNCTIONS);
        Ok(ranked.into_iter().map(|(function, _)| function).collect())
    }
}

impl Query for LinesOf {
    type Answer = Lines;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Lines> {
        let source = self.rows.trace(self.is_shifted)?;
        let summary = engine.get(&TraceSummaryOf(source.clone()), progress)?;
        let (experiment, _) = open_trace(&source, engine, progress)?;
        let counted = self.counted_time(engine, progress)?;
        let presences = engine.get(&PresencesOf(source, counted), progress)?;
        let rows = engine.get(&self.rows, progress)?;
        let table = summary.trace.rows();
        let process = |row: &TraceRowId| table.coordinates(RankId(row.0)).process;
        let revealed: FxHashSet<u32> = self.revealed.iter().map(process).collect();

        let mut idle = LeftOut::default();
        let mut is_drawn = vec![true; table.len()];
        let absences = summary.absences(&rows, &presences, experiment.origin.shared_work);
        for (row, absence) in rows.iter().zip(absences) {
            match absence {
                Some(Absence::Empty) if !self.revealed.contains(row) => idle.empty += 1,
                Some(Absence::NearlyIdle) if !revealed.contains(&process(row)) => {
                    idle.nearly_idle += 1;
                }
                _ => continue,
            }
            is_drawn[row.index()] = self.arrangement.show_idle;
        }

        let (keys, order) = self.keys(&*summary.trace, engine, progress)?;
        let lineup = Lineup::new(
            table,
            &rows,
            |row| is_drawn[row.index()],
            &self.arrangement,
            |blocks| match (self.arrangement.order_by, &keys[..]) {
                (_, []) => {}
                (RowOrder::Likeness, _) => by_likeness(blocks, &keys),
                (_, [values, ..]) => by_value(blocks, values),
            },
        );
        Ok(Lines {
            chosen: ChosenLines::new(&lineup, |row| summary.trace.rank_of(row)),
            lineup: Arc::new(lineup),
            idle,
            order,
        })
    }

    fn weight(lines: &Lines) -> usize {
        lines.lineup.heap_bytes() + lines.chosen.heap_bytes()
    }
}
