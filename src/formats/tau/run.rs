//! A profile as contexts × metrics × ranks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::costs::{Column, Costs};
use super::implicit_tasks::{self, OwnTime, is_implicit_task};
use super::metadata::origin;
use super::names::Names;
use super::profile::{Profile, ThreadId};
use super::values::FlatValues;
use crate::error::{Error, Result};
use crate::formats::common::bare_calls::{BARE_CALLS, has_bare_mpi_calls};
use crate::formats::common::limits::beyond;
use crate::formats::common::nodes::Nodes;
use crate::model::{
    Category, ContextId, Coordinates, CostColumn, Experiment, Metric, MetricId, RankCosts,
    RankRole, RankTable, StandIn, Tree, Values, cost_list,
};
use crate::order::OrderBy;
use crate::progress::Progress;

/// The first of these that a profile has is its time. All count microseconds.
const CLOCKS: [&str; 6] = [
    "TIME",
    "Time",
    "GET_TIME_OF_DAY",
    "LINUX_TIMERS",
    "CLOCK_GET_TIME",
    "P_WALL_CLOCK_TIME",
];
const RECORD_CALLERS: &str = "TAU_CALLPATH=1 TAU_CALLPATH_DEPTH=100 records them";
const NO_BARRIERS: &str = "Worker threads recorded no barriers, so their waiting is part of OpenMP_Implicit_Task, and \
    their efficiency is unknown.";

/// `path` is the run's folder, or its one file.
pub fn build(mut profile: Profile, path: &Path, progress: &Progress) -> Result<Experiment> {
    let order = metric_order(&profile);
    let timers = profile
        .names
        .paths
        .iter()
        .filter(|it| it.sampled.is_empty());
    let (Some(&main), Some(depth)) = (order.first(), timers.map(|it| it.timers.len()).max()) else {
        return Err(Error::new("no timer was called")
            .advise("Instrument the program, or run it with tau_exec."));
    };
    let mut warnings = profile.losses.clone();
    let costs = match Costs::place(&profile, depth, main, progress)? {
        Some(costs) => costs,
        None => {
            warnings.push(format!(
                "The call paths have only their last {depth} frames, and give too large a tree, so the functions are \
                 shown without callers."
            ));
            Costs::place(&profile, 1, main, progress)?.ok_or_else(|| beyond("it is too large"))?
        }
    };
    let metadata = profile.metadata.take().map(|(_, metadata)| metadata);
    let mut origin = origin(&metadata.unwrap_or_default(), path);
    origin.losses.of_sums.clone_from(&profile.losses);
    if depth == 1 {
        let text = format!("None, so inclusive values overlap; {RECORD_CALLERS}");
        origin.facts.push(("Callers".into(), text));
    }
    warnings.extend(remarks(&profile.names, &costs, depth));
    match implicit_tasks::own_time(&profile, main) {
        OwnTime::Work => {}
        OwnTime::Waiting => {
            for function in profile.names.symbols.functions_mut() {
                if is_implicit_task(&function.name) {
                    function.category = Category::OpenMp;
                }
            }
        }
        OwnTime::Unknown => {
            origin.lacks_barriers_of_workers = true;
            warnings.push(NO_BARRIERS.into());
        }
    }

    let ranks = Arc::new(rank_table(&profile));
    let (tree, contexts) = costs.tree.finish(profile.names.symbols);
    let tree = Arc::new(tree);
    let is_flat = !costs.inclusive.is_empty();
    let mut columns = Columns {
        contexts,
        metrics: Vec::new(),
        costs: Vec::new(),
    };
    let mut exclusive = costs.exclusive;
    let mut stored_inclusive = costs.inclusive;
    let mut inclusive = Vec::new();
    let described = |metric: usize| describe(&profile.metrics[metric], metric == main);
    for &position in &order {
        let (metric, per_unit) = described(position);
        let has_overlaps = is_flat;
        let own = std::mem::take(&mut exclusive[position]);
        columns.add(
            Metric {
                has_overlaps,
                ..metric
            },
            own,
            per_unit,
        );
        if let Some(stored) = stored_inclusive.get_mut(position) {
            inclusive.push(columns.convert(std::mem::take(stored), per_unit));
        }
    }
    columns.add(count("visits", "Visits"), costs.calls, 1.0);
    if costs.samples.iter().any(|samples| !samples.is_empty()) {
        let mut sampled = costs.sampled;
        for &position in &order {
            let (metric, per_unit) = described(position);
            columns.add(
                as_sampled(metric),
                std::mem::take(&mut sampled[position]),
                per_unit,
            );
        }
        columns.add(count("samples", "Samples"), costs.samples, 1.0);
        let name = &columns.metrics[order.len() + 1].name;
        let text = format!("The metric \"{name}\" shows the code inside the timers");
        origin.facts.push(("Samples".into(), text));
    }

    columns.add_idle_time(&tree, &ranks);

    // Without callers, the calls of MPI are roots beside the timer that encloses them.
    let is_mpi = |context: ContextId| tree.function(context).category == Category::Mpi;
    origin.lacks_time_between_calls =
        has_bare_mpi_calls(&tree) && (!is_flat || tree.children(ContextId::ROOT).all(is_mpi));
    if origin.lacks_time_between_calls {
        warnings.push(BARE_CALLS.into());
    }
    let costs = RankCosts {
        tree: tree.clone(),
        columns: columns.costs,
    };
    let values: Arc<dyn Values> = if is_flat {
        Arc::new(FlatValues { costs, inclusive })
    } else {
        Arc::new(costs)
    };
    Ok(Experiment {
        origin,
        tree,
        metrics: columns.metrics,
        ranks,
        values,
        trace: None,
        warnings,
    })
}

