//! A plot written to a file.

use std::path::PathBuf;

use super::Plot;
use crate::bytes::sink::{Sink, export_file};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::figure::file::Format;
use crate::figure::{Data, Datum, Look, file};
use crate::progress::Progress;

/// The path's extension names the format. A file that is there stays as it is unless all goes well.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Export {
    pub plot: Plot,
    pub look: Look,
    pub dpi: u32,
    pub path: PathBuf,
}

impl Query for Export {
    /// A warning.
    type Answer = Option<String>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Option<String>> {
        let format = Format::of(&self.path)?;
        let figure = self.plot.figure(&self.look, engine, progress)?;
        progress.begin("Writing the figure", 0);
        if format == Format::Csv {
            return export_file(&self.path, &engine.reads(), |out| {
                write_data(figure.data(), out, progress)
            })
            .map(|()| None);
        }
        let scene = self.plot.scene(&*figure, &self.look);
        let bytes = match format {
            Format::Pdf => file::pdf(&scene)?,
            Format::Png => file::png(&scene, self.dpi)?,
            _ => file::svg(&scene).into_bytes(),
        };
        export_file(&self.path, &engine.reads(), |out| out.put(bytes))?;
        Ok(file::missing_letters_note(&scene).filter(|_| format != Format::Svg))
    }
}

fn write_data(data: Data<'_>, out: &mut Sink<'_>, progress: &Progress) -> Result<()> {
    let mut csv = out.csv(b',');
    csv.header(&data.header)?;
    for row in data.rows {
        progress.check()?;
        for datum in row {
            match datum {
                Datum::Text(text) => csv.text(&text)?,
                Datum::Number(number) => csv.number(number)?,
            }
        }
        csv.end_record()?;
    }
    csv.finish()
}
