//! The trace of an opened run. It reads on as recorded, and keeps what was found out about its communication.

use std::any::Any;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Weak};

use super::build::build;
use super::delays::Delays;
use super::graph::Graph;
use super::kept_work::KeptWork;
use super::path::CriticalPath;
use super::schedule::Schedule;
use crate::analysis::{clocks, waits};
use crate::cache::{Cache, Memo};
use crate::error::{Error, Result};
use crate::model::communication::{Communication, Waits};
use crate::model::{Experiment, Step, Ticks, Trace, TraceRowId, Tree, Values, describe_trace_as};
use crate::progress::Progress;

pub struct AnalysedTrace {
    pub(super) recorded: Arc<dyn Trace>,
    tree: Arc<Tree>,
    repairs_clocks: bool,
    communication: Memo<Communication>,
    graph: Memo<Graph>,
    path: Memo<CriticalPath>,
    schedule: Memo<Schedule>,
    /// Of the whole run.
    delays: Memo<Delays>,
    work: Memo<KeptWork>,
}

impl AnalysedTrace {
    pub(super) fn new(
        recorded: Arc<dyn Trace>,
        tree: Arc<Tree>,
        repairs_clocks: bool,
        cache: &Weak<Cache>,
    ) -> Self {
        Self {
            recorded,
            tree,
            repairs_clocks,
            communication: Memo::new(cache),
            graph: Memo::new(cache),
            path: Memo::new(cache),
            schedule: Memo::new(cache),
            delays: Memo::new(cache),
            work: Memo::new(cache),
        }
    }

    /// `None` unless the run has a trace that records communication.
    pub fn of(experiment: &Experiment) -> Option<Arc<Self>> {
        let trace: Arc<dyn Any + Send + Sync> = experiment.trace.clone()?;
        trace.downcast().ok()
    }

    fn kept_communication(&self, progress: &Progress) -> Result<Arc<Communication>> {
        self.communication.get(progress, || {
            let read = self.recorded.read_communication(progress)?;
            let mut communication =
                read.ok_or_else(|| Error::new("this trace records no communication"))?;
            if self.repairs_clocks {
                clocks::repair(&mut communication, &*self.recorded, &self.tree, progress)?;
            }
            Ok(communication)
        })
    }

    pub fn graph(&self, progress: &Progress) -> Result<Arc<Graph>> {
        self.graph.get(progress, || {
            let communication = self.kept_communication(progress)?;
            let mut graph = build(&self.recorded, &self.tree, &communication, progress)?;
            // The caveats need no list of the waits.
            let mut waits = Waits::default();
            if !self.repairs_clocks {
                waits.violations = clocks::count_violations(&communication, &self.tree);
            }
            graph.caveats = waits::late_caveats(self, &communication, &waits);
            Ok(graph)
        })
    }

    pub fn critical_path(&self, progress: &Progress) -> Result<Arc<CriticalPath>> {
        self.path
            .get(progress, || Ok(CriticalPath::find(&*self.graph(progress)?)))
    }

    pub fn schedule(&self, progress: &Progress) -> Result<Arc<Schedule>> {
        self.schedule
            .get(progress, || Schedule::of(&*self.graph(progress)?, progress))
    }

    /// The costs of the waiting in the range. Those of the whole run are kept.
    pub fn delays(&self, range: &Range<Ticks>, progress: &Progress) -> Result<Arc<Delays>> {
        let find = || Delays::find(&*self.graph(progress)?, range, progress);
        if *range == (Ticks::MIN..Ticks::MAX) {
            self.delays.get(progress, find)
        } else {
            find().map(Arc::new)
        }
    }

    /// Reads all work into memory, which takes as long as a few predictions. It does nothing for a trace that is too
    /// large for that, or whose causes nobody has asked about.
    pub fn keep_work(&self, progress: &Progress) -> Result<()> {
        if let Some(graph) = self.graph.peek()
            && KeptWork::has_room_for(self)?
        {
            self.work
                .get(progress, || KeptWork::read(&graph, progress))?;
        }
        Ok(())
    }

    pub fn kept_work(&self) -> Option<Arc<KeptWork>> {
        self.work.peek()
    }
}

impl Trace for AnalysedTrace {
    describe_trace_as!(recorded);

    fn span(&self) -> Range<Ticks> {
        self.recorded.span()
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        self.recorded.estimate_steps(row, range)
    }

    fn steps(
        &self,
        row: TraceRowId,
        from: Ticks,
        visit: &mut dyn FnMut(Step) -> ControlFlow<()>,
    ) -> Result<()> {
        self.recorded.steps(row, from, visit)
    }

    fn read_communication(&self, progress: &Progress) -> Result<Option<Communication>> {
        self.recorded.read_communication(progress)
    }

    fn communication(&self, progress: &Progress) -> Result<Option<Arc<Communication>>> {
        self.kept_communication(progress).map(Some)
    }

    fn values_in(
        &self,
        range: Range<Ticks>,
        progress: &Progress,
    ) -> Result<Option<Arc<dyn Values>>> {
        self.recorded.values_in(range, progress)
    }
}
