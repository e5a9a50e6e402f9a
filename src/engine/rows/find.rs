//! The row that a user means by a context's id or a function's name.

use crate::analysis::names::{demangle, shorten};
use crate::analysis::table::{RowId, RowKey, Table};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Query};
use crate::error::{Error, Result};
use crate::model::{StoredId, Tree};
use crate::progress::Progress;
use crate::protocol::rows::{FindRow, Target};

const MOST_SUGGESTIONS: usize = 6;

impl Query for FindRow {
    type Answer = (ViewKind, RowKey);

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<(ViewKind, RowKey)> {
        let Self(study, target) = self;
        let table = |view| engine.get(&TableOf(study.clone(), view), progress);
        let found = match target {
            Target::Root => return Ok(Default::default()),
            Target::Context(id) => context(&*table(ViewKind::TopDown)?, *id).map(|key| (ViewKind::TopDown, key)),
            Target::Function(name) => {
                let table = table(ViewKind::Flat(FlatLevel::Name))?;
                function(&table, name).map(|row| (table.kind, table.key(row)))
            }
        };
        found.map_err(|error| error.about(&study.runs[0].path))
    }
}

fn context(table: &Table, id: u32) -> Result<RowKey> {
    let run = &table.runs()[0];
    let has_id = |tree: &Tree| tree.ids().find(|&context| tree.stored_id(context) == Some(StoredId(id)));
    match (has_id(&run.experiment.tree), has_id(&run.whole.tree)) {
        (Some(shown), _) => Ok(RowKey::of_context(run, shown)),
        (None, Some(_)) => Err(Error::new(format!("a filter hides or merges context {id}")).advise("Drop the filter.")),
        (None, None) => {
            Err(Error::new(format!("no row has the id {id}")).advise("`rankscope tree --format csv` lists the ids."))
        }
    }
}

fn function(table: &Table, typed: &str) -> Result<RowId> {
    let rows = table.rows.children(RowId::ROOT)?;
    if let Some(&row) = rows.iter().find(|&&row| table.name(row) == typed) {
        return Ok(row);
    }
    let names: Vec<(RowId, String)> = rows.iter().map(|&row| (row, demangle(&table.name(row)).into_owned())).collect();
    let matching = |rule: &dyn Fn(&str) -> bool| names.iter().filter(|(_, name)| rule(name)).collect::<Vec<_>>();
    let list = |found: &[&(RowId, String)]| {
        found.iter().take(MOST_SUGGESTIONS).map(|(_, name)| &**name).collect::<Vec<_>>().join("; ")
    };
    let rules: [&dyn Fn(&str) -> bool; 4] = [
        &|name| name == typed,
        &|name| bare(name) == typed,
        &|name| bare(name).strip_suffix(typed).is_some_and(|scope| scope.ends_with("::")),
        &|name| bare(name).eq_ignore_ascii_case(typed),
    ];
    for rule in rules {
        match matching(rule)[..] {
            [] => {}
            [(row, _)] => return Ok(*row),
            ref several => {
                return Err(Error::new(format!("several functions are called {typed}"))
                    .advise(format!("Give one in full: {}", list(several))));
            }
        }
    }
    let lower = typed.to_lowercase();
    let near = matching(&|name| {
        let name = bare(name).to_lowercase();
        name.contains(&lower) || strsim::normalized_damerau_levenshtein(&name, &lower) >= 0.7
    });
    Err(Error::new(format!("there is no function {typed}")).advise(match &near[..] {
        [] => "`rankscope tree --view flat` lists them.".to_owned(),
        near => format!("Near it are: {}", list(near)),
    }))
}

/// Without return type, parameters and HPCToolkit's ` [module]`.
fn bare(name: &str) -> String {
    let short = shorten(name).replace("<…>", "");
    let end = [short.find('('), short.find(" [")].into_iter().flatten().filter(|&end| end > 0).min();
    short[..end.unwrap_or(short.len())].to_owned()
}
