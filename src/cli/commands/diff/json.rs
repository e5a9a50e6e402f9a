//! A comparison as one JSON object.

use std::sync::Arc;

use serde_json::{Value, json};

use super::verdict;
use crate::analysis::compare::gate::{Excess, Judgement, Verdict};
use crate::analysis::table::outline::Line;
use crate::analysis::table::{Cell, Column, Table};
use crate::bytes::sink::Sink;
use crate::cli::output::json::{write_json_identity, write_json_rows, write_json_values};
use crate::engine::rows::label::status;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::compare::{Matching, run_letter};

pub struct Document<'a> {
    pub table: &'a Table,
    pub metrics: &'a [&'a str],
    /// For each run after the baseline.
    pub matchings: &'a [Arc<Matching>],
    pub verdict: Option<&'a Verdict>,
}

/// What B has under `key`, a further run has under `key_c`.
fn key_for(key: &str, run: usize) -> String {
    if run == 1 {
        key.to_owned()
    } else {
        format!("{key}_{}", run_letter(run))
    }
}

impl Document<'_> {
    /// `columns` are every run's values and then every later run's changes.
    pub fn write(
        &self,
        lines: &[Line],
        columns: &[Column],
        out: &mut Sink<'_>,
        progress: &Progress,
    ) -> Result<()> {
        let runs = self.table.runs();
        out.put(r#"{"runs":"#)?;
        out.json(&runs.iter().map(|run| &run.label).collect::<Vec<_>>())?;
        for (matching, run) in self.matchings.iter().zip(1..) {
            write!(out, r#","{}":"#, key_for("matched", run))?;
            out.json(&matching.matched)?;
        }
        if let Some(verdict) = self.verdict {
            out.put(r#","regressions":"#)?;
            out.json(&verdict.regressions().map(regression).collect::<Vec<_>>())?;
        }
        let sides: Vec<String> = (0..runs.len()).map(run_letter).collect();
        let deltas: Vec<String> = (1..runs.len()).map(|run| key_for("delta", run)).collect();
        out.put(",")?;
        write_json_rows(
            self.table,
            lines,
            columns,
            out,
            progress,
            |line, cells, out| {
                write_json_identity(self.table, line, out)?;
                write!(out, r#","status":"{}""#, status(self.table, line.row))?;
                for (run, key) in sides.iter().enumerate() {
                    write!(out, r#","{key}":"#)?;
                    self.write_side(line, run, cells, out)?;
                }
                for key in &deltas {
                    write!(out, r#","{key}":{{"#)?;
                    self.write_scopes(cells, out)?;
                }
                Ok(())
            },
        )?;
        // Last, since reading the rows can add to them.
        out.put(r#","warnings":"#)?;
        let of_runs = runs.iter().enumerate().flat_map(|(position, run)| {
            run.experiment
                .all_warnings()
                .map(move |text| (position, text))
        });
        let of_gate = self.verdict.into_iter().flat_map(verdict::warnings);
        out.json(&of_runs.chain(of_gate).map(warning).collect::<Vec<_>>())?;
        out.put("}\n")
    }

    fn write_side(
        &self,
        line: &Line,
        run: usize,
        cells: &mut dyn Iterator<Item = &Cell>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        let Some(side) = self.table.rows.side(line.row, run) else {
            cells.take(2 * self.metrics.len()).for_each(drop);
            return out.put("null");
        };
        let site = self.table.views[run].site(side).site;
        out.put(r#"{"id":"#)?;
        out.json(&self.table.stored_id(line.row, run).map(|id| id.0))?;
        for (key, line) in [
            (r#","line":"#, site.line),
            (r#","call_line":"#, site.call_line),
        ] {
            out.put(key)?;
            out.json(&std::num::NonZeroU32::new(line))?;
        }
        out.put(",")?;
        self.write_scopes(cells, out)
    }

    /// Ends the object that it writes into.
    fn write_scopes(
        &self,
        cells: &mut dyn Iterator<Item = &Cell>,
        out: &mut Sink<'_>,
    ) -> Result<()> {
        for opening in [r#""inclusive":"#, r#","exclusive":"#] {
            out.put(opening)?;
            write_json_values(self.metrics, cells, out)?;
        }
        out.put("}")
    }
}

fn warning((run, text): (usize, String)) -> Value {
    json!({"run": run_letter(run), "text": text})
}

fn regression((judgement, excess): (&Judgement, &Excess)) -> Value {
    let mut regression = json!({
        "name": excess.stored_name,
        "kind": excess.kind.name(),
        "metric": judgement.metric.name,
        "run": run_letter(judgement.run),
        "a": excess.change.before(),
        "b": excess.change.after(),
    });
    if !judgement.basis.configuration.is_empty() {
        regression["configuration"] = json!(judgement.basis.configuration);
    }
    regression
}
