//! Arguments to queries, and answers to text, CSV or JSON.

mod commands;
mod options;
mod output;
mod session;
pub mod tour;
mod window;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::bytes::{Access, limits};
use crate::error::{Error, Result};
use crate::threads;
use commands::Command;
#[cfg(feature = "gui")]
pub use commands::plot;
use session::Session;
pub use window::{Launch, OpenWindow};

/// Beside the workers: the progress bar, and the least that a nested pool needs.
const SPARE_THREADS_OF_COMMAND: usize = 3;
/// Beside the workers: a job for each pane, the renderer, the clipboard and the saving of settings.
const SPARE_THREADS_OF_WINDOW: usize = 32;

/// Shows where a parallel program's time went and on which ranks, and what changed between runs.
///
/// A PATH is an experiment's folder or one of its main files: an HPCToolkit database, a Score-P or
/// Scalasca profile, an OTF2 trace, or the output of KaMPIng's timer. Without a subcommand, the window opens.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done, 1 the gate found a regression, 2 wrong usage or unusable input.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,

    #[command(flatten)]
    window: window::Arguments,

    /// Use at most N worker threads
    #[arg(long, global = true, value_name = "N", help_heading = "Machine", value_parser = thread_count)]
    threads: Option<NonZeroUsize>,

    /// How files are read [default: RANKSCOPE_READ, or else auto]
    #[arg(long, global = true, value_name = "HOW", help_heading = "Machine")]
    read: Option<Access>,
}

/// Runs the program on its arguments.
pub fn main(open_window: OpenWindow) -> ExitCode {
    let mut parser = Cli::command();
    let matches = parser.get_matches_mut();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.format(&mut parser).exit());
    options::effect::warning(&parser, &matches).inspect(|warning| session::tell("warning", warning));
    match run(cli, open_window) {
        Ok(code) => code,
        // Whoever read the output has seen enough.
        Err(error) if error.is_cancelled() => ExitCode::SUCCESS,
        Err(error) => {
            session::tell("error", &error.to_string());
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli, open_window: OpenWindow) -> Result<ExitCode> {
    limits::fit_allocator();
    let spare_threads = if cli.command.is_some() { SPARE_THREADS_OF_COMMAND } else { SPARE_THREADS_OF_WINDOW };
    threads::start_workers(cli.threads, spare_threads);
    let access = cli.read.map_or_else(Access::from_environment, Ok)?;
    match cli.command {
        Some(_) if cli.window.is_given() => {
            Err(Error::new("the window's arguments cannot precede a subcommand").advise("Put the subcommand first."))
        }
        Some(command) => command.run(&Session::new(access)),
        None => window::run(cli.window, access, open_window),
    }
}

fn thread_count(text: &str) -> std::result::Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number of at least 1")
}
