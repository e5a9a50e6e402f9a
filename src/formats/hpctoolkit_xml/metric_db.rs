//! The per-thread values of a database.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use rustc_hash::FxHashMap;

use super::header::ThreadColumn;
use super::matrix::Matrix;
use super::members::{Folder, Members, Thread};
use crate::error::Result;
use crate::formats::common::limits::at_most;
use crate::model::{Combine, ContextId, RankId, Scope, Tree};
use crate::parallel;
use crate::progress::Progress;
use crate::threads;

const MOST_GROUPS: usize = 256;
/// Mapping a page costs about as much as reading this many values from it one by one.
const READS_PER_MAP: usize = 8;
/// A series that takes less than one row in so many does not gain from reading ahead.
const WIDE_STRIDE: usize = 2048;

/// One column of one group's files.
#[derive(Clone, Copy)]
pub struct Place {
    group: usize,
    column: u32,
}

/// The files of one measurement directory. hpcprof can analyse several together.
struct Group {
    members: Members,
    width: u32,
    /// The sum of each column at the root.
    totals: Vec<f64>,
    member_of_rank: Vec<Option<u32>>,
}

#[derive(Default)]
pub struct ThreadValues {
    groups: Vec<Group>,
    metrics: Vec<(String, [Place; 2])>,
    /// The ranks, with their hosts.
    pub threads: Vec<(Thread, Option<u32>)>,
    /// The row of each context.
    nodes: Vec<u32>,
    node_count: u32,
    /// How many values each rank was asked for by `series` so far.
    scattered_reads: AtomicUsize,
}

impl ThreadValues {
    pub fn open(
        folder: &Folder<'_>,
        columns: &[ThreadColumn],
        tree: &Tree,
        node_count: u32,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut all = Self {
            node_count,
            ..Self::default()
        };
        let groups = columns.chunk_by(|a, b| a.pattern == b.pattern);
        at_most(MOST_GROUPS, groups.clone().count(), "measurement groups")?;
        for columns in groups {
            let group = Group::open(folder, &columns[0], node_count, warnings)?;
            if group.members.len() > 0 {
                all.add_metrics(columns, group.width);
                all.groups.push(group);
            }
        }
        if all.groups.is_empty() {
            return Ok(all);
        }
        all.nodes = tree
            .ids()
            .map(|context| tree.stored_id(context).map_or(0, |id| id.0))
            .collect();
        if !all.nodes.is_sorted_by(|a, b| a < b) {
            warnings.push(
                "Per-thread data is left out, since the ids of the tree's nodes are not in order."
                    .into(),
            );
            return Ok(Self::default());
        }
        let threads: BTreeMap<_, _> = all
            .groups
            .iter()
            .rev()
            .flat_map(|group| group.members.threads())
            .collect();
        all.threads = threads.into_iter().collect();
        for group in &mut all.groups {
            let mut members = group
                .members
                .threads()
                .map(|(thread, _)| thread)
                .zip(0..)
                .peekable();
            let member_of = |(thread, _): &_| {
                members
                    .next_if(|(next, _)| next == thread)
                    .map(|(_, member)| member)
            };
            group.member_of_rank = all.threads.iter().map(member_of).collect();
        }
        Ok(all)
    }

    fn add_metrics(&mut self, columns: &[ThreadColumn], width: u32) {
        let in_scope = |scope| {
            columns
                .iter()
                .filter(move |column| column.scope == Some(scope) && column.index < width)
        };
        let exclusive: FxHashMap<_, _> = in_scope(Scope::Exclusive)
            .map(|column| (&column.name, column.index))
            .collect();
        for inclusive in in_scope(Scope::Inclusive) {
            if let Some(&exclusive) = exclusive.get(&inclusive.name) {
                let places = [inclusive.index, exclusive].map(|column| Place {
                    group: self.groups.len(),
                    column,
                });
                self.metrics.push((inclusive.name.clone(), places));
            }
        }
    }

    /// The name of each metric that has per-thread values, and its places by scope.
    pub fn metrics(&self) -> impl Iterator<Item = (&str, [Place; 2])> {
        self.metrics
            .iter()
            .map(|(name, places)| (name.as_str(), *places))
    }

    pub fn total(&self, place: Place) -> f64 {
        self.groups[place.group].totals[place.column as usize]
    }

    /// A rank that the place's group does not have is unknown.
    pub fn rank_column(&self, place: Place, rank: RankId, column: &mut [f64]) -> Result<()> {
        // Copying a member through a small buffer spares mapping and unmapping its pages.
        self.gather(place, rank, &self.nodes, false, column)
    }

    pub fn series(
        &self,
        place: Place,
        contexts: &[ContextId],
        combine: Combine,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut nodes: Vec<u32> = contexts
            .iter()
            .map(|context| self.nodes[context.index()])
            .collect();
        nodes.sort_unstable();
        let members = &self.groups[place.group].members;
        let earlier = if members.is_contained() {
            self.scattered_reads.fetch_add(nodes.len(), Relaxed)
        } else {
            0
        };
        let is_worth_a_map = earlier + nodes.len() > READS_PER_MAP;
        members.expect_strides(nodes.len() * WIDE_STRIDE < self.nodes.len());
        let of_rank = |values: &mut Vec<f64>, rank| {
            progress.check()?;
            self.gather(place, RankId::new(rank), &nodes, is_worth_a_map, values)?;
            Ok(combine.fold(values.iter().copied()))
        };
        let ranks = (0..self.threads.len()).into_par_iter();
        let read_all = || ranks.map_init(|| vec![0.0; nodes.len()], of_rank).collect();
        threads::with_calls_in_flight(|| members.has_slow_calls, read_all)
    }

