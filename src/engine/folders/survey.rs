//! The runs at some paths, with their parameters.
//!
//! Each run is opened in an engine of its own, which is dropped at once, so that few are open however many there are.
//! A run that its name rules out is not opened, and one that its metadata rules out has no value read.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use rayon::prelude::*;

use super::walk::{self, Place};
use crate::analysis::run::Run;
use crate::analysis::studies::choice::Condition;
use crate::analysis::studies::groups::explain_empty_choice;
use crate::analysis::studies::mean::READ_AT_ONCE;
use crate::analysis::studies::names::parameters_in;
use crate::bytes::glance::{self, Glance};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::formats;
use crate::model::{
    DATE, Experiment, PROCESSES, ParameterValue, Parameters, WORKERS, natural_order,
};
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::Source;
use crate::protocol::runs::FoundRun;
use crate::threads;

/// The first second of the year 10000, from which on a date has no standard spelling.
const END_OF_DATES: u64 = 253_402_300_800;

/// Opens a run as a study would. It is passed in, since a study opens folders through this module.
pub type Open = fn(&Source, &Engine, &Progress) -> Result<Arc<Experiment>>;

/// Reads what is wanted of a chosen run, while it is open in that engine.
pub type Read<'a, T> = dyn Fn(&Source, &Engine, &Progress) -> Result<T> + Sync + 'a;

pub struct Survey<'a, T> {
    pub roots: &'a [Source],
    pub conditions: &'a [Condition],
    pub open: Open,
    pub read: &'a Read<'a, T>,
    /// Runs that are named one by one are opened in `engine`, for a caller that goes on to study them all.
    pub keeps_named_runs: bool,
    pub engine: &'a Engine,
}

pub struct Surveyed<T> {
    /// In the order of the roots, and below each in the natural order of paths. Never empty.
    pub runs: Vec<(FoundRun, T)>,
    /// A sentence for each run in a folder that could not be read, and is left out.
    pub left_out: Vec<String>,
}

/// What was read of a run, of any type, so that the survey is compiled once.
type Reading = Box<dyn Any + Send>;

/// What one path or folder held.
struct Held {
    runs: Vec<(FoundRun, Reading)>,
    errors: Vec<Error>,
    /// For each document of KaMPIng's timer, chosen or not, its file.
    timers: Vec<PathBuf>,
    has_lone_counters: bool,
}

impl Held {
    fn new() -> Self {
        Self {
            runs: Vec::new(),
            errors: Vec::new(),
            timers: Vec::new(),
            has_lone_counters: false,
        }
    }

    fn failed(error: Error) -> Self {
        Self {
            errors: vec![error],
            ..Self::new()
        }
    }

    fn append(&mut self, mut other: Self) {
        self.runs.append(&mut other.runs);
        self.errors.append(&mut other.errors);
        self.timers.append(&mut other.timers);
        self.has_lone_counters |= other.has_lone_counters;
    }
}

/// A survey under way.
struct Pass<'a> {
    survey: &'a Survey<'a, Reading>,
    /// Only the names below this folder give parameters.
    base: PathBuf,
    progress: &'a Progress,
}

impl<T: Send + 'static> Survey<'_, T> {
    pub fn run(&self, progress: &Progress) -> Result<Surveyed<T>> {
        let read = |source: &Source, engine: &Engine, progress: &Progress| -> Result<Reading> {
            Ok(Box::new((self.read)(source, engine, progress)?))
        };
        let survey = Survey {
            roots: self.roots,
            conditions: self.conditions,
            open: self.open,
            read: &read,
            keeps_named_runs: self.keeps_named_runs,
            engine: self.engine,
        };
        let Surveyed { runs, left_out } = survey.read_all(progress)?;
        let typed = |(run, reading): (FoundRun, Reading)| {
            (run, *reading.downcast().expect("it is what `read` gave"))
        };
        Ok(Surveyed {
            runs: runs.into_iter().map(typed).collect(),
            left_out,
        })
    }
}

