//! What a subcommand works with: the backend, standard output, and a progress bar on a terminal.
//!
//! The runs may be on another host, so a command learns of them only by asking:
//!
//! ```text
//! let summary = session.open(&study)?;
//! let metric = arguments.study.first_metric(&summary)?.metric.name.clone();
//! let findings = session.ask(FunctionFindings { study, metric })?;
//! session.print(|out| write(&findings, out))
//! ```

use std::io;
use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use crate::bytes::Access;
use crate::bytes::sink::{Sink, printable};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::scaling::PointsOf;
use crate::protocol::summary::{Summary, SummaryOf, WarningsOf};
use crate::protocol::{Backend, InBlocks, Question, Study};

/// Quicker commands show no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

pub struct Session {
    pub backend: Arc<dyn Backend>,
    pub progress: Progress,
    bar: ProgressBar,
    is_silent: bool,
    opened: Mutex<Option<OpenedStudy>>,
}

/// Reading values can find more flaws in the runs. They are printed when the command ends.
struct OpenedStudy {
    study: Study,
    summary: Arc<Summary>,
    /// For each run, the warnings that opening has printed.
    told: Arc<Vec<Vec<String>>>,
}

impl Session {
    pub fn new(access: Access) -> Self {
        let engine = Engine::new(access);
        // The process ends with the session, which frees a large run faster than dropping it does.
        std::mem::forget(engine.clone());
        Self::over(Arc::new(engine))
    }

    pub fn over(backend: Arc<dyn Backend>) -> Self {
        let progress = Progress::default();
        let bar = ProgressBar::hidden();
        if io::stderr().is_terminal() {
            let progress = progress.clone();
            let bar = bar.clone();
            // Without the thread there is merely no bar.
            drop(std::thread::Builder::new().spawn(move || animate(&bar, &progress)));
        }
        Self {
            backend,
            progress,
            bar,
            is_silent: false,
            opened: Mutex::default(),
        }
    }

    /// A session that discards what it prints, and frees its runs when it ends.
    pub fn silent(access: Access) -> Self {
        Self {
            backend: Arc::new(Engine::new(access)),
            progress: Progress::default(),
            bar: ProgressBar::hidden(),
            is_silent: true,
            opened: Mutex::default(),
        }
    }

    pub fn ask<Q: Question>(&self, question: Q) -> Result<Arc<Q::Answer>> {
        self.backend.ask(question, &self.progress)
    }

    /// Gives each block of a long answer to `visit`. The next one is on its way meanwhile.
    pub fn ask_blocks<Q: InBlocks>(
        &self,
        mut request: Q,
        mut visit: impl FnMut(&Q::Answer) -> Result<()>,
    ) -> Result<()> {
        let mut block = self.ask(request.clone())?;
        while let Some(next_request) = request.after(&block) {
            request = next_request.clone();
            let mut next_block = Err(Error::cancelled());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next_block = self.ask(next_request));
                visit(&block)
            })?;
            block = next_block?;
        }
        visit(&block)
    }

    /// The scaling study with a source for each point of its axis. It warns of the runs that are left out.
    pub fn points(&self, study: Study) -> Result<Study> {
        let points = self.ask(PointsOf(study))?;
        for warning in &points.warnings {
            self.warn(warning);
        }
        Ok(points.study.clone())
    }

    /// Opens the runs, prints their warnings, and says which was taken where a path holds several.
    pub fn open(&self, study: &Study) -> Result<Arc<Summary>> {
        let summary = self.open_without_naming(study)?;
        for (source, run) in study.runs.iter().zip(&summary.runs) {
            let held = &run.origin.runs;
            let is_chosen = source.run.is_some() || source.group.is_some();
            if held.len() > 1
                && !is_chosen
                && !self.is_silent
                && let Some(taken) = held.get(run.origin.run)
            {
                let note = format!(
                    "{} holds {} runs, and this is run {} ({taken}). Choose with --run N, or --run mean; `info` lists them.",
                    run.label,
                    held.len(),
                    run.origin.run
                );
                self.bar.suspend(|| tell("note", &note));
            }
        }
        Ok(summary)
    }

    /// For a command that lists the runs at a path itself.
    pub fn open_without_naming(&self, study: &Study) -> Result<Arc<Summary>> {
        let summary = self.ask(SummaryOf(study.clone()))?;
        let warnings = self.ask(WarningsOf(study.clone()))?;
        for (run, warnings) in warnings.iter().enumerate() {
            for warning in warnings {
                self.warn_of_run(&summary, run, warning);
            }
        }
        *self.opened.lock() = Some(OpenedStudy {
            study: study.clone(),
            summary: summary.clone(),
            told: warnings,
        });
        Ok(summary)
    }

    fn warn_of_run(&self, summary: &Summary, run: usize, warning: &str) {
        if summary.runs.len() > 1 {
            self.warn(&format!("{}: {warning}", summary.runs[run].label));
        } else {
            self.warn(warning);
        }
    }

    fn warn_of_late_flaws(&self, opened: &OpenedStudy) {
        // Where the runs can no longer be reached, the command has already failed for that reason.
        let Ok(warnings) = self.ask(WarningsOf(opened.study.clone())) else {
            return;
        };
        for (run, (all, told)) in warnings.iter().zip(opened.told.iter()).enumerate() {
            for warning in all.iter().filter(|warning| !told.contains(warning)) {
                self.warn_of_run(&opened.summary, run, warning);
            }
        }
    }

    pub fn warn(&self, warning: &str) {
        if !self.is_silent {
            self.bar.suspend(|| tell("warning", warning));
        }
    }

    /// Lends standard output to `fill`.
    pub fn print<T>(&self, fill: impl FnOnce(&mut Sink<'_>) -> Result<T>) -> Result<T> {
        if self.is_silent {
            return Sink::over(&mut io::sink(), fill);
        }
        Sink::over(
            &mut Output {
                stdout: io::stdout().lock(),
                bar: &self.bar,
            },
            fill,
        )
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(opened) = self.opened.get_mut().take()
            && !self.is_silent
        {
            self.warn_of_late_flaws(&opened);
        }
        self.bar.finish_and_clear();
    }
}

/// Says something on standard error, which may well be closed.
pub fn tell(kind: &str, message: &str) {
    let lines: Vec<_> = message.split('\n').map(printable).collect();
    drop(writeln!(io::stderr(), "{kind}: {}", lines.join("\n")));
}

fn animate(bar: &ProgressBar, progress: &Progress) {
    const STEPS: u64 = 1000;
    std::thread::sleep(BAR_DELAY);
    bar.set_length(STEPS);
    while !bar.is_finished() {
        let fraction = progress.fraction();
        let template = if fraction.is_some() {
            "{msg} [{bar:30}] {percent} %"
        } else {
            "{msg} {spinner}"
        };
        bar.set_style(
            ProgressStyle::with_template(template)
                .expect("the template is valid")
                .progress_chars("=> "),
        );
        if bar.is_hidden() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_message(printable(&progress.stage()).into_owned());
        bar.set_position((fraction.unwrap_or(0.0) * STEPS as f32) as u64);
        bar.tick();
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Takes the bar away before the first byte appears beside it.
struct Output<'a> {
    stdout: io::StdoutLock<'static>,
    bar: &'a ProgressBar,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.bar.is_finished() && self.stdout.is_terminal() {
            self.bar.finish_and_clear();
        }
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}
