//! The repetitions of a group as one experiment, whose values are their mean.
//!
//! A context that a repetition lacks costs nothing there. A metric or a rank that it lacks is unknown there, and the
//! mean is that of the others. Unlike medians, means add up, so the tree stays consistent.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::union::{NodeId, Union};
use crate::error::Result;
use crate::model::{
    Combine, Content, ContextId, Experiment, Measure, Metric, MetricId, RankId, RankTable,
    Repetitions, Values, unit,
};
use crate::parallel;
use crate::progress::Progress;

/// So many repetitions are read at a time, which bounds the open files and the memory.
pub const READ_AT_ONCE: usize = 16;

/// The label of the fact that says how many there are.
pub const REPETITIONS: &str = "Repetitions";

const MOST_WARNINGS: usize = 10;

/// A repetition, whose files need not stay open between reads.
pub trait Repetition: Send + Sync {
    fn read(
        &self,
        progress: &Progress,
        numbers: &dyn Fn(&Experiment) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>>;
}

/// Takes the repetitions one by one, and keeps none but the first.
pub struct MeanBuilder {
    /// The first, with the metrics and the warnings of all.
    mean: Experiment,
    first: Experiment,
    union: Union,
    added: Vec<(Vec<NodeId>, Arc<dyn Repetition>)>,
}

impl MeanBuilder {
    /// `first` must be added too.
    pub fn new(first: &Experiment) -> Self {
        let mut mean = first.clone();
        mean.warnings.clear();
        mean.origin.losses = Default::default();
        Self {
            mean,
            first: first.clone(),
            union: Union::default(),
            added: Vec::new(),
        }
    }

    pub fn add(&mut self, name: &str, run: &Experiment, repetition: Arc<dyn Repetition>) {
        self.added.push((self.union.add(&run.tree), repetition));
        self.add_metrics(&run.metrics);
        // What is true of the first alone, such as its date, is not true of the mean.
        let origin = &mut self.mean.origin;
        origin.facts.retain(|fact| run.origin.facts.contains(fact));
        origin.parameters.keep_common(&run.origin.parameters);
        origin
            .other_hosts
            .extend(run.ranks.node_names().iter().cloned());
        let losses = &mut self.mean.origin.losses;
        for (all, own) in [
            (&mut self.mean.warnings, &run.warnings),
            (&mut losses.of_sums, &run.origin.losses.of_sums),
            (&mut losses.of_ranks, &run.origin.losses.of_ranks),
        ] {
            for warning in own {
                let is_known = all.iter().any(|known| known.ends_with(warning));
                if !is_known && all.len() < MOST_WARNINGS {
                    all.push(format!("{name}: {warning}"));
                }
            }
        }
    }

    fn add_metrics(&mut self, metrics: &[Metric]) {
        for (position, own) in metrics.iter().enumerate() {
            if !matches!(own.content, Content::Stored) {
                continue;
            }
            match find_metric(&self.mean.metrics, &own.name, position) {
                Some(known) => {
                    let known = &mut self.mean.metrics[known.index()];
                    if !known.has_values() {
                        known.content = Content::Stored;
                    }
                }
                None => self.mean.metrics.push(Metric {
                    parent: None,
                    ..own.clone()
                }),
            }
        }
    }

    pub fn finish(self) -> Experiment {
        let (tree, contexts) = self.union.finish();
        let shape = Arc::new(Shape {
            context_count: tree.count(),
            metrics: self.mean.metrics.clone(),
            ranks: self.mean.ranks.clone(),
        });
        let align = |(nodes, repetition): (Vec<NodeId>, Arc<dyn Repetition>)| {
            let mut own_contexts = vec![None; tree.count()];
            for (own, node) in nodes.into_iter().enumerate() {
                own_contexts[contexts[node as usize].index()] = Some(ContextId::new(own));
            }
            Arc::new(Aligned {
                shape: shape.clone(),
                own_contexts,
                repetition,
            })
        };
        let aligned: Vec<Arc<Aligned>> = self.added.into_iter().map(align).collect();

        let mut mean = self.mean;
        let origin = &mut mean.origin;
        let each = aligned.iter().map(|own| own.clone() as Arc<dyn Values>);
        origin.repetitions = Repetitions(each.collect());
        origin.facts.push((
            REPETITIONS.into(),
            format!("{}; every value is their mean", aligned.len()),
        ));
        origin.runs.clear();
        origin.run = 0;
        origin.measurements = None;
        origin.events = None;
        Experiment {
            tree: Arc::new(tree),
            values: Arc::new(Mean {
                aligned,
                first: self.first,
            }),
            trace: None,
            ..mean
        }
    }
}

/// Repetitions nearly always list their metrics alike, so the likely position is tried first.
fn find_metric(metrics: &[Metric], name: &str, likely: usize) -> Option<MetricId> {
    let has_name = |metric: &Metric| metric.name == name;
    if metrics.get(likely).is_some_and(has_name) {
        return Some(MetricId::new(likely));
    }
    metrics.iter().position(has_name).map(MetricId::new)
}

/// What the mean has.
struct Shape {
    context_count: usize,
    metrics: Vec<Metric>,
    ranks: Arc<RankTable>,
}

/// One repetition's values, by the contexts, metrics and ranks of the mean.
struct Aligned {
    shape: Arc<Shape>,
    own_contexts: Vec<Option<ContextId>>,
    repetition: Arc<dyn Repetition>,
}

/// How a repetition has a metric.
enum Own {
    /// With the factor to the mean's unit.
    Stored(Measure, f64),
    Constant(f64),
}

impl Aligned {
    fn own(&self, run: &Experiment, measure: Measure, is_per_rank: bool) -> Own {
        let wanted = &self.shape.metrics[measure.metric.index()];
        let Some(id) = find_metric(&run.metrics, &wanted.name, measure.metric.index()) else {
            return Own::Constant(f64::NAN);
        };
        let metric = run.metric(id);
        let lacks_ranks = is_per_rank && (run.ranks.is_empty() || metric.summary_only);
        match metric.content {
            Content::Empty => Own::Constant(0.0),
            Content::Stored if !lacks_ranks => {
                let factor = unit::conversion(&metric.unit, &wanted.unit).unwrap_or(1.0);
                let own = Measure {
                    metric: id,
                    ..measure
                };
                Own::Stored(own, factor)
            }
            _ => Own::Constant(f64::NAN),
        }
    }