impl Survey<'_, Reading> {
    fn read_all(&self, progress: &Progress) -> Result<Surveyed<Reading>> {
        let unpack = |root: &Source| formats::unpack(&root.path, progress);
        let _archives: Vec<_> = self.roots.iter().map(unpack).collect::<Result<_>>()?;
        progress.begin("Looking for runs", 0);
        let places = self.with_calls_in_flight(|| self.places(progress))?;
        let path_count = places.iter().map(|(_, place)| match place {
            Place::Files { files, .. } => files.len() as u64,
            _ => 1,
        });
        progress.begin("Reading runs", path_count.sum());
        let pass = Pass {
            survey: self,
            base: naming_base(self.roots),
            progress,
        };
        let mut all = Held::new();
        let read_all = || in_lanes(&places, |(root, place)| pass.place(*root, place));
        // A lone run is opened from this thread, which can wait for others that are opening it too.
        let held_by_place = if let [(_, Place::Run(_))] = places[..] {
            read_all()
        } else {
            self.with_calls_in_flight(read_all)
        };
        for held in held_by_place {
            all.append(held?);
        }
        progress.check()?;
        if all.runs.is_empty() {
            return Err(self.explain_emptiness(all.errors, progress));
        }
        all.runs.order_by(|(a, _), (b, _)| {
            let by_path = || natural_order(&a.path.to_string_lossy(), &b.path.to_string_lossy());
            a.root.cmp(&b.root).then_with(by_path)
        });
        let left_out = all.errors.iter().map(|error| {
            let path = error.path().unwrap_or(Path::new("")).display();
            format!("{path} is left out: {}.", error.cause())
        });
        Ok(Surveyed {
            runs: all.runs,
            left_out: left_out.collect(),
        })
    }

    fn with_calls_in_flight<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        let is_slow = |root: &Source| self.engine.access.has_slow_calls(&root.path);
        threads::with_calls_in_flight(|| self.roots.first().is_some_and(is_slow), work)
    }

    /// Each with the position of its root.
    fn places(&self, progress: &Progress) -> Result<Vec<(usize, Place)>> {
        let of_root = |root: &Source| {
            let _entered = Glance::at(&root.path).enter();
            if root.run.is_none() && walk::is_folder_of_runs(&root.path) {
                walk::places(&root.path, progress)
            } else {
                Ok(vec![Place::Run(root.path.clone())])
            }
        };
        let mut places = Vec::new();
        for (position, found) in in_lanes(self.roots, of_root).into_iter().enumerate() {
            places.extend(found?.into_iter().map(|place| (position, place)));
        }
        Ok(places)
    }

    fn explain_emptiness(&self, errors: Vec<Error>, progress: &Progress) -> Error {
        let Some(first) = self.roots.first() else {
            return Error::new("no run is open");
        };
        if let Some(error) = errors.into_iter().next() {
            return error;
        }
        if self.conditions.is_empty() {
            return formats::explain_unrecognised(&first.path);
        }
        let everything = Survey {
            roots: self.roots,
            conditions: &[],
            open: self.open,
            read: &|_, _, _| Ok(()),
            keeps_named_runs: false,
            engine: self.engine,
        };
        match everything.run(progress) {
            Ok(all) => {
                let runs: Vec<_> = all.runs.iter().map(|(run, ())| &run.parameters).collect();
                explain_empty_choice(self.conditions, &runs)
            }
            Err(error) => error,
        }
    }
}

