//! The Overview of several runs: the total change, the functions that explain it, and how well the runs pair.

use std::sync::Arc;

use eframe::egui::{CursorIcon, Ui};

use super::line::STYLE;
use super::parts::{ask, figure_in_card, go_to, plot_in_card, titled, two_columns};
use super::{changes, contrast, pairing, parts, scaling};
use crate::app::figure_view::FigureView;
use crate::app::frame::{advice, measures, run_letter};
use crate::app::session::{Event, Session};
use crate::app::theme::{PADDING, TIGHT};
use crate::app::widgets::segmented;
use crate::figure::Figure;
use crate::protocol::compare::{
    ActivityChangesOf, BY_FUNCTION, Changes, ChangesOf, OtherChangesOf, RunPair,
};
use crate::protocol::contrast::ContrastOf;
use crate::protocol::plot::changes::{CHANGE_ROWS, change_chart};
use crate::protocol::plot::{
    ChangesPlot, Plot, Plotted, RankFactsOf, RankShape, RanksPlot, ScalingPlot,
};

#[derive(Default)]
pub struct ComparisonOverview {
    /// Of three or more runs, the one that the user holds against the baseline.
    later: Option<usize>,
    chart: Option<(Arc<Changes>, Arc<dyn Figure>)>,
    chart_view: FigureView,
    ranks_view: FigureView,
}

impl ComparisonOverview {
    fn against(&self, session: &Session) -> RunPair {
        let metric = match session.summary().metrics.to_compare(session.metric()) {
            Ok(shared) => &shared.metric.name,
            Err(_) => session.metric(),
        };
        let mut against = RunPair::last_run(session.study(), metric);
        against.run = self
            .later
            .filter(|&later| later < against.run)
            .unwrap_or(against.run);
        against
    }

    pub fn export(&self, session: &Session) {
        let against = self.against(session);
        let plot = if against.study.scaling.is_some() {
            Plot::new(whole_program(&against), ScalingPlot::default())
        } else {
            changes_plot(&against)
        };
        session.act(Event::ExportFigure(Box::new(plot), Default::default()));
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let against = self.against(session);
        self.heading(ui, session, against.run);
        ui.spacing_mut().item_spacing = [PADDING; 2].into();
        let Some(metric) = session.shared_metric(session.metric()) else {
            return;
        };
        advice::notices(ui, session, against.run);
        if metric.runs[0].and(metric.runs[against.run]).is_none() {
            if let Some(found) = ask(ui, session, ContrastOf(against.clone())) {
                if let Some(time) = found.run_time {
                    contrast::run_time(ui, session, time, against.run);
                }
                contrast::differences(ui, &found.differences, against.run);
            }
            pairing::show(ui, session, &against);
        } else if session.study().scaling.is_some() {
            scaling::show(ui, session, &mut self.chart_view, &against);
        } else if let Some(changes) = ask(
            ui,
            session,
            ChangesOf {
                against: against.clone(),
                most: CHANGE_ROWS,
            },
        ) {
            self.cards(ui, session, &against, &changes);
        }
    }

    fn heading(&mut self, ui: &mut Ui, session: &Session, mut later: usize) {
        let (runs, is_scaling) = (&session.summary().runs, session.study().scaling.is_some());
        let title = match is_scaling {
            true => format!("Scaling over {}", STYLE.counted(runs.len(), "run")),
            false => format!("From {} to {}", runs[0].label, runs[later].label),
        };
        let describe = |run: usize| {
            let ranks = Some(runs[run].ranks)
                .filter(|&count| count > 0)
                .map(|count| STYLE.counted(count, "rank"));
            let facts = [
                Some(runs[run].origin.tool.to_owned()),
                Some(STYLE.counted(runs[run].contexts, "context")),
                ranks,
            ];
            format!(
                "{}: {}",
                run_letter(run),
                facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
            )
        };
        let described = (0..runs.len()).filter(|&run| is_scaling || run == 0 || run == later);
        parts::heading(ui, &title, &described.map(describe).collect::<Vec<_>>());
        ui.add_space(TIGHT);
        ui.horizontal(|ui| measures::show(ui, session));
        if runs.len() > 2 && !is_scaling {
            let labels: Vec<String> = (1..runs.len())
                .map(|run| format!("A to {}", run_letter(run)))
                .collect();
            let choices: Vec<(usize, &str)> =
                (1..).zip(labels.iter().map(String::as_str)).collect();
            if ui
                .horizontal(|ui| segmented(ui, &mut later, &choices))
                .inner
            {
                self.later = Some(later);
                ui.request_repaint();
            }
        }
        ui.add_space(PADDING - TIGHT);
    }

