//! A document's records as contexts × metrics × ranks.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::document::{COPY_AGAIN, Document};
use super::metadata::{parameters, process_count};
use super::metrics::{Cost, TIME, costs};
use super::regions::{self, Measured};
use super::values::{Extremes, ProfileValues};
use crate::error::{Error, Result};
use crate::formats::common::bare_calls::{BARE_CALLS, has_bare_mpi_calls};
use crate::formats::common::limits::at_most;
use crate::formats::common::path_tree::PathId;
use crate::formats::common::paths::folder_of;
use crate::model::{
    Category, Combine, ContextId, Coordinates, CostColumn, CostList, Experiment, Measure, Metric,
    MetricId, Origin, RankCosts, RankTable, Scope, Tree, Values, base_name, cost_list,
};
use crate::progress::Progress;

const MOST_METRICS_ON_ALL_RANKS: usize = 1 << 24;
const CUT: &str = "The file is cut: its metadata is missing, and so may be some of its regions.";

pub fn build(document: &Document, path: &Path, progress: &Progress) -> Result<Experiment> {
    let regions = regions::read(document, progress)?;
    let numbers = regions.numbers;
    let costs = costs(&document.attributes, |it| !numbers[it].is_empty());
    check_not_empty(document, regions.paths.count(), &costs)?;
    let (tree, contexts) = regions.paths.finish(regions.symbols);
    let tree = Arc::new(tree);

    let measured = || costs.iter().flat_map(|cost| &numbers[cost.attribute]);
    let listed: BTreeSet<u32> = measured().filter_map(|it| it.rank).collect();
    let grid = Grid {
        tree: &tree,
        contexts,
        ranks: listed.into_iter().collect(),
    };
    let cells = costs.len() * grid.ranks.len();
    at_most(
        MOST_METRICS_ON_ALL_RANKS,
        cells,
        "metrics on all ranks together",
    )?;
    let mut origin = origin(document, path);
    let mut warnings = Vec::new();
    if document.is_cut {
        warnings.push(CUT.to_owned());
    }
    if measured().any(|it| it.path != PathId::ROOT && grid.position(it).is_none()) {
        warnings.push("Some records name no rank although others do, and are left out.".into());
    }
    origin.losses.of_sums.clone_from(&warnings);
    origin.lacks_time_between_calls = has_bare_mpi_calls(&tree);
    if origin.lacks_time_between_calls {
        warnings.push(BARE_CALLS.into());
    }

    let mut metrics = Vec::new();
    let mut columns = Vec::new();
    for cost in &costs {
        let attribute = &document.attributes[cost.attribute];
        let values = &numbers[cost.attribute];
        let per_unit = cost.per_unit(attribute, values.iter().map(|it| it.value));
        if cost.name == TIME {
            origin.facts.extend(time_outside(values, per_unit));
        }
        metrics.push(cost.describe(attribute));
        columns.push(CostColumn {
            by_rank: grid.own_costs(values, cost.scope),
            per_unit,
        });
    }
    let rank_costs = RankCosts {
        tree: tree.clone(),
        columns,
    };
    let extremes = grid.extremes(document, &costs[0], &numbers, &rank_costs)?;

    let ranks = rank_table(document, &grid.ranks, &mut origin);
    let has_processes = ranks.len() > 1 || origin.declared_workers.is_some();
    let is_mpi = |context: ContextId| tree.function(context).category == Category::Mpi;
    origin.lacks_mpi_calls = has_processes && !tree.ids().any(is_mpi);
    if origin.lacks_mpi_calls {
        let text = "Not measured, so a region's time includes its waiting; the option profile.mpi records the calls";
        origin.facts.push(("MPI".into(), text.into()));
    }
    for metric in &mut metrics {
        metric.summary_only = ranks.is_empty();
    }
    if extremes.is_some() {
        metrics.push(extreme(
            "time.min",
            "Shortest time",
            "fastest",
            Combine::Min,
        ));
        metrics.push(extreme("time.max", "Longest time", "slowest", Combine::Max));
    }
    Ok(Experiment {
        values: Arc::new(ProfileValues {
            costs: rank_costs,
            extremes,
            processes: origin.declared_workers,
        }),
        origin,
        tree,
        metrics,
        ranks: Arc::new(ranks),
        trace: None,
        warnings,
    })
}

