//! Which rows of a view are printed, and how a row reads in text and in JSON.

use clap::{Args, ValueEnum};

use super::options::Format;
use crate::analysis::outline::{Line, Pruning, Sort, outline};
use crate::analysis::run::Run;
use crate::analysis::table::{Cell, RowId, Table};
use crate::analysis::view::{FlatLevel, Role, ViewKind};
use crate::error::{Error, Result};
use crate::figure::number::{NumberFormat, Style, UNKNOWN};
use crate::model::{Kind, base_name};
use crate::progress::Progress;
use crate::query::Study;
use crate::query::label::Label;
use crate::query::sink::{Sink, printable};

/// Deeper rows are not indented further, and give their depth as a number.
const MOST_INDENTED: u32 = 40;

const DEFAULT_TEXT_SHARE: f64 = 0.01;

/// In text, where a column's numbers are no shares of anything.
const DEFAULT_TEXT_TOP: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum View {
    /// Callees below their callers
    TopDown,
    /// Callers below each function
    BottomUp,
    /// Each piece of code, summed over all its contexts
    Flat,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Rows")]
pub struct ViewOptions {
    /// [default: top-down]
    #[arg(long)]
    view: Option<View>,

    /// What the flat view starts at [default: function]
    #[arg(long, value_name = "LEVEL")]
    by: Option<FlatLevel>,

    /// Rows down to this depth; the root is 0 [default: 2 for bottom-up, 1 for flat text, otherwise all]
    #[arg(long, value_name = "N")]
    depth: Option<u32>,

    /// The N largest children of each row
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Leave out rows below this share of the total [default: 1% in text without --top, otherwise 0]
    #[arg(long, value_name = "PERCENT", value_parser = share)]
    min_share: Option<f64>,
}

/// The rows to print.
pub struct Listed {
    pub lines: Vec<Line>,
    /// In words, what was left out unasked.
    pub omission: Option<String>,
}

impl Listed {
    pub fn rows(&self) -> Vec<RowId> {
        self.lines.iter().map(|line| line.row).collect()
    }
}

impl ViewOptions {
    pub fn kind(&self) -> Result<ViewKind> {
        match (self.view, self.by) {
            (None | Some(View::TopDown), None) => Ok(ViewKind::TopDown),
            (Some(View::BottomUp), None) => Ok(ViewKind::BottomUp),
            (None, level @ Some(_)) | (Some(View::Flat), level) => Ok(ViewKind::Flat(level.unwrap_or_default())),
            (Some(_), Some(_)) => Err(Error::new("--by applies to the flat view alone").advise("Use --view flat.")),
        }
    }

    pub fn has_min_share(&self) -> bool {
        self.min_share.is_some()
    }

    /// `whole` is what the sorted column's numbers are shares of, if anything.
    pub fn list(
        &self,
        table: &Table,
        sort: &Sort,
        whole: Option<f64>,
        format: Format,
        progress: &Progress,
    ) -> Result<Listed> {
        let is_brief = format == Format::Text && self.top.is_none() && self.min_share.is_none();
        let whole = whole.filter(|&whole| whole > 0.0 && sort.column.is_some());
        let share = self.min_share.or(is_brief.then_some(DEFAULT_TEXT_SHARE)).filter(|&share| share > 0.0);
        let least = share.zip(whole).map(|(share, whole)| share * whole);
        let most = self.top.or((is_brief && least.is_none() && sort.column.is_some()).then_some(DEFAULT_TEXT_TOP));
        let depth = self.depth.unwrap_or(match table.kind {
            ViewKind::BottomUp => 2,
            ViewKind::Flat(_) if format == Format::Text => 1,
            _ => u32::MAX,
        });
        let lines = outline(table, RowId::ROOT, sort, Pruning { most, least }, |_, level| level < depth, progress)?;
        let omission = (is_brief && lines.iter().any(|line| line.pruned > 0)).then(|| match least {
            Some(_) => "Rows below 1 % are left out; --min-share 0 shows all.".to_owned(),
            None => {
                format!("Only the {DEFAULT_TEXT_TOP} largest children of a row are listed; --min-share 0 shows all.")
            }
        });
        Ok(Listed { lines, omission })
    }
}

/// `5%` or `5`, as a fraction.
pub fn share(text: &str) -> std::result::Result<f64, &'static str> {
    let percent: Option<f64> = text.trim().trim_end_matches('%').trim_end().parse().ok();
    percent
        .filter(|percent| percent.is_finite() && *percent >= 0.0)
        .map(|percent| percent / 100.0)
        .ok_or("expected a percentage such as 5%")
}

