//! One row's value on every node, process and thread, as a tree.

use std::sync::Arc;

use super::plotted::MakeFigure;
use super::ranks::distribution;
use crate::analysis::ranks::groups::{Grouping, Groups};
use crate::analysis::ranks::machine::{Level, Machine, RunRanks};
use crate::analysis::ranks::outline::{Folds, Listing, MachineValues, Outline};
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::figure::kinds::distribution::{Series, Side, Subject};
use crate::figure::kinds::machine::{MachinePage, Total};
use crate::figure::{Figure, Look};
use crate::model::{Combine, Content, Metric, RankId};
use crate::progress::Progress;
use crate::protocol::plot::{MachinePageOf, MachinePlot, Plotted};

const CHILDREN_IN_FIGURE: usize = 32;
const LINES_IN_FIGURE: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct MachineOf(Plotted);

struct MachineTree {
    values: MachineValues,
    subject: Subject,
    sides: Vec<(Side, String)>,
    is_comparison: bool,
    total: Total,
    notes: Vec<String>,
}

fn total_of(metric: &Metric) -> Total {
    match metric.over_ranks {
        _ if matches!(metric.content, Content::Formula { .. }) => Total::Formula,
        Combine::Sum => Total::Sum,
        Combine::Min => Total::Min,
        Combine::Max => Total::Max,
        Combine::Never => Total::None,
    }
}

impl Query for MachineOf {
    type Answer = MachineTree;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<MachineTree> {
        let Self(of) = self;
        of.check_only_run()?;
        // The tree has the ranks of the rank plot, so that the two agree on the mean.
        let plotted = distribution(of, Grouping::Rank, engine, progress)?;
        let shown: Vec<&Series> = plotted.shown(of.only_run).map(|(_, own)| own).collect();
        let mut notes = Vec::new();
        for (side, why) in &plotted.absent {
            if of.only_run.is_none_or(|run| run == side.run) {
                notes.push(format!("{}: {why}.", side.label));
            }
        }
        if shown.is_empty() {
            return Err(Error::new("this row has no value for each rank").advise(notes.join(" ")));
        }
        let runs: Vec<RunRanks<'_>> = shown.iter().map(|series| ranks_of(series)).collect();
        let mut values = MachineValues {
            machine: Machine::new(&runs),
            by_leaf: Vec::new(),
            totals: Vec::new(),
        };
        let study = engine.get(&ResolvedStudy(of.study.clone()), progress)?;
        let metric = &study.metrics.named(&of.metric)?.metric;
        let total = total_of(metric);
        for (position, series) in shown.iter().enumerate() {
            let machine = &values.machine;
            let by_leaf = leaf_values(&machine.ranks[position], series);
            let totals = if total == Total::Formula {
                self.formula_totals(machine, position, series.side().run, engine, progress)?
            } else {
                combined(machine, position, &by_leaf, metric.over_ranks)
            };
            values.by_leaf.push(by_leaf);
            values.totals.push(totals);
        }

        if let Err(why) = &values.machine.nodes {
            notes.push(why.sentence().to_owned());
        }
        notes.extend(total.remark().map(str::to_owned));
        let unknown: usize = shown.iter().map(|series| series.unknown).sum();
        if unknown > 0 {
            notes.push(format!(
                "Ranks whose value is unknown, and in no mean: {unknown}."
            ));
        }
        let side = |series: &&Series| (series.side().clone(), series.points.extent());
        Ok(MachineTree {
            values,
            subject: Subject {
                row: plotted.title(of.only_run),
                ..plotted.subject.clone()
            },
            sides: shown.iter().map(side).collect(),
            is_comparison: plotted.is_comparison(),
            total,
            notes,
        })
    }

    fn weight(tree: &MachineTree) -> usize {
        tree.values.heap_bytes()
    }
}

fn ranks_of(series: &Series) -> RunRanks<'_> {
    RunRanks {
        table: &series.points.table,
        ranks: series.points.groups.all_members(),
    }
}

fn leaf_values(leaves: &[Option<RankId>], series: &Series) -> Vec<f64> {
    let RunRanks { table, ranks } = ranks_of(series);
    let mut by_rank = vec![f64::NAN; table.len()];
    for (rank, &value) in ranks.iter().zip(&series.values) {
        by_rank[rank.index()] = value;
    }
    let value = |leaf: &Option<RankId>| leaf.map_or(f64::NAN, |rank| by_rank[rank.index()]);
    leaves.iter().map(value).collect()
}

