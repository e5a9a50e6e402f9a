//! Each trace row's label, length, and first and last sample.

use std::ops::ControlFlow;
use std::path::Path;

use rankscope::internal::{ContextId, Step, Ticks, TraceRowId};

use super::{Check, text};

impl Check<'_> {
    pub(super) fn trace(&mut self, folder: &Path) {
        let rows = self.list("trace");
        let Some(trace) = self.experiment().trace.clone() else {
            return self.equal(
                "samples",
                0,
                rows.iter()
                    .map(|row| row["records"].as_u64().unwrap())
                    .sum(),
            );
        };
        self.equal("trace rows", trace.rows().len(), rows.len());
        let clock = |time: Ticks| trace.epoch().checked_add_signed(time);
        let declared = self
            .list("trace_range")
            .iter()
            .map(|time| time.as_u64())
            .collect();
        self.equal(
            "trace range",
            vec![clock(trace.span().start), clock(trace.span().end)],
            declared,
        );

        let xml = if self.is_xml() {
            Some(std::fs::read_to_string(folder.join("experiment.xml")).unwrap())
        } else {
            None
        };
        let by_id = self.contexts_by_id();
        for (rank, expected) in trace.rows().ids().zip(rows) {
            let row = TraceRowId(rank.0);
            let label = trace.rows().label(rank);
            self.equal("trace row", label.as_str(), text(&expected["rank"]));
            let mut steps: Vec<Step> = Vec::new();
            let mut keep = |step| {
                steps.push(step);
                ControlFlow::Continue(())
            };
            trace.steps(row, Ticks::MIN, &mut keep).unwrap();
            self.equal(
                &format!("samples of {label}"),
                Some(steps.len() as u64),
                expected["records"].as_u64(),
            );
            for (end, step) in ["first", "last"]
                .into_iter()
                .zip(steps.first().into_iter().chain(steps.last()))
            {
                let what = format!("{end} sample of {label}");
                self.equal(
                    &what,
                    clock(step.time),
                    expected[format!("{end}_time")].as_u64(),
                );
                let stored = expected[format!("{end}_context")].as_u64().unwrap();
                let id = xml
                    .as_ref()
                    .map_or(stored, |xml| node_of_trace_id(xml, stored));
                match by_id.get(&id) {
                    Some(&context) => self.equal(
                        &what,
                        step.context,
                        Some(context).filter(|&at| !self.is_idle(at)),
                    ),
                    // A context without a row of its own lies in some row below the root.
                    None => self.equal(&what, step.context > Some(ContextId::ROOT), true),
                }
            }
        }
    }

    fn is_idle(&self, context: ContextId) -> bool {
        let tree = &self.experiment().tree;
        let is_placeholder = |above| matches!(&*tree.name(above), "<no activity>" | "<no thread>");
        context == ContextId::ROOT || tree.ancestors(context).any(is_placeholder)
    }
}

/// The `i` of the element with this `it`, found by plain search and not by the reader under test.
fn node_of_trace_id(xml: &str, trace_id: u64) -> u64 {
    let before = &xml[..xml.find(&format!(" it=\"{trace_id}\"")).unwrap()];
    before
        .rsplit_once(" i=\"")
        .unwrap()
        .1
        .split('"')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}
