//! The rows of several runs' views as one tree, made only as far as it is opened.
//!
//! Every row of a run's view is the side of exactly one merged row. Leaving out the merged rows that a run
//! lacks gives back that run's own view.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use super::comparison::Comparison;
use super::groups;
use crate::analysis::table::{RowId, Rows};
use crate::analysis::view::{View, ViewKind, ViewRow};
use crate::cache::size::{map_bytes, nested_bytes, vec_bytes};
use crate::error::Result;
use crate::model::ContextId;

const ABSENT: ViewRow = ViewRow(u32::MAX);

/// A row of one run's view, with the position of that run.
type Guest = (usize, ViewRow);

impl Comparison {
    /// The merged rows of one view of each run.
    pub fn rows(self: &Arc<Self>, kind: ViewKind, views: &[Arc<dyn View>]) -> Arc<dyn Rows> {
        Arc::new(Merged::new(self.clone(), kind, views.to_vec()))
    }
}

pub struct Merged {
    comparison: Arc<Comparison>,
    kind: ViewKind,
    views: Vec<Arc<dyn View>>,
    grown: RwLock<Grown>,
    /// The heap bytes of `grown`, which can be read while that is locked.
    bytes: AtomicUsize,
}

struct Grown {
    parents: Vec<RowId>,
    children: Vec<Option<Range<u32>>>,
    /// By row, then by run.
    sides: Vec<ViewRow>,
    /// What goes below a wrapper from the runs that lack it.
    guests: FxHashMap<RowId, Vec<Guest>>,
    /// The heap bytes of the lists in `guests`.
    guest_bytes: usize,
    /// By run, then by its view's row. The root stands for "not made yet".
    rows_of: Vec<Vec<RowId>>,
}

/// The children of one row while they are being put together.
struct Family {
    /// Each run's rows, ascending.
    members: Vec<Vec<ViewRow>>,
    /// For each of those, the child that it is a side of.
    child_of: Vec<Vec<Option<usize>>>,
    /// By child, then by run.
    sides: Vec<ViewRow>,
    guests: FxHashMap<usize, Vec<Guest>>,
}

impl Family {
    fn sides(&self, child: usize) -> &[ViewRow] {
        &self.sides[child * self.members.len()..][..self.members.len()]
    }

    fn child_with(&self, run: usize, row: ViewRow) -> Option<usize> {
        self.child_of[run][self.members[run].binary_search(&row).ok()?]
    }

    /// Makes the row a side of the child, unless either is taken.
    fn place(&mut self, run: usize, row: ViewRow, child: usize) {
        let Ok(position) = self.members[run].binary_search(&row) else {
            return;
        };
        let side = &mut self.sides[child * self.members.len() + run];
        if *side == ABSENT && self.child_of[run][position].is_none() {
            (*side, self.child_of[run][position]) = (row, Some(child));
        }
    }

    fn add_children_for_the_rest(&mut self, run: usize) {
        let runs = self.members.len();
        for (row, child) in self.members[run]
            .iter()
            .zip(&mut self.child_of[run])
            .filter(|(_, child)| child.is_none())
        {
            *child = Some(self.sides.len() / runs);
            self.sides
                .extend((0..runs).map(|other| if other == run { *row } else { ABSENT }));
        }
    }

    /// Moves a child below another, if that one has none of its runs.
    fn move_below(&mut self, child: usize, wrapper: usize) {
        let is_gone = |child| self.sides(child).iter().all(|&side| side == ABSENT);
        let mut moved: Vec<Guest> = self
            .sides(child)
            .iter()
            .copied()
            .enumerate()
            .filter(|side| side.1 != ABSENT)
            .collect();
        moved.extend(self.guests.get(&child).into_iter().flatten());
        if is_gone(wrapper)
            || moved
                .iter()
                .any(|&(run, _)| self.sides(wrapper)[run] != ABSENT)
        {
            return;
        }
        self.guests.remove(&child);
        self.guests.entry(wrapper).or_default().extend(moved);
        let runs = self.members.len();
        self.sides[child * runs..][..runs].fill(ABSENT);
    }
}

