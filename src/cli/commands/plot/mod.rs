//! `rankscope plot`

#[cfg(feature = "gui")]
mod command;

mod setup;
#[cfg(all(test, feature = "gui"))]
mod tests;

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use crate::analysis::ranks::groups::Grouping;
use crate::analysis::view::ViewKind;
use crate::cli::options::StudyOptions;
use crate::cli::options::row::RowOptions;
use crate::cli::options::scaling::ScalingOptions;
use crate::cli::session::Session;
use crate::engine::plot::ranks::{Body, RankPlotOf};
use crate::engine::plot::timeline::TimelineOptions;
use crate::engine::plot::{Export, Plot, PlotKind};
use crate::error::{Error, Result};
use crate::figure::file::Format;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::protocol::rows::{Counterpart, FindRow};

#[cfg(feature = "gui")]
pub use command::{PlotWords, command_line};
pub use setup::Setup;

/// Draw a figure as SVG, PDF or PNG, or write its data as CSV
#[derive(Args)]
pub struct Arguments {
    /// What to draw
    kind: PlotKind,

    /// The experiments' folders or main files; the first is the baseline
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The file to write, ending in .svg, .pdf, .png or .csv; repeatable
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,

    #[command(flatten)]
    content: Content,

    #[command(flatten)]
    row: RowOptions,

    #[command(flatten)]
    timeline: TimelineOptions,

    #[command(flatten)]
    scaling: ScalingOptions,

    #[command(flatten)]
    setup: Setup,

    #[command(flatten)]
    study: StudyOptions,
}

/// An option here has its counterpart in `command::content_words`.
#[derive(Args)]
#[command(next_help_heading = "Content")]
struct Content {
    /// Combine the threads of each process or node (ranks, sorted, histogram, map)
    #[arg(long, value_name = "BY", default_value = "rank")]
    group: Grouping,

    /// So many equal bins, in place of round ones (histogram)
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    bins: Option<usize>,

    /// What the lanes are (map) [default: threads in a hybrid run, else rows]
    #[arg(long, value_name = "LANES")]
    map: Option<MapLayout>,

    /// So many rows, in a figure made of rows
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=200))]
    top: Option<usize>,

    /// Start at the functions that have the cost, with their callers below (flame)
    #[arg(long)]
    inverted: bool,

    /// Fade all but the names that contain this (flame)
    #[arg(long, value_name = "TEXT")]
    highlight: Option<String>,

    /// Which communication (matrix) [default: messages, unless there are only one-sided accesses]
    #[arg(long, value_name = "KIND")]
    traffic: Option<TrafficKind>,

    /// What the colour shows (matrix)
    #[arg(long, default_value = "bytes")]
    amount: Amount,

    /// Draw only the Nth PATH, counting from 0; rank plots keep the scale of all
    #[arg(long, value_name = "N")]
    only: Option<usize>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    // A wrong name is reported before a long read, and before any other file is written.
    arguments
        .output
        .iter()
        .try_for_each(|path| Format::of(path).map(drop))?;
    let about_input = |error: Error| error.about(&arguments.paths[0]);
    let (plot, look) = (
        arguments.plot(session).map_err(about_input)?,
        arguments.setup.look(arguments.kind),
    );
    if matches!(
        plot.kind,
        PlotKind::Ranks | PlotKind::Sorted | PlotKind::Histogram
    ) && let Body::Other(_) = session
        .get(&RankPlotOf(plot.clone()))
        .map_err(about_input)?
        .body
    {
        session.warn(
            "this row has no value for each rank, so the figure is the band of what is known",
        );
    }
    for path in &arguments.output {
        let export = Export {
            plot: plot.clone(),
            look: look.clone(),
            dpi: arguments.setup.dpi,
            path: path.clone(),
        };
        session
            .get(&export)
            .map_err(about_input)?
            .iter()
            .for_each(|warning| session.warn(&format!("{}: {warning}", path.display())));
    }
    Ok(())
}

impl Arguments {
    fn plot(&self, session: &Session) -> Result<Plot> {
        let (mut study, content) = (self.study.study(&self.paths)?, &self.content);
        self.scaling.apply(&mut study)?;
        let runs = session.open(&study)?;
        let metric = self.study.first_metric(&runs)?.metric.name.clone();
        let (mut view, mut row) = *session.get(&FindRow(study.clone(), self.row.target()))?;
        let flame_view = if content.inverted {
            ViewKind::BottomUp
        } else {
            ViewKind::TopDown
        };
        if self.kind == PlotKind::Flame && view != flame_view {
            if !row.is_root() {
                row = *session.get(&Counterpart {
                    study: study.clone(),
                    from: view,
                    row,
                    to: flame_view,
                    metric: metric.clone(),
                })?;
            }
            view = flame_view;
        }
        Ok(Plot {
            kind: self.kind,
            study,
            view,
            row,
            metric,
            scope: self.row.scope(),
            top: content.top,
            only_run: content.only,
            grouping: content.group,
            bins: content.bins,
            map: content.map,
            traffic: content.traffic,
            amount: content.amount,
            highlight: content.highlight.clone().unwrap_or_default(),
            timeline: self.timeline.clone(),
        })
    }
}