/// Positions in the profile's metrics: the main one, and then the others by name.
fn metric_order(profile: &Profile) -> Vec<usize> {
    let metrics = &profile.metrics;
    let mut preferred = CLOCKS.iter().chain(&["PAPI_TOT_CYC"]);
    let main = preferred.find_map(|&name| metrics.get_index_of(name));
    let mut order: Vec<usize> = (0..metrics.len()).collect();
    order.order_by_key(|&position| (Some(position) != main, &metrics[position]));
    order
}

/// The metric, and how many stored units make one of its own.
fn describe(name: &str, is_main: bool) -> (Metric, f64) {
    if !is_main || !CLOCKS.contains(&name) {
        let metric = Metric {
            name: name.into(),
            ..Metric::default()
        };
        return (metric, 1.0);
    }
    let time = Metric {
        name: "time".into(),
        title: Some("Time".into()),
        unit: "sec".into(),
        description: "Wall time in TAU's timers, summed over threads".into(),
        ..Metric::default()
    };
    (time, 1e6)
}

fn as_sampled(metric: Metric) -> Metric {
    Metric {
        name: format!("{} (sampled)", metric.name),
        title: Some(format!("{}, sampled", metric.title())),
        description: "Measured again by sampling, which sees the code inside the timers".into(),
        ..metric
    }
}

fn count(name: &str, title: &str) -> Metric {
    Metric {
        name: name.into(),
        title: Some(title.into()),
        ..Metric::default()
    }
}

fn remarks(names: &Names, costs: &Costs, depth: usize) -> Vec<String> {
    const LISTED_TIMERS: usize = 3;
    let mut remarks = Vec::new();
    if costs.is_estimate {
        let remedy = if names.has_phases {
            "In a phase profile only phases have callees"
        } else {
            "TAU_CALLPATH_DEPTH=100 records whole paths"
        };
        remarks.push(format!(
            "The call tree is an estimate, since the paths have only their last {depth} frames. Each function's own \
             cost and calls are exact. {remedy}."
        ));
    }
    if !names.throttled.is_empty() {
        let listed = names.throttled.iter().take(LISTED_TIMERS);
        let mut timers = listed.map(|it| &**it).collect::<Vec<_>>().join(", ");
        if names.throttled.len() > LISTED_TIMERS {
            timers += &format!(" and {} more", names.throttled.len() - LISTED_TIMERS);
        }
        remarks.push(format!(
            "TAU throttled {timers}: later calls are not counted, and their time is in their callers. \
             TAU_THROTTLE=0 measures all."
        ));
    }
    remarks
}

