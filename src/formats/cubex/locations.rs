//! The system tree as rank coordinates.

use rustc_hash::FxHashMap;

use super::anchor::{Anchor, Group, Location};
use super::archive::COPY_AGAIN;
use crate::error::{Error, Result};
use crate::formats::common::nodes::Nodes;
use crate::model::{Coordinates, RankKind, RankTable};
use crate::order::OrderBy;

/// In the order of the data's columns. A rank's node is the level of the system tree just above its process.
pub fn rank_table(anchor: &Anchor) -> Result<RankTable> {
    let mut locations: Vec<_> = anchor.locations.iter().collect();
    locations.order_by_key(|location| location.id);
    if let Some((_, column)) = locations
        .iter()
        .zip(0..)
        .find(|(location, column)| location.id != *column)
    {
        return Err(Error::new(format!(
            "anchor.xml: the ids of the locations skip or repeat at {column}"
        ))
        .advise(COPY_AGAIN));
    }
    let owners = owners(&anchor.groups);
    let mut nodes = Nodes::default();
    let mut stream_counts: FxHashMap<u32, u32> = FxHashMap::default();
    let mut ranks = Vec::with_capacity(locations.len());
    let mut is_in_context = Vec::with_capacity(locations.len());
    for location in locations {
        let group = &anchor.groups[location.group];
        let Owner { process, host } = owners[location.group];
        let node = host.map(|host| nodes.number(host, || node_name(&anchor.hosts[host])));
        let kind = kind_of(location, group);
        let mut thread = location.rank;
        // Each context numbers its streams from 0, and a process can have several contexts.
        let is_renumbered = kind == RankKind::Gpu && !is_process(group);
        if is_renumbered {
            let count = stream_counts.entry(process).or_default();
            thread = *count;
            *count += 1;
        }
        is_in_context.push(is_renumbered);
        ranks.push(Coordinates {
            node,
            process,
            thread,
            kind,
        });
    }
    let table = RankTable::new(ranks.iter().copied(), nodes.names);
    Ok(table.labelled(move |rank| {
        let Coordinates {
            process,
            thread,
            kind,
            ..
        } = ranks[rank.index()];
        match kind {
            RankKind::Metric => format!("{process}.metrics"),
            RankKind::Gpu if is_in_context[rank.index()] => format!("{process}.gpu{thread}"),
            RankKind::Gpu | RankKind::Cpu => format!("{process}.{thread}"),
        }
    }))
}

fn is_process(group: &Group) -> bool {
    !matches!(group.kind.as_str(), "accelerator" | "metrics" | "metric")
}

fn kind_of(location: &Location, group: &Group) -> RankKind {
    match (location.kind.as_str(), group.kind.as_str()) {
        ("metric", _) | (_, "metrics" | "metric") => RankKind::Metric,
        ("gpu" | "accelerator stream", _) | (_, "accelerator") => RankKind::Gpu,
        _ => RankKind::Cpu,
    }
}

/// The process that a location group is, or belongs to.
#[derive(Clone, Copy)]
struct Owner {
    process: u32,
    host: Option<usize>,
}

/// By group.
fn owners(groups: &[Group]) -> Vec<Owner> {
    let mut owners: Vec<Owner> = groups
        .iter()
        .map(|group| Owner {
            process: group.rank,
            host: group.host,
        })
        .collect();
    if groups.iter().all(is_process) {
        return owners;
    }
    // All groups are numbered in one series, so `<rank>` is no MPI rank and the processes are counted instead.
    let mut in_order: Vec<usize> = (0..groups.len()).collect();
    in_order.order_by_key(|&group| groups[group].rank);
    let processes: Vec<usize> = in_order
        .iter()
        .copied()
        .filter(|&group| is_process(&groups[group]))
        .collect();
    let mut by_name: FxHashMap<&str, usize> = FxHashMap::default();
    for (number, &group) in (0..).zip(&processes) {
        owners[group].process = number;
        by_name.entry(&groups[group].name).or_insert(group);
    }
    let Some(mut previous) = processes.first().copied() else {
        return owners;
    };
    for group in in_order {
        if is_process(&groups[group]) {
            previous = group;
            // Of several processes with one name, the nearest is the creator.
            by_name.insert(&groups[group].name, group);
        } else {
            let creator = groups[group]
                .creator
                .as_deref()
                .and_then(|name| by_name.get(name).copied());
            owners[group] = owners[creator.unwrap_or(previous)];
        }
    }
    owners
}

/// Score-P puts the class before the name.
fn node_name(host: &str) -> String {
    host.strip_prefix("node ").unwrap_or(host).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::cubex::anchor::parse;
    use crate::model::RankRole::{Master, MetricLocation, Stream};
    use crate::progress::Progress;

    #[test]
    fn a_gpu_context_belongs_to_the_process_that_made_it() {
        let made_by_a = r#"<attr key="Creating location group" value="A"/>"#;
        let groups = [
            ("A", "process", "", "thread"),
            ("context", "accelerator", "", "accelerator stream"),
            ("B", "process", "", "thread"),
            ("context", "accelerator", made_by_a, "accelerator stream"),
            ("counters", "metrics", "", "metric"),
        ];
        let mut text = "<cube><system><systemtreenode><name>n</name>".to_owned();
        for (id, (name, kind, attribute, location)) in groups.into_iter().enumerate() {
            text += &format!(
                "<locationgroup><name>{name}</name><rank>{id}</rank><type>{kind}</type>{attribute}\
                 <location Id=\"{id}\"><rank>0</rank><type>{location}</type></location></locationgroup>"
            );
        }
        text += "</systemtreenode></system></cube>";
        let table = rank_table(&parse(&text, &Progress::default()).unwrap()).unwrap();
        let labels: Vec<String> = table.ids().map(|rank| table.label(rank)).collect();
        assert_eq!(labels, ["0.0", "0.gpu0", "1.0", "0.gpu1", "1.metrics"]);
        let roles: Vec<_> = table.ids().map(|rank| table.role(rank)).collect();
        assert_eq!(roles, [Master, Stream, Master, Stream, MetricLocation]);
    }
}