impl Pass<'_> {
    fn place(&self, root: usize, place: &Place) -> Result<Held> {
        match place {
            // A run that the user named must not go missing quietly.
            Place::Run(path) if *path == self.survey.roots[root].path => {
                self.progress.advance(1)?;
                self.path(root, path, &[])
            }
            Place::Run(path) => {
                self.progress.advance(1)?;
                Ok(self.path_or_error(root, path, &[]))
            }
            Place::Files { folder, files } => self.files(root, folder, files),
            Place::Unreadable(error) => Ok(Held::failed(error.clone())),
        }
    }

    fn files(&self, root: usize, folder: &Path, files: &[PathBuf]) -> Result<Held> {
        let of_file = |file: &PathBuf| {
            let _entered = Glance::at(file).enter();
            if self.progress.advance(1).is_err() || !formats::recognises(file) {
                return Held::new();
            }
            self.path_or_error(root, file, &[])
        };
        let mut all = Held::new();
        for held in in_lanes(files, of_file) {
            all.append(held);
        }
        self.progress.check()?;
        if all.timers.is_empty() && !all.has_lone_counters {
            return Ok(all);
        }
        if all.has_lone_counters {
            // KaMPIng's counters belong to the timers in other files, which only the folder's reader pairs.
            all.runs.retain(|(run, _)| !all.timers.contains(&run.path));
            let paired = self.path_or_error(root, folder, &all.timers);
            all.runs.extend(paired.runs);
            all.errors.extend(paired.errors);
        }
        // A job that ended early leaves such a file where its timers should be.
        let is_empty_json = |file: &&PathBuf| {
            file.extension().is_some_and(|own| own == "json")
                && formats::on_disk(file)
                    .metadata()
                    .is_ok_and(|found| found.len() == 0)
        };
        let empty = files.iter().filter(is_empty_json);
        all.errors
            .extend(empty.map(|file| Error::in_file(file, "the file is empty")));
        Ok(all)
    }

    fn path_or_error(&self, root: usize, path: &Path, timers: &[PathBuf]) -> Held {
        self.path(root, path, timers)
            .unwrap_or_else(|error| Held::failed(error.about(path)))
    }

    /// The runs that open at one path. For a folder of timers, `timers` has each one's file.
    fn path(&self, root: usize, path: &Path, timers: &[PathBuf]) -> Result<Held> {
        let _entered = Glance::at(path).enter();
        let survey = self.survey;
        let given = &survey.roots[root];
        let is_named = given.path == path;
        let mut held = Held::new();
        // Timers are opened whatever their name says, since their folder's counters pair with them by position.
        if self.is_ruled_out(&self.named_parameters(path)) && !formats::holds_timers(path) {
            return Ok(held);
        }
        let engine = if is_named && survey.keeps_named_runs {
            survey.engine.clone()
        } else {
            Engine::new(survey.engine.access)
        };
        let quiet = self.progress.quiet();
        let whole = Source {
            path: path.to_owned(),
            group: None,
            ..given.clone()
        };
        let first = (survey.open)(&whole, &engine, &quiet)?;
        let has_documents = first.origin.measurements.is_some();
        if has_documents
            && !is_named
            && glance::is_file(path)
            && first.metric_named("time").is_none()
        {
            held.has_lone_counters = true;
            return Ok(held);
        }
        let mut sources = vec![whole.clone()];
        if has_documents && whole.run.is_none() && first.origin.runs.len() > 1 {
            let of_document = |run| Source {
                run: Some(run),
                ..whole.clone()
            };
            sources = (0..first.origin.runs.len()).map(of_document).collect();
        }
        let is_only_one = sources.len() == 1;
        for (position, source) in sources.into_iter().enumerate() {
            let file = timers.get(position).map_or(path, PathBuf::as_path);
            if has_documents {
                held.timers.push(file.to_owned());
            }
            let experiment = (survey.open)(&source, &engine, &quiet)?;
            let Some(parameters) = self.chosen_parameters(file, &experiment, &quiet)? else {
                continue;
            };
            let read = (survey.read)(&source, &engine, &quiet)?;
            let run = FoundRun {
                path: if is_only_one { path } else { file }.to_owned(),
                source,
                root,
                parameters,
            };
            held.runs.push((run, read));
        }
        Ok(held)
    }

    fn named_parameters(&self, path: &Path) -> Parameters {
        let whole = absolute(path);
        let below = whole.strip_prefix(&self.base).unwrap_or(&whole);
        parameters_in(below.iter().filter_map(|name| name.to_str()))
    }

    /// The sizes are counted, whatever a name or a setting says of them.
    fn is_ruled_out(&self, known: &Parameters) -> bool {
        let mut conditions = self.survey.conditions.iter();
        conditions.any(|condition| {
            ![PROCESSES, WORKERS].contains(&&*condition.key) && condition.rules_out(known)
        })
    }

    /// `None` unless the run meets the conditions.
    fn chosen_parameters(
        &self,
        path: &Path,
        experiment: &Experiment,
        progress: &Progress,
    ) -> Result<Option<Parameters>> {
        let mut parameters = joined(&experiment.origin.parameters, &self.named_parameters(path));
        if self.is_ruled_out(&parameters) {
            return Ok(None);
        }
        let run = Run::plain(experiment.clone());
        for (key, count) in [
            (PROCESSES, run.processes()),
            (WORKERS, run.workers(progress)?),
        ] {
            if let Some(count) = count {
                parameters.insert(key, ParameterValue::Number(count as f64), false);
            }
        }
        let mut conditions = self.survey.conditions.iter();
        let is_chosen = conditions.all(|condition| condition.is_met_by(&parameters));
        Ok(is_chosen.then_some(parameters))
    }
}

/// A name overrules the metadata, whose value then stays under another key.
fn joined(recorded: &Parameters, named: &Parameters) -> Parameters {
    let mut all = recorded.clone();
    for (key, own) in named.iter() {
        if let Some(other) = recorded.get(key)
            && other.value != own.value
        {
            let key = format!("{key}.recorded");
            all.insert(&key, other.value.clone(), other.is_incidental);
        }
        all.insert(key, own.value.clone(), own.is_incidental);
    }
    if let Some(Ok(seconds @ ..END_OF_DATES)) = recorded.date.map(u64::try_from)
        && all.get(DATE).is_none()
    {
        let moment = UNIX_EPOCH + Duration::from_secs(seconds);
        all.set_incidental(DATE, &humantime::format_rfc3339_seconds(moment).to_string());
    }
    all
}

/// The folder above the one in which the roots part. A file's own folder is always below it.
fn naming_base(roots: &[Source]) -> PathBuf {
    let above = |root: &Source| {
        let mut path = absolute(&root.path);
        if path.is_file() {
            path.pop();
        }
        path.pop();
        path
    };
    roots
        .iter()
        .map(above)
        .reduce(|shared, own| common_ancestor(&shared, &own))
        .unwrap_or_default()
}

pub fn common_ancestor(one: &Path, other: &Path) -> PathBuf {
    let pairs = one.components().zip(other.components());
    pairs.take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// In parallel, but only a few at a time, however many cores there are.
fn in_lanes<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Send + Sync) -> Vec<T> {
    let lane_length = items.len().div_ceil(READ_AT_ONCE).max(1);
    items
        .par_iter()
        .with_min_len(lane_length)
        .map(work)
        .collect()
}
