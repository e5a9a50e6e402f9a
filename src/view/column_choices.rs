//! The user's choice of columns, in terms that fit any study. The settings and saved views store it as it is.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::analysis::statistics::Statistic;
use crate::analysis::table::Quantity;
use crate::model::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnPart {
    Inclusive,
    Exclusive,
    Min,
    Mean,
    Max,
    Deviation,
    Imbalance,
    Lost,
    Slowest,
    Spread,
}

impl ColumnPart {
    pub const STATISTICS: [Self; 8] = [
        Self::Min,
        Self::Mean,
        Self::Max,
        Self::Deviation,
        Self::Imbalance,
        Self::Lost,
        Self::Slowest,
        Self::Spread,
    ];

    pub fn of_scope(scope: Scope) -> Self {
        match scope {
            Scope::Inclusive => Self::Inclusive,
            Scope::Exclusive => Self::Exclusive,
        }
    }

    /// `None` for a statistic, which follows the scope that sorts.
    pub fn scope(self) -> Option<Scope> {
        match self {
            Self::Inclusive => Some(Scope::Inclusive),
            Self::Exclusive => Some(Scope::Exclusive),
            _ => None,
        }
    }

    pub fn quantity(self, run: usize) -> Quantity {
        match self {
            Self::Inclusive | Self::Exclusive => Quantity::Value(run),
            Self::Min => Quantity::Statistic(run, Statistic::Min),
            Self::Mean => Quantity::Statistic(run, Statistic::Mean),
            Self::Max => Quantity::Statistic(run, Statistic::Max),
            Self::Deviation => Quantity::Statistic(run, Statistic::Deviation),
            Self::Imbalance => Quantity::Statistic(run, Statistic::Imbalance),
            Self::Lost => Quantity::Statistic(run, Statistic::Lost),
            Self::Slowest => Quantity::Slowest(run),
            Self::Spread => Quantity::Spread(run),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnChoice {
    /// `None` follows the metric chooser.
    pub metric: Option<String>,
    pub part: ColumnPart,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ColumnChoices {
    /// From left to right. Those of metrics that a run lacks are skipped.
    pub single: Vec<ColumnChoice>,
    pub compared: Vec<ColumnChoice>,
    /// The metrics that the user does not want shown beside the ones that they explain.
    pub declined: BTreeSet<String>,
}

impl Default for ColumnChoices {
    fn default() -> Self {
        let parts = [
            ColumnPart::Inclusive,
            ColumnPart::Exclusive,
            ColumnPart::Lost,
            ColumnPart::Spread,
        ];
        let choices = parts.map(|part| ColumnChoice { metric: None, part });
        Self {
            single: choices.to_vec(),
            compared: choices[..2].to_vec(),
            declined: BTreeSet::new(),
        }
    }
}
