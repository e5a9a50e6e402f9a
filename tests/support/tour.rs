//! Carries an experiment through every subcommand, for the mutation test and the fuzzers.
//!
//! Where the experiment is damaged, any answer and any error will do; a panic, a hang or a huge allocation will not.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rankscope::Result;
use rankscope::internal::{Access, InProcess, Progress};

/// How much an experiment holds. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Sums over all ranks.
    Profile,
    /// Values for each rank.
    Ranks,
    /// What each rank did when.
    Trace,
    /// Messages and collectives.
    Events,
}

/// Each command, with what it needs to give an answer.
/// `RUN` is the experiment under test, `WHOLE` an undamaged one, and `SVG` a scratch file.
pub const STOPS: &[(Detail, &str)] = &[
    (Detail::Profile, "info RUN"),
    (Detail::Profile, "info RUN --format json"),
    (Detail::Profile, "tree RUN --stats"),
    (Detail::Profile, "tree RUN --stats --format csv"),
    (
        Detail::Profile,
        "tree RUN --view bottom-up --depth 6 --stats --format json",
    ),
    (
        Detail::Profile,
        "tree RUN --view flat --by module --format json",
    ),
    (
        Detail::Ranks,
        "tree RUN --view flat --by loop --ranks 0 --per-process",
    ),
    (
        Detail::Profile,
        "tree RUN --hide-frame *o* --hide-callees MPI_* --stats --derive share=$0/@0",
    ),
    (
        Detail::Trace,
        "tree RUN --time 0.0000001.. --view flat --stats",
    ),
    (Detail::Ranks, "ranks RUN --format csv"),
    (Detail::Ranks, "ranks RUN --function main --exclusive"),
    (Detail::Profile, "diff WHOLE RUN --min-change 1e300"),
    (
        Detail::Profile,
        "diff RUN WHOLE --view bottom-up --format json",
    ),
    (Detail::Ranks, "scaling --weak WHOLE RUN"),
    (Detail::Profile, "gpu RUN"),
    (Detail::Profile, "gpu WHOLE RUN --format json"),
    (Detail::Events, "waits RUN"),
    (Detail::Events, "comms RUN"),
    (Detail::Events, "comms RUN --format json"),
    (Detail::Ranks, "plot ranks RUN -o SVG"),
    (Detail::Ranks, "plot histogram RUN RUN -o SVG"),
    (Detail::Ranks, "plot map RUN -o SVG"),
    (Detail::Profile, "plot flame RUN -o SVG"),
    (Detail::Trace, "plot timeline RUN -o SVG"),
    (
        Detail::Trace,
        "plot timeline RUN RUN --fold processes --order-by likeness --colour-by category -o SVG",
    ),
    (Detail::Events, "plot matrix RUN -o SVG"),
    (Detail::Profile, "plot changes WHOLE RUN -o SVG"),
];

/// Runs commands in this process, and discards what they print.
pub struct Tour {
    parser: clap::Command,
    run: PathBuf,
    whole: PathBuf,
    svg: PathBuf,
}

impl Tour {
    /// `whole` is compared with `run`. Figures are written into `scratch`.
    pub fn new(run: &Path, whole: &Path, scratch: &Path) -> Self {
        Self {
            parser: InProcess::parser(),
            run: run.to_owned(),
            whole: whole.to_owned(),
            svg: scratch.join("tour.svg"),
        }
    }

    /// Opens the run anew and, if that works, gives the outcome of each stop. Numbers past the last stop wrap around.
    pub fn take(
        &mut self,
        stops: impl IntoIterator<Item = usize>,
        access: Access,
    ) -> Result<Vec<Result<()>>> {
        let commands = InProcess::new(access, &Progress::default());
        commands.open(&self.run)?;
        let mut outcomes = Vec::new();
        for stop in stops {
            let (_, words) = STOPS[stop % STOPS.len()];
            outcomes.push(self.run_in(&commands, words.split(' ')));
        }
        Ok(outcomes)
    }

    /// Runs one command, whose words may be anything.
    pub fn command<'a>(&mut self, words: impl IntoIterator<Item = &'a str>) -> Result<()> {
        self.run_in(&InProcess::new(Access::Map, &Progress::default()), words)
    }

    /// Runs one command that `progress` can cancel. Dropping the second result frees its runs.
    pub fn cancellable(&mut self, words: &str, progress: &Progress) -> (Result<()>, InProcess) {
        let commands = InProcess::new(Access::Map, progress);
        (self.run_in(&commands, words.split(' ')), commands)
    }

    fn run_in<'a>(
        &mut self,
        commands: &InProcess,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let mut arguments = vec![OsString::from("rankscope")];
        arguments.extend(words.into_iter().map(|word| match word {
            "RUN" => self.run.clone().into(),
            "WHOLE" => self.whole.clone().into(),
            "SVG" => self.svg.clone().into(),
            _ => OsString::from(word),
        }));
        commands.run(&mut self.parser, arguments)
    }
}
