//! A command line as data, so that a saved view's runs and options can be put into it and taken from it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches};

use super::options::window::RANK_PLOTS;
use crate::error::{Error, Result};
use crate::view::saved::{OptionValue, Options, SavedView, damaged, is_saved_view};

/// They say where output goes and how the machine is used. A saved view that someone sent must not decide that.
const NEVER_STORED: [&str; 10] = [
    "output",
    "format",
    "save-view",
    "note",
    "threads",
    "read",
    "cpu-renderer",
    "demo",
    "help",
    "version",
];

/// An option that is given, and the saved ones beside its namesake that it replaces.
const REPLACES: [(&str, &[&str]); 9] = [
    ("context", &["function", "row"]),
    ("function", &["context", "row"]),
    ("row", &["context", "function"]),
    ("strong", &["weak"]),
    ("weak", &["strong"]),
    ("view", &["by", "tab"]),
    ("by", &["view", "tab"]),
    ("exclusive", &["sort"]),
    ("per-process", &["strong", "weak", "workers"]),
];

/// What they count differs from one command to the next.
const COUNTS: [&str; 2] = ["top", "depth"];

#[derive(Clone, Debug, Default)]
pub struct Invocation {
    /// Such as `tree` or `plot flame`. Empty for the window.
    pub command: String,
    pub paths: Vec<PathBuf>,
    /// By their long names. A flag has no values.
    pub options: BTreeMap<String, Vec<OsString>>,
}

/// The saved view among the paths, if there is one. It stands for all runs, so it must be alone.
pub fn only_saved_view(paths: &[PathBuf]) -> Result<Option<&Path>> {
    match paths.iter().find(|path| is_saved_view(path)) {
        Some(view) if paths.len() > 1 => Err(Error::in_file(
            view,
            "a saved view names all of its runs itself",
        )
        .advise("Give it as the only path.")),
        view => Ok(view.map(PathBuf::as_path)),
    }
}

impl Invocation {
    /// What was typed, without any defaults. `program` must be built.
    pub fn of(program: &clap::Command, matches: &ArgMatches) -> Self {
        let (parser, matches) = match matches.subcommand() {
            Some((name, matches)) => (program.find_subcommand(name).unwrap_or(program), matches),
            None => (program, matches),
        };
        let mut invocation = Self::default();
        if !std::ptr::eq(parser, program) {
            invocation.command = parser.get_name().to_owned();
        }
        for argument in parser.get_arguments() {
            let id = argument.get_id().as_str();
            if !matches.ids().any(|known| known == id)
                || matches.value_source(id) != Some(ValueSource::CommandLine)
            {
                continue;
            }
            let values = matches
                .get_raw(id)
                .into_iter()
                .flatten()
                .map(OsString::from);
            match argument.get_long() {
                Some(name) if takes_values(argument) => {
                    drop(invocation.options.insert(name.into(), values.collect()))
                }
                Some(name) => drop(invocation.options.insert(name.into(), Vec::new())),
                // A plot's kind is part of the command.
                None if !argument.get_possible_values().is_empty() => {
                    invocation
                        .command
                        .extend(values.map(|kind| format!(" {}", kind.to_string_lossy())));
                }
                None => invocation.paths.extend(values.map(PathBuf::from)),
            }
        }
        invocation
    }

    fn subcommand(&self) -> &str {
        subcommand_of(&self.command)
    }

    /// With the program's name first.
    pub fn words(&self) -> Vec<OsString> {
        let mut words: Vec<OsString> = ["rankscope"]
            .into_iter()
            .chain(self.command.split_whitespace())
            .map(Into::into)
            .collect();
        // As a word of its own, a path could be taken for an option or a subcommand.
        words.extend(self.paths.iter().map(|path| {
            let text = path.to_string_lossy();
            let could_be_subcommand =
                self.command.is_empty() && path.components().count() == 1 && !text.contains(':');
            let is_mistakable = text.starts_with('-') || could_be_subcommand;
            if is_mistakable {
                Path::new(".").join(path).into()
            } else {
                OsString::from(path)
            }
        }));
        for (name, values) in &self.options {
            if values.is_empty() {
                words.push(format!("--{name}").into());
            }
            for value in values {
                if value.to_string_lossy().starts_with('-') {
                    let mut word = OsString::from(format!("--{name}="));
                    word.push(value);
                    words.push(word);
                } else {
                    words.extend([format!("--{name}").into(), value.clone()]);
                }
            }
        }
        words
    }

    /// The view's runs in place of the paths, and those of its options that the command takes and was not given.
    pub fn with_view(&self, view: &SavedView, program: &clap::Command) -> Result<Self> {
        let parser = program
            .find_subcommand(self.subcommand())
            .unwrap_or(program);
        let mut saved = view.options.clone();
        check_options(&saved, program)?;
        if self.command.is_empty() {
            add_tab_and_plot(&mut saved, view.command.as_deref().unwrap_or_default());
        }
        if counts_of(&self.command) != counts_of(view.command.as_deref().unwrap_or_default()) {
            saved.retain(|name, _| !COUNTS.contains(&name.as_str()));
        }
        let mut runs = view.runs.clone();
        if runs.len() > 1 && takes_one_run(parser) {
            runs.truncate(1);
            saved.remove("pair");
            if let Some(OptionValue::Several(choices)) = saved.get_mut("run") {
                choices.truncate(1);
            }
        }
        let mut options = BTreeMap::new();
        for (name, value) in self.merged_with(saved) {
            let Some(argument) = option_of(parser, &name) else {
                continue;
            };
            // `diff` cannot sort by lost time, as `tree` and the window can.
            if value != OptionValue::Flag(false)
                && value.values().iter().all(|value| accepts(argument, value))
            {
                options.insert(name, value.values().iter().map(OsString::from).collect());
            }
        }
        for (name, values) in &self.options {
            if name != "derive" || !options.contains_key(name) {
                options.insert(name.clone(), values.clone());
            }
        }
        Ok(Self {
            command: self.command.clone(),
            paths: runs,
            options,
        })
    }

