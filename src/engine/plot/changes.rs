//! The functions whose cost changed most between two runs.

use std::sync::Arc;

use super::Plot;
use crate::engine::Engine;
use crate::error::Result;
use crate::figure::kinds::changes::ChangeChart;
use crate::figure::number::Style;
use crate::figure::{Figure, Look};
use crate::model::unit;
use crate::progress::Progress;
use crate::protocol::compare::{Changes, ChangesOf, RunPair};

pub const CHANGE_ROWS: usize = 10;

/// Of the run that the plot names, or else of the last.
pub(super) fn figure(
    plot: &Plot,
    _: &Look,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<dyn Figure>> {
    let mut against = RunPair::last_run(&plot.study, &plot.metric);
    against.run = plot.only_run.filter(|&run| run > 0).unwrap_or(against.run);
    let changes = engine.get(
        &ChangesOf {
            against,
            most: plot.top.unwrap_or(CHANGE_ROWS),
        },
        progress,
    )?;

    Ok(Arc::new(change_chart(&changes, changes.functions.len())))
}

/// With the first `count` functions.
pub fn change_chart(changes: &Changes, count: usize) -> ChangeChart {
    let others = Style::Typeset.counted(changes.changed - count, "other function");
    let per_process = if changes.is_per_process {
        " per process"
    } else {
        ""
    };
    let bounds = if changes.has_bounds {
        ", from bounds"
    } else {
        ""
    };
    ChangeChart {
        quantity: format!(
            "{}{per_process}, {}{bounds}",
            unit::split_suffix(changes.metric.title()).0,
            changes.scope.name()
        ),
        unit: changes.metric.unit.clone(),
        runs: changes.runs.clone(),
        total: changes.total,
        functions: changes.functions[..count]
            .iter()
            .map(|(label, change)| (label.short_name.clone(), *change))
            .collect(),
        rest: changes.rest(count).map(|rest| (others, rest)),
    }
}
