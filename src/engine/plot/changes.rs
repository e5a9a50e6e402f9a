//! The functions whose cost changed most between two runs.

use std::sync::Arc;

use super::plotted::MakeFigure;
use crate::engine::Engine;
use crate::error::Result;
use crate::figure::{Figure, Look};
use crate::progress::Progress;
use crate::protocol::compare::{ChangesOf, RunPair};
use crate::protocol::plot::changes::change_chart;
use crate::protocol::plot::{ChangesPlot, Plotted};

/// Of the run that the plot names, or else of the last.
impl MakeFigure for ChangesPlot {
    fn figure(
        &self,
        of: &Plotted,
        _: &Look,
        engine: &Engine,
        progress: &Progress,
    ) -> Result<Arc<dyn Figure>> {
        let mut against = RunPair::last_run(&of.study, &of.metric);
        against.run = of.only_run.filter(|&run| run > 0).unwrap_or(against.run);
        let changes = engine.get(
            &ChangesOf {
                against,
                most: self.rows.get(),
            },
            progress,
        )?;

        Ok(Arc::new(change_chart(&changes, changes.functions.len())))
    }
}
