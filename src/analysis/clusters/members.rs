//! A cluster's ranks in a few words.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::divide::Clusters;
use crate::analysis::ranks::choice::NumberSet;
use crate::model::{RankAxis, RankId, RankKind, RankTable};
use crate::order::OrderBy;

/// Processes that are in a cluster with more different sets of threads than this are named together.
const MOST_PHRASES: usize = 3;
const MOST_NODES: usize = 2;

/// For each cluster: `processes 0-3, 8 on n17`, or `thread 0 of processes 0-26`.
pub fn member_words(table: &RankTable, found: &Clusters) -> Vec<String> {
    let mut ranks_of_process: FxHashMap<u32, usize> = FxHashMap::default();
    for &rank in found.clusters.iter().flat_map(|cluster| &cluster.members) {
        *ranks_of_process
            .entry(table.coordinates(rank).process)
            .or_default() += 1;
    }
    let words = found.clusters.iter().map(|cluster| {
        ranks_in_words(table, &cluster.members, &ranks_of_process) + &nodes(table, &cluster.members)
    });
    words.collect()
}

fn numbered(noun: &str, numbers: &[u32]) -> String {
    let ending = match numbers {
        [_] => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    let set: NumberSet = numbers.iter().copied().collect();
    format!("{noun}{ending} {}", set.brief())
}

fn threads_in_words(threads: &[(RankKind, u32)]) -> String {
    let mut parts = Vec::new();
    for of_kind in threads.chunk_by(|a, b| a.0 == b.0) {
        let numbers: Vec<u32> = of_kind.iter().map(|&(_, number)| number).collect();
        parts.push(match of_kind[0].0 {
            RankKind::Cpu => numbered("thread", &numbers),
            RankKind::Gpu => numbered("GPU stream", &numbers),
            RankKind::Metric => "the metrics".to_owned(),
        });
    }
    parts.join(" and ")
}

fn ranks_in_words(
    table: &RankTable,
    members: &[RankId],
    ranks_of_process: &FxHashMap<u32, usize>,
) -> String {
    let mut places: Vec<_> = members
        .iter()
        .map(|&rank| table.coordinates(rank))
        .collect();
    places.order_by_key(|place| (place.process, place.kind, place.thread));
    let is_one_process = table.axis() == RankAxis::Thread;
    // By their threads in the cluster. A process that is in it whole has none listed.
    let mut processes: IndexMap<Vec<(RankKind, u32)>, Vec<u32>> = IndexMap::new();
    for own in places.chunk_by(|a, b| a.process == b.process) {
        let process = own[0].process;
        let mut threads = Vec::new();
        if is_one_process || ranks_of_process.get(&process) != Some(&own.len()) {
            threads.extend(own.iter().map(|place| (place.kind, place.thread)));
        }
        processes.entry(threads).or_default().push(process);
    }
    if processes.len() > MOST_PHRASES {
        let all: Vec<u32> = processes.into_values().flatten().collect();
        return format!("some threads of {}", numbered("process", &all));
    }
    let phrase = |(threads, processes): (&Vec<(RankKind, u32)>, &Vec<u32>)| {
        if is_one_process {
            threads_in_words(threads)
        } else if threads.is_empty() {
            numbered("process", processes)
        } else {
            format!(
                "{} of {}",
                threads_in_words(threads),
                numbered("process", processes)
            )
        }
    };
    processes.iter().map(phrase).collect::<Vec<_>>().join("; ")
}

/// Nothing, unless the members are on a few nodes of several.
fn nodes(table: &RankTable, members: &[RankId]) -> String {
    let mut names = BTreeSet::new();
    for &rank in members {
        match table.node_name(rank) {
            Some(name) if names.len() <= MOST_NODES => names.insert(name),
            _ => return String::new(),
        };
    }
    if names.len() > MOST_NODES || names.len() >= table.node_names().len() {
        return String::new();
    }
    format!(" on {}", Vec::from_iter(names).join(" and "))
}
