//! The functions whose cost changed most between two runs.

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, RowCount, Use};
use crate::figure::kinds::changes::ChangeChart;
use crate::figure::number::Style;
use crate::model::unit;
use crate::protocol::compare::Changes;

pub const CHANGE_ROWS: usize = RowCount::USUAL;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct ChangesPlot {
    #[command(flatten)]
    pub rows: RowCount,
}

impl Kind for ChangesPlot {
    const USES: &'static [Use] = &[Use::Metric, Use::Filters, Use::PerProcess];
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
        noise: match &changes.noise {
            Some(noise) => noise.functions[..count].to_vec(),
            None => Vec::new(),
        },
        rest: changes.rest(count).map(|rest| (others, rest)),
    }
}