    fn cards(&mut self, ui: &mut Ui, session: &Session, against: &RunPair, changes: &Arc<Changes>) {
        self.chart.take_if(|(kept, _)| !Arc::ptr_eq(kept, changes));
        let draw = || {
            (
                changes.clone(),
                Arc::new(change_chart(changes, changes.functions.len())) as Arc<dyn Figure>,
            )
        };
        let (_, chart) = self.chart.get_or_insert_with(draw);
        let found = ask(ui, session, ContrastOf(against.clone()));
        let first = |ui: &mut Ui| {
            if let Some(time) = found.as_ref().and_then(|found| found.run_time) {
                contrast::run_time(ui, session, time, against.run);
            }
            changes::total(ui, session, changes, against.run);
            contrast::noise(ui, session, changes);
            functions(ui, session, &mut self.chart_view, chart, changes, against);
            pairing::show(ui, session, against);
        };
        two_columns(ui, first, |ui| {
            if let Some(found) = &found {
                contrast::differences(ui, &found.differences, against.run);
            }
            if let Some(found) = ask(ui, session, ActivityChangesOf(against.clone())) {
                changes::activities(ui, changes, &found.activities, against.run);
                found
                    .efficiencies
                    .iter()
                    .for_each(|both| changes::efficiencies(ui, both, against.run));
            }
            largest_change_by_rank(ui, session, &mut self.ranks_view, changes, against);
            if let Some(totals) = ask(ui, session, OtherChangesOf(against.clone())) {
                changes::other_metrics(ui, session, &totals, against.run);
            }
        });
    }
}

fn whole_program(against: &RunPair) -> Plotted {
    Plotted::whole_program(&against.study, &against.metric)
}

fn changes_plot(against: &RunPair) -> Plot {
    let mut of = whole_program(against);
    if against.study.runs.len() > 2 {
        of.only_run = Some(against.run);
    }
    Plot::new(of, ChangesPlot::default())
}

fn functions(
    ui: &mut Ui,
    session: &Session,
    view: &mut FigureView,
    chart: &Arc<dyn Figure>,
    changes: &Changes,
    against: &RunPair,
) {
    let share = STYLE.percent(changes.explained_share());
    let remark = match changes.explaining {
        0 => String::new(),
        _ if changes.noise.is_some() => {
            "Lines are 95\u{2009}% intervals. Pale bars are within noise.".to_owned()
        }
        1 => format!("The first has {share} of all change, up and down."),
        count => format!("The first {count} have {share} of all change, up and down."),
    };
    titled(ui, "Functions that explain it", "", |ui| {
        let plot = changes_plot(against);
        let (response, item) = figure_in_card(ui, session, view, chart, (plot, &remark));
        if let Some((label, _)) = item.and_then(|item| changes.functions.get(item)) {
            ui.set_cursor_icon(CursorIcon::PointingHand);
            if response.clicked() {
                go_to(
                    session,
                    BY_FUNCTION,
                    label.key,
                    session.metric(),
                    changes.scope,
                );
            }
        }
    });
}

/// Whether all ranks share in the change, or a few make it. Left out without values on two ranks.
fn largest_change_by_rank(
    ui: &mut Ui,
    session: &Session,
    view: &mut FigureView,
    changes: &Changes,
    against: &RunPair,
) {
    let Some((label, _)) = changes.functions.first() else {
        return;
    };
    let of = Plotted {
        view: BY_FUNCTION,
        row: label.key,
        scope: changes.scope,
        ..whole_program(against)
    };
    let plot = Plot::new(of, RanksPlot::default());
    let Some(facts) = ask(ui, session, RankFactsOf(plot.clone())) else {
        return;
    };
    if matches!(facts.shape, RankShape::Chart { .. }) && facts.runs.iter().any(|run| run.points > 1)
    {
        titled(ui, "The largest change, by rank", &label.short_name, |ui| {
            plot_in_card(ui, session, view, plot)
        });
    }
}
