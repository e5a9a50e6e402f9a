//! Lays the costs of several runs side by side. Functions pair as they do in the trees.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::cost::{Cost, CostTable, Entry, Subject};
use crate::analysis::compare::counterparts;
use crate::analysis::run::Run;
use crate::analysis::table::RowKey;
use crate::model::{FunctionId, GpuClass};
use crate::order::OrderBy;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CostRow {
    /// As the first run that has it stores it.
    pub name: String,
    pub short_name: String,
    /// Only kernels and copies have one.
    pub class: Option<GpuClass>,
    /// Its costliest context in that run. `None` for what is in no function.
    pub row: Option<RowKey>,
    /// For each run, if that has it.
    pub costs: Vec<Option<Cost>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// Of the first run.
    Subject(Subject),
    /// Of a function that the first run lacks.
    Name(&'a str),
}

/// `tables` holds some tables for each run. The rows of each result come by their largest cost in any run.
pub fn side_by_side<const N: usize>(runs: &[Run], tables: &[[&CostTable; N]]) -> [Vec<CostRow>; N] {
    let in_first: Vec<Vec<Option<FunctionId>>> = runs[1..]
        .iter()
        .map(|run| counterparts(&runs[0].whole.tree, &run.whole.tree))
        .collect();
    std::array::from_fn(|kind| {
        let mut rows: IndexMap<_, CostRow, FxBuildHasher> = IndexMap::default();
        for (position, run) in runs.iter().enumerate() {
            for (&(subject, class), entry) in &tables[position][kind].0 {
                let identity = match subject {
                    Subject::Function(function) if position > 0 => {
                        match in_first[position - 1][function.index()] {
                            Some(paired) => Identity::Subject(Subject::Function(paired)),
                            None => {
                                Identity::Name(&run.whole.tree.symbols().function(function).name)
                            }
                        }
                    }
                    _ => Identity::Subject(subject),
                };
                let row = rows
                    .entry((identity, class))
                    .or_insert_with(|| empty_row(run, subject, class, entry, runs.len()));
                row.costs[position].get_or_insert_default().add(&entry.cost);
            }
        }
        let mut rows: Vec<CostRow> = rows.into_values().collect();
        // Equal times that were added up in different orders must still tie.
        let rounded = |row: &CostRow| (row.longest() * 1e10).round();
        rows.order_by(|a, b| {
            let by_time = rounded(b).total_cmp(&rounded(a));
            by_time.then_with(|| a.name.cmp(&b.name))
        });
        rows
    })
}

fn empty_row(
    run: &Run,
    subject: Subject,
    class: Option<GpuClass>,
    entry: &Entry,
    run_count: usize,
) -> CostRow {
    let mut row = CostRow {
        name: String::new(),
        short_name: String::new(),
        class,
        row: None,
        costs: vec![None; run_count],
    };
    match subject {
        Subject::Function(_) => {
            let tree = &run.whole.tree;
            let (context, _) = entry.largest;
            row.name = tree.name(context).into_owned();
            row.short_name = run.names.of(&row.name);
            row.row = Some(RowKey::of_unfiltered(run.id, context));
        }
        Subject::Other(words) => {
            row.name = words.to_owned();
            row.short_name = words.to_owned();
        }
    }
    row
}

impl CostRow {
    /// The most seconds that any run has.
    fn longest(&self) -> f64 {
        let costs = self.costs.iter().flatten();
        costs.map(|cost| cost.seconds).fold(0.0, f64::max)
    }
}
