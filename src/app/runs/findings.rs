//! What the runs say together: where their history changed, or what they predict.

use std::sync::Arc;

use eframe::egui::{Label, ScrollArea, Ui};

use super::shown::Shown;
use crate::analysis::studies::groups::values_of;
use crate::analysis::table::ScalingKind;
use crate::app::theme::Palette;
use crate::app::widgets::{
    self, Button, Column, Icon, TableRow, at_right, empty_with, entered, field, notice, padded,
    section_title, subdued, table, tool_bar,
};
use crate::engine::jobs::Asked;
use crate::figure::number::Style::Typeset;
use crate::model::{ParameterValue, Scope};
use crate::protocol::history::{History, LevelChange};
use crate::protocol::outlook::{Forecast, Outlook, OutlookOf, Size};
use crate::protocol::rows::Target;
use crate::protocol::scaling::PointsOf;
use crate::view::Action;

const MOST_FUNCTIONS: usize = 50;

pub fn show(ui: &mut Ui, shown: &Shown<'_>) {
    if shown.choices().shows_history {
        changes(ui, shown);
    } else {
        predictions(ui, shown);
    }
}

/// Without an answer, the pane says how far it is or why it failed.
fn answer<A>(ui: &mut Ui, asked: Asked<A>) -> Option<Arc<A>> {
    match asked {
        Asked::Ready(answer) => return Some(answer),
        Asked::Failed(error) => widgets::failed(ui, &error),
        Asked::Pending { progress, .. } => widgets::pending(ui, &progress),
    }
    None
}

/// They scroll rather than push out the table that follows.
fn sentences(ui: &mut Ui, sentences: &[String], doubts: &[String]) {
    let height = 0.45 * ui.available_height();
    ScrollArea::vertical()
        .id_salt("sentences")
        .max_height(height)
        .auto_shrink([false, true])
        .show(ui, |ui| {
            padded(ui, |ui| {
                let mut sentences = sentences.iter();
                // A doubt must be seen with the verdict, and so comes before the details.
                if let Some(verdict) = sentences.next() {
                    ui.add(Label::new(verdict).wrap());
                }
                for doubt in doubts {
                    notice(ui, Icon::WARNING, Palette::of(ui).warning, doubt);
                }
                for sentence in sentences {
                    ui.add(Label::new(sentence).wrap());
                }
            });
        });
}

fn row_of(change: &LevelChange) -> Option<Target> {
    Some(Target::Function(change.function.as_ref()?.stored.clone()))
}

fn changes(ui: &mut Ui, shown: &Shown<'_>) {
    let asked = shown.session.jobs.ask("history", shown.history());
    tool_bar(ui, |ui| {
        ui.add_space(6.0);
        section_title(ui, "Changes");
    });
    let Some(history) = answer(ui, asked) else {
        return;
    };
    let pair = |change: &LevelChange| {
        vec![
            history.runs[change.run - 1].source.clone(),
            history.runs[change.run].source.clone(),
        ]
    };
    let is_chosen = |change: &LevelChange| {
        shown.state.marked == pair(change) && shown.choices().row == row_of(change)
    };
    let mut lines = vec![history.headline(Typeset)];
    let chosen = history.changes.iter().find(|change| is_chosen(change));
    if let Some(change) = chosen.or(history.largest_change()) {
        lines.push(circumstances(&history, change));
    }
    sentences(ui, &lines, history.doubt.as_slice());
    if history.changes.is_empty() {
        return;
    }
    let columns = [
        Column::Text("Function", 1.4),
        Column::Number("Change", 64.0),
        Column::Number("Before", 64.0),
        Column::Number("After", 64.0),
        Column::Text("From run", 1.0),
    ];
    let row = |position: usize| {
        let change = &history.changes[position];
        let quantity = |value| Typeset.quantity(value, &history.metric.unit);
        TableRow {
            cells: vec![
                change.name().to_owned(),
                change.size(Typeset),
                quantity(change.before),
                quantity(change.after),
                history.runs[change.run].label.clone(),
            ],
            is_selected: is_chosen(change),
            ..TableRow::default()
        }
    };
    table(
        ui,
        &columns,
        history.changes.len(),
        row,
        |position, response| {
            let change = &history.changes[position];
            if response.double_clicked() {
                shown.open(pair(change));
            } else if response.clicked() {
                shown.choose(|choices| {
                    choices.row = row_of(change);
                    choices.is_exclusive = true;
                });
                shown.session.act(Action::MarkRuns(pair(change)));
            }
            if response.hovered() {
                let hint =
                    "Click plots the function · Double-click compares the runs before and after";
                shown.session.give_hint(hint);
            }
        },
    );
}

fn circumstances(history: &History, change: &LevelChange) -> String {
    let run = &history.runs[change.run];
    match &run.describe_differences()[..] {
        [] => format!(
            "No parameter of {} differs from the run before it.",
            run.label
        ),
        differences => format!("{} also differs in {}.", run.label, differences.join("; ")),
    }
}

