//! From a view to the options that stand for it, for saved views and Copy as command, and from a saved view back.

use crate::analysis::ranks::groups::Grouping;
use std::fmt::Display;
use std::path::Path;

use clap::{CommandFactory, ValueEnum};

use super::invocation::Invocation;
use super::parser::Cli;
use super::saved_views::{self, Refusal};
use crate::analysis::filter::Hide;
use crate::analysis::run::Counting;
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::engine::plot::PlotKind;
use crate::error::{Error, Result};
use crate::figure::kinds::matrix::Amount;
use crate::protocol::Study;
use crate::protocol::rows::Target;
use crate::protocol::study::TimeRange;
use crate::protocol::summary::Summary;
use crate::view::saved::{OptionValue, Options, SavedView};
use crate::view::{SortChoice, Tab, ViewDescription, ViewState};

pub use super::invocation::only_saved_view;

/// What the window is to show for the view that was read from `path`.
pub fn description_of(view: &SavedView, path: &Path) -> Result<ViewDescription> {
    let invocation = Invocation {
        paths: vec![path.to_owned()],
        ..Invocation::default()
    };
    saved_views::parse(&invocation.words(), &|_, _| Ok(view.clone()))
        .map_err(Refusal::into_error)?
        .description()
}

/// `summary` is that of the description's study.
pub fn saved_view(description: ViewDescription, summary: &Summary) -> SavedView {
    let mut options = OptionList::default();
    options.add_study(&description.study, summary);
    options.add_rows(&description);
    options.add_plots(&description);
    SavedView {
        note: description.note,
        command: None,
        host: description.host,
        runs: description
            .study
            .runs
            .into_iter()
            .map(|source| source.path)
            .collect(),
        options: options.0,
        window: description.window,
    }
}

/// The subcommand that prints what the tab shows.
pub fn printing_command(state: &ViewState) -> &'static str {
    match state.tab {
        Tab::Waits => "waits",
        Tab::Communication => "comms",
        _ if state.study.scaling.is_some() => "scaling",
        _ if state.study.runs.len() > 1 => "diff",
        Tab::Overview => "info",
        _ => "tree",
    }
}

/// Quoted for a POSIX shell, and with absolute paths so that it works from any folder. Without a subcommand it opens
/// the window.
pub fn command_line(mut view: SavedView, subcommand: Option<&str>) -> Result<String> {
    if view.host.is_none() {
        for run in &mut view.runs {
            *run = std::path::absolute(&run).map_err(|cause| Error::in_file(run, cause))?;
        }
    }
    view.runs = view.addresses();
    if matches!(subcommand, Some("waits" | "comms")) {
        // Events are neither filtered nor computed with, and there --metric names a kind of waiting.
        view.options.retain(|name, _| {
            matches!(
                name.as_str(),
                "run" | "where" | "time" | "ranks" | "process" | "thread"
            )
        });
    }
    let mut program = Cli::command();
    program.build();
    let command = Invocation {
        command: subcommand.unwrap_or_default().to_owned(),
        ..Invocation::default()
    };
    let mut words = Vec::new();
    for word in command.with_view(&view, &program)?.words() {
        let not_unicode = |word| {
            Error::in_file(
                Path::new(&word),
                "this name is not Unicode, so no command can be shown",
            )
        };
        words.push(word.into_string().map_err(not_unicode)?);
    }
    shlex::try_join(words.iter().map(String::as_str))
        .map_err(|_| Error::new("a name holds a character that no command can"))
}

/// Options that only restate a default are left out.
#[derive(Default)]
struct OptionList(Options);

impl OptionList {
    fn flag(&mut self, name: &str, is_set: bool) {
        if is_set {
            self.0.insert(name.to_owned(), OptionValue::Flag(true));
        }
    }

    fn values(&mut self, name: &str, values: impl IntoIterator<Item = impl Display>) {
        let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
        if !values.is_empty() {
            self.0.insert(name.to_owned(), OptionValue::of(values));
        }
    }

