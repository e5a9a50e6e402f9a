//! The table of runs or of groups, with the parameters that vary.

use std::cmp::Ordering;
use std::sync::Arc;

use eframe::egui::{Key, Ui};

use super::shown::Shown;
use crate::analysis::studies::groups::{all_keys, brief, varies};
use crate::analysis::studies::history::value_order;
use crate::app::theme::{self, PADDING};
use crate::app::widgets::{
    Column, TableRow, boxed, clicked_heading, section_title, subdued, table_showing,
};
use crate::figure::font::Font;
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::model::{DATE, ParameterValue, natural_order, unit};
use crate::order::OrderBy;
use crate::protocol::Source;
use crate::protocol::runs::{ListedRun, RunList};
use crate::view::{RunsChoices, RunsColumn};

const NAME_WIDTH: f32 = 200.0;
const FIGURE_WIDTH: f32 = 104.0;
const LETTER_WIDTH: f32 = 7.0;
const MOST_LETTERS: usize = 22;

#[derive(Default)]
pub struct TablePart {
    /// With the list and the choices that it was made from.
    made: Option<(Arc<RunList>, RunsChoices, Sheet)>,
    /// The run that the table was last scrolled to.
    visited: Option<Source>,
}

/// All rows, in their order.
struct Sheet {
    /// With their widths.
    keys: Vec<(String, f32)>,
    figures: Vec<RunsColumn>,
    lines: Vec<Line>,
}

/// A run, or the runs of a group.
struct Line {
    runs: Vec<usize>,
    label: String,
    /// For each key. `None` where the runs lack it or differ in it.
    values: Vec<Option<ParameterValue>>,
    /// For each figure, the mean of the runs that know it.
    figures: Vec<Option<f64>>,
}

fn figure(run: &ListedRun, column: &RunsColumn) -> Option<f64> {
    match column {
        RunsColumn::RunTime => run.run_time,
        RunsColumn::Total => run.total,
        RunsColumn::Efficiency => run.parallel_efficiency(),
        RunsColumn::Name | RunsColumn::Parameter(_) => None,
    }
}

