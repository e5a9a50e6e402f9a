//! The threads that have another job than their master: a pool, a progress thread, an I/O thread.
//!
//! No format records a thread's job, so it is told from the function in which the thread started.

use rustc_hash::FxHashMap;

use super::{
    Category, ContextId, FunctionId, Kind, Measure, MetricId, ModuleId, RankId, RankRole,
    RankTable, StandIn, Team, Tree, Values,
};
use crate::error::Result;
use crate::order::OrderBy;
use crate::progress::Progress;

/// Each start function costs a read of every rank, so only the most costly ones are told apart.
pub const MOST_TEAMS: usize = 16;
/// A team that costs less than this share of what the masters cost only assists them.
const HELPER_SHARE: f64 = 0.1;

/// A function in which threads start.
struct Start {
    contexts: Vec<ContextId>,
    /// It belongs to MPI, a GPU's runtime or the system.
    is_library: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum StartKey {
    Function(FunctionId),
    /// Code without a symbol is named by an address, and one function has many.
    Module(ModuleId),
}

/// By the main metric, which must have a value on each rank.
pub(super) fn find(
    tree: &Tree,
    ranks: &RankTable,
    values: &dyn Values,
    progress: &Progress,
) -> Result<Vec<Team>> {
    let in_role = |role: RankRole| -> Vec<RankId> {
        ranks
            .ids()
            .filter(|&rank| ranks.role(rank) == role)
            .collect()
    };
    let workers = in_role(RankRole::Worker);
    if workers.is_empty() {
        return Ok(Vec::new());
    }
    let starts = costliest(starts(tree), values, progress)?;
    if starts.len() < 2 {
        return Ok(Vec::new());
    }
    let read = |start: &Start| {
        values.series(
            Measure::inclusive(MetricId::MAIN),
            &start.contexts,
            progress,
        )
    };
    let costs: Vec<Vec<f64>> = starts.iter().map(read).collect::<Result<_>>()?;
    // Stacks that were cut short begin anywhere, so a thread's start is the one that holds most of its cost.
    let start_of = |rank: RankId| {
        let with_cost = (0..starts.len()).filter(|&start| costs[start][rank.index()] > 0.0);
        with_cost.max_by(|&a, &b| costs[a][rank.index()].total_cmp(&costs[b][rank.index()]))
    };

    let mut is_masters_start = vec![false; starts.len()];
    let mut masters_cost = 0.0;
    for master in in_role(RankRole::Master) {
        if let Some(start) = start_of(master) {
            is_masters_start[start] = true;
            masters_cost += costs[start][master.index()];
        }
    }
    let mut members = vec![Vec::new(); starts.len()];
    for worker in workers {
        let joins_master = (0..starts.len())
            .any(|start| is_masters_start[start] && costs[start][worker.index()] > 0.0);
        if !joins_master && let Some(start) = start_of(worker) {
            members[start].push(worker);
        }
    }

    let mut teams = Vec::new();
    for (start, threads) in members.into_iter().enumerate() {
        if threads.is_empty() {
            continue;
        }
        let cost: f64 = threads
            .iter()
            .map(|thread| costs[start][thread.index()])
            .sum();
        let serves_library = starts[start].is_library;
        let is_helper = serves_library || cost < HELPER_SHARE * masters_cost;
        teams.push(Team {
            threads,
            is_helper,
            serves_library,
        });
    }
    Ok(teams)
}

/// The outermost functions of CPU threads, below the frames that every thread has or that the profiler made up.
fn starts(tree: &Tree) -> Vec<Start> {
    let mut starts: Vec<Start> = Vec::new();
    let mut positions: FxHashMap<StartKey, usize> = FxHashMap::default();
    let mut index = 1;
    while index < tree.count() {
        let context = ContextId::new(index);
        if only_launches(tree, context) {
            index += 1;
            continue;
        }
        index = tree.subtree(context).end;
        let function = tree.function(context);
        if function.category == Category::Gpu {
            continue;
        }
        let key = match function.stand_in {
            Some(StandIn::Anonymous) => StartKey::Module(function.module),
            _ => StartKey::Function(tree.site(context).function),
        };
        let position = *positions.entry(key).or_insert(starts.len());
        if position == starts.len() {
            let is_runtime = matches!(
                function.category,
                Category::Mpi | Category::Pgas | Category::GpuRuntime
            );
            starts.push(Start {
                contexts: Vec::new(),
                is_library: is_runtime || function.is_system,
            });
        }
        starts[position].contexts.push(context);
    }
    starts
}

fn only_launches(tree: &Tree, context: ContextId) -> bool {
    if tree.kind(context) != Kind::Function {
        return true;
    }
    let function = tree.function(context);
    let is_program_code = |below: ContextId| {
        let callee = tree.function(below);
        tree.kind(below) == Kind::Function && !callee.is_system && !callee.is_sample
    };
    match function.stand_in {
        Some(StandIn::Program | StandIn::Idle | StandIn::GpuCopy | StandIn::GpuWait) => true,
        None if function.naming.is_placeholder => true,
        // The C library starts every thread, but it also has threads of its own.
        _ => {
            function.is_system
                && tree
                    .subtree(context)
                    .map(ContextId::new)
                    .any(is_program_code)
        }
    }
}

fn costliest(starts: Vec<Start>, values: &dyn Values, progress: &Progress) -> Result<Vec<Start>> {
    if starts.len() <= MOST_TEAMS {
        return Ok(starts);
    }
    let column = values.column(Measure::inclusive(MetricId::MAIN), None, progress)?;
    let cost = |start: &Start| {
        start
            .contexts
            .iter()
            .map(|context| column[context.index()])
            .sum::<f64>()
    };
    let mut with_costs: Vec<(f64, Start)> = starts
        .into_iter()
        .map(|start| (cost(&start), start))
        .collect();
    with_costs.order_by(|a, b| b.0.total_cmp(&a.0));
    Ok(with_costs
        .into_iter()
        .take(MOST_TEAMS)
        .map(|(_, start)| start)
        .collect())
}
