//! The line of a function at which most of its cost arises.

use std::collections::BTreeMap;

use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{ContextId, Kind, Measure, MetricId};
use crate::progress::Progress;

/// Over these calls of one function, the line of its own file that costs the most, with what it calls.
pub fn hot_line(
    run: &Run,
    calls: &[ContextId],
    metric: MetricId,
    progress: &Progress,
) -> Result<Option<u32>> {
    let tree = &run.experiment.tree;
    let mut parts = Vec::new();
    let mut lines = Vec::new();
    for &call in calls {
        let mut pending: Vec<ContextId> = tree.children(call).collect();
        while let Some(part) = pending.pop() {
            let site = tree.site(part);
            let (file, line) = match site.kind {
                Kind::Loop => {
                    pending.extend(tree.children(part));
                    continue;
                }
                Kind::Line | Kind::Address => (site.file, site.line),
                _ => (site.call_file, site.call_line),
            };
            if file == tree.site(call).file && line > 0 {
                parts.push(part);
                lines.push(line);
            }
        }
    }
    let mut costs = BTreeMap::new();
    for (line, cost) in
        lines
            .into_iter()
            .zip(run.context_values(Measure::inclusive(metric), &parts, progress)?)
    {
        *costs.entry(line).or_insert(0.0) += cost;
    }
    Ok(costs
        .into_iter()
        .filter(|(_, cost)| *cost > 0.0)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(line, _)| line))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixture::experiment;

    #[test]
    fn a_line_counts_with_its_calls_but_a_callees_lines_do_not() {
        let run = Run::plain(experiment(
            "f\n line:3 5\n loop:7\n  line:8 2\n  g@8\n   line:40 4",
        ));
        assert_eq!(
            hot_line(&run, &[ContextId(1)], MetricId::MAIN, &Progress::default()),
            Ok(Some(8))
        );
    }
}
