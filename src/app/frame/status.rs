//! The status bar: what is open on the left, what is going on at the right.

use eframe::egui::{Align, CursorIcon, Label, Layout, RichText, Sense, Ui, UiBuilder, vec2};

use super::rank_chooser::describe_counted;
use crate::app::command::Command;
use crate::app::session::{Event, Session};
use crate::app::theme;
use crate::app::theme::{GAP, PADDING, Palette};
use crate::app::widgets::{Button, Icon, badge, describe_progress, progress_bar};
use crate::figure::number::Style::Typeset;
use crate::protocol::contrast::ComparisonOf;
use crate::protocol::summary::RunSummary;
use crate::view::Tab;

pub const HEIGHT: f32 = 26.0;

pub fn show(ui: &mut Ui, session: &Session) {
    let rect = ui.max_rect();
    let palette = Palette::of(ui);
    ui.painter().rect_filled(rect, 0, palette.header);
    ui.painter()
        .hline(rect.x_range(), rect.top() + 0.5, palette.hairline_stroke());
    let inner = UiBuilder::new()
        .max_rect(rect.shrink2(vec2(PADDING, 1.0)))
        .layout(Layout::right_to_left(Align::Center));
    let ui = &mut ui.new_child(inner);
    ui.spacing_mut().item_spacing.x = GAP;
    activity(ui, session);
    warnings(ui, session);
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        link(ui, session);
        text(ui, &facts(session).join("  ·  "));
        comparison(ui, session);
    });
}

fn text(ui: &mut Ui, text: &str) {
    ui.add(
        Label::new(
            RichText::new(text)
                .font(theme::small())
                .color(Palette::of(ui).subdued),
        )
        .truncate(),
    );
}

fn link(ui: &mut Ui, session: &Session) {
    let Some(host) = &session.state().host else {
        return;
    };
    let palette = Palette::of(ui);
    let (label, colour) = match session.lost_link() {
        Some(_) => (format!("Not connected to {host}"), palette.warning),
        None => (format!("Connected to {host}"), palette.accent),
    };
    badge(ui, &label, colour)
        .on_hover_text("The runs are read there. Figures, tables and views are saved here.");
}

fn facts(session: &Session) -> Vec<String> {
    let runs = &session.summary().runs;
    let of_each = |fact: &dyn Fn(&RunSummary) -> String| {
        let mut facts: Vec<String> = runs.iter().map(fact).collect();
        if facts.iter().all(|fact| *fact == facts[0]) {
            facts.truncate(1);
        }
        facts.join(" / ")
    };
    // Those of many runs would fill the bar.
    let counts = |count: fn(&RunSummary) -> usize, noun| match (
        runs.iter().map(count).min(),
        runs.iter().map(count).max(),
    ) {
        (Some(least), Some(most)) if runs.len() > 2 && least < most => {
            format!(
                "{} to {}",
                Typeset.count(least),
                Typeset.counted(most, noun)
            )
        }
        _ => of_each(&|run| {
            if count(run) > 0 {
                Typeset.counted(count(run), noun)
            } else {
                "no per-rank values".into()
            }
        }),
    };
    let tools = of_each(&|run| run.origin.tool.to_owned());
    let mut facts = vec![
        tools,
        counts(|run| run.contexts, "context"),
        counts(|run| run.ranks, "rank"),
    ];
    facts.extend(describe_counted(session));
    if session.shows_simulation() {
        facts.push("simulated data".into());
    }
    facts
}

fn activity(ui: &mut Ui, session: &Session) {
    if session.has_waited()
        && let Some((progress, _)) = session.jobs.activity()
    {
        if ui.add(Button::quiet("Cancel")).clicked() {
            session.act(Event::Cancel);
        }
        progress_bar(ui, progress.fraction(), 90.0);
        text(ui, &describe_progress(&progress));
    } else if session.was_cancelled() {
        if ui.add(Button::quiet("Resume").icon(Icon("play"))).clicked() {
            session.act(Event::Resume);
        }
    } else if let Some(remark) = remark(session) {
        ui.add(
            Label::new(
                RichText::new(remark)
                    .font(theme::small())
                    .color(Palette::of(ui).emphasis),
            )
            .truncate(),
        );
    }
}

/// What just happened, else what the pointer can do, else how many rows are selected.
fn remark(session: &Session) -> Option<String> {
    if session.remark.is_some() {
        return session.remark.clone();
    }
    if !session.hint().is_empty() {
        return Some(session.hint().to_owned());
    }
    if !session.tab().is_tree() {
        return None;
    }
    let marked = session.marked_rows()?;
    Some(format!("{} selected", Typeset.counted(marked.len(), "row")))
}

/// The last run's run time, and the lowest paired share of any. Both lead to the Overview.
fn comparison(ui: &mut Ui, session: &Session) {
    if !session.is_comparison() || session.shared_metric(session.metric()).is_none() {
        return;
    }
    let request = ComparisonOf {
        study: session.study().clone(),
        metric: session.metric().to_owned(),
        most_functions: None,
    };
    let Some(comparison) = session.jobs.ask("status", request).latest() else {
        return;
    };
    let last_run = comparison.later_runs.last();
    if let Some(time) = last_run.and_then(|run| run.contrast.run_time) {
        let [before, after] = time
            .change
            .values()
            .map(|seconds| Typeset.quantity(seconds, "s"));
        let text = format!("{} from {before} to {after}", time.title(session.study()));
        link_to_overview(ui, session, &text, "Show what changed");
    }
    let shares = comparison
        .later_runs
        .iter()
        .filter_map(|run| run.matching.matched);
    if let Some(share) = shares.reduce(f64::min) {
        let text = format!("{} of cost paired", Typeset.percent(share));
        link_to_overview(ui, session, &text, "Show the largest unpaired rows");
    }
}

fn link_to_overview(ui: &mut Ui, session: &Session, text: &str, hint: &str) {
    let label = RichText::new(format!("·  {text}"))
        .font(theme::small())
        .color(Palette::of(ui).subdued);
    let response = ui
        .add(Label::new(label).truncate().sense(Sense::click()))
        .on_hover_cursor(CursorIcon::PointingHand);
    if response.on_hover_text(hint).clicked() {
        session.act(Command::Show(Tab::Overview));
    }
}

fn warnings(ui: &mut Ui, session: &Session) {
    let count: usize = (0..session.study().runs.len())
        .map(|run| session.warnings(run).len())
        .sum();
    if count > 0 {
        let label = Typeset.counted(count, "warning");
        if ui
            .add(Button::quiet(&label).dot(Palette::of(ui).warning))
            .clicked()
        {
            session.act(Command::Warnings);
        }
    }
}
