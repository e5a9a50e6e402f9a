//! The controls above the timeline.

use std::sync::Arc;

use eframe::egui::{ScrollArea, Slider, Ui};

use super::choice::stackable_runs;
use super::navigation::{Motion, Navigator};
use super::pane::TimelinePane;
use super::rows;
use crate::app::command::Command;
use crate::app::frame::choose_traced_run;
use crate::app::theme::Palette;
use crate::app::widgets;
use crate::app::widgets::{Button, Icon, Item};
use crate::engine::jobs::Asked;
use crate::protocol::rows::{Label, LabelOf};
use crate::protocol::timeline::Extras;
use crate::view::{Action, Gesture, Tab, TimelineMarks};

impl TimelinePane {
    pub(super) fn tools(&mut self, ui: &mut Ui, navigator: Navigator<'_>, extras: &Asked<Extras>) {
        if navigator.session.tab() == Tab::Timeline {
            choose_traced_run(ui, navigator.session, navigator.choice.run, |_| true);
            if !stackable_runs(navigator.session).is_empty() {
                rows::runs_toggle(ui, navigator);
            }
        }
        let is_roomy = ui.available_width() > 960.0;
        for (icon, label, zoom) in [
            ("magnifying-glass-plus", "Zoom in", 2.0),
            ("magnifying-glass-minus", "Zoom out", 0.5),
        ] {
            if ui.add(Button::icon_only(Icon(icon), label)).clicked() {
                navigator.apply(
                    Motion {
                        zoom,
                        ..Motion::NONE
                    },
                    None,
                );
            }
        }
        let show_all = ui.add_enabled(
            navigator.is_zoomed(),
            Button::icon_only(Command::ShowAll.icon(), "Show all"),
        );
        if show_all.clicked() {
            navigator.reset();
        }
        widgets::divider(ui);
        depth(ui, navigator, is_roomy);
        widgets::divider(ui);
        let selected = selected_label(navigator);
        rows::menu(ui, navigator, selected.as_deref());
        self.marks(ui, navigator, extras);
        self.highlight(ui, navigator, selected.as_deref(), is_roomy);
        self.restriction(ui, navigator, is_roomy);
        widgets::at_right(ui, |ui| {
            let button = Button::quiet("Export…")
                .icon(Icon::EXPORT)
                .labelled(is_roomy && ui.available_width() > 90.0);
            if ui.add(button).clicked() {
                navigator.session.act(Command::ExportPlot);
            }
        });
    }

    fn marks(&mut self, ui: &mut Ui, navigator: Navigator<'_>, extras: &Asked<Extras>) {
        let session = navigator.session;
        let marks = &session.state().timeline.marks;
        let extras = match extras {
            Asked::Ready(extras) if !extras.layers.is_empty() || !extras.counters.is_empty() => {
                extras
            }
            Asked::Failed(error) => {
                let badge = widgets::badge(ui, "communication unread", Palette::of(ui).warning);
                return drop(badge.on_hover_text(error.to_string()));
            }
            _ => return,
        };
        widgets::dropdown(
            &ui.add(Button::quiet("Show").icon(Icon("eye")).caret()),
            240.0,
            |ui| {
                let item = Item::new("Critical path").checked(navigator.choice.shows_critical_path);
                if extras.has_critical_path && ui.add(item).clicked() {
                    session.act(Command::CriticalPath);
                }
                for layer in extras.layers.iter().rev() {
                    if ui
                        .add(Item::new(layer.title()).checked(!marks.hidden_layers.contains(layer)))
                        .clicked()
                    {
                        session.act(Command::ToggleLayer(*layer));
                    }
                }
                if !extras.counters.is_empty() {
                    widgets::group_title(ui, "Counters");
                }
                ScrollArea::vertical().max_height(300.0).show(ui, |ui| {
                    for name in &extras.counters {
                        if ui
                            .add(Item::new(name).checked(navigator.choice.counters.contains(name)))
                            .clicked()
                        {
                            let mut counters = navigator.choice.counters.clone();
                            toggle(&mut counters, name);
                            session.act(Action::TimelineMarks(TimelineMarks {
                                counters: Some(counters),
                                ..marks.clone()
                            }));
                        }
                    }
                });
            },
        );
    }

    fn highlight(
        &mut self,
        ui: &mut Ui,
        navigator: Navigator<'_>,
        label: Option<&Label>,
        is_roomy: bool,
    ) {
        let session = navigator.session;
        let text = format!(
            "Highlight {}",
            label.map_or("the selection", |label| &label.short_name)
        );
        let button = Button::quiet(&text)
            .icon(Icon("highlighter"))
            .selected(navigator.choice.highlight.is_some())
            .labelled(is_roomy);
        let response = ui.add_enabled(
            label.is_some(),
            button.max_width((ui.available_width() - 320.0).clamp(120.0, 320.0)),
        );
        let response = response.on_hover_text("Fade all but the row that is selected in the trees");
        if response.clicked() {
            session.act(Command::Highlight);
        }
    }

    fn restriction(&mut self, ui: &mut Ui, navigator: Navigator<'_>, is_roomy: bool) {
        let label = if self.measured.is_some() {
            "Restrict trees to the range"
        } else {
            "Restrict trees to the view"
        };
        let explanation = if navigator.picture.is_sampled {
            "Recompute every tree for this time and these ranks, from the durations of the samples"
        } else {
            "Recompute every tree for this time and these ranks, exactly, from the events"
        };
        let button = Button::quiet(label).icon(Icon("funnel")).labelled(is_roomy);
        let response = ui.add_enabled(navigator.is_zoomed() || self.measured.is_some(), button);
        let response = response
            .on_hover_text(explanation)
            .on_disabled_hover_text("Zoom in or measure a range first");
        if response.clicked() {
            navigator.session.act(Command::RestrictToView);
        }
    }
}

/// Of the row that is selected in the trees, unless that is the root.
fn selected_label(navigator: Navigator<'_>) -> Option<Arc<Label>> {
    let session = navigator.session;
    let selection = session.selection();
    let query = LabelOf {
        study: session.study().clone(),
        view: selection.view,
        row: selection.row,
    };
    let label = session.jobs.ask("timeline", query).latest();
    label.filter(|label| !label.key.is_root())
}

fn depth(ui: &mut Ui, navigator: Navigator<'_>, is_roomy: bool) {
    let mut depth = navigator.depth();
    let deepest = navigator.picture.deepest;
    widgets::subdued(ui, "Depth");
    if ui
        .add_enabled(depth > 0, Button::icon_only(Icon("minus"), "Shallower"))
        .clicked()
    {
        navigator.session.act(Command::Shallower);
    }
    if is_roomy {
        ui.spacing_mut().slider_width = 90.0;
        let slider = Slider::new(&mut depth, 0..=deepest)
            .show_value(false)
            .logarithmic(deepest > 100);
        ui.add(slider).accessible_name("Depth of the call stack");
    }
    if ui
        .add_enabled(depth < deepest, Button::icon_only(Icon("plus"), "Deeper"))
        .clicked()
    {
        navigator.session.act(Command::Deeper);
    }
    ui.label(format!("{depth} of {deepest}"));
    if depth != navigator.depth() {
        navigator.set_depth(depth, Some(Gesture::Sliding));
    }
}

fn toggle<T: Clone + PartialEq>(set: &mut Vec<T>, item: &T) {
    match set.iter().position(|member| member == item) {
        Some(position) => drop(set.remove(position)),
        None => set.push(item.clone()),
    }
}
