//! Queries for a caller that must not wait. It asks anew in every frame, and what it stops asking is cancelled.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::local::AnyAnswer;
use crate::error::{Error, Result, catching_panics};
use crate::progress::Progress;
use crate::protocol::{Backend, Question, Source};
use crate::threads;

/// A replaced job is not cancelled at once, so that its successor can join the work that they share.
const HANDOVER: Duration = Duration::from_millis(30);

/// Work for a thread of its own: one request, or several with some work of the caller's between them.
pub trait Task: Clone + PartialEq + Send + 'static {
    type Output: Send + Sync + 'static;

    /// Whether it stays pending when the link to its host drops, so that a pane keeps what it showed. Work that the
    /// user has ordered fails instead.
    const OUTWAITS_LOST_LINK: bool = false;

    /// Nobody waits for it, so it does not count as `Jobs::activity`.
    const IS_BACKGROUND: bool = false;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Self::Output>>;

    /// The output, if it takes no work.
    fn peek(&self, _backend: &dyn Backend) -> Option<Arc<Self::Output>> {
        None
    }
}

impl<Q: Question> Task for Q {
    type Output = Q::Answer;

    const OUTWAITS_LOST_LINK: bool = true;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Q::Answer>> {
        backend.ask(self.clone(), progress)
    }

    fn peek(&self, backend: &dyn Backend) -> Option<Arc<Q::Answer>> {
        Q::answer_in(backend.peek(self.clone().into_request())?)
    }
}

pub enum Asked<A: ?Sized> {
    /// `last` is the slot's answer to an earlier query, to show meanwhile.
    Pending {
        progress: Progress,
        last: Option<Arc<A>>,
    },
    Ready(Arc<A>),
    Failed(Error),
}

impl<A> Asked<A> {
    pub fn ready(self) -> Option<Arc<A>> {
        if let Self::Ready(answer) = self {
            Some(answer)
        } else {
            None
        }
    }

    /// The answer, or while it is pending the one before.
    pub fn latest(&self) -> Option<Arc<A>> {
        match self {
            Self::Pending { last, .. } => last.clone(),
            Self::Ready(answer) => Some(answer.clone()),
            Self::Failed(_) => None,
        }
    }
}

/// A task of any type. Jobs work on these, so that they are compiled once and not for each type.
trait AnyTask: Any + Send {
    fn boxed(&self) -> Box<dyn AnyTask>;
    fn equals(&self, other: &dyn Any) -> bool;
    fn is_background(&self) -> bool;
    fn outwaits_lost_link(&self) -> bool;
    fn answer(&self, backend: &dyn Backend, progress: &Progress) -> Result<AnyAnswer>;
    fn answer_at_hand(&self, backend: &dyn Backend) -> Option<AnyAnswer>;
}

impl<Q: Task> AnyTask for Q {
    fn boxed(&self) -> Box<dyn AnyTask> {
        Box::new(self.clone())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn is_background(&self) -> bool {
        Q::IS_BACKGROUND
    }

    fn outwaits_lost_link(&self) -> bool {
        Q::OUTWAITS_LOST_LINK
    }

    fn answer(&self, backend: &dyn Backend, progress: &Progress) -> Result<AnyAnswer> {
        Ok(self.run(backend, progress)?)
    }

    fn answer_at_hand(&self, backend: &dyn Backend) -> Option<AnyAnswer> {
        Some(self.peek(backend)?)
    }
}

struct Job {
    progress: Progress,
    started: Instant,
    outcome: OnceLock<Result<AnyAnswer>>,
}

impl Job {
    fn is_running(&self) -> bool {
        self.outcome.get().is_none()
    }

