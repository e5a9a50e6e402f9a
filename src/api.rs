//! The published view of an experiment. It wraps the model, so that the model stays free to change.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::analysis::run::Run;
use crate::analysis::view::{self, View, ViewKind, ViewRow};
use crate::bytes::Access;
use crate::error::{Error, Result};
use crate::model::{self, ContextId, Measure, Scope, Tree};
use crate::progress::Progress;
use crate::query::study::Opened;
use crate::query::{Engine, Source};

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
    /// Local files are mapped into memory, so one that shrinks while it is open can end the process. With
    /// `RANKSCOPE_READ=positioned` in the environment, that is an error instead.
    ///
    /// # Errors
    ///
    /// If the path holds no experiment, or one that cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let engine = Engine::new(Access::from_environment()?);
        let opened = engine.get(&Opened(Source::new(path.as_ref())), &Progress::default())?;
        let top_down = view::build(opened.tree.clone(), ViewKind::TopDown);
        Ok(Self { run: Run::plain((*opened).clone()), top_down, _engine: engine })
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

    /// Every metric, with or without values. The main one comes first.
    pub fn metrics(&self) -> impl Iterator<Item = Metric<'_>> {
        self.run.whole.metrics.iter().map(Metric)
    }

    /// A label for each measured thread or GPU stream. There is none where the run has only summaries.
    pub fn ranks(&self) -> impl Iterator<Item = String> {
        self.run.whole.ranks.ids().map(|rank| self.run.whole.ranks.label(rank))
    }

    /// The whole program.
    pub fn root(&self) -> Context<'_> {
        Context { experiment: self, id: ContextId::ROOT }
    }

    /// Every row of the calling-context tree in pre-order, beginning with the root.
    pub fn contexts(&self) -> impl Iterator<Item = Context<'_>> {
        self.run.whole.tree.ids().map(|id| Context { experiment: self, id })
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
        Some(self.tree().symbols().file(self.tree().site(self.id).file)).filter(|file| !file.is_empty())
    }

    /// The line; for a function, its first.
    pub fn line(self) -> Option<u32> {
        Some(self.tree().site(self.id).line).filter(|&line| line > 0)
    }

    /// The line of the call, in the caller.
    pub fn call_line(self) -> Option<u32> {
        Some(self.tree().site(self.id).call_line).filter(|&line| line > 0)
    }

    /// The row above; the root has none.
    pub fn parent(self) -> Option<Self> {
        self.tree().parent(self.id).map(|id| Self { id, ..self })
    }

    /// The rows directly below.
    pub fn children(self) -> impl Iterator<Item = Context<'a>> {
        self.tree().children(self.id).map(move |id| Self { id, ..self })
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
        let unknown = || Error::new(format!("there is no metric {metric}")).advise("`Experiment::metrics` lists them.");
        let metric = self.experiment.run.whole.metric_named(metric).ok_or_else(unknown)?;
        Ok(Measure { metric, scope })
    }

    fn value(self, metric: &str, scope: Scope) -> Result<Option<f64>> {
        let values =
            self.experiment.run.context_values(self.measure(metric, scope)?, &[self.id], &Progress::default())?;
        Ok(known(values[0]))
    }

    fn series(self, metric: &str, scope: Scope) -> Result<Vec<Option<f64>>> {
        let Experiment { run, top_down, .. } = self.experiment;
        let series = run.series(&**top_down, ViewRow(self.id.0), self.measure(metric, scope)?, &Progress::default())?;
        Ok(series.into_iter().map(known).collect())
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
        out.debug_struct("Metric").field("name", &self.name()).field("unit", &self.unit()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Context<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Context").field("id", &self.id()).field("name", &self.name()).finish_non_exhaustive()
    }
}

fn known(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
