//! The forms without a subcommand: they open the window, or else print what it would have shown.

use super::saved_views::Refusal;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use super::invocation::Invocation;
use super::parser::Cli;
use super::saved_views::{self, Parsed};
use super::session::{Session, tell};
use crate::bytes::Access;
use crate::error::{Error, Result};
use crate::protocol::Study;
use crate::view::ViewDescription;
use crate::view::saved::SavedView;

/// What the window starts with.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// Without runs, the start screen shows.
    pub view: ViewDescription,
    /// The view is of the simulated pair of runs.
    pub demo: bool,
    pub access: Access,
    /// Does not try OpenGL.
    pub cpu_renderer: bool,
}

/// Runs the window until it is closed. An error says why there can be none.
pub type OpenWindow = fn(Launch) -> Result<()>;

impl Launch {
    /// Several runs open compared, the first as the baseline.
    pub fn of(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self {
            view: ViewDescription {
                study: Study::of(paths),
                ..ViewDescription::default()
            },
            ..Self::default()
        }
    }

    /// From a command line that has no subcommand. The program's name comes first.
    pub fn parse(words: &[OsString]) -> Result<Self> {
        Self::new(
            &saved_views::parse(words).map_err(Refusal::into_error)?,
            Access::Auto,
        )
    }

    fn new(parsed: &Parsed, access: Access) -> Result<Self> {
        Ok(Self {
            view: parsed.description()?,
            demo: parsed.cli.demo,
            access,
            cpu_renderer: parsed.cli.cpu_renderer,
        })
    }
}

pub fn run(parsed: &Parsed, access: Access, open_window: OpenWindow) -> Result<ExitCode> {
    let launch = Launch::new(parsed, access)?;
    let has_runs = !parsed.cli.paths.is_empty() || launch.demo;
    if !has_runs && launch.view != ViewDescription::default() {
        return Err(
            Error::new("the options say how to show runs, but no run is given")
                .advise("Add a path, or --demo."),
        );
    }
    let Err(obstacle) = open_window(launch) else {
        return Ok(ExitCode::SUCCESS);
    };
    if !has_runs {
        return Err(obstacle);
    }
    tell("note", &obstacle.to_string());
    if parsed.cli.demo {
        let folder = tempfile::tempdir()
            .map_err(|cause| Error::new(format!("cannot write the demo: {cause}")))?;
        return print_summary(parsed, crate::demo::write(folder.path())?.into(), access);
    }
    print_summary(parsed, parsed.cli.paths.clone(), access)
}

/// With those of the window's options that the command takes.
fn print_summary(parsed: &Parsed, runs: Vec<PathBuf>, access: Access) -> Result<ExitCode> {
    let view = SavedView {
        runs,
        options: parsed.in_force.merged_with(Default::default()),
        ..SavedView::default()
    };
    let has = |name: &str| view.options.contains_key(name);
    let command = match view.runs.len() {
        1 if has("view") || has("by") || has("sort") || has("stats") => "tree",
        1 => "info",
        _ if has("strong") || has("weak") => "scaling",
        _ => "diff",
    };
    let mut program = Cli::command();
    program.build();
    let invocation = Invocation {
        command: command.into(),
        ..Invocation::default()
    }
    .with_view(&view, &program)?;
    let command = saved_views::parse(&invocation.words())
        .map_err(Refusal::into_error)?
        .cli
        .command;
    command
        .ok_or_else(|| Error::new("a subcommand is missing"))?
        .run(&Session::new(access))
}
