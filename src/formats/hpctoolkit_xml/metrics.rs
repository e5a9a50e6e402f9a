//! The model's metrics, gathered from the many columns that the file has for each.

use rustc_hash::FxHashMap;

use super::header::SummaryColumn;
use super::metric_db::{Place, ThreadValues};
use super::summary::{Accumulators, Cells, ROUNDING};
use crate::formats::common::hpctoolkit;
use crate::model::formula::{self, Dialect, Operand, Reference};
use crate::model::{Combine, Content, ContextId, Metric, MetricId, Scope};

/// Formulas may use formulas, but evaluating them recurses.
const DEEPEST_FORMULA: usize = 4;

/// Where a metric's values are. The arrays are by scope.
#[derive(Clone, Default)]
pub struct Source {
    pub summary: [Accumulators; 2],
    /// The column of each node's own cost and its factor, for a raw metric.
    pub own_cost: Option<(usize, f64)>,
    pub threads: Option<[Place; 2]>,
    /// The XML has no values for it, so the per-thread files are added up.
    pub sums_threads: bool,
}

#[derive(Default)]
pub struct Metrics {
    pub metrics: Vec<Metric>,
    pub sources: Vec<Source>,
    pub warnings: Vec<String>,
    by_name: FxHashMap<String, usize>,
}

type Field = fn(&mut Accumulators) -> &mut Option<usize>;

/// Mean, StdDev and CfVar store the plain sum too, and leave the rest to their helper columns.
const STATISTICS: [(&str, Field); 11] = [
    (":Sum", |all| &mut all.sum),
    (":Mean", |all| &mut all.sum),
    (":StdDev", |all| &mut all.sum),
    (":CfVar", |all| &mut all.sum),
    (":Mean:num-src", |all| &mut all.count),
    (":StdDev:num-src", |all| &mut all.count),
    (":CfVar:num-src", |all| &mut all.count),
    (":StdDev:accum2", |all| &mut all.squares),
    (":CfVar:accum2", |all| &mut all.squares),
    (":Min", |all| &mut all.min),
    (":Max", |all| &mut all.max),
];

impl Metrics {
    pub fn new(columns: &[SummaryColumn], cells: &[Cells], threads: &ThreadValues) -> Self {
        let mut all = Self::default();
        for (index, column) in columns.iter().enumerate() {
            all.add_column(index, column, &cells[index]);
        }
        for (metric, source) in all.metrics.iter_mut().zip(&mut all.sources) {
            describe(metric, source, columns, cells);
        }
        all.link_threads(threads, cells);
        let is_main = |(metric, source): (&Metric, &Source)| {
            metric.has_values() && !metric.hidden && source.formulas(columns) == [None, None]
        };
        if let Some(main) = all.metrics.iter().zip(&all.sources).position(is_main) {
            all.metrics[..=main].rotate_right(1);
            all.sources[..=main].rotate_right(1);
        }
        all.add_formulas(columns);
        hpctoolkit::add_per_launch_metrics(&mut all.metrics);
        hpctoolkit::add_companions(&mut all.metrics);
        all.sources.resize(all.metrics.len(), Source::default());
        all
    }

    fn entry(&mut self, name: &str) -> usize {
        *self.by_name.entry(name.to_owned()).or_insert_with(|| {
            self.metrics.push(Metric {
                content: Content::Empty,
                summary_only: true,
                ..hpctoolkit::metric(name)
            });
            self.sources.push(Source::default());
            self.metrics.len() - 1
        })
    }

    fn add_column(&mut self, index: usize, column: &SummaryColumn, cells: &Cells) {
        let statistic = STATISTICS
            .iter()
            .find_map(|(suffix, field)| Some((column.name.strip_suffix(suffix)?, *field)));
        let (mut name, mut field) = statistic.unwrap_or((&column.name, STATISTICS[0].1));
        // Sums come first. An extreme without one is a metric of its own.
        if (column.name.ends_with(":Min") || column.name.ends_with(":Max"))
            && !self.by_name.contains_key(name)
        {
            name = &column.name;
            field = STATISTICS[0].1;
        }
        let metric = self.entry(name);
        let source = &mut self.sources[metric];
        let lacks_total =
            column.scope == Some(Scope::Inclusive) && cells.get(ContextId::ROOT) == 0.0;
        if column.is_raw && (column.scope.is_none() || lacks_total) && formula_of(column).is_none()
        {
            let factor = if column.counts_samples {
                column.period.unwrap_or(1.0)
            } else {
                1.0
            };
            source.own_cost.get_or_insert((index, factor));
        }
        for scope in Scope::BOTH
            .into_iter()
            .filter(|&scope| column.scope.is_none_or(|only| only == scope))
        {
            field(&mut source.summary[scope as usize]).get_or_insert(index);
        }
    }

    fn link_threads(&mut self, threads: &ThreadValues, cells: &[Cells]) {
        let mut has_warned = false;
        for (name, places) in threads.metrics() {
            let total = threads.total(places[Scope::Inclusive as usize]);
            if total == 0.0 && !self.by_name.contains_key(name) {
                continue;
            }
            let index = self.entry(name);
            let metric = &mut self.metrics[index];
            let source = &mut self.sources[index];
            source.threads = Some(places);
            metric.summary_only = false;
            if !metric.has_values() && total != 0.0 {
                source.sums_threads = true;
                metric.content = Content::Stored;
            } else if let Some(sum) = source.summary[Scope::Inclusive as usize].sum {
                let expected = cells[sum].get(ContextId::ROOT);
                if (total - expected).abs() > ROUNDING * expected.abs()
                    && !std::mem::replace(&mut has_warned, true)
                {
                    self.warnings.push(mismatch(name, total / expected));
                }
            }
        }
    }

