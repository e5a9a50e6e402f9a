//! `rankscope source`

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use serde_json::{Value, json};

use crate::analysis::source::alignment::AlignedLine;
use crate::analysis::table::{Column, Quantity};
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::row::RowOptions;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::write_document;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::{restrictions, write_restrictions};
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::{Error, Result};
use crate::figure::number::Style::Plain;
use crate::figure::number::{NumberFormat, largest};
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::rows::{FindRow, HotPath};
use crate::protocol::source::{
    CostChange, FileText, Margin, MarginOf, RowSource, SourceDiff, SourceOf,
};

const KINDS: [&str; 2] = ["own", "calls"];

/// Print a row's source file with each line's cost; of two runs, as a diff with each line's change
///
/// Without a row, it is the file at the end of the hot path. Own is the cost of a line itself, and calls that of all
/// it calls, over all contexts.
#[derive(Args)]
pub struct Arguments {
    /// The experiment's folder or main file, or those of the baseline and of another run
    #[arg(value_name = "PATH", required = true, num_args = 1..=2)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// Look for the source in and below this folder; given twice, the first is the baseline's
    #[arg(long, value_name = "FOLDER")]
    source_folder: Vec<PathBuf>,

    /// In text and Markdown, print N lines around each that has a cost or was edited. CSV and JSON have all lines
    #[arg(long, value_name = "N", default_value_t = 2)]
    around: usize,

    #[command(flatten)]
    row: RowOptions,

    #[command(flatten)]
    study: StudyOptions,
}

struct Line<'a> {
    numbers: AlignedLine,
    text: &'a str,
    costs: [CostChange; 2],
}

/// One run is held as if it were compared with itself.
struct Listing<'a> {
    is_diff: bool,
    metric: &'a str,
    margins: [Arc<Margin>; 2],
    files: [&'a str; 2],
    lines: Vec<Line<'a>>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study(&arguments.paths)?;
    let summary = session.open(&study)?;
    let metric = &arguments.study.first_metric(&summary)?.metric.name;
    let source = session.ask(arguments.request(&study, metric, session)?)?;
    let about_run = |error: Error| error.about(&arguments.paths[source.run]);
    let unchanged;
    let diff = match source.diff() {
        Some(diff) => diff,
        None => {
            let alone = only_version(&source).map_err(about_run)?;
            let numbers = 1..=alone.texts[0].lines.len() as u32;
            unchanged = numbers.map(|number| [Some(number); 2]).collect::<Vec<_>>();
            SourceDiff {
                lines: &unchanged,
                ..alone
            }
        }
    };
    let margin = |version: usize| {
        session.ask(MarginOf {
            study: study.clone(),
            run: diff.runs[version],
            file: diff.files[version].to_owned(),
            metric: metric.clone(),
        })
    };
    let listing = Listing::new(&diff, metric, [margin(0)?, margin(1)?]);
    if listing.outruns_text(&diff) {
        session.warn(
            "lines beyond the file's end have costs, so it is not the version that was measured",
        );
    }
    session.print(|out| match arguments.format {
        Format::Text => {
            writeln!(out, "{}", printable(&listing.title()))?;
            write_restrictions(&study, &summary, out)?;
            writeln!(out)?;
            listing.table(arguments.around).write(out)
        }
        Format::Csv => listing.write_csv(out),
        Format::Json => write_document(out, &listing.document()),
        Format::Markdown => {
            let mut markdown = Markdown::new(out);
            markdown.verdict(&format!("{}.", listing.title()))?;
            markdown.table(&listing.table(arguments.around))?;
            markdown.bullets(restrictions(&study, &summary))
        }
    })
}

