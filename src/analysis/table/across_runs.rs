//! The values of formulas that name runs. They need rows that are paired, so only a table can compute them.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::rows::RowId;
use super::view_table::Table;
use crate::error::Result;
use crate::model::Scope;
use crate::model::formula::Operand;
use crate::progress::Progress;

/// One metric of one run, at the rows or for the whole program.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Input {
    run: usize,
    /// A position in the shared list.
    metric: usize,
    is_total: bool,
}

pub(super) struct Evaluation<'a> {
    table: &'a Table,
    rows: &'a [RowId],
    scope: Scope,
    progress: &'a Progress,
    /// Formulas share inputs, and each is computed once.
    known: FxHashMap<Input, Rc<Vec<f64>>>,
}

impl<'a> Evaluation<'a> {
    pub fn new(table: &'a Table, rows: &'a [RowId], scope: Scope, progress: &'a Progress) -> Self {
        Self {
            table,
            rows,
            scope,
            progress,
            known: FxHashMap::default(),
        }
    }

    /// An input that names no run is of `run`.
    pub fn values(mut self, metric: usize, run: usize) -> Result<Vec<f64>> {
        self.compute(Input {
            run,
            metric,
            is_total: false,
        })
    }

    fn compute(&mut self, wanted: Input) -> Result<Vec<f64>> {
        let table = self.table;
        let shared = &table.prepared.metrics.0[wanted.metric];
        let Some(formula) = &shared.across_runs else {
            let name = &shared.metric.name;
            if wanted.is_total {
                let total = table.total(wanted.run, name, self.progress)?;
                return Ok(vec![total; self.rows.len()]);
            }
            return table.values(self.rows, wanted.run, name, self.scope, self.progress);
        };
        let mut inputs = FxHashMap::default();
        for operand in formula.expression.operands() {
            let (run, metric) = formula.inputs[operand.metric().index()];
            let input = Input {
                run: run.unwrap_or(wanted.run),
                metric,
                is_total: wanted.is_total || matches!(operand, Operand::Total(_)),
            };
            inputs.insert(operand, self.input(input)?);
        }
        let of_row = |row: usize| {
            formula
                .expression
                .evaluate(&|operand| inputs[&operand][row])
        };
        Ok((0..self.rows.len()).map(of_row).collect())
    }

    fn input(&mut self, input: Input) -> Result<Rc<Vec<f64>>> {
        if let Some(values) = self.known.get(&input) {
            return Ok(values.clone());
        }
        let values = Rc::new(self.compute(input)?);
        self.known.insert(input, values.clone());
        Ok(values)
    }
}
