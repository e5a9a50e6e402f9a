//! From a study to its table, in steps that are each kept:
//!
//! ```text
//! Opened → FilteredRunOf (time range, region, filters) → ResolvedStudy (ranks, metrics, formulas) → TableOf
//!                                       ↘ ViewOf, Paired ↗
//! ```

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::labels::labels;
use crate::analysis::compare::Comparison;
use crate::analysis::filter::{ContextMap, Filter};
use crate::analysis::metrics::SharedMetrics;
use crate::analysis::metrics::formulas::add_formulas;
use crate::analysis::names::ShortNames;
use crate::analysis::run::{Counting, Run};
use crate::analysis::studies::per_call;
use crate::analysis::table::function_name::find_function;
use crate::analysis::table::{OneRun, Rows, Runs, Scaling, Table};
use crate::analysis::view::{FlatLevel, View, ViewKind};
use crate::analysis::{causes, filter, gpu, region, time_range, view};
use crate::bytes::RunFiles;
use crate::bytes::glance::Glance;
use crate::engine::cached_values::with_cached_values;
use crate::engine::folders::group;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::formats;
use crate::formats::Request;
use crate::model::{ContextId, Experiment, ParameterValue, Scope};
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;
use crate::protocol::study::{Axis, ScalingChoice, TimeRange};
use crate::protocol::{Source, Study};
use crate::threads;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opened(pub Source);

impl Opened {
    pub fn get(source: &Source, engine: &Engine, progress: &Progress) -> Result<Arc<Experiment>> {
        engine.get(&Self(source.clone()), progress)
    }

    /// A log can hold thousands of measurements, and is not parsed again for each.
    fn already_read(&self, engine: &Engine) -> Option<Experiment> {
        let position = self.0.run?;
        let first = engine.peek(&Self(Source {
            run: None,
            ..self.0.clone()
        }))?;
        if position >= first.origin.runs.len() {
            return None;
        }
        let mut experiment = first.origin.measurements.clone()?.experiment(position);
        experiment.origin.files = first.origin.files.clone();
        Some(experiment)
    }
}

impl Query for Opened {
    type Answer = Experiment;

    const KEEP: Keep = Keep::WhileOpen;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Experiment> {
        let Source { path, run, .. } = &self.0;
        let _entered = Glance::at(path).enter();
        if let Some(mean) = group::open(&self.0, Self::get, engine, progress)? {
            return Ok(with_cached_values(mean));
        }
        if let Some(experiment) = self.already_read(engine) {
            return Ok(with_cached_values(experiment));
        }
        progress.begin("Opening", 0);
        let files = RunFiles::new(engine.access);
        let opening = engine.previews.begin(&self.0);
        let experiment = formats::open(&Request {
            path,
            run: *run,
            files: &files,
            cache: Arc::downgrade(&engine.cache),
            preview: Some(&opening.slot),
            progress,
        })?;
        engine.reads().add(&files);
        let experiment = gpu::with_idle_metric(causes::with_trace_metrics(experiment));
        Ok(with_cached_values(experiment))
    }
}

/// An opened run on the clocks that a study wants.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clocked {
    pub source: Source,
    pub raw_clocks: bool,
}

