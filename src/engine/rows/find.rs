//! The row that a user means by a context's id or a function's name.

use crate::analysis::table::function_name::find_function;
use crate::analysis::table::{RowKey, Table};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::{StoredId, Tree};
use crate::progress::Progress;
use crate::protocol::rows::{FindRow, Target};

impl Query for FindRow {
    type Answer = (ViewKind, RowKey);

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<(ViewKind, RowKey)> {
        let Self(study, target) = self;
        let table = |view| engine.get(&TableOf(study.clone(), view), progress);
        let found = match target {
            Target::Root => return Ok(Default::default()),
            Target::Context(id) => {
                context(&*table(ViewKind::TopDown)?, *id).map(|key| (ViewKind::TopDown, key))
            }
            Target::Path(path) => {
                let table = table(path.view)?;
                super::path::row_at(&table, path).map(|row| (path.view, table.key(row)))
            }
            Target::Function(name) => {
                let table = table(ViewKind::Flat(FlatLevel::Name))?;
                find_function(&table, name).map(|row| (table.kind, table.key(row)))
            }
        };
        found.map_err(|error| error.about(&study.runs[0].path))
    }
}

fn context(table: &Table, id: u32) -> Result<RowKey> {
    let run = &table.runs()[0];
    let has_id = |tree: &Tree| {
        tree.ids()
            .find(|&context| tree.stored_id(context) == Some(StoredId(id)))
    };
    match (has_id(&run.experiment.tree), has_id(&run.whole.tree)) {
        (Some(shown), _) => Ok(RowKey::of_context(run, shown)),
        (None, Some(_)) => {
            Err(Error::new(format!("a filter hides or merges context {id}"))
                .advise("Drop the filter."))
        }
        (None, None) => Err(Error::new(format!("no row has the id {id}"))
            .advise("`rankscope tree --format csv` lists the ids.")),
    }
}