/// The row's name and place, indented by its depth.
pub fn indented_name(table: &Table, line: &Line) -> String {
    let indent = "  ".repeat(line.depth.min(MOST_INDENTED) as usize);
    let depth = if line.depth > MOST_INDENTED { format!("({}) ", line.depth) } else { String::new() };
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
        (None, line @ 1.., _) if !label.call_file.is_empty() => format!("  {}:{line}", base_name(&label.call_file)),
        (None, _, line @ 1..)
            if is_code && label.kind.is_procedure() && table.kind != ViewKind::TopDown && !label.file.is_empty() =>
        {
            format!("  {}:{line}", base_name(&label.file))
        }
        _ => String::new(),
    };
    format!("{indent}{depth}{mark}{}{place}", label.short_name)
}

/// A zero is blank, a row that the run lacks is a dash, and what is not known a question mark.
pub fn cell_text(cell: &Cell, number: impl FnOnce(f64) -> String) -> String {
    match cell {
        Cell::Number(0.0) | Cell::Spread(_) => String::new(),
        Cell::Number(value) => number(*value),
        Cell::Unknown => UNKNOWN.to_owned(),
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
            writeln!(out, "Only {} of the {all} of {}", chosen.len(), printable(&run.label))?;
        }
    }
    if let Some(range) = study.time {
        let is_sampled = runs.iter().any(|run| run.whole.trace.as_ref().is_some_and(|trace| trace.is_sampled()));
        let end = if range.to.is_finite() { format!("{} s", range.to) } else { "the end".to_owned() };
        writeln!(
            out,
            "Only from {} s to {end}{}",
            range.from,
            if is_sampled { ", by the durations of samples" } else { "" }
        )?;
    }
    if !study.filters.is_empty() {
        let patterns: Vec<&str> = study.filters.iter().map(|filter| &*filter.pattern).collect();
        writeln!(out, "Filtered by {}", printable(&patterns.join(", ")))?;
    }
    if runs.iter().any(|run| run.per_process) {
        writeln!(out, "Values are means per process")?;
    }
    Ok(())
}

/// `"depth": …, "name": …, "kind": …, "file": …, "line": …, "call_line": …`, without braces.
pub fn write_json_identity(table: &Table, line: &Line, out: &mut Sink<'_>) -> Result<()> {
    let (row, symbols) = table.site(line.row);
    write!(out, r#""depth":{},"name":"#, line.depth)?;
    out.json(&table.name(line.row))?;
    write!(out, r#","kind":"{}","file":"#, row.kind_name())?;
    out.json(&Some(symbols.file(row.site.file)).filter(|file| !file.is_empty()))?;
    for (key, line) in [(r#","line":"#, row.site.line), (r#","call_line":"#, row.site.call_line)] {
        out.put(key)?;
        out.json(&(line > 0).then_some(line))?;
    }
    if let Some(detail) = table.detail(line.row) {
        out.put(r#","detail":"#)?;
        out.json(detail)?;
    }
    Ok(())
}

/// A map from each metric to its cell, of which it takes one per metric. Zeros are left out.
pub fn write_json_values(metrics: &[&str], cells: &mut dyn Iterator<Item = &Cell>, out: &mut Sink<'_>) -> Result<()> {
    out.put("{")?;
    for (index, (metric, cell)) in metrics.iter().zip(cells).filter(|(_, cell)| cell.number() != Some(0.0)).enumerate()
    {
        out.put(if index > 0 { "," } else { "" })?;
        out.json(metric)?;
        out.put(":")?;
        out.json(&cell.number())?;
    }
    out.put("}")
}

/// Says which ranks count in statistics.
pub fn counting_note(run: &Run, counted: usize) -> String {
    let chosen = run.chosen.as_ref().map_or(run.experiment.ranks.len(), Vec::len);
    let ranks = Style::Plain.counted(chosen, "rank");
    if counted == chosen {
        return format!("Statistics are over {ranks}.");
    }
    format!("Statistics are over {counted} of {ranks}; --all-ranks counts idle threads, and CPU and GPU together.")
}
