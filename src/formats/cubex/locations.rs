//! The system tree as rank coordinates.

use rustc_hash::FxHashMap;

use super::anchor::Anchor;
use super::archive::COPY_AGAIN;
use crate::error::{Error, Result};
use crate::model::{Coordinates, RankKind, RankTable};

/// In the order of the data's columns. A rank's node is the level of the system tree just above its process.
pub fn rank_table(anchor: &Anchor) -> Result<RankTable> {
    let mut locations: Vec<_> = anchor.locations.iter().collect();
    locations.sort_by_key(|location| location.id);
    if let Some((_, column)) = locations.iter().zip(0..).find(|(location, column)| location.id != *column) {
        return Err(
            Error::new(format!("anchor.xml: the ids of the locations skip or repeat at {column}")).advise(COPY_AGAIN)
        );
    }
    let (mut node_of_host, mut node_names) = (FxHashMap::default(), Vec::new());
    let mut ranks = Vec::with_capacity(locations.len());
    for location in locations {
        let group = &anchor.groups[location.group];
        let node = group.host.map(|host| {
            *node_of_host.entry(host).or_insert_with(|| {
                let name = &anchor.hosts[host];
                node_names.push(name.strip_prefix("node ").unwrap_or(name).to_owned());
                node_names.len() as u32 - 1
            })
        });
        let kind = if location.is_gpu { RankKind::Gpu } else { RankKind::Cpu };
        ranks.push(Coordinates { node, process: group.rank, thread: location.rank, kind });
    }
    let table = RankTable::new(ranks.iter().copied(), node_names);
    Ok(table.labelled(move |rank| format!("{}.{}", ranks[rank.index()].process, ranks[rank.index()].thread)))
}
