//! The part of a study's run that root causes are found in. It needs no communication once its graph is built.

use std::sync::Arc;

use crate::analysis::causes::AnalysedTrace;
use crate::analysis::run::Run;
use crate::analysis::table::Runs;
use crate::error::{Error, Result};
use crate::protocol::Study;

pub fn analysed<'a>(
    study: &Study,
    runs: &'a Runs,
    position: usize,
) -> Result<(&'a Run, Arc<AnalysedTrace>)> {
    let run = runs
        .runs
        .get(position)
        .ok_or_else(|| Error::new("the run is no longer open"))?;
    let lacking = || {
        let cause = match run.whole.trace {
            Some(_) => "this trace records no messages or collectives",
            None => "this run has no trace",
        };
        Error::in_file(&study.runs[position].path, cause)
            .advise("Root causes and predictions need an OTF2 trace, which Score-P writes with SCOREP_ENABLE_TRACING=true.")
    };
    Ok((run, AnalysedTrace::of(&run.whole).ok_or_else(lacking)?))
}
