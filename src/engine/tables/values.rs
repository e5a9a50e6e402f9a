//! The table of own costs, in the order that is cheap for the run's files.

use super::block::{BLOCK_ROWS, block_of, number};
use crate::analysis::own_costs::OwnCosts;
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{Content, ContextId, MEASURES_AT_ONCE, MetricId, RankId};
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
    /// Scratch memory for a value of each context.
    column: Vec<f64>,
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
        column: Vec::new(),
        rows: Vec::new(),
    };
    while reader.cursor.outer < request.metrics.len() && !reader.is_full() {
        let done = reader.read_on(&request.metrics[reader.cursor.outer..])?;
        if done > 0 {
            reader.cursor = Cursor {
                outer: reader.cursor.outer + done,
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

impl<'a> Reader<'a> {
    fn is_full(&self) -> bool {
        self.rows.len() >= BLOCK_ROWS
    }

    /// `metrics` are those from the cursor's on. Gives how many of them are now read to their end.
    fn read_on(&mut self, metrics: &[String]) -> Result<usize> {
        let by_rank = self.leading_by_rank(metrics)?;
        if !by_rank.is_empty() {
            let count = by_rank.len();
            while let Some(&rank) = self.ranks.get(self.cursor.inner / count) {
                if self.is_full() {
                    return Ok(0);
                }
                self.add_metrics_of_rank(&by_rank, rank)?;
            }
            return Ok(count);
        }

        let Some(metric) = stored_metric(self.run, &metrics[0]) else {
            return Ok(1);
        };
        let costs = OwnCosts::new(&self.run.experiment, metric);
        if !self.run.has_series(metric) {
            self.add_sums(&costs)?;
            return Ok(1);
        }
        while self.cursor.inner < self.run.experiment.tree.count() {
            if self.is_full() {
                return Ok(0);
            }
            self.progress.check()?;
            self.add_context(&costs, ContextId::new(self.cursor.inner))?;
            self.cursor.inner += 1;
        }
        Ok(1)
    }

    /// From the cursor's metric on, while there is room. They are read in a row, while the rank's part of the file is
    /// in the processor's cache.
    fn add_metrics_of_rank(&mut self, metrics: &[OwnCosts<'_>], rank: RankId) -> Result<()> {
        let sparse = OwnCosts::of_sparse_rank(metrics, rank)?;
        for nth in self.cursor.inner % metrics.len()..metrics.len() {
            if self.is_full() {
                break;
            }
            self.progress.check()?;
            let metric = self.cursor.outer + nth;
            match &sparse {
                Some(rows) => {
                    let cells = rows.iter().map(|(context, own)| (*context, own[nth]));
                    self.add_cells(cells.filter(|&(_, own)| own != 0.0), metric, Some(rank));
                }
                None => self.add_rank(&metrics[nth], metric, Some(rank))?,
            }
            self.cursor.inner += 1;
        }
        Ok(())
    }

    /// The first few of the metrics, for as long as they are best read a rank at a time.
    fn leading_by_rank(&self, metrics: &[String]) -> Result<Vec<OwnCosts<'a>>> {
        let run = self.run;
        let mut leading = Vec::new();
        for name in metrics.iter().take(MEASURES_AT_ONCE) {
            let Some(metric) = stored_metric(run, name).filter(|&it| run.has_series(it)) else {
                break;
            };
            let costs = OwnCosts::new(&run.experiment, metric);
            if !costs.is_rank_major()? {
                break;
            }
            leading.push(costs);
        }
        Ok(leading)
    }

    /// Sums cannot be shared out, and leave the cost of chosen ranks unknown.
    fn add_sums(&mut self, costs: &OwnCosts<'_>) -> Result<()> {
        match (self.share.index, &self.run.chosen) {
            (0, None) => self.add_rank(costs, self.cursor.outer, None)?,
            (0, Some(_)) => self.rows.push(Row {
                context: ContextId::ROOT,
                rank: None,
                metric: self.cursor.outer as u32,
                own: f64::NAN,
            }),
            _ => {}
        }
        Ok(())
    }

    /// `metric` is the number that the table gives it.
    fn add_rank(
        &mut self,
        costs: &OwnCosts<'_>,
        metric: usize,
        rank: Option<RankId>,
    ) -> Result<()> {
        let cells = costs.of_rank(rank, &mut self.column, &self.progress.quiet())?;
        self.add_cells(cells.into_iter(), metric, rank);
        Ok(())
    }

    fn add_cells(
        &mut self,
        cells: impl Iterator<Item = (ContextId, f64)>,
        metric: usize,
        rank: Option<RankId>,
    ) {
        self.rows.extend(cells.map(|(context, own)| Row {
            context,
            rank,
            metric: metric as u32,
            own,
        }));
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