impl Merged {
    pub fn new(comparison: Arc<Comparison>, kind: ViewKind, views: Vec<Arc<dyn View>>) -> Self {
        let grown = Grown {
            parents: vec![RowId::ROOT],
            children: vec![None],
            sides: vec![ViewRow::ROOT; views.len()],
            guests: FxHashMap::default(),
            guest_bytes: 0,
            rows_of: vec![Vec::new(); views.len()],
        };
        Self {
            comparison,
            kind,
            views,
            grown: RwLock::new(grown),
            bytes: AtomicUsize::new(0),
        }
    }

    fn grow(&self, row: RowId) -> Result<Range<u32>> {
        if let Some(children) = &self.grown.read().children[row.index()] {
            return Ok(children.clone());
        }
        let mut family = self.family_below(row)?;
        let mut grown = self.grown.write();
        if let Some(children) = &grown.children[row.index()] {
            return Ok(children.clone());
        }
        let first = grown.parents.len() as u32;
        for (child, sides) in family.sides.chunks(self.views.len()).enumerate() {
            if sides.iter().any(|&side| side != ABSENT) {
                grown.push(row, sides, family.guests.remove(&child));
            }
        }
        let children = first..grown.parents.len() as u32;
        grown.children[row.index()] = Some(children.clone());
        self.bytes.store(grown.heap_bytes(), Relaxed);
        Ok(children)
    }

    fn family_below(&self, row: RowId) -> Result<Family> {
        let own_children = |run: usize| {
            self.side(row, run)
                .map_or(Ok(Vec::new()), |side| self.views[run].children(side))
        };
        let mut members = (0..self.views.len())
            .map(own_children)
            .collect::<Result<Vec<_>>>()?;
        if let Some(guests) = self.grown.read().guests.get(&row) {
            guests
                .iter()
                .for_each(|&(run, guest)| members[run].push(guest));
            members.iter_mut().for_each(|rows| rows.sort_unstable());
        }
        let child_of = members.iter().map(|rows| vec![None; rows.len()]).collect();
        let mut family = Family {
            members,
            child_of,
            sides: Vec::new(),
            guests: FxHashMap::default(),
        };
        for run in 0..self.views.len() {
            let neighbours = self.comparison.neighbours(run).iter().copied();
            for earlier in neighbours.take_while(|&other| other < run) {
                for [known, own] in self.pairs([earlier, run], &family.members) {
                    if let Some(child) = family.child_with(earlier, known) {
                        family.place(run, own, child);
                    }
                }
            }
            family.add_children_for_the_rest(run);
        }
        if self.kind == ViewKind::TopDown {
            self.move_guests(&mut family);
        }
        Ok(family)
    }

    fn pairs(&self, runs: [usize; 2], members: &[Vec<ViewRow>]) -> Vec<[ViewRow; 2]> {
        let rows = runs.map(|run| &members[run][..]);
        if rows.iter().any(|rows| rows.is_empty()) {
            return Vec::new();
        }
        let Some(sides) = self.comparison.sides(runs) else {
            return Vec::new();
        };
        let views = runs.map(|run| &*self.views[run]);
        if self.kind == ViewKind::TopDown {
            let with_partner =
                |&row: &ViewRow| Some([row, ViewRow(sides[0].partners.get(ContextId(row.0))?.0)]);
            rows[0].iter().filter_map(with_partner).collect()
        } else if sides[0].leads {
            groups::pair(sides, views, rows)
        } else {
            let mirrored = groups::pair(
                [sides[1], sides[0]],
                [views[1], views[0]],
                [rows[1], rows[0]],
            );
            mirrored.into_iter().map(|[b, a]| [a, b]).collect()
        }
    }

