//! From a view to the options that stand for it, for saved views and Copy as command, and from a saved view back.

use crate::analysis::ranks::groups::Grouping;
use crate::figure::kinds::distribution::ValueAxis;
use std::collections::BTreeMap;
use std::path::Path;

use clap::CommandFactory;

use super::invocation::Invocation;
use super::option_list::{OptionList, range_text, shell_line};
use super::parser::Cli;
use super::saved_views::{self, Refusal};
use crate::analysis::timeline::arrangement::{Arrangement, Colouring, RowOrder};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::error::{Error, Result};
use crate::figure::kinds::matrix::Amount;
use crate::protocol::Source;
use crate::protocol::plot::PlotKind;
use crate::protocol::rows::Target;
use crate::protocol::summary::Summary;
use crate::protocol::what_if::{Code, Improvement, WhatIf};
use crate::view::saved::SavedView;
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
pub fn saved_view(mut description: ViewDescription, summary: &Summary) -> SavedView {
    if description.tab == Some(Tab::Runs) {
        put_folders_first(&mut description);
    }
    let mut options = OptionList::default();
    options.add_study(&description.study, summary);
    options.flag("no-scaling", description.forbids_scaling);
    if description.is_higher_better {
        options.values("better", ["higher"]);
    }
    options.add_rows(&description);
    options.add_plots(&description);
    options.add_what_if(&description.what_if);
    SavedView {
        note: description.note,
        command: None,
        host: description.host,
        runs: description.study.given_paths(),
        options: options.0,
        window: description.window,
    }
}

/// On the Runs tab, the view's paths and options are those of the tab, and the open runs go into the window's part.
fn put_folders_first(description: &mut ViewDescription) {
    let window = description.window.as_mut();
    let Some(stored) = window.and_then(|window| window.runs.as_mut()) else {
        return;
    };
    let study = &mut description.study;
    // A scaling study is made again from its folder, so one of its runs will do.
    let open_count = if study.scaling.take().is_some() {
        1
    } else {
        study.runs.len()
    };
    let open = study.runs.iter().take(open_count);
    stored.open = open
        .map(|source| (source.path.clone(), source.run))
        .collect();
    let choices = &stored.choices;
    let folders = stored.folders.drain(..);
    study.runs = folders
        .map(|path| Source::new(path).chosen(&choices.choice))
        .collect();
    study.over.clone_from(&choices.over);
    description.selected.clone_from(&choices.row);
    description.is_exclusive = choices.is_exclusive;
    description.log = choices.log;
    description.shows_history = choices.shows_history;
    description.predict = choices.predict;
}

/// The subcommand that prints what the tab shows.
pub fn printing_command(state: &ViewState) -> &'static str {
    match state.tab {
        Tab::Runs => match state.runs.as_ref().map(|runs| &runs.choices) {
            Some(choices) if choices.shows_history => "history",
            Some(choices) if choices.predict.is_some() => "scaling",
            _ => "runs",
        },
        _ if !state.what_if.is_empty() && state.study.runs.len() == 1 => "whatif",
        Tab::Causes => "causes",
        Tab::Gpu => "gpu",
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
    if matches!(subcommand, Some("gpu" | "waits" | "comms" | "causes")) {
        // Events are neither filtered nor computed with, and there --metric names a kind of waiting.
        view.options.retain(|name, _| {
            let is_heeded_region =
                name == "region" && matches!(subcommand, Some("causes" | "waits"));
            is_heeded_region
                || matches!(
                    name.as_str(),
                    "run" | "raw-clocks" | "where" | "time" | "ranks" | "process" | "thread"
                )
        });
    }
    if subcommand == Some("runs") {
        view.options.remove("over");
    }
    let mut program = Cli::command();
    program.build();
    let command = Invocation {
        command: subcommand.unwrap_or_default().to_owned(),
        ..Invocation::default()
    };
    shell_line(&command.with_view(&view, &program)?)
}

impl OptionList {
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
        match &description.selected {
            Some(Target::Path(path)) => self.values("row", [path]),
            Some(Target::Function(name)) => self.values("function", [name]),
            _ => {}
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
        self.choice_unless("y-axis", description.y_axis, ValueAxis::default());
        self.choices("down-to", description.down_to);
        self.flag("in-order", description.is_machine_in_order);
        self.flag("log", description.log);
        self.flag("history", description.shows_history);
        self.values("predict", description.predict.map(f64::from));
        self.flag("inverted", description.is_flame_inverted);
        self.flag("sizes", description.shows_sizes);
        self.choices("traffic", description.traffic);
        self.choice_unless("amount", description.amount, Amount::default());
        self.values("span", description.span.map(range_text));
        self.values("counter", &description.counters);
        self.choices("without", description.hidden_layers.iter().copied());
        self.flag("critical-path", description.shows_critical_path);
        self.add_arrangement(&description.arrangement);
    }

    fn add_arrangement(&mut self, arrangement: &Arrangement) {
        self.flag("whole-run", arrangement.whole_run);
        self.flag("show-idle", arrangement.show_idle);
        self.values("fold", &arrangement.fold);
        self.values("keep-open", &arrangement.keep_open);
        self.choice_unless("order-by", Some(arrangement.order_by), RowOrder::Rank);
        self.values("order-in", &arrangement.order_in);
        self.choice_unless(
            "colour-by",
            Some(arrangement.colour_by),
            Colouring::Function,
        );
    }

    fn add_what_if(&mut self, what_if: &WhatIf) {
        let mut values: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (code, improvement) in &what_if.changes {
            let (subject, [balance, faster]) = match code {
                Code::Named(Target::Function(name)) => (name.clone(), ["balance", "faster"]),
                Code::Named(Target::Path(path)) => {
                    (path.to_string(), ["balance-row", "faster-row"])
                }
                // A description names code in no other way.
                _ => continue,
            };
            let (option, value) = match improvement {
                Improvement::Balanced => (balance, subject),
                Improvement::Faster(speedup) => (faster, format!("{subject}={speedup}")),
            };
            values.entry(option).or_default().push(value);
        }
        for (option, values) in values {
            self.values(option, values);
        }
        self.flag("ideal-network", what_if.has_ideal_network);
    }
}
