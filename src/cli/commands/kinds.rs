//! `rankscope kinds`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use crate::analysis::clusters::Contrast;
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{restrictions, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::Style::Plain;
use crate::protocol::rank_kinds::{KindOfRank, KindsOf, RunKinds};

/// Sort the ranks into a few kinds that behave alike, and say what sets each apart
///
/// Ranks are told apart by their cost in the costliest functions, in communication and outside it. Two kinds differ in
/// one of these by at least 3 to 5% of a rank's whole cost, and by much more than the ranks within either do.
/// `--ranks` takes a kind's `positions`, as CSV and JSON give them.
#[derive(Args)]
pub struct Arguments {
    /// The experiments' folders or main files; each is sorted by itself
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let mut study = arguments.study.study(&arguments.paths)?;
    study.filters.clear();
    study.per_call = None;
    study.per_process = false;
    let summary = session.open(&study)?;
    let metric = &arguments.study.first_metric(&summary)?.metric.name;
    let mut runs = Vec::new();
    for run in 0..study.runs.len() {
        runs.push(session.ask(KindsOf {
            study: study.clone(),
            run,
            metric: metric.clone(),
            lists_members: !arguments.format.is_for_people(),
        })?);
    }
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, &summary, out)?;
            write_text(&runs, out)
        }
        Format::Csv => write_csv(&runs, out),
        Format::Json => {
            let runs: Value = runs.iter().map(|run| document(run)).collect();
            write_document(out, &json!({ "runs": runs }))
        }
        Format::Markdown => write_markdown(&runs, restrictions(&study, &summary), out),
    })
}

fn headline(run: &RunKinds) -> String {
    format!("{}: {}", run.label, run.headline(Plain))
}

fn write_text(runs: &[Arc<RunKinds>], out: &mut Sink<'_>) -> Result<()> {
    for (position, run) in runs.iter().enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        writeln!(out, "{}", printable(&headline(run)))?;
        for (number, kind) in (1..).zip(&run.kinds) {
            let count = Plain.counted(kind.count, "rank");
            writeln!(out, "\nKind {number}, {count}: {}", printable(&kind.ranks))?;
            writeln!(out, "  {}", printable(&run.sentence(kind, Plain)))?;
        }
    }
    Ok(())
}

fn write_markdown(runs: &[Arc<RunKinds>], notes: Vec<String>, out: &mut Sink<'_>) -> Result<()> {
    let headlines: Vec<String> = runs.iter().map(|run| headline(run)).collect();
    let mut markdown = Markdown::new(out);
    markdown.verdict(&format!("{}.", headlines.join(". ")))?;
    for run in runs {
        if runs.len() > 1 {
            markdown.heading(&run.label)?;
        }
        let kinds = || run.kinds.iter();
        let mut table = TextTable::default();
        table.column(
            "Kind",
            Align::Right,
            (1..=run.kinds.len()).map(|number| number.to_string()),
        );
        table.column(
            "Count",
            Align::Right,
            kinds().map(|kind| Plain.count(kind.count)),
        );
        table.column("Ranks", Align::Left, kinds().map(|kind| kind.ranks.clone()));
        table.column(
            "What sets it apart",
            Align::Left,
            kinds().map(|kind| run.sentence(kind, Plain)),
        );
        markdown.table(&table)?;
    }
    markdown.bullets(notes)
}

/// Its positions and its processes, as `--ranks` and `--process` take them.
fn member_lists(kind: &KindOfRank) -> [String; 2] {
    let lists = kind
        .members
        .as_ref()
        .map(|members| [&members.positions, &members.processes]);
    lists
        .map(|lists| lists.map(ToString::to_string))
        .unwrap_or_default()
}

fn write_csv(runs: &[Arc<RunKinds>], out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header([
        "run",
        "kind",
        "count",
        "positions",
        "processes",
        "mean",
        "unit",
        "text",
    ])?;
    for run in runs {
        for (number, kind) in (1..).zip(&run.kinds) {
            csv.text(&run.label)?;
            csv.integer(Some(number))?;
            csv.integer(Some(kind.count))?;
            for list in member_lists(kind) {
                csv.text(&list)?;
            }
            csv.number(kind.mean)?;
            csv.text(&run.unit)?;
            csv.text(&run.sentence(kind, Plain))?;
            csv.end_record()?;
        }
    }
    csv.finish()
}

fn document(run: &RunKinds) -> Value {
    let mut kinds = Vec::new();
    for (number, kind) in (1..).zip(&run.kinds) {
        let [positions, processes] = member_lists(kind);
        let mut against = None;
        let mut listed = Vec::new();
        if let Contrast::Against { other, differences } = &kind.contrast {
            against = Some(other + 1);
            listed.clone_from(differences);
        }
        kinds.push(json!({
            "kind": number,
            "count": kind.count,
            "positions": positions,
            "processes": processes,
            "mean": kind.mean,
            "against": against,
            "differences": listed,
            "text": run.sentence(kind, Plain),
        }));
    }
    json!({
        "label": run.label,
        "metric": run.metric,
        "unit": run.unit,
        "unknown": run.unknown,
        "kinds": kinds,
    })
}