fn predictions(ui: &mut Ui, shown: &Shown<'_>) {
    let axis = shown.axis();
    tool_bar(ui, |ui| {
        ui.add_space(6.0);
        section_title(ui, "Predictions");
        at_right(ui, |ui| {
            size_field(ui, shown);
            subdued(ui, &format!("At {axis}"));
        });
    });
    let missing = shown.missing_conditions();
    if !missing.is_empty() {
        let texts: Vec<String> = missing.iter().map(ToString::to_string).collect();
        let title = format!("The runs differ in more than {axis}");
        let hint = "Choose one line of the plot to see which functions will dominate it.";
        let label = format!("Choose {}", texts.join(", "));
        let button = |ui: &mut Ui| ui.add(Button::new(&label).max_width(360.0));
        if empty_with(ui, Icon("funnel"), &title, hint, button).clicked() {
            shown.choose(|choices| choices.choice.conditions.extend(missing));
        }
        return;
    }
    let Some(at) = shown.choices().predict else {
        return invite(ui, shown, &axis);
    };
    let session = shown.session;
    let points = PointsOf(shown.scaling_study(ScalingKind::Sweep));
    let Some(points) = answer(ui, session.jobs.ask("points", points)) else {
        return;
    };
    let outlook = OutlookOf {
        study: points.study.clone(),
        metric: shown.list.metric.name.clone(),
        at: vec![at],
        most: MOST_FUNCTIONS,
    };
    if let Some(outlook) = answer(ui, session.jobs.ask("outlook", outlook)) {
        sentences(ui, &outlook.headlines(Typeset), outlook.doubt().as_slice());
        dominant_functions(ui, shown, &outlook);
    }
}

fn size_field(ui: &mut Ui, shown: &Shown<'_>) {
    let id = ui.scope_id().with("size");
    let chosen = shown
        .choices()
        .predict
        .map(|size| f64::from(size).to_string());
    // What is being typed lives only as long as the field has the focus.
    let mut text = ui
        .data(|data| data.get_temp(id))
        .or(chosen)
        .unwrap_or_default();
    let response = ui
        .add(field(&mut text, "a size", 64.0))
        .accessible_name("Size to predict");
    if entered(&response) {
        shown.predict(text.parse().ok());
    }
    let has_focus = response.has_focus();
    ui.data_mut(|data| match has_focus {
        true => drop(data.insert_temp(id, text)),
        false => data.remove::<String>(id),
    });
}

/// Offers to predict twice the largest size.
fn invite(ui: &mut Ui, shown: &Shown<'_>, axis: &str) {
    let values = values_of(axis, &shown.list.parameters());
    let largest = values
        .last()
        .copied()
        .flatten()
        .and_then(ParameterValue::number);
    let Some(size) = largest.and_then(|largest| Size::try_from(2.0 * largest).ok()) else {
        let hint = format!("{axis} is no number. Plot the runs over one that is.");
        return widgets::empty(ui, Icon("trend-up"), "Nothing to predict", &hint);
    };
    let hint = "Each function gets a model, which tells what will dominate there.";
    let label = format!("Predict {axis} {}", f64::from(size));
    let button = |ui: &mut Ui| ui.add(Button::new(&label));
    if empty_with(
        ui,
        Icon("trend-up"),
        "A size that was not run",
        hint,
        button,
    )
    .clicked()
    {
        shown.predict(Some(size));
    }
}

fn dominant_functions(ui: &mut Ui, shown: &Shown<'_>, outlook: &Outlook) {
    let Some(total) = &outlook.total else {
        return;
    };
    let functions = outlook.functions.iter().map(|(label, forecast)| {
        let row = Target::Function(label.stored_name.clone());
        (label.short_name.as_str(), Some(row), forecast)
    });
    let lines: Vec<(&str, Option<Target>, &Forecast)> = [("Whole program", None, total)]
        .into_iter()
        .chain(functions)
        .collect();
    let heading = format!("Function, {}", outlook.scope.name());
    let columns = [
        Column::Text(&heading, 1.0),
        Column::Number("Predicted", 64.0),
        Column::Number("Likely range", 124.0),
        Column::Text("Model", 1.0),
    ];
    let row = |position: usize| {
        let (name, row, forecast) = &lines[position];
        let own = forecast.predicted[0];
        let [value, low, high] = [own.value, own.low, own.high]
            .map(|value| Typeset.quantity(value, &outlook.metric.unit));
        TableRow {
            cells: vec![
                name.to_string(),
                value,
                format!("{low} to {high}"),
                forecast.model.clone(),
            ],
            share: own.value / total.farthest(),
            depth: 0,
            is_selected: shown.choices().row == *row,
        }
    };
    table(ui, &columns, lines.len(), row, |position, response| {
        if response.clicked() {
            shown.choose(|choices| {
                choices.row.clone_from(&lines[position].1);
                choices.is_exclusive = outlook.scope == Scope::Exclusive;
            });
        }
    });
}
