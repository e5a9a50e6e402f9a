//! The lanes of a heat map: the threads of one row, or several rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::layout::{Layout, grouped_subject, layout, series};
use super::plotted::{largest_rows, only_children, row_name};
use crate::analysis::ranks::groups::{Grouping, Groups, places};
use crate::analysis::table::{RowId, Table};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Points, Series, Slots, Subject};
use crate::figure::kinds::map::{Lane, Map, MapLayout, Panel};
use crate::model::{RankAxis, RankKind, Scope};
use crate::progress::Progress;
use crate::protocol::plot::{MapPlot, Plotted, RankOptions};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MapOf(pub Plotted, pub MapPlot);

impl Query for MapOf {
    type Answer = Map;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Map> {
        let Self(of, options) = self;
        let (table, row) = of.locate(engine, progress)?;
        let is_hybrid = table
            .runs()
            .iter()
            .any(|run| run.experiment.ranks.axis() == RankAxis::Hybrid);
        let by_default = if is_hybrid && options.ranks.group == Grouping::Rank {
            MapLayout::Threads
        } else {
            MapLayout::Rows
        };
        let layout = options.map.unwrap_or(by_default);
        let (subject, mut panels) = match layout {
            MapLayout::Threads => of_threads(of, &table, row, engine, progress)?,
            MapLayout::Rows => of_rows(of, &options.ranks, table, row, engine, progress)?,
        };
        panels.retain(|panel| {
            panel
                .lanes
                .iter()
                .any(|lane| !lane.series.statistics.max.is_nan())
        });
        if panels.is_empty() {
            return Err(Error::new(format!(
                "there are no per-rank values of {} to map",
                of.metric
            ))
            .advise("`rankscope plot band` shows what is known of the spread over ranks."));
        }
        Ok(Map {
            subject,
            layout,
            panels,
        })
    }

    fn weight(map: &Map) -> usize {
        map.panels
            .iter()
            .flat_map(|panel| &panel.lanes)
            .map(|lane| size_of_val(&lane.series.values[..]))
            .sum()
    }
}

fn shown<'a>(of: &Plotted, ranks: &'a Layout) -> impl Iterator<Item = &'a Arc<Points>> {
    ranks
        .points
        .iter()
        .filter(|points| of.only_run.is_none_or(|run| run == points.side.run))
}

fn panel_label(table: &Table, points: &Points) -> String {
    match table.runs().len() {
        1 => points.extent(),
        _ => format!("{}, {}", points.side.label, points.extent()),
    }
}

fn of_threads(
    of: &Plotted,
    table: &Table,
    row: RowId,
    engine: &Engine,
    progress: &Progress,
) -> Result<(Subject, Vec<Panel>)> {
    let scope = of.scope_of(row);
    let ranks = &*layout(of, Grouping::Rank, (table, &[row]), scope, engine, progress)?;
    let panel = |points: &Arc<Points>| {
        let (columns, lanes) =
            split_by_thread(&series(table, row, points, &of.metric, scope, progress)?)?;
        Ok(Panel {
            label: panel_label(table, points),
            columns,
            lanes,
        })
    };
    Ok((
        of.subject(table, row, scope)?,
        shown(of, ranks).map(panel).collect::<Result<_>>()?,
    ))
}

fn split_by_thread(whole: &Series) -> Result<(Slots, Vec<Lane>)> {
    let Points {
        side,
        table,
        groups,
        ..
    } = &*whole.points;
    let places = places(table, groups.all_members());
    let mut processes: Vec<u32> = places.iter().map(|place| place.0).collect();
    processes.sort_unstable();
    processes.dedup();
    let mut threads: BTreeMap<_, Vec<(u32, usize)>> = BTreeMap::new();
    for (point, (process, kind, thread, repeat)) in places.into_iter().enumerate() {
        let column = processes.partition_point(|&other| other < process) as u32;
        threads
            .entry((kind, thread, repeat))
            .or_default()
            .push((column, point));
    }
    let lane = |((kind, thread, _), mut cells): ((RankKind, u32, u32), Vec<(u32, usize)>)| {
        cells.sort_unstable();
        let members = cells
            .iter()
            .map(|&(_, point)| groups.all_members()[point])
            .collect();
        let (groups, slots) = (
            Groups::new(table, members, Grouping::Rank)?,
            cells.iter().map(|cell| cell.0).collect(),
        );
        let points = Points {
            side: side.clone(),
            table: table.clone(),
            grouping: Grouping::Rank,
            groups,
            slots,
        };
        let series = Series::new(
            Arc::new(points),
            cells
                .iter()
                .map(|&(_, point)| whole.values[point])
                .collect(),
        );
        Ok(Lane {
            label: format!("{}{thread}", if kind == RankKind::Gpu { "gpu" } else { "" }),
            series,
        })
    };
    let lanes = threads.into_iter().map(lane).collect::<Result<_>>()?;
    let columns = Slots {
        title: "Process",
        count: processes.len(),
        period: 1,
        label: Arc::new(move |slot| processes[slot].to_string()),
    };
    Ok((columns, lanes))
}

/// Below the root are few and dull rows, so the whole program is mapped by its costliest functions.
fn of_rows(
    of: &Plotted,
    options: &RankOptions,
    table: Arc<Table>,
    row: RowId,
    engine: &Engine,
    progress: &Progress,
) -> Result<(Subject, Vec<Panel>)> {
    let head = if table.rows.has_children(row) {
        row
    } else {
        table.rows.parent(row).unwrap_or(row)
    };
    let (table, scope) = match head {
        RowId::ROOT => (
            engine.get(
                &TableOf(of.study.clone(), ViewKind::Flat(FlatLevel::Function)),
                progress,
            )?,
            Scope::Exclusive,
        ),
        _ => (table, of.scope),
    };
    let head = if head == RowId::ROOT {
        head
    } else {
        only_children(&table, head)?.pop().unwrap_or(head)
    };
    let children = table.rows.children(head)?;
    let sizes = of
        .sides(&table)
        .into_iter()
        .map(|side| table.values(&children, side.run, &of.metric, scope, progress));
    let sizes: Vec<Vec<f64>> = sizes.collect::<Result<_>>()?;
    let mut rows = largest_rows(children, &sizes, options.rows.get());
    if rows.is_empty() {
        rows.push(head);
    }
    let ranks = &*layout(of, options.group, (&table, &rows), scope, engine, progress)?;
    let panel = |points: &Arc<Points>| {
        let lane = |&row: &RowId| {
            Ok(Lane {
                label: row_name(&table, row),
                series: series(&table, row, points, &of.metric, scope, progress)?,
            })
        };
        Ok(Panel {
            label: panel_label(&table, points),
            columns: ranks.slots.clone(),
            lanes: rows.iter().map(lane).collect::<Result<_>>()?,
        })
    };
    let subject = grouped_subject(of, options.group, &table, head, scope)?;
    let title = if head == RowId::ROOT {
        "Costliest functions".to_owned()
    } else {
        format!("Below {}", subject.row)
    };
    Ok((
        Subject {
            row: title,
            ..subject
        },
        shown(of, ranks).map(panel).collect::<Result<_>>()?,
    ))
}
