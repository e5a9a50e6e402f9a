//! The experiment's metrics: those of `meta.db`, arranged and extended as the presentation file says.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::Block;
use super::meta::StoredMetric;
use super::presentation::{Column, Formula};
use crate::formats::common::hpctoolkit::{add_companions, add_per_launch_metrics, metric};
use crate::model::formula::{self, Dialect, Expression, Operand, Reference};
use crate::model::{Content, Metric, MetricId, Scope};

struct Draft<'a> {
    metric: Metric,
    stored: StoredMetric,
    derived_by: Option<&'a Column>,
}

/// The metrics in display order, and the ids of each.
pub fn arrange(
    stored: &[StoredMetric],
    columns: &[Column],
    summary: &Block<'_>,
) -> (Vec<Metric>, Vec<StoredMetric>) {
    let mut drafts = in_display_order(stored, columns, summary);
    let has_values = |draft: &Draft<'_>| draft.derived_by.is_none() && draft.metric.has_values();
    let is_fit = |draft: &Draft<'_>| {
        has_values(draft) && !draft.metric.hidden && draft.metric.only_scope.is_none()
    };
    if let Some(main) = drafts
        .iter()
        .position(is_fit)
        .or_else(|| drafts.iter().position(has_values))
    {
        drafts[..=main].rotate_right(1);
    }
    let mut inputs = FxHashMap::default();
    for (index, draft) in drafts
        .iter()
        .enumerate()
        .filter(|(_, draft)| draft.derived_by.is_none())
    {
        inputs
            .entry(draft.stored.name.as_str())
            .or_insert((MetricId::new(index), draft.metric.has_values()));
    }
    let finish = |draft: &Draft<'_>| match draft.derived_by {
        Some(column) => Metric {
            content: derived_content(column, &inputs),
            ..draft.metric.clone()
        },
        None => draft.metric.clone(),
    };
    let mut metrics: Vec<Metric> = drafts.iter().map(finish).collect();
    make_names_unique(&mut metrics);
    add_per_launch_metrics(&mut metrics);
    add_companions(&mut metrics);
    let mut ids: Vec<StoredMetric> = drafts.into_iter().map(|draft| draft.stored).collect();
    ids.resize(metrics.len(), StoredMetric::default());
    (metrics, ids)
}

fn in_display_order<'a>(
    stored: &[StoredMetric],
    columns: &'a [Column],
    summary: &Block<'_>,
) -> Vec<Draft<'a>> {
    let present = ids_with_values(stored, summary);
    let positions: FxHashMap<&str, usize> =
        stored.iter().map(|metric| &*metric.name).zip(0..).collect();
    let mut unlisted: Vec<Option<Draft<'a>>> = stored
        .iter()
        .map(|stored| Some(draft(stored, &present)))
        .collect();
    let mut drafts = Vec::new();
    for column in columns {
        let listed = match column.shown_metric() {
            Some(name) => positions
                .get(name)
                .and_then(|&position| unlisted[position].take()),
            None => Some(Draft {
                metric: metric(&column.name),
                stored: StoredMetric::default(),
                derived_by: Some(column),
            }),
        };
        drafts.extend(listed.map(|draft| Draft {
            metric: described(draft.metric, column),
            ..draft
        }));
    }
    let shows_some = drafts.iter().any(|draft| draft.derived_by.is_none());
    for mut draft in unlisted.into_iter().flatten() {
        // Early presentation files forget the counts of launches and copies.
        draft.metric.hidden |= shows_some && !draft.metric.name.ends_with(":COUNT");
        drafts.push(draft);
    }
    drafts
}

/// The root holds every inclusive value. Only a metric without them costs a pass over the summary.
fn ids_with_values(stored: &[StoredMetric], summary: &Block<'_>) -> FxHashSet<u16> {
    let lacks_total = |metric: &StoredMetric| {
        metric.in_summary.execution.is_none() && metric.in_summary.exclusive().is_some()
    };
    let searched = if stored.iter().any(lacks_total) {
        usize::MAX
    } else {
        1
    };
    summary
        .contexts()
        .take(searched)
        .flat_map(|(_, values)| values.iter().map(|(id, _)| id))
        .collect()
}

