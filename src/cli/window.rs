//! The forms without a subcommand: they open the window, or else print what it would have shown.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser};

use super::Cli;
use super::session::{Session, tell};
use crate::bytes::Access;
use crate::error::{Error, Result};

/// What the window starts with.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// Several open compared, the first as the baseline. With none, the start screen shows.
    pub paths: Vec<PathBuf>,
    /// Opens the simulated pair of runs.
    pub demo: bool,
    pub access: Access,
    /// Does not try OpenGL.
    pub cpu_renderer: bool,
}

/// Runs the window until it is closed. An error says why there can be none.
pub type OpenWindow = fn(Launch) -> Result<()>;

#[derive(Args)]
pub struct Arguments {
    /// Experiments to open in the window; several are compared, with the first as the baseline
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Open a simulated pair of runs
    #[arg(long, conflicts_with = "paths")]
    demo: bool,

    /// Draw the window without OpenGL
    #[arg(long)]
    cpu_renderer: bool,
}

impl Arguments {
    pub fn is_given(&self) -> bool {
        !self.paths.is_empty() || self.demo || self.cpu_renderer
    }
}

pub fn run(arguments: Arguments, access: Access, open_window: OpenWindow) -> Result<ExitCode> {
    let launch =
        Launch { paths: arguments.paths.clone(), demo: arguments.demo, access, cpu_renderer: arguments.cpu_renderer };
    let Err(obstacle) = open_window(launch) else { return Ok(ExitCode::SUCCESS) };
    if arguments.paths.is_empty() && !arguments.demo {
        return Err(obstacle);
    }
    tell("note", &obstacle.to_string());
    if arguments.demo {
        let folder = tempfile::tempdir().map_err(|cause| Error::new(format!("cannot write the demo: {cause}")))?;
        return print_summary(&crate::demo::write(folder.path())?, access);
    }
    print_summary(&arguments.paths, access)
}

fn print_summary(paths: &[PathBuf], access: Access) -> Result<ExitCode> {
    let words = ["rankscope", if paths.len() == 1 { "info" } else { "diff" }, "--"].map(OsStr::new);
    let cli = Cli::parse_from(words.into_iter().chain(paths.iter().map(|path| path.as_os_str())));
    cli.command.ok_or_else(|| Error::new("a subcommand is missing"))?.run(&Session::new(access))
}
