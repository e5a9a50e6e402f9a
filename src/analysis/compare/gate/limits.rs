//! How much a cost may grow before the gate fails.

use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::{Metric, unit};

/// Where the user gives no least change, a function must grow by this share of the baseline's total.
pub const LEAST_SHARE: f64 = 0.002;

/// A cost fails only above both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Of the cost in the baseline.
    pub fraction: f64,
    pub amount: Option<LeastChange>,
    /// Where the user has not said it, growth fails.
    pub better: Option<Better>,
}

// Its numbers are never NaN, which parsing refuses.
impl Eq for Limits {}

impl Hash for Limits {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.fraction.to_bits().hash(hasher);
        self.better.hash(hasher);
    }
}

/// Which way a metric is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
pub enum Better {
    /// As for a cost: growth is a regression
    Lower,
    /// As for a rate: a fall is a regression
    Higher,
}

/// A number, perhaps with a unit of its own: `0.1s`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LeastChange {
    number: f64,
    unit: String,
}

impl FromStr for LeastChange {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let (number, unit) = text
            .trim()
            .split_at(text.trim().trim_end_matches(char::is_alphabetic).len());
        let number = number
            .trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && *number >= 0.0);
        let number =
            number.ok_or("expected an amount of at least 0, such as 0.1s, 20ms, 1MB or 5e9")?;
        Ok(Self {
            number,
            unit: unit.to_owned(),
        })
    }
}

impl LeastChange {
    pub fn in_unit_of(&self, metric: &Metric) -> Result<f64> {
        let factor = if self.unit.is_empty() {
            Some(1.0)
        } else {
            unit::conversion(&self.unit, &metric.unit)
        };
        factor.map(|factor| self.number * factor).ok_or_else(|| {
            Error::new(format!(
                "the metric {} is not measured in {}",
                metric.name, self.unit
            ))
            .advise("Give the least change as a plain number, in the metric's own unit.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_is_in_the_metrics_unit_unless_it_has_its_own() {
        let metric = Metric {
            name: "CPUTIME (usec)".into(),
            unit: "usec".into(),
            ..Metric::default()
        };
        let amount = |text: &str| {
            text.parse::<LeastChange>()
                .ok()
                .and_then(|amount| amount.in_unit_of(&metric).ok())
        };
        assert_eq!(
            ["2s", "1.5e3", "20 ms"].map(|text| amount(text).map(f64::round)),
            [Some(2e6), Some(1500.0), Some(2e4)]
        );
        assert_eq!(["1MB", "-1", "inf", "s", "5%"].map(amount), [None; 5]);
    }
}