    fn answer(&self) -> Option<AnyAnswer> {
        self.outcome.get()?.clone().ok()
    }
}

struct Slot {
    query: Box<dyn AnyTask>,
    job: Arc<Job>,
    /// Replaced jobs, oldest first, and when. While queries change in every frame, they give the `last` answers.
    replaced: Vec<(Arc<Job>, Instant)>,
    last: Option<AnyAnswer>,
    was_asked: bool,
}

impl Slot {
    fn collect_replaced(&mut self) {
        if let Some(newest) = self
            .replaced
            .iter()
            .rposition(|(job, _)| job.answer().is_some())
        {
            self.last = self.replaced[newest].0.answer();
            self.replaced
                .drain(..=newest)
                .for_each(|(job, _)| job.progress.cancel());
        }
        let has_successor = !self.job.is_running();
        self.replaced.retain(|(job, since)| {
            if has_successor || since.elapsed() > HANDOVER {
                job.progress.cancel();
            }
            job.is_running() && !has_successor
        });
    }

    fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.replaced
            .iter()
            .map(|(job, _)| &**job)
            .chain([&*self.job])
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.jobs().for_each(|job| job.progress.cancel());
    }
}

pub struct Jobs {
    backend: Arc<dyn Backend>,
    slots: Mutex<FxHashMap<(TypeId, u64), Slot>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Jobs {
    /// `wake` is called, from any thread, when an answer has arrived.
    pub fn new(backend: Arc<dyn Backend>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            backend,
            slots: Mutex::default(),
            wake: Arc::new(wake),
        }
    }

    /// For a view on another machine. The one before releases its runs.
    pub fn switch_backend(&mut self, backend: Arc<dyn Backend>) {
        if !Arc::ptr_eq(&self.backend, &backend) {
            std::mem::replace(&mut self.backend, backend).close_all_but(&[]);
        }
    }

    /// `slot` tells apart the askers of one type of query. A new query in a slot replaces the one before.
    pub fn ask<Q: Task>(&self, slot: impl Hash, query: Q) -> Asked<Q::Output> {
        let typed = |answer: AnyAnswer| answer.downcast().expect("a slot holds one type of query");
        match self.ask_any((TypeId::of::<Q>(), FxBuildHasher.hash_one(slot)), &query) {
            Asked::Pending { progress, last } => Asked::Pending {
                progress,
                last: last.map(typed),
            },
            Asked::Ready(answer) => Asked::Ready(typed(answer)),
            Asked::Failed(error) => Asked::Failed(error),
        }
    }

    fn ask_any(&self, slot: (TypeId, u64), query: &dyn AnyTask) -> Asked<dyn Any + Send + Sync> {
        let mut slots = self.slots.lock();
        let slot = slots.entry(slot).or_insert_with(|| Slot {
            job: self.start(query.boxed()),
            query: query.boxed(),
            replaced: Vec::new(),
            last: None,
            was_asked: true,
        });
        if !slot.query.equals(query) {
            let replaced = std::mem::replace(&mut slot.job, self.start(query.boxed()));
            slot.replaced.push((replaced, Instant::now()));
            slot.query = query.boxed();
        }
        slot.was_asked = true;
        slot.collect_replaced();

        match slot.job.outcome.get() {
            Some(Ok(answer)) => Asked::Ready(answer.clone()),
            Some(Err(error)) if !(query.outwaits_lost_link() && error.is_lost_link()) => {
                Asked::Failed(error.clone())
            }
            _ => Asked::Pending {
                progress: slot.job.progress.clone(),
                last: slot.last.clone(),
            },
        }
    }

    fn start(&self, query: Box<dyn AnyTask>) -> Arc<Job> {
        let job = Arc::new(Job {
            progress: Progress::default(),
            started: Instant::now(),
            outcome: OnceLock::new(),
        });
        if let Some(answer) = query.answer_at_hand(&*self.backend) {
            job.outcome.get_or_init(|| Ok(answer));
            return job;
        }
        let backend = self.backend.clone();
        let wake = self.wake.clone();
        let running = job.clone();
        threads::in_background("query", move || {
            let outcome = catching_panics(|| query.answer(&*backend, &running.progress));
            running.outcome.get_or_init(|| outcome);
            wake();
            super::memory::tidy_after(running.started.elapsed());
        });
        job
    }

    /// Cancels and forgets what was not asked since the last call.
    pub fn end_frame(&self) {
        self.slots
            .lock()
            .retain(|_, slot| std::mem::take(&mut slot.was_asked));
    }

