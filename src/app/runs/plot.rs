//! One row across the runs, against a parameter or as a history, and the tools that choose it.

use eframe::egui::{Align, Layout, ScrollArea, Ui, UiBuilder};

use super::filter::varying_keys;
use super::shown::Shown;
use crate::analysis::names::{demangle, shorten};
use crate::app::command::Command;
use crate::app::figure_view::{FigureView, screen_look};
use crate::app::frame::command_button;
use crate::app::frame::split::pane;
use crate::app::gestures::{Gestures, Manner};
use crate::app::session::Session;
use crate::app::theme::{GAP, TIGHT};
use crate::app::widgets::{
    self, Button, Item, at_right, checkbox, divider, dropdown, rule, search_field, segmented,
    tool_bar,
};
use crate::engine::jobs::Asked;
use crate::figure::Look;
use crate::model::Scope;
use crate::protocol::Source;
use crate::protocol::history::CostliestOf;
use crate::protocol::outlook::Predict;
use crate::protocol::plot::{DrawingOf, HistoryPlot, Plot, Plotted, RunsPlot};
use crate::protocol::rows::{PathsOf, Target};
use crate::view::{PlotPane, RunsChoices};

const MENU_WIDTH: f32 = 320.0;
const MENU_HEIGHT: f32 = 300.0;
const MOST_FUNCTIONS: usize = 100;

#[derive(Default)]
pub struct PlotPart {
    figure: FigureView,
    gestures: Gestures,
    search: String,
}

fn scope(choices: &RunsChoices) -> Scope {
    if choices.is_exclusive {
        Scope::Exclusive
    } else {
        Scope::Inclusive
    }
}

pub fn plot_of(session: &Session) -> Option<Plot> {
    let choices = &session.state().runs.as_ref()?.choices;
    let (study, metric) = session.open_view().many_runs()?;
    let of = Plotted {
        study,
        named_row: choices.row.clone(),
        metric: metric.unwrap_or_default(),
        scope: scope(choices),
        ..Plotted::default()
    };
    if choices.shows_history {
        return Some(Plot::new(of, HistoryPlot {}));
    }
    let predict = Predict {
        predict: choices.predict.into_iter().collect(),
    };
    Some(Plot::new(of, RunsPlot { predict }))
}

impl PlotPart {
    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let zoom = self.gestures.begin(shown.session, PlotPane::Runs);
        tool_bar(ui, |ui| self.tools(ui, shown));
        let Some(plot) = plot_of(shown.session) else {
            return;
        };
        let room = ui.available_rect_before_wrap().shrink(GAP);
        let ui = &mut pane(ui, "figure", room);
        let look = Look {
            log: shown.choices().log,
            zoom,
            ..screen_look(ui, room.size())
        };
        let asked = shown.session.jobs.ask("runs plot", DrawingOf(plot, look));
        let drawing = match (asked.latest(), &asked) {
            (Some(drawing), _) => drawing,
            (None, Asked::Failed(error)) => return widgets::failed(ui, error),
            (None, Asked::Pending { progress, .. }) => return widgets::pending(ui, progress),
            (None, Asked::Ready(_)) => return,
        };
        let figure = self.figure.show(ui, &drawing);
        // A double click opens a run.
        let manner = Manner {
            double_click_shows_all: false,
            ..Manner::PLAIN
        };
        if let Some((_, surface)) = figure.surface(self.gestures.drag_origin(), manner) {
            self.gestures.follow(ui, shown.session, surface);
        }
        if figure.response.hovered() {
            shown.session.give_hint(
                "Click selects a run · Double-click opens it · Drag or Ctrl+wheel zooms",
            );
        }
        // The strip of tools has no room for it.
        let corner = UiBuilder::new()
            .max_rect(room)
            .layout(Layout::right_to_left(Align::Min));
        self.gestures
            .offer_show_all(&mut ui.new_child(corner), shown.session);
        // The items of an earlier drawing may be other runs.
        let item = figure
            .spot
            .and_then(|spot| spot.item)
            .filter(|_| asked.ready().is_some());
        let Some(run) = item.and_then(|item| run_of_item(shown, item)) else {
            return;
        };

