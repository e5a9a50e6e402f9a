//! The regression gate. It never passes what it has not judged, and never fails on a change too small to matter.
//!
//! `costs` reads two runs and refuses those that are unfit, `repetitions` makes one set of costs of many
//! measurements, and `judge` holds costs against the `limits`.

pub mod costs;
mod limits;
pub mod repetitions;
mod verdict;

use self::costs::Costs;
pub use self::limits::{Better, LEAST_SHARE, LeastChange, Limits};
pub use self::verdict::{Basis, Excess, Judgement, Outcome, Verdict};
use super::changes::Change;
use crate::error::Result;
use crate::model::{Kind, Metric, Site, Symbols};

pub fn judge(costs: Costs, limits: &Limits, metric: &Metric) -> Result<Outcome> {
    let amount = limits
        .amount
        .as_ref()
        .map(|amount| amount.in_unit_of(metric))
        .transpose()?;
    let worse = match limits.better {
        Some(Better::Higher) => excesses(&costs, limits.fraction, amount, Change::fell_by),
        Some(Better::Lower) | None => excesses(&costs, limits.fraction, amount, Change::grew_by),
    };
    if !worse.is_empty() {
        return Ok(Outcome::Failed(worse));
    }
    if let Some(missing) = costs.missing_work {
        return Ok(Outcome::WorkMissing(missing));
    }
    if !costs.is_ratio || limits.better.is_some() {
        return Ok(Outcome::Passed);
    }
    let fallen = excesses(&costs, limits.fraction, amount, Change::fell_by);
    Ok(if fallen.is_empty() {
        Outcome::Passed
    } else {
        Outcome::RatioFell(fallen)
    })
}

fn excesses(
    costs: &Costs,
    fraction: f64,
    amount: Option<f64>,
    exceeds: fn(Change, f64, f64) -> bool,
) -> Vec<Excess> {
    let least = amount.unwrap_or(LEAST_SHARE * costs.total.before().abs());
    let mut excesses = Vec::new();
    for function in &costs.functions {
        // The ratio of a function that hardly runs is noise, however large it is.
        let is_negligible = amount.is_none() && function.weight <= LEAST_SHARE;
        if !is_negligible && exceeds(function.change, fraction, least) {
            excesses.push(Excess {
                stored_name: function.table.name(function.row).into_owned(),
                short_name: function.table.name_in_list(function.row),
                kind: function.table.site(function.row).0.site.kind,
                change: function.change,
            });
        }
    }
    excesses.sort_by(|a, b| {
        b.change
            .difference()
            .abs()
            .total_cmp(&a.change.difference().abs())
    });
    if exceeds(costs.total, fraction, amount.unwrap_or(0.0)) {
        let stored_name = Site::default().name(&Symbols::default()).into_owned();
        let total = Excess {
            stored_name,
            short_name: "Total".to_owned(),
            kind: Kind::Root,
            change: costs.total,
        };
        excesses.insert(0, total);
    }
    excesses
}
