//! `rankscope machine`

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use crate::analysis::ranks::machine::Level;
use crate::analysis::ranks::outline::{Folds, MachineLine, Outline, PartValue};
use crate::bytes::sink::{Sink, printable};
use crate::cli::options::row::RowOptions;
use crate::cli::options::{Format, StudyOptions};
use crate::cli::output::json::StreamedDocument;
use crate::cli::output::markdown::Markdown;
use crate::cli::output::text::restrictions;
use crate::cli::output::text_table::{Align, TextTable};
use crate::cli::session::Session;
use crate::error::Result;
use crate::figure::kinds::machine::{COLUMNS, MachinePage};
use crate::figure::number::Style::Plain;
use crate::figure::number::{NumberFormat, largest};
use crate::protocol::Study;
use crate::protocol::compare::run_letter;
use crate::protocol::plot::{MachinePageOf, Plotted};
use crate::protocol::rows::FindRow;

const CHILDREN_IN_TEXT: usize = 32;
const LINES_IN_BLOCK: usize = 50_000;
const BAR_WIDTH: f64 = 30.0;

/// Print one row's value on every node, process and thread, as a tree
#[derive(Args)]
pub struct Arguments {
    /// The experiments' folders or main files; the first is the baseline
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// How to print it
    #[arg(long, default_value = "text")]
    format: Format,

    /// The last level to list [default: as many as fit a screen; all in CSV and JSON]
    #[arg(long, value_name = "LEVEL")]
    down_to: Option<Level>,

    /// List by number, and not the part with the highest rank first
    #[arg(long)]
    in_order: bool,

    /// List at most N parts of each part [default: 32; all in CSV and JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    #[command(flatten)]
    row: RowOptions,

    #[command(flatten)]
    study: StudyOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = Study {
        per_process: false,
        ..arguments.study.study(&arguments.paths)?
    };
    let summary = session.open(&study)?;
    let metric = &arguments.study.first_metric(&summary)?.metric.name;
    let (view, row) = *session.ask(FindRow(study.clone(), arguments.row.target()))?;
    let mut request = MachinePageOf {
        of: Plotted {
            view,
            row,
            scope: arguments.row.scope(),
            ..Plotted::whole_program(&study, metric)
        },
        outline: arguments.outline(),
        first: 0,
        count: LINES_IN_BLOCK,
    };
    if arguments.format.is_for_people() {
        request.count = usize::MAX;
    }
    let about_input = |error: crate::error::Error| error.about(&arguments.paths[0]);
    let page = session.ask(request.clone()).map_err(about_input)?;
    let mut notes = restrictions(&study, &summary);
    notes.extend(page.notes.iter().cloned());
    if page.unlisted > 0 {
        notes.push(format!(
            "{} more; --format csv gives all",
            Plain.count(page.unlisted)
        ));
    }
    let blocks = Blocks {
        session,
        request: &request,
        first: &page,
    };
    session.print(|out| match arguments.format {
        Format::Text => write_text(&page, &notes, out),
        Format::Csv => blocks.write_csv(out),
        Format::Json => blocks.write_json(out),
        Format::Markdown => {
            let mut markdown = Markdown::new(out);
            markdown.verdict(&format!("{}.", title(&page)))?;
            markdown.table(&table(&page, "· "))?;
            markdown.bullets(&notes)
        }
    })
}

impl Arguments {
    fn outline(&self) -> Outline {
        let mut outline = Outline {
            folds: Folds::down_to(self.down_to),
            in_order: self.in_order,
            top: self.top,
        };
        if self.format.is_for_people() {
            outline.top.get_or_insert(CHILDREN_IN_TEXT);
        } else {
            outline.folds.down_to.get_or_insert(Level::Thread);
        }
        outline
    }
}

/// All lines of a tree, which can be a million.
struct Blocks<'a> {
    session: &'a Session,
    request: &'a MachinePageOf,
    first: &'a MachinePage,
}

