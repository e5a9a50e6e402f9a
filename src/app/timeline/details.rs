//! What the timeline says of a thing: in a tooltip, in the panel beside it, and what can be done with it.

use std::sync::Arc;

use eframe::egui::{Label, Response, RichText, ScrollArea, Ui, vec2};

use super::navigation::Navigator;
use super::pane::{Picked, TimelinePane};
use crate::analysis::timeline::subject::Subject;
use crate::analysis::view::ViewKind;
use crate::app::command::Command;
use crate::app::theme::{GAP, Palette};
use crate::app::widgets::{Icon, Item, boxed};
use crate::app::{theme, widgets};
use crate::engine::jobs::Asked;
use crate::figure::timeline::LabelledRow;
use crate::protocol::timeline::{Details, Explain, TimelineTarget, Viewpoint};
use crate::view::Action;

fn ask(navigator: Navigator<'_>, slot: &str, target: TimelineTarget) -> Asked<Option<Details>> {
    navigator
        .session
        .jobs
        .ask(slot, Explain(navigator.choice.trace(), target))
}

pub fn tooltip(response: &Response, navigator: Navigator<'_>, target: TimelineTarget) {
    if let Some(details) = ask(navigator, "timeline hover", target)
        .latest()
        .as_deref()
        .and_then(Option::as_ref)
    {
        response.clone().on_hover_ui_at_pointer(boxed(|ui| {
            ui.set_width(260.0);
            describe(ui, details);
        }));
    }
}

pub fn menu(
    ui: &mut Ui,
    navigator: Navigator<'_>,
    target: Option<&TimelineTarget>,
    row: Option<&LabelledRow>,
) {
    ui.set_width(250.0);
    let answer = target.and_then(|target| ask(navigator, "timeline menu", target.clone()).ready());
    if let Some(details) = answer.as_deref().and_then(Option::as_ref) {
        actions(ui, navigator, details);
        widgets::rule(ui);
    }
    if let Some(row) = row
        && let Some(rank) = row.rank
    {
        let label = format!("Restrict trees to rank {}", row.short_label);
        if ui.add(Item::new(&label).icon(Icon("funnel"))).clicked() {
            let ranks = [rank.0].into_iter().collect();
            navigator.restrict(&navigator.picture.times.home, Some(ranks));
        }
    }
    if ui
        .add_enabled(
            navigator.is_zoomed(),
            Item::new("Show all").icon(Icon("arrows-out")),
        )
        .clicked()
    {
        navigator.reset();
    }
}

impl TimelinePane {
    pub(super) fn details(&mut self, ui: &mut Ui, navigator: Navigator<'_>) {
        let selected = &navigator.choice.viewpoint.selected;
        let chain = match selected {
            Some(TimelineTarget::Chain(wait)) => Some(*wait),
            _ => None,
        };
        if std::mem::replace(&mut self.chain, chain) != chain && chain.is_some() {
            self.picked = Some(Picked::Follow);
        }
        let asked = navigator
            .choice
            .viewpoint
            .selected
            .clone()
            .map(|target| ask(navigator, "timeline details", target));
        if let Some(Asked::Ready(answer)) = &asked {
            self.follow_pick(navigator, answer);
        }
        let answer = asked.as_ref().and_then(Asked::latest);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            widgets::padded(ui, |ui| match answer.as_deref().and_then(Option::as_ref) {
                Some(details) => selection(ui, navigator, details),
                None if chain.is_some() && matches!(asked, Some(Asked::Ready(_))) => {
                    widgets::note(ui, "This wait lies before the end of MPI_Init or after the start of MPI_Finalize, where no causes are sought.");
                }
                None => {
                    self.summaries(ui, navigator);
                    ui.add_space(GAP);
                    if widgets::link(ui, "Keys and mouse").clicked() {
                        navigator.session.act(Command::Keys);
                    }
                }
            });
        });
    }

    fn follow_pick(&mut self, navigator: Navigator<'_>, answer: &Arc<Option<Details>>) {
        let (Some(picked), Some(details)) = (self.picked.take(), &**answer) else {
            return;
        };
        if let Some(context) = details.context {
            navigator.session.amend(Action::Select(
                ViewKind::TopDown,
                navigator.row_key(context),
            ));
        }
        if picked == Picked::Follow {
            let viewpoint = Viewpoint {
                window: Some(details.surroundings()),
                rows: None,
                unfolded: details.row.as_ref().map(|&(row, _)| row),
                ..navigator.choice.viewpoint.clone()
            };
            let run = navigator.choice.source().id();
            navigator.session.amend(Action::Timeline { run, viewpoint });
        }
        if picked == Picked::Zoom {
            navigator.zoom_to(details.surroundings());
        }
    }
}

