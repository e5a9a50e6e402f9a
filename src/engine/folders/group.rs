//! Opens a source that stands for the repetitions of one configuration.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::survey::{Open, Survey};
use super::walk::is_folder_of_runs;
use crate::analysis::studies::choice::RunChoice;
use crate::analysis::studies::groups::{check_one_group, grouping_keys};
use crate::analysis::studies::mean::{MeanBuilder, READ_AT_ONCE, Repetition};
use crate::bytes::{Access, Reads, RunFiles};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::formats;
use crate::model::Experiment;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::Source;
use crate::protocol::study::Members;
use crate::threads;

/// Repetitions that stay open, in the whole process. The others are opened again for each read.
const MOST_KEPT: usize = 256;
const MOST_TINY_KEPT: usize = 2048;
/// A run is tiny if it could hold no more values than this.
const TINY: usize = 8192;
/// Of one group's repetitions, only those stay open whose trees fit into this together.
const MOST_KEPT_BYTES: usize = 256 << 20;

static KEPT: AtomicUsize = AtomicUsize::new(0);

/// `None` for a source that is one run as it stands.
pub fn open(
    source: &Source,
    open: Open,
    engine: &Engine,
    progress: &Progress,
) -> Result<Option<Experiment>> {
    let _archive = formats::unpack(&source.path, progress)?;
    let everything = RunChoice::default();
    let choice = match source.group.as_deref() {
        Some(Members::Listed(members)) => {
            let members: Vec<Source> = members
                .iter()
                .map(|member| Source {
                    reading: source.reading,
                    ..member.clone()
                })
                .collect();
            return mean(&members, open, engine, progress).map(Some);
        }
        Some(Members::Chosen(choice)) => choice,
        None if source.run.is_none()
            && is_folder_of_runs(&source.path)
            && !formats::recognises(&source.path) =>
        {
            &everything
        }
        None => return Ok(None),
    };
    let is_one_run = !is_folder_of_runs(&source.path) && !formats::holds_timers(&source.path);
    if is_one_run && choice.is_everything() {
        return Ok(None);
    }
    let survey = Survey {
        roots: std::slice::from_ref(source),
        conditions: &choice.conditions,
        open,
        read: &|_, _, _| Ok(()),
        keeps_named_runs: true,
        engine,
    };
    let found = survey.run(progress)?;
    let runs: Vec<_> = found.runs.iter().map(|(run, ())| &run.parameters).collect();
    grouping_keys(&runs, &choice.group_by)
        .and_then(|keys| check_one_group(&runs, &keys, None))
        .map_err(|error| error.about(&source.path))?;
    let mut parameters = runs[0].clone();
    for run in &runs {
        parameters.keep_common(run);
    }
    let members: Vec<Source> = found.runs.into_iter().map(|(run, ())| run.source).collect();
    let mut experiment = mean(&members, open, engine, progress)?;
    experiment.origin.parameters = parameters;
    // What is left out may be the very run that would have failed a gate.
    let losses = &mut experiment.origin.losses;
    losses.of_sums.extend(found.left_out.iter().cloned());
    experiment.warnings.extend(found.left_out);
    Ok(Some(experiment))
}

fn mean(
    members: &[Source],
    open: Open,
    engine: &Engine,
    progress: &Progress,
) -> Result<Experiment> {
    let quiet = progress.quiet();
    // A log's documents share one reading of it.
    for member in members.iter().filter(|member| member.run.is_some()) {
        let whole = Source {
            run: None,
            ..member.clone()
        };
        if members.len() > 1 {
            open(&whole, engine, &quiet)?;
        }
    }
    let first_source = members
        .first()
        .ok_or_else(|| Error::new("a group has no runs"))?;
    let first = open(first_source, engine, progress)?;
    if members.len() == 1 {
        return Ok((*first).clone());
    }

    progress.begin("Reading repetitions", members.len() as u64);
    let open_member = |member: &Source| {
        progress.advance(1)?;
        if member.run.is_some() || member == first_source {
            return open(member, engine, &quiet);
        }
        open(member, &Engine::new(engine.access), &quiet)
    };
    let mut builder = MeanBuilder::new(&first);
    let has_slow_calls = engine.access.has_slow_calls(&first_source.path);
    let mut kept_bytes = 0;
    for batch in members.chunks(READ_AT_ONCE) {
        // Within a log, a document is made quickly, and waiting for the engine in parallel gains nothing.
        let opened: Vec<_> = if batch.iter().any(|member| member.run.is_some()) {
            batch.iter().map(open_member).collect()
        } else {
            threads::with_calls_in_flight(|| has_slow_calls, || parallel::map(batch, open_member))
        };
        for (source, experiment) in batch.iter().zip(opened) {
            let experiment = experiment?;
            kept_bytes += experiment.tree.heap_bytes();
            let is_in_memory = experiment.origin.measurements.is_some();
            let ticket = Ticket::take(&experiment);
            let stays_open = is_in_memory || ticket.is_granted && kept_bytes <= MOST_KEPT_BYTES;
            let member = Member {
                source: source.clone(),
                files: experiment.origin.files.clone(),
                context_count: experiment.tree.count(),
                kept: stays_open.then(|| experiment.clone()),
                _ticket: (stays_open && !is_in_memory).then_some(ticket),
                access: engine.access,
                open,
            };
            let name = source.path.file_name().unwrap_or_default();
            builder.add(&name.to_string_lossy(), &experiment, Arc::new(member));
        }
    }
    Ok(builder.finish())
}

/// Counts among `KEPT` for as long as it lives.
struct Ticket {
    is_granted: bool,
}

impl Ticket {
    fn take(run: &Experiment) -> Self {
        let per_metric = run.tree.count().saturating_mul(run.ranks.len().max(1));
        let is_tiny = run.trace.is_none() && per_metric.saturating_mul(run.metrics.len()) <= TINY;
        let most = if is_tiny { MOST_TINY_KEPT } else { MOST_KEPT };
        Self {
            is_granted: KEPT.fetch_add(1, Relaxed) < most,
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        KEPT.fetch_sub(1, Relaxed);
    }
}

struct Member {
    source: Source,
    /// As they were when the group was opened.
    files: RunFiles,
    context_count: usize,
    kept: Option<Arc<Experiment>>,
    _ticket: Option<Ticket>,
    access: Access,
    open: Open,
}

impl Member {
    fn reopen(&self, progress: &Progress) -> Result<Arc<Experiment>> {
        let experiment = (self.open)(&self.source, &Engine::new(self.access), progress)?;
        if let Some(file) = self.files.changed_file() {
            return Err(Error::changed_on_disk(&file));
        }
        if experiment.tree.count() != self.context_count {
            return Err(Error::changed_on_disk(&self.source.path));
        }
        Ok(experiment)
    }
}

impl Repetition for Member {
    fn read(
        &self,
        progress: &Progress,
        numbers: &dyn Fn(&Experiment) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        progress.check()?;
        let experiment = match &self.kept {
            Some(kept) => kept.clone(),
            None => self.reopen(progress)?,
        };
        Reads::of(&experiment.origin.files).verified(|| numbers(&experiment))
    }
}
