//! One row's values on the ranks of every run, side by side along one axis.

use std::sync::Arc;

use super::map::MapOf;
use super::{Plot, PlotKind, name_in_run, side, summaries};
use crate::analysis::ranks::groups::{Grouping, Groups, have_same_layout, places};
use crate::analysis::run::Counting;
use crate::analysis::table::{RowId, Table};
use crate::error::{Error, Result};
use crate::figure::Figure;
use crate::figure::kinds::distribution::{Distribution, Points, RankChart, Series, Side, Slots, Subject, group_label};
use crate::figure::kinds::histogram::Histogram;
use crate::figure::kinds::map::Map;
use crate::figure::kinds::ranks::Ranks;
use crate::model::{Combine, Content, Coordinates, RankId, RankKind, RankTable, Scope};
use crate::progress::Progress;
use crate::query::study::Prepared;
use crate::query::{Engine, Query, Study};

/// The ranks that count for a metric, and their places. They are the same for every row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct LayoutOf(pub Study, pub String, pub Grouping);

pub(super) struct Layout {
    pub slots: Slots,
    /// Of the runs that have the metric on each rank.
    pub points: Vec<Arc<Points>>,
}

impl Query for LayoutOf {
    type Answer = Layout;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Layout> {
        let Self(study, metric, grouping) = self;
        let runs = engine.get(&Prepared(study.clone()), progress)?;
        let mut points = Vec::new();
        for (position, (run, own)) in runs.runs.iter().zip(&runs.metrics.named(metric)?.runs).enumerate() {
            let Some(own) = own.filter(|own| run.has_series(own.id)) else { continue };
            let table = run.experiment.ranks.clone();
            let counted = run.counted_ranks(own.id, progress)?;
            if counted.is_empty() {
                continue;
            }
            let groups = Groups::new(&table, counted, *grouping);
            let groups = groups.map_err(|error| error.about(&study.runs[position].path))?;
            let (side, slots) =
                (Side { run: position, label: run.label.clone() }, (0..groups.count() as u32).collect());
            points.push(Points { side, table, grouping: *grouping, groups, slots });
        }
        let slots = match &points[..] {
            [] => Slots { title: "", count: 0, period: 1, label: Arc::new(|_| String::new()) },
            [first, others @ ..] if others.iter().all(|other| have_same_places(first, other)) => own_slots(first),
            _ if *grouping == Grouping::Node => {
                let count = points.iter().map(|run| run.groups.count()).max().unwrap_or(0);
                Slots { title: "Node, in each run's order", count, period: 1, label: Arc::new(|slot| slot.to_string()) }
            }
            _ => joint_slots(&mut points, *grouping)?,
        };
        Ok(Layout { slots, points: points.into_iter().map(Arc::new).collect() })
    }

    fn weight(layout: &Layout) -> usize {
        layout.points.iter().map(|points| points.table.len() * 16).sum()
    }
}

fn have_same_places(one: &Points, other: &Points) -> bool {
    let have_same_nodes = || {
        one.groups.count() == other.groups.count()
            && (0..one.groups.count()).all(|point| one.label(point) == other.label(point))
    };
    match one.grouping {
        Grouping::Node => have_same_nodes(),
        _ => one.groups.all_members() == other.groups.all_members() && have_same_layout(&one.table, &other.table),
    }
}

fn leaders(points: &Points) -> Vec<RankId> {
    (0..points.groups.count()).map(|point| points.groups.members(point)[0]).collect()
}

fn own_slots(points: &Points) -> Slots {
    slots_of(points.table.clone(), leaders(points), points.grouping)
}

fn slots_of(table: Arc<RankTable>, leaders: Vec<RankId>, grouping: Grouping) -> Slots {
    let title = [table.axis().title(), "Process", "Node"][grouping as usize];
    let same_process = |a: &RankId, b: &RankId| table.coordinates(*a).process == table.coordinates(*b).process;
    let mut sizes = leaders.chunk_by(same_process).map(<[RankId]>::len);
    let period = sizes.next().filter(|&first| first < leaders.len() && sizes.all(|size| size == first)).unwrap_or(1);
    Slots {
        title,
        count: leaders.len(),
        period,
        label: Arc::new(move |slot| group_label(&table, leaders[slot], grouping)),
    }
}