impl Clocked {
    pub fn get(&self, engine: &Engine, progress: &Progress) -> Result<Arc<Experiment>> {
        if self.raw_clocks {
            OnRawClocks::get(&self.source, engine, progress)
        } else {
            engine.get(&Opened(self.source.clone()), progress)
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct OnRawClocks(Source);

impl OnRawClocks {
    fn get(source: &Source, engine: &Engine, progress: &Progress) -> Result<Arc<Experiment>> {
        engine.get(&Self(source.clone()), progress)
    }
}

impl Query for OnRawClocks {
    type Answer = Experiment;

    /// What was read of its communication goes with it.
    const KEEP: Keep = Keep::WhileCurrent;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Experiment> {
        let opened = engine.get(&Opened(self.0.clone()), progress)?;
        match group::open(&self.0, Self::get, engine, progress)? {
            Some(mean) => Ok(with_cached_values(mean)),
            None => Ok(causes::with_raw_clocks(&opened)),
        }
    }

    fn weight(experiment: &Experiment) -> usize {
        experiment.clone_bytes()
    }
}

/// A run with the tree that its views show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FilteredRunOf {
    run: Clocked,
    time: Option<TimeRange>,
    per_call: Option<String>,
    region: Option<String>,
    filters: Vec<Filter>,
}

pub struct FilteredRun {
    pub experiment: Experiment,
    pub whole: Arc<Experiment>,
    pub filtered: Option<Arc<ContextMap>>,
    pub region: Option<Arc<[ContextId]>>,
}

impl FilteredRunOf {
    pub fn runs_of(study: &Study) -> Vec<Self> {
        let filtered_run = |source: &Source| Self {
            run: Clocked {
                source: source.clone(),
                raw_clocks: study.raw_clocks,
            },
            time: study.time,
            per_call: study.per_call.clone(),
            region: study.region.clone(),
            filters: study.filters.clone(),
        };
        study.runs.iter().map(filtered_run).collect()
    }
}

impl Query for FilteredRunOf {
    type Answer = FilteredRun;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<FilteredRun> {
        if !self.filters.is_empty() {
            let unfiltered = engine.get(
                &Self {
                    filters: Vec::new(),
                    ..self.clone()
                },
                progress,
            )?;
            let (experiment, map) = filter::apply(&unfiltered.experiment, &self.filters, progress)?;
            return Ok(FilteredRun {
                experiment,
                whole: unfiltered.whole.clone(),
                filtered: Some(map),
                region: unfiltered.region.clone(),
            });
        }
        if let Some(name) = &self.region {
            let everything = engine.get(
                &Self {
                    region: None,
                    ..self.clone()
                },
                progress,
            )?;
            let tops = outermost_contexts(&self.run.source, name, engine, progress)?;
            return Ok(FilteredRun {
                experiment: region::restrict(&everything.experiment, tops.clone()),
                whole: everything.whole.clone(),
                filtered: None,
                region: Some(tops),
            });
        }
        if let Some(function) = &self.per_call {
            let undivided = Self {
                per_call: None,
                ..self.clone()
            };
            let undivided = engine.get(&undivided, progress)?;
            return Ok(FilteredRun {
                experiment: per_call::divide(&undivided.experiment, function, progress)
                    .map_err(|error| error.about(&self.run.source.path))?,
                whole: undivided.whole.clone(),
                filtered: None,
                region: None,
            });
        }
        let whole = self.run.get(engine, progress)?;
        let Some(TimeRange { from, to }) = self.time else {
            return Ok(FilteredRun {
                experiment: (*whole).clone(),
                whole,
                filtered: None,
                region: None,
            });
        };
        let part = time_range::cut(&whole, from..to, progress)
            .map_err(|error| error.about(&self.run.source.path))?;
        Ok(FilteredRun {
            experiment: with_cached_values(gpu::with_idle_in(part, from..to)),
            whole,
            filtered: None,
            region: None,
        })
    }

    fn weight(
        FilteredRun {
            experiment, whole, ..
        }: &FilteredRun,
    ) -> usize {
        let mut bytes = experiment.clone_bytes();
        if !Arc::ptr_eq(&experiment.tree, &whole.tree) {
            bytes += experiment.tree.heap_bytes();
        }
        if !Arc::ptr_eq(&experiment.ranks, &whole.ranks) {
            bytes += experiment.ranks.heap_bytes();
        }
        if !Arc::ptr_eq(&experiment.values, &whole.values) {
            bytes += experiment.values.heap_bytes();
        }
        bytes
    }
}

/// Of the function that the user means by `name`. Ascending.
fn outermost_contexts(
    source: &Source,
    name: &str,
    engine: &Engine,
    progress: &Progress,
) -> Result<Arc<[ContextId]>> {
    let plain = Study {
        runs: vec![source.clone()],
        ..Study::default()
    };
    let table = engine.get(&TableOf(plain, ViewKind::Flat(FlatLevel::Name)), progress)?;
    let row = find_function(&table, name).map_err(|error| error.about(&source.path))?;
    let mut contexts = Vec::new();
    if let Some(own) = table.rows.side(row, 0) {
        table.views[0].contexts(own, Scope::Inclusive, &mut contexts);
    }
    contexts.order();
    Ok(contexts.into())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ViewOf(pub FilteredRunOf, pub ViewKind);

impl Query for ViewOf {
    type Answer = Arc<dyn View>;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Arc<dyn View>> {
        let view = view::build(
            engine.get(&self.0, progress)?.experiment.tree.clone(),
            self.1,
        );
        view.prepare(progress)?;
        Ok(view)
    }

    fn growth(view: &Arc<dyn View>) -> usize {
        view.heap_bytes()
    }
}

/// It depends on the trees alone, so choosing ranks or metrics does not pair them again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Paired(pub Vec<FilteredRunOf>);

impl Query for Paired {
    type Answer = Comparison;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Comparison> {
        let trees = self
            .0
            .iter()
            .map(|run| Ok(engine.get(run, progress)?.experiment.tree.clone()));
        Comparison::new(&trees.collect::<Result<Vec<_>>>()?, progress)
    }

    fn weight(comparison: &Comparison) -> usize {
        comparison.heap_bytes()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResolvedStudy(pub Study);

impl Query for ResolvedStudy {
    type Answer = Runs;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Runs> {
        let study = &self.0;
        let filtered_runs = filtered_runs(engine, study, progress)?;
        let mut experiments: Vec<Experiment> = filtered_runs
            .iter()
            .map(|filtered_run| filtered_run.experiment.clone())
            .collect();
        let mut metrics =
            SharedMetrics::pair(&experiments.iter().collect::<Vec<_>>(), &study.metric_pairs)?;
        add_formulas(&study.formulas, &mut metrics, &mut experiments)?;

        experiments[0]
            .warnings
            .extend(unmatched_filters(&study.filters, &filtered_runs));

        let names = Arc::new(ShortNames::new(
            filtered_runs
                .iter()
                .map(|filtered_run| filtered_run.whole.tree.clone()),
        ));
        let most_ranks = experiments
            .iter()
            .map(|run| run.ranks.len())
            .max()
            .unwrap_or(0);
        let origins: Vec<_> = filtered_runs.iter().map(|run| &run.whole.origin).collect();
        let labels = labels(&study.runs, &origins);
        let mut runs = Vec::new();
        for (((source, filtered_run), experiment), label) in study
            .runs
            .iter()
            .zip(&filtered_runs)
            .zip(experiments)
            .zip(labels)
        {
            let run = Run {
                id: source.id(),
                label,
                chosen: study
                    .ranks
                    .apply(&experiment.ranks, most_ranks)
                    .map_err(|error| error.about(&source.path))?,
                experiment,
                whole: filtered_run.whole.clone(),
                filtered: filtered_run.filtered.clone(),
                region: filtered_run.region.clone(),
                names: names.clone(),
                // Whoever lists ranks one by one means each of them.
                counting: match study.counting {
                    Counting::Working if study.ranks.positions.is_some() => Counting::All,
                    counting => counting,
                },
                // Loss accounts for the number of workers itself.
                per_process: study.per_process && study.scaling.is_none(),
            };
            if run.per_process && run.processes().is_none() {
                return Err(Error::in_file(
                    &source.path,
                    "values per process need the number of processes, which this run does not record",
                ));
            }
            runs.push(run);
        }
        let scaling = study
            .scaling
            .as_ref()
            .map(|choice| scaling(choice, &study.runs, &runs, progress))
            .transpose()?;
        Ok(Runs {
            runs,
            metrics,
            scaling,
        })
    }

    fn weight(runs: &Runs) -> usize {
        runs.heap_bytes()
    }

    /// The runs share their names.
    fn growth(runs: &Runs) -> usize {
        runs.runs.first().map_or(0, |run| run.names.heap_bytes())
    }
}

/// A warning for each pattern that matches no row of any run, which is most often a slip in typing.
fn unmatched_filters(filters: &[Filter], filtered_runs: &[Arc<FilteredRun>]) -> Vec<String> {
    let maps: Vec<&ContextMap> = filtered_runs
        .iter()
        .filter_map(|filtered_run| filtered_run.filtered.as_deref())
        .collect();
    let place = if filtered_runs.len() > 1 {
        " of any run"
    } else {
        ""
    };
    let mut warnings = Vec::new();
    for (position, filter) in filters.iter().enumerate() {
        if !maps.iter().any(|map| map.has_matched[position]) {
            let pattern = &filter.pattern;
            warnings.push(format!(
                "The filter {pattern} matches no row{place}. A pattern must match a whole name."
            ));
        }
    }
    warnings
}

fn filtered_runs(
    engine: &Engine,
    study: &Study,
    progress: &Progress,
) -> Result<Vec<Arc<FilteredRun>>> {
    let quiet = progress.quiet();
    match &FilteredRunOf::runs_of(study)[..] {
        [] => Err(Error::new("no run is open")),
        [only] => Ok(vec![engine.get(only, progress)?]),
        several => {
            let get =
                |(position, run)| engine.get(run, if position == 0 { progress } else { &quiet });
            let get_all = || parallel::map(several.iter().enumerate(), get);
            let are_calls_slow = || engine.access.has_slow_calls(&study.runs[0].path);
            // Collected twice, so that the first run's error wins whichever comes sooner.
            threads::with_calls_in_flight(are_calls_slow, get_all)
                .into_iter()
                .collect()
        }
    }
}

fn places(axis: &Axis, sources: &[Source]) -> Result<(String, Vec<ParameterValue>)> {
    let by_id: FxHashMap<_, _> = axis.values.iter().cloned().collect();
    let place = |source: &Source| {
        by_id.get(&source.id()).cloned().ok_or_else(|| {
            Error::in_file(&source.path, format!("its {} is not known", axis.key))
                .advise("End the scaling study first, or open it again with this run.")
        })
    };
    let values = sources.iter().map(place).collect::<Result<_>>()?;
    Ok((axis.key.clone(), values))
}

fn scaling(
    choice: &ScalingChoice,
    sources: &[Source],
    runs: &[Run],
    progress: &Progress,
) -> Result<Scaling> {
    let mut scaling = Scaling {
        kind: choice.kind,
        workers: Vec::new(),
        chosen_workers: Vec::new(),
        axis: choice
            .axis
            .as_ref()
            .map(|axis| places(axis, sources))
            .transpose()?,
    };
    for (source, run) in sources.iter().zip(runs) {
        let count = match choice.workers.iter().find(|(id, _)| *id == run.id) {
            Some(&(_, corrected)) => Some(corrected),
            None => Run {
                chosen: None,
                ..run.clone()
            }
            .workers(progress)?,
        };
        let Some(workers @ 1..) = count else {
            let error = Error::in_file(&source.path, "the number of workers is not known");
            return Err(error.advise("Give the count for each run."));
        };
        let chosen_workers = match &run.chosen {
            Some(chosen) if chosen.len() < run.experiment.ranks.len() => {
                match run.workers(progress)? {
                    Some(threads @ 1..) => threads,
                    _ => chosen.len(), // They are GPU streams.
                }
            }
            _ => workers,
        };
        scaling.workers.push(workers);
        scaling.chosen_workers.push(chosen_workers);
    }
    Ok(scaling)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableOf(pub Study, pub ViewKind);

impl Query for TableOf {
    type Answer = Table;

    const HOLDS_INPUTS: bool = true;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Table> {
        let Self(study, kind) = self;
        let runs = engine.get(&ResolvedStudy(study.clone()), progress)?;
        let view_of = |run| Ok(Arc::clone(&*engine.get(&ViewOf(run, *kind), progress)?));
        let views: Vec<Arc<dyn View>> = FilteredRunOf::runs_of(study)
            .into_iter()
            .map(view_of)
            .collect::<Result<_>>()?;
        let rows: Arc<dyn Rows> = match &views[..] {
            [only] => Arc::new(OneRun(only.clone())),
            several => engine
                .get(&Paired(FilteredRunOf::runs_of(study)), progress)?
                .rows(*kind, several),
        };
        Ok(Table::new(runs, *kind, views, rows))
    }

    fn growth(table: &Table) -> usize {
        table.heap_bytes()
    }
}
