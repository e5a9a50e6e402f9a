//! The bars of a flame graph, read level by level down to those too thin to see.

use std::sync::Arc;

use super::plotted::{MakeFigure, name_in_run, row_name};
use crate::analysis::metrics::MetricInRun;
use crate::analysis::metrics::linear::adds_up;
use crate::analysis::run::Run;
use crate::analysis::table::search::Matcher;
use crate::analysis::table::{RowId, Table};
use crate::analysis::view::ViewKind;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Side, Subject};
use crate::figure::kinds::flame::{Bar, Flame};
use crate::figure::{Figure, Look, color};
use crate::model::{Kind, Scope, base_name};
use crate::progress::Progress;
use crate::protocol::plot::{Closeup, FlameOf, FlamePlot, Plotted};
use crate::protocol::rows::{Counterpart, Label};

/// Zooming shows what is deeper. Each level of callers costs as much as the one above, so they stop sooner.
pub const MOST_LEVELS: usize = 256;
const MOST_CALLER_LEVELS: usize = 48;

/// Of frames and loops between a row that both runs have and its parent in both.
const DEEPEST_WRAPPER: usize = 12;

impl MakeFigure for FlamePlot {
    fn figure(
        &self,
        of: &Plotted,
        look: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let request = FlameOf {
            of: of.clone(),
            options: self.clone(),
            closeup: Closeup::around(look.zoom[0]),
        };
        Ok(engine.get(&request, progress)?)
    }
}

/// A bar before it has a name.
#[derive(Clone, Copy)]
struct Span {
    row: RowId,
    parent: Option<usize>,
    start: f64,
    width: f64,
    values: [f64; 2],
}

struct Reader<'a> {
    table: &'a Table,
    sides: &'a [Side],
    metric: &'a str,
    /// An inverted graph splits each function's own cost by its callers.
    scope: Scope,
    progress: &'a Progress,
}

impl Query for FlameOf {
    type Answer = Flame;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Flame> {
        let is_inverted = self.options.inverted;
        let highlight = self.options.highlight.as_deref().unwrap_or_default();
        let of = &in_view(&self.of, self.options.view(), engine, progress)?;
        let (table, top) = of.locate(engine, progress)?;
        let sides = sides(of, &table)?;
        let scope = if is_inverted {
            Scope::Exclusive
        } else {
            Scope::Inclusive
        };
        let reader = Reader {
            table: &table,
            sides: &sides,
            metric: &of.metric,
            scope,
            progress,
        };
        let totals = Reader {
            scope: Scope::Inclusive,
            ..reader
        }
        .spans(&[RowId::ROOT])?[0];
        let mut level = vec![reader.top_span(top, totals)?];

        let matcher = Matcher::new(highlight);
        let (mut bars, mut is_found, mut is_squeezed) =
            (Vec::new(), matcher.for_rows(&table), false);
        for depth in 0..if is_inverted {
            MOST_CALLER_LEVELS
        } else {
            MOST_LEVELS
        } {
            bars.extend(level.iter().map(|span| {
                reader.bar(span, depth, span.row != RowId::ROOT && is_found(span.row))
            }));
            level = reader.below(&level, &mut bars, self.closeup, &mut is_squeezed)?;
            if level.is_empty() {
                break;
            }
        }
        let subject = of.subject(&table, top, scope)?;
        let per_process = if table.runs()[0].per_process {
            ", per process"
        } else {
            ""
        };
        let mut row = if is_inverted {
            format!("{}, inverted", subject.row)
        } else {
            subject.row
        };
        if let [a, b] = &sides[..] {
            row += &format!(": {} against {}", b.label, a.label);
        }
        let subject = Subject {
            row,
            quantity: subject.quantity + per_process,
            ..subject
        };
        let (is_searching, is_cut) = (!highlight.trim().is_empty(), !level.is_empty());
        Ok(Flame {
            subject,
            bars,
            totals: totals.values,
            is_searching,
            is_cut,
            is_squeezed,
            sides,
        })
    }

