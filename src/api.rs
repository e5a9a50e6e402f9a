//! The published view of an experiment. It wraps the model, so that the model stays free to change.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::analysis::causes::with_raw_clocks;
use crate::analysis::run::Run;
use crate::analysis::view;
use crate::analysis::view::{View, ViewKind, ViewRow};
use crate::bytes::{Access, Reads};
use crate::engine::Engine;
use crate::engine::study::Opened;
use crate::error::{Error, Result};
use crate::model;
use crate::model::{ContextId, Measure, Scope, Tree};
use crate::progress::Progress;
use crate::protocol::Source;
use crate::threads;

/// One run of a program, in any format that rankscope reads. Values stay in the files until asked for.
///
/// ```no_run
/// let run = rankscope::Experiment::open("hpctoolkit-app-database")?;
/// let time = run.metrics().next().expect("a metric").name();
/// for context in run.root().children() {
///     println!("{}: {:?}", context.name(), context.inclusive(time)?);
///     println!("by rank: {:?}", context.inclusive_by_rank(time)?);
/// }
/// # Ok::<(), rankscope::Error>(())
/// ```
pub struct Experiment {
    run: Run,
    top_down: Arc<dyn View>,
    /// Keeps the columns that were read, so that a walk over all contexts reads each once.
    _engine: Engine,
}

impl Experiment {
    /// Opens an experiment's folder or one of its main files. Nothing is ever written there. Where the path holds
    /// several runs, it takes the one that `rankscope info` marks.
    ///
    /// If a file changes while the run is open, a value is either that of the run as it was opened, or an error that
    /// [is_changed_on_disk](Error::is_changed_on_disk). Local files are mapped into memory, and on Unix the first map
    /// installs a handler for `SIGBUS`, which passes on any signal that is not about these maps. With
    /// `RANKSCOPE_READ=positioned` in the environment, nothing is mapped.
    ///
    /// # Errors
    ///
    /// If the path holds no experiment, or one that cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path.as_ref(), Access::from_environment()?)
    }

    fn open_with(path: &Path, access: Access) -> Result<Self> {
        threads::start_workers(None, 0);
        let engine = Engine::new(access);
        let opened = engine.get(&Opened(Source::new(path)), &Progress::default())?;
        let top_down = view::build(opened.tree.clone(), ViewKind::TopDown);
        Ok(Self {
            run: Run::plain((*opened).clone()),
            top_down,
            _engine: engine,
        })
    }

    /// The same run with its trace's clocks as they were recorded. Otherwise they are repaired for the metrics of waits
    /// and their causes, wherever an event precedes its cause.
    pub fn with_raw_clocks(self) -> Self {
        Self {
            run: Run::plain(with_raw_clocks(&self.run.whole)),
            ..self
        }
    }

    /// `hpctoolkit-xml`, `hpctoolkit-sparse`, `cubex`, `otf2` or `kamping`. Later releases may add more.
    pub fn format(&self) -> &str {
        self.run.whole.origin.format
    }

    /// What is missing or damaged but did not stop the run from opening. Some damage shows only when values are read,
    /// so ask again after reading. The texts are for people, and may change.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.run.whole.all_warnings()
    }

    /// A file of the run that is no longer on disk as it was read, even if values can still be had, as after a rename.
    /// Where the run has more than a few hundred files, each call looks at the main ones and another part of the rest.
    pub fn changed_file(&self) -> Option<PathBuf> {
        self.run.whole.origin.files.changed_file()
    }

    /// Every metric, with or without values. The main one comes first.
    pub fn metrics(&self) -> impl Iterator<Item = Metric<'_>> {
        self.run.whole.metrics.iter().map(Metric)
    }

    /// A label for each measured thread or GPU stream. There is none where the run has only summaries.
    pub fn ranks(&self) -> impl Iterator<Item = String> {
        self.run
            .whole
            .ranks
            .ids()
            .map(|rank| self.run.whole.ranks.label(rank))
    }

    /// The whole program.
    pub fn root(&self) -> Context<'_> {
        Context {
            experiment: self,
            id: ContextId::ROOT,
        }
    }

    /// Every row of the calling-context tree in pre-order, beginning with the root.
    pub fn contexts(&self) -> impl Iterator<Item = Context<'_>> {
        self.run.whole.tree.ids().map(|id| Context {
            experiment: self,
            id,
        })
    }
}