    /// The saved options with the given ones in their place, as far as a view stores them.
    pub fn merged_with(&self, mut saved: Options) -> Options {
        for (name, replaced) in REPLACES {
            if self.options.contains_key(name) {
                saved.retain(|name, _| !replaced.contains(&name.as_str()));
            }
        }
        for (name, values) in &self.options {
            if NEVER_STORED.contains(&name.as_str()) {
                continue;
            }
            let mut values: Vec<String> = values
                .iter()
                .map(|value| value.to_string_lossy().into_owned())
                .collect();
            if let Some(earlier) = saved.get(name)
                && name == "derive"
            {
                values = merged_formulas(earlier.values(), values);
            }
            saved.insert(name.clone(), OptionValue::of(values));
        }
        saved
    }
}

fn subcommand_of(command: &str) -> &str {
    command.split(' ').next().unwrap_or_default()
}

/// Commands of one name here count the same things with `--top` and `--depth`.
fn counts_of(command: &str) -> &str {
    match subcommand_of(command) {
        "tree" | "diff" | "scaling" => "rows",
        subcommand => subcommand,
    }
}

/// Other saved options may use the saved formulas, so a given formula replaces only the one of its name.
fn merged_formulas(saved: &[String], given: Vec<String>) -> Vec<String> {
    let name_of = |formula: &str| {
        formula
            .split('=')
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned()
    };
    let mut formulas = saved.to_vec();
    for formula in given {
        match formulas
            .iter_mut()
            .take(saved.len())
            .find(|earlier| name_of(earlier) == name_of(&formula))
        {
            Some(earlier) => *earlier = formula,
            None => formulas.push(formula),
        }
    }
    formulas
}

/// The window opens on what the command showed.
fn add_tab_and_plot(options: &mut Options, command: &str) {
    if command.ends_with("history") {
        options.insert("history".into(), OptionValue::Flag(true));
    }
    if command == "plot sizes" {
        options.insert("sizes".into(), OptionValue::Flag(true));
    }
    let (name, value) = match command {
        "info" | "plot changes" => ("tab", "overview"),
        "tree" if !options.contains_key("by") => ("view", "top-down"),
        "runs" | "history" | "plot runs" | "plot history" => ("tab", "runs"),
        "waits" => ("tab", "waits"),
        "machine" | "kinds" => ("plot", command),
        "comms" | "plot matrix" | "plot sizes" => ("tab", "communication"),
        "plot gpu" => ("tab", "gpu"),
        "plot flame" => ("tab", "flame"),
        "plot timeline" => ("tab", "timeline"),
        _ => match command.strip_prefix("plot ") {
            Some(kind) if RANK_PLOTS.contains(&kind) => ("plot", kind),
            _ => return,
        },
    };
    options
        .entry(name.into())
        .or_insert(OptionValue::One(value.into()));
}

/// Also of the options that this command ignores: a typing error must not pass for an option of another command.
fn check_options(options: &Options, program: &clap::Command) -> Result<()> {
    for (name, value) in options {
        let parsers = std::iter::once(program).chain(program.get_subcommands());
        let arguments: Vec<&Arg> = parsers
            .filter_map(|parser| option_of(parser, name))
            .collect();
        if arguments.is_empty() || NEVER_STORED.contains(&name.as_str()) {
            return Err(damaged(format!(
                "{name:?} is no option that a view can hold"
            )));
        }
        let is_flag = matches!(value, OptionValue::Flag(_));
        if takes_values(arguments[0]) && value.values().is_empty() {
            return Err(damaged(format!("the option {name:?} needs a value")));
        }
        if !takes_values(arguments[0]) && !is_flag {
            return Err(damaged(format!(
                "the option {name:?} must be true or false"
            )));
        }
        let is_refused =
            |value: &&String| arguments.iter().all(|argument| !accepts(argument, value));
        if let Some(value) = value.values().iter().find(is_refused) {
            return Err(damaged(format!("the option {name:?} cannot be {value:?}")));
        }
    }
    Ok(())
}

fn option_of<'a>(parser: &'a clap::Command, name: &str) -> Option<&'a Arg> {
    parser
        .get_arguments()
        .find(|argument| argument.get_long() == Some(name))
}

fn takes_values(argument: &Arg) -> bool {
    argument.get_action().takes_values()
}

/// Only an option with a list of choices can be judged here. Parsing judges the others.
fn accepts(argument: &Arg, value: &str) -> bool {
    let choices = argument.get_possible_values();
    choices.is_empty()
        || value
            .split(',')
            .all(|value| choices.iter().any(|choice| choice.matches(value, false)))
}

fn takes_one_run(parser: &clap::Command) -> bool {
    parser.get_positionals().all(|argument| {
        argument
            .get_num_args()
            .is_none_or(|count| count.max_values() == 1)
    })
}
