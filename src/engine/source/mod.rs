//! A row's source: where it is in each run, the file's text, and what each of its lines costs.

mod locate;
pub mod text;

use super::rows::counterpart::hottest_in_run;
use super::study::{ResolvedStudy, TableOf};
use super::{Engine, Query};
use crate::analysis::source::hot_line::hot_line;
use crate::analysis::source::line_costs::line_costs;
use crate::analysis::table::RowId;
use crate::analysis::view::{Role, RowSite};
use crate::cache::size::vec_bytes;
use crate::error::Result;
use crate::model::{Experiment, FileId, Scope, unit};
use crate::progress::Progress;
use crate::protocol::source::{Margin, MarginOf, Places, PlacesOf, SourcePlace};

impl Places {
    fn of(run: &Experiment, RowSite { role, site }: RowSite, is_above: bool) -> Self {
        let place = |file: FileId, line| {
            let symbols = run.tree.symbols();
            symbols.is_source(file).then(|| SourcePlace {
                file: symbols.file(file).to_owned(),
                line,
            })
        };
        Self {
            has_row: true,
            folder: run.origin.folder.clone(),
            code: place(site.file, site.line).filter(|_| {
                !run.tree
                    .symbols()
                    .function(site.function)
                    .naming
                    .is_placeholder
            }),
            call: place(site.call_file, site.call_line).filter(|call| call.line > 0),
            is_call: matches!(role, Role::Call | Role::Caller),
            hot_line: None,
            is_above,
        }
    }

    fn is_empty(&self) -> bool {
        self.code.is_none() && self.call.is_none()
    }
}

impl Query for PlacesOf {
    type Answer = Vec<Places>;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<Places>> {
        let table = engine.get(&TableOf(self.study.clone(), self.view), progress)?;
        let row = table.locate(self.row)?.unwrap_or(RowId::ROOT);
        let in_run = |position: usize| {
            let Some(side) = table.rows.side(row, position) else {
                return Ok(Places::default());
            };
            let (run, view) = (&table.runs()[position].experiment, &table.views[position]);
            let mut places = Places::of(run, view.site(side), false);
            if places.is_empty() && view.site(side).role != Role::Module {
                // A library's function has no source, but the code that calls it does.
                let hottest = hottest_in_run(&table, position, side, &self.metric, progress)?;
                let upwards = std::iter::once(hottest).chain(run.tree.ancestors(hottest));
                let mut above = upwards
                    .map(|context| Places::of(run, RowSite::code(*run.tree.site(context)), true));
                places = above.find(|places| !places.is_empty()).unwrap_or(places);
            }
            let is_function =
                view.site(side).is_procedure() && places.code.is_some() && !places.is_above;
            if let (true, Ok(Some((measure, _)))) = (
                is_function,
                table.measure(position, &self.metric, Scope::Inclusive),
            ) {
                let mut calls = Vec::new();
                view.contexts(side, Scope::Exclusive, &mut calls);
                places.hot_line =
                    hot_line(&table.runs()[position], &calls, measure.metric, progress)?;
            }
            Ok(places)
        };
        (0..table.runs().len()).map(in_run).collect()
    }
}

impl Query for MarginOf {
    type Answer = Margin;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Margin> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let shared = runs.metrics.named(&self.metric)?;
        let (Some(run), Some(&Some(own))) = (runs.runs.get(self.run), shared.runs.get(self.run))
        else {
            return Ok(Margin::default());
        };
        let mut lines = line_costs(run, &self.file, own.id, progress)?;
        lines
            .iter_mut()
            .flat_map(|line| line.own.iter_mut().chain(&mut line.calls))
            .for_each(|cost| *cost *= own.factor);
        let total = if shared.metric.is_additive() {
            run.total(own.id, progress)? * own.factor
        } else {
            f64::NAN
        };
        let title = unit::split_suffix(shared.metric.title()).0.to_owned();
        Ok(Margin {
            file: self.file.clone(),
            lines,
            total,
            title,
            unit: shared.metric.unit.clone(),
        })
    }

    fn weight(margin: &Margin) -> usize {
        vec_bytes(&margin.lines)
    }
}
