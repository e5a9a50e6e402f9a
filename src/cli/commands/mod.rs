//! A file or folder for each subcommand.

mod causes;
mod comms;
mod demo;
mod diff;
mod export;
mod gpu;
mod history;
mod info;
mod kinds;
mod machine;
mod manual;
pub mod plot;
mod ranks;
mod runs;
mod scaling;
pub mod serve;
mod source;
mod tree;
mod waits;
mod whatif;

use std::process::ExitCode;

use clap::parser::ValueSource;
use clap::{ArgMatches, Subcommand};

use super::options::row::names_row;
use super::session::Session;
use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Info(info::Arguments),
    Tree(tree::Arguments),
    Ranks(ranks::Arguments),
    Machine(machine::Arguments),
    Kinds(kinds::Arguments),
    Source(source::Arguments),
    Runs(runs::Arguments),
    Diff(diff::Arguments),
    Scaling(scaling::Arguments),
    History(history::Arguments),
    Waits(waits::Arguments),
    Causes(causes::Arguments),
    Whatif(whatif::Arguments),
    Comms(comms::Arguments),
    Gpu(gpu::Arguments),
    Plot(Box<plot::Arguments>),
    Export(export::Arguments),
    Demo(demo::Arguments),
    Serve(serve::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    /// Commands accept the shared options that change nothing in them, so that one set serves a whole script.
    fn ignored_options(&self) -> &'static [&'static str] {
        match self {
            Self::Info(_) => &["pair"],
            Self::Tree(_) => &["pair"],
            Self::Ranks(_) => &["pair", "per-process"],
            Self::Runs(_) | Self::History(_) | Self::Export(_) => &["pair", "all-ranks"],
            Self::Machine(_) => &["per-process"],
            Self::Kinds(_) => &[
                "hide",
                "hide-frame",
                "hide-callees",
                "literal",
                "per-call",
                "per-process",
            ],
            Self::Source(_) => &["all-ranks", "exclusive"],
            Self::Diff(_) => &["all-ranks"],
            Self::Scaling(_) => &["all-ranks", "per-process"],
            Self::Waits(_) => &[
                "derive",
                "hide",
                "hide-frame",
                "hide-callees",
                "literal",
                "per-call",
                "pair",
                "all-ranks",
                "per-process",
            ],
            Self::Causes(_) | Self::Comms(_) => &[
                "metric",
                "derive",
                "hide",
                "hide-frame",
                "hide-callees",
                "literal",
                "per-call",
                "pair",
                "all-ranks",
                "per-process",
            ],
            Self::Whatif(_) => &[
                "region",
                "metric",
                "derive",
                "pair",
                "ranks",
                "process",
                "thread",
                "time",
                "all-ranks",
                "per-process",
                "per-call",
            ],
            Self::Gpu(_) => &[
                "metric",
                "derive",
                "hide",
                "hide-frame",
                "hide-callees",
                "literal",
                "region",
                "per-call",
                "pair",
                "all-ranks",
                "per-process",
            ],
            _ => &[],
        }
    }

    /// Options go by their long names. `given` has all of the command's, since some act only together.
    fn uses(&self, option: &str, given: &[&str]) -> bool {
        if option == "exclusive" && !names_row(given) {
            return false;
        }
        match self {
            Self::Plot(arguments) => plot::uses(arguments.kind(), option, given),
            Self::Scaling(_) | Self::History(_) if option == "over" => true,
            _ => option != "over" && !self.ignored_options().contains(&option),
        }
    }

    /// Names the typed options that have no effect, if there are any.
    pub fn idle_options_warning(
        &self,
        program: &clap::Command,
        matches: &ArgMatches,
        is_typed: &dyn Fn(&str) -> bool,
    ) -> Option<String> {
        let (name, matches) = matches.subcommand()?;
        let parser = program.find_subcommand(name)?;
        let long_name = |id| {
            parser
                .get_arguments()
                .find(|argument| argument.get_id() == id)?
                .get_long()
        };
        let given: Vec<&str> = matches
            .ids()
            .filter(|id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine))
            .filter_map(long_name)
            .collect();
        let idle: Vec<String> = given
            .iter()
            .filter(|option| is_typed(option) && !self.uses(option, &given))
            .map(|option| format!("--{option}"))
            .collect();
        let subject = match idle.split_last()? {
            (only, []) => format!("{only} has"),
            (last, others) => format!("{} and {last} have", others.join(", ")),
        };
        let command = match self {
            Self::Plot(arguments) => format!("plot {}", arguments.kind().name()),
            _ => name.to_owned(),
        };
        Some(format!("{subject} no effect on this `{command}`"))
    }

    /// `program` makes the parser of the whole command line, which the manual is made from.
    pub fn run(self, session: &Session, program: fn() -> clap::Command) -> Result<ExitCode> {
        match self {
            Self::Info(arguments) => info::run(&arguments, session)?,
            Self::Tree(arguments) => tree::run(&arguments, session)?,
            Self::Ranks(arguments) => ranks::run(&arguments, session)?,
            Self::Machine(arguments) => machine::run(&arguments, session)?,
            Self::Kinds(arguments) => kinds::run(&arguments, session)?,
            Self::Source(arguments) => source::run(&arguments, session)?,
            Self::Runs(arguments) => runs::run(&arguments, session)?,
            Self::Diff(arguments) => return diff::run(&arguments, session),
            Self::Scaling(arguments) => scaling::run(&arguments, session)?,
            Self::History(arguments) => history::run(&arguments, session)?,
            Self::Waits(arguments) => waits::run(&arguments, session)?,
            Self::Causes(arguments) => causes::run(&arguments, session)?,
            Self::Whatif(arguments) => whatif::run(&arguments, session)?,
            Self::Comms(arguments) => comms::run(&arguments, session)?,
            Self::Gpu(arguments) => gpu::run(&arguments, session)?,
            Self::Plot(arguments) => plot::run(&arguments, session)?,
            Self::Export(arguments) => export::run(&arguments, session)?,
            Self::Demo(arguments) => demo::run(&arguments, session)?,
            Self::Serve(_) => serve::run(session)?,
            Self::Completions(arguments) => manual::completions(&arguments, program(), session)?,
            Self::Man(arguments) => manual::man(&arguments, program(), session)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
