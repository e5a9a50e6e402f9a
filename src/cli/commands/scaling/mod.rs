//! `rankscope scaling`

mod data;
mod report;
mod text;

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use self::report::Report;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Column, Quantity};
use crate::analysis::view::ViewKind;
use crate::cli::options::scaling::ScalingOptions;
use crate::cli::options::view::{Shares, ViewOptions};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::session::Session;
use crate::error::Result;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::compare::{MatchingOf, RunPair};
use crate::protocol::outlook::{OutlookOf, Predict};
use crate::protocol::scaling::{ExplanationOf, LossesOf};

const MOST_FUNCTIONS: usize = 10;

/// Print where runs on more workers lose time, and predict larger ones
#[derive(Args)]
#[command(group(ArgGroup::new("kind").args(["strong", "weak", "over", "predict"]).multiple(true).required(true)))]
pub struct Arguments {
    /// Runs of one program at different sizes, in any order, or folders that hold them
    #[arg(value_name = "PATH", num_args = 1.., required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    scaling: ScalingOptions,

    #[command(flatten)]
    predict: Predict,

    #[command(flatten)]
    view: ViewOptions,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let view = arguments.view.kind()?;
    let mut given = arguments.study.study(&arguments.paths)?;
    arguments.scaling.apply(&mut given)?;
    let at = &arguments.predict.predict;
    let study = session.points(given.into_scaling_study(!at.is_empty()))?;
    let summary = session.open(&study)?;
    let metric = &arguments.study.first_metric(&summary)?.metric.name;
    let losses = session.ask(LossesOf {
        study: study.clone(),
        metric: metric.clone(),
        most: MOST_FUNCTIONS,
    })?;
    if let Some(doubt) = losses.doubt() {
        session.warn(doubt);
    }
    warn_of_poor_pairing(&study, metric, session)?;
    let mut outlook = None;
    if !at.is_empty() {
        let found = session.ask(OutlookOf {
            study: study.clone(),
            metric: metric.clone(),
            at: at.clone(),
            most: MOST_FUNCTIONS,
        })?;
        if let Some(doubt) = found.doubt() {
            session.warn(&doubt);
        }
        outlook = Some(found);
    }

    // The functions of the flat view overlap in inclusive cost, and add up in exclusive cost.
    let scope = match view {
        ViewKind::Flat(_) => losses.scope,
        _ => Scope::Inclusive,
    };
    let loss = Column::new(metric, scope, Quantity::Loss);
    let sort = Sort::by(loss.clone());
    let shares = Shares {
        column: loss,
        whole: 1.0,
    };
    let format = arguments.format;
    let report = Report {
        rows: arguments.view.choose(&study, sort, Some(shares), format)?,
        study,
        summary: summary.clone(),
        losses,
        outlook,
    };
    if format == Format::Csv {
        return session.print(|out| data::write_csv(&report, session, out));
    }
    let explanation = session.ask(ExplanationOf(report.study.clone()))?;
    session.print(|out| match format {
        Format::Json => data::write_json(&report, &explanation, session, out),
        Format::Markdown => text::write_markdown(&report, &explanation, out),
        _ => text::write(&report, &explanation, session, out),
    })
}

fn warn_of_poor_pairing(study: &Study, metric: &str, session: &Session) -> Result<()> {
    /// Of very many runs, a sample tells whether they are of one program.
    const MOST_CHECKED: usize = 16;
    let later = study.runs.len() - 1;
    for run in (1..=later).step_by(later.div_ceil(MOST_CHECKED).max(1)) {
        let matching = session.ask(MatchingOf(RunPair {
            study: study.clone(),
            metric: metric.to_owned(),
            run,
        }))?;
        if let Some(trouble) = &matching.trouble {
            session.warn(trouble);
        }
    }
    Ok(())
}