/// Something that was measured, or that the file computes from measurements.
#[derive(Clone, Copy)]
pub struct Metric<'a>(&'a model::Metric);

impl<'a> Metric<'a> {
    /// Unique within the experiment.
    pub fn name(self) -> &'a str {
        &self.0.name
    }

    /// As the file spells it; empty where it has none.
    pub fn unit(self) -> &'a str {
        &self.0.unit
    }
}

/// A row of the calling-context tree.
///
/// Its values are in the metric's own [unit](Metric::unit), and `None` where they are unknown. Asking for one fails if
/// no metric has exactly that [name](Metric::name), or if the file cannot be read.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    experiment: &'a Experiment,
    id: ContextId,
}

impl<'a> Context<'a> {
    /// The id that the file gives it, if any.
    pub fn id(self) -> Option<u64> {
        self.tree().stored_id(self.id).map(|id| id.0.into())
    }

    /// A function's name as stored, or a label such as `loop at cg.f90: 88`.
    pub fn name(self) -> Cow<'a, str> {
        self.tree().name(self.id)
    }

    /// `root`, `entry`, `function`, `inlined`, `instruction`, `loop` or `line`. Later releases may add more.
    pub fn kind(self) -> &'static str {
        self.tree().kind(self.id).name()
    }

    /// The source file, as recorded.
    pub fn file(self) -> Option<&'a str> {
        let tree = self.tree();
        let file = tree.symbols().file(tree.site(self.id).file);
        if file.is_empty() { None } else { Some(file) }
    }

    /// The line; for a function, its first.
    pub fn line(self) -> Option<u32> {
        known_line(self.tree().site(self.id).line)
    }

    /// The line of the call, in the caller.
    pub fn call_line(self) -> Option<u32> {
        known_line(self.tree().site(self.id).call_line)
    }

    /// The row above; the root has none.
    pub fn parent(self) -> Option<Self> {
        self.tree().parent(self.id).map(|id| Self { id, ..self })
    }

    /// The rows directly below.
    pub fn children(self) -> impl Iterator<Item = Context<'a>> {
        self.tree()
            .children(self.id)
            .map(move |id| Self { id, ..self })
    }

    /// The cost of this context and all below it, over all ranks.
    pub fn inclusive(self, metric: &str) -> Result<Option<f64>> {
        self.value(metric, Scope::Inclusive)
    }

    /// The cost of this context without what it calls, and for a loop without its inner loops, over all ranks.
    pub fn exclusive(self, metric: &str) -> Result<Option<f64>> {
        self.value(metric, Scope::Exclusive)
    }

    /// The inclusive cost on each rank, in the order of [`Experiment::ranks`].
    pub fn inclusive_by_rank(self, metric: &str) -> Result<Vec<Option<f64>>> {
        self.series(metric, Scope::Inclusive)
    }

    /// The exclusive cost on each rank, in the order of [`Experiment::ranks`].
    pub fn exclusive_by_rank(self, metric: &str) -> Result<Vec<Option<f64>>> {
        self.series(metric, Scope::Exclusive)
    }

    fn tree(self) -> &'a Tree {
        &self.experiment.run.whole.tree
    }

    fn measure(self, metric: &str, scope: Scope) -> Result<Measure> {
        let unknown = || {
            Error::new(format!("there is no metric {metric}"))
                .advise("`Experiment::metrics` lists them.")
        };
        let metric = self
            .experiment
            .run
            .whole
            .metric_named(metric)
            .ok_or_else(unknown)?;
        Ok(Measure { metric, scope })
    }

    fn value(self, metric: &str, scope: Scope) -> Result<Option<f64>> {
        let run = &self.experiment.run;
        let measure = self.measure(metric, scope)?;
        let read = || run.context_values(measure, &[self.id], &Progress::default());
        let values = Reads::of(&run.whole.origin.files).verified(read)?;
        Ok(known_value(values[0]))
    }

    fn series(self, metric: &str, scope: Scope) -> Result<Vec<Option<f64>>> {
        let Experiment { run, top_down, .. } = self.experiment;
        let measure = self.measure(metric, scope)?;
        let read = || {
            run.series(
                &**top_down,
                ViewRow(self.id.0),
                measure,
                &Progress::default(),
            )
        };
        let series = Reads::of(&run.whole.origin.files).verified(read)?;
        Ok(series.into_iter().map(known_value).collect())
    }
}

