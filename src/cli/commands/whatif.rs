//! `rankscope whatif`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::bytes::sink::Sink;
use crate::cli::options::what_if::WhatIfOptions;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::write_lines;
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style;
use crate::protocol::Study;
use crate::protocol::what_if::{ASSUMPTIONS, Prediction, PredictionOf, WhatIf};

/// Predict the run time of a traced run after a change that has not been made yet
///
/// The changes combine. The run time is that from MPI_Init to MPI_Finalize.
#[derive(Args)]
pub struct Arguments {
    /// An OTF2 trace: its folder or its .otf2 file
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    what_if: WhatIfOptions,

    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Serialize)]
struct Document<'a> {
    run_time: f64,
    predicted: f64,
    gain: f64,
    changes: &'a [String],
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    // Filters stay, since they decide what a row's path means.
    let Study {
        runs,
        filters,
        raw_clocks,
        ..
    } = arguments.study.study([&arguments.path])?;
    let study = Study {
        runs,
        filters,
        raw_clocks,
        ..Study::default()
    };
    session.open(&study)?;
    let what_if = arguments.what_if.what_if();
    let prediction = session.ask(PredictionOf {
        study,
        run: 0,
        what_if: what_if.clone(),
    })?;
    let caveats = prediction.caveats.iter().map(ToString::to_string);
    let notes: Vec<String> = caveats
        .chain(prediction.idle_changes.iter().cloned())
        .collect();
    for note in &notes {
        session.warn(note);
    }
    let changes = changes(&what_if, &prediction);
    let document = Document {
        run_time: prediction.run_time,
        predicted: prediction.predicted,
        gain: prediction.gain(),
        changes: &changes,
    };
    session.print(|out| match arguments.format {
        Format::Text => write_lines([&verdict(&changes, &prediction), "", ASSUMPTIONS], out),
        Format::Csv => write_csv(&document, out),
        Format::Json => write_document(out, &document),
        Format::Markdown => {
            let mut markdown = Markdown::new(out);
            markdown.verdict(&verdict(&changes, &prediction))?;
            markdown.bullets(&notes)?;
            markdown.paragraph(ASSUMPTIONS)
        }
    })
}

/// `solve balanced`
fn changes(what_if: &WhatIf, prediction: &Prediction) -> Vec<String> {
    let named = prediction.names.iter().zip(&what_if.changes);
    let mut changes: Vec<String> = named
        .map(|(name, (_, improvement))| format!("{name} {improvement}"))
        .collect();
    if what_if.has_ideal_network {
        changes.push("an ideal network".into());
    }
    changes
}

fn verdict(changes: &[String], prediction: &Prediction) -> String {
    if changes.is_empty() {
        let run_time = Style::Plain.quantity(prediction.run_time, "s");
        return format!(
            "The run takes {run_time}. Name a change with --balance, --faster or --ideal-network."
        );
    }
    format!(
        "With {}, the run would take {}.",
        changes.join(" and "),
        prediction.outcome(Style::Plain)
    )
}

fn write_csv(document: &Document<'_>, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header(["run_time", "predicted", "gain", "changes"])?;
    for seconds in [document.run_time, document.predicted, document.gain] {
        csv.number(seconds)?;
    }
    csv.text(&document.changes.join("; "))?;
    csv.end_record()?;
    csv.finish()
}
