//! Writes `profile.db` thread by thread, and `cct.db` from the same values.

use std::io;
use std::path::Path;

use rankscope::internal::demo::recording::Recording;
use rankscope::internal::{ContextId, Kind, Tree};
use rayon::prelude::*;

use super::ids::{ValueScope, profile_of};
use super::output::Output;
use super::stored_tree::StoredTree;

#[derive(Clone, Copy)]
struct Value {
    context: u32,
    metric: u16,
    profile: u32,
    value: f64,
}

/// Turns own costs into the values of each scope, at a cost that follows the contexts that have any.
struct Propagation<'a> {
    tree: &'a Tree,
    stored: &'a StoredTree,
    /// By stored id and scope; zero between calls.
    sums: Vec<[f64; 3]>,
    is_reached: Vec<bool>,
}

impl Propagation<'_> {
    /// Leaves `own` zeroed.
    fn append(&mut self, own: &mut [f64], metric: usize, profile: u32, values: &mut Vec<Value>) {
        let mut reached = Vec::new();
        for (index, cost) in own.iter_mut().enumerate().filter(|(_, cost)| **cost != 0.0) {
            self.sums[index] = [std::mem::take(cost); 3];
            let mut id = index;
            while !std::mem::replace(&mut self.is_reached[id], true) {
                reached.push(id);
                id = self.stored.parents[id] as usize;
            }
        }
        reached.sort_by_cached_key(|&id| {
            std::cmp::Reverse(self.stored.depth_order(self.tree, id as u32))
        });
        for id in reached {
            let kind = self.stored.site(self.tree, id as u32).kind;
            let parent = self.stored.parents[id] as usize;
            let [function, lexical, execution] = std::mem::take(&mut self.sums[id]);
            self.is_reached[id] = false;
            // As in real files, only the summary leaves inner loops out of a loop.
            let lexical = if kind == Kind::Loop && profile == 0 {
                lexical
            } else {
                function
            };
            let scopes = if id == ContextId::ROOT.index() {
                [0.0, 0.0, execution]
            } else {
                [function, lexical, execution]
            };
            for (scope, value) in ValueScope::ALL
                .into_iter()
                .zip(scopes)
                .filter(|&(_, value)| value != 0.0)
            {
                values.push(Value {
                    context: id as u32,
                    metric: scope.id(metric, profile == 0),
                    profile,
                    value,
                });
            }
            if id != ContextId::ROOT.index() {
                let nested = if kind.is_frame() { 0.0 } else { function };
                let parts = [
                    nested,
                    if kind == Kind::Loop { 0.0 } else { nested },
                    execution,
                ];
                self.sums[parent]
                    .iter_mut()
                    .zip(parts)
                    .for_each(|(sum, part)| *sum += part);
            }
        }
    }
}

pub fn write(recording: &Recording, stored: &StoredTree, folder: &Path) -> io::Result<()> {
    let tree = &*recording.tree;
    let count = stored.parents.len();
    let mut propagation = Propagation {
        tree,
        stored,
        sums: vec![[0.0; 3]; count],
        is_reached: vec![false; count],
    };
    let mut out = Output::create(&folder.join("profile.db"), b"prof", 2)?;
    let mut profiles = vec![[0; 6]; recording.threads.len() + 1];
    write_identities(&mut out, recording, &mut profiles)?;

    let mut own = vec![0.0; tree.count()];
    let mut totals = vec![own.clone(); recording.metrics.len()];
    let mut values = Vec::new();
    for thread in 0..recording.threads.len() {
        let profile = profile_of(recording, thread);
        let first = values.len();
        for (metric, total) in totals.iter_mut().enumerate() {
            (recording.own_costs)(thread, metric, &mut own);
            own.iter()
                .enumerate()
                .filter(|(_, cost)| **cost != 0.0)
                .for_each(|(index, cost)| total[index] += cost);
            propagation.append(&mut own, metric, profile, &mut values);
        }
        profiles[profile as usize][..4]
            .copy_from_slice(&write_profile(&mut out, &mut values[first..])?);
    }
    write_by_context(values, count, &folder.join("cct.db"))?;

    let mut summary = Vec::new();
    totals
        .iter_mut()
        .enumerate()
        .for_each(|(metric, total)| propagation.append(total, metric, 0, &mut summary));
    profiles[0][..4].copy_from_slice(&write_profile(&mut out, &mut summary)?);
    profiles[0][5] = 1;
    out.table(0, &[], &profiles)?;
    out.finish(b"_prof.db")
}

fn write_identities(
    out: &mut Output,
    recording: &Recording,
    profiles: &mut [[u64; 6]],
) -> io::Result<()> {
    const NODE: u64 = 1;
    const RANK: u64 = 2;
    const THREAD: u64 = 3;
    const PHYSICAL: u64 = 1 << 16;
    let start = out.position();
    for (index, thread) in recording.threads.iter().enumerate() {
        let parts = [
            (NODE | PHYSICAL, thread.host),
            (RANK, thread.process),
            (THREAD, thread.thread),
        ];
        profiles[profile_of(recording, index) as usize][4] = out.words([parts.len() as u64])?;
        out.words(
            parts
                .into_iter()
                .flat_map(|(kind, id)| [kind | u64::from(id) << 32, id.into()]),
        )?;
    }
    out.end_section(1, start);
    Ok(())
}

fn write_profile(out: &mut Output, values: &mut [Value]) -> io::Result<[u64; 4]> {
    values.sort_unstable_by_key(|value| (value.context, value.metric));
    write_block(
        out,
        values,
        |value| value.context.to_le_bytes(),
        |value| value.metric.to_le_bytes(),
    )
}

fn write_by_context(mut values: Vec<Value>, count: usize, path: &Path) -> io::Result<()> {
    values.par_sort_unstable_by_key(|value| (value.context, value.metric, value.profile));
    let mut out = Output::create(path, b"ctxt", 1)?;
    let mut contexts = vec![[0; 4]; count];
    for block in values.chunk_by(|a, b| a.context == b.context) {
        contexts[block[0].context as usize] = write_block(
            &mut out,
            block,
            |value| value.metric.to_le_bytes(),
            |value| value.profile.to_le_bytes(),
        )?;
    }
    out.table(0, &[], &contexts)?;
    out.finish(b"__ctx.db")
}

/// Values with their `inner` key, then an index by `outer` key. Returns the count and the start of each.
fn write_block<const OUTER: usize, const INNER: usize>(
    out: &mut Output,
    values: &[Value],
    outer: fn(&Value) -> [u8; OUTER],
    inner: fn(&Value) -> [u8; INNER],
) -> io::Result<[u64; 4]> {
    let start = out.align()?;
    for value in values {
        out.bytes(&inner(value))?;
        out.bytes(&value.value.to_le_bytes())?;
    }
    let index = out.align()?;
    let mut runs = 0;
    let mut first = 0u64;
    for run in values.chunk_by(|a, b| outer(a) == outer(b)) {
        out.bytes(&outer(&run[0]))?;
        out.bytes(&first.to_le_bytes())?;
        (runs, first) = (runs + 1, first + run.len() as u64);
    }
    Ok([values.len() as u64, start, runs, index])
}
