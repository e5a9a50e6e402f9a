//! JSON documents, and the parts of a row that every command writes alike.

use std::num::NonZeroU32;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::analysis::table::{Cell, Column};
use crate::bytes::sink::Sink;
use crate::cli::session::Session;
use crate::error::Result;
use crate::protocol::blocks::{Naming, RowBlock, RowBlockOf, RowInRun, RowSet, heading, notes};

/// A document that is small enough to be held whole.
pub fn write_document(out: &mut Sink<'_>, document: &impl Serialize) -> Result<()> {
    out.json(document)?;
    out.put("\n")
}

/// A document that is written while its parts arrive, since one of its lists can be very long.
pub struct StreamedDocument<'a, 'sink> {
    out: &'a mut Sink<'sink>,
    has_entries: bool,
}

/// Such a list. Each item has a line of its own.
pub struct StreamedList<'a, 'sink> {
    out: &'a mut Sink<'sink>,
    has_items: bool,
}

impl<'a, 'sink> StreamedDocument<'a, 'sink> {
    pub fn begin(out: &'a mut Sink<'sink>) -> Result<Self> {
        out.put("{")?;
        Ok(Self {
            out,
            has_entries: false,
        })
    }

    pub fn entry(&mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.key(key)?;
        self.out.json(value)
    }

    pub fn list(
        &mut self,
        key: &str,
        fill: impl FnOnce(&mut StreamedList<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        self.key(key)?;
        self.out.put("[")?;
        fill(&mut StreamedList {
            out: self.out,
            has_items: false,
        })?;
        self.out.put("\n]")
    }

    /// The list `rows`. `write_row` adds an item for each.
    pub fn rows(
        &mut self,
        session: &Session,
        rows: RowSet,
        columns: Vec<Column>,
        mut write_row: impl FnMut(JsonRow<'_>, &mut StreamedList<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        let request = RowBlockOf {
            rows,
            columns: columns.clone(),
            naming: Naming::Stored,
            first: 0,
        };
        self.list("rows", |list| {
            session.ask_blocks(request, |block| {
                let of_column = |column| heading(column, block.run_count);
                let headings: Vec<String> = columns.iter().map(of_column).collect();
                for index in 0..block.rows.len() {
                    write_row(JsonRow::new(block, index, &headings), list)?;
                }
                Ok(())
            })
        })
    }

    pub fn end(self) -> Result<()> {
        self.out.put("}\n")
    }

    fn key(&mut self, key: &str) -> Result<()> {
        if self.has_entries {
            self.out.put(",")?;
        }
        self.has_entries = true;
        self.out.json(key)?;
        self.out.put(":")
    }
}

impl StreamedList<'_, '_> {
    pub fn item(&mut self, item: &impl Serialize) -> Result<()> {
        self.out.put(if self.has_items { ",\n" } else { "\n" })?;
        self.has_items = true;
        self.out.json(item)
    }
}

/// What a command makes a row's object of.
pub struct JsonRow<'a> {
    pub identity: Identity<'a>,
    pub sides: &'a [Option<RowInRun>],
    /// One for each column that was asked for.
    pub cells: &'a [Cell],
    pub notes: Notes<'a>,
}

#[derive(Serialize)]
pub struct Identity<'a> {
    depth: u32,
    name: &'a str,
    kind: &'static str,
    file: Option<&'a str>,
    line: Option<NonZeroU32>,
    call_line: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "str::is_empty")]
    detail: &'a str,
}

impl<'a> JsonRow<'a> {
    fn new(block: &'a RowBlock, index: usize, headings: &'a [String]) -> Self {
        let row = block.rows[index];
        let sides = block.sides_of(index);
        let cells = block.cells_of(index);
        let first_side = sides.iter().flatten().next().copied().unwrap_or_default();
        Self {
            identity: Identity {
                depth: row.depth,
                name: block.names.get(index),
                kind: row.role.kind_name(row.kind),
                file: Some(block.files.get(index)).filter(|file| !file.is_empty()),
                line: NonZeroU32::new(first_side.line),
                call_line: NonZeroU32::new(first_side.call_line),
                detail: block.details.get(index),
            },
            sides,
            cells,
            notes: Notes {
                headings,
                cells: if block.has_notes { cells } else { &[] },
            },
        }
    }
}

/// A map from a column's heading to what its number, or the lack of one, does not tell.
pub struct Notes<'a> {
    headings: &'a [String],
    cells: &'a [Cell],
}

impl Notes<'_> {
    pub fn is_empty(&self) -> bool {
        notes(self.headings, self.cells).next().is_none()
    }
}

impl Serialize for Notes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(notes(self.headings, self.cells))
    }
}

/// A row's values in both scopes.
#[derive(Serialize)]
pub struct Scopes<'a> {
    inclusive: MetricValues<'a>,
    exclusive: MetricValues<'a>,
}

impl<'a> Scopes<'a> {
    /// `cells` begin with each metric's inclusive value, and then each metric's exclusive one.
    pub fn new(metrics: &'a [&'a str], cells: &'a [Cell]) -> Self {
        Self {
            inclusive: MetricValues { metrics, cells },
            exclusive: MetricValues {
                metrics,
                cells: &cells[metrics.len()..],
            },
        }
    }
}

/// A map from each metric to its value. Zeros are left out.
struct MetricValues<'a> {
    metrics: &'a [&'a str],
    cells: &'a [Cell],
}

impl Serialize for MetricValues<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for (metric, cell) in self.metrics.iter().zip(self.cells) {
            let number = cell.number();
            if number != Some(0.0) {
                map.serialize_entry(metric, &number)?;
            }
        }
        map.end()
    }
}