fn draft<'a>(stored: &StoredMetric, present: &FxHashSet<u16>) -> Draft<'a> {
    let summary = stored.in_summary;
    let threads = stored.in_threads;
    let scopes = (
        summary.execution.or(threads.execution),
        summary.exclusive().or(threads.exclusive()),
    );
    let content = match (scopes, summary.execution.or(summary.exclusive())) {
        ((None, None), _) => {
            Content::Unavailable("the database has neither inclusive nor exclusive values".into())
        }
        (_, Some(id)) if !present.contains(&id) => Content::Empty,
        _ => Content::Stored,
    };
    let only_scope = match scopes {
        (Some(_), None) => Some(Scope::Inclusive),
        (None, Some(_)) => Some(Scope::Exclusive),
        _ => None,
    };
    let summary_only = threads.is_empty();
    let metric = Metric {
        content,
        only_scope,
        summary_only,
        ..metric(&stored.name)
    };
    Draft {
        metric,
        stored: stored.clone(),
        derived_by: None,
    }
}

fn described(mut metric: Metric, column: &Column) -> Metric {
    metric.title =
        Some(column.name.clone()).filter(|title| !title.is_empty() && *title != metric.name);
    if column.description != metric.name {
        metric.description.clone_from(&column.description);
    }
    metric.group = metric.group.or_else(|| column.heading.clone());
    metric.hidden |= !column.visible;
    metric
}

/// `inputs` has each stored metric's id, and whether it has values.
fn derived_content(column: &Column, inputs: &FxHashMap<&str, (MetricId, bool)>) -> Content {
    let formulas = || [&column.inclusive, &column.exclusive].into_iter().flatten();
    let mut used = formulas().flat_map(|formula| &formula.inputs).peekable();
    if used.peek().is_some()
        && used.all(|(name, _)| matches!(inputs.get(name.as_str()), Some((_, false))))
    {
        return Content::Empty;
    }
    let build = |formula: &Option<Formula>, scope| {
        formula
            .as_ref()
            .map(|formula| expression(formula, scope, inputs))
            .transpose()
    };
    match (
        build(&column.inclusive, Scope::Inclusive),
        build(&column.exclusive, Scope::Exclusive),
    ) {
        // A mean over launches holds for the launching calls too, though the file offers it only on the kernel.
        (Ok(None), Ok(exclusive)) if column.name.starts_with("GKER:") => Content::Formula {
            inclusive: exclusive.clone(),
            exclusive,
        },
        (Ok(inclusive), Ok(exclusive)) => Content::Formula {
            inclusive,
            exclusive,
        },
        (Err(cause), _) | (_, Err(cause)) => {
            Content::Unavailable(format!("its formula in default.yaml fails: {cause}"))
        }
    }
}

fn expression(
    formula: &Formula,
    scope: Scope,
    inputs: &FxHashMap<&str, (MetricId, bool)>,
) -> Result<Expression, String> {
    let mut resolve = |reference: Reference<'_>, _| {
        let input = if let Reference::Number(number) = reference {
            formula.inputs.get(number)
        } else {
            None
        };
        let (name, input_scope) = input.ok_or("a word in it is no input")?;
        let &(id, _) = inputs
            .get(name.as_str())
            .ok_or_else(|| format!("meta.db has no metric {name}"))?;
        Ok(if *input_scope == scope {
            Operand::Row(id)
        } else {
            Operand::RowIn(id, *input_scope)
        })
    };
    formula::parse(&formula.text, Dialect::User, &mut resolve).map_err(|error| error.message)
}

fn make_names_unique(metrics: &mut [Metric]) {
    let mut copies: FxHashMap<String, usize> = FxHashMap::default();
    for metric in metrics {
        loop {
            match copies.entry(metric.name.clone()) {
                Entry::Vacant(entry) => {
                    entry.insert(1);
                    break;
                }
                Entry::Occupied(mut entry) => {
                    *entry.get_mut() += 1;
                    metric.name = format!("{} #{}", entry.key(), entry.get());
                }
            }
        }
    }
}