/// The processes keep their MPI ranks, unless that would not tell them apart.
fn rank_table(profile: &Profile) -> RankTable {
    let ids: Vec<ThreadId> = profile.threads.keys().copied().collect();
    let has_contexts = ids.iter().any(|id| id.context != 0);
    let is_renumbered = has_contexts || ids.iter().any(|id| id.node < 0);
    let mut nodes = Nodes::default();
    // Of each process, its number and its node. Often only the first thread names the host.
    let mut processes: BTreeMap<(i32, u32), (u32, Option<u32>)> = BTreeMap::new();
    for (id, thread) in &profile.threads {
        let number = if is_renumbered {
            processes.len() as u32
        } else {
            id.node.unsigned_abs()
        };
        let (_, node) = processes
            .entry((id.node, id.context))
            .or_insert((number, None));
        if let Some(host) = &thread.host {
            node.get_or_insert_with(|| nodes.number(host.as_str(), || host.clone()));
        }
    }
    let ranks = ids.iter().map(|id| {
        let (process, node) = processes[&(id.node, id.context)];
        Coordinates {
            node,
            process,
            thread: id.thread,
            ..Coordinates::default()
        }
    });
    RankTable::new(ranks, nodes.names)
        .with_unmeasured(|rank| profile.threads[&ids[rank.index()]].is_damaged)
        .labelled(move |rank| {
            let ThreadId {
                node,
                context,
                thread,
            } = ids[rank.index()];
            if has_contexts {
                format!("{node}.{context}.{thread}")
            } else {
                format!("{node}.{thread}")
            }
        })
}

/// The metrics in their final order, with their costs by context.
struct Columns {
    /// By path.
    contexts: Vec<ContextId>,
    metrics: Vec<Metric>,
    costs: Vec<CostColumn>,
}

impl Columns {
    fn add(&mut self, mut metric: Metric, column: Column, per_unit: f64) {
        if metric.name.is_empty() || self.metrics.iter().any(|it| it.name == metric.name) {
            metric.name += &format!("#{}", self.metrics.len());
        }
        self.metrics.push(metric);
        self.costs.push(self.convert(column, per_unit));
    }

    /// A master that is in no timer runs code that is not instrumented, while a worker waits for a parallel region.
    fn add_idle_time(&mut self, tree: &Tree, ranks: &RankTable) {
        let is_outside_timers = |&(context, _): &(ContextId, f64)| {
            tree.function(context).stand_in == Some(StandIn::Program)
        };
        let time = &self.costs[MetricId::MAIN.index()];
        let mut by_rank = vec![Vec::new(); ranks.len()];
        for worker in ranks
            .ids()
            .filter(|&rank| ranks.role(rank) == RankRole::Worker)
        {
            let costs = time.by_rank[worker.index()].iter().copied();
            by_rank[worker.index()] = costs.filter(is_outside_timers).collect();
        }
        if self.metrics[MetricId::MAIN.index()].name != "time" || by_rank.iter().all(Vec::is_empty)
        {
            return;
        }
        let per_unit = time.per_unit;
        self.costs.push(CostColumn { by_rank, per_unit });
        self.metrics.push(Metric {
            name: "time (idle)".into(),
            title: Some("Idle threads".into()),
            unit: "sec".into(),
            description: "Time in which a thread other than the master was in no timer".into(),
            parent: Some(MetricId::MAIN),
            is_idle: true,
            is_breakdown: true,
            ..Metric::default()
        });
    }

    fn convert(&self, column: Column, per_unit: f64) -> CostColumn {
        let by_rank = column.into_iter().map(|costs| {
            let costs = costs.into_iter();
            cost_list(costs.map(|(path, cost)| (self.contexts[path.index()], cost)))
        });
        CostColumn {
            by_rank: by_rank.collect(),
            per_unit,
        }
    }
}
