//! A plot written to a file. The backend lays it out, and the file is made where the user is.

use std::path::PathBuf;
use std::sync::Arc;

use crate::bytes::sink::write_file;
use crate::engine::jobs::Task;
use crate::error::Result;
use crate::figure::file::Format;
use crate::figure::{Look, file};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::plot::{CheckExportPath, Plot, PlotCsvOf, SceneOf, Use};

/// The path's extension names the format. A file that is there stays as it is unless all goes well.
#[derive(Clone, PartialEq)]
pub struct ExportFigure {
    pub plot: Plot,
    pub look: Look,
    pub dpi: u32,
    pub path: PathBuf,
}

impl Task for ExportFigure {
    /// A warning.
    type Output = Option<String>;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Option<String>>> {
        let format = Format::of(&self.path)?;
        let is_open = !self.plot.kind().uses(Use::ManyRuns);
        let check = CheckExportPath {
            study: is_open.then(|| self.plot.of.study.clone()),
            path: self.path.clone(),
        };
        backend.ask(check, progress)?;
        if format == Format::Csv {
            self.write_data(backend, progress)?;
            return Ok(Arc::new(None));
        }
        let mut look = self.look.clone();
        if format == Format::Png {
            // Data that is drawn finer than the file's pixels would lose its thinnest marks.
            look.density = look.density.min(self.dpi as f32 / 72.0);
        }
        let scene = backend.ask(SceneOf(self.plot.clone(), look), progress)?;
        progress.begin("Writing the figure", 0);
        let bytes = match format {
            Format::Pdf => file::pdf(&scene)?,
            Format::Png => file::png(&scene, self.dpi)?,
            _ => file::svg(&scene).into_bytes(),
        };
        write_file(&self.path, |out| out.put(bytes))?;
        if format == Format::Svg {
            return Ok(Arc::new(None));
        }
        Ok(Arc::new(file::missing_letters_note(&scene)))
    }
}

impl ExportFigure {
    fn write_data(&self, backend: &dyn Backend, progress: &Progress) -> Result<()> {
        let block_at = |offset| {
            let request = PlotCsvOf {
                plot: self.plot.clone(),
                look: self.look.clone(),
                offset,
            };
            backend.ask(request, progress)
        };
        // A plot that cannot be made is no fault of the file, so it must fail before that is opened.
        let mut block = block_at(0)?;
        write_file(&self.path, |out| {
            out.put(&block.bytes)?;
            while let Some(offset) = block.next {
                block = block_at(offset)?;
                out.put(&block.bytes)?;
            }
            Ok(())
        })
    }
}
