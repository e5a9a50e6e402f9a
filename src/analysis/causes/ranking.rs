//! The delay costs by function, with the ranks and the moment that show each best.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::blame::Case;
use super::chain::longest_stretch;
use super::delays::{DelayCost, Delays};
use super::graph::Graph;
use super::hints::Hints;
use crate::error::Result;
use crate::model::{Category, ContextId, RankId, Ticks, TraceRowId};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// What sort of work makes the others wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CauseKind {
    /// The program's own, which takes longer on some ranks than on others.
    Imbalance,
    /// The program's own, mostly because a master does it while its workers are idle.
    Serial,
    /// The time that an MPI call takes without waiting for another rank in any known way.
    Mpi,
    /// The time that OpenMP's synchronisation takes.
    OpenMp,
    /// The tracer paused.
    Tracer,
}

/// The change that suits a kind of cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Remedy {
    Balance,
    /// So many threads share the work that one does now.
    Parallelise(usize),
    /// It takes no time, which is the most that tuning it could do.
    Remove,
}

impl Remedy {
    /// It follows "if".
    pub fn condition(self) -> String {
        match self {
            Self::Balance => "balanced".into(),
            Self::Parallelise(threads) => format!("spread over {threads} threads"),
            Self::Remove => "it took no time".into(),
        }
    }
}

/// One function. Its costs are in ticks, and are those of its own work, without what it calls.
#[derive(Clone, Debug)]
pub struct Cause {
    /// The call paths that cause most of it, the largest first. Never empty.
    pub contexts: Vec<ContextId>,
    pub kind: CauseKind,
    pub short: f64,
    pub long: f64,
    /// The fewest that cause most of it, and any others that cause nearly as much. The largest is first.
    pub processes: Vec<u32>,
    /// The same for single threads.
    pub rows: Vec<TraceRowId>,
    /// Where one stretch of its work made others wait longest.
    pub worst_row: TraceRowId,
    pub worst_context: ContextId,
    pub worst_span: Range<Ticks>,
}

type Entry<'a> = (TraceRowId, ContextId, &'a DelayCost);

/// The `count` costliest among the rows and contexts that pass the test, and how many there are in all.
pub fn rank_causes<'a>(
    graph: &Graph,
    delays: &'a Delays,
    is_wanted: impl Fn(TraceRowId, ContextId) -> bool,
    count: usize,
    progress: &Progress,
) -> Result<(Vec<Cause>, usize)> {
    let for_each_entry = |visit: &mut dyn FnMut(usize, Entry<'a>)| {
        for (row, costs) in delays.costs.iter().enumerate() {
            let row = TraceRowId::new(row);
            for (context, cost) in costs.iter().filter(|(context, _)| is_wanted(row, *context)) {
                let function = graph.tree.site(*context).function;
                visit(function.index(), (row, *context, cost));
            }
        }
    };
    let mut totals: Vec<Option<f64>> = vec![None; graph.tree.symbols().functions().len()];
    for_each_entry(&mut |function, entry| *totals[function].get_or_insert(0.0) += total(&entry));
    let with_total = |(function, total): (usize, &Option<f64>)| Some((function, (*total)?));
    let mut functions: Vec<(usize, f64)> =
        totals.iter().enumerate().filter_map(with_total).collect();
    functions.order_by(|a, b| b.1.total_cmp(&a.1));
    let costliest = &functions[..count.min(functions.len())];

    let mut entries: Vec<Option<Vec<Entry<'_>>>> = vec![None; totals.len()];
    for &(function, _) in costliest {
        entries[function] = Some(Vec::new());
    }
    for_each_entry(&mut |function, entry| {
        if let Some(entries) = &mut entries[function] {
            entries.push(entry);
        }
    });
    let of_costliest = costliest
        .iter()
        .filter_map(|&(function, _)| entries[function].take());
    let causes = parallel::try_map(of_costliest, |entries| cause(graph, &entries, progress))?;
    Ok((causes, functions.len()))
}

fn total(&(.., cost): &Entry<'_>) -> f64 {
    cost.short + cost.long
}

/// There is at least one entry.
fn cause(graph: &Graph, entries: &[Entry<'_>], progress: &Progress) -> Result<Cause> {
    let sum =
        |part: fn(&DelayCost) -> f64| entries.iter().map(|&(.., cost)| part(cost)).sum::<f64>();
    let short = sum(|cost| cost.short);
    let long = sum(|cost| cost.long);
    let idle = sum(|cost| cost.idle);
    let contexts = chief(&largest_first(entries, |&(_, context, _)| context));
    let context = contexts[0];
    let kind = if graph.tree.function(context).category == Category::Measurement {
        CauseKind::Tracer
    } else if graph.is_mpi[context.index()] {
        CauseKind::Mpi
    } else if !graph.is_useful(context) {
        CauseKind::OpenMp
    } else if 2.0 * idle > short + long {
        CauseKind::Serial
    } else {
        CauseKind::Imbalance
    };

    let process_of = |&(row, ..): &Entry<'_>| graph.trace.rows().coordinates(RankId(row.0)).process;
    let worst = entries
        .iter()
        .max_by(|a, b| a.2.largest.total_cmp(&b.2.largest));
    let &(worst_row, worst_context, worst_cost) = worst.unwrap_or(&entries[0]);
    let case = Case::new(graph, worst_cost.costliest, &mut Hints::default());
    Ok(Cause {
        contexts,
        kind,
        short,
        long,
        processes: chief(&largest_first(entries, process_of)),
        rows: chief(&largest_first(entries, |&(row, ..)| row)),
        worst_row,
        worst_context,
        worst_span: longest_stretch(graph, &case, worst_context, progress)?,
    })
}

fn largest_first<Key: Ord>(
    entries: &[Entry<'_>],
    key: impl Fn(&Entry<'_>) -> Key,
) -> Vec<(Key, f64)> {
    let mut sums: BTreeMap<Key, f64> = BTreeMap::new();
    for entry in entries {
        *sums.entry(key(entry)).or_default() += total(entry);
    }
    let mut sums: Vec<(Key, f64)> = sums.into_iter().collect();
    sums.order_by(|a, b| b.1.total_cmp(&a.1));
    sums
}

/// Those that make up over half of the sum, and any further ones with at least half as much as the first.
fn chief<Key: Copy>(largest_first: &[(Key, f64)]) -> Vec<Key> {
    let sum: f64 = largest_first.iter().map(|&(_, cost)| cost).sum();
    let mut chief = Vec::new();
    let mut covered = 0.0;
    for &(key, cost) in largest_first {
        if 2.0 * covered > sum && 2.0 * cost < largest_first[0].1 {
            break;
        }
        chief.push(key);
        covered += cost;
    }
    chief
}