    fn weight(flame: &Flame) -> usize {
        flame
            .bars
            .iter()
            .map(|bar| size_of::<Bar>() + 2 * bar.full_name.len())
            .sum()
    }
}

/// With the row that stands for the same code in `view`.
fn in_view(of: &Plotted, view: ViewKind, engine: &Engine, progress: &Progress) -> Result<Plotted> {
    let mut moved = Plotted { view, ..of.clone() };
    if of.view != view && !of.row.is_root() {
        let counterpart = Counterpart {
            study: of.study.clone(),
            from: of.view,
            row: of.row,
            to: view,
            metric: of.metric.clone(),
        };
        moved.row = *engine.get(&counterpart, progress)?;
    }
    Ok(moved)
}

/// The first and the last run that have the metric.
fn sides(of: &Plotted, table: &Table) -> Result<Vec<Side>> {
    let shared = table.prepared.metrics.named(&of.metric)?;
    let has_no_parts = |(run, own): (&Run, &Option<MetricInRun>)| {
        own.is_some_and(|own| !adds_up(&run.experiment.metrics, own.id))
    };
    if table.runs().iter().zip(&shared.runs).any(has_no_parts) {
        return Err(Error::new(format!("{} does not add up over callees, so it has no flame graph", of.metric))
            .advise("Choose a measured metric, or a formula that only adds, subtracts and scales such metrics."));
    }
    let mut sides = of.sides(table);
    sides.retain(|side| shared.runs[side.run].is_some());
    if sides.len() > 2 {
        sides.drain(1..sides.len() - 1);
    }
    if sides.is_empty() {
        Err(Error::new(format!(
            "this run lacks the metric {}",
            of.metric
        )))
    } else {
        Ok(sides)
    }
}