    fn choices(&mut self, name: &str, choices: impl IntoIterator<Item = impl ValueEnum>) {
        let possible = choices
            .into_iter()
            .filter_map(|choice| choice.to_possible_value());
        self.values(name, possible.map(|value| value.get_name().to_owned()));
    }

    fn choice_unless<T: ValueEnum + PartialEq>(
        &mut self,
        name: &str,
        choice: Option<T>,
        default: T,
    ) {
        self.choices(name, choice.filter(|choice| *choice != default));
    }

    fn add_study(&mut self, study: &Study, summary: &Summary) {
        if study.runs.iter().any(|source| source.run.is_some()) {
            self.values("run", summary.runs.iter().map(|run| run.origin.run));
        }
        self.values("time", study.time.map(range_text));
        self.values("ranks", &study.ranks.positions);
        self.values("process", &study.ranks.processes);
        self.values("thread", &study.ranks.threads);
        self.flag("all-ranks", study.counting == Counting::All);
        self.flag("per-process", study.per_process);
        self.values("per-call", &study.per_call);
        let choice = study.choice();
        self.values("where", &choice.conditions);
        self.values("group-by", &choice.group_by);
        if let (Some(choice), Some(scaling)) = (&study.scaling, &summary.scaling) {
            self.flag(scaling.kind.name(), true);
            if !choice.workers.is_empty() {
                self.values("workers", &scaling.workers);
            }
        }
        for (name, hide) in [
            ("hide", Hide::RowAndCallees),
            ("hide-frame", Hide::Row),
            ("hide-callees", Hide::Callees),
        ] {
            self.values(
                name,
                study
                    .filters
                    .iter()
                    .filter(|filter| filter.hide == hide)
                    .map(|filter| &filter.pattern),
            );
        }
        let literal = study
            .filters
            .iter()
            .filter(|filter| filter.literal && filter.pattern.contains(['*', '?']));
        self.values("literal", literal.map(|filter| &filter.pattern));
        self.values(
            "pair",
            study
                .metric_pairs
                .iter()
                .map(|[one, other]| format!("{one}={other}")),
        );
        self.values(
            "derive",
            study
                .formulas
                .iter()
                .map(|formula| format!("{}={}", formula.name, formula.text)),
        );
    }

    fn add_rows(&mut self, description: &ViewDescription) {
        let view = description.view.unwrap_or_default();
        self.values("metric", &description.metrics);
        self.choice_unless("tab", description.tab, Tab::of(view));
        let selection_is_elsewhere =
            matches!(&description.selected, Some(Target::Path(path)) if path.view != view);
        if view != ViewKind::TopDown || selection_is_elsewhere {
            self.choices("view", [Tab::of(view)]);
        }
        if let ViewKind::Flat(level) = view {
            self.choice_unless("by", Some(level), FlatLevel::default());
        }
        // In the window, the other trees sort by exclusive cost unless they are told otherwise.
        if view != ViewKind::TopDown || description.sort != Some(SortChoice::Inclusive) {
            self.choices("sort", description.sort);
        }
        self.flag("exclusive", description.is_exclusive);
        if let Some(Target::Path(path)) = &description.selected {
            self.values("row", [path]);
        }
        self.values("zoom", &description.zoom);
        if !description.search.is_empty() {
            self.values("highlight", [&description.search]);
        }
    }

    fn add_plots(&mut self, description: &ViewDescription) {
        let usual_plot = if description.study.scaling.is_some() {
            PlotKind::Scaling
        } else {
            PlotKind::Ranks
        };
        self.choice_unless("plot", description.plot, usual_plot);
        self.choice_unless("group", description.grouping, Grouping::Rank);
        self.choices("map", description.map);
        self.flag("log", description.log);
        self.flag("inverted", description.is_flame_inverted);
        self.choices("traffic", description.traffic);
        self.choice_unless("amount", description.amount, Amount::default());
        self.values("span", description.span.map(range_text));
        self.values("counter", &description.counters);
        self.choices("without", description.hidden_layers.iter().copied());
    }
}

fn range_text(range: TimeRange) -> String {
    if range.to.is_finite() {
        format!("{}..{}", range.from, range.to)
    } else {
        format!("{}..", range.from)
    }
}
