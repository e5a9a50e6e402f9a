//! From the program's arguments to its exit code.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;

use super::commands::{Command, serve};
use super::login::Login;
use super::parser::{Cli, thread_notes};
use super::saved_views::{self, Parsed, Refusal, reads_runs};
use super::session::tell;
use super::window::{self, OpenWindow};
use crate::bytes::{Access, limits};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::remote::askpass;
use crate::threads;
use crate::view::saved::check_target;
use crate::view::{Preferences, restore};

/// Beside the workers: the progress bar, and the least that a nested pool needs.
const SPARE_THREADS_OF_COMMAND: usize = 3;
/// Beside the workers: a job for each pane, the renderer, the clipboard, and what is saved and watched.
const SPARE_THREADS_OF_WINDOW: usize = 32;

/// Runs the program on its arguments.
pub fn main(open_window: OpenWindow) -> ExitCode {
    if let Some(code) = askpass::run_if_called_by_ssh() {
        return code;
    }
    let words: Vec<OsString> = std::env::args_os().collect();
    let login = Login::default();
    let outcome = match saved_views::parse(&words, &|path, typed| login.read_view(path, typed)) {
        Ok(parsed) => {
            // A server's options were typed on another host, which has told of them.
            if !matches!(parsed.cli.command, Some(Command::Serve(_))) {
                for note in thread_notes(&words) {
                    tell("note", &note);
                }
            }
            run(parsed, &login, open_window)
        }
        Err(Refusal::Usage(error)) => error.exit(),
        Err(Refusal::View(error)) => Err(error),
    };
    match outcome {
        Ok(code) => code,
        // Whoever read the output has seen enough.
        Err(error) if error.is_cancelled() => ExitCode::SUCCESS,
        Err(error) => {
            tell("error", &error.to_string());
            ExitCode::from(2)
        }
    }
}

fn run(parsed: Parsed, login: &Login, open_window: OpenWindow) -> Result<ExitCode> {
    check_saving(&parsed)?;
    announce(&parsed);
    limits::fit_allocator();
    let spare_threads = match parsed.cli.command {
        None | Some(Command::Serve(_)) => SPARE_THREADS_OF_WINDOW,
        Some(_) => SPARE_THREADS_OF_COMMAND,
    };
    let mut workers = parsed.cli.threads;
    if matches!(parsed.cli.command, Some(Command::Serve(_))) {
        workers = workers.or_else(serve::default_workers);
    }
    threads::start_workers(workers, spare_threads);
    let access = parsed.cli.read.map_or_else(Access::from_environment, Ok)?;
    if parsed.cli.command.is_none() {
        save_view_of_window(&parsed, login, access)?;
        return window::run(&parsed, login, access, open_window);
    }
    let (mut parsed, session) = login.start_session(parsed, access)?;
    let command = parsed
        .cli
        .command
        .take()
        .ok_or_else(|| Error::new("a subcommand is missing"))?;
    let outcome = command.run(&session, Cli::command);
    // Options that a command refused are not worth keeping, but a closed pipe is no fault of theirs.
    if let Some(path) = &parsed.cli.save_view
        && outcome.as_ref().err().is_none_or(Error::is_cancelled)
    {
        parsed
            .to_saved_view(&*session.backend, &session.progress)?
            .write(path)?;
    }
    outcome
}

/// Before any long work.
fn check_saving(parsed: &Parsed) -> Result<()> {
    let Some(path) = &parsed.cli.save_view else {
        if parsed.cli.note.is_some() {
            return Err(Error::new("--note needs a view to be stored with")
                .advise("Add --save-view FILE.rankscope."));
        }
        return Ok(());
    };
    if parsed.in_force.paths.is_empty() || !reads_runs(&parsed.in_force.command) {
        return Err(Error::new("--save-view needs runs to store").advise("Give the paths of runs."));
    }
    check_target(path)
}

/// Says what the user might not expect of this command line.
fn announce(parsed: &Parsed) {
    // A view holds options for every command, so only a typed one can be a mistake.
    let is_typed = |name: &str| parsed.typed.options.contains_key(name);
    if let Some(command) = &parsed.cli.command
        && let Some(warning) =
            command.idle_options_warning(&parsed.program, &parsed.matches, &is_typed)
    {
        tell("warning", &warning);
    }
    if parsed.cli.command.is_none() {
        for name in ["top", "depth", "min-share"]
            .into_iter()
            .filter(|name| is_typed(name))
        {
            tell(
                "warning",
                &format!("--{name} has no effect on the window, which lists every row"),
            );
        }
        return;
    }
    let Some(view) = &parsed.view else { return };
    if !view.note.is_empty() {
        tell("note", &view.note);
    }
    if parsed.in_force.paths.len() < view.runs.len() {
        let first = view.runs[0].display();
        tell(
            "note",
            &format!(
                "`{}` takes one run, so it reads the first of the view's: {first}",
                parsed.in_force.command
            ),
        );
    }
}

/// The window would only report options that do not fit the runs, but they must not be stored.
fn save_view_of_window(parsed: &Parsed, login: &Login, access: Access) -> Result<()> {
    let Some(path) = &parsed.cli.save_view else {
        return Ok(());
    };
    let progress = Progress::default();
    let mut description = parsed.description()?;
    let backend: Arc<dyn Backend> = match &parsed.host {
        Some(host) => {
            let connection = login.connect(host, &parsed.typed)?;
            for run in &mut description.study.runs {
                run.path = connection.expand_home(&run.path);
            }
            connection
        }
        None => Arc::new(Engine::new(access)),
    };
    let restored = restore(&description, &Preferences::default(), &*backend, &progress)?;
    if let Some(problem) = restored.problems.first()
        && parsed.view.is_none()
    {
        return Err(Error::new(problem.trim_end_matches('.')).advise("The view is not saved."));
    }
    parsed.to_saved_view(&*backend, &progress)?.write(path)
}
