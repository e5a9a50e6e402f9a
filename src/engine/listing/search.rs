//! Stepping through the rows that a search finds, whether they are open or not.

use std::sync::Arc;

use super::lines::Listed;
use crate::analysis::table::RowId;
use crate::analysis::table::search::Matcher;
use crate::analysis::view::{Role, ViewKind};
use crate::cache::size::vec_bytes;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::listing::{Direction, Found, Listing, Search};

impl Query for Search {
    type Answer = Option<Found>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<Found>> {
        // Every function has a top row among the callers, and the rows below only repeat them.
        let listing = match self.listing.view {
            ViewKind::BottomUp if self.listing.zoom.is_root() => Listing {
                expansion: Vec::new(),
                ..self.listing.clone()
            },
            _ => self.listing.fully_open(),
        };
        let (listed, matches) = &*engine.get(&Matches(listing, self.text.clone()), progress)?;
        if matches.is_empty() {
            return Ok(None);
        }
        let row = listed.table.locate(self.from)?.unwrap_or(RowId::ROOT);
        let mut upwards = std::iter::once(row).chain(listed.table.ancestors(row));
        let from = upwards.find_map(|row| listed.position(row)).unwrap_or(0);
        let index = match self.direction {
            Direction::Here => matches.partition_point(|&position| position < from),
            Direction::Next => matches.partition_point(|&position| position <= from),
            Direction::Previous => {
                matches.partition_point(|&position| position < from) + matches.len() - 1
            }
        } % matches.len();
        Ok(Some(Found {
            row: listed.table.key(listed.lines[matches[index]].row),
            index,
            count: matches.len(),
        }))
    }
}

/// The positions in a listing of the rows that match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Matches(Listing, String);

impl Query for Matches {
    type Answer = (Arc<Listed>, Vec<usize>);

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        progress.begin("Searching", 0);
        let listed = engine.get(&self.0, progress)?;
        let matcher = Matcher::new(&self.1);
        let mut positions = Vec::new();
        let mut is_match = matcher.for_rows(&listed.table);
        for (position, line) in listed
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| line.row != RowId::ROOT)
        {
            progress.check()?;
            // The flat view has a row of its own for each callee.
            if is_match(line.row) && listed.table.site(line.row).0.role != Role::Call {
                positions.push(position);
            }
        }
        drop(is_match);
        Ok((listed, positions))
    }

    fn weight((_, positions): &Self::Answer) -> usize {
        vec_bytes(positions)
    }
}
