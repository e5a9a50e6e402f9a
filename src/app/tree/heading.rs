//! The words above a column.

use crate::analysis::metrics::SharedMetric;
use crate::analysis::statistics::Statistic;
use crate::analysis::table::{Column, Quantity, Scaling};
use crate::app::frame::run_letter;
use crate::app::session::Session;
use crate::app::widgets::capitalised;
use crate::model::{Scope, unit};

pub fn is_statistic(quantity: Quantity) -> bool {
    matches!(
        quantity,
        Quantity::Statistic(..) | Quantity::Slowest(_) | Quantity::Spread(_)
    )
}

/// The upper line, which neighbours share, without its unit.
pub fn group(session: &Session, column: &Column, has_other_metrics: bool) -> String {
    let title = session
        .shared_metric(&column.metric)
        .map_or(&*column.metric, |shared| shared.metric.title());
    let title = unit::split_suffix(title).0;
    let scope = column.scope.name();
    let per_process = if session.study().per_process {
        " per process"
    } else {
        ""
    };
    match column.quantity {
        Quantity::Loss => {
            let (fewest, most) = session
                .summary()
                .scaling
                .as_ref()
                .map_or((0, 0), Scaling::extremes);
            format!(
                "Scaling loss, {} to {}",
                run_letter(fewest),
                run_letter(most)
            )
        }
        quantity if is_statistic(quantity) && has_other_metrics => {
            format!("{title} over ranks, {scope}")
        }
        quantity if is_statistic(quantity) => format!("{} over ranks", capitalised(scope)),
        _ if session.is_comparison() && !session.is_side_by_side() => {
            format!("{title}{per_process}, {scope}")
        }
        _ => format!("{title}{per_process}"),
    }
}

/// The lower line.
pub fn title(session: &Session, column: &Column) -> String {
    let is_merged = session.is_comparison() && !session.is_side_by_side();
    let shared = session.shared_metric(&column.metric);
    match column.quantity {
        Quantity::Value(_) if shared.is_some_and(SharedMetric::is_same_in_all_runs) => {
            "All runs".to_owned()
        }
        Quantity::Value(run) if is_merged => run_letter(run),
        Quantity::Value(_) | Quantity::Loss => capitalised(column.scope.name()),
        Quantity::Change(run) => format!("{} − A", run_letter(run)),
        Quantity::Scatter(_) => "σ".to_owned(),
        Quantity::Margin(_) => "±".to_owned(),
        Quantity::Ratio(run) => format!("{} / A", run_letter(run)),
        other => match other.run() {
            Some(run) if is_merged => format!("{} {}", name(other), run_letter(run)),
            _ => name(other).into(),
        },
    }
}

/// Of a statistic.
pub fn name(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Statistic(_, Statistic::Min) => "Min",
        Quantity::Statistic(_, Statistic::Mean) => "Mean",
        Quantity::Statistic(_, Statistic::Max) => "Max",
        Quantity::Statistic(_, Statistic::Deviation) => "Deviation",
        Quantity::Statistic(_, Statistic::Imbalance) => "Max / mean",
        Quantity::Statistic(_, Statistic::Lost) => "Lost",
        Quantity::Slowest(_) => "Slowest",
        _ => "Spread",
    }
}

pub fn meaning(quantity: Quantity, scope: Scope) -> &'static str {
    match quantity {
        Quantity::Value(_) if scope == Scope::Inclusive => "The row with everything that it calls.",
        Quantity::Value(_) => "The row's own code, without what it calls.",
        Quantity::Change(_) => "This run minus the baseline. It sorts by size, whatever the sign.",
        Quantity::Scatter(_) => {
            "The standard deviation over the repetitions that the run is the mean of."
        }
        Quantity::Margin(_) => {
            "The change's 95 % interval reaches this far to either side. A change within it is grey: it is not distinguishable from noise."
        }
        Quantity::Ratio(_) => "This run over the baseline.",
        Quantity::Loss => {
            "The cost beyond ideal scaling, as a share of the largest run. It can be negative."
        }
        Quantity::Statistic(_, Statistic::Min) => "The smallest value on any rank.",
        Quantity::Statistic(_, Statistic::Mean) => {
            "The mean over the ranks that count, zeros included."
        }
        Quantity::Statistic(_, Statistic::Max) => "The largest value on any rank.",
        Quantity::Statistic(_, Statistic::Deviation) => "The standard deviation over ranks.",
        Quantity::Statistic(_, Statistic::Imbalance) => {
            "The largest value over the mean: 1 is perfect balance."
        }
        Quantity::Statistic(_, Statistic::Lost) => "Max − mean: what perfect balance would save.",
        Quantity::Slowest(_) => "The rank with the largest value.",
        Quantity::Spread(_) => {
            "How many ranks lie where between zero and the largest. One peak at the right is balance."
        }
    }
}