        if figure.response.double_clicked() {
            shown.open(vec![run]);
        } else if figure.response.clicked() {
            shown.mark(
                &run,
                ui.input(|input| input.modifiers.command || input.modifiers.shift),
            );
        }
    }

    fn tools(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let choices = shown.choices();
        let mut shows_history = choices.shows_history;
        if segmented(
            ui,
            &mut shows_history,
            &[(false, "By parameter"), (true, "History")],
        ) {
            shown.choose(|choices| {
                choices.shows_history = shows_history;
                choices.over = None;
                choices.predict = None;
            });
        }
        divider(ui);
        let name = match &choices.row {
            Some(Target::Function(name)) => name,
            Some(Target::Path(path)) => path.last_name(),
            _ => "Whole program",
        };
        let name = shorten(&demangle(name)).into_owned();
        let row = ui.add(Button::quiet(&name).caret().max_width(180.0));
        dropdown(&row, MENU_WIDTH, |ui| self.row_menu(ui, shown));
        let key = match &choices.over {
            Some(key) => key.clone(),
            None if choices.shows_history => "date or name".to_owned(),
            None => shown.axis(),
        };
        let label = format!("Over {key}");
        let over = ui.add(Button::quiet(&label).caret().max_width(160.0));
        dropdown(&over, MENU_WIDTH, |ui| axis_menu(ui, shown, &key));
        at_right(ui, |ui| {
            command_button(ui, shown.session, Command::ExportPlot, false);
            let mut log = choices.log;
            if checkbox(ui, &mut log, "Log").changed() {
                shown.choose(|choices| choices.log = log);
            }
            let mut is_exclusive = choices.is_exclusive;
            if choices.row.is_some() && checkbox(ui, &mut is_exclusive, "Exclusive").changed() {
                shown.choose(|choices| choices.is_exclusive = is_exclusive);
            }
        });
    }

    fn row_menu(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let session = shown.session;
        let item = |ui: &mut Ui, item: Item<'_>, row: Option<Target>| {
            if ui.add(item.checked(shown.choices().row == row)).clicked() {
                shown.choose(|choices| choices.row = row);
                ui.close();
            }
        };
        search_field(
            ui,
            &mut self.search,
            "Find a function",
            ui.available_width() - 4.0 * GAP,
        );
        ui.add_space(TIGHT);
        item(ui, Item::new("Whole program"), None);
        let selection = session.selection();
        let selected = PathsOf {
            study: session.study().clone(),
            rows: vec![(selection.view, selection.row)],
        };
        let paths = session.jobs.ask("selected row", selected).ready();
        let path = paths.and_then(|paths| paths.first().cloned().flatten());
        if let Some(path) = path.filter(|path| !path.steps.is_empty()) {
            let name = shorten(&demangle(path.last_name())).into_owned();
            let selected = Item::new("The row selected in the tree").detail(&name);
            item(ui, selected, Some(Target::Path(path)));
        }
        rule(ui);
        let costliest = CostliestOf {
            study: shown.study.clone(),
            metric: shown.metric.clone(),
            scope: scope(shown.choices()),
            search: self.search.clone(),
            most: MOST_FUNCTIONS,
        };
        let functions = session
            .jobs
            .ask("costliest", costliest)
            .latest()
            .unwrap_or_default();
        ScrollArea::vertical()
            .max_height(MENU_HEIGHT)
            .show(ui, |ui| {
                for function in functions.iter() {
                    item(
                        ui,
                        Item::new(&function.short),
                        Some(Target::Function(function.stored.clone())),
                    );
                }
            });
    }
}

fn axis_menu(ui: &mut Ui, shown: &Shown<'_>, current: &str) {
    let choices = shown.choices();
    let usual = Item::new("Date or name").checked(choices.over.is_none());
    if choices.shows_history && ui.add(usual).clicked() {
        shown.choose(|choices| choices.over = None);
        ui.close();
    }
    ScrollArea::vertical()
        .max_height(MENU_HEIGHT)
        .show(ui, |ui| {
            for key in varying_keys(shown) {
                if ui.add(Item::new(key).checked(key == current)).clicked() {
                    shown.choose(|choices| {
                        choices.over = Some(key.to_owned());
                        choices.predict = None;
                    });
                    ui.close();
                }
            }
        });
}

fn run_of_item(shown: &Shown<'_>, item: usize) -> Option<Source> {
    if !shown.choices().shows_history {
        return Some(shown.list.runs.get(item)?.found.source.clone());
    }
    let history = shown.session.jobs.ask("history", shown.history()).ready()?;
    Some(history.runs.get(item)?.source.clone())
}