    pub fn has_slow_calls(&self, place: Place) -> bool {
        self.groups[place.group].members.has_slow_calls
    }

    /// The `series` of each group of contexts, from one visit to each rank.
    pub fn series_of_each(
        &self,
        place: Place,
        groups: &[Vec<ContextId>],
        combine: Combine,
        progress: &Progress,
    ) -> Result<Vec<Vec<f64>>> {
        let node_of = |context: &ContextId| self.nodes[context.index()];
        let mut nodes: Vec<u32> = groups.iter().flatten().map(node_of).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let positions_of = |group: &Vec<ContextId>| {
            let position = |context| nodes.partition_point(|&node| node < node_of(context));
            let mut positions: Vec<usize> = group.iter().map(position).collect();
            positions.sort_unstable();
            positions
        };
        let positions: Vec<Vec<usize>> = groups.iter().map(positions_of).collect();
        let of_rank = |values: &mut Vec<f64>, rank| {
            progress.check()?;
            self.gather(place, RankId::new(rank), &nodes, false, values)?;
            let of_group = |positions: &Vec<usize>| {
                combine.fold(positions.iter().map(|&position| values[position]))
            };
            Ok(positions.iter().map(of_group).collect())
        };
        let ranks = 0..self.threads.len();
        let read_all = || parallel::try_map_with(ranks, || vec![0.0; nodes.len()], of_rank);
        let by_rank: Vec<Vec<f64>> =
            threads::with_calls_in_flight(|| self.has_slow_calls(place), read_all)?;
        let series = |group: usize| by_rank.iter().map(|values| values[group]).collect();
        Ok((0..groups.len()).map(series).collect())
    }

    pub fn sum(&self, place: Place, ranks: &[RankId], progress: &Progress) -> Result<Vec<f64>> {
        progress.begin("Reading ranks", ranks.len() as u64);
        let add = |mut sums: Vec<f64>, values: &[f64]| {
            sums.iter_mut()
                .zip(values)
                .for_each(|(sum, value)| *sum += value);
            sums
        };
        let zeros = || vec![0.0; self.nodes.len()];
        let sum_of_part = |ranks: &[RankId]| {
            let mut sums = zeros();
            let mut values = zeros();
            for &rank in ranks
                .iter()
                .filter(|rank| self.groups[place.group].member_of_rank[rank.index()].is_some())
            {
                self.rank_column(place, rank, &mut values)?;
                sums = add(sums, &values);
                progress.advance(1)?;
            }
            Ok(sums)
        };
        // The split depends on the data alone, so that any number of threads rounds alike.
        let part_count = (4_000_000 / self.nodes.len()).clamp(2, 16);
        let parts = ranks.chunks(ranks.len().div_ceil(part_count).max(1));
        let parts = parallel::try_map(parts, sum_of_part)?;
        Ok(parts
            .into_iter()
            .reduce(|sums, part| add(sums, &part))
            .unwrap_or_else(zeros))
    }

    fn gather(
        &self,
        place: Place,
        rank: RankId,
        nodes: &[u32],
        is_worth_a_map: bool,
        values: &mut [f64],
    ) -> Result<()> {
        let group = &self.groups[place.group];
        let Some(member) = group.member_of_rank[rank.index()] else {
            values.fill(f64::NAN);
            return Ok(());
        };
        let read = |file: &_, bytes: std::ops::Range<u64>| {
            Matrix::at(bytes.start, self.node_count, group.width).gather(
                file,
                place.column,
                nodes,
                values,
            )
        };
        if is_worth_a_map {
            group.members.visit(member as usize, read)
        } else {
            group.members.peek(member as usize, read)
        }
    }
}

impl Group {
    fn open(
        folder: &Folder<'_>,
        first: &ThreadColumn,
        node_count: u32,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let number = first
            .pattern
            .split('.')
            .next()
            .and_then(|group| group.parse::<u32>().ok())
            .unwrap_or(1);
        let container = format!("experiment-{number}.mdb");
        let containers = if number == 1 {
            &[&*container, "experiment.mdb"][..]
        } else {
            &[&*container][..]
        };
        let width = first.width;
        let (members, roots) = Members::find(
            folder,
            containers,
            &first.pattern,
            warnings,
            |file, bytes| Matrix::root_row(file, bytes, node_count, width),
        )?;
        let totals = roots.into_iter().reduce(|mut totals, root| {
            totals
                .iter_mut()
                .zip(root)
                .for_each(|(total, value)| *total += value);
            totals
        });
        Ok(Self {
            members,
            width,
            totals: totals.unwrap_or_default(),
            member_of_rank: Vec::new(),
        })
    }
}
