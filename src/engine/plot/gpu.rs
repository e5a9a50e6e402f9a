//! The bars of the GPU tab: one for each GPU of a run, or one for each of several runs.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::figure::kinds::gpus::GpuBars;
use crate::figure::number::Style;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::gpu::GpuOf;
use crate::protocol::plot::{GpuPlot, Plotted};

impl MakeFigure for GpuPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let query = GpuOf {
            study: of.study.clone(),
            most_rows: Some(0),
        };
        let report = engine.get(&query, progress)?;
        let runs = of.only_run.map_or(0..report.runs.len(), |run| run..run + 1);
        let is_comparison = runs.len() > 1;
        let mut bars = Vec::new();
        for position in runs {
            let run = &report.runs[position];
            let traced = run.traced.as_ref();
            let Some((traced, mean)) = traced.and_then(|traced| Some((traced, traced.mean?)))
            else {
                let cause = "no GPU is traced on the chosen ranks in the chosen time";
                return Err(Error::in_file(&of.study.runs[position].path, cause).advise(
                    "This figure needs a trace. `rankscope gpu` lists the kernels of a profile.",
                ));
            };
            if is_comparison {
                bars.push((run.label.clone(), mean));
            } else {
                let names = traced.usage_sheet(Style::Plain).names.cells;
                let usages = traced.gpus().map(|(_, device)| device.usage);
                bars.extend(names.into_iter().zip(usages));
            }
        }
        Ok(Arc::new(GpuBars {
            is_comparison,
            bars,
        }))
    }
}
