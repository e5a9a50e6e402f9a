//! `rankscope plot`, and what the window's export dialog shares with it.

mod command;
mod export;
mod kind_options;
mod setup;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::StudyOptions;
use crate::cli::options::row::RowOptions;
use crate::cli::options::scaling::ScalingOptions;
use crate::cli::session::Session;
use crate::engine::jobs::Task;
use crate::error::{Error, Result};
use crate::figure::file::Format;
use crate::protocol::Study;
use crate::protocol::contrast::WithRepetitions;
use crate::protocol::plot::{Plot, PlotKind, PlotOptions, Plotted, RankFactsOf, RankShape, Use};
use crate::protocol::rows::FindRow;
use kind_options::KindOptions;

pub use command::PlotCommandOf;
pub use export::ExportFigure;
pub use kind_options::uses;
pub use setup::Setup;

/// Draw a figure as SVG, PDF or PNG, or write its data as CSV
#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    kind: KindOptions,

    /// The experiments' folders or main files; the first is the baseline
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The file to write, ending in .svg, .pdf, .png or .csv; repeatable
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,

    /// Draw only the Nth PATH, counting from 0; rank plots keep the scale of all
    #[arg(long, value_name = "N", help_heading = "Content")]
    only: Option<usize>,

    #[command(flatten)]
    row: RowOptions,

    #[command(flatten)]
    scaling: ScalingOptions,

    #[command(flatten)]
    setup: Setup,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    // A wrong name is reported before a long read, and before any other file is written.
    for path in &arguments.output {
        Format::of(path)?;
    }
    let about_input = |error: Error| error.about(&arguments.paths[0]);
    let plot = arguments.plot(session).map_err(about_input)?;
    if matches!(
        plot.kind(),
        PlotKind::Ranks | PlotKind::Sorted | PlotKind::Histogram | PlotKind::Kinds
    ) {
        let facts = session
            .ask(RankFactsOf(plot.clone()))
            .map_err(about_input)?;
        if facts.shape == RankShape::Band {
            session.warn(
                "this row has no value for each rank, so the figure is the band of what is known",
            );
        }
    }
    for path in &arguments.output {
        let export = ExportFigure {
            plot: plot.clone(),
            look: arguments.setup.look(plot.kind()),
            dpi: arguments.setup.dpi,
            path: path.clone(),
        };
        let flaw = export
            .run(&*session.backend, &session.progress)
            .map_err(about_input)?;
        if let Some(flaw) = &*flaw {
            session.warn(&format!("{}: {flaw}", path.display()));
        }
    }
    Ok(())
}

impl Arguments {
    pub fn kind(&self) -> PlotKind {
        self.kind.0.kind()
    }

    fn plot(&self, session: &Session) -> Result<Plot> {
        let mut study = self.study.study(&self.paths)?;
        if self.kind().uses(Use::ManyRuns) {
            let of = Plotted {
                study,
                named_row: Some(self.row.target()),
                metric: self.study.metrics.first().cloned().unwrap_or_default(),
                scope: self.row.scope(),
                ..Plotted::default()
            };
            return Ok(Plot::new(of, self.kind.0.clone()));
        }
        self.scaling.apply(&mut study)?;
        if let PlotOptions::Scaling(options) = &self.kind.0 {
            study = study.into_scaling_study(!options.predict.predict.is_empty());
        }
        if study.scaling.is_some() {
            study = session.points(study)?;
        } else if study.runs.len() > 1 {
            // It must show the numbers of `diff` and of the window, which compare the means of repetitions.
            study = Study::clone(&*session.ask(WithRepetitions(study))?);
        }
        let summary = session.open(&study)?;
        let metric = self.study.first_metric(&summary)?.metric.name.clone();
        let (view, row) = *session.ask(FindRow(study.clone(), self.row.target()))?;
        let of = Plotted {
            study,
            view,
            row,
            named_row: None,
            metric,
            scope: self.row.scope(),
            only_run: self.only,
        };
        Ok(Plot::new(of, self.kind.0.clone()))
    }
}
