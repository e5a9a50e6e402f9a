//! The table of own costs, a metric at a time, in the order that is cheap for the run's files.

use super::block::{BLOCK_ROWS, block_of, number};
use crate::analysis::own_costs::OwnCosts;
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Content, ContextId, MetricId, RankId};
use crate::progress::Progress;
use crate::protocol::tables::{Cursor, Share, TableBlock, TableBlockOf, TableColumn};

struct Row {
    context: ContextId,
    rank: Option<RankId>,
    metric: u32,
    own: f64,
}

struct Reader<'a> {
    run: &'a Run,
    share: Share,
    ranks: &'a [RankId],
    progress: &'a Progress,
    cursor: Cursor,
    rows: Vec<Row>,
}

pub fn block(
    request: &TableBlockOf,
    run: &Run,
    share: Share,
    progress: &Progress,
) -> Result<TableBlock> {
    let chosen = run.chosen_ranks();
    let mut reader = Reader {
        run,
        share,
        ranks: share.of(&chosen),
        progress,
        cursor: request.cursor.clone(),
        rows: Vec::new(),
    };
    while let Some(name) = request.metrics.get(reader.cursor.outer)
        && !reader.is_full()
    {
        let is_done = match stored_metric(run, name) {
            Some(metric) => reader.read_on(metric)?,
            None => true,
        };
        if is_done {
            reader.cursor = Cursor {
                outer: reader.cursor.outer + 1,
                ..Cursor::default()
            };
        }
    }
    let Reader { cursor, rows, .. } = reader;
    let divisor = match run.processes() {
        Some(processes) if run.per_process => processes as f64,
        _ => 1.0,
    };
    let own = |row: &Row| {
        if row.own.is_nan() {
            None
        } else {
            Some(row.own / divisor)
        }
    };
    let columns = vec![
        TableColumn::integers(
            "context",
            rows.iter().map(|row| number(row.context.index())),
        ),
        TableColumn::integers("rank", rows.iter().map(|row| number(row.rank?.index()))),
        TableColumn::integers("metric", rows.iter().map(|row| Some(row.metric.into()))),
        TableColumn::numbers("own", rows.iter().map(own)),
    ];
    let next = if cursor.outer < request.metrics.len() {
        Some(cursor)
    } else {
        None
    };
    Ok(block_of(request, columns, next))
}

/// `None` for a metric that is zero everywhere.
pub fn stored_metric(run: &Run, name: &str) -> Option<MetricId> {
    let metric = run.experiment.metric_named(name)?;
    match run.experiment.metric(metric).content {
        Content::Stored => Some(metric),
        _ => None,
    }
}

impl Reader<'_> {
    fn is_full(&self) -> bool {
        self.rows.len() >= BLOCK_ROWS
    }

    /// True once the metric is read to its end.
    fn read_on(&mut self, metric: MetricId) -> Result<bool> {
        let mut costs = OwnCosts::new(&self.run.experiment, metric);
        if !self.run.has_series(metric) {
            // Sums cannot be shared out, and leave the cost of chosen ranks unknown.
            match (self.share.index, &self.run.chosen) {
                (0, None) => self.add_rank(&mut costs, None)?,
                (0, Some(_)) => self.rows.push(Row {
                    context: ContextId::ROOT,
                    rank: None,
                    metric: self.cursor.outer as u32,
                    own: f64::NAN,
                }),
                _ => {}
            }
            return Ok(true);
        }
        let is_rank_major = costs.is_rank_major()?;
        let steps = if is_rank_major {
            self.ranks.len()
        } else {
            self.run.experiment.tree.count()
        };
        while self.cursor.inner < steps && !self.is_full() {
            self.progress.check()?;
            if is_rank_major {
                self.add_rank(&mut costs, Some(self.ranks[self.cursor.inner]))?;
            } else {
                self.add_context(&costs, ContextId::new(self.cursor.inner))?;
            }
            self.cursor.inner += 1;
        }
        Ok(self.cursor.inner >= steps)
    }

    fn add_rank(&mut self, costs: &mut OwnCosts<'_>, rank: Option<RankId>) -> Result<()> {
        let metric = self.cursor.outer as u32;
        let cells = costs.of_rank(rank, &self.progress.quiet())?;
        self.rows
            .extend(cells.into_iter().map(|(context, own)| Row {
                context,
                rank,
                metric,
                own,
            }));
        Ok(())
    }

    fn add_context(&mut self, costs: &OwnCosts<'_>, context: ContextId) -> Result<()> {
        let metric = self.cursor.outer as u32;
        let series = costs.of_context(context, &self.progress.quiet())?;
        for &rank in self.ranks {
            let own = series[rank.index()];
            if own != 0.0 {
                self.rows.push(Row {
                    context,
                    rank: Some(rank),
                    metric,
                    own,
                });
            }
        }
        Ok(())
    }
}