    /// The progress of the job that has run longest, and for how long.
    pub fn activity(&self) -> Option<(Progress, Duration)> {
        let slots = self.slots.lock();
        let running = slots
            .values()
            .filter(|slot| !slot.query.is_background())
            .map(|slot| &slot.job)
            .filter(|job| job.is_running());
        running
            .min_by_key(|job| job.started)
            .map(|job| (job.progress.clone(), job.started.elapsed()))
    }

    /// Every pending query fails at once, with an error that `is_cancelled`, until it changes or `retry` is called.
    pub fn cancel(&self) {
        for job in self.slots.lock().values().flat_map(Slot::jobs) {
            job.progress.cancel();
            job.outcome.get_or_init(|| Err(Error::cancelled()));
        }
    }

    /// Cancels all work, and drops the answers that slots keep to show meanwhile.
    pub fn forget_answers(&self) {
        self.slots.lock().clear();
    }

    /// For work that goes on between frames.
    pub fn backend(&self) -> Arc<dyn Backend> {
        self.backend.clone()
    }

    /// Asks for a frame, from any thread.
    pub fn waker(&self) -> Arc<dyn Fn() + Send + Sync> {
        self.wake.clone()
    }

    /// Failed queries run again when they are next asked.
    pub fn retry(&self) {
        self.slots
            .lock()
            .retain(|_, slot| !matches!(slot.job.outcome.get(), Some(Err(_))));
    }

    /// Releases the files and the memory of every other run.
    pub fn close_all_but(&self, open: &[Source]) {
        self.backend.close_all_but(open);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::engine::Engine;

    #[derive(Clone, PartialEq, Eq, Hash)]
    enum Work {
        Answer(u32),
        Panic,
        PanicInWorker,
        Endless,
    }

    impl Task for Work {
        type Output = u32;

        fn run(&self, _: &dyn Backend, progress: &Progress) -> Result<Arc<u32>> {
            match self {
                Self::Answer(number) => Ok(Arc::new(*number)),
                Self::Panic => panic!("on purpose"),
                Self::PanicInWorker => {
                    rayon::join(|| Ok(Arc::new(0)), || -> u32 { panic!("on purpose") }).0
                }
                Self::Endless => loop {
                    progress.check()?;
                    std::thread::yield_now();
                },
            }
        }
    }

    fn jobs() -> (Jobs, mpsc::Receiver<()>) {
        let (wake, woken) = mpsc::channel();
        (
            Jobs::new(Arc::new(Engine::default()), move || {
                wake.send(()).unwrap_or(())
            }),
            woken,
        )
    }

    #[test]
    fn the_last_answer_stands_in_until_the_next_and_unasked_work_ends() {
        let (jobs, woken) = jobs();
        jobs.ask((), Work::Answer(7));
        woken.recv().unwrap();
        assert!(
            matches!(jobs.ask((), Work::Endless), Asked::Pending { last: Some(last), .. } if *last == 7)
        );
        jobs.end_frame();
        jobs.end_frame();
        woken.recv().unwrap();
        assert!(jobs.activity().is_none());
    }

    #[test]
    fn a_panic_becomes_an_error_in_its_slot_alone() {
        let (jobs, woken) = jobs();
        let answered = |pane: &str, task: Work| {
            jobs.ask(pane, task.clone());
            woken.recv().unwrap();
            jobs.ask(pane, task)
        };
        for (task, number) in [(Work::Panic, 1), (Work::PanicInWorker, 2)] {
            assert!(
                matches!(answered("plot", task), Asked::Failed(error) if error.cause().contains("on purpose"))
            );
            assert_eq!(
                answered("tree", Work::Answer(number)).ready().as_deref(),
                Some(&number)
            );
        }
        assert_eq!(
            answered("plot", Work::Answer(3)).ready().as_deref(),
            Some(&3)
        );
    }

    #[test]
    fn cancelled_work_does_not_start_again_unasked() {
        let (jobs, _) = jobs();
        jobs.ask((), Work::Endless);
        jobs.cancel();
        assert!(
            matches!(jobs.ask((), Work::Endless), Asked::Failed(error) if error.is_cancelled())
        );
        jobs.retry();
        assert!(matches!(jobs.ask((), Work::Endless), Asked::Pending { .. }));
    }
}
