//! All that can be said of a row without reading a value.

use crate::analysis::names::demangle;
use crate::analysis::table::{RowId, Table};
use crate::model::FunctionId;
use crate::protocol::rows::Label;

impl Label {
    pub fn of(table: &Table, row: RowId) -> Self {
        Self::in_run(table, row, 0)
    }

    /// For a list that shows no files, where the short name alone must tell functions of one name apart.
    pub fn in_list(table: &Table, row: RowId) -> Self {
        Self {
            short_name: table.name_in_list(row),
            ..Self::described(table, row, 0)
        }
    }

    /// With that run's name and lines, or if it lacks the row, those of the first run that has it.
    pub fn in_run(table: &Table, row: RowId, run: usize) -> Self {
        let has_row = |run| table.rows.side(row, run).is_some();
        Self {
            in_runs: (0..table.views.len()).map(has_row).collect(),
            ..Self::described(table, row, run)
        }
    }

    /// Without `in_runs`, which for a list of rows of each of many runs would grow with the square of their number.
    fn described(table: &Table, row: RowId, run: usize) -> Self {
        let (run, side) = table
            .rows
            .side(row, run)
            .map_or_else(|| table.first_side(row), |side| (run, side));
        let row_site = table.views[run].site(side);
        let symbols = table.runs()[run].experiment.tree.symbols();
        let site = row_site.site;
        let function = symbols.function(row_site.site.function);
        let stored_name = row_site.name(symbols).into_owned();
        let full_name = demangle(&stored_name).into_owned();
        let names = &table.runs()[run].names;
        let has_host = row_site.is_named_by_place() && site.function != FunctionId::default();
        let host = has_host.then(|| format!("in {}", names.of(&function.name)));
        Self {
            key: table.key(row),
            kind: site.kind,
            role: row_site.role,
            category: function.category,
            is_placeholder: function.naming.is_placeholder,
            short_name: if row == RowId::ROOT {
                "Whole program".into()
            } else {
                names.of(&stored_name)
            },
            stored_name,
            full_name,
            detail: table.detail(row).map(str::to_owned).or(host),
            file: symbols.file(site.file).to_owned(),
            has_source: symbols.is_source(site.file),
            line: site.line,
            call_file: symbols.file(site.call_file).to_owned(),
            call_line: site.call_line,
            module: symbols.module(function.module).to_owned(),
            in_runs: Vec::new(),
        }
    }
}
