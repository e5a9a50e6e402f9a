//! The functions that cost the most.

use serde::{Deserialize, Serialize};

use super::activity::{Activity, activities, is_collective};
use super::busy::idle_part;
use super::conclusion::{Place, costliest, has_negative_parts};
use super::costly::Costly;
use super::imbalance::{Imbalance, Imbalances, imbalances};
use super::ranks::library_threads;
use crate::analysis::bound::Bound;
use crate::analysis::run::Run;
use crate::analysis::view::{View, ViewRow};
use crate::error::Result;
use crate::model::{Measure, MetricId, Scope, StandIn};
use crate::order::OrderBy;
use crate::progress::Progress;

const HOTTEST: usize = 8;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Functions {
    pub hottest: Vec<HotFunction>,
    /// The position there of the first that the program can do something about.
    pub first_of_program: Option<usize>,
    /// How many functions' own cost is not known.
    pub unknown: usize,
    /// `None` where nothing is known about the spread over ranks.
    pub imbalances: Option<Imbalances>,
    /// Some cost is in communication or synchronisation, where no imbalance is sought.
    pub omits_waiting: bool,
    /// All of it is.
    pub is_all_waiting: bool,
    /// As in a difference of two runs, where neither a share nor an imbalance has a meaning.
    pub has_negative_costs: bool,
}

impl Functions {
    pub fn most_uneven(&self) -> &[Imbalance] {
        self.imbalances.as_ref().map_or(&[], |found| &found.worst)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HotFunction {
    pub place: Place,
    /// Exclusive, over all its contexts.
    pub value: f64,
    /// `None` where the value is exact.
    pub bound: Option<Bound>,
    /// NaN for a metric whose values are no parts of the total.
    pub share: f64,
}

/// `flat` is the run's flat view by function.
pub fn functions(
    run: &Run,
    flat: &dyn View,
    metric: MetricId,
    progress: &Progress,
) -> Result<Functions> {
    let measure = Measure::exclusive(metric);
    let rows = flat.children(ViewRow::ROOT)?;
    let values = run.values(
        flat,
        &rows.iter().copied().map(Some).collect::<Vec<_>>(),
        measure,
        progress,
    )?;
    let unknown = values.iter().filter(|value| value.is_nan()).count();
    let is_additive = run.experiment.metric(metric).is_additive();
    let has_negative_costs = is_additive && has_negative_parts(&values);
    let mut costly = by_cost(run, flat, rows, &values, measure, progress)?;
    let total = run.total(metric, progress)?;
    let whole = if is_additive && total > 0.0 && !has_negative_costs {
        total
    } else {
        f64::NAN
    };
    let hot = |found: &Costly| HotFunction {
        place: Place::of(run, found.hottest_context),
        value: found.value,
        bound: run.bound(flat, found.row, Measure::exclusive(metric)),
        share: found.value / whole,
    };
    let listed = &costly[..costly.len().min(HOTTEST)];
    let hottest = listed.iter().map(hot).collect();
    let first_of_program = first_of_program(run, flat, listed, measure, progress)?;

    // Ranks that wait in MPI or OpenMP suffer from an imbalance; those that compute longer cause it.
    let activities = activities(&run.experiment.tree);
    let activity = |found: &Costly| activities[found.hottest_context.index()];
    let mut omits_waiting = costly.iter().any(|found| activity(found).is_waiting());
    costly.retain(|found| activity(found).is_work());
    // So do those that wait in a GPU's collectives, and with them the calls that wait for that GPU.
    let in_collective =
        |found: &Costly| is_collective(run.experiment.tree.function(found.hottest_context));
    if costly.iter().any(in_collective) {
        omits_waiting = true;
        costly.retain(|found| !in_collective(found) && activity(found) != Activity::GpuRuntime);
    }
    // The frame on top of every thread has a master's work, but a worker's idle time.
    if idle_part(run, metric).is_some() {
        let tree = &run.experiment.tree;
        costly.retain(|found| {
            tree.function(found.hottest_context).stand_in != Some(StandIn::Program)
        });
    }
    let imbalances = if has_negative_costs {
        None
    } else {
        imbalances(run, flat, metric, &costly, progress)?
    };
    Ok(Functions {
        hottest,
        first_of_program,
        unknown,
        imbalances,
        omits_waiting,
        is_all_waiting: omits_waiting && costly.is_empty(),
        has_negative_costs,
    })
}

/// It passes over MPI's start and end, and over what runs mostly on a library's own threads.
fn first_of_program(
    run: &Run,
    flat: &dyn View,
    functions: &[Costly],
    measure: Measure,
    progress: &Progress,
) -> Result<Option<usize>> {
    let of_libraries = library_threads(run, measure.metric, progress)?;
    for (position, function) in functions.iter().enumerate() {
        let tree = &run.experiment.tree;
        if tree.function(function.hottest_context).mpi_phase.is_some() {
            continue;
        }
        if !of_libraries.is_empty() {
            let series = run.series(flat, function.row, measure, progress)?;
            let on_libraries: f64 = of_libraries.iter().map(|rank| series[rank.index()]).sum();
            if on_libraries > function.value / 2.0 {
                continue;
            }
        }
        return Ok(Some(position));
    }
    Ok(None)
}

/// The rows whose value is positive, the most costly first.
fn by_cost(
    run: &Run,
    flat: &dyn View,
    rows: Vec<ViewRow>,
    values: &[f64],
    measure: Measure,
    progress: &Progress,
) -> Result<Vec<Costly>> {
    let tree = &run.experiment.tree;
    let costs = run.context_values(measure, &tree.ids().collect::<Vec<_>>(), progress)?;
    let mut costly = Vec::new();
    let mut contexts = Vec::new();
    for (row, &value) in rows
        .into_iter()
        .zip(values)
        .filter(|(_, value)| **value > 0.0)
    {
        contexts.clear();
        flat.contexts(row, Scope::Exclusive, &mut contexts);
        let hottest = costliest(
            contexts
                .iter()
                .map(|&context| (context, costs[context.index()])),
        );
        let hottest_context = hottest.map_or(flat.anchor(row).context, |(context, _)| context);
        costly.push(Costly {
            row,
            value,
            hottest_context,
            context_count: contexts.len(),
        });
    }
    let name = |found: &Costly| tree.name(found.hottest_context);
    costly.order_by(|a, b| {
        b.value
            .total_cmp(&a.value)
            .then_with(|| name(a).cmp(&name(b)))
    });
    Ok(costly)
}
