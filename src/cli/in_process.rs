//! Runs subcommands without a process of their own, which would be too slow for a fuzzer, and could not be cancelled
//! by a benchmark.

use std::ffi::OsString;
use std::path::Path;

use clap::{CommandFactory, FromArgMatches};

use super::parser::Cli;
use super::session::Session;
use crate::bytes::Access;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Study;

/// Commands that share their open runs, and whose output is discarded. Dropping it frees the runs.
pub struct InProcess(Session);

impl InProcess {
    /// What `run` parses with. Building it takes longer than many a command, so the caller keeps it.
    pub fn parser() -> clap::Command {
        Cli::command()
    }

    pub fn new(access: Access, progress: &Progress) -> Self {
        let mut session = Session::silent(access);
        session.progress = progress.clone();
        Self(session)
    }

    pub fn open(&self, run: &Path) -> Result<()> {
        self.0.open(&Study::of([run])).map(drop)
    }

    /// `arguments` start with the program's name.
    pub fn run(&self, parser: &mut clap::Command, arguments: Vec<OsString>) -> Result<()> {
        let refused = |refusal: clap::Error| Error::new(refusal.to_string());
        let matches = parser
            .try_get_matches_from_mut(arguments)
            .map_err(refused)?;
        let cli = Cli::from_arg_matches(&matches).map_err(refused)?;
        let command = cli
            .command
            .ok_or_else(|| Error::new("there is no subcommand"))?;
        command.run(&self.0, Cli::command).map(drop)
    }
}
