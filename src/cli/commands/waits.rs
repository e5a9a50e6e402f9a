//! `rankscope waits`

use std::path::PathBuf;

use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::waits::Pattern;
use crate::analysis::waits::totals::Focus;
use crate::bytes::sink::Sink;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::StreamedDocument;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{restrictions, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::{Error, Result};
use crate::figure::number::{NumberFormat, Style, largest};
use crate::protocol::blocks::{MOST_PATH_NAMES, PATH_SEPARATOR};
use crate::protocol::summary::{Summary, WarningsOf};
use crate::protocol::waits::{Explained, ListedWait, WaitBlock, WaitBlockOf, WaitReport, WaitsOf};

const LISTED_IN_TEXT: usize = 20;
const LISTED_IN_MARKDOWN: usize = 5;

/// List a trace's longest single waits, with the rank that was late and what it was running
///
/// --metric narrows the list to one kind of waiting, such as late_sender.
#[derive(Args)]
pub struct Arguments {
    /// An OTF2 trace: its folder or its .otf2 file
    path: PathBuf,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// Only the N longest waits [default: 20 in text, 5 in Markdown, all in CSV and JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study_of_events(&arguments.path)?;
    let summary = session.open(&study)?;
    let mut focus = Focus::default();
    // Other runs have no kinds of waiting, and the request below says what they lack.
    if summary.runs[0]
        .trace
        .is_some_and(|trace| trace.has_communication)
    {
        for name in &arguments.study.metrics {
            focus.patterns.push(pattern(&summary, name)?);
        }
    }
    let count = match arguments.format {
        Format::Text => arguments.top.unwrap_or(LISTED_IN_TEXT),
        Format::Markdown => arguments.top.unwrap_or(LISTED_IN_MARKDOWN),
        Format::Csv | Format::Json => 0,
    };
    let report = session.ask(WaitsOf {
        study: study.clone(),
        run: 0,
        focus: focus.clone(),
        count,
    })?;
    // The session prints the run's own warnings.
    let of_runs = session.ask(WarningsOf(study.clone()))?;
    for caveat in report.caveats.iter().map(ToString::to_string) {
        if !of_runs[0].contains(&caveat) {
            session.warn(&caveat);
        }
    }
    let all = WaitBlockOf {
        study: study.clone(),
        focus,
        count: arguments.top.unwrap_or(usize::MAX),
        first: 0,
    };
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, &summary, out)?;
            write_text(&report, out)
        }
        Format::Csv => write_csv(session, all, out),
        Format::Json => write_json(session, all, &report, out),
        Format::Markdown => write_markdown(&report, restrictions(&study, &summary), out),
    })
}

fn pattern(summary: &Summary, name: &str) -> Result<Pattern> {
    let name = &summary.metrics.find(name)?.metric.name;
    Pattern::named(name).ok_or_else(|| {
        let names: Vec<&str> = Pattern::ALL.iter().map(|pattern| pattern.name()).collect();
        Error::new(format!("{name} is no kind of waiting"))
            .advise(format!("Choose from {}.", names.join(", ")))
    })
}

/// A wait in CSV and JSON.
#[derive(Serialize)]
struct Record<'a> {
    pattern: &'static str,
    seconds: f64,
    start: f64,
    rank: &'a str,
    path: &'a [String],
    cause: Option<&'a str>,
    cause_path: Option<&'a [String]>,
}

impl<'a> Record<'a> {
    fn new(wait: &ListedWait, block: &'a WaitBlock) -> Self {
        Self {
            pattern: wait.pattern.name(),
            seconds: wait.seconds,
            start: wait.start,
            rank: &block.ranks[&wait.rank],
            path: &block.paths[&wait.context],
            cause: wait.cause.map(|late| &*block.ranks[&late]),
            cause_path: wait.cause_context.map(|context| &*block.paths[&context]),
        }
    }
}

#[derive(Serialize)]
struct ClockViolations {
    messages: u64,
    collectives: u64,
}

fn write_json(
    session: &Session,
    all: WaitBlockOf,
    report: &WaitReport,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut document = StreamedDocument::begin(out)?;
    document.list("waits", |list| {
        session.ask_blocks(all, |block| {
            for wait in &block.waits {
                list.item(&Record::new(wait, block))?;
            }
            Ok(())
        })
    })?;
    let totals: IndexMap<&str, f64> = report
        .kinds
        .iter()
        .map(|kind| (kind.key.name(), kind.seconds))
        .collect();
    document.entry("totals", &totals)?;
    let violations = ClockViolations {
        messages: report.violations.messages,
        collectives: report.violations.collectives,
    };
    document.entry("clock_violations", &violations)?;
    document.end()
}