fn combined(machine: &Machine, run: usize, by_leaf: &[f64], how: Combine) -> Vec<f64> {
    let mut totals = Vec::with_capacity(machine.parts.len());
    for part in &machine.parts {
        let own = part
            .leaves()
            .filter(|&leaf| machine.ranks[run][leaf].is_some());
        totals.push(how.fold(own.map(|leaf| by_leaf[leaf])));
    }
    totals
}

impl MachineOf {
    /// `position` is among the runs of the tree, and `run` among those of the study.
    fn formula_totals(
        &self,
        machine: &Machine,
        position: usize,
        run: usize,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let Self(of) = self;
        let (table, row) = of.locate(engine, progress)?;
        let measure = table.measure(run, &of.metric, of.scope_of(row))?;
        let (Some((measure, factor)), Some(side)) = (measure, table.rows.side(row, run)) else {
            return Ok(vec![f64::NAN; machine.parts.len()]);
        };
        let parts = 0..machine.parts.len();
        let groups = Groups::of_sets(parts.map(|part| machine.members(part, position)));
        let view = &*table.views[run];
        let totals = table.runs()[run].grouped_series(view, side, measure, &groups, progress)?;
        Ok(totals.into_iter().map(|total| total * factor).collect())
    }
}

/// Sorting a million ranks takes a while, and scrolling must not repeat it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct ListingOf(Plotted, Outline);

impl Query for ListingOf {
    type Answer = Listing;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Listing> {
        let tree = engine.get(&MachineOf(self.0.clone()), progress)?;
        Ok(tree.values.listing(&self.1))
    }

    fn weight(listing: &Listing) -> usize {
        vec_bytes(&listing.parts)
    }
}

impl Query for MachinePageOf {
    type Answer = MachinePage;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<MachinePage> {
        let tree = engine.get(&MachineOf(self.of.clone()), progress)?;
        let listing = engine.get(&ListingOf(self.of.clone(), self.outline.clone()), progress)?;
        let line = |part: &u32| {
            let folds = &self.outline.folds;
            tree.values.line(*part as usize, folds, listing.down_to)
        };
        let listed = listing.parts.iter().skip(self.first).take(self.count);
        // The first parts lead down to the first leaf, through every level.
        let descent = tree.values.machine.parts.iter().enumerate().skip(1);
        let levels: Vec<Level> = descent
            .take_while(|(position, part)| usize::from(part.depth) == *position)
            .map(|(_, part)| part.level)
            .collect();
        Ok(MachinePage {
            subject: tree.subject.clone(),
            sides: tree.sides.clone(),
            is_comparison: tree.is_comparison,
            total: tree.total,
            notes: tree.notes.clone(),
            whole: line(&0),
            levels,
            down_to: listing.down_to,
            line_count: listing.parts.len(),
            unlisted: listing.unlisted,
            first: self.first,
            lines: listed.map(line).collect(),
        })
    }
}

/// For each run of the study, the chosen ranks that ran in this part of the machine.
pub fn ranks_in_part(
    of: &Plotted,
    part: usize,
    engine: &Engine,
    progress: &Progress,
) -> Result<Vec<Vec<RankId>>> {
    let tree = engine.get(&MachineOf(of.clone()), progress)?;
    let study = engine.get(&ResolvedStudy(of.study.clone()), progress)?;
    let machine = &tree.values.machine;
    if part >= machine.parts.len() {
        return Err(Error::new("the machine has no such part"));
    }
    let mut by_run = vec![Vec::new(); study.runs.len()];
    for (position, (side, _)) in tree.sides.iter().enumerate() {
        let run = &study.runs[side.run];
        let chosen = RunRanks {
            table: &run.experiment.ranks,
            ranks: &run.chosen_ranks(),
        };
        by_run[side.run] = machine.ranks_within(part, position, chosen);
    }
    Ok(by_run)
}

impl MakeFigure for MachinePlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let page = MachinePageOf {
            of: of.clone(),
            outline: Outline {
                folds: Folds::down_to(self.down_to),
                in_order: self.in_order,
                top: Some(self.rows.top.unwrap_or(CHILDREN_IN_FIGURE)),
            },
            first: 0,
            count: LINES_IN_FIGURE,
        };
        Ok(engine.get(&page, progress)?)
    }
}
