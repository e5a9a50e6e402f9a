//! Taking two metrics of different runs for the same.

use eframe::egui::{Label, RichText, ScrollArea, Ui};

use crate::analysis::metrics::SharedMetric;
use crate::app::frame::run_title;
use crate::app::session::Session;
use crate::app::theme::{CONTROL, GAP, Palette, TIGHT};
use crate::app::widgets::{
    Button, Icon, Item, chip, contains_words, dialog, dialog_buttons, note, notice, search_field,
    section_title, subdued,
};
use crate::model::{Metric, unit};
use crate::order::OrderBy;

const LISTED_ROWS: f32 = 8.0;

#[derive(Default)]
pub struct PairMetricsDialog {
    /// The baseline's, and the other runs'.
    sides: [Choice; 2],
}

#[derive(Default)]
struct Choice {
    search: String,
    name: Option<String>,
}

impl PairMetricsDialog {
    pub fn show(&mut self, ui: &Ui, session: &Session) -> bool {
        dialog(ui, "Pair metrics", 620.0, |ui| {
            subdued(
                ui,
                "Metrics of one name pair by themselves. Any other two that measure the same can be paired here.",
            );
            ui.add_space(GAP);
            let others = if session.summary().runs.len() == 2 {
                run_title(session, 1)
            } else {
                "The other runs".into()
            };
            let titles = [run_title(session, 0), others];
            let chosen = ui.columns_const(|columns: &mut [Ui; 2]| {
                [0, 1].map(|side| {
                    columns[side]
                        .vertical(|ui| {
                            self.sides[side].show(ui, &titles[side], &offered(session, side))
                        })
                        .inner
                })
            });
            let pair = chosen[0]
                .zip(chosen[1])
                .filter(|(one, other)| one.name != other.name);
            ui.allocate_ui([ui.available_width(), 0.0].into(), |ui| {
                ui.set_min_height(32.0);
                pair.into_iter()
                    .for_each(|(one, other)| effect(ui, one, other));
            });
            in_force(ui, session);
            dialog_buttons(ui, |ui| {
                let is_clicked = ui
                    .add_enabled(pair.is_some(), Button::primary("Pair"))
                    .clicked();
                if is_clicked && let Some((one, other)) = pair {
                    session.change_study(|study| {
                        study
                            .metric_pairs
                            .retain(|[first, _]| *first != one.name || study.runs.len() > 2);
                        study
                            .metric_pairs
                            .push([one.name.clone(), other.name.clone()]);
                    });
                    ui.close();
                }
            });
        })
    }
}

/// The measured metrics of the baseline, or of the other runs, by their own names. Unpaired ones come first.
fn offered(session: &Session, side: usize) -> Vec<&Metric> {
    let summary = session.summary();
    let mut shared: Vec<&SharedMetric> = summary.metrics.0.iter().collect();
    shared.order_by_key(|shared| (shared.is_common(), shared.metric.hidden));
    let runs = if side == 0 {
        0..1
    } else {
        1..summary.runs.len()
    };
    let mut metrics: Vec<&Metric> = Vec::new();
    for (shared, run) in shared
        .into_iter()
        .flat_map(|shared| runs.clone().map(move |run| (shared, run)))
    {
        let own =
            shared.runs[run].and_then(|own| summary.runs[run].own_metrics.get(own.id.index()));
        metrics.extend(own.filter(|own| {
            own.has_values() && metrics.last().is_none_or(|last| last.name != own.name)
        }));
    }
    metrics
}

impl Choice {
    /// Gives the chosen metric, which is the first until the user picks another.
    fn show<'a>(&mut self, ui: &mut Ui, title: &str, metrics: &[&'a Metric]) -> Option<&'a Metric> {
        ui.add(Label::new(RichText::new(title).color(Palette::of(ui).emphasis)).truncate());
        ui.push_id(title, |ui| {
            search_field(ui, &mut self.search, "Search metrics", ui.available_width())
        });
        let chosen = metrics
            .iter()
            .find(|metric| self.name.as_ref().is_none_or(|name| *name == metric.name))
            .copied();
        let matching: Vec<_> = metrics
            .iter()
            .filter(|metric| contains_words(&metric.name, &self.search))
            .collect();
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = ScrollArea::vertical()
            .id_salt(title)
            .auto_shrink(false)
            .max_height(LISTED_ROWS * CONTROL);
        list.min_scrolled_height(LISTED_ROWS * CONTROL).show_rows(
            ui,
            CONTROL,
            matching.len(),
            |ui, range| {
                for metric in &matching[range] {
                    let is_chosen = chosen.is_some_and(|chosen| chosen.name == metric.name);
                    if ui
                        .add(
                            Item::new(&metric.name)
                                .note(&metric.unit)
                                .checked(is_chosen),
                        )
                        .clicked()
                    {
                        self.name = Some(metric.name.clone());
                    }
                }
                if matching.is_empty() {
                    note(ui, "No metric matches.");
                }
            },
        );
        chosen
    }
}

fn effect(ui: &mut Ui, one: &Metric, other: &Metric) {
    ui.add_space(TIGHT);
    match unit::conversion(&other.unit, &one.unit) {
        Some(1.0) => drop(subdued(ui, &format!("Both will be shown as {}.", one.name))),
        Some(_) => drop(subdued(
            ui,
            &format!(
                "Both will be shown as {}, converted from {} to {}.",
                one.name, other.unit, one.unit
            ),
        )),
        None => {
            let text = format!(
                "The units do not convert, so the numbers of {} will be shown as they are, as {}.",
                other.name, one.name
            );
            notice(ui, Icon::WARNING, Palette::of(ui).warning, &text);
        }
    }
}

fn in_force(ui: &mut Ui, session: &Session) {
    if session.study().metric_pairs.is_empty() {
        return;
    }
    section_title(ui, "Paired by hand");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = GAP;
        for pair @ [one, other] in &session.study().metric_pairs {
            if chip(ui, Icon("link"), &format!("{one} = {other}")).clicked() {
                session.change_study(|study| study.metric_pairs.retain(|kept| kept != pair));
            }
        }
    });
}