fn write_csv(session: &Session, all: WaitBlockOf, out: &mut Sink<'_>) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header([
        "pattern",
        "seconds",
        "start",
        "rank",
        "path",
        "cause",
        "cause_path",
    ])?;
    session.ask_blocks(all, |block| {
        for wait in &block.waits {
            let record = Record::new(wait, block);
            csv.text(record.pattern)?;
            csv.number(record.seconds)?;
            csv.number(record.start)?;
            csv.text(record.rank)?;
            csv.text(&path_field(record.path))?;
            csv.text(record.cause.unwrap_or_default())?;
            csv.text(&path_field(record.cause_path.unwrap_or_default()))?;
            csv.end_record()?;
        }
        Ok(())
    })?;
    csv.finish()
}

fn path_field(names: &[String]) -> String {
    names[names.len().saturating_sub(MOST_PATH_NAMES)..].join(PATH_SEPARATOR)
}

fn headline(report: &WaitReport) -> String {
    if report.count == 0 {
        return "No waits".to_owned();
    }
    format!(
        "{} take {}, which is {} of {}",
        Style::Plain.counted(report.count, "wait"),
        Style::Plain.quantity(report.seconds, "s"),
        Style::Plain.percent(report.seconds / report.run_seconds),
        report.name_of_whole()
    )
}

fn write_text(report: &WaitReport, out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "{}", headline(report))?;
    if report.count == 0 {
        return Ok(());
    }
    writeln!(out)?;
    kinds_table(report).write(out)?;
    if !report.worst.is_empty() {
        writeln!(out, "\nThe longest")?;
        longest_table(&report.worst).write(out)?;
    }
    Ok(())
}

fn write_markdown(
    report: &WaitReport,
    restrictions: Vec<String>,
    out: &mut Sink<'_>,
) -> Result<()> {
    let mut markdown = Markdown::new(out);
    markdown.verdict(&format!("{}.", headline(report)))?;
    markdown.bullets(restrictions)?;
    markdown.table(&kinds_table(report))?;
    if !report.worst.is_empty() {
        markdown.heading("The longest")?;
        markdown.table(&longest_table(&report.worst))?;
    }
    markdown.bullets(report.caveats.iter().map(ToString::to_string))
}

fn seconds_format(seconds: impl Iterator<Item = f64>) -> NumberFormat {
    NumberFormat::new("s", largest(seconds)).styled(Style::Plain)
}

fn kinds_table(report: &WaitReport) -> TextTable {
    let kinds = || report.kinds.iter();
    let format = seconds_format(kinds().map(|kind| kind.seconds));
    let seconds = kinds().map(|kind| format.value(kind.seconds));
    let counts = kinds().map(|kind| Style::Plain.count(kind.count));
    let names = kinds().map(|kind| "  ".repeat(kind.key.depth()) + kind.key.name());
    let mut table = TextTable::default();
    table.column(format.header("Waiting"), Align::Right, seconds);
    table.column("Waits", Align::Right, counts);
    table.column("Kind", Align::Left, names);
    table
}

fn longest_table(waits: &[Explained]) -> TextTable {
    let format = seconds_format(waits.iter().map(|wait| wait.seconds));
    let mut table = TextTable::default();
    let mut add = |heading: &str, align, text: &dyn Fn(&Explained) -> String| {
        table.column(heading, align, waits.iter().map(text));
    };
    add(&format.header("Wait"), Align::Right, &|wait| {
        format.value(wait.seconds)
    });
    add("Start (s)", Align::Right, &|wait| {
        Style::Plain.fixed(wait.start, 6)
    });
    add("Kind", Align::Left, &|wait| {
        wait.wait.pattern.name().to_owned()
    });
    add("Rank", Align::Right, &|wait| wait.rank.clone());
    add("Waits in", Align::Left, &|wait| wait.call.clone());
    add("For", Align::Right, &|wait| {
        wait.cause.clone().unwrap_or_default()
    });
    add("Which runs", Align::Left, &|wait| match &wait.running {
        Some((_, call, _)) => call.clone(),
        None => String::new(),
    });
    table
}