impl Sheet {
    fn new(list: &RunList, choices: &RunsChoices) -> Self {
        let parameters = list.parameters();
        let mut keys = list.shown_keys();
        if !choices.lists_groups && varies(DATE, &parameters) && !keys.contains(&DATE) {
            keys.insert(0, DATE);
        }
        let mut figures = vec![
            RunsColumn::RunTime,
            RunsColumn::Total,
            RunsColumn::Efficiency,
        ];
        figures.retain(|column| list.runs.iter().any(|run| figure(run, column).is_some()));
        let line = |runs: Vec<usize>| {
            let first = &list.runs[runs[0]];
            let shared = |key: &&str| {
                let value = first.found.parameters.value(key)?;
                let is_shared = runs
                    .iter()
                    .all(|&run| parameters[run].value(key) == Some(value));
                is_shared.then(|| value.clone())
            };
            let mean = |column: &RunsColumn| {
                let known: Vec<f64> = runs
                    .iter()
                    .filter_map(|&run| figure(&list.runs[run], column))
                    .collect();
                (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
            };
            Line {
                label: match runs.len() {
                    1 => first.label.clone(),
                    count => format!("Mean of {count}: {}, …", first.label),
                },
                values: keys.iter().map(shared).collect(),
                figures: figures.iter().map(mean).collect(),
                runs,
            }
        };
        let groups = list.groups.iter();
        let lines: Vec<Line> = if choices.lists_groups {
            groups.map(|group| line(group.runs.clone())).collect()
        } else if choices.shows_history {
            (0..list.runs.len()).map(|run| line(vec![run])).collect()
        } else {
            groups
                .flat_map(|group| &group.runs)
                .map(|&run| line(vec![run]))
                .collect()
        };
        let with_width = |(position, key): (usize, &&str)| {
            let values = lines
                .iter()
                .filter_map(|line| line.values[position].as_ref());
            let letters = values
                .map(|value| brief(value).chars().count())
                .max()
                .unwrap_or(0);
            // The heading may gain an arrow.
            let letters = letters.max(key.chars().count() + 2).min(MOST_LETTERS);
            (key.to_string(), letters as f32 * LETTER_WIDTH + 4.0)
        };
        let mut sheet = Self {
            keys: keys.iter().enumerate().map(with_width).collect(),
            figures,
            lines,
        };
        if let Some(column) = &choices.sort {
            sheet.sort(column, choices.is_reversed);
        }
        sheet
    }

    /// What is not known comes last either way.
    fn sort(&mut self, column: &RunsColumn, is_reversed: bool) {
        let directed = |order: Ordering| if is_reversed { order.reverse() } else { order };
        let is_sorted_key =
            |(key, _): &(String, f32)| *column == RunsColumn::Parameter(key.clone());
        let key = self.keys.iter().position(is_sorted_key);
        let figure = self.figures.iter().position(|own| own == column);
        let value = |line: &Line| match (key, figure) {
            (Some(key), _) => line.values[key].clone(),
            (_, Some(figure)) => line.figures[figure].map(ParameterValue::Number),
            _ => None,
        };
        self.lines.order_by(|a, b| match (value(a), value(b)) {
            _ if *column == RunsColumn::Name => directed(natural_order(&a.label, &b.label)),
            (Some(a), Some(b)) => directed(value_order(Some(&a), Some(&b))),
            (a, b) => a.is_none().cmp(&b.is_none()),
        });
    }

    /// How many keys fit beside the name and the figures. Hovering shows the others.
    fn fitting_keys(&self, width: f32) -> usize {
        let mut room = width - NAME_WIDTH - self.figures.len() as f32 * (FIGURE_WIDTH + PADDING);
        let fits = |(_, width): &&(String, f32)| {
            room -= width + PADDING;
            room > 0.0
        };
        self.keys.iter().take_while(fits).count()
    }
}

impl TablePart {
    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let list = &shown.list;
        let choices = shown.choices();
        self.made
            .take_if(|(own, own_choices, _)| !Arc::ptr_eq(own, list) || own_choices != choices);
        let (.., sheet) = &*self
            .made
            .get_or_insert_with(|| (list.clone(), choices.clone(), Sheet::new(list, choices)));

        let keys = &sheet.keys[..sheet.fitting_keys(ui.available_width())];
        let numbers = keys
            .iter()
            .map(|(_, width)| *width)
            .chain(sheet.figures.iter().map(|_| FIGURE_WIDTH));
        let name_width = ui.available_width()
            - 2.0 * PADDING
            - numbers.map(|width| width + PADDING).sum::<f32>();
        let most =
            |figure: usize| largest(sheet.lines.iter().filter_map(|line| line.figures[figure]));
        let format = |(figure, column): (usize, &RunsColumn)| match column {
            RunsColumn::Total => NumberFormat::new(&list.metric.unit, most(figure)),
            _ => NumberFormat::new("s", most(figure)),
        };
        let formats: Vec<NumberFormat> = sheet.figures.iter().enumerate().map(format).collect();
        let mut headings = vec![(RunsColumn::Name, "Run".to_owned(), None)];
        for (column, format) in sheet.figures.iter().zip(&formats) {
            let title = match column {
                RunsColumn::RunTime => format.header("Run time"),
                RunsColumn::Total => {
                    format.header(&format!("Σ {}", unit::split_suffix(&list.metric.name).0))
                }
                _ => "Efficiency".to_owned(),
            };
            headings.push((column.clone(), title, Some(FIGURE_WIDTH)));
        }
        for (key, width) in keys {
            headings.push((
                RunsColumn::Parameter(key.clone()),
                key.clone(),
                Some(*width),
            ));
        }
        for (column, title, _) in &mut headings {
            if choices.sort.as_ref() == Some(column) {
                *title += if choices.is_reversed { " ↓" } else { " ↑" };
            }
        }
        let columns: Vec<Column<'_>> = headings
            .iter()
            .map(|(_, title, width)| {
                width.map_or(Column::Text(title, 1.0), |own| Column::Number(title, own))
            })
            .collect();
        if let Some(position) = clicked_heading(ui, &columns) {
            let column = headings[position].0.clone();
            shown.choose(|choices| {
                choices.is_reversed =
                    choices.sort.as_ref() == Some(&column) && !choices.is_reversed;
                choices.sort = Some(column);
            });
        }

