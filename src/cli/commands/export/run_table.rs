//! `runs.parquet`: a column for each parameter.

use std::collections::BTreeSet;

use crate::analysis::studies::groups::all_keys;
use crate::model::{ParameterValue, Parameters};
use crate::protocol::runs::ListedRun;
use crate::protocol::tables::TableColumn;

/// Beyond it, not every whole number is a float.
const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

pub fn columns(runs: &[ListedRun]) -> Vec<TableColumn> {
    let mut columns = vec![
        TableColumn::integers("run", (0..runs.len()).map(|run| Some(run as i64))),
        TableColumn::texts(
            "path",
            runs.iter()
                .map(|run| Some(run.found.path.display().to_string())),
        ),
    ];
    // SQL takes no notice of case.
    let mut taken = BTreeSet::from(["run".to_owned(), "path".to_owned()]);
    let parameters: Vec<&Parameters> = runs.iter().map(|run| &run.found.parameters).collect();
    for key in all_keys(&parameters) {
        let mut name = key.to_owned();
        while !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        let values: Vec<Option<&ParameterValue>> =
            parameters.iter().map(|run| run.value(key)).collect();
        columns.push(column(&name, &values));
    }
    columns
}

/// Of the narrowest type that holds all its values.
fn column(name: &str, values: &[Option<&ParameterValue>]) -> TableColumn {
    let numbers = || values.iter().map(|value| (*value)?.number());
    if values
        .iter()
        .flatten()
        .any(|value| value.number().is_none())
    {
        TableColumn::texts(
            name,
            values.iter().map(|value| value.map(ToString::to_string)),
        )
    } else if numbers()
        .flatten()
        .all(|number| number.fract() == 0.0 && number.abs() <= LARGEST_EXACT)
    {
        TableColumn::integers(name, numbers().map(|number| Some(number? as i64)))
    } else {
        TableColumn::numbers(name, numbers())
    }
}
