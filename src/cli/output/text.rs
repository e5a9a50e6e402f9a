//! How rows, cells and restrictions read in a terminal.

use crate::analysis::run::{Counting, Run};
use crate::analysis::table::outline::Line;
use crate::analysis::table::{Cell, Table};
use crate::analysis::view::{Role, ViewKind};
use crate::bytes::sink::{Sink, printable};
use crate::error::Result;
use crate::figure::number::{NumberFormat, Style, UNDEFINED, UNKNOWN};
use crate::model::{Kind, base_name};
use crate::protocol::Study;
use crate::protocol::rows::Label;

/// Deeper rows are not indented further, and give their depth as a number.
const MOST_INDENTED: u32 = 40;

/// The row's name and place, indented by its depth.
pub fn indented_name(table: &Table, line: &Line) -> String {
    let indent = "  ".repeat(line.depth.min(MOST_INDENTED) as usize);
    let depth = if line.depth > MOST_INDENTED {
        format!("({}) ", line.depth)
    } else {
        String::new()
    };
    let label = Label::of(table, line.row);
    let is_code = !matches!(label.role, Role::Module | Role::File);
    let mark = match (label.role, label.kind) {
        (Role::Caller, _) => "from ",
        (Role::Call, _) => "calls ",
        (_, Kind::Inlined | Kind::Macro) => "[I] ",
        _ => "",
    };
    let place = match (&label.detail, label.call_line, label.line) {
        (Some(detail), ..) => format!("  {detail}"),
        (None, line @ 1.., _) if !label.call_file.is_empty() => {
            format!("  {}:{line}", base_name(&label.call_file))
        }
        (None, _, line @ 1..)
            if is_code
                && label.kind.is_procedure()
                && table.kind != ViewKind::TopDown
                && !label.file.is_empty() =>
        {
            format!("  {}:{line}", base_name(&label.file))
        }
        _ => String::new(),
    };
    format!("{indent}{depth}{mark}{}{place}", label.short_name)
}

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

/// One unit and precision for all these cells.
pub fn number_format<'a>(unit: &str, cells: impl IntoIterator<Item = &'a Cell>) -> NumberFormat {
    let largest = crate::figure::number::largest(cells.into_iter().filter_map(Cell::number));
    NumberFormat::new(unit, largest).styled(Style::Plain)
}

/// A line for each way in which the numbers are not those of the whole runs.
pub fn write_restrictions(study: &Study, runs: &[Run], out: &mut Sink<'_>) -> Result<()> {
    for run in runs {
        if let Some(chosen) = &run.chosen {
            let all = Style::Plain.counted(run.experiment.ranks.len(), "rank");
            writeln!(
                out,
                "Only {} of the {all} of {}",
                chosen.len(),
                printable(&run.label)
            )?;
        }
    }
    if let Some(range) = study.time {
        let is_sampled = runs.iter().any(|run| {
            run.whole
                .trace
                .as_ref()
                .is_some_and(|trace| trace.is_sampled())
        });
        let end = if range.to.is_finite() {
            format!("{} s", range.to)
        } else {
            "the end".to_owned()
        };
        writeln!(
            out,
            "Only from {} s to {end}{}",
            range.from,
            if is_sampled {
                ", by the durations of samples"
            } else {
                ""
            }
        )?;
    }
    if !study.filters.is_empty() {
        let patterns: Vec<&str> = study
            .filters
            .iter()
            .map(|filter| &*filter.pattern)
            .collect();
        writeln!(out, "Filtered by {}", printable(&patterns.join(", ")))?;
    }
    if runs.iter().any(|run| run.per_process) {
        writeln!(out, "Values are means per process")?;
    }
    Ok(())
}

/// Says which ranks count in statistics.
pub fn counting_note(run: &Run, counted: usize) -> String {
    let note = describe_counted(run, counted);
    if run.experiment.origin.has_ranks_from_trace {
        note + " Each rank's time comes from its trace."
    } else {
        note
    }
}

fn describe_counted(run: &Run, counted: usize) -> String {
    let chosen = run
        .chosen
        .as_ref()
        .map_or(run.experiment.ranks.len(), Vec::len);
    let ranks = Style::Plain.counted(chosen, "rank");
    if counted == chosen {
        return format!("Statistics are over {ranks}.");
    }
    let unknown = run
        .chosen_ranks()
        .into_iter()
        .filter(|&rank| !run.experiment.ranks.is_measured(rank))
        .count();
    if counted + unknown == chosen {
        return format!("Statistics are over {counted} of {ranks}; the others have no trace.");
    }
    if run.counting == Counting::All {
        return format!(
            "Statistics are over {counted} of {ranks}; the others cannot have this metric."
        );
    }
    format!("Statistics are over {counted} of {ranks}; --all-ranks counts every thread and stream.")
}
