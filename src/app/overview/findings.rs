//! The first card of a run's Overview: what to fix, the largest gain first, with links to the proof.

use eframe::egui::{Align, Label, Layout, RichText, Ui, vec2};

use super::line::STYLE;
use super::parts::{go_to, titled};
use crate::analysis::findings::{Evidence, Finding, Findings, Moment};
use crate::analysis::overview::Place;
use crate::analysis::view::ViewKind;
use crate::app::session::Session;
use crate::app::theme::{self, GAP, PADDING, Palette, TIGHT};
use crate::app::widgets::{describe_progress, explain, link, subdued};
use crate::engine::jobs::Asked;
use crate::model::Scope;
use crate::protocol::finding_words::{Sentences, name_culprits, sentences, verdict};
use crate::protocol::findings::{FindingSource, FindingsOf};
use crate::protocol::overview::{FUNCTIONS_VIEW, FunctionFindings, Times};
use crate::protocol::timeline::Viewpoint;
use crate::view::{Action, PaneChoices, Tab};

const GAIN_WIDTH: f32 = 84.0;

pub fn show(ui: &mut Ui, session: &Session, times: Option<&Times>) {
    let ask = |source| {
        session
            .jobs
            .ask(source, FindingsOf(session.study().clone(), source))
    };
    let searches: Vec<Asked<Findings>> = FindingSource::of(&session.summary().runs[0])
        .into_iter()
        .map(ask)
        .collect();
    let answers: Vec<_> = searches.iter().filter_map(Asked::latest).collect();
    let findings = Findings::merge(answers.iter().map(|answer| &**answer));
    let order = if findings.list.len() > 1 {
        "Largest gain first"
    } else {
        ""
    };
    titled(ui, "What to fix", order, |ui| {
        let is_complete = searches
            .iter()
            .all(|search| matches!(search, Asked::Ready(_)));
        if is_complete && let Some(times) = times {
            let request = FunctionFindings {
                study: session.study().clone(),
                metric: times.metric.name.clone(),
            };
            let functions = session.jobs.ask("findings", request).latest();
            let functions = functions.as_deref().map(|(_, functions)| functions);
            if let Some(verdict) = verdict(&findings, times, functions, STYLE) {
                paragraph(ui, &verdict);
            }
        }
        for finding in &findings.list {
            show_finding(ui, session, finding);
        }
        for search in &searches {
            match search {
                Asked::Pending { progress, .. } => drop(subdued(ui, &describe_progress(progress))),
                Asked::Failed(error) => explain(ui, error),
                Asked::Ready(_) => {}
            }
        }
    });
}

fn show_finding(ui: &mut Ui, session: &Session, finding: &Finding) {
    ui.add_space(TIGHT);
    ui.horizontal_top(|ui| {
        ui.allocate_ui_with_layout(vec2(GAIN_WIDTH, 0.0), Layout::top_down(Align::Min), |ui| {
            ui.set_width(GAIN_WIDTH);
            if let Some(gain) = finding.gain {
                let share = RichText::new(STYLE.percent(gain.saved / gain.run_time));
                ui.label(share.font(theme::heading()).color(Palette::of(ui).emphasis));
                subdued(ui, gain_caption(finding, gain.is_estimate));
            }
        });
        ui.vertical(|ui| {
            paragraph(ui, &sentences(finding, session.study(), STYLE));
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = PADDING;
                links(ui, session, finding);
            });
        });
    });
    ui.add_space(GAP);
}

fn gain_caption(finding: &Finding, is_estimate: bool) -> &'static str {
    match finding.evidence {
        Evidence::Overhead { .. } | Evidence::Gpu(_) => "at most",
        _ if is_estimate => "estimated",
        _ => "predicted",
    }
}

fn paragraph(ui: &mut Ui, sentences: &Sentences) {
    let palette = Palette::of(ui);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.add(
        Label::new(
            RichText::new(&sentences.statement)
                .font(theme::strong())
                .color(palette.emphasis),
        )
        .wrap(),
    );
    if !sentences.outlook.is_empty() {
        ui.add(Label::new(RichText::new(&sentences.outlook).color(palette.text)).wrap());
    }
}

fn links(ui: &mut Ui, session: &Session, finding: &Finding) {
    let run = &session.summary().runs[0];
    let panes = session.state().panes;
    if let Some(place) = &finding.place {
        if link(ui, &format!("Show {}", place.short_name)).clicked() {
            show_row(session, finding, place, ViewKind::TopDown);
        }
        let ranks = finding
            .culprits
            .as_ref()
            .map_or("its ranks".to_owned(), |culprits| {
                name_culprits(culprits, STYLE)
            });
        if run.ranks > 1 && link(ui, &format!("Plot {ranks}")).clicked() {
            // The finding's numbers are those of the function in all its contexts.
            show_row(session, finding, place, FUNCTIONS_VIEW);
            session.act(Action::Panes(PaneChoices {
                shows_ranks: true,
                ..panes
            }));
        }
        if let Some(source) = &place.source
            && link(ui, source).on_hover_text("Show the source").clicked()
        {
            show_row(session, finding, place, FUNCTIONS_VIEW);
            session.act(Action::Panes(PaneChoices {
                shows_source: true,
                ..panes
            }));
        }
    }
    if matches!(finding.evidence, Evidence::Gpu(_)) && link(ui, "See the GPUs").clicked() {
        session.act(Action::GoTo(Tab::Gpu));
    }
    if run.trace.is_some() && link(ui, "See it in the timeline").clicked() {
        show_in_timeline(session, finding);
    }
}

fn show_row(session: &Session, finding: &Finding, place: &Place, view: ViewKind) {
    // A library's call holds the time of its insides.
    let is_call = matches!(
        finding.evidence,
        Evidence::Overhead { .. } | Evidence::MeanOverhead { .. }
    );
    let scope = if is_call {
        Scope::Inclusive
    } else {
        Scope::Exclusive
    };
    go_to(session, view, place.key, &finding.metric, scope);
}

/// At the finding's moment, or else with its function standing out.
fn show_in_timeline(session: &Session, finding: &Finding) {
    session.act(Action::GoTo(Tab::Timeline));
    if let Some(place) = &finding.place {
        session.act(Action::Select(FUNCTIONS_VIEW, place.key));
    }
    let mut viewpoint = Viewpoint::default();
    if let Some(Moment { window, row }) = &finding.moment {
        viewpoint.window = Some(window.clone());
        viewpoint.unfolded = *row;
    } else {
        let mut marks = session.state().timeline.marks.clone();
        marks.highlights_selection = finding.place.is_some();
        session.act(Action::TimelineMarks(marks));
    }
    session.act(Action::Timeline {
        run: session.summary().runs[0].id,
        viewpoint,
    });
}
