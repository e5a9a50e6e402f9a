//! What all kinds of plot have in common.

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde::{Deserialize, Serialize};

use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::model::Scope;
use crate::protocol::rows::Target;
use crate::protocol::study::Study;

/// The numbers that a plot is made from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plotted {
    pub study: Study,
    /// The view that `row` belongs to.
    pub view: ViewKind,
    pub row: RowKey,
    /// In place of `row`, for a plot of many runs. There, an empty `metric` is the main one.
    pub named_row: Option<Target>,
    pub metric: String,
    pub scope: Scope,
    /// The position of the one run of a comparison to draw.
    pub only_run: Option<usize>,
}

impl Plotted {
    pub fn whole_program(study: &Study, metric: &str) -> Self {
        Self {
            study: study.clone(),
            metric: metric.to_owned(),
            ..Self::default()
        }
    }
}

/// A kind of plot. Its fields are its options on the command line: clap parses them, and serde writes those that
/// differ from `Default` back under the same names. Kinds share an option by flattening one struct.
pub trait Kind: Args + Default + Serialize {
    /// The choices common to all plots that change this kind. A user who makes another is warned.
    const USES: &'static [Use];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Each source stands for all the chosen runs at its path, and the study as such is never opened.
    ManyRuns,
    /// With the formulas and pairs that it may be made from, and the region that it is restricted to.
    Metric,
    /// The messages and accesses of a trace, and the region that they are restricted to.
    Traffic,
    Row,
    /// Inclusive or exclusive.
    Scope,
    Filters,
    /// Which threads count as ranks.
    Counting,
    PerProcess,
    /// The kind of scaling, and the numbers of workers.
    Scaling,
    ZoomAcross,
    ZoomUp,
    /// A logarithmic scale moves its marks.
    LogAxis,
    /// A logarithmic scale only colours them.
    LogColours,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
pub struct RowCount {
    /// So many rows, in a figure made of rows
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=200))]
    pub top: Option<usize>,
}

impl RowCount {
    pub const USUAL: usize = 10;

    pub fn get(&self) -> usize {
        self.top.unwrap_or(Self::USUAL)
    }
}
