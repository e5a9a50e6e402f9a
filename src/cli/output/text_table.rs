//! Aligned columns for a terminal. Markdown takes its tables from the same value.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

use crate::bytes::sink::{Sink, printable};
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

/// Columns of equal length, each under its heading. Long names belong in the last, which is not padded.
#[derive(Default)]
pub struct TextTable(Vec<TextColumn>);

pub struct TextColumn {
    pub align: Align,
    /// The heading, and then the cells.
    pub lines: Vec<String>,
    width: usize,
}

impl TextTable {
    pub fn column(
        &mut self,
        heading: impl Into<String>,
        align: Align,
        cells: impl IntoIterator<Item = String>,
    ) -> &mut Self {
        let mut lines = vec![heading.into()];
        lines.extend(cells);
        self.add_lines(align, lines)
    }

    fn add_lines(&mut self, align: Align, mut lines: Vec<String>) -> &mut Self {
        for text in &mut lines {
            if let Cow::Owned(spelt_out) = printable(text) {
                *text = spelt_out;
            }
        }
        let width = lines.iter().map(|text| text.width()).max().unwrap_or(0);
        self.0.push(TextColumn {
            align,
            lines,
            width,
        });
        self
    }

    /// With the headings' line.
    pub fn line_count(&self) -> usize {
        self.0.first().map_or(0, |column| column.lines.len())
    }

    /// A column without any text takes no room.
    pub fn filled_columns(&self) -> Vec<&TextColumn> {
        self.0.iter().filter(|column| column.width > 0).collect()
    }

    pub fn write(&self, out: &mut Sink<'_>) -> Result<()> {
        let columns = self.filled_columns();
        let mut line = String::new();
        for index in 0..self.line_count() {
            line.clear();
            for column in &columns {
                let text = &*column.lines[index];
                let padding = " ".repeat(column.width - text.width());
                match column.align {
                    Align::Left => line.extend([text, &padding, "  "]),
                    Align::Right => line.extend([&padding, text, "  "]),
                }
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