impl Blocks<'_> {
    /// Gives each line once for each run that has it, with that run's position among the page's.
    fn each_value(
        &self,
        mut write: impl FnMut(&MachineLine, usize, PartValue) -> Result<()>,
    ) -> Result<()> {
        let mut write_all = |page: &MachinePage| {
            for line in &page.lines {
                for (side, value) in line.values.iter().enumerate() {
                    value.map_or(Ok(()), |value| write(line, side, value))?;
                }
            }
            Ok(())
        };
        write_all(self.first)?;
        for first in (LINES_IN_BLOCK..self.first.line_count).step_by(LINES_IN_BLOCK) {
            let request = MachinePageOf {
                first,
                ..self.request.clone()
            };
            write_all(&*self.session.ask(request)?)?;
        }
        Ok(())
    }

    fn write_csv(&self, out: &mut Sink<'_>) -> Result<()> {
        let page = self.first;
        let mut csv = out.csv(b',');
        csv.header(COLUMNS)?;
        self.each_value(|line, side, value| {
            csv.text(&page.sides[side].0.label)?;
            csv.text(line.level_name())?;
            csv.text(line.node.as_deref().unwrap_or_default())?;
            csv.integer(line.process)?;
            csv.integer(line.thread)?;
            csv.integer(Some(value.ranks))?;
            for number in [value.total, value.min, value.mean, value.max] {
                csv.number(number)?;
            }
            csv.text(&page.subject.unit)?;
            csv.end_record()
        })?;
        csv.finish()
    }

    fn write_json(&self, out: &mut Sink<'_>) -> Result<()> {
        let page = self.first;
        let mut document = StreamedDocument::begin(out)?;
        document.entry("metric", &self.request.of.metric)?;
        document.entry("unit", &page.subject.unit)?;
        document.entry("combined", &page.total)?;
        document.entry("notes", &page.notes)?;
        document.list("parts", |list| {
            self.each_value(|line, side, value| {
                list.item(&record(line, page.sides[side].0.run, value))
            })
        })?;
        document.end()
    }
}

fn record(line: &MachineLine, run: usize, value: PartValue) -> Value {
    json!({
        "run": run,
        "level": line.level_name(),
        "node": line.node,
        "process": line.process,
        "thread": line.thread,
        "ranks": value.ranks,
        "total": value.total,
        "min": value.min,
        "mean": value.mean,
        "max": value.max,
    })
}

fn title(page: &MachinePage) -> String {
    let mut title = format!("{}: {}", page.subject.row, page.subject.quantity);
    if page.is_comparison {
        for (side, _) in &page.sides {
            title += &format!("; {} is {}", run_letter(side.run), side.label);
        }
    }
    title
}

fn write_text(page: &MachinePage, notes: &[String], out: &mut Sink<'_>) -> Result<()> {
    writeln!(out, "{}\n", printable(&title(page)))?;
    let mut table = table(page, "  ");
    if page.sides.len() == 1 {
        let [_, highest] = page.extremes();
        let bar = |line: &MachineLine| {
            let length =
                |value: f64| (BAR_WIDTH * (value / highest).clamp(0.0, 1.0)).round() as usize;
            let [mean, max] = line.values[0].map_or([0, 0], |own| [own.mean, own.max].map(length));
            "▇".repeat(mean) + &"░".repeat(max.saturating_sub(mean))
        };
        table.column("", Align::Left, page.lines.iter().map(bar));
    }
    table.write(out)?;
    if !notes.is_empty() {
        writeln!(out)?;
    }
    notes
        .iter()
        .try_for_each(|note| writeln!(out, "{}", printable(note)))
}

fn table(page: &MachinePage, indent: &str) -> TextTable {
    let unit = &page.subject.unit;
    let lines = || page.lines.iter();
    let per_rank = NumberFormat::new(unit, largest(page.extremes()))
        .fractional()
        .styled(Plain);
    let totals = lines()
        .flat_map(|line| line.values.iter().flatten())
        .map(|value| value.total);
    let summed = NumberFormat::new(unit, largest(totals)).styled(Plain);
    let mut table = TextTable::default();
    table.column(
        "Part",
        Align::Left,
        lines().map(|line| indent.repeat(line.depth) + &line.name),
    );
    for (position, (side, _)) in page.sides.iter().enumerate() {
        let mut add = |mut heading: String, text: &dyn Fn(PartValue) -> String| {
            if page.is_comparison {
                heading = format!("{} {heading}", run_letter(side.run));
            }
            let cell = |line: &MachineLine| line.values[position].map_or("-".to_owned(), text);
            table.column(heading, Align::Right, lines().map(cell));
        };
        add("Ranks".to_owned(), &|value| Plain.count(value.ranks));
        if let (Some(heading), [_]) = (page.total.heading(), &page.sides[..]) {
            // That of one rank is its mean, which has more digits.
            add(summed.header(heading), &|value| {
                if value.ranks > 1 {
                    summed.value(value.total)
                } else {
                    String::new()
                }
            });
        }
        add(per_rank.header("Mean"), &|value| per_rank.value(value.mean));
        add(per_rank.header("Max"), &|value| per_rank.value(value.max));
    }
    let heading = if page.sides.len() == 1 {
        "Against all"
    } else {
        "Change of mean"
    };
    let excess = |line| {
        page.excess(line)
            .map_or(String::new(), |share| Plain.signed_percent(share))
    };
    table.column(heading, Align::Right, lines().map(excess));
    table
}
