//! Any kind of plot, laid out for a pane or a file, or as CSV.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::bytes::sink::Sink;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::figure::{Datum, Drawing, Figure, Look, Scene, Zoom};
use crate::formats;
use crate::progress::Progress;
use crate::protocol::plot::{
    CheckExportPath, DrawingOf, Plot, PlotCsvBlock, PlotCsvOf, PlotKind, PlotOptions, SceneOf, Use,
    with_plot_kinds,
};

const CSV_BLOCK_BYTES: usize = 1 << 20;

macro_rules! define_figure {
    ($($(#[$mark:meta])* $kind:ident($module:ident::$options:ident): $help:literal,)*) => {
        pub fn figure(plot: &Plot, look: &Look, engine: &Engine, progress: &Progress) -> Result<Arc<dyn Figure>> {
            plot.of.check_only_run()?;
            match &plot.options {
                $(PlotOptions::$kind(options) => options.figure(&plot.of, look, engine, progress),)*
            }
        }
    };
}
with_plot_kinds!(define_figure);

impl Query for DrawingOf {
    type Answer = Drawing;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Drawing> {
        let Self(plot, look) = self;
        let figure = figure(plot, look, engine, progress)?;
        Ok(Drawing::new(&*figure, Scene::of(&*figure, look)))
    }

    fn weight(drawing: &Drawing) -> usize {
        drawing.heap_bytes()
    }
}

impl Query for SceneOf {
    type Answer = Scene;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Scene> {
        let Self(plot, look) = self;
        let figure = figure(plot, look, engine, progress)?;
        Ok(Scene::with_subtitle(&*figure, &subtitle(plot, look), look))
    }
}

/// The readers of a file do not see the window's chips.
fn subtitle(plot: &Plot, look: &Look) -> String {
    let mut study = plot.of.study.clone();
    if !plot.kind().uses(Use::Filters) {
        study.filters.clear();
    }
    if !plot.kind().uses_region() {
        study.region = None;
    }
    let mut parts = Vec::new();
    if look.zoom != Zoom::default() {
        parts.push("Magnified".to_owned());
    }
    if plot.kind() == PlotKind::Timeline {
        // Its axes and notes show these.
        study.time = None;
        study.region = None;
        study.per_call = None;
        study.ranks = Default::default();
    }
    parts.push(study.describe_restrictions());
    parts.retain(|part| !part.is_empty());
    parts.join(" · ")
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct WholeCsv(Plot, Look);

impl Query for WholeCsv {
    type Answer = Vec<u8>;

    const KEEP: Keep = Keep::WhileCurrent;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Vec<u8>> {
        let figure = figure(&self.0, &self.1, engine, progress)?;
        let data = figure.data();
        progress.begin("Writing the figure", 0);
        let mut bytes = Vec::new();
        Sink::over(&mut bytes, |out| {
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
        })?;
        Ok(bytes)
    }

    fn weight(bytes: &Vec<u8>) -> usize {
        bytes.capacity()
    }
}

impl Query for PlotCsvOf {
    type Answer = PlotCsvBlock;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<PlotCsvBlock> {
        let whole = engine.get(&WholeCsv(self.plot.clone(), self.look.clone()), progress)?;
        let rest = whole.get(self.offset..).unwrap_or_default();
        if rest.len() <= CSV_BLOCK_BYTES {
            return Ok(PlotCsvBlock {
                bytes: rest.to_vec(),
                next: None,
            });
        }
        Ok(PlotCsvBlock {
            bytes: rest[..CSV_BLOCK_BYTES].to_vec(),
            next: Some(self.offset + CSV_BLOCK_BYTES),
        })
    }
}

impl Query for CheckExportPath {
    type Answer = ();

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<()> {
        let Some(study) = &self.study else {
            if self.path.is_file() && formats::recognises(&self.path) {
                let error = Error::in_file(&self.path, "this file holds a run");
                return Err(error.advise("Choose another name."));
            }
            return Ok(());
        };
        engine.get(&ResolvedStudy(study.clone()), progress)?;
        engine.reads().check_not_input(&self.path)
    }
}