        let source = |line: &Line| &list.runs[line.runs[0]].found.source;
        let holds = |line: &Line, wanted: &Source| {
            line.runs
                .iter()
                .any(|&run| list.runs[run].found.source == *wanted)
        };
        let longest = if sheet.figures.is_empty() {
            0.0
        } else {
            most(0)
        };
        let row = |position: usize| {
            let line = &sheet.lines[position];
            let text =
                |((value, column), format): ((&Option<f64>, &RunsColumn), &NumberFormat)| match (
                    value, column,
                ) {
                    (None, _) => "?".to_owned(),
                    (Some(share), RunsColumn::Efficiency) => Typeset.percent(*share),
                    (Some(value), _) => format.value(*value),
                };
            // The names of runs most often differ at their ends.
            let mut cells = vec![Font::regular(theme::body().size).fit(&line.label, name_width)];
            cells.extend(
                line.figures
                    .iter()
                    .zip(&sheet.figures)
                    .zip(&formats)
                    .map(text),
            );
            let values = line.values[..keys.len()].iter();
            cells.extend(values.map(|value| value.as_ref().map(brief).unwrap_or_default()));
            TableRow {
                cells,
                share: line
                    .figures
                    .first()
                    .copied()
                    .flatten()
                    .map_or(0.0, |own| own / longest),
                depth: 0,
                is_selected: shown.state.marked.iter().any(|marked| holds(line, marked)),
            }
        };
        // One that was marked in the plot may lie out of sight.
        let latest = shown.state.marked.last();
        let unseen = latest.filter(|&latest| self.visited.as_ref() != Some(latest));
        let unseen =
            unseen.and_then(|unseen| sheet.lines.iter().position(|line| holds(line, unseen)));
        self.visited = latest.cloned();
        table_showing(
            ui,
            &columns,
            (sheet.lines.len(), unseen),
            row,
            |position, response| {
                let line = &sheet.lines[position];
                let (is_entered, is_second) = response.ctx.input(|input| {
                    (
                        input.key_pressed(Key::Enter),
                        input.modifiers.command || input.modifiers.shift,
                    )
                });
                if response.double_clicked() || response.clicked() && is_entered && !is_second {
                    shown.open(vec![source(line).clone()]);
                } else if response.clicked() {
                    self.visited = Some(source(line).clone());
                    response.request_focus();
                    shown.mark(source(line), is_second);
                }
                if response.hovered() {
                    shown.session.give_hint(
                        "Double-click opens a run · Ctrl+click selects a second one to compare",
                    );
                }
                response.on_hover_ui(boxed(|ui| tooltip(ui, list, line)));
            },
        );
    }
}

fn tooltip(ui: &mut Ui, list: &RunList, line: &Line) {
    const MOST_LINES: usize = 20;
    let run = &list.runs[line.runs[0]];
    section_title(ui, &run.label);
    if line.runs.len() > 1 {
        subdued(
            ui,
            &format!("The first of the group's {} runs", line.runs.len()),
        );
    }
    let parameters = list.parameters();
    let keys = all_keys(&parameters)
        .into_iter()
        .filter(|key| varies(key, &parameters));
    let known = keys.filter_map(|key| Some((key, run.found.parameters.value(key)?)));
    for (key, value) in known.take(MOST_LINES) {
        ui.label(format!("{key}: {}", brief(value)));
    }
    for warning in &run.warnings {
        subdued(ui, warning);
    }
}
