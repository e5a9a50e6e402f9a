//! What a formula would give, before it is added.

use serde::{Deserialize, Serialize};

use super::rows::Label;
use super::study::Study;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::table::Cell;

/// The formula's values for the whole program, and for the functions where its exclusive value is largest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FormulaPreview {
    /// Without the formula.
    pub study: Study,
    pub formula: Formula,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreviewRow {
    pub label: Label,
    pub inclusive: Cell,
    pub exclusive: Cell,
}
