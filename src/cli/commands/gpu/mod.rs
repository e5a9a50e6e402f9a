//! `rankscope gpu`

mod csv;
mod json;
mod table_choice;
mod text;

use std::path::PathBuf;

use clap::Args;

use self::table_choice::GpuTable;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::text::write_restrictions;
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::Study;
use crate::protocol::gpu::GpuOf;

const LISTED_FOR_PEOPLE: usize = 10;

/// Print how busy the GPUs were, their kernels, and what they waited for
///
/// With several paths, the runs stand side by side. A profile without a trace gives only kernels and their callers.
#[derive(Args)]
pub struct Arguments {
    /// A run with GPU data, or several to compare
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// Only this table [default: kernels in CSV, and otherwise all]
    #[arg(long, value_name = "NAME")]
    table: Option<GpuTable>,

    /// Only N rows of each list [default: 10 in text and Markdown, all in CSV and JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let Study {
        runs, time, ranks, ..
    } = arguments.study.study(&arguments.paths)?;
    let study = Study {
        runs,
        time,
        ranks,
        ..Study::default()
    };
    let summary = session.open(&study)?;
    let usual_rows = arguments
        .format
        .is_for_people()
        .then_some(LISTED_FOR_PEOPLE);
    let report = session.ask(GpuOf {
        study: study.clone(),
        most_rows: arguments.top.or(usual_rows),
    })?;
    let table = arguments.table;
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, &summary, out)?;
            text::write(&report, table, out)
        }
        Format::Markdown => text::write_markdown(&report, &study, &summary, table, out),
        Format::Csv => csv::write(&report, table.unwrap_or(GpuTable::Kernels), out),
        Format::Json => json::write(&report, table, out),
    })
}
