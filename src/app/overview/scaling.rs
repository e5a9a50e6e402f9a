//! The Overview of a scaling study: the loss, the functions that it is in, and the runs.

use eframe::egui::Ui;

use super::line::Line;
use super::line::STYLE;
use super::pairing;
use super::parts::{
    ask, colour_of_change, footnote, go_to, headline, plot_in_card, title_of, titled, two_columns,
};
use crate::app::figure_view::FigureView;
use crate::app::frame::{run_colour, run_title};
use crate::app::session::Session;
use crate::app::theme::Palette;
use crate::app::widgets::{Icon, notice};
use crate::protocol::compare::{BY_FUNCTION, RunPair};
use crate::protocol::plot::changes::CHANGE_ROWS;
use crate::protocol::plot::{Plot, Plotted, ScalingPlot};
use crate::protocol::scaling::{Losses, LossesOf};

pub fn show(ui: &mut Ui, session: &Session, view: &mut FigureView, against: &RunPair) {
    let (study, metric) = (session.study().clone(), session.metric().to_owned());
    let plot = Plot::new(
        Plotted::whole_program(&study, &metric),
        ScalingPlot::default(),
    );
    let Some(losses) = ask(
        ui,
        session,
        LossesOf {
            study,
            metric,
            most: CHANGE_ROWS,
        },
    ) else {
        return;
    };
    if let Some(doubt) = losses.doubt() {
        notice(ui, Icon::WARNING, Palette::of(ui).warning, doubt);
    }
    let findings = |ui: &mut Ui| {
        loss(ui, &losses);
        functions(ui, session, &losses);
        runs(ui, session, &losses);
    };
    two_columns(ui, findings, |ui| {
        titled(ui, "Whole program", "", |ui| {
            plot_in_card(ui, session, view, plot)
        });
        pairing::show(ui, session, against);
    });
}

fn loss(ui: &mut Ui, losses: &Losses) {
    let (scaling, (smallest, largest)) = (&losses.scaling, losses.scaling.extremes());
    titled(
        ui,
        &format!("{} scaling", scaling.kind.title()),
        title_of(&losses.metric),
        |ui| {
            let workers = format!(
                "{} to {}",
                STYLE.count(scaling.workers[smallest]),
                STYLE.count(scaling.workers[largest])
            );
            let emphasis = Palette::of(ui).emphasis;
            let size = STYLE.percent(losses.loss.abs());
            let mut numbers = Vec::new();
            if losses.is_ratio {
                numbers.push((
                    size,
                    emphasis,
                    if losses.loss < 0.0 { "lower" } else { "higher" },
                ));
            } else {
                numbers.push((
                    size,
                    colour_of_change(ui, losses.loss),
                    if losses.loss < 0.0 { "gained" } else { "lost" },
                ));
                numbers.push((
                    STYLE.percent(losses.efficiency(largest)),
                    emphasis,
                    "efficiency",
                ));
            }
            numbers.push((workers, emphasis, "workers"));
            ui.columns(numbers.len(), |columns| {
                for (ui, (number, colour, caption)) in columns.iter_mut().zip(numbers) {
                    ui.vertical(|ui| headline(ui, &number, colour, None, caption));
                }
            });
        },
    );
}

fn functions(ui: &mut Ui, session: &Session, losses: &Losses) {
    titled(
        ui,
        "Where it is lost or gained",
        &format!("Loss, {}", losses.scope.name()),
        |ui| {
            for (label, loss) in &losses.functions {
                let value = losses.verb(*loss);
                let colour = Some(colour_of_change(ui, *loss));
                let line = Line {
                    name: &label.short_name,
                    value,
                    share: Some(loss.abs()),
                    colour,
                    ..Line::default()
                };
                if line.show(ui).on_hover_text(&label.full_name).clicked() {
                    go_to(
                        session,
                        BY_FUNCTION,
                        label.key,
                        session.metric(),
                        losses.scope,
                    );
                }
            }
            let note = if losses.functions.is_empty() {
                "No function departs from the ideal."
            } else {
                "As shares of the largest run."
            };
            footnote(ui, Some(note.to_owned()));
        },
    );
}

fn runs(ui: &mut Ui, session: &Session, losses: &Losses) {
    let quantity = losses.quantity(title_of(&losses.metric));
    let subtitle = if losses.is_ratio {
        quantity
    } else {
        format!("{quantity}, and efficiency")
    };
    titled(ui, "Runs", &subtitle, |ui| {
        let mut runs: Vec<_> = losses.scaling.workers.iter().enumerate().collect();
        runs.sort_by_key(|&(_, workers)| workers);
        for (position, &workers) in runs {
            let line = Line {
                name: &run_title(session, position),
                aside: &STYLE.counted(workers, "worker"),
                value: &STYLE.quantity(losses.per_worker[position], &losses.metric.unit),
                share: Some(losses.efficiency(position)).filter(|share| share.is_finite()),
                colour: Some(run_colour(position)),
                is_plain: true,
                ..Line::default()
            };
            line.show(ui);
        }
    });
}
