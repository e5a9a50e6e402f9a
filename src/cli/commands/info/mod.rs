//! `rankscope info`

mod csv;
mod json;
mod markdown;
mod report;
mod text;

use std::path::PathBuf;

use clap::Args;

use self::report::Report;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::session::Session;
use crate::error::Result;

/// Print what an experiment holds, and the main findings
#[derive(Args)]
pub struct Arguments {
    /// The experiment's folder or one of its main files
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study([&arguments.path])?;
    let report = Report::ask(study, &arguments.study, session)?;
    session.print(|out| match arguments.format {
        Format::Text => text::write(&report, session, out),
        Format::Csv => csv::write(&report, out),
        Format::Json => write_document(out, &json::document(&report, session)?),
        Format::Markdown => markdown::write(&report, out),
    })
}