    /// What a context that the repetition lacks has: no cost, but no shortest visit either.
    fn absent(&self, measure: Measure) -> f64 {
        match self.shape.metrics[measure.metric.index()].over_contexts {
            Combine::Sum => 0.0,
            _ => f64::NAN,
        }
    }

    /// For each of the mean's ranks, the one in the same place.
    fn own_ranks(&self, own: &RankTable) -> Vec<Option<RankId>> {
        let shared = &self.shape.ranks;
        let place = |table: &RankTable, rank| {
            let at = table.coordinates(rank);
            (at.process, at.thread, at.kind)
        };
        let is_alike =
            own.len() == shared.len() && own.ids().all(|id| place(own, id) == place(shared, id));
        let measured = |rank: RankId| own.is_measured(rank).then_some(rank);
        if is_alike {
            return own.ids().map(measured).collect();
        }
        let by_place: FxHashMap<_, _> = own.ids().map(|id| (place(own, id), id)).collect();
        shared
            .ids()
            .map(|id| measured(*by_place.get(&place(shared, id))?))
            .collect()
    }
}

impl Values for Aligned {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        self.repetition.read(progress, &|run| {
            let (own, factor) = match self.own(run, measure, ranks.is_some()) {
                Own::Stored(own, factor) => (own, factor),
                Own::Constant(value) => return Ok(vec![value; self.shape.context_count]),
            };
            let ranks = ranks.map(|ranks| {
                let own_ranks = self.own_ranks(&run.ranks);
                let own = ranks.iter().filter_map(|rank| own_ranks[rank.index()]);
                let mut own: Vec<RankId> = own.collect();
                own.sort_unstable();
                own.dedup();
                own
            });
            if ranks.as_ref().is_some_and(Vec::is_empty) {
                return Ok(vec![f64::NAN; self.shape.context_count]);
            }
            let column = run.values.column(own, ranks.as_deref(), progress)?;
            let absent = self.absent(measure);
            let value = |own: &Option<ContextId>| own.map_or(absent, |own| column[own.index()]);
            let values = self.own_contexts.iter().map(value);
            Ok(values.map(|value| value * factor).collect())
        })
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let contexts: Vec<ContextId> = contexts
            .iter()
            .filter_map(|context| self.own_contexts[context.index()])
            .collect();
        self.repetition.read(progress, &|run| {
            let rank_count = self.shape.ranks.len();
            let (own, factor) = match self.own(run, measure, true) {
                Own::Stored(own, factor) => (own, factor),
                Own::Constant(value) => return Ok(vec![value; rank_count]),
            };
            if contexts.is_empty() {
                return Ok(vec![self.absent(measure); rank_count]);
            }
            let series = run.values.series(own, &contexts, progress)?;
            let value = |own: Option<RankId>| own.map_or(f64::NAN, |own| series[own.index()]);
            let values = self.own_ranks(&run.ranks).into_iter().map(value);
            Ok(values.map(|value| value * factor).collect())
        })
    }
}

struct Mean {
    aligned: Vec<Arc<Aligned>>,
    first: Experiment,
}

impl Mean {
    fn of(&self, read: impl Fn(&Aligned) -> Result<Vec<f64>> + Sync) -> Result<Vec<f64>> {
        let mut means: Vec<(f64, u32)> = Vec::new();
        for batch in self.aligned.chunks(READ_AT_ONCE) {
            let lists: Vec<Result<Vec<f64>>> = parallel::map(batch, |own| read(own));
            for list in lists {
                let list = list?;
                means.resize(list.len(), (0.0, 0));
                for ((mean, count), value) in means.iter_mut().zip(list) {
                    if !value.is_nan() {
                        // In this form, the mean of equal values is exactly that value.
                        *count += 1;
                        *mean += (value - *mean) / f64::from(*count);
                    }
                }
            }
        }
        let known = |(mean, count)| if count > 0 { mean } else { f64::NAN };
        Ok(means.into_iter().map(known).collect())
    }
}

impl Values for Mean {
    fn column(
        &self,
        measure: Measure,
        ranks: Option<&[RankId]>,
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let quiet = progress.quiet();
        self.of(|own| own.column(measure, ranks, &quiet))
    }

    fn series(
        &self,
        measure: Measure,
        contexts: &[ContextId],
        progress: &Progress,
    ) -> Result<Vec<f64>> {
        let quiet = progress.quiet();
        self.of(|own| own.series(measure, contexts, &quiet))
    }

    fn has_summed_extremes(&self, measure: Measure, context: ContextId) -> bool {
        let first = &self.aligned[0];
        // The first repetition's metrics have the same numbers in the mean.
        measure.metric.index() < self.first.metrics.len()
            && first.own_contexts[context.index()]
                .is_some_and(|own| self.first.values.has_summed_extremes(measure, own))
    }
}
