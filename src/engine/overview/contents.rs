//! The total of every metric of a study's first run.

use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::{Content, Measure};
use crate::progress::Progress;
use crate::protocol::contents::{Contents, ContentsOf, Total};

impl Query for ContentsOf {
    type Answer = Contents;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Contents> {
        let runs = engine.get(&ResolvedStudy(self.0.clone()), progress)?;
        let run = &runs.runs[0];
        let mut totals = Vec::new();
        let mut warnings = Vec::new();
        for (id, metric) in run.experiment.metric_ids().zip(&run.experiment.metrics) {
            let mut total = Total {
                metric: metric.clone(),
                value: f64::NAN,
                bound: None,
                unavailable: None,
            };
            if let Content::Unavailable(reason) = &metric.content {
                total.unavailable = Some(reason.clone());
            } else if metric.is_breakdown && metric.costly {
                total.metric.title = Some(format!("{}, computed on request", metric.title()));
            } else {
                match run.total(id, progress) {
                    Ok(value) => total.value = value,
                    Err(error) if totals.is_empty() || error.is_cancelled() => return Err(error),
                    Err(error) => {
                        warnings.push(error.to_string());
                        total.unavailable = Some(error.cause().to_owned());
                    }
                }
            }
            if !total.value.is_nan() {
                total.bound = run.bound_of_total(Measure::inclusive(id));
            }
            totals.push(total);
        }
        Ok(Contents {
            totals,
            processes: run.processes(),
            warnings,
        })
    }
}
