//! The system tree as rank coordinates.

use super::anchor::Anchor;
use super::archive::COPY_AGAIN;
use crate::error::{Error, Result};
use crate::formats::common::nodes::Nodes;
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
    let mut nodes = Nodes::default();
    let mut ranks = Vec::with_capacity(locations.len());
    for location in locations {
        let group = &anchor.groups[location.group];
        let node = group.host.map(|host| nodes.number(host, || node_name(&anchor.hosts[host])));
        let kind = if location.is_gpu { RankKind::Gpu } else { RankKind::Cpu };
        ranks.push(Coordinates { node, process: group.rank, thread: location.rank, kind });
    }
    let table = RankTable::new(ranks.iter().copied(), nodes.names);
    Ok(table.labelled(move |rank| format!("{}.{}", ranks[rank.index()].process, ranks[rank.index()].thread)))
}

/// Score-P puts the class before the name.
fn node_name(host: &str) -> String {
    host.strip_prefix("node ").unwrap_or(host).to_owned()
}
