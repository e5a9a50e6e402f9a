//! Holds two runs' costs against the limits, and against their noise.

use super::costs::Costs;
use super::limits::{Better, LEAST_SHARE, Limits};
use super::verdict::{Excess, Outcome};
use crate::analysis::compare::changes::Change;
use crate::analysis::noise::{
    LEAST_REPETITIONS, RISK_OF_FUNCTIONS, RISK_OF_TOTAL, Samples, divide_risk,
};
use crate::error::Result;
use crate::model::{Kind, Metric, Site, Symbols};
use crate::order::OrderBy;

pub struct Ruling {
    pub outcome: Outcome,
    /// These changed by more than the limits, but not beyond their noise.
    pub within_noise: Vec<Excess>,
}

/// `count` is how many such rulings the verdict rests on. They share the risk of a false alarm.
pub fn judge(costs: Costs, limits: &Limits, metric: &Metric, count: usize) -> Result<Ruling> {
    let amount = limits
        .amount
        .as_ref()
        .map(|amount| amount.in_unit_of(metric));
    let search = Search {
        costs: &costs,
        fraction: limits.fraction,
        amount: amount.transpose()?,
        share_of_risk: 1.0 / count as f64,
    };
    let worse = match limits.better {
        Some(Better::Higher) => search.excesses(Change::fell_by),
        Some(Better::Lower) | None => search.excesses(Change::grew_by),
    };
    let mut fallen = Vec::new();
    if costs.is_ratio && limits.better.is_none() {
        fallen = search.excesses(Change::fell_by).counting;
    }
    let outcome = if !worse.counting.is_empty() {
        Outcome::Failed(worse.counting)
    } else if let Some(missing) = costs.missing_work {
        Outcome::WorkMissing(missing)
    } else if !fallen.is_empty() {
        Outcome::RatioFell(fallen)
    } else {
        Outcome::Passed
    };
    Ok(Ruling {
        outcome,
        within_noise: worse.within_noise,
    })
}

struct Search<'a> {
    costs: &'a Costs,
    fraction: f64,
    amount: Option<f64>,
    share_of_risk: f64,
}

/// In each list the total comes first, then the largest change.
#[derive(Default)]
struct Excesses {
    counting: Vec<Excess>,
    within_noise: Vec<Excess>,
}

impl Search<'_> {
    fn excesses(&self, exceeds: fn(Change, f64, f64) -> bool) -> Excesses {
        let costs = self.costs;
        let mut found = Excesses::default();
        if exceeds(costs.total, self.fraction, self.amount.unwrap_or(0.0)) {
            let total = Excess {
                stored_name: Site::default().name(&Symbols::default()).into_owned(),
                short_name: "Total".to_owned(),
                kind: Kind::Root,
                change: costs.total,
                noise: None,
            };
            found.add(
                total,
                &costs.total_samples,
                RISK_OF_TOTAL * self.share_of_risk,
            );
        }

        let all_samples = costs.functions.iter().map(|function| &function.samples);
        let risks = divide_risk(RISK_OF_FUNCTIONS * self.share_of_risk, all_samples);
        let least = self
            .amount
            .unwrap_or(LEAST_SHARE * costs.total.before().abs());
        let mut functions: Vec<_> = costs.functions.iter().zip(risks).collect();
        functions.retain(|(function, _)| {
            // The ratio of a function that hardly runs is noise, however large it is.
            let is_negligible = self.amount.is_none() && function.weight <= LEAST_SHARE;
            !is_negligible && exceeds(function.change, self.fraction, least)
        });
        let size = |change: Change| change.difference().abs();
        functions.order_by(|(a, _), (b, _)| size(b.change).total_cmp(&size(a.change)));
        for (function, risk) in functions {
            let excess = Excess {
                stored_name: costs.table.name(function.row).into_owned(),
                short_name: costs.table.name_in_list(function.row),
                kind: costs.table.site(function.row).0.site.kind,
                change: function.change,
                noise: None,
            };
            found.add(excess, &function.samples, risk);
        }
        found
    }
}

impl Excesses {
    fn add(&mut self, mut excess: Excess, samples: &Samples, risk: f64) {
        excess.noise = samples.noise(excess.change.values(), risk);
        let is_distinct = excess.noise.is_some_and(|noise| noise.is_distinct);
        if is_distinct || samples.least_count() < LEAST_REPETITIONS {
            self.counting.push(excess);
        } else {
            self.within_noise.push(excess);
        }
    }
}
