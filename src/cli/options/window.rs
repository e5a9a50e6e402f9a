//! The options that say what the window shows: those of the commands, and a few for what only it has.

use crate::analysis::compare::gate::Better;
use crate::analysis::ranks::groups::Grouping;
use crate::analysis::ranks::machine::Level;
use crate::figure::kinds::distribution::ValueAxis;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use super::StudyOptions;
use super::row::RowOptions;
use super::scaling::ScalingOptions;
use super::view::ViewOptions;
use super::what_if::WhatIfOptions;
use crate::analysis::timeline::arrangement::Arrangement;
use crate::analysis::timeline::overlay::Layer;
use crate::error::Result;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::model::Scope;
use crate::protocol::outlook::Size;
use crate::protocol::plot::PlotKind;
use crate::protocol::row_path::RowPath;
use crate::protocol::rows::Target;
use crate::protocol::study::TimeRange;
use crate::view::{SortChoice, Tab, ViewDescription};

/// The kinds that the pane beside a tree can show.
pub const RANK_PLOTS: [&str; 8] = [
    "ranks",
    "sorted",
    "histogram",
    "map",
    "machine",
    "kinds",
    "iterations",
    "scaling",
];

/// An option here has its counterpart in `view_options::saved_view`.
#[derive(Args)]
#[command(next_help_heading = "Window")]
pub struct WindowOptions {
    /// The tab to open on [default: that of --view]
    #[arg(long)]
    tab: Option<Tab>,
    /// What of the first metric sorts
    #[arg(long, value_name = "BY")]
    sort: Option<SortChoice>,
    /// Show all statistics over ranks
    #[arg(long)]
    stats: bool,
    /// Compare runs of different sizes as they are given, and not as a scaling study
    #[arg(long)]
    no_scaling: bool,
    /// Which way the first metric is better, for the colours of its changes [default: lower]
    #[arg(long, value_name = "WAY")]
    better: Option<Better>,
    /// Make this row the top one; named as for --row
    #[arg(long, value_name = "PATH")]
    zoom: Option<RowPath>,
    /// Search for this text
    #[arg(long, value_name = "TEXT")]
    highlight: Option<String>,
    /// What the pane beside the tree shows
    #[arg(long, value_name = "KIND", value_parser = rank_plot())]
    plot: Option<PlotKind>,
    /// Combine the threads of each process or node in that plot
    #[arg(long, value_name = "BY")]
    group: Option<Grouping>,
    /// What the lanes of a map are
    #[arg(long, value_name = "LANES")]
    map: Option<MapLayout>,
    /// What the axis of values spans in that plot [default: zero]
    #[arg(long, value_name = "SPAN")]
    y_axis: Option<ValueAxis>,
    /// The last level that the machine's tree shows
    #[arg(long, value_name = "LEVEL")]
    down_to: Option<Level>,
    /// List the machine's parts by number, and not the highest first
    #[arg(long)]
    in_order: bool,
    /// A logarithmic scale in that plot, or in the tab `communication`
    #[arg(long)]
    log: bool,
    /// Invert the flame graph
    #[arg(long)]
    inverted: bool,
    /// Which communication the matrix shows
    #[arg(long, value_name = "KIND")]
    traffic: Option<TrafficKind>,
    /// What its colour shows
    #[arg(long)]
    amount: Option<Amount>,
    /// Show the histogram of sizes in place of the matrix
    #[arg(long)]
    sizes: bool,
    /// Zoom the timeline to these seconds. Unlike --time, it changes no value
    #[arg(long, value_name = "FROM..TO")]
    span: Option<TimeRange>,
    /// Add a track for this counter to the timeline; repeatable
    #[arg(long = "counter", value_name = "NAME")]
    counters: Vec<String>,
    /// Leave these out of the timeline
    #[arg(long, value_name = "MARKS", value_delimiter = ',')]
    without: Vec<Layer>,
    /// Draw the critical path in the timeline
    #[arg(long)]
    critical_path: bool,
    #[command(flatten)]
    arrangement: Arrangement,
    #[command(flatten)]
    what_if: WhatIfOptions,
    /// Show a folder of runs as a history
    #[arg(long)]
    history: bool,
    /// In a folder of runs, predict the cost at this value of the axis
    #[arg(long, value_name = "X", overrides_with = "predict")]
    predict: Option<Size>,
    #[command(flatten)]
    view: ViewOptions,
    #[command(flatten)]
    row: RowOptions,
    #[command(flatten)]
    scaling: ScalingOptions,
    #[command(flatten)]
    study: StudyOptions,
}

fn rank_plot() -> impl TypedValueParser<Value = PlotKind> {
    PossibleValuesParser::new(RANK_PLOTS).try_map(|name| PlotKind::from_str(&name, false))
}

impl WindowOptions {
    pub fn description(&self, paths: &[PathBuf]) -> Result<ViewDescription> {
        let mut study = self.study.study(paths)?;
        self.scaling.apply(&mut study)?;
        let target = self.row.target();
        Ok(ViewDescription {
            host: None,
            study,
            forbids_scaling: self.no_scaling,
            is_higher_better: self.better == Some(Better::Higher),
            metrics: self.study.metrics.clone(),
            tab: self.tab,
            view: self.view.given_kind()?,
            sort: self.sort,
            is_exclusive: self.row.scope() == Scope::Exclusive,
            shows_statistics: self.stats,
            selected: if target == Target::Root {
                None
            } else {
                Some(target)
            },
            zoom: self.zoom.clone(),
            search: self.highlight.clone().unwrap_or_default(),
            plot: self.plot,
            grouping: self.group,
            map: self.map,
            y_axis: self.y_axis,
            down_to: self.down_to,
            is_machine_in_order: self.in_order,
            log: self.log,
            is_flame_inverted: self.inverted,
            traffic: self.traffic,
            amount: self.amount,
            shows_sizes: self.sizes,
            span: self.span,
            hidden_layers: self.without.clone(),
            counters: self.counters.clone(),
            shows_critical_path: self.critical_path,
            arrangement: self.arrangement.clone(),
            what_if: self.what_if.what_if(),
            shows_history: self.history,
            predict: self.predict,
            note: String::new(),
            window: None,
        })
    }
}
