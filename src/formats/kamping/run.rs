//! A timer document and its counters as contexts × metrics × ranks.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, Node, Samples};
use super::known::{Known, Part};
use super::values::{Quantity, TimerValues};
use crate::model::{
    Combine, ContextId, Coordinates, Experiment, Function, Kind, Metric, Naming, Origin,
    Parameters, RankTable, Site, Symbols, Tree, TreeBuilder,
};
use crate::order::OrderBy;

/// The settings under which programs print their number of ranks.
const RANK_COUNT_KEYS: [&str; 12] = [
    "p",
    "num_pe",
    "num_pes",
    "np",
    "nprocs",
    "num_procs",
    "num_processors",
    "ranks",
    "num_ranks",
    "comm_size",
    "mpi_size",
    "world_size",
];

pub fn build(timer: Option<Document>, counter: Option<Document>) -> Experiment {
    let mut warnings = Vec::new();
    if timer.as_ref().is_some_and(|timer| timer.nodes.is_empty()) {
        warnings.push("The timer is empty: the program started no measurement.".to_owned());
    }
    let has_timer = timer.is_some();
    let mut timer = timer.unwrap_or_default();
    let mut counter = counter.unwrap_or_default();
    let listed_ranks = keep_usable(
        timer.nodes.iter_mut().chain(&mut counter.nodes),
        &mut warnings,
    );
    let mut facts = [timer.config, counter.config].concat();
    facts.order_by(|a, b| a.0.cmp(&b.0));
    facts.dedup_by(|a, b| a.0 == b.0);
    let mut parameters = Parameters::default();
    for (key, value) in &facts {
        parameters.set_by_key(key, value);
    }
    let rank_count = if listed_ranks > 0 {
        Some(listed_ranks as u32)
    } else {
        declared_rank_count(&facts)
    };

    let (tree, samples) = build_tree(timer.nodes);
    let mut list = MetricList::default();
    if has_timer {
        list.add_time(time(&tree, samples, listed_ranks));
    }
    counter.nodes.order_by(|a, b| a.name.cmp(&b.name));
    counter
        .nodes
        .into_iter()
        .for_each(|node| list.add_counter(node));
    let MetricList {
        metrics,
        parts,
        quantities,
        ..
    } = list;
    let values = TimerValues {
        quantities,
        metrics: parts,
        context_count: tree.count(),
        listed_ranks,
        rank_count,
    };
    let ranks = (0..listed_ranks as u32).map(|process| Coordinates {
        process,
        ..Coordinates::default()
    });
    Experiment {
        origin: Origin {
            format: "kamping",
            tool: "KaMPIng",
            declared_workers: rank_count,
            facts,
            parameters,
            ..Origin::default()
        },
        tree: Arc::new(tree),
        metrics,
        ranks: Arc::new(RankTable::new(ranks, Vec::new())),
        values: Arc::new(values),
        trace: None,
        warnings,
    }
}

/// Drops the values that cannot be trusted, and gives the number of ranks that `gather` lists.
fn keep_usable<'a>(nodes: impl Iterator<Item = &'a mut Node>, warnings: &mut Vec<String>) -> usize {
    let mut rank_count = None;
    for Node { name, samples, .. } in nodes {
        if !samples.numbers().all(f64::is_finite) {
            warnings.push(format!(
                "{name:?} has a value that is not finite, so its values are unknown."
            ));
            *samples = Samples::default();
        }
        if samples
            .gather
            .iter()
            .any(|row| row.is_empty() || row.len() != *rank_count.get_or_insert(row.len()))
        {
            warnings.push(format!(
                "{name:?} lists another number of ranks than the rest, so its list is left out."
            ));
            samples.gather.clear();
        }
    }
    rank_count.unwrap_or(0)
}

fn declared_rank_count(settings: &[(String, String)]) -> Option<u32> {
    let value_of = |key: &&str| {
        settings
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))?
            .1
            .parse()
            .ok()
    };
    RANK_COUNT_KEYS
        .iter()
        .filter_map(value_of)
        .find(|&count| count > 0)
}

/// The tree, and the samples of each of its contexts.
fn build_tree(mut nodes: Vec<Node>) -> (Tree, Vec<Samples>) {
    // Entry 0 holds the root's.
    let mut children = vec![Vec::new(); nodes.len() + 1];
    nodes
        .iter()
        .enumerate()
        .rev()
        .for_each(|(at, node)| children[node.parent.map_or(0, |parent| parent + 1)].push(at));
    let mut symbols = Symbols::default();
    let mut functions = FxHashMap::default();
    let mut builder = TreeBuilder::new(None, children.len());
    let mut samples = vec![Samples::default()];
    let mut pending: Vec<(ContextId, usize)> = children[0]
        .iter()
        .map(|&node| (ContextId::ROOT, node))
        .collect();
    while let Some((parent, at)) = pending.pop() {
        let Node {
            name, samples: own, ..
        } = std::mem::take(&mut nodes[at]);
        let function = *functions.entry(name).or_insert_with_key(|name| {
            let naming = Naming {
                is_label: true,
                ..Naming::default()
            };
            symbols.add_function(Function {
                name: name.as_str().into(),
                naming,
                ..Function::default()
            })
        });
        let context = builder.push(
            parent,
            Site {
                kind: Kind::Function,
                function,
                ..Site::default()
            },
            None,
        );
        samples.push(own);
        pending.extend(children[at + 1].iter().map(|&child| (context, child)));
    }
    (builder.finish(symbols), samples)
}