fn check_not_empty(document: &Document, paths: usize, costs: &[Cost]) -> Result<()> {
    let (cause, advice) = if paths == 0 {
        (
            "no record names a region",
            "Mark regions in the program, or record call stacks.",
        )
    } else if costs.is_empty() {
        (
            "no attribute is a cost that adds up",
            "Record with CALI_CONFIG=spot or runtime-profile.",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(cause).advise(if document.is_cut { COPY_AGAIN } else { advice }))
}

fn origin(document: &Document, path: &Path) -> Origin {
    let metadata = &document.metadata;
    let program = ["executable", "executablepath"]
        .iter()
        .find_map(|&key| metadata.get(key));
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let parameters = parameters(metadata);
    let mut facts = Vec::new();
    if let Some(version) = metadata.get("cali.caliper.version") {
        facts.push(("Written by".to_owned(), format!("Caliper {version}")));
    }
    for (key, parameter) in parameters.iter() {
        if !parameter.is_incidental {
            facts.push((key.to_owned(), parameter.value.to_string()));
        }
    }
    Origin {
        format: "caliper",
        tool: "Caliper",
        title: program.map_or(&*stem, |it| base_name(it)).to_owned(),
        folder: folder_of(path).to_owned(),
        facts,
        parameters,
        ..Origin::default()
    }
}

fn time_outside(values: &[Measured], per_second: f64) -> Option<(String, String)> {
    let outside = values.iter().filter(|it| it.path == PathId::ROOT);
    let seconds = outside.map(|it| it.value).sum::<f64>() / per_second;
    if seconds > 0.0 {
        let text = format!("{seconds:.6} s, which no total includes");
        Some(("Outside all regions".into(), text))
    } else {
        None
    }
}

/// Empty where the file has only the sums of several processes, or may have lost their number.
fn rank_table(document: &Document, listed: &[u32], origin: &mut Origin) -> RankTable {
    let processes = match (listed, process_count(&document.metadata)) {
        ([_, ..], _) => listed,
        ([], None) if document.is_cut => &[],
        ([], None | Some(1)) => &[0],
        ([], count) => {
            origin.declared_workers = count;
            &[]
        }
    };
    let ranks = processes.iter().map(|&process| Coordinates {
        process,
        ..Coordinates::default()
    });
    RankTable::new(ranks, Vec::new())
}

fn extreme(name: &str, title: &str, which: &str, over_ranks: Combine) -> Metric {
    Metric {
        name: name.into(),
        title: Some(title.into()),
        unit: "sec".into(),
        description: format!("Inclusive time of the {which} rank that entered the region"),
        over_contexts: Combine::Never,
        over_ranks,
        summary_only: true,
        only_scope: Some(Scope::Inclusive),
        ..Metric::default()
    }
}

/// Where a record's values belong.
struct Grid<'a> {
    tree: &'a Tree,
    /// By path.
    contexts: Vec<ContextId>,
    /// The MPI ranks that records name, ascending.
    ranks: Vec<u32>,
}

impl Grid<'_> {
    fn position(&self, measured: &Measured) -> Option<usize> {
        match measured.rank {
            Some(rank) => self.ranks.binary_search(&rank).ok(),
            None if self.ranks.len() <= 1 => Some(0),
            None => None,
        }
    }

    /// By rank. Records of one path add up, since they differ only in a thread, an iteration or a line.
    fn own_costs(&self, values: &[Measured], scope: Scope) -> Vec<CostList> {
        let mut by_rank = vec![CostList::new(); self.ranks.len().max(1)];
        for measured in values.iter().filter(|it| it.path != PathId::ROOT) {
            if let Some(rank) = self.position(measured) {
                by_rank[rank].push((self.contexts[measured.path.index()], measured.value));
            }
        }
        let own = |stored: CostList| match scope {
            Scope::Exclusive => cost_list(stored),
            Scope::Inclusive => self.without_callees(cost_list(stored)),
        };
        by_rank.into_iter().map(own).collect()
    }

    /// A context without a record has no cost of its own, so each value is taken from the nearest caller with one.
    fn without_callees(&self, inclusive: CostList) -> CostList {
        /// A difference below this share of the inclusive value is the rounding of the subtraction.
        const RESIDUE: f64 = 1e-12;
        let mut own = inclusive.clone();
        let mut callers: Vec<usize> = Vec::new();
        for (position, &(context, value)) in inclusive.iter().enumerate() {
            while let Some(&caller) = callers.last() {
                if self.tree.subtree(own[caller].0).contains(&context.index()) {
                    own[caller].1 -= value;
                    break;
                }
                callers.pop();
            }
            callers.push(position);
        }
        for ((_, own), (_, whole)) in own.iter_mut().zip(inclusive) {
            if own.abs() < RESIDUE * whole.abs() {
                *own = 0.0;
            }
        }
        cost_list(own)
    }

    /// Where the time is a sum over ranks of inclusive values, their other statistics have names like its own.
    fn extremes(
        &self,
        document: &Document,
        main: &Cost,
        numbers: &[Vec<Measured>],
        costs: &RankCosts,
    ) -> Result<Option<Extremes>> {
        let name = &document.attributes[main.attribute].name;
        if main.name != TIME || !name.starts_with("sum#inclusive#") || self.ranks.len() > 1 {
            return Ok(None);
        }
        let statistic = |operation: &str| {
            let wanted = name.replacen("sum", operation, 1);
            let attribute = document
                .attributes
                .iter()
                .position(|it| it.name == wanted)?;
            Some(self.sole_values(&numbers[attribute], costs.columns[0].per_unit))
        };
        let (Some(min), Some(max)) = (statistic("min"), statistic("max")) else {
            return Ok(None);
        };
        let time = Measure::inclusive(MetricId::MAIN);
        Ok(Some(Extremes {
            min,
            max,
            mean: statistic("avg").unwrap_or_else(|| vec![f64::NAN; self.tree.count()]),
            sum: costs.column(time, None, &Progress::default())?,
        }))
    }

    /// By context. It is unknown where there are several records, since extremes cannot be added.
    fn sole_values(&self, values: &[Measured], per_unit: f64) -> Vec<f64> {
        let mut column = vec![f64::NAN; self.tree.count()];
        let mut has_record = vec![false; self.tree.count()];
        for measured in values.iter().filter(|it| it.path != PathId::ROOT) {
            let context = self.contexts[measured.path.index()].index();
            column[context] = if has_record[context] {
                f64::NAN
            } else {
                measured.value / per_unit
            };
            has_record[context] = true;
        }
        column
    }
}
