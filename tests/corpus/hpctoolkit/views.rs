//! The flat and bottom-up views, whose rows are matched by name.

use rankscope::internal::Kind;
use rankscope::internal::RowId;
use serde_json::Value;

use super::{Check, has_no_values, text};

impl<'a> Check<'a> {
    pub(super) fn flat(&mut self) {
        let functions = self.labelled_children(RowId::ROOT);
        let rows = self.comparable("flat").map(|row| {
            let name = text(&row["function"]).trim_start_matches("[I] ");
            // In a sparse database a function's real and inlined copies share a row, labelled after either.
            let exact = named(&functions, text(&row["function"]));
            (
                if exact.is_empty() {
                    named(&functions, name)
                } else {
                    exact
                },
                row,
            )
        });
        self.compare("flat", rows.collect());
    }

    pub(super) fn bottom_up(&mut self) {
        let callees = self.labelled_children(RowId::ROOT);
        let rows = self.comparable("bottom_up").map(|row| {
            let callees = named(&callees, text(&row["callee"]));
            let callers: Vec<_> = callees
                .into_iter()
                .flat_map(|callee| self.labelled_children(callee))
                .collect();
            let mut callers = named(&callers, text(&row["caller"]));
            callers.retain(|&caller| self.is_call_line(caller, row["call_line"].as_u64().unwrap()));
            (callers, row)
        });
        self.compare("bottom-up", rows.collect());
    }

    /// In a sparse database the reference says line 1 for a call that it has no line for, and it has none for
    /// a called instruction.
    fn is_call_line(&self, caller: RowId, expected: u64) -> bool {
        let found = u64::from(self.table.site(caller).0.site.call_line);
        let callee = self
            .table
            .site(self.table.rows.parent(caller).unwrap())
            .0
            .site;
        found == expected
            || !self.is_xml() && expected == 1 && (found == 0 || callee.kind == Kind::Instruction)
    }

    fn comparable(&self, view: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.list(view)
            .iter()
            .filter(|row| row["shared_name"] != true && !has_no_values(row))
    }

    fn labelled_children(&self, row: RowId) -> Vec<(String, RowId)> {
        let label = |row| match self.table.site(row).0.site.kind {
            Kind::Inlined | Kind::Macro => format!("[I] {}", self.table.name(row)),
            _ => self.table.name(row).into_owned(),
        };
        self.table
            .rows
            .children(row)
            .unwrap()
            .into_iter()
            .map(|child| (label(child), child))
            .collect()
    }

    fn compare(&mut self, view: &str, rows: Vec<(Vec<RowId>, &Value)>) {
        let mut pairs = Vec::new();
        for (candidates, expected) in rows {
            match candidates[..] {
                [only] => pairs.push((only, expected)),
                _ => self.differences.push(format!(
                    "{view} has {} rows for {expected}",
                    candidates.len()
                )),
            }
        }
        self.values(view, &pairs, |_| 1e-4);
    }
}

fn named(rows: &[(String, RowId)], name: &str) -> Vec<RowId> {
    rows.iter()
        .filter(|(label, _)| label == name)
        .map(|&(_, row)| row)
        .collect()
}
