//! The cost of each line of one source file, over all contexts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::run::Run;
use crate::analysis::table::RowKey;
use crate::error::Result;
use crate::model::{ContextId, FileId, Kind, Measure, MetricId};
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineCost {
    pub line: u32,
    /// The sum of the flat view's rows for this line. Where a run measured no lines, a function's first
    /// line has the function's exclusive cost.
    pub own: Option<f64>,
    /// The inclusive cost of the calls that the line makes. Recursion counts once.
    pub calls: Option<f64>,
    /// The line's most costly context.
    pub key: RowKey,
}

#[derive(Default)]
struct Contexts {
    own: Vec<ContextId>,
    calls: Vec<ContextId>,
}

/// By line, for the file with that recorded path.
pub fn line_costs(
    run: &Run,
    path: &str,
    metric: MetricId,
    progress: &Progress,
) -> Result<Vec<LineCost>> {
    let lines = contexts_by_line(run, path);
    let own: Vec<&[ContextId]> = lines.values().map(|line| &line.own[..]).collect();
    let calls: Vec<&[ContextId]> = lines.values().map(|line| &line.calls[..]).collect();
    let own_costs = run.group_values(Measure::exclusive(metric), &own, progress)?;
    let call_costs = run.group_values(Measure::inclusive(metric), &calls, progress)?;

    let contexts: Vec<ContextId> = lines
        .values()
        .flat_map(|line| line.own.iter().chain(&line.calls))
        .copied()
        .collect();
    let mut costs =
        contexts
            .iter()
            .zip(run.context_values(Measure::inclusive(metric), &contexts, progress)?);
    let cost_of = |(at, &line): (usize, &u32)| {
        let hottest = costs
            .by_ref()
            .take(own[at].len() + calls[at].len())
            .reduce(|best, next| if next.1 > best.1 { next } else { best });
        LineCost {
            line,
            own: if own[at].is_empty() {
                None
            } else {
                Some(own_costs[at])
            },
            calls: if calls[at].is_empty() {
                None
            } else {
                Some(call_costs[at])
            },
            key: hottest.map_or(RowKey::default(), |(&context, _)| {
                RowKey::of_context(run, context)
            }),
        }
    };
    Ok(lines.keys().enumerate().map(cost_of).collect())
}

fn contexts_by_line(run: &Run, path: &str) -> BTreeMap<u32, Contexts> {
    let tree = &run.experiment.tree;
    let matches: Vec<bool> = tree
        .symbols()
        .files()
        .iter()
        .map(|file| **file == *path)
        .collect();
    let is_here = |file: FileId, line: u32| line > 0 && matches[file.index()];
    let has_lines = tree.ids().any(|context| tree.kind(context) == Kind::Line);
    let mut lines: BTreeMap<u32, Contexts> = BTreeMap::new();
    for context in tree.ids() {
        let site = tree.site(context);
        if is_here(site.file, site.line)
            && (site.kind == Kind::Line || !has_lines && site.kind.is_procedure())
        {
            lines.entry(site.line).or_default().own.push(context);
        }
        if is_here(site.call_file, site.call_line) && site.kind.is_caller() {
            let calls = &mut lines.entry(site.call_line).or_default().calls;
            if !calls
                .last()
                .is_some_and(|&outer| tree.subtree(outer).contains(&context.index()))
            {
                calls.push(context);
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::experiment;

    #[test]
    fn a_line_is_summed_over_its_contexts_and_a_recursive_call_counts_once() {
        let run = Run::plain(experiment(
            "
            main           0 0
              solve@3      0 0
                line:11    1 2
                line:12    1 0
                solve@12   0 0
                  line:11  4 0
                  solve@12 0 0
                    line:11 0 2
            ",
        ));
        let costs = line_costs(&run, "/src/app.c", MetricId::MAIN, &Progress::default()).unwrap();
        let found: Vec<_> = costs
            .iter()
            .map(|cost| (cost.line, cost.own, cost.calls))
            .collect();
        assert_eq!(
            found,
            [
                (3, None, Some(10.0)),
                (11, Some(9.0), None),
                (12, Some(1.0), Some(6.0))
            ]
        );
        assert_eq!(costs[1].key.anchor.context, ContextId(6));
        assert_eq!(
            line_costs(&run, "app.c", MetricId::MAIN, &Progress::default()).unwrap(),
            []
        );
    }
}