impl Reader<'_> {
    /// A wrapper that only another run has takes this run's cost of the rows that it wraps.
    fn values(&self, rows: &[RowId], run: usize) -> Result<Vec<f64>> {
        // Without callers, only the exclusive values fit side by side.
        let metrics = &self.table.runs()[run].experiment.metrics;
        let shared = self.table.prepared.metrics.named(self.metric)?;
        let has_overlaps = shared.runs[run].is_some_and(|own| metrics[own.id.index()].has_overlaps);
        let scope = if has_overlaps && rows != [RowId::ROOT] {
            Scope::Exclusive
        } else {
            self.scope
        };
        let read = |rows: &[RowId]| {
            self.table
                .values(rows, run, self.metric, scope, self.progress)
        };
        let is_lacking = |row: RowId| {
            self.table.kind == ViewKind::TopDown && self.table.rows.side(row, run).is_none()
        };
        let mut values = read(rows)?;
        let mut lacking: Vec<(usize, RowId)> = rows
            .iter()
            .copied()
            .enumerate()
            .filter(|&(_, row)| is_lacking(row))
            .collect();
        for _ in 0..DEEPEST_WRAPPER {
            let mut below = Vec::new();
            for (index, row) in lacking {
                below.extend(
                    self.table
                        .rows
                        .children(row)?
                        .into_iter()
                        .map(|child| (index, child)),
                );
            }
            let wrapped: Vec<_>;
            (lacking, wrapped) = below.into_iter().partition(|&(_, row)| is_lacking(row));
            let (indices, wrapped): (Vec<usize>, Vec<RowId>) = wrapped.into_iter().unzip();
            indices
                .into_iter()
                .zip(read(&wrapped)?)
                .for_each(|(index, value)| values[index] += value);
        }
        Ok(values)
    }

    /// Two runs share the width equally, so that new rows and gone ones both show.
    fn spans(&self, rows: &[RowId]) -> Result<Vec<Span>> {
        let of_side = |side: &Side| self.values(rows, side.run);
        let columns: Vec<Vec<f64>> = self.sides.iter().map(of_side).collect::<Result<_>>()?;
        let span = |(index, &row): (usize, &RowId)| {
            let values = [columns[0][index], columns[columns.len() - 1][index]];
            Span {
                row,
                parent: None,
                start: 0.0,
                width: values[0].max(0.0).midpoint(values[1].max(0.0)),
                values,
            }
        };
        Ok(rows.iter().enumerate().map(span).collect())
    }

    fn top_span(&self, top: RowId, root: Span) -> Result<Span> {
        let mut span = if top == RowId::ROOT {
            root
        } else {
            self.spans(&[top])?[0]
        };
        if span.values.iter().any(|value| value.is_nan()) {
            span.width = self
                .spans(&self.children(top)?)?
                .iter()
                .map(|child| child.width)
                .sum();
        }
        if span.width > 0.0 && span.width.is_finite() {
            return Ok(span);
        }
        Err(Error::new(format!(
            "{} has no {} {} to draw",
            row_name(self.table, top),
            self.scope.name(),
            self.metric
        ))
        .advise("Choose another row or metric."))
    }

    /// Lines would double every level, and their cost shows as the room that the callees leave.
    fn children(&self, row: RowId) -> Result<Vec<RowId>> {
        let mut children = self.table.rows.children(row)?;
        children.retain(|&child| {
            !matches!(
                self.table.site(child).0.site.kind,
                Kind::Line | Kind::Address
            ) || self.table.rows.has_children(child)
        });
        Ok(children)
    }

    /// `bars` end in those of `level`.
    fn below(
        &self,
        level: &[Span],
        bars: &mut [Bar],
        closeup: Closeup,
        is_squeezed: &mut bool,
    ) -> Result<Vec<Span>> {
        let whole = bars[0].width;
        let families: Vec<Vec<RowId>> = level
            .iter()
            .map(|parent| self.children(parent.row))
            .collect::<Result<_>>()?;
        let (mut spans, mut below) = (self.spans(&families.concat())?.into_iter(), Vec::new());
        for ((index, parent), family) in (bars.len() - level.len()..).zip(level).zip(families) {
            let mut children: Vec<Span> = spans.by_ref().take(family.len()).collect();
            let total: f64 = children.iter().map(|child| child.width).sum();
            let fit = if total > parent.width {
                parent.width / total
            } else {
                1.0
            };
            // Files round their values, so children often exceed their parent by a little.
            *is_squeezed |= fit < 0.98 && total - parent.width > whole * Closeup::THINNEST;
            bars[index].below = total * fit;
            let least = |start: f64, width: f64| {
                whole * closeup.thinnest(start / whole, (start + width) / whole)
            };
            children.retain(|child| child.width * fit >= least(parent.start, parent.width));
            children.sort_by(|a, b| b.width.total_cmp(&a.width));
            let mut start = parent.start;
            for child in children {
                let width = child.width * fit;
                below.extend((width >= least(start, width)).then_some(Span {
                    parent: Some(index),
                    start,
                    width,
                    ..child
                }));
                start += width;
            }
        }
        Ok(below)
    }

    fn bar(&self, span: &Span, depth: usize, is_found: bool) -> Bar {
        let label = Label::in_run(self.table, span.row, self.sides[0].run);
        let value = |end: usize| {
            let is_present = label.in_runs[self.sides[end.min(self.sides.len() - 1)].run];
            (is_present || span.values[end] > 0.0).then_some(span.values[end])
        };
        let is_function = !matches!(label.kind, Kind::Root | Kind::Loop | Kind::Line);
        let short_name = name_in_run(self.table, span.row, self.sides[0].run);
        Bar {
            key: label.key,
            full_name: if span.row == RowId::ROOT {
                short_name.clone()
            } else {
                label.full_name.clone()
            },
            short_name,
            place: if is_function && label.line > 0 {
                format!("{}:{}", base_name(&label.file), label.line)
            } else {
                String::new()
            },
            function: is_function.then(|| {
                (
                    color::function(&label.stored_name, label.category),
                    label.category,
                )
            }),
            depth,
            parent: span.parent,
            below: 0.0,
            start: span.start,
            width: span.width,
            values: [value(0), value(1)],
            bound: self
                .table
                .bound_in_any_run(span.row, self.metric, self.scope),
            is_found,
        }
    }
}
