//! Hiding rows. A hidden row's cost moves to the nearest row that remains, so no total changes.

mod exclusive;
mod reshape;
mod values;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::names::demangle;
use crate::error::{Error, Result};
use crate::model::{Experiment, FunctionId, Kind, Site, Tree};
use crate::progress::Progress;

pub use reshape::ContextMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Hide {
    /// Its children move up to its parent.
    Row,
    /// Everything below it becomes its exclusive cost.
    Callees,
    RowAndCallees,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Filter {
    /// Matched against a row's whole name, stored or demangled. Only `*` and `?` are special.
    pub pattern: String,
    pub hide: Hide,
    /// `*` and `?` are ordinary letters, as they must be for `operator*` or `f(char*)`.
    pub literal: bool,
}

/// The experiment without the hidden rows, and where each context went. It has no trace.
pub fn apply(
    experiment: &Experiment,
    filters: &[Filter],
    progress: &Progress,
) -> Result<(Experiment, Arc<ContextMap>)> {
    if filters.iter().any(|filter| filter.pattern.trim().is_empty()) {
        return Err(Error::new("a filter's pattern is empty")
            .advise("Give a name such as MPI_Wait or a pattern such as MPI_*."));
    }
    progress.begin("Filtering", 0);
    let Matches { hidden, has_matched } = matches(&experiment.tree, filters);
    let (tree, mut map) = reshape::reshape(&experiment.tree, &hidden, progress)?;
    map.has_matched = has_matched;
    let map = Arc::new(map);
    let exclusive = exclusive::terms(&experiment.tree, &tree, &map, &hidden);
    let values = Arc::new(values::Filtered { source: experiment.clone(), map: map.clone(), exclusive });
    Ok((Experiment { tree: Arc::new(tree), values, trace: None, ..experiment.clone() }, map))
}

struct Matches {
    /// What to hide of each context.
    hidden: Vec<Option<Hide>>,
    /// For each filter.
    has_matched: Vec<bool>,
}

fn matches(tree: &Tree, filters: &[Filter]) -> Matches {
    let patterns: Vec<WildMatch> = filters.iter().map(|filter| WildMatch::new(&filter.pattern)).collect();
    let mut has_matched = vec![false; filters.len()];
    let mut judge = |name: &str| {
        let readable = demangle(name);
        let mut hide = None;
        for (position, filter) in filters.iter().enumerate() {
            let is_match =
                |name: &str| if filter.literal { name == filter.pattern } else { patterns[position].matches(name) };
            if is_match(name) || is_match(&readable) {
                has_matched[position] = true;
                let agrees = hide.is_none_or(|earlier| earlier == filter.hide);
                hide = Some(if agrees { filter.hide } else { Hide::RowAndCallees });
            }
        }
        hide
    };
    let mut judged: FxHashMap<Site, Option<Hide>> = FxHashMap::default();
    let judge_context = |context| {
        let Site { kind, function, file, line, .. } = *tree.site(context);
        let named_by = match kind {
            Kind::Root => return None,
            Kind::Loop | Kind::Line => Site { kind, function: FunctionId(0), file, line, ..Site::default() },
            _ => Site { kind, function, ..Site::default() },
        };
        *judged.entry(named_by).or_insert_with(|| judge(&tree.name(context)))
    };
    let hidden = tree.ids().map(judge_context).collect();
    Matches { hidden, has_matched }
}