impl Arguments {
    fn request(&self, study: &Study, metric: &str, session: &Session) -> Result<SourceOf> {
        let last = study.runs.len() - 1;
        let (view, mut row) = *session.ask(FindRow(study.clone(), self.row.target()))?;
        if row.is_root() {
            let quantity = if last > 0 {
                Quantity::Change(last)
            } else {
                Quantity::Value(0)
            };
            row = *session.ask(HotPath {
                study: study.clone(),
                view,
                from: row,
                column: Column::new(metric, Scope::Inclusive, quantity),
            })?;
        }
        if self.source_folder.len() > study.runs.len() {
            return Err(Error::new(
                "--source-folder is given more often than there are runs",
            ));
        }
        let folders = self.source_folder.iter().cloned().cycle();
        Ok(SourceOf {
            study: study.clone(),
            view,
            row,
            metric: metric.to_owned(),
            run: last,
            takes_any_run: true,
            against: (last > 0).then_some(0),
            wants_call: None,
            located: study.runs.iter().map(|run| run.id()).zip(folders).collect(),
            remembered: Vec::new(),
        })
    }
}

/// Without lines. It fails where the file is not there, or where a diff was asked for.
fn only_version(source: &RowSource) -> Result<SourceDiff<'_>> {
    const LOCATE: &str = "Name the folder that has each run's source with --source-folder.";
    let Some(shown) = &source.shown else {
        return Err(Error::new("the profile names no source file for this row")
            .advise("Choose another with --function."));
    };
    let file = shown.place.file.as_str();
    match (&shown.text, &source.other) {
        (FileText::Missing, _) => {
            Err(Error::new(format!("the source file {file} is not found")).advise(LOCATE))
        }
        (FileText::Unreadable(error), _) => Err(Error::from_data(error.clone())),
        (_, Some(Err(why))) => {
            Err(Error::new(format!("there is no diff of {file}: {}", why.cause())).advise(LOCATE))
        }
        (FileText::Found(text), _) => Ok(SourceDiff {
            runs: [source.run; 2],
            files: [file; 2],
            texts: [text; 2],
            lines: &[],
        }),
    }
}

impl<'a> Listing<'a> {
    fn new(diff: &SourceDiff<'a>, metric: &'a str, margins: [Arc<Margin>; 2]) -> Self {
        let line = |&numbers: &AlignedLine| {
            let (version, index) = SourceDiff::origin(numbers);
            Line {
                numbers,
                text: &diff.texts[version].lines[index],
                costs: CostChange::of_line(numbers, [&margins[0], &margins[1]]),
            }
        };
        Self {
            is_diff: diff.runs[0] != diff.runs[1],
            metric,
            files: diff.files,
            lines: diff.lines.iter().map(line).collect(),
            margins,
        }
    }

    fn outruns_text(&self, diff: &SourceDiff<'_>) -> bool {
        let mut versions = self.margins.iter().zip(diff.texts);
        versions.any(|(margin, text)| {
            margin
                .lines
                .last()
                .is_some_and(|cost| cost.line as usize > text.lines.len())
        })
    }

    fn unit(&self) -> &str {
        // A run that lacks the metric names none.
        self.margins[0].unit.as_str().max(&self.margins[1].unit)
    }

    fn title(&self) -> String {
        let [before, after] = self.files;
        if before == after {
            format!("{before}: {}", self.metric)
        } else {
            format!("{before} to {after}: {}", self.metric)
        }
    }

    /// The names of `fields`.
    fn header(&self) -> Vec<String> {
        if !self.is_diff {
            return ["line", KINDS[0], KINDS[1]].map(str::to_owned).into();
        }
        let mut names = vec!["line_a".to_owned(), "line_b".to_owned()];
        for kind in KINDS {
            names.extend(["a", "b", "change"].map(|part| format!("{kind}_{part}")));
        }
        names
    }

    /// A line's numbers, and its costs.
    fn fields(&self, line: &Line<'_>) -> (Vec<Option<u32>>, Vec<Option<f64>>) {
        if !self.is_diff {
            return (
                vec![line.numbers[0]],
                line.costs.map(|cost| cost.values[0]).into(),
            );
        }
        let costs = line
            .costs
            .map(|cost| [cost.values[0], cost.values[1], cost.change]);
        (line.numbers.into(), costs.concat())
    }

