//! Where a row is in the source of each run.

use crate::analysis::source::hot_line::hot_line;
use crate::analysis::table::{RowId, RowKey};
use crate::analysis::view::{Role, RowSite, ViewKind};
use crate::engine::rows::counterpart::hottest_in_run;
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::{Experiment, FileId, Scope};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::source::{Places, SourcePlace};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PlacesOf {
    pub study: Study,
    pub view: ViewKind,
    pub row: RowKey,
    pub metric: String,
}

impl Places {
    fn of(run: &Experiment, RowSite { role, site }: RowSite, is_above: bool) -> Self {
        let place = |file: FileId, line| {
            let symbols = run.tree.symbols();
            symbols.is_source(file).then(|| SourcePlace {
                file: symbols.file(file).to_owned(),
                line,
            })
        };
        let is_placeholder = run
            .tree
            .symbols()
            .function(site.function)
            .naming
            .is_placeholder;
        Self {
            has_row: true,
            code: if is_placeholder {
                None
            } else {
                place(site.file, site.line)
            },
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
            let run = &table.runs()[position].experiment;
            let view = &table.views[position];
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
