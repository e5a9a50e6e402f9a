//! HPCToolkit databases of both generations.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use rankscope::FileDb2;
use rankscope::internal::demo::hpctoolkit_xml;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;
use rankscope::internal::demo::recording::Recording;
use rankscope::internal::{ContextId, Kind};
use serde_json::{Value, json};

use crate::Format;
use crate::Options;
use crate::Outcome;
use crate::support::hpctoolkit_sparse;
use crate::support::synthetic::Shape;

/// The truth lists the functions with so many of the lowest ids.
const TRUE_FUNCTIONS: usize = 20;

pub fn write(options: &Options, format: Format, folder: &Path) -> Outcome<Value> {
    let &Options {
        contexts,
        ranks,
        metrics,
        density,
        chain,
        variant,
        ..
    } = options;
    let processes = options.working.unwrap_or(ranks);
    let run = Shape {
        contexts,
        processes,
        threads: 1,
        metrics,
        density,
        chain,
        variant,
    }
    .recording();
    match format {
        Format::Sparse => hpctoolkit_sparse::write(&run, folder)?,
        Format::Xml => hpctoolkit_xml::write(&run, folder, PerThread::Loose, PerThread::Absent)?,
        _ => hpctoolkit_xml::write(&run, folder, PerThread::Merged, PerThread::Absent)?,
    }
    if processes < ranks {
        add_idle_ranks(&folder.join("experiment-1.mdb"), ranks)?;
    }
    // XML counts ids from 1, and rounds its summary to six digits.
    let (id_of_main, tolerance) = if format == Format::Sparse {
        (1, 0.0)
    } else {
        (2, 1e-5)
    };
    let mut truth = truth(&run, id_of_main, ranks);
    truth["relative_tolerance"] = tolerance.into();
    Ok(truth)
}

/// All cost lies on lines, and all lines below `main`.
fn truth(run: &Recording, id_of_main: u32, ranks: usize) -> Value {
    let tree = &run.tree;
    let mut metrics = Vec::new();
    let mut by_rank = vec![0.0; ranks];
    let names = tree
        .symbols()
        .functions()
        .iter()
        .skip(1)
        .take(TRUE_FUNCTIONS);
    let mut flat: Vec<Value> = names
        .map(|function| json!({"function": function.name}))
        .collect();
    let mut own = vec![0.0; tree.count()];
    for (metric, (name, _)) in run.metrics.iter().enumerate() {
        let mut sums = vec![0.0; tree.count()];
        for (thread, total) in by_rank.iter_mut().enumerate().take(run.threads.len()) {
            (run.own_costs)(thread, metric, &mut own);
            for (sum, cost) in sums
                .iter_mut()
                .zip(&mut own)
                .filter(|(_, cost)| **cost != 0.0)
            {
                *total += if metric == 0 { *cost } else { 0.0 };
                *sum += std::mem::take(cost);
            }
        }
        metrics.push(json!({"name": name, "total": sums.iter().sum::<f64>()}));
        for (row, [inclusive, exclusive]) in flat.iter_mut().zip(function_costs(run, &sums)) {
            row["inclusive"][name] = inclusive.into();
            row["exclusive"][name] = exclusive.into();
        }
    }
    let per_rank = json!({"id": id_of_main, "metric": run.metrics[0].0, "scope": "inclusive", "values": by_rank});
    json!({"metrics": metrics, "flat": flat, "per_rank": [per_rank]})
}

/// A cost counts inclusively for each function on its stack, and exclusively for the innermost.
fn function_costs(run: &Recording, own: &[f64]) -> [[f64; 2]; TRUE_FUNCTIONS] {
    let tree = &run.tree;
    let mut costs = [[0.0; 2]; TRUE_FUNCTIONS];
    // For each context, a bit for each listed function on its stack, and the innermost function.
    let mut stacks = vec![(0u32, 0); tree.count()];
    for context in tree.ids().skip(1) {
        let (mut on_stack, mut innermost) =
            stacks[tree.parent(context).unwrap_or(ContextId::ROOT).index()];
        if tree.kind(context) == Kind::Function {
            innermost = tree.site(context).function.index() - 1;
            on_stack |= if innermost < TRUE_FUNCTIONS {
                1 << innermost
            } else {
                0
            };
        }
        stacks[context.index()] = (on_stack, innermost);
        for (function, cost) in costs
            .iter_mut()
            .enumerate()
            .filter(|(function, _)| on_stack >> function & 1 == 1)
        {
            cost[0] += own[context.index()];
            cost[1] += if function == innermost {
                own[context.index()]
            } else {
                0.0
            };
        }
    }
    costs
}

/// Rewrites a container for `ranks` processes. Of the added ones only the header is written.
fn add_idle_ranks(path: &Path, ranks: usize) -> Outcome<()> {
    const MEMBER_HEADER: usize = 32;
    let container = FileDb2::open_unmapped(path)?;
    let members: Vec<_> = (0..container.number_of_ranks())
        .map(|rank| container.member(rank))
        .collect::<Result<_, _>>()?;
    let end_marker = *std::fs::read(path)?
        .last_chunk::<8>()
        .ok_or("the container is empty")?;
    let offset = |rank: usize| (8 + 16 * ranks + rank * members[0].len()) as u64;
    let mut table = [container.type_flags(), ranks as u32]
        .map(u32::to_be_bytes)
        .concat();
    for rank in 0..ranks {
        table.extend(
            [(rank as u64) << 32, offset(rank)]
                .map(u64::to_be_bytes)
                .concat(),
        );
    }
    let mut file = File::create(path)?;
    file.write_all(&table)?;
    for rank in 0..ranks {
        file.seek(SeekFrom::Start(offset(rank)))?;
        file.write_all(
            members
                .get(rank)
                .map_or(&members[0][..MEMBER_HEADER], |member| member),
        )?;
    }
    file.seek(SeekFrom::Start(offset(ranks)))?;
    Ok(file.write_all(&end_marker)?)
}