fn time(tree: &Tree, samples: Vec<Samples>, listed_ranks: usize) -> Quantity {
    let mut inclusive: Vec<Known> = samples.iter().map(Known::of).collect();
    let below = |inclusive: &[Known], context: ContextId| {
        // In order of name, so that sorting the file's keys changes no digit.
        let mut children: Vec<ContextId> = tree.children(context).collect();
        children.order_by_key(|&child| tree.name(child));
        let lists_ranks = children
            .first()
            .is_none_or(|first| inclusive[first.index()].per_rank.is_some());
        let zero = Known::zero(if lists_ranks { listed_ranks } else { 0 });
        children
            .iter()
            .fold(zero, |sum, child| sum.plus(&inclusive[child.index()]))
    };
    inclusive[0] = below(&inclusive, ContextId::ROOT);
    let own = |context: ContextId| match tree.children(context).next() {
        _ if context == ContextId::ROOT => Known::zero(listed_ranks),
        Some(_) => inclusive[context.index()].minus(&below(&inclusive, context)),
        None => inclusive[context.index()].clone(),
    };
    let exclusive = tree.ids().map(own).collect();
    Quantity {
        inclusive,
        exclusive,
        samples,
    }
}

#[derive(Default)]
struct MetricList {
    metrics: Vec<Metric>,
    parts: Vec<(usize, Part)>,
    quantities: Vec<Quantity>,
    names: FxHashSet<String>,
}

impl MetricList {
    fn add_time(&mut self, time: Quantity) {
        let is_known = |part: &Part| {
            time.inclusive
                .iter()
                .any(|known| !known.part(*part).is_nan())
        };
        let main = if time.inclusive[0].sum.is_nan() {
            [Part::Max, Part::Sum, Part::Min].into_iter().find(is_known)
        } else {
            None
        };
        let mut parts = [Part::Sum, Part::Min, Part::Max];
        parts.order_by_key(|&part| Some(part) != main);
        let has_ranks = time.inclusive.iter().any(|known| known.per_rank.is_some());
        for part in parts {
            let (title, description) = match part {
                Part::Sum => ("Time", "Wall time, summed over ranks and samples."),
                Part::Min => (
                    "Shortest time",
                    "Wall time of the fastest rank. Where it adds up several minima, it is a lower bound.",
                ),
                Part::Max => (
                    "Longest time",
                    "Wall time of the slowest rank. Where it adds up several maxima, it is an upper bound.",
                ),
            };
            let title = Some(title.into());
            let description = description.into();
            let metric = Metric {
                title,
                description,
                unit: "s".into(),
                hidden: !is_known(&part),
                ..Metric::default()
            };
            self.add("time", part, has_ranks, metric);
        }
        self.quantities.push(time);
    }

    /// Counters have different units, so each is a metric of its own, with a value for the whole program.
    fn add_counter(&mut self, Node { name, samples, .. }: Node) {
        let known = Known::of(&samples);
        let has_ranks = known.per_rank.is_some();
        for part in [Part::Sum, Part::Min, Part::Max] {
            if !known.part(part).is_nan() && (part == Part::Sum || !has_ranks) {
                let description = "A counter of the whole program.".into();
                self.add(
                    &name,
                    part,
                    has_ranks,
                    Metric {
                        description,
                        group: Some("Counters".into()),
                        ..Metric::default()
                    },
                );
            }
        }
        self.quantities.push(Quantity {
            inclusive: vec![known.clone()],
            exclusive: vec![known],
            samples: vec![samples],
        });
    }

    /// Adds a part of the quantity that is pushed next.
    fn add(&mut self, name: &str, part: Part, has_ranks: bool, metric: Metric) {
        let (suffix, over_ranks) = match part {
            Part::Sum => ("", Combine::Sum),
            Part::Min => (".min", Combine::Min),
            Part::Max => (".max", Combine::Max),
        };
        let mut name = format!("{name}{suffix}");
        if name.is_empty() || self.names.contains(&name) {
            name = format!("{name}#{}", self.metrics.len());
        }
        self.names.insert(name.clone());
        self.metrics.push(Metric {
            name,
            over_ranks,
            summary_only: part != Part::Sum || !has_ranks,
            ..metric
        });
        self.parts.push((self.quantities.len(), part));
    }
}
