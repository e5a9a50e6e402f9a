//! Aligned columns for a terminal.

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
pub struct TextTable(Vec<(Align, Vec<String>)>);

impl TextTable {
    pub fn column(
        &mut self,
        heading: impl Into<String>,
        align: Align,
        cells: impl IntoIterator<Item = String>,
    ) -> &mut Self {
        let texts = std::iter::once(heading.into()).chain(cells);
        self.0.push((
            align,
            texts.map(|text| printable(&text).into_owned()).collect(),
        ));
        self
    }

    pub fn write(&self, out: &mut Sink<'_>) -> Result<()> {
        let widths: Vec<usize> = self
            .0
            .iter()
            .map(|(_, texts)| texts.iter().map(|text| text.width()).max().unwrap_or(0))
            .collect();
        for row in 0..self.0.first().map_or(0, |(_, texts)| texts.len()) {
            let mut line = String::new();
            for ((align, texts), width) in
                self.0.iter().zip(&widths).filter(|(_, width)| **width > 0)
            {
                let (text, padding) = (&*texts[row], " ".repeat(width - texts[row].width()));
                line.extend(if *align == Align::Left {
                    [text, &padding, "  "]
                } else {
                    [&padding, text, "  "]
                });
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
