//! `rankscope waits`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};

use crate::analysis::table::Runs;
use crate::analysis::waits::totals::Focus;
use crate::analysis::waits::{Pattern, Wait};
use crate::bytes::sink::Sink;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::text::write_restrictions;
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::engine::export::table::path_field;
use crate::engine::study::ResolvedStudy;
use crate::engine::trace::Traced;
use crate::engine::trace::waits::{for_each_explained, path};
use crate::error::{Error, Result};
use crate::figure::number::{NumberFormat, Style, largest};
use crate::progress::Progress;
use crate::protocol::waits::{Explained, WaitReport, WaitsOf};

const LISTED_IN_TEXT: usize = 20;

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

    /// Only the N longest waits [default: 20 in text, all in CSV and JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study_of_events(&arguments.path)?;
    let progress = &session.progress;
    session.open(&study)?;
    let runs = session.get(&ResolvedStudy(study.clone()))?;
    let traced = Traced::new(&study, &runs, 0, progress)?;
    let patterns = arguments
        .study
        .metrics
        .iter()
        .map(|name| pattern(&runs, name))
        .collect::<Result<_>>()?;
    let focus = Focus {
        patterns,
        ..Focus::default()
    };
    let count = if arguments.format == Format::Text {
        arguments.top.unwrap_or(LISTED_IN_TEXT)
    } else {
        0
    };
    let report = session.get(&WaitsOf {
        study: study.clone(),
        run: 0,
        focus: focus.clone(),
        count,
    })?;
    for caveat in report.caveats.iter().map(ToString::to_string) {
        // Opening has printed the run's own warnings.
        if !traced.run.whole.warnings.contains(&caveat) {
            session.warn(&caveat);
        }
    }
    let all = || {
        Ok(traced
            .waits(progress)?
            .worst(&focus, arguments.top.unwrap_or(usize::MAX)))
    };
    session.print(|out| match arguments.format {
        Format::Text => {
            write_restrictions(&study, &runs.runs, out)?;
            write_text(&report, out)
        }
        Format::Csv => write_csv(&traced, &all()?, out, progress),
        Format::Json => write_json(&traced, &report, &all()?, out, progress),
    })
}

fn pattern(runs: &Runs, name: &str) -> Result<Pattern> {
    let name = &runs.metrics.find(name)?.metric.name;
    Pattern::named(name).ok_or_else(|| {
        let names: Vec<&str> = Pattern::ALL.iter().map(|pattern| pattern.name()).collect();
        Error::new(format!("{name} is no kind of waiting"))
            .advise(format!("Choose from {}.", names.join(", ")))
    })
}

fn write_json(
    traced: &Traced<'_>,
    report: &WaitReport,
    waits: &[Wait],
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    let tree = &traced.run.whole.tree;
    let mut separator = "";
    out.put(r#"{"waits":["#)?;
    for_each_explained(
        traced,
        waits,
        progress,
        |Explained {
             wait,
             seconds,
             start,
             running,
             ..
         }| {
            out.put(std::mem::replace(&mut separator, ",\n"))?;
            out.json(&json!({
                "pattern": wait.pattern.name(),
                "seconds": seconds,
                "start": start,
                "rank": traced.label(wait.row),
                "path": path(tree, wait.context),
                "cause": wait.cause().map(|late| traced.label(late)),
                "cause_path": running.as_ref().map(|&(context, ..)| path(tree, context)),
            }))
        },
    )?;
    out.put(r#"],"totals":"#)?;
    out.json(
        &report
            .kinds
            .iter()
            .map(|kind| (kind.key.name().into(), Value::from(kind.seconds)))
            .collect::<Map<_, _>>(),
    )?;
    out.put(r#","clock_violations":"#)?;
    out.json(&json!({"messages": report.violations.messages, "collectives": report.violations.collectives}))?;
    out.put("}\n")
}

fn write_csv(
    traced: &Traced<'_>,
    waits: &[Wait],
    out: &mut Sink<'_>,
    progress: &Progress,
) -> Result<()> {
    let mut csv = out.csv(b',');
    let joined = |context| path_field(&path(&traced.run.whole.tree, context));
    csv.header([
        "pattern",
        "seconds",
        "start",
        "rank",
        "path",
        "cause",
        "cause_path",
    ])?;
    for_each_explained(
        traced,
        waits,
        progress,
        |Explained {
             wait,
             seconds,
             start,
             running,
             ..
         }| {
            csv.text(wait.pattern.name())?;
            [*seconds, *start]
                .into_iter()
                .try_for_each(|number| csv.number(number))?;
            csv.text(&traced.label(wait.row))?;
            csv.text(&joined(wait.context))?;
            csv.text(
                &wait
                    .cause()
                    .map(|late| traced.label(late))
                    .unwrap_or_default(),
            )?;
            csv.text(
                &running
                    .as_ref()
                    .map(|&(context, ..)| joined(context))
                    .unwrap_or_default(),
            )?;
            csv.end_record()
        },
    )?;
    csv.finish()
}

fn write_text(report: &WaitReport, out: &mut Sink<'_>) -> Result<()> {
    let style = Style::Plain;
    let kinds = &report.kinds;
    let worst = &report.worst;
    if report.count == 0 {
        return writeln!(out, "No waits");
    }
    let seconds = style.quantity(report.seconds, "s");
    let share = style.percent(report.seconds / report.run_seconds);
    writeln!(
        out,
        "{} take {seconds}, which is {share} of all time\n",
        style.counted(report.count, "wait")
    )?;
    let format =
        NumberFormat::new("s", largest(kinds.iter().map(|kind| kind.seconds))).styled(style);
    TextTable::default()
        .column(
            format.header("Waiting"),
            Align::Right,
            kinds.iter().map(|kind| format.value(kind.seconds)),
        )
        .column(
            "Waits",
            Align::Right,
            kinds.iter().map(|kind| style.count(kind.count)),
        )
        .column(
            "Kind",
            Align::Left,
            kinds
                .iter()
                .map(|kind| "  ".repeat(kind.key.depth()) + kind.key.name()),
        )
        .write(out)?;
    if worst.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nThe longest")?;
    let format = NumberFormat::new("s", worst[0].seconds).styled(style);
    let running = |it: &Explained| {
        it.running
            .as_ref()
            .map(|(_, call, _)| call.clone())
            .unwrap_or_default()
    };
    TextTable::default()
        .column(
            format.header("Wait"),
            Align::Right,
            worst.iter().map(|it| format.value(it.seconds)),
        )
        .column(
            "Start (s)",
            Align::Right,
            worst.iter().map(|it| style.fixed(it.start, 6)),
        )
        .column(
            "Kind",
            Align::Left,
            worst.iter().map(|it| it.wait.pattern.name().to_owned()),
        )
        .column("Rank", Align::Right, worst.iter().map(|it| it.rank.clone()))
        .column(
            "Waits in",
            Align::Left,
            worst.iter().map(|it| it.call.clone()),
        )
        .column(
            "For",
            Align::Right,
            worst.iter().map(|it| it.cause.clone().unwrap_or_default()),
        )
        .column("Which runs", Align::Left, worst.iter().map(running))
        .write(out)
}
