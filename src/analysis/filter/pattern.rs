//! Filters, and the contexts that their patterns match.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::analysis::names::demangle;
use crate::model::{FunctionId, Kind, Site, Tree};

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

pub struct Matches {
    /// What to hide of each context.
    pub hidden: Vec<Option<Hide>>,
    /// For each filter.
    pub has_matched: Vec<bool>,
}

pub fn matches(tree: &Tree, filters: &[Filter]) -> Matches {
    let patterns: Vec<WildMatch> = filters
        .iter()
        .map(|filter| WildMatch::new(&filter.pattern))
        .collect();
    let mut has_matched = vec![false; filters.len()];
    let mut judge = |name: &str| {
        let readable = demangle(name);
        let mut hide = None;
        for (position, filter) in filters.iter().enumerate() {
            let is_match = |name: &str| {
                if filter.literal {
                    name == filter.pattern
                } else {
                    patterns[position].matches(name)
                }
            };
            if is_match(name) || is_match(&readable) {
                has_matched[position] = true;
                let agrees = hide.is_none_or(|earlier| earlier == filter.hide);
                hide = Some(if agrees {
                    filter.hide
                } else {
                    Hide::RowAndCallees
                });
            }
        }
        hide
    };
    let mut judged: FxHashMap<Site, Option<Hide>> = FxHashMap::default();
    let judge_context = |context| {
        let Site {
            kind,
            function,
            file,
            line,
            ..
        } = *tree.site(context);
        let named_by = match kind {
            Kind::Root => return None,
            Kind::Loop | Kind::Line => Site {
                kind,
                function: FunctionId(0),
                file,
                line,
                ..Site::default()
            },
            _ => Site {
                kind,
                function,
                ..Site::default()
            },
        };
        *judged
            .entry(named_by)
            .or_insert_with(|| judge(&tree.name(context)))
    };
    let hidden = tree.ids().map(judge_context).collect();
    Matches {
        hidden,
        has_matched,
    }
}
