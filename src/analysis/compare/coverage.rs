//! How much of the cost lies in paired rows, where the rest is, and why little pairs.
//!
//! Cost is counted by frame. A line that only one run sampled still lies in a paired function.

use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use crate::analysis::run::Run;
use crate::analysis::table::Runs;
use crate::error::Result;
use crate::model::{ContextId, Measure, MetricId, Scope, StandIn, Tree};
use crate::order::OrderBy;
use crate::progress::Progress;

/// Below this share the merged call tree says little.
const LITTLE: f64 = 0.5;

pub struct Coverage {
    /// Of the metric's cost in both runs. `None` where they do not both have it, or it is unknown.
    pub matched: Option<f64>,
    /// Of each run's cost, in that metric or else in its own main one.
    pub shares: [Option<f64>; 2],
    /// The largest share first.
    pub unpaired: Vec<Unpaired>,
}

/// A frame that the other run lacks, with the unpaired frames below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unpaired {
    pub run: usize,
    pub context: ContextId,
    /// Of its run's cost.
    pub share: f64,
}

/// Why little of two runs pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Diagnosis {
    /// This run's cost is in code without names.
    NoSymbols(usize),
    /// This share of the cost is in functions that both runs have, but they are called in other ways.
    OtherPaths(f64),
    OtherFunctions,
}

/// The baseline and one later run, each with the metric in which its cost is counted.
pub struct ComparedRuns<'a> {
    prepared: &'a Runs,
    comparison: &'a Comparison,
    runs: [usize; 2],
    metrics: [Option<MetricId>; 2],
    /// To the shared unit, where both count the same metric.
    factors: Option<[f64; 2]>,
}

impl<'a> ComparedRuns<'a> {
    /// A ratio or an extreme has no shares, so the main metric stands in for it.
    pub fn new(
        prepared: &'a Runs,
        comparison: &'a Comparison,
        later: usize,
        metric: &str,
    ) -> Result<Self> {
        let runs = [0, later];
        let named = prepared.metrics.named(metric)?;
        let shared = if named.metric.is_additive() {
            named
        } else {
            prepared.metrics.main().unwrap_or(named)
        };
        let owns = runs.map(|run| shared.runs[run]);
        let own_main = |side: usize| prepared.runs[runs[side]].experiment.metric_ids().next();
        let metrics = [0, 1].map(|side| owns[side].map(|own| own.id).or_else(|| own_main(side)));
        let factors = owns[0].zip(owns[1]).map(|(a, b)| [a.factor, b.factor]);
        Ok(Self {
            prepared,
            comparison,
            runs,
            metrics,
            factors,
        })
    }

    fn run(&self, side: usize) -> &Run {
        &self.prepared.runs[self.runs[side]]
    }

    pub fn coverage(&self, progress: &Progress) -> Result<Coverage> {
        let mut totals = [f64::NAN; 2];
        let mut paired = [f64::NAN; 2];
        let mut unpaired = Vec::new();
        for side in 0..2 {
            let Some(metric) = self.metrics[side] else {
                continue;
            };
            let total = self.run(side).total(metric, progress)?.abs();
            let regions = self.unpaired_regions(side, metric, progress)?;
            totals[side] = total;
            paired[side] = (total - regions.iter().map(|region| region.1).sum::<f64>()).max(0.0);
            let run = self.runs[side];
            unpaired.extend(regions.into_iter().map(|(context, cost)| Unpaired {
                run,
                context,
                share: cost / total,
            }));
        }
        unpaired.retain(|region| region.share.is_finite());
        unpaired.order_by(|a, b| b.share.total_cmp(&a.share));
        let known = |share: f64| if share.is_finite() { Some(share) } else { None };
        let matched = self.factors.and_then(|[a, b]| {
            known((paired[0] * a + paired[1] * b) / (totals[0] * a + totals[1] * b))
        });
        Ok(Coverage {
            matched,
            shares: [0, 1].map(|side| known(paired[side] / totals[side])),
            unpaired,
        })
    }

    /// Each outermost unpaired frame with its inclusive cost, less that of the paired frames inside it.
    fn unpaired_regions(
        &self,
        side: usize,
        metric: MetricId,
        progress: &Progress,
    ) -> Result<Vec<(ContextId, f64)>> {
        let run = self.runs[side];
        let other = self.runs[1 - side];
        let tree = &self.run(side).experiment.tree;
        let Some([own, _]) = self.comparison.sides([run, other]) else {
            return Ok(Vec::new());
        };
        let mut regions: Vec<(ContextId, f64)> = Vec::new();
        // The frames where pairing stops or resumes, each with its region and the sign of its cost there.
        let mut borders: Vec<(ContextId, usize, f64)> = Vec::new();
        let mut open: Vec<(usize, Option<usize>)> = Vec::new();
        for frame in tree.ids().filter(|&context| tree.kind(context).is_frame()) {
            while open.pop_if(|(end, _)| *end <= frame.index()).is_some() {}
            match (
                open.last().and_then(|around| around.1),
                own.partners.get(frame),
            ) {
                (None, None) => {
                    borders.push((frame, regions.len(), 1.0));
                    open.push((tree.subtree(frame).end, Some(regions.len())));
                    regions.push((frame, 0.0));
                }
                (Some(region), Some(_)) => {
                    borders.push((frame, region, -1.0));
                    open.push((tree.subtree(frame).end, None));
                }
                _ => {}
            }
        }
        let frames: Vec<ContextId> = borders.iter().map(|border| border.0).collect();
        let costs = self
            .run(side)
            .context_values(Measure::inclusive(metric), &frames, progress)?;
        borders
            .iter()
            .zip(costs)
            .for_each(|(&(_, region, sign), cost)| regions[region].1 += sign * cost.abs());
        regions.retain(|region| region.1 > 0.0);
        Ok(regions)
    }

