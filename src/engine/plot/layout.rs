//! Which ranks of each run a plot shows, and their places along one axis.

use std::sync::Arc;

use crate::analysis::ranks::groups::{Grouping, Groups, have_same_layout, places};
use crate::analysis::run::PeerSet;
use crate::analysis::table::{RowId, Table};
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::figure::kinds::distribution::{Points, Series, Side, Slots, Subject, group_label};
use crate::model::{Combine, Content, Coordinates, RankId, RankKind, RankTable, Scope};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::plot::Plotted;

/// It names no row, so that one answer serves all rows that are shown on the same ranks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct LayoutOf {
    study: Study,
    metric: String,
    grouping: Grouping,
    /// For each run. `None` stands for the peers of the whole program.
    peers: Vec<Option<PeerSet>>,
}

/// For a plot of these rows of the table.
pub fn layout(
    of: &Plotted,
    grouping: Grouping,
    (table, rows): (&Table, &[RowId]),
    scope: Scope,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<Layout>> {
    let of_run = |run| table.peers(rows, run, &of.metric, scope, progress);
    let needs: Vec<Option<PeerSet>> = (0..table.runs().len()).map(of_run).collect::<Result<_>>()?;
    // A run that lacks the rows must not widen the axis of those that have them.
    let first = needs.iter().flatten().copied().next();
    let peers = needs.into_iter().map(|need| need.or(first)).collect();
    engine.get(
        &LayoutOf {
            study: of.study.clone(),
            metric: of.metric.clone(),
            grouping,
            peers,
        },
        progress,
    )
}

pub struct Layout {
    pub slots: Slots,
    /// Of the runs that have the metric on each rank.
    pub points: Vec<Arc<Points>>,
}

impl Query for LayoutOf {
    type Answer = Layout;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Layout> {
        let Self {
            study,
            metric,
            grouping,
            peers,
        } = self;
        let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
        let mut points = Vec::new();
        for (position, (run, own)) in runs
            .runs
            .iter()
            .zip(&runs.metrics.named(metric)?.runs)
            .enumerate()
        {
            let Some(own) = own.filter(|own| run.has_series(own.id)) else {
                continue;
            };
            let table = run.experiment.ranks.clone();
            let classes = run.rank_classes(own.id, progress)?;
            let counted = classes.ranks(peers[position].unwrap_or(classes.usual()));
            if counted.is_empty() {
                continue;
            }
            let groups = Groups::new(&table, counted, *grouping);
            let groups = groups.map_err(|error| error.about(&study.runs[position].path))?;
            let (side, slots) = (
                Side {
                    run: position,
                    run_count: study.runs.len(),
                    label: run.label.clone(),
                },
                (0..groups.count() as u32).collect(),
            );
            points.push(Points {
                side,
                table,
                grouping: *grouping,
                groups,
                slots,
            });
        }
        let slots = match &points[..] {
            [] => Slots {
                title: "",
                count: 0,
                period: 1,
                label: Arc::new(|_| String::new()),
            },
            [first, others @ ..] if others.iter().all(|other| have_same_places(first, other)) => {
                own_slots(first)
            }
            _ if *grouping == Grouping::Node => {
                let count = points
                    .iter()
                    .map(|run| run.groups.count())
                    .max()
                    .unwrap_or(0);
                Slots {
                    title: "Node, in each run's order",
                    count,
                    period: 1,
                    label: Arc::new(|slot| slot.to_string()),
                }
            }
            _ => joint_slots(&mut points, *grouping)?,
        };
        Ok(Layout {
            slots,
            points: points.into_iter().map(Arc::new).collect(),
        })
    }

    fn weight(layout: &Layout) -> usize {
        layout
            .points
            .iter()
            .map(|points| points.table.len() * 16)
            .sum()
    }
}

fn have_same_places(one: &Points, other: &Points) -> bool {
    let have_same_nodes = || {
        one.groups.count() == other.groups.count()
            && (0..one.groups.count()).all(|point| one.label(point) == other.label(point))
    };
    match one.grouping {
        Grouping::Node => have_same_nodes(),
        _ => {
            one.groups.all_members() == other.groups.all_members()
                && have_same_layout(&one.table, &other.table)
        }
    }
}

fn leaders(points: &Points) -> Vec<RankId> {
    (0..points.groups.count())
        .map(|point| points.groups.members(point)[0])
        .collect()
}

fn own_slots(points: &Points) -> Slots {
    slots_of(points.table.clone(), leaders(points), points.grouping)
}

fn slots_of(table: Arc<RankTable>, leaders: Vec<RankId>, grouping: Grouping) -> Slots {
    let title = [table.axis().title(), "Process", "Node"][grouping as usize];
    let same_process =
        |a: &RankId, b: &RankId| table.coordinates(*a).process == table.coordinates(*b).process;
    let mut sizes = leaders.chunk_by(same_process).map(<[RankId]>::len);
    let period = sizes
        .next()
        .filter(|&first| first < leaders.len() && sizes.all(|size| size == first))
        .unwrap_or(1);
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
        own.map(|place| {
            if grouping == Grouping::Rank {
                place
            } else {
                (place.0, RankKind::Cpu, 0, 0)
            }
        })
        .collect::<Vec<_>>()
    };
    let mut joint: Vec<_> = runs.iter().flat_map(places_of).collect();
    joint.sort_unstable();
    joint.dedup();
    for points in runs {
        let mut placed: Vec<_> = places_of(points).into_iter().zip(leaders(points)).collect();
        placed.sort_unstable();
        points.slots = placed
            .iter()
            .map(|(place, _)| joint.partition_point(|other| other < place) as u32)
            .collect();
        if grouping == Grouping::Rank {
            points.groups = Groups::new(
                &points.table,
                placed.into_iter().map(|(_, rank)| rank).collect(),
                grouping,
            )?;
        }
    }
    let coordinates = joint.iter().map(|&(process, kind, thread, _)| Coordinates {
        node: None,
        process,
        thread,
        kind,
    });
    let table = Arc::new(RankTable::new(coordinates, Vec::new()));
    Ok(slots_of(table.clone(), table.ids().collect(), grouping))
}

/// The row's values at these points. They are unknown where the run lacks the row.
pub fn series(
    table: &Table,
    row: RowId,
    points: &Arc<Points>,
    metric: &str,
    scope: Scope,
    progress: &Progress,
) -> Result<Series> {
    let run = points.side.run;
    let values = match (
        table.measure(run, metric, scope)?,
        table.rows.side(row, run),
    ) {
        (Some((measure, factor)), Some(own)) => {
            let values = table.runs()[run].grouped_series(
                &*table.views[run],
                own,
                measure,
                &points.groups,
                progress,
            )?;
            values.into_iter().map(|value| value * factor).collect()
        }
        _ => vec![f64::NAN; points.groups.count()],
    };
    Ok(Series::new(points.clone(), values))
}

/// Says how a group's value comes from those of its threads.
pub fn grouped_subject(
    of: &Plotted,
    grouping: Grouping,
    table: &Table,
    row: RowId,
    scope: Scope,
) -> Result<Subject> {
    let (subject, metric) = (
        of.subject(table, row, scope)?,
        &table.prepared.metrics.named(&of.metric)?.metric,
    );
    let how = match metric.over_ranks {
        _ if grouping == Grouping::Rank || matches!(metric.content, Content::Formula { .. }) => "",
        Combine::Sum => ", summed",
        Combine::Min => ", least",
        Combine::Max => ", most",
        Combine::Never => "",
    };
    Ok(Subject {
        quantity: subject.quantity + how,
        ..subject
    })
}