    fn add_formulas(&mut self, columns: &[SummaryColumn]) {
        let mut by_id = FxHashMap::default();
        let mut by_order = FxHashMap::default();
        for (metric, source) in self.sources.iter().enumerate() {
            for (scope, sum) in Scope::BOTH
                .into_iter()
                .zip(source.summary.map(|accumulators| accumulators.sum))
            {
                let Some(column) = sum.map(|sum| &columns[sum]) else {
                    continue;
                };
                by_id
                    .entry(column.id as usize)
                    .or_insert((MetricId::new(metric), scope));
                by_order.extend(column.order.map(|order| (order, MetricId::new(metric))));
            }
        }
        // `None` marks a formula that is not made yet, so that none can lead back to itself.
        let formulas: Vec<_> = self
            .sources
            .iter()
            .map(|source| source.formulas(columns))
            .collect();
        let mut depths: Vec<_> = formulas
            .iter()
            .map(|texts| {
                if *texts == [None, None] {
                    Some(0)
                } else {
                    None
                }
            })
            .collect();
        for (index, texts) in formulas
            .into_iter()
            .enumerate()
            .filter(|(_, texts)| *texts != [None, None])
        {
            let mut depth = 0;
            let mut has_input = false;
            let mut resolve = |reference: Reference<'_>, _| {
                let operand = match reference {
                    Reference::Number(id) => by_id
                        .get(&id)
                        .map(|&(metric, scope)| Operand::RowIn(metric, scope)),
                    Reference::TotalOfNumber(id) => {
                        by_id.get(&id).map(|&(metric, _)| Operand::Total(metric))
                    }
                    Reference::Order(order) => by_order.get(&order).copied().map(Operand::Row),
                    _ => None,
                };
                let operand = operand.ok_or("it uses a column that is no metric's sum")?;
                let input = operand.metric().index();
                let below = depths[input].filter(|&below| below < DEEPEST_FORMULA);
                depth = depth.max(
                    below
                        .ok_or("it uses itself, a later formula or too long a chain of formulas")?
                        + 1,
                );
                has_input |= self.metrics[input].has_values();
                Ok(operand)
            };
            let mut parse = |text| {
                formula::parse(text, Dialect::Stored, &mut resolve).map_err(|error| {
                    format!(
                        "its stored formula `{text}` cannot be used: {}",
                        error.message
                    )
                })
            };
            let parsed = texts.map(|text| text.map(&mut parse).transpose());
            depths[index] = Some(depth);
            self.metrics[index].content = match parsed {
                [Err(reason), _] | [_, Err(reason)] => Content::Unavailable(reason),
                _ if depth > 0 && !has_input => Content::Empty,
                [Ok(inclusive), Ok(exclusive)] => Content::Formula {
                    inclusive,
                    exclusive,
                },
            };
        }
    }
}

impl Source {
    fn formulas<'a>(&self, columns: &'a [SummaryColumn]) -> [Option<&'a str>; 2] {
        self.summary
            .map(|accumulators| formula_of(&columns[accumulators.sum?]))
    }
}

/// What is shown in place of the stored value. The statistics' own formulas are left to `Accumulators`.
fn formula_of(column: &SummaryColumn) -> Option<&str> {
    let is_statistic = [":Mean", ":StdDev", ":CfVar"]
        .iter()
        .any(|suffix| column.name.ends_with(suffix));
    let finalize = column
        .finalize
        .as_deref()
        .filter(|text| !is_statistic && text.trim() != format!("${}", column.id));
    column.view.as_deref().or(finalize)
}

fn describe(metric: &mut Metric, source: &Source, columns: &[SummaryColumn], cells: &[Cells]) {
    let sums = source.summary.map(|accumulators| accumulators.sum);
    let Some(column) = sums[0].or(sums[1]).map(|sum| &columns[sum]) else {
        return;
    };
    if sums.into_iter().flatten().any(|sum| !cells[sum].is_empty()) {
        metric.content = Content::Stored;
    }
    // "Sum over rank/thread of inclusive 'GPU time'" describes the column, and its quoted part the metric.
    let quoted = column
        .description
        .strip_suffix('\'')
        .and_then(|rest| rest.split_once(" '"));
    metric.description = quoted
        .map_or(&*column.description, |(_, quoted)| quoted)
        .to_owned();
    metric.hidden |= matches!(column.show, 0 | 4);
    metric.only_scope = match (column.show, sums) {
        (2, _) | (_, [_, None]) => Some(Scope::Inclusive),
        (3, _) | (_, [None, _]) => Some(Scope::Exclusive),
        _ => None,
    };
    metric.over_contexts = match column
        .combine
        .as_deref()
        .and_then(|formula| formula.trim().get(..3))
    {
        Some("min") => Combine::Min,
        Some("max") => Combine::Max,
        _ => Combine::Sum,
    };
    metric.over_ranks = metric.over_contexts;
    // A raw metric's name ends in its thread: `CPUTIME (sec).[0,0]`.
    if let Some((base, _)) = metric.name.rsplit_once(".[") {
        metric.unit = hpctoolkit::unit_of(base).to_owned();
    }
}

fn mismatch(metric: &str, share: f64) -> String {
    if share < 1.0 {
        format!(
            "The per-thread files hold only {:.1} % of the total {metric}, so some are missing. \
             Totals cover all threads; plots and statistics cover those that have a file.",
            (share * 1000.0).floor() / 10.0
        )
    } else {
        format!(
            "The per-thread files add up to more than the total {metric}, so they may belong to another run. \
             Do not rely on plots and statistics of ranks."
        )
    }
}
