//! What stands in the way of a comparison, each with the way round it.

use crate::app::session::Event;
use std::sync::Arc;

use eframe::egui::{Align, Frame, Label, Layout, RichText, Ui};

use crate::analysis::metrics::SharedMetric;
use crate::analysis::table::RowKey;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette, RADIUS, TIGHT};
use crate::app::widgets::{Button, Icon, at_right};
use crate::figure::number::Style::Typeset;
use crate::protocol::compare::{BY_FUNCTION, Matching, MatchingOf, RunPair};
use crate::protocol::{Source, Study};
use crate::view::{Action, Tab};

struct Advice {
    text: String,
    remedy: &'static str,
    action: Event,
}

/// How well the baseline pairs with run `later`, once that is known.
pub fn matching(session: &Session, later: usize) -> Option<Arc<Matching>> {
    session.shared_metric(session.metric())?;
    let against = RunPair {
        run: later,
        ..RunPair::last_run(session.study(), session.metric())
    };
    session
        .jobs
        .ask(("matching", later), MatchingOf(against))
        .latest()
}

fn missing_metric(session: &Session) -> Option<Advice> {
    let summary = session.summary();
    let shared = session.shared_metric(session.metric())?;
    let lacking = shared.runs.iter().position(Option::is_none)?;
    let text = match summary.metrics.0.iter().any(SharedMetric::is_common) {
        true => format!(
            "{} has no metric {}, so no change in it can be shown.",
            summary.runs[lacking].label,
            shared.metric.title()
        ),
        false => {
            "The runs have no metric in common. Their rows are paired, but no change can be shown."
                .to_owned()
        }
    };
    Some(Advice {
        text,
        remedy: "Pair metrics by hand…",
        action: Command::PairMetrics.into(),
    })
}

fn little_paired(session: &Session, later: usize) -> Option<Advice> {
    let text = matching(session, later)?.trouble.clone()?;
    Some(Advice {
        text,
        remedy: "Compare by function",
        action: Action::Show(BY_FUNCTION, RowKey::default()).into(),
    })
}

fn doubtful_workers(session: &Session) -> Option<Advice> {
    let scaling = session.summary().scaling.as_ref()?;
    let text = "All runs have the same number of workers, so their loss is merely a change.".into();
    let advice = Advice {
        text,
        remedy: "Correct the counts…",
        action: Command::Workers.into(),
    };
    scaling.has_equal_workers().then_some(advice)
}

fn unequal_sizes(session: &Session) -> Option<Advice> {
    let (study, sizes) = (
        session.study(),
        session.summary().runs.iter().map(|run| run.cpu_ranks),
    );
    let (fewest, most) = (sizes.clone().min()?, sizes.max()?);
    let is_summed = study.scaling.is_none() && !study.per_process && study.ranks.is_everything();
    let [fewest_ranks, most_ranks] = [fewest, most].map(|count| Typeset.count(count));
    let text = format!(
        "These are sums over {fewest_ranks} to {most_ranks} ranks. Strong or weak scaling allows for that."
    );
    let advice = Advice {
        text,
        remedy: "Divide by the processes",
        action: Command::PerProcess.into(),
    };
    (is_summed && fewest > 0 && most >= 2 * fewest).then_some(advice)
}

/// What concerns the pairing, for the Overview.
pub fn notices(ui: &mut Ui, session: &Session, later: usize) {
    for advice in missing_metric(session)
        .into_iter()
        .chain(little_paired(session, later))
    {
        show(ui, session, advice, None);
    }
}

/// All of it above a tree, one at a time and until it is dismissed.
#[derive(Default)]
pub struct Banner {
    /// For these runs, the remedies that the user has declined.
    dismissed: (Vec<Source>, Vec<&'static str>),
}

impl Banner {
    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Study { runs, .. } = session.study();
        if !session.is_comparison() || !session.tab().is_tree() {
            return;
        }
        if self.dismissed.0 != *runs {
            self.dismissed = (runs.clone(), Vec::new());
        }
        let paths = (1..runs.len())
            .filter(|_| session.tab() == Tab::TopDown)
            .filter_map(|run| little_paired(session, run));
        let mut all = missing_metric(session)
            .into_iter()
            .chain(doubtful_workers(session))
            .chain(paths)
            .chain(unequal_sizes(session));
        if let Some(advice) = all.find(|advice| !self.dismissed.1.contains(&advice.remedy)) {
            Frame::new().inner_margin(TIGHT).show(ui, |ui| {
                show(ui, session, advice, Some(&mut self.dismissed.1))
            });
        }
    }
}

fn show(ui: &mut Ui, session: &Session, advice: Advice, dismissed: Option<&mut Vec<&'static str>>) {
    let palette = Palette::of(ui);
    Frame::new()
        .fill(palette.warning.gamma_multiply(0.12))
        .corner_radius(RADIUS)
        .inner_margin(GAP)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.x = GAP;
            ui.horizontal(|ui| {
                Icon::WARNING.show(ui, 14.0, palette.warning);
                at_right(ui, |ui| {
                    if let Some(dismissed) = dismissed
                        && ui
                            .add(Button::icon_only(Icon("x"), "Dismiss this advice"))
                            .clicked()
                    {
                        dismissed.push(advice.remedy);
                        ui.request_repaint();
                    }
                    if ui.add(Button::new(advice.remedy)).clicked() {
                        session.act(advice.action);
                    }
                    let text =
                        Label::new(RichText::new(advice.text).color(palette.emphasis)).wrap();
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(text));
                });
            });
        });
}