    fn move_guests(&self, family: &mut Family) {
        let runs = self.views.len();
        for child in 0..family.sides.len() / runs {
            if !family.sides(child).contains(&ABSENT) {
                continue;
            }
            let pairings = (0..runs).flat_map(|having| {
                let neighbours = self.comparison.neighbours(having).iter();
                neighbours.map(move |&lacking| (having, lacking))
            });
            for (having, lacking) in pairings {
                let row = family.sides(child)[having];
                if row == ABSENT || family.sides(child)[lacking] != ABSENT {
                    continue;
                }
                let Some([side, _]) = self.comparison.sides([having, lacking]) else {
                    continue;
                };
                let mut wrappers = side.partners.wrappers(ContextId(row.0)).iter();
                if let Some(wrapper) =
                    wrappers.find_map(|wrapper| family.child_with(lacking, ViewRow(wrapper.0)))
                {
                    family.move_below(child, wrapper);
                }
            }
        }
    }

    fn made_row(&self, run: usize, side: ViewRow) -> Option<RowId> {
        let row = self.grown.read().rows_of[run]
            .get(side.index())
            .copied()
            .filter(|&row| row != RowId::ROOT);
        if side == ViewRow::ROOT {
            Some(RowId::ROOT)
        } else {
            row
        }
    }
}

impl Grown {
    fn heap_bytes(&self) -> usize {
        let rows = vec_bytes(&self.parents) + vec_bytes(&self.children) + vec_bytes(&self.sides);
        rows + map_bytes(&self.guests) + self.guest_bytes + nested_bytes(&self.rows_of)
    }

    fn push(&mut self, parent: RowId, sides: &[ViewRow], guests: Option<Vec<Guest>>) {
        let row = RowId::new(self.parents.len());
        self.parents.push(parent);
        self.children.push(None);
        self.sides.extend(sides);
        if let Some(guests) = guests {
            self.guest_bytes += vec_bytes(&guests);
            self.guests.insert(row, guests);
        }
        for (rows, side) in self
            .rows_of
            .iter_mut()
            .zip(sides)
            .filter(|(_, side)| **side != ABSENT)
        {
            rows.resize(rows.len().max(side.index() + 1), RowId::ROOT);
            rows[side.index()] = row;
        }
    }
}

impl Rows for Merged {
    fn heap_bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    fn children(&self, row: RowId) -> Result<Vec<RowId>> {
        Ok(if self.has_children(row) {
            self.grow(row)?.map(RowId).collect()
        } else {
            Vec::new()
        })
    }

    fn has_children(&self, row: RowId) -> bool {
        // A wrapper has children of its own, so guests need no look.
        (0..self.views.len()).any(|run| {
            self.side(row, run)
                .is_some_and(|side| self.views[run].has_children(side))
        })
    }

    fn parent(&self, row: RowId) -> Option<RowId> {
        if row == RowId::ROOT {
            None
        } else {
            Some(self.grown.read().parents[row.index()])
        }
    }

    fn side(&self, row: RowId, run: usize) -> Option<ViewRow> {
        if run >= self.views.len() {
            return None;
        }
        let side = self.grown.read().sides[row.index() * self.views.len() + run];
        if side == ABSENT { None } else { Some(side) }
    }

    fn is_wrapper(&self, row: RowId) -> bool {
        self.grown.read().guests.contains_key(&row)
    }

    fn row_of(&self, run: usize, side: ViewRow) -> Result<Option<RowId>> {
        let path = std::iter::successors(Some(side), |&below| self.views[run].parent(below));
        let unmade: Vec<ViewRow> = path
            .take_while(|&step| self.made_row(run, step).is_none())
            .collect();
        for &step in unmade.iter().rev() {
            let mut above = self.views[run]
                .parent(step)
                .and_then(|parent| self.made_row(run, parent));
            while let Some(row) = above {
                let children = self.grow(row)?;
                let grown = self.grown.read();
                let hosts = |child: &RowId| {
                    grown
                        .guests
                        .get(child)
                        .is_some_and(|guests| guests.contains(&(run, step)))
                };
                above = children.map(RowId).find(hosts);
            }
        }
        Ok(self.made_row(run, side))
    }
}
