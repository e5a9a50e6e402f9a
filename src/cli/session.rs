//! What a subcommand works with: the engine, standard output, and a progress bar on a terminal.

use std::io;
use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use crate::analysis::table::Runs;
use crate::bytes::{Access, Reads};
use crate::engine::export::sink::{Sink, printable};
use crate::engine::study::ResolvedStudy;
use crate::engine::{Engine, Query};
use crate::error::Result;
use crate::model::LateWarnings;
use crate::progress::Progress;
use crate::protocol::Study;

/// Quicker commands show no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

pub struct Session {
    pub engine: Engine,
    pub progress: Progress,
    bar: ProgressBar,
    is_silent: bool,
    /// Of each opened run, with what names it. They are printed when the command has read all that it needs.
    late_warnings: Mutex<Vec<(String, LateWarnings)>>,
}

impl Session {
    pub fn new(access: Access) -> Self {
        let (progress, bar) = (Progress::default(), ProgressBar::hidden());
        if io::stderr().is_terminal() {
            let (progress, bar) = (progress.clone(), bar.clone());
            // Without the thread there is merely no bar.
            drop(std::thread::Builder::new().spawn(move || animate(&bar, &progress)));
        }
        let engine = Engine::new(access).with_reads(&Reads::default());
        // The process ends with the session, which frees a large run faster than dropping it does.
        std::mem::forget(engine.clone());
        Self {
            engine,
            progress,
            bar,
            is_silent: false,
            late_warnings: Mutex::default(),
        }
    }

    /// A session that discards what it prints, and frees its runs when it ends.
    pub fn silent(access: Access) -> Self {
        Self {
            engine: Engine::new(access),
            progress: Progress::default(),
            bar: ProgressBar::hidden(),
            is_silent: true,
            late_warnings: Mutex::default(),
        }
    }

    pub fn get<Q: Query>(&self, query: &Q) -> Result<Arc<Q::Answer>> {
        self.engine.get(query, &self.progress)
    }

    /// Opens the runs and prints their warnings.
    pub fn open(&self, study: &Study) -> Result<Arc<Runs>> {
        let runs = self.get(&ResolvedStudy(study.clone()))?;
        let mut late_warnings = Vec::new();
        for run in &runs.runs {
            let prefix = if runs.runs.len() > 1 {
                format!("{}: ", run.label)
            } else {
                String::new()
            };
            run.experiment
                .warnings
                .iter()
                .for_each(|warning| self.warn(&format!("{prefix}{warning}")));
            late_warnings.push((prefix, run.whole.origin.late_warnings.clone()));
        }
        *self.late_warnings.lock() = late_warnings;
        Ok(runs)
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
                reads: self.engine.reads(),
            },
            fill,
        )
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for (prefix, warnings) in self.late_warnings.lock().iter() {
            warnings
                .so_far()
                .iter()
                .for_each(|warning| self.warn(&format!("{prefix}{warning}")));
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
        bar.set_message(progress.stage());
        bar.set_position((fraction.unwrap_or(0.0) * STEPS as f32) as u64);
        bar.tick();
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// Takes the bar away before the first byte appears beside it, and lets out no number from a file that has changed.
struct Output<'a> {
    stdout: io::StdoutLock<'static>,
    bar: &'a ProgressBar,
    reads: Reads,
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.reads.verify().map_err(io::Error::other)?;
        if !self.bar.is_finished() && self.stdout.is_terminal() {
            self.bar.finish_and_clear();
        }
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}