fn selection(ui: &mut Ui, navigator: Navigator<'_>, details: &Details) {
    describe(ui, details);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.add_space(GAP);
    actions(ui, navigator, details);
    chain(ui, navigator, details);
    if !details.stack.is_empty() {
        ui.add_space(GAP);
        widgets::group_title(ui, "Call stack");
    }
    let shown = navigator.depth().min(details.stack.len().saturating_sub(1));
    for (depth, (frame, name)) in details.stack.iter().enumerate() {
        let number = depth.to_string();
        let item = ui.add(Item::new(name).note(&number).highlighted(depth == shown));
        if item
            .on_hover_text("Show this depth, and select it in the trees")
            .clicked()
        {
            navigator.set_depth(depth, None);
            navigator
                .session
                .act(Action::Select(ViewKind::TopDown, navigator.row_key(*frame)));
        }
    }
}

fn chain(ui: &mut Ui, navigator: Navigator<'_>, details: &Details) {
    if details.steps.is_empty() {
        return;
    }
    ui.add_space(GAP);
    widgets::group_title(ui, "From the cause to the wait");
    for (step, subject) in details.steps.iter().zip(&details.subjects) {
        if ui.add(Item::new(step)).on_hover_text(step).clicked() {
            navigator.zoom_to(subject.surroundings());
        }
    }
}

fn describe(ui: &mut Ui, details: &Details) {
    const LONGEST_TITLE: usize = 400;
    let title: String = details.title.chars().take(LONGEST_TITLE).collect();
    ui.add(
        Label::new(
            RichText::new(title)
                .font(theme::strong())
                .color(Palette::of(ui).emphasis),
        )
        .wrap(),
    );
    details
        .facts
        .iter()
        .for_each(|(label, text)| fact(ui, label, text));
}

fn fact(ui: &mut Ui, label: &str, text: &str) {
    const LABEL_WIDTH: f32 = 86.0;
    ui.spacing_mut().item_spacing.y = theme::TIGHT;
    ui.spacing_mut().interact_size.y = 16.0;
    ui.horizontal_top(|ui| {
        ui.allocate_ui(vec2(LABEL_WIDTH, 16.0), |ui| {
            ui.set_min_width(LABEL_WIDTH);
            widgets::subdued(ui, label);
        });
        ui.add(Label::new(text).wrap());
    });
}

fn actions(ui: &mut Ui, navigator: Navigator<'_>, details: &Details) {
    let mut offer = |icon, label: &str| ui.add(Item::new(label).icon(Icon(icon))).clicked();
    let subject = &details.subjects[0];
    let span = subject.span();
    if offer("magnifying-glass-plus", "Zoom to it") {
        navigator.zoom_to(details.surroundings());
    }
    if let Subject::Wait(wait) = subject
        && wait.cause().is_some()
        && offer("path", "Follow it to its cause")
    {
        navigator.change(None, |viewpoint| {
            viewpoint.selected = Some(TimelineTarget::Chain(*wait))
        });
    }
    if let Some((row, label)) = &details.row
        && navigator.choice.viewpoint.unfolded != Some(*row)
        && offer("stack", &format!("Unfold rank {label}"))
    {
        navigator.toggle(*row);
    }
    if let Some(context) = details.context
        && offer("tree-view", "Show in the top-down tree")
    {
        navigator
            .session
            .act(Action::Show(ViewKind::TopDown, navigator.row_key(context)));
    }
    if !span.is_empty() && offer("funnel", "Restrict trees to its time") {
        navigator.restrict(&span, None);
    }
}
