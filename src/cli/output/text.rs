//! How cells and restrictions read in a terminal.

use crate::analysis::run::Counting;
use crate::analysis::table::Cell;
use crate::bytes::sink::{Sink, printable};
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, UNDEFINED, UNKNOWN, largest};
use crate::protocol::Study;
use crate::protocol::summary::{RunSummary, Summary};

/// Only a zero is blank. A row that the run lacks is a dash, and what is not known a question mark.
pub fn cell_text(cell: &Cell, number: impl FnOnce(f64) -> String) -> String {
    match cell {
        Cell::Number(0.0) | Cell::Spread(_) => String::new(),
        Cell::Number(value) => number(*value),
        Cell::Bounded(value, bound) => Style::Plain.bounded(number(*value), Some(*bound)),
        Cell::Unknown => UNKNOWN.to_owned(),
        Cell::Undefined => UNDEFINED.to_owned(),
        Cell::Absent => "-".to_owned(),
        Cell::Rank(label) => label.clone(),
    }
}

pub fn cell_texts(cells: &[Cell], number: impl Fn(f64) -> String) -> Vec<String> {
    cells.iter().map(|cell| cell_text(cell, &number)).collect()
}

/// One unit and precision for all these cells.
pub fn number_format<'a>(unit: &str, cells: impl IntoIterator<Item = &'a Cell>) -> NumberFormat {
    let numbers = cells.into_iter().filter_map(Cell::number);
    NumberFormat::new(unit, largest(numbers)).styled(Style::Plain)
}

/// A line for each way in which the numbers are not those of the whole runs.
pub fn restrictions(study: &Study, summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for run in summary.runs.iter().filter(|run| run.has_rank_choice) {
        let all = Style::Plain.counted(run.ranks, "rank");
        lines.push(format!(
            "Only {} of the {all} of {}",
            run.chosen_ranks, run.label
        ));
    }
    if let Some(range) = study.time {
        let mut line = if range.to.is_finite() {
            format!("Only from {} s to {} s", range.from, range.to)
        } else {
            format!("Only from {} s to the end", range.from)
        };
        let mut traces = summary.runs.iter().filter_map(|run| run.trace);
        if traces.any(|trace| trace.is_sampled) {
            line += ", by the durations of samples";
        }
        lines.push(line);
    }
    if let Some(function) = &study.region {
        lines.push(format!("Only within {function}"));
    }
    if !study.filters.is_empty() {
        let patterns: Vec<&str> = study
            .filters
            .iter()
            .map(|filter| &*filter.pattern)
            .collect();
        lines.push(format!("Filtered by {}", patterns.join(", ")));
    }
    if let Some(function) = &study.per_call {
        lines.push(format!("Values are per call of {function}"));
    }
    if summary.runs.iter().any(|run| run.is_per_process) {
        lines.push("Values are means per process".to_owned());
    }
    lines
}

pub fn write_restrictions(study: &Study, summary: &Summary, out: &mut Sink<'_>) -> Result<()> {
    write_lines(restrictions(study, summary), out)
}

pub fn write_lines(
    lines: impl IntoIterator<Item = impl AsRef<str>>,
    out: &mut Sink<'_>,
) -> Result<()> {
    for line in lines {
        writeln!(out, "{}", printable(line.as_ref()))?;
    }
    Ok(())
}

/// Says which ranks count in statistics.
pub fn counting_note(run: &RunSummary, counted: usize) -> String {
    let note = describe_counted(run, counted);
    if run.has_ranks_from_trace {
        note + " Each rank's time comes from its trace."
    } else {
        note
    }
}

fn describe_counted(run: &RunSummary, counted: usize) -> String {
    let ranks = Style::Plain.counted(run.chosen_ranks, "rank");
    if counted == run.chosen_ranks {
        return format!("Statistics are over {ranks}.");
    }
    let others = if counted + run.unmeasured_ranks == run.chosen_ranks {
        "the others have no trace"
    } else if run.counting == Counting::All {
        "the others cannot have this metric"
    } else {
        "--all-ranks counts every thread and stream"
    };
    format!("Statistics are over {counted} of {ranks}; {others}.")
}
