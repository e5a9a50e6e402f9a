//! The calling-context tree: its shape, its values, its statistics and formulas, and its values on each rank.

use std::collections::{BTreeMap, HashMap};

use rankscope::internal::{ContextId, Kind, RankKind};
use rankscope::internal::{Progress, RowId, Scope};
use serde_json::Value;

use super::{Check, has_no_values, text};

impl Check<'_> {
    pub(super) fn contexts_by_id(&self) -> HashMap<u64, ContextId> {
        let tree = &self.experiment().tree;
        tree.ids()
            .filter_map(|context| Some((tree.stored_id(context)?.0.into(), context)))
            .collect()
    }

    /// For XML databases the reference calls an entry a function.
    fn kind_name(&self, kind: Kind) -> &'static str {
        if kind == Kind::Entry && self.is_xml() {
            "function"
        } else {
            kind.name()
        }
    }

    pub(super) fn row_counts(&mut self) {
        let mut expected: BTreeMap<String, u64> =
            serde_json::from_value(self.expected["row_counts"].clone()).unwrap();
        // The reference misses a callee of one cycle among billions, and keeps the line that holds only that call.
        if self.is("hpctoolkit-sparse/inline") || self.is("hpctoolkit-sparse/vectoradd-gpu") {
            *expected.get_mut("line").unwrap() -= 1;
        }
        let mut found = BTreeMap::new();
        for context in self.experiment().tree.ids().skip(1) {
            *found
                .entry(
                    self.kind_name(self.experiment().tree.kind(context))
                        .to_owned(),
                )
                .or_default() += 1;
        }
        self.equal("row counts", found, expected);
    }

    pub(super) fn contexts(&mut self) {
        let by_id = self.contexts_by_id();
        let tree = self.experiment().tree.clone();
        let mut pairs = Vec::new();
        for expected in self.list("contexts") {
            let id = expected["id"].as_u64().unwrap();
            let Some(&context) = by_id.get(&id) else {
                let is_excused =
                    has_no_values(expected) || self.is("hpctoolkit-sparse/inline") && id == 7;
                self.equal(&format!("context {id} may be missing"), is_excused, true);
                continue;
            };
            let site = tree.site(context);
            let parent = tree
                .parent(context)
                .and_then(|parent| tree.stored_id(parent))
                .map(|id| u64::from(id.0));
            self.equal(
                &format!("parent of {id}"),
                parent,
                expected["parent"].as_u64(),
            );
            self.equal(
                &format!("kind of {id}"),
                self.kind_name(site.kind),
                text(&expected["kind"]),
            );
            self.equal(
                &format!("line of {id}"),
                site.line.into(),
                expected["line"].as_u64().unwrap_or(0),
            );
            // The reference has no call line for an instruction.
            if site.kind != Kind::Instruction {
                let call_line = expected["call_line"].as_u64().unwrap_or(0);
                self.equal(
                    &format!("call line of {id}"),
                    site.call_line.into(),
                    call_line,
                );
            }
            if let Some(file) = expected["file"].as_str() {
                self.equal(
                    &format!("file of {id}"),
                    tree.symbols().file(site.file),
                    file,
                );
            }
            for (title, value) in expected["other"].as_object().into_iter().flatten() {
                self.other_column(RowId(context.0), title, value.as_f64().unwrap(), expected);
            }
            pairs.push((RowId(context.0), expected));
        }
        self.values("context", &pairs, |row| {
            if row.get("inclusive_stored").is_some() {
                1e-4
            } else {
                1e-12
            }
        });
    }

    /// A formula, or a statistic that the file stores.
    fn other_column(&mut self, row: RowId, title: &str, expected: f64, context: &Value) {
        let label = format!("{title} of {}", context["id"]);
        let (column, scope) = match title.strip_suffix(" (I)") {
            Some(column) => (column, Scope::Inclusive),
            None => (title.strip_suffix(" (E)").unwrap(), Scope::Exclusive),
        };
        let (name, statistic) = if self.is_xml() {
            column.rsplit_once(':').unwrap()
        } else {
            (column, "Sum")
        };
        if statistic == "Sum" {
            return self.close(&label, self.value(row, name, scope), expected, 1e-9);
        }
        let (measure, _) = self.table.measure(0, name, scope).unwrap().unwrap();
        let stored = self
            .experiment()
            .values
            .stored_statistics(measure, ContextId(row.0))
            .unwrap();
        // The root of the difference of two six-digit numbers has three digits, so the reference shows noise.
        let noise = 5e-3 * stored.mean;
        match statistic {
            "Mean" => self.close(&label, stored.mean, expected, 1e-12),
            "Max" => self.close(&label, stored.max, expected, 1e-12),
            // The file stores the smallest value that is not zero, or a marker.
            "Min" if expected > stored.mean * (1.0 + 2e-5) || expected < 1e-300 => {
                self.equal(&label, stored.min, 0.0)
            }
            "Min" => self.close(&label, stored.min, expected, 1e-12),
            "StdDev" => self.close(&label, stored.stddev, expected, noise / expected),
            "CfVar" => self.close(
                &label,
                stored.stddev / stored.mean,
                expected,
                5e-3 / expected,
            ),
            unknown => panic!("no check for {unknown}"),
        }
    }

    pub(super) fn ranks(&mut self) {
        let ranks = self.experiment().ranks.clone();
        let labels: Vec<_> = ranks.ids().map(|rank| ranks.label(rank)).collect();
        self.equal(
            "ranks",
            labels,
            self.list("ranks")
                .iter()
                .map(|label| text(label).to_owned())
                .collect(),
        );
        for (rank, is_gpu) in ranks.ids().zip(self.list("rank_is_gpu")) {
            self.equal(
                "GPU stream",
                Some(ranks.coordinates(rank).kind == RankKind::Gpu),
                is_gpu.as_bool(),
            );
        }
        let by_id = self.contexts_by_id();
        for expected in self.list("per_rank") {
            let id = expected["id"].as_u64().unwrap();
            let metric = text(&expected["metric"]);
            let scope = Scope::BOTH
                .into_iter()
                .find(|scope| expected["scope"] == scope.name())
                .unwrap();
            let series = self
                .table
                .series(RowId(by_id[&id].0), 0, metric, scope, &Progress::default())
                .unwrap();
            let series = series.unwrap();
            let wanted = expected["values"].as_array().unwrap();
            self.equal("length of a series", series.len(), wanted.len());
            for (rank, (&found, wanted)) in series.iter().zip(wanted).enumerate() {
                let label = format!("{metric} {} of {id} on rank {rank}", scope.name());
                self.close(&label, found, wanted.as_f64().unwrap(), 0.0);
            }
        }
    }
}
