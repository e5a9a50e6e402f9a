//! The json-split format: a table of records, whose cells are values or refer to a list of nodes.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::document::{Attribute, COPY_AGAIN, Datum, Document, Entry, Node, Pair};
use crate::error::{Error, Result};

#[derive(Deserialize)]
struct Table {
    data: Vec<Vec<Option<Cell>>>,
    columns: Vec<String>,
    column_metadata: Vec<Column>,
    nodes: Vec<StoredNode>,
    #[serde(flatten)]
    metadata: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a cell is no number and no text")]
enum Cell {
    Number(f64),
    Text(String),
    Truth(bool),
}

#[derive(Deserialize)]
struct Column {
    is_value: bool,
    #[serde(rename = "attribute.alias")]
    alias: Option<String>,
    #[serde(rename = "attribute.unit", alias = "time.unit")]
    unit: Option<String>,
}

#[derive(Deserialize)]
struct StoredNode {
    label: Cell,
    /// Old files leave it out.
    column: Option<String>,
    parent: Option<u32>,
}

pub fn parse(text: &str) -> Result<Document> {
    let table: Table = serde_json::from_str(text).map_err(|cause| {
        if cause.is_data() {
            Error::new(format!("it is not Caliper's json-split: {cause}"))
                .advise("Give a file that Caliper wrote with the format json-split.")
        } else {
            Error::new(cause.to_string()).advise(COPY_AGAIN)
        }
    })?;
    convert(table, text.len()).map_err(|cause| Error::new(cause).advise(COPY_AGAIN))
}

fn convert(table: Table, size: usize) -> std::result::Result<Document, String> {
    let width = table.columns.len();
    if table.column_metadata.len() != width {
        return Err("columns and column_metadata differ in length".into());
    }
    let mut document = Document::for_file_of(size);
    for (name, column) in table.columns.iter().zip(&table.column_metadata) {
        document.attributes.push(Attribute {
            name: name.clone(),
            unit: column.unit.clone(),
            is_aliased: column.alias.is_some(),
            is_numeric: column.is_value,
            is_nested: name == "path",
            ..Attribute::default()
        });
    }
    let unclaimed = document.attributes.len() as u32;
    document.attributes.push(Attribute::default());
    let columns: FxHashMap<&str, u32> = table.columns.iter().map(|it| &**it).zip(0..).collect();
    for (position, node) in (0..).zip(&table.nodes) {
        if node.parent.is_some_and(|parent| parent >= position) {
            return Err(format!("node {position} does not come after its parent"));
        }
        let column = node.column.as_deref().and_then(|name| columns.get(name));
        let pair = Pair {
            attribute: column.copied().unwrap_or(unclaimed),
            datum: datum(&node.label, &mut document),
        };
        let parent = node.parent;
        document.nodes.push(Node { pair, parent });
    }
    for (position, row) in table.data.into_iter().enumerate() {
        if row.len() != width {
            return Err(format!(
                "row {position} has {} cells, not {width}",
                row.len()
            ));
        }
        for ((cell, column), attribute) in row.iter().zip(&table.column_metadata).zip(0..) {
            let entry = match cell {
                None => continue,
                Some(cell) if column.is_value => {
                    let datum = datum(cell, &mut document);
                    Entry::Pair(Pair { attribute, datum })
                }
                Some(Cell::Number(node)) if (0.0..table.nodes.len() as f64).contains(node) => {
                    claim_nodes(&mut document, *node as u32, unclaimed, attribute);
                    Entry::Node(*node as u32)
                }
                Some(_) => return Err(format!("row {position} refers to no node")),
            };
            document.entries.push(entry);
        }
        document.record_ends.push(document.entries.len());
    }
    for (key, value) in table.metadata {
        let text = match value {
            Value::String(text) => text,
            other => other.to_string(),
        };
        document.metadata.insert(key, text);
    }
    Ok(document)
}

/// Gives the nodes of a chain that name no column to the one that refers to them.
fn claim_nodes(document: &mut Document, last: u32, unclaimed: u32, attribute: u32) {
    let mut next = Some(last);
    while let Some(node) = next.map(|position| &mut document.nodes[position as usize])
        && node.pair.attribute == unclaimed
    {
        node.pair.attribute = attribute;
        next = node.parent;
    }
}

fn datum(cell: &Cell, document: &mut Document) -> Datum {
    match cell {
        Cell::Number(number) => Datum::Number(*number),
        Cell::Text(text) => document.add_text(text),
        Cell::Truth(truth) => document.add_text(&truth.to_string()),
    }
}
