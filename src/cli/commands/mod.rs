//! A file or folder for each subcommand.

mod comms;
mod demo;
mod diff;
mod info;
mod manual;
pub mod plot;
mod ranks;
mod runs;
mod scaling;
pub mod serve;
mod tree;
mod waits;

use std::process::ExitCode;

use clap::Subcommand;

use super::session::Session;
use crate::error::Result;

#[derive(Subcommand)]
pub enum Command {
    Info(info::Arguments),
    Tree(tree::Arguments),
    Ranks(ranks::Arguments),
    Runs(runs::Arguments),
    Diff(diff::Arguments),
    Scaling(scaling::Arguments),
    Waits(waits::Arguments),
    Comms(comms::Arguments),
    Plot(Box<plot::Arguments>),
    Demo(demo::Arguments),
    Serve(serve::Arguments),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    /// `program` makes the parser of the whole command line, which the manual is made from.
    pub fn run(self, session: &Session, program: fn() -> clap::Command) -> Result<ExitCode> {
        session
            .engine
            .reads()
            .verified(|| self.run_unverified(session, program))
    }

    fn run_unverified(self, session: &Session, program: fn() -> clap::Command) -> Result<ExitCode> {
        match self {
            Self::Info(arguments) => info::run(&arguments, session)?,
            Self::Tree(arguments) => tree::run(&arguments, session)?,
            Self::Ranks(arguments) => ranks::run(&arguments, session)?,
            Self::Runs(arguments) => runs::run(&arguments, session)?,
            Self::Diff(arguments) => return diff::run(&arguments, session),
            Self::Scaling(arguments) => scaling::run(&arguments, session)?,
            Self::Waits(arguments) => waits::run(&arguments, session)?,
            Self::Comms(arguments) => comms::run(&arguments, session)?,
            Self::Plot(arguments) => plot::run(&arguments, session)?,
            Self::Demo(arguments) => demo::run(&arguments, session)?,
            Self::Serve(_) => serve::run(session)?,
            Self::Completions(arguments) => manual::completions(&arguments, program(), session)?,
            Self::Man(arguments) => manual::man(&arguments, program(), session)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
