//! Saved views on the command line: one in place of the paths, and `--save-view`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{ArgMatches, CommandFactory, FromArgMatches};

use super::invocation::{Invocation, only_saved_view};
use super::options::StudyOptions;
use super::parser::Cli;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::rows::{FindRow, PathsOf, Target};
use crate::remote::{Host, split_host};
use crate::view::ViewDescription;
use crate::view::saved::{OptionValue, SavedView, damaged, is_saved_view};

/// A command line, after a saved view has been put in.
pub struct Parsed {
    pub cli: Cli,
    pub program: clap::Command,
    pub matches: ArgMatches,
    /// As the user typed it.
    pub typed: Invocation,
    /// With the view's runs and options, and the paths as they are on `host`.
    pub in_force: Invocation,
    pub view: Option<SavedView>,
    /// `None` for this machine.
    pub host: Option<Host>,
}

/// Why a command line cannot be carried out.
pub enum Refusal {
    /// Also a request for help.
    Usage(clap::Error),
    View(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::View(error)
    }
}

impl From<clap::Error> for Refusal {
    fn from(error: clap::Error) -> Self {
        Self::Usage(error)
    }
}

impl Refusal {
    pub fn into_error(self) -> Error {
        match self {
            Self::Usage(error) => Error::new(error.to_string()),
            Self::View(error) => error,
        }
    }
}

/// Reads the saved view at a path of this command line. That may take a login.
pub type ReadView<'a> = &'a dyn Fn(&Path, &Invocation) -> Result<SavedView>;

/// For a command line that is known to name no view on another host.
pub fn parse_locally(words: &[OsString]) -> Result<Parsed> {
    parse(words, &|path, _| SavedView::read(path)).map_err(Refusal::into_error)
}

pub fn parse(words: &[OsString], read_view: ReadView<'_>) -> std::result::Result<Parsed, Refusal> {
    let Some(typed) = typed_with_view(words)? else {
        return Ok(without_host_in_paths(parse_strictly(words)?)?);
    };
    let path = &typed.paths[0];
    let view = read_view(path, &typed)?;
    let about_view = |error: Error| error.about(path).advise("The file is left as it is.");
    let mut program = Cli::command();
    program.build();
    let in_force = typed.with_view(&view, &program).map_err(about_view)?;
    if in_force.command == "diff" && in_force.paths.len() < 2 {
        return Err(Error::in_file(
            path,
            format!("the view has one run, and `{}` needs two", in_force.command),
        )
        .into());
    }
    match parse_strictly(&in_force.words()) {
        Ok(parsed) => Ok(Parsed {
            typed,
            in_force,
            host: view.host.clone(),
            view: Some(view),
            ..parsed
        }),
        Err(error) if error.kind() == ErrorKind::MissingRequiredArgument => Err(error.into()),
        // What was typed has been accepted already.
        Err(error) => {
            let message = error.to_string();
            let cause = message
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            Err(about_view(damaged(cause)).into())
        }
    }
}

fn without_host_in_paths(parsed: Parsed) -> Result<Parsed> {
    if !reads_runs(&parsed.typed.command) {
        return Ok(parsed);
    }
    match split_host(&parsed.typed.paths)? {
        (None, _) => Ok(parsed),
        (host, paths) => Parsed { host, ..parsed }.with_paths(paths),
    }
}

fn parse_strictly(words: &[OsString]) -> clap::error::Result<Parsed> {
    let mut program = Cli::command();
    let matches = program.try_get_matches_from_mut(words)?;
    let cli = Cli::from_arg_matches(&matches).map_err(|error| error.format(&mut program))?;
    refuse_window_options_before_subcommand(&program, &matches)?;
    let typed = Invocation::of(&program, &matches);
    Ok(Parsed {
        cli,
        program,
        matches,
        in_force: typed.clone(),
        typed,
        view: None,
        host: None,
    })
}

/// What was typed, if its path is a saved view. Nothing is required of it, since the view may bring that.
fn typed_with_view(words: &[OsString]) -> std::result::Result<Option<Invocation>, Refusal> {
    if !words
        .iter()
        .skip(1)
        .any(|word| is_saved_view(Path::new(word)))
    {
        return Ok(None);
    }
    let mut lenient = Cli::command().mut_subcommands(without_requirements);
    let matches = lenient.try_get_matches_from_mut(words)?;
    refuse_window_options_before_subcommand(&lenient, &matches)?;
    let typed = Invocation::of(&lenient, &matches);
    let has_view = only_saved_view(&typed.paths)?.is_some() && reads_runs(&typed.command);
    Ok(if has_view { Some(typed) } else { None })
}

