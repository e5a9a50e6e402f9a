//! A view in terms that outlast the session: names, paths and seconds in place of keys and ticks.

use super::tab::Tab;
use super::window_part::WindowPart;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::ranks::machine::Level;
use crate::analysis::timeline::arrangement::Arrangement;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::view::ViewKind;
use crate::figure::kinds::distribution::ValueAxis;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::protocol::Study;
use crate::protocol::outlook::Size;
use crate::protocol::plot::PlotKind;
use crate::protocol::row_path::RowPath;
use crate::protocol::rows::Target;
use crate::protocol::study::TimeRange;
use crate::protocol::what_if::WhatIf;
use crate::remote::Host;

/// Every field but `window` has an option on the command line. What is `None`, empty or false leaves the choice to
/// `window`, or else to the defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewDescription {
    pub host: Option<Host>,
    pub study: Study,
    /// Runs of different sizes stay a comparison, in the order given.
    pub forbids_scaling: bool,
    /// Of the metric that sorts.
    pub is_higher_better: bool,
    /// As the user may type them. The first sorts, and the others get columns.
    pub metrics: Vec<String>,
    pub tab: Option<Tab>,
    pub view: Option<ViewKind>,
    pub sort: Option<SortChoice>,
    pub is_exclusive: bool,
    pub shows_statistics: bool,
    pub selected: Option<Target>,
    pub zoom: Option<RowPath>,
    pub search: String,
    pub plot: Option<PlotKind>,
    pub grouping: Option<Grouping>,
    pub map: Option<MapLayout>,
    pub y_axis: Option<ValueAxis>,
    /// Of the machine's tree.
    pub down_to: Option<Level>,
    pub is_machine_in_order: bool,
    /// Of the matrix in the Communication tab, and otherwise of the rank plot.
    pub log: bool,
    pub is_flame_inverted: bool,
    pub traffic: Option<TrafficKind>,
    pub amount: Option<Amount>,
    pub shows_sizes: bool,
    /// The stretch of time that the timeline is zoomed to.
    pub span: Option<TimeRange>,
    pub hidden_layers: Vec<Layer>,
    pub counters: Vec<String>,
    pub shows_critical_path: bool,
    pub arrangement: Arrangement,
    /// Its code is named, and has no keys of rows.
    pub what_if: WhatIf,
    /// Both are of the Runs tab.
    pub shows_history: bool,
    pub predict: Option<Size>,
    pub note: String,
    /// `None` unless a window has shown the view.
    pub window: Option<WindowPart>,
}

impl ViewDescription {
    /// Whether it says only which run to look at, and nothing of what to show of it.
    pub fn leaves_first_screen_open(&self) -> bool {
        let bare = Self {
            host: self.host.clone(),
            study: self.study.clone(),
            note: self.note.clone(),
            ..Self::default()
        };
        self.study.runs.len() == 1 && *self == bare
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum SortChoice {
    Inclusive,
    Exclusive,
    /// The maximum minus the mean over ranks
    Lost,
    Name,
}