impl fmt::Debug for Experiment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Experiment")
            .field("format", &self.format())
            .field("title", &self.run.label)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Metric<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Metric")
            .field("name", &self.name())
            .field("unit", &self.unit())
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Context")
            .field("id", &self.id())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

/// The model counts lines from 1, and has 0 for an unknown one.
fn known_line(line: u32) -> Option<u32> {
    if line == 0 { None } else { Some(line) }
}

/// The model has NaN for an unknown value.
fn known_value(value: f64) -> Option<f64> {
    if value.is_finite() { Some(value) } else { None }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};
    use std::time::SystemTime;

    use super::*;
    use crate::support::specimens::{Family, Specimens};

    const FAMILIES: [Family; 6] = [
        Family::Sparse,
        Family::Xml,
        Family::FileDb2,
        Family::Cube,
        Family::Kamping,
        Family::Otf2,
    ];

    #[derive(Clone, Copy, Debug)]
    enum Change {
        Overwrite,
        Swap,
        Shrink,
        Remove,
    }

    impl Change {
        fn apply(self, file: &Path) {
            // Zeros are what a reader is most likely to accept.
            let zeros = vec![0; fs::read(file).unwrap().len()];
            match self {
                Self::Overwrite => fs::write(file, zeros).unwrap(),
                Self::Swap => {
                    fs::write(file.with_extension("new"), zeros).unwrap();
                    fs::rename(file.with_extension("new"), file).unwrap();
                }
                Self::Shrink => fs::write(file, "").unwrap(),
                Self::Remove => fs::remove_file(file).unwrap(),
            }
        }
    }

    fn answers(run: &Experiment) -> Vec<Result<Vec<Option<f64>>>> {
        let mut answers = Vec::new();
        for metric in run.metrics() {
            for context in run.contexts() {
                answers.push(context.inclusive(metric.name()).map(|value| vec![value]));
                answers.push(context.exclusive_by_rank(metric.name()));
            }
        }
        answers
    }

    /// How many answers were refused.
    fn check_change(family: Family, access: Access, change: Change) -> usize {
        let scratch = tempfile::tempdir().unwrap();
        let specimens = Specimens::write(family, scratch.path()).unwrap();
        let folder = scratch.path().join("0");
        let files: Vec<_> = specimens
            .files
            .iter()
            .map(|file| folder.join(file))
            .filter(|file| file.exists())
            .collect();
        for file in &files {
            // Otherwise the change could fall into the same tick of the file system's clock.
            File::options()
                .write(true)
                .open(file)
                .unwrap()
                .set_modified(SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        let open = || Experiment::open_with(&folder.join(specimens.opened), access).unwrap();
        let expected = answers(&open());
        let run = open();
        assert_eq!(run.changed_file(), None);

        files.iter().for_each(|file| change.apply(file));
        let case = format!("{family:?} {access:?} {change:?}");
        assert!(run.changed_file().is_some(), "{case}");
        let mut refused = 0;
        // The second round shows that nothing wrong was kept.
        for _ in 0..2 {
            for (found, expected) in answers(&run).iter().zip(&expected) {
                match found {
                    Err(error) if error.is_changed_on_disk() => refused += 1,
                    _ => assert_eq!(found, expected, "{case}"),
                }
            }
        }
        refused
    }

    #[test]
    #[cfg(unix)]
    fn a_run_whose_files_change_gives_its_old_numbers_or_says_so() {
        for family in FAMILIES {
            for access in [Access::Map, Access::Read] {
                for change in [
                    Change::Overwrite,
                    Change::Swap,
                    Change::Shrink,
                    Change::Remove,
                ] {
                    let refused = check_change(family, access, change);
                    // A log is read whole when it is opened, and so is a small report that is not mapped.
                    match (family, change) {
                        (Family::Kamping, _) => assert_eq!(refused, 0),
                        (Family::Cube, Change::Overwrite | Change::Shrink) => {
                            assert_eq!(refused > 0, access == Access::Map)
                        }
                        _ => {}
                    }
                }
            }
        }
    }
}
