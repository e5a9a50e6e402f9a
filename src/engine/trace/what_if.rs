//! Turns the rows that a user wants changed into a scenario, and replays the trace under it.

use super::analysed::analysed;
use crate::analysis::causes::{Change, Scenario, calls_of, predict};
use crate::engine::rows::traced::traced_contexts;
use crate::engine::study::{ResolvedStudy, TableOf};
use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::model::ContextId;
use crate::progress::Progress;
use crate::protocol::rows::{FindRow, LabelOf};
use crate::protocol::what_if::{Code, Improvement, Prediction, PredictionOf, PreparePredictions};

impl Query for PreparePredictions {
    type Answer = ();

    // What it keeps can be evicted.
    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<()> {
        let runs = engine.get(&ResolvedStudy(self.study.clone()), progress)?;
        let (_, trace) = analysed(&self.study, &runs, self.run)?;
        let kept = trace.keep_work(progress);
        kept.map_err(|error| error.about(&self.study.runs[self.run].path))
    }
}

impl Query for PredictionOf {
    type Answer = Prediction;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Prediction> {
        let study = &self.study;
        let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
        let (run, trace) = analysed(study, &runs, self.run)?;
        let mut scenario = Scenario {
            changes: Vec::new(),
            has_ideal_network: self.what_if.has_ideal_network,
        };
        let mut names = Vec::new();
        // A name is looked up first, so that a slip in it is told before all events are read.
        for (code, improvement) in &self.what_if.changes {
            let (view, row) = match code {
                Code::Named(target) => {
                    *engine.get(&FindRow(study.clone(), target.clone()), progress)?
                }
                Code::Row(view, row) => (*view, *row),
            };
            let label = LabelOf {
                study: study.clone(),
                view,
                row,
            };
            names.push(if row.is_root() {
                "the whole program".to_owned()
            } else {
                engine.get(&label, progress)?.short_name.clone()
            });
            let table = engine.get(&TableOf(study.clone(), view), progress)?;
            let mut tops = traced_contexts(&table, self.run, row)?;
            tops.sort_unstable();
            let contexts = calls_of(&run.whole.tree, |context| {
                tops.binary_search(&context).is_ok()
            });
            let change = match improvement {
                Improvement::Balanced => Change::Balanced,
                Improvement::Faster(speedup) => Change::Faster(speedup.times()),
            };
            scenario.changes.push((contexts, change));
        }

        let in_file = |error: crate::error::Error| error.about(&study.runs[self.run].path);
        let graph = trace.graph(progress).map_err(in_file)?;
        let mut idle_changes = Vec::new();
        for ((contexts, _), name) in scenario.changes.iter().zip(&names) {
            let mut contexts = contexts.iter().cloned().flatten().map(ContextId::new);
            if !contexts.any(|context| graph.is_useful(context)) {
                idle_changes.push(format!(
                    "{name} does none of the program's own work in this run, so changing it changes nothing. \
                     An ideal network takes away the time of MPI's calls."
                ));
            }
        }
        let schedule = trace.schedule(progress)?;
        let predicted = match trace.kept_work() {
            Some(work) => work.predict(&graph, &schedule, &scenario, progress)?,
            None => predict(&graph, &schedule, &[scenario], &graph.span, progress)?[0],
        };
        Ok(Prediction {
            run_time: graph.seconds(graph.run_time() as f64),
            predicted: graph.seconds(predicted),
            names,
            idle_changes,
            caveats: graph.caveats.clone(),
        })
    }
}
