//! The forms without a subcommand: they open the window, or else print what it would have shown.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;

use super::invocation::Invocation;
use super::login::{Login, ssh_for};
use super::parser::Cli;
use super::saved_views::{self, Parsed};
use super::session::{Session, tell};
use crate::bytes::Access;
use crate::error::{Error, Result};
use crate::protocol::Study;
use crate::protocol::runs::{HasFolderOfRuns, RunsOf};
use crate::remote::{Connection, Ssh};
use crate::view::ViewDescription;
use crate::view::saved::SavedView;

/// What the window starts with.
#[derive(Clone, Default)]
pub struct Launch {
    /// Without runs, the start screen shows.
    pub view: ViewDescription,
    /// The view is of the simulated pair of runs.
    pub demo: bool,
    /// The view comes from a file, which someone else may have written. Its host is not contacted unasked.
    pub is_from_file: bool,
    pub ssh: Ssh,
    /// A login that the command line has needed already.
    pub connection: Option<Arc<Connection>>,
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
        Self::new(&saved_views::parse_locally(words)?, Access::Auto)
    }

    fn new(parsed: &Parsed, access: Access) -> Result<Self> {
        Ok(Self {
            view: parsed.description()?,
            demo: parsed.cli.demo,
            is_from_file: parsed.view.is_some(),
            ssh: ssh_for(&parsed.typed),
            connection: None,
            access,
            cpu_renderer: parsed.cli.cpu_renderer,
        })
    }
}

pub fn run(
    parsed: &Parsed,
    login: &Login,
    access: Access,
    open_window: OpenWindow,
) -> Result<ExitCode> {
    let launch = Launch {
        connection: login.connection(),
        ..Launch::new(parsed, access)?
    };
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
        return print_summary(
            parsed,
            login,
            crate::demo::write(folder.path())?.into(),
            access,
        );
    }
    print_summary(parsed, login, parsed.in_force.paths.clone(), access)
}

/// With those of the window's options that the command takes.
fn print_summary(
    parsed: &Parsed,
    login: &Login,
    runs: Vec<PathBuf>,
    access: Access,
) -> Result<ExitCode> {
    let mut view = SavedView {
        host: parsed.host.clone(),
        runs,
        options: parsed.in_force.merged_with(Default::default()),
        ..SavedView::default()
    };
    view.runs = view.addresses();
    let is_folder_of_runs = view.host.is_none() && holds_several_runs(&view.runs, access)?;
    let has = |name: &str| view.options.contains_key(name);
    let command = match view.runs.len() {
        _ if has("strong") || has("weak") => "scaling",
        _ if has("history") => "history",
        1 if is_folder_of_runs => "runs",
        1 if has("view") || has("by") || has("sort") || has("stats") => "tree",
        1 => "info",
        _ => "diff",
    };
    let mut program = Cli::command();
    program.build();
    let invocation = Invocation {
        command: command.into(),
        ..Invocation::default()
    }
    .with_view(&view, &program)?;
    let summary = Parsed {
        typed: parsed.typed.clone(),
        ..saved_views::parse_locally(&invocation.words())?
    };
    let (summary, session) = login.start_session(summary, access)?;
    let command = summary
        .cli
        .command
        .ok_or_else(|| Error::new("a subcommand is missing"))?;
    command.run(&session, Cli::command)
}

fn holds_several_runs(paths: &[PathBuf], access: Access) -> Result<bool> {
    let session = Session::silent(access);
    let study = Study::of(paths);
    if paths.len() > 1 || !*session.ask(HasFolderOfRuns(study.runs.clone()))? {
        return Ok(false);
    }
    let list = session.ask(RunsOf {
        study,
        metric: None,
    });
    // The command that is printed in its place says what is wrong.
    Ok(list.is_ok_and(|list| list.has_several_paths()))
}
