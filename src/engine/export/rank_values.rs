//! One row's value on every rank of a study's first run, and what those ranks are called.

use std::collections::BTreeSet;
use std::path::Path;

use crate::analysis::metrics::SharedMetric;
use crate::analysis::run::PeerSet;
use crate::analysis::table::{RowId, Runs};
use crate::engine::study::{ResolvedStudy, TableOf};
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::model::{MetricId, Scope};
use crate::progress::Progress;
use crate::protocol::blocks::Naming;
use crate::protocol::rank_values::{
    PeerCounts, PeerCountsOf, RankNames, RankNamesOf, RankValues, RankValuesOf,
};
use crate::protocol::rows::{FindRow, Label};

impl Query for RankValuesOf {
    type Answer = RankValues;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankValues> {
        let Some(first_metric) = self.metrics.first() else {
            return Err(Error::new("no metric is chosen"));
        };
        let (view, key) = *engine.get(&FindRow(self.study.clone(), self.row.clone()), progress)?;
        let table = engine.get(&TableOf(self.study.clone(), view), progress)?;
        let run = &table.runs()[0];
        let row = table.locate(key)?.unwrap_or(RowId::ROOT);
        let scope = if row == RowId::ROOT {
            Scope::Inclusive
        } else {
            self.scope
        };

        let mut values = Vec::new();
        let mut holders = BTreeSet::new();
        for metric in &self.metrics {
            let Some(series) = table.series(row, 0, metric, scope, progress)? else {
                let path = &self.study.runs[0].path;
                return Err(lacks_series(path, metric, &table.prepared));
            };
            values.push(series);
            if let Some(own) = table.prepared.metrics.named(metric)?.runs[0] {
                holders.extend(run.ranks_that_hold(own.id, progress)?);
            }
        }

        let own = table.prepared.metrics.named(first_metric)?.runs[0];
        let classes = run.rank_classes(own.map_or(MetricId::MAIN, |own| own.id), progress)?;
        let peers = table.peers(&[row], 0, first_metric, scope, progress)?;
        Ok(RankValues {
            short_name: Label::of(&table, row).short_name,
            scope,
            values,
            holders: Vec::from_iter(holders),
            counted: classes.ranks(peers.unwrap_or_default()),
        })
    }
}

fn lacks_series(path: &Path, metric: &str, runs: &Runs) -> Error {
    let has_series = |shared: &&SharedMetric| {
        shared.metric.has_values()
            && shared.runs[0].is_some_and(|own| runs.runs[0].has_series(own.id))
    };
    let advice = match runs.metrics.0.iter().find(has_series) {
        Some(other) => format!(
            "Try --metric {}, or `rankscope tree --stats`.",
            other.metric.name
        ),
        None => "`rankscope tree --stats` shows what is known of the spread over ranks.".to_owned(),
    };
    Error::in_file(path, format!("{metric} has no per-rank values")).advise(advice)
}

impl Query for RankNamesOf {
    type Answer = RankNames;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankNames> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let table = &runs.runs[0].experiment.ranks;
        let mut names = RankNames {
            axis: table.axis().title().to_owned(),
            node_count: table.node_names().len(),
            ..RankNames::default()
        };
        for &rank in &self.ranks {
            if rank.index() >= table.len() {
                return Err(Error::new(format!("the run has no rank {}", rank.0)));
            }
            let label = match self.naming {
                Naming::Stored => table.label(rank),
                Naming::Short => table.short_label(rank),
            };
            let coordinates = table.coordinates(rank);
            names.labels.push(&label);
            names.processes.push(coordinates.process);
            names.threads.push(coordinates.thread);
            names.nodes.push(table.node_name(rank).unwrap_or_default());
        }
        Ok(names)
    }
}

impl Query for PeerCountsOf {
    type Answer = Option<PeerCounts>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<PeerCounts>> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let run = &runs.runs[0];
        let own = runs.metrics.named(&self.metric)?.runs[0];
        let Some(own) = own.filter(|own| run.has_series(own.id)) else {
            return Ok(None);
        };
        let classes = run.rank_classes(own.id, progress)?;
        let mut counts = PeerCounts {
            usual: classes.ranks(classes.usual()).len(),
            masters: None,
            streams: None,
        };
        let masters = classes.ranks(PeerSet::MASTERS).len();
        if masters > 0 && counts.usual > masters {
            counts.masters = Some(masters);
        }
        let streams = classes.ranks(PeerSet::STREAMS).len();
        if streams > 0 && classes.usual() != PeerSet::STREAMS {
            counts.streams = Some(streams);
        }
        Ok(Some(counts))
    }
}
