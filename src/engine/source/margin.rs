//! What the lines of one file cost in one run.

use crate::analysis::source::line_costs::line_costs;
use crate::cache::size::vec_bytes;
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::unit;
use crate::progress::Progress;

use crate::protocol::source::{Margin, MarginOf};

impl Query for MarginOf {
    type Answer = Margin;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Margin> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let shared = runs.metrics.named(&self.metric)?;
        let (Some(run), Some(&Some(own))) = (runs.runs.get(self.run), shared.runs.get(self.run))
        else {
            return Ok(Margin::default());
        };
        let mut lines = line_costs(run, &self.file, own.id, progress)?;
        lines
            .iter_mut()
            .flat_map(|line| line.own.iter_mut().chain(&mut line.calls))
            .for_each(|cost| *cost *= own.factor);
        let total = if shared.metric.is_additive() {
            run.total(own.id, progress)? * own.factor
        } else {
            f64::NAN
        };
        let title = unit::split_suffix(shared.metric.title()).0.to_owned();
        Ok(Margin {
            file: self.file.clone(),
            lines,
            total,
            title,
            unit: shared.metric.unit.clone(),
        })
    }

    fn weight(margin: &Margin) -> usize {
        vec_bytes(&margin.lines)
    }
}