/// A slot for each process and thread that any run has, so that equal ranks stand above each other.
fn joint_slots(runs: &mut [Points], grouping: Grouping) -> Result<Slots> {
    let places_of = |points: &Points| {
        let own = places(&points.table, &leaders(points)).into_iter();
        own.map(|place| if grouping == Grouping::Rank { place } else { (place.0, RankKind::Cpu, 0, 0) })
            .collect::<Vec<_>>()
    };
    let mut joint: Vec<_> = runs.iter().flat_map(places_of).collect();
    joint.sort_unstable();
    joint.dedup();
    for points in runs {
        let mut placed: Vec<_> = places_of(points).into_iter().zip(leaders(points)).collect();
        placed.sort_unstable();
        points.slots = placed.iter().map(|(place, _)| joint.partition_point(|other| other < place) as u32).collect();
        if grouping == Grouping::Rank {
            points.groups = Groups::new(&points.table, placed.into_iter().map(|(_, rank)| rank).collect(), grouping)?;
        }
    }
    let coordinates = joint.iter().map(|&(process, kind, thread, _)| Coordinates { node: None, process, thread, kind });
    let table = Arc::new(RankTable::new(coordinates, Vec::new()));
    Ok(slots_of(table.clone(), table.ids().collect(), grouping))
}

/// The row's values at these points. They are unknown where the run lacks the row.
pub(super) fn series(
    table: &Table,
    row: RowId,
    points: &Arc<Points>,
    metric: &str,
    scope: Scope,
    progress: &Progress,
) -> Result<Series> {
    let run = points.side.run;
    let values = match (table.measure(run, metric, scope)?, table.rows.side(row, run)) {
        (Some((measure, factor)), Some(own)) => {
            let values =
                table.runs()[run].grouped_series(&*table.views[run], own, measure, &points.groups, progress)?;
            values.into_iter().map(|value| value * factor).collect()
        }
        _ => vec![f64::NAN; points.groups.count()],
    };
    Ok(Series::new(points.clone(), values))
}

/// Says how a group's value comes from those of its threads.
pub(super) fn grouped_subject(plot: &Plot, table: &Table, row: RowId, scope: Scope) -> Result<Subject> {
    let (subject, metric) = (plot.subject(table, row, scope)?, &table.study.metrics.named(&plot.metric)?.metric);
    let how = match metric.over_ranks {
        _ if plot.grouping == Grouping::Rank || matches!(metric.content, Content::Formula { .. }) => "",
        Combine::Sum => ", summed",
        Combine::Min => ", least",
        Combine::Max => ", most",
        Combine::Never => "",
    };
    Ok(Subject { quantity: subject.quantity + how, ..subject })
}

/// The plot's study, counting GPU streams instead if the row ran on them alone in every run that has it.
fn counting_for(plot: &Plot, table: &Table, row: RowId, progress: &Progress) -> Result<Study> {
    let mut are_kernels = Vec::new();
    for (position, run) in table.runs().iter().enumerate() {
        let measure = table.measure(position, &plot.metric, plot.scope_of(row))?;
        if let Some(((measure, _), side)) = measure.zip(table.rows.side(row, position)) {
            are_kernels.push(run.streams_of_kernel(&*table.views[position], side, measure, progress)?.is_some());
        }
    }
    let is_kernel = !are_kernels.is_empty() && !are_kernels.contains(&false);
    Ok(Study { counting: if is_kernel { Counting::Streams } else { plot.study.counting }, ..plot.study.clone() })
}

/// Only a plot's study, view, row, metric, scope and grouping matter to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct DistributionOf(Plot);

