//! The source pane's margin against the flat view's line rows.

use std::collections::BTreeMap;
use std::path::Path;

use rankscope::internal::{Engine, Kind, MarginOf, Progress, RowId, Scope, Study, Table};

use crate::cells::assert_close;

pub fn check(engine: &Engine, folder: &Path, flat: &Table) {
    let Some(metric) = flat.prepared.metrics.main().map(|main| &main.metric.name) else {
        return;
    };
    let mut pending = vec![RowId::ROOT];
    let mut lines = Vec::new();
    let progress = Progress::default();
    while let Some(row) = pending.pop() {
        pending.extend(flat.rows.children(row).unwrap());
        let site = flat.site(row).0.site;
        if site.kind == Kind::Line && site.line > 0 {
            lines.push(row);
        }
    }
    let mut files: BTreeMap<&str, BTreeMap<u32, f64>> = BTreeMap::new();
    for (&row, cost) in lines.iter().zip(
        flat.values(&lines, 0, metric, Scope::Exclusive, &progress)
            .unwrap(),
    ) {
        let (found, symbols) = flat.site(row);
        *files
            .entry(symbols.file(found.site.file))
            .or_default()
            .entry(found.site.line)
            .or_default() += cost;
    }
    let tree = &flat.runs()[0].experiment.tree;
    for (file, costs) in files {
        let query = MarginOf {
            study: Study::of([folder]),
            run: 0,
            file: file.into(),
            metric: metric.clone(),
        };
        let margin = engine.get(&query, &progress).unwrap();
        for line in margin
            .lines
            .iter()
            .filter(|line| line.own.is_some() && !costs.contains_key(&line.line))
        {
            let frame = tree
                .ancestors(line.key.anchor.context)
                .map(|above| tree.kind(above))
                .find(|kind| kind.is_frame());
            assert_eq!(
                frame,
                Some(Kind::Entry),
                "{file}:{} is in a function, but not in the flat view",
                line.line
            );
        }
        for (line, cost) in costs {
            assert_close(
                margin.at(line).and_then(|found| found.own),
                Some(cost),
                0.0,
                &format!("{file}:{line}"),
            );
        }
    }
}