    /// `None` where enough pairs.
    pub fn diagnose(&self, coverage: &Coverage, progress: &Progress) -> Result<Option<Diagnosis>> {
        let known: Vec<f64> = coverage.shares.into_iter().flatten().collect();
        let Some(sides) = self.comparison.sides(self.runs) else {
            return Ok(None);
        };
        if known.is_empty() || known.iter().sum::<f64>() / known.len() as f64 >= LITTLE {
            return Ok(None);
        }
        let mut in_common = [0.0; 2];
        let mut anonymous = [0.0; 2];
        for side in 0..2 {
            let own = sides[side];
            let other = sides[1 - side];
            let common: FxHashSet<_> = other.classes.iter().collect();
            for (function, share) in self
                .shares_by_function(side, &own.tree, progress)?
                .into_iter()
                .enumerate()
            {
                if common.contains(&own.classes[function]) {
                    in_common[side] += share;
                } else if own.tree.symbols().functions()[function].stand_in
                    == Some(StandIn::Anonymous)
                {
                    anonymous[side] += share;
                }
            }
        }
        let in_common = (in_common[0] + in_common[1]) / 2.0;
        let nameless = if anonymous[1] > anonymous[0] { 1 } else { 0 };
        if anonymous[nameless] >= LITTLE {
            return Ok(Some(Diagnosis::NoSymbols(self.runs[nameless])));
        }
        if in_common >= LITTLE {
            return Ok(Some(Diagnosis::OtherPaths(in_common.min(1.0))));
        }
        Ok(Some(Diagnosis::OtherFunctions))
    }

    fn shares_by_function(
        &self,
        side: usize,
        tree: &Tree,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let mut shares = vec![0.0; tree.symbols().functions().len()];
        let Some(metric) = self.metrics[side] else {
            return Ok(shares);
        };
        let frames: Vec<ContextId> = tree
            .ids()
            .filter(|&context| tree.kind(context).is_procedure())
            .collect();
        let costs = self.run(side).context_values(
            Measure {
                metric,
                scope: Scope::Exclusive,
            },
            &frames,
            progress,
        )?;
        let total = self.run(side).total(metric, progress)?;
        for (&frame, share) in frames
            .iter()
            .zip(costs)
            .map(|(frame, cost)| (frame, cost / total))
        {
            shares[tree.site(frame).function.index()] +=
                if share.is_finite() { share } else { 0.0 };
        }
        Ok(shares)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::compare::tests::compared;
    use crate::analysis::view::ViewKind;
    use crate::model::fixture::experiment;

    fn examine(a: &str, b: &str) -> (Coverage, Option<Diagnosis>) {
        let (table, comparison) = compared(&[&experiment(a), &experiment(b)], ViewKind::TopDown);
        let pair = ComparedRuns::new(&table.prepared, &comparison, 1, "time").unwrap();
        let progress = Progress::default();
        let coverage = pair.coverage(&progress).unwrap();
        let diagnosis = pair.diagnose(&coverage, &progress).unwrap();
        (coverage, diagnosis)
    }

    #[test]
    fn a_wrapper_counts_only_with_its_own_cost() {
        let (coverage, diagnosis) =
            examine("main 1\n w@1 1\n  f@9 8", "main 1\n f@1 5\n g@2 1\n  h@7 3");
        assert_eq!(
            (coverage.matched, coverage.shares, diagnosis),
            (Some(0.75), [Some(0.9), Some(0.6)], None)
        );
        let unpaired: Vec<_> = coverage
            .unpaired
            .iter()
            .map(|row| (row.run, row.context.0, row.share))
            .collect();
        assert_eq!(unpaired, [(1, 3, 0.4), (0, 2, 0.1)]);
    }

    #[test]
    fn the_cause_is_named_where_little_pairs() {
        assert_eq!(
            examine("main 1\n f 9", "main 1\n ~unknown-proc~ 9").1,
            Some(Diagnosis::NoSymbols(1))
        );
        assert_eq!(
            examine("main 1\n f 9", "main 1\n g 9").1,
            Some(Diagnosis::OtherFunctions)
        );
        assert_eq!(
            examine("main\n p\n  f 8\n q", "main\n p\n q\n  f 8").1,
            Some(Diagnosis::OtherPaths(1.0))
        );
    }
}