impl Query for DistributionOf {
    type Answer = Distribution;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Distribution> {
        let plot = &self.0;
        let (table, row) = plot.locate(engine, progress)?;
        let layout = engine
            .get(&LayoutOf(counting_for(plot, &table, row, progress)?, plot.metric.clone(), plot.grouping), progress)?;
        let (scope, mut all, mut absent) = (plot.scope_of(row), Vec::new(), Vec::new());
        for run in 0..table.runs().len() {
            match layout.points.iter().find(|points| points.side.run == run) {
                _ if table.rows.side(row, run).is_none() => absent.push((side(&table, run), "lacks this row")),
                _ if table.measure(run, &plot.metric, scope)?.is_none() => {
                    absent.push((side(&table, run), "lacks this metric"))
                }
                None => absent.push((side(&table, run), "no per-rank values")),
                Some(points) => match series(&table, row, points, &plot.metric, scope, progress)? {
                    unknown if unknown.statistics.max.is_nan() => {
                        absent.push((side(&table, run), "unknown on every rank"))
                    }
                    known => all.push(known),
                },
            }
        }
        let subject = grouped_subject(plot, &table, row, scope)?;
        let names = (0..table.runs().len()).map(|run| name_in_run(&table, row, run)).collect();
        Ok(Distribution { subject, names, grouping: plot.grouping, slots: layout.slots.clone(), series: all, absent })
    }

    fn weight(distribution: &Distribution) -> usize {
        distribution.series.iter().map(|series| size_of_val(&series.values[..])).sum()
    }
}

/// All that the window shows of a row's ranks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RankPlotOf(pub Plot);

pub struct RankPlot {
    pub distribution: Arc<Distribution>,
    pub body: Body,
    pub has_iterations: bool,
}

pub enum Body {
    Chart(Arc<dyn RankChart>),
    Map(Arc<Map>),
    /// The iterations, or the band where there are no per-rank values.
    Other(Arc<dyn Figure>),
    /// Why there is nothing to draw.
    Nothing(Error),
}

impl Query for RankPlotOf {
    type Answer = RankPlot;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<RankPlot> {
        let plot = &self.0;
        let shared = Plot { kind: PlotKind::Ranks, only_run: None, bins: None, map: None, top: None, ..plot.clone() };
        let distribution = engine.get(&DistributionOf(shared), progress)?;
        let iterations = summaries::iterations(plot, engine, progress);
        let has_iterations = iterations.is_ok();
        let body = match plot.kind {
            PlotKind::Scaling => Ok(Body::Other(Arc::new(super::comparison::scaling(plot, engine, progress)?))),
            PlotKind::Iterations => iterations.map(|figure| Body::Other(Arc::new(figure))),
            _ if distribution.series.is_empty() => {
                summaries::band(plot, engine, progress).map(|band| Body::Other(Arc::new(band)))
            }
            PlotKind::Map => engine.get(&MapOf(plot.clone()), progress).map(Body::Map),
            PlotKind::Sorted => Ok(Body::Chart(Arc::new(Ranks::sorted(distribution.clone(), plot.only_run)))),
            PlotKind::Histogram => {
                Ok(Body::Chart(Arc::new(Histogram::new(distribution.clone(), plot.only_run, plot.bins))))
            }
            _ => Ok(Body::Chart(Arc::new(Ranks::in_order(distribution.clone(), plot.only_run)))),
        };
        progress.check()?;
        Ok(RankPlot { distribution, body: body.unwrap_or_else(Body::Nothing), has_iterations })
    }

    fn weight(plot: &RankPlot) -> usize {
        DistributionOf::weight(&plot.distribution)
    }
}

pub(super) fn figure(plot: &Plot, engine: &Engine, progress: &Progress) -> Result<Arc<dyn Figure>> {
    plot.locate(engine, progress)?;
    Ok(match &engine.get(&RankPlotOf(plot.clone()), progress)?.body {
        Body::Chart(chart) => chart.clone(),
        Body::Map(map) => map.clone(),
        Body::Other(figure) => figure.clone(),
        Body::Nothing(why) => return Err(why.clone()),
    })
}