fn without_requirements(mut parser: clap::Command) -> clap::Command {
    let groups: Vec<clap::Id> = parser
        .get_groups()
        .map(|group| group.get_id().clone())
        .collect();
    for id in groups {
        parser = parser.mut_group(id, |group| group.required(false));
    }
    parser.mut_args(|argument| {
        let needs_several = argument
            .get_num_args()
            .is_some_and(|count| count.min_values() > 1);
        if needs_several {
            argument.num_args(1..).required(false)
        } else {
            argument.required(false)
        }
    })
}

fn refuse_window_options_before_subcommand(
    program: &clap::Command,
    matches: &ArgMatches,
) -> clap::error::Result<()> {
    let is_typed = |argument: &clap::Arg| {
        let id = argument.get_id().as_str();
        matches.ids().any(|known| known == id)
            && matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine)
    };
    if matches.subcommand().is_some()
        && program
            .get_arguments()
            .any(|argument| !argument.is_global_set() && is_typed(argument))
    {
        let message =
            "the window's arguments cannot precede a subcommand. Put the subcommand first.\n";
        return Err(clap::Error::raw(ErrorKind::ArgumentConflict, message));
    }
    Ok(())
}

pub fn reads_runs(command: &str) -> bool {
    !matches!(
        command.split(' ').next(),
        Some("demo" | "serve" | "man" | "completions")
    )
}

impl Parsed {
    pub fn with_paths(self, paths: Vec<PathBuf>) -> Result<Self> {
        let in_force = Invocation {
            paths,
            ..self.in_force
        };
        let parsed = parse_strictly(&in_force.words())
            .map_err(|error| Refusal::Usage(error).into_error())?;
        Ok(Self {
            in_force,
            typed: self.typed,
            view: self.view,
            host: self.host,
            ..parsed
        })
    }

    pub fn note(&self) -> String {
        let saved = self.view.as_ref().map(|view| view.note.clone());
        self.cli.note.clone().or(saved).unwrap_or_default()
    }

    /// What the window is to show.
    pub fn description(&self) -> Result<ViewDescription> {
        let description = self.cli.window.description(&self.in_force.paths)?;
        let window = self.view.as_ref().and_then(|view| view.window.clone());
        // A view that `diff` has saved is of a comparison.
        let is_of_command = self
            .view
            .as_ref()
            .is_some_and(|view| view.command.is_some());
        Ok(ViewDescription {
            forbids_scaling: description.forbids_scaling || is_of_command,
            host: self.host.clone(),
            note: self.note(),
            window,
            ..description
        })
    }

    /// The runs and the options in force. What an opened view holds for other commands or the window is kept.
    pub fn to_saved_view(&self, backend: &dyn Backend, progress: &Progress) -> Result<SavedView> {
        let mut view = self.view.clone().unwrap_or_default();
        let keeps_all_runs = view.runs.len() == self.in_force.paths.len();
        let is_of_same_command =
            view.command.as_deref().unwrap_or_default() == self.in_force.command;
        if keeps_all_runs {
            if !is_of_same_command {
                // `in_force` has them again if this command counts the same things.
                view.options
                    .retain(|name, _| !matches!(name.as_str(), "top" | "depth"));
            }
            view.options = self.typed.merged_with(view.options);
        } else {
            view = SavedView::default();
        }
        view.options = self.in_force.merged_with(view.options);
        view.host = self.host.clone();
        view.runs = self.in_force.paths.clone();
        view.note = self.note();
        view.command = if self.in_force.command.is_empty() {
            None
        } else {
            Some(self.in_force.command.clone())
        };
        if let Some(OptionValue::One(id)) = view.options.get("context")
            && self.in_force.options.contains_key("context")
        {
            let row = self.path_of_context(id, backend, progress)?;
            view.options.remove("context");
            view.options.insert("row".into(), OptionValue::One(row));
        }
        Ok(view)
    }

    /// The next measurement numbers its contexts anew, so an id would name another row there.
    fn path_of_context(
        &self,
        id: &str,
        backend: &dyn Backend,
        progress: &Progress,
    ) -> Result<String> {
        let unknown = || Error::new(format!("no row has the id {id}"));
        let matches = self
            .matches
            .subcommand()
            .map_or(&self.matches, |(_, matches)| matches);
        let options = StudyOptions::from_arg_matches(matches)
            .map_err(|error| Error::new(error.to_string()))?;
        let study = options.study(&self.in_force.paths)?;
        let target = Target::Context(id.parse().map_err(|_| unknown())?);
        let row = *backend.ask(FindRow(study.clone(), target), progress)?;
        let paths = backend.ask(
            PathsOf {
                study,
                rows: vec![row],
            },
            progress,
        )?;
        Ok(paths
            .first()
            .cloned()
            .flatten()
            .ok_or_else(unknown)?
            .to_string())
    }
}