    fn write_csv(&self, out: &mut Sink<'_>) -> Result<()> {
        let mut csv = out.csv(b',');
        csv.header(self.header().iter().map(String::as_str).chain(["text"]))?;
        for line in &self.lines {
            let (numbers, costs) = self.fields(line);
            for number in numbers {
                csv.integer(number)?;
            }
            for cost in costs {
                csv.number(cost.unwrap_or(f64::NAN))?;
            }
            csv.text(line.text)?;
            csv.end_record()?;
        }
        csv.finish()
    }

    fn document(&self) -> Value {
        let header = self.header();
        let record = |line: &Line<'_>| -> Value {
            let (numbers, costs) = self.fields(line);
            let values = numbers
                .into_iter()
                .map(Value::from)
                .chain(costs.into_iter().map(Value::from));
            let fields = header.iter().map(String::as_str).zip(values);
            fields.chain([("text", line.text.into())]).collect()
        };
        json!({
            "metric": self.metric,
            "unit": self.unit(),
            "files": self.files[..=usize::from(self.is_diff)],
            "lines": self.lines.iter().map(record).collect::<Value>(),
        })
    }

    /// The lines that matter and those around them. `None` stands for a stretch of others.
    fn excerpt(&self, around: usize) -> Vec<Option<&Line<'a>>> {
        let matters = |line: &Line<'_>| {
            let mut values = line.costs.iter().flat_map(|cost| cost.values).flatten();
            line.numbers.contains(&None) || values.any(|value| value != 0.0)
        };
        let mut excerpt = Vec::new();
        let mut next = 0;
        for index in (0..self.lines.len()).filter(|&index| matters(&self.lines[index])) {
            let first = index.saturating_sub(around).max(next);
            if first > next && !excerpt.is_empty() {
                excerpt.push(None);
            }
            next = index.saturating_add(around).min(self.lines.len() - 1) + 1;
            excerpt.extend(self.lines[first..next].iter().map(Some));
        }
        excerpt
    }

    fn table(&self, around: usize) -> TextTable {
        let excerpt = self.excerpt(around);
        let values = self
            .lines
            .iter()
            .flat_map(|line| line.costs)
            .flat_map(|cost| cost.values);
        let format = NumberFormat::new(self.unit(), largest(values.flatten())).styled(Plain);
        let mut table = TextTable::default();
        let mut add = |heading: String, align, text: &dyn Fn(&Line<'_>) -> Option<String>| {
            let cells: Vec<String> = excerpt
                .iter()
                .map(|line| line.and_then(text).unwrap_or_default())
                .collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                table.column(heading, align, cells);
            }
        };
        let versions: &[&str] = if self.is_diff { &["A ", "B "] } else { &[""] };
        let unless_zero = |value: Option<f64>| value.filter(|&value| value != 0.0);
        for (position, kind) in KINDS.into_iter().enumerate() {
            for (version, letter) in versions.iter().enumerate() {
                add(
                    format.header(&format!("{letter}{kind}")),
                    Align::Right,
                    &|line| {
                        unless_zero(line.costs[position].values[version])
                            .map(|value| format.value(value))
                    },
                );
            }
            if self.is_diff {
                add("change".to_owned(), Align::Right, &|line| {
                    unless_zero(line.costs[position].change).map(|change| format.signed(change))
                });
            }
        }
        for (version, letter) in versions.iter().enumerate() {
            add(format!("{letter}line"), Align::Right, &|line| {
                line.numbers[version].map(|number| number.to_string())
            });
        }
        let code = |line: &Option<&Line<'_>>| match line {
            None => "...".to_owned(),
            Some(line) if line.numbers[0].is_none() => format!("+ {}", line.text),
            Some(line) if line.numbers[1].is_none() => format!("- {}", line.text),
            Some(line) => format!("  {}", line.text),
        };
        table.column("  source", Align::Left, excerpt.iter().map(code));
        table
    }
}
