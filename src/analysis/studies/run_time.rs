//! How long a run took from start to end, as far as its profile tells.

use crate::analysis::overview::time_metric;
use crate::analysis::run::Run;
use crate::error::Result;
use crate::model::{ContextId, Measure, RankRole, unit};
use crate::progress::Progress;

/// In seconds: the time of the CPU thread that ran longest. Where the file has only sums, the mean per process.
/// `None` where the run measured no time.
pub fn run_time(run: &Run, progress: &Progress) -> Result<Option<f64>> {
    let experiment = &run.experiment;
    let in_seconds = |value: f64, own_unit: &str| {
        let seconds = value * unit::conversion(own_unit, "s")?;
        seconds.is_finite().then_some(seconds)
    };
    let Some(time) = time_metric(experiment) else {
        // Timers may keep nothing but the maximum over ranks.
        return match experiment.metric_named("time.max") {
            Some(longest) => Ok(in_seconds(run.total(longest, progress)?, "s")),
            None => Ok(None),
        };
    };
    let own_unit = &experiment.metric(time).unit;
    if !run.has_series(time) {
        let divisor = match run.processes() {
            _ if run.per_process => 1.0,
            Some(processes) => processes as f64,
            None => f64::NAN,
        };
        return Ok(in_seconds(run.total(time, progress)? / divisor, own_unit));
    }
    let totals =
        experiment
            .values
            .series(Measure::inclusive(time), &[ContextId::ROOT], progress)?;
    let threads = run.ranks_in_role(RankRole::is_thread);
    let longest = threads
        .iter()
        .map(|thread| totals[thread.index()])
        .fold(f64::NAN, f64::max);
    Ok(in_seconds(longest, own_unit))
}
