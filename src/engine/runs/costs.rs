//! Every function's cost in each of many runs. Functions pair by their names, in time that is linear in the runs.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::each::{common_metric, factor_to, metric_of, narrowed, read_each};
use super::list::labels;
use crate::analysis::metrics::over_workers::OverWorkers;
use crate::analysis::studies::choice::Condition;
use crate::analysis::table::{RowId, Table};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::cache::size::nested_bytes;
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{Metric, Parameters, Scope};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::history::FunctionName;
use crate::protocol::runs::FoundRun;

pub struct Costs {
    pub metric: Metric,
    /// Whether the functions' exclusive values are parts of the total.
    pub adds_up: bool,
    pub runs: Vec<MeasuredRun>,
    /// In the order of their names.
    pub functions: Vec<FunctionName>,
    /// By function, then by run. A function that a run lacks has no cost there; NaN is unknown.
    inclusive: Vec<Vec<f64>>,
    exclusive: Vec<Vec<f64>>,
    pub warnings: Vec<String>,
}

pub struct MeasuredRun {
    pub found: FoundRun,
    pub label: String,
    pub total: f64,
    /// What its values are sums over. `None` where they are no sums, or their number is not known.
    pub workers: Option<usize>,
}

impl Costs {
    /// With the positions of the runs that the study chooses.
    pub fn of(
        study: &Study,
        metric: Option<&str>,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<(Arc<Self>, Vec<usize>)> {
        let conditions = study.choice().conditions;
        let mut query = CostsOf {
            study: study.unchosen(),
            metric: metric.map(String::from),
            conditions: Vec::new(),
        };
        if engine.peek(&query).is_none() {
            query.conditions.clone_from(&conditions);
        }
        let costs = engine.get(&query, progress)?;
        let parameters: Vec<&Parameters> =
            costs.runs.iter().map(|run| &run.found.parameters).collect();
        let chosen = narrowed(&parameters, &conditions)?;
        Ok((costs, chosen))
    }

    /// By its stored name, or by a short one that no other has.
    pub fn function_named(&self, name: &str) -> Option<usize> {
        let functions = &self.functions;
        if let Ok(exact) = functions.binary_search_by(|own| own.stored.as_str().cmp(name)) {
            return Some(exact);
        }
        let mut alike = (0..functions.len()).filter(|&at| functions[at].short == name);
        alike.next().filter(|_| alike.next().is_none())
    }

    pub fn values(&self, function: usize, scope: Scope) -> &[f64] {
        match scope {
            Scope::Inclusive => &self.inclusive[function],
            Scope::Exclusive => &self.exclusive[function],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct CostsOf {
    study: Study,
    metric: Option<String>,
    conditions: Vec<Condition>,
}

/// What is kept of one run until all are read.
struct OwnCosts {
    metric: Result<Metric>,
    adds_up: bool,
    total: f64,
    workers: Option<usize>,
    /// For each of its functions: its number in `Names`, and its inclusive and exclusive value.
    functions: Vec<(usize, f64, f64)>,
}

/// The functions of all runs, numbered as they come, so that each name is kept once.
#[derive(Default)]
struct Names {
    numbers: FxHashMap<String, usize>,
    functions: Vec<FunctionName>,
}

impl Names {
    fn number(&mut self, table: &Table, row: RowId) -> usize {
        let stored = table.name(row);
        if let Some(&known) = self.numbers.get(&*stored) {
            return known;
        }
        self.numbers
            .insert(stored.to_string(), self.functions.len());
        self.functions.push(FunctionName {
            short: table.runs()[0].names.of(&stored),
            stored: stored.into_owned(),
            kind: table.site(row).0.site.kind,
        });
        self.functions.len() - 1
    }
}

impl CostsOf {
    fn own_costs(
        &self,
        table: &Table,
        names: &Mutex<Names>,
        progress: &Progress,
    ) -> Result<OwnCosts> {
        let shared = match metric_of(&table.prepared.metrics, self.metric.as_deref()) {
            Ok(shared) => shared,
            Err(lacking) => {
                return Ok(OwnCosts {
                    metric: Err(lacking),
                    adds_up: true,
                    total: f64::NAN,
                    workers: None,
                    functions: Vec::new(),
                });
            }
        };
        let metric = &shared.metric.name;
        let rows = table.rows.children(RowId::ROOT)?;
        let inclusive = table.values(&rows, 0, metric, Scope::Inclusive, progress)?;
        let exclusive = table.values(&rows, 0, metric, Scope::Exclusive, progress)?;
        let workers = match table.prepared.over_workers(shared) {
            OverWorkers::Sum => table.runs()[0].workers(progress)?,
            OverWorkers::Extreme | OverWorkers::Ratio => None,
        };
        let total = table.total(0, metric, progress)?;
        let mut names = names.lock();
        let function = |(at, &row)| (names.number(table, row), inclusive[at], exclusive[at]);
        Ok(OwnCosts {
            metric: Ok(shared.metric.clone()),
            adds_up: table.prepared.adds_up(shared),
            total,
            workers,
            functions: rows.iter().enumerate().map(function).collect(),
        })
    }
}

impl Query for CostsOf {
    type Answer = Costs;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Costs> {
        let names = Mutex::default();
        let read = |alone: &Study, engine: &Engine, progress: &Progress| {
            let by_name = TableOf(alone.clone(), ViewKind::Flat(FlatLevel::Name));
            self.own_costs(&*engine.get(&by_name, progress)?, &names, progress)
        };
        let found = read_each(&self.study, &self.conditions, engine, progress, read)?;
        let metric = common_metric(found.runs.iter().map(|(_, own)| &own.metric))?;
        let adds_up = found.runs.iter().all(|(_, own)| own.adds_up);

        // The numbers depend on which thread came first, and the order of names does not.
        let mut functions: Vec<_> = names
            .into_inner()
            .functions
            .into_iter()
            .enumerate()
            .collect();
        functions.order_by(|(_, a), (_, b)| a.stored.cmp(&b.stored));
        let mut positions = vec![0; functions.len()];
        for (position, (number, _)) in functions.iter().enumerate() {
            positions[*number] = position;
        }
        let factors: Vec<f64> = found
            .runs
            .iter()
            .map(|(_, own)| factor_to(&metric, &own.metric))
            .collect();
        let absent = if adds_up { 0.0 } else { f64::NAN };
        let without_function: Vec<f64> = factors.iter().map(|factor| absent * factor).collect();
        let mut inclusive = vec![without_function; functions.len()];
        let mut exclusive = inclusive.clone();
        let labels = labels(found.runs.iter().map(|(run, _)| run));
        let mut runs = Vec::new();
        for (run, ((found, own), label)) in found.runs.into_iter().zip(labels).enumerate() {
            for (number, with_callees, alone) in own.functions {
                inclusive[positions[number]][run] = with_callees * factors[run];
                exclusive[positions[number]][run] = alone * factors[run];
            }
            runs.push(MeasuredRun {
                found,
                label,
                total: own.total * factors[run],
                workers: own.workers,
            });
        }
        Ok(Costs {
            metric,
            adds_up,
            runs,
            functions: functions.into_iter().map(|(_, name)| name).collect(),
            inclusive,
            exclusive,
            warnings: found.left_out,
        })
    }

    fn weight(costs: &Costs) -> usize {
        let runs = costs
            .runs
            .iter()
            .map(|run| run.found.parameters.heap_bytes());
        let names = costs
            .functions
            .iter()
            .map(|name| name.stored.len() + name.short.len());
        2 * nested_bytes(&costs.inclusive) + runs.chain(names).sum::<usize>()
    }
}
