//! `rankscope causes`

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use crate::bytes::sink::Sink;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::causes::CauseRecord;
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{restrictions, write_lines};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style};
use crate::protocol::Study;
use crate::protocol::blocks::PATH_SEPARATOR;
use crate::protocol::causes::{CauseLine, CauseReport, CausesOf, gain_text};
use crate::protocol::finding_words::{Sentences, sentences};
use crate::protocol::what_if::ASSUMPTIONS;

const LISTED_IN_TEXT: usize = 10;
const LISTED_IN_MARKDOWN: usize = 5;
const STYLE: Style = Style::Plain;

/// List the code and ranks that make others wait in a trace, and what fixing each would gain
///
/// A function's delay is the waiting that its own work causes, directly and through chains of waits. --time chooses
/// the waiting, and --region, --process and its like choose the causes.
#[derive(Args)]
pub struct Arguments {
    /// An OTF2 trace: its folder or its .otf2 file
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// Only the N largest causes, each with its gain [default: 10 in text, 5 in Markdown; in CSV and JSON all, but a large trace gives gains for the first only]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    study: StudyOptions,
}

#[derive(Serialize)]
struct Document<'a> {
    run_time: f64,
    waiting: f64,
    largest_clock_shift: f64,
    causes: Vec<CauseRecord<'a>>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study_of_events(&arguments.path)?;
    let summary = session.open(&study)?;
    let usual_count = match arguments.format {
        Format::Text => Some(LISTED_IN_TEXT),
        Format::Markdown => Some(LISTED_IN_MARKDOWN),
        Format::Csv | Format::Json => None,
    };
    let report = session.ask(CausesOf {
        study: study.clone(),
        run: 0,
        count: arguments.top.or(usual_count),
        tries_ideal_network: false,
    })?;
    let caveats: Vec<String> = report.caveats.iter().map(ToString::to_string).collect();
    for caveat in &caveats {
        session.warn(caveat);
    }
    let restrictions = restrictions(&study, &summary);
    session.print(|out| match arguments.format {
        Format::Text => {
            write_lines(restrictions, out)?;
            write_text(&report, &study, out)
        }
        Format::Csv => write_csv(&report, out),
        Format::Json => {
            let document = Document {
                run_time: report.run_time,
                waiting: report.waiting,
                largest_clock_shift: report.largest_shift,
                causes: report.causes.iter().map(CauseRecord::of).collect(),
            };
            write_document(out, &document)
        }
        Format::Markdown => write_markdown(&report, &study, [restrictions, caveats].concat(), out),
    })
}

/// About the largest cause.
fn verdict(report: &CauseReport, study: &Study) -> Vec<String> {
    let Some(first) = report.causes.first() else {
        let sentence = match (report.waiting > 0.0, report.count) {
            (false, _) => "No rank waits for another.".into(),
            (true, 0) => "These ranks make no other wait.".into(),
            (true, _) => format!(
                "The threads wait for {} in all.",
                STYLE.quantity(report.waiting, "s")
            ),
        };
        return vec![sentence];
    };
    let Sentences { statement, outlook } = sentences(&first.finding, study, STYLE);
    vec![statement, outlook]
}

fn table(report: &CauseReport) -> TextTable {
    let causes = &report.causes;
    let delays = NumberFormat::new("s", causes.first().map_or(0.0, CauseLine::delay)).styled(STYLE);
    let gains = delays.beside("s", report.run_time).styled(STYLE);
    let gain = |seconds| gain_text(seconds, &gains);
    let cells =
        |cell: &dyn Fn(&CauseLine) -> String| causes.iter().map(cell).collect::<Vec<String>>();
    let mut table = TextTable::default();
    table
        .column(
            delays.header("Delay"),
            Align::Right,
            cells(&|it| delays.value(it.delay())),
        )
        .column(
            "Share",
            Align::Right,
            cells(&|it| STYLE.percent(it.delay() / report.waiting)),
        )
        .column(
            gains.header("Gain"),
            Align::Right,
            cells(&|it| gain(it.remedy_gain)),
        )
        .column("If", Align::Left, cells(&|it| it.remedy.condition()));
    if causes.iter().any(|it| it.has_other_gain(report.run_time)) {
        table.column(
            gains.header("Balanced with callees"),
            Align::Right,
            cells(&|it| gain(it.gain)),
        );
    }
    table
        .column("Mostly on", Align::Left, cells(&|it| it.place(STYLE)))
        .column("Function", Align::Left, cells(&|it| it.title_with_source()));
    table
}

fn rest(report: &CauseReport) -> Option<String> {
    match report.count - report.causes.len() {
        0 => None,
        unlisted => Some(format!(
            "and {} more; --top lists them",
            STYLE.count(unlisted)
        )),
    }
}

fn write_text(report: &CauseReport, study: &Study, out: &mut Sink<'_>) -> Result<()> {
    write_lines(verdict(report, study), out)?;
    if report.causes.is_empty() {
        return Ok(());
    }
    writeln!(out)?;
    table(report).write(out)?;
    write_lines(rest(report), out)?;
    write_lines(["", ASSUMPTIONS], out)
}

fn write_markdown(
    report: &CauseReport,
    study: &Study,
    notes: Vec<String>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut markdown = Markdown::new(out);
    markdown.verdict(&verdict(report, study).join(" "))?;
    markdown.bullets(notes)?;
    if report.causes.is_empty() {
        return Ok(());
    }
    markdown.table(&table(report))?;
    if let Some(rest) = rest(report) {
        markdown.paragraph(&rest)?;
    }
    markdown.paragraph(ASSUMPTIONS)
}

fn write_csv(report: &CauseReport, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    let texts = ["name", "path", "processes", "kind", "remedy"];
    let numbers = ["delay", "delay_short", "delay_long", "gain", "remedy_gain"];
    csv.header(texts.into_iter().chain(numbers))?;
    for record in report.causes.iter().map(CauseRecord::of) {
        let processes: Vec<String> = record.processes.iter().map(u32::to_string).collect();
        let path = record.path.join(PATH_SEPARATOR);
        for text in [
            record.name,
            &path,
            &processes.join(" "),
            record.kind,
            record.remedy,
        ] {
            csv.text(text)?;
        }
        for seconds in [record.delay, record.delay_short, record.delay_long] {
            csv.number(seconds)?;
        }
        for gain in [record.gain, record.remedy_gain] {
            csv.number(gain.unwrap_or(f64::NAN))?;
        }
        csv.end_record()?;
    }
    csv.finish()
}
