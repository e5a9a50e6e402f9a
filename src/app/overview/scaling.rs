//! The Overview of a scaling study: the loss, the functions that it is in, and the runs.

use eframe::egui::{Align, Label, Layout, RichText, Ui};

use super::line::Line;
use super::line::STYLE;
use super::pairing;
use super::parts::{
    ask, colour_of_change, footnote, go_to, headline, plot_in_card, title_of, titled, two_columns,
};
use crate::analysis::studies::groups::brief;
use crate::app::figure_view::FigureView;
use crate::app::frame::{run_colour, run_title};
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette, TIGHT};
use crate::app::widgets::{Button, Icon, capitalised, notice};
use crate::order::OrderBy;
use crate::protocol::compare::{BY_FUNCTION, RunPair};
use crate::protocol::plot::changes::CHANGE_ROWS;
use crate::protocol::plot::{Plot, Plotted, ScalingPlot};
use crate::protocol::scaling::{Explanation, ExplanationOf, Losses, LossesOf};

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
    let explanation = ExplanationOf(session.study().clone());
    let explanation = session.jobs.ask("overview", explanation).ready();
    let findings = |ui: &mut Ui| {
        loss(ui, &losses);
        if let Some(explanation) = &explanation {
            more_steps(ui, session, &losses, explanation);
        }
        functions(ui, session, &losses);
        runs(ui, session, &losses);
    };
    two_columns(ui, findings, |ui| {
        titled(ui, "Whole program", "", |ui| {
            plot_in_card(ui, session, view, plot)
        });
        if let Some(explanation) = &explanation {
            efficiencies(ui, &losses, explanation);
        }
        pairing::show(ui, session, against);
    });
}

fn loss(ui: &mut Ui, losses: &Losses) {
    let scaling = &losses.scaling;
    let (smallest, largest) = scaling.extremes();
    titled(
        ui,
        &format!("{} scaling", scaling.kind.title()),
        title_of(&losses.metric),
        |ui| {
            let emphasis = Palette::of(ui).emphasis;
            let size = STYLE.percent(losses.loss.abs());
            let mut numbers = Vec::new();
            if !losses.has_ideal() {
                let growth = losses.per_worker[largest] / losses.per_worker[smallest];
                numbers.push((STYLE.ratio(growth), emphasis, "as much"));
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
            numbers.push((losses.extent(STYLE), emphasis, scaling.key()));
            ui.columns(numbers.len(), |columns| {
                for (ui, (number, colour, caption)) in columns.iter_mut().zip(numbers) {
                    ui.vertical(|ui| headline(ui, &number, colour, None, caption));
                }
            });
        },
    );
}

fn more_steps(ui: &mut Ui, session: &Session, losses: &Losses, explanation: &Explanation) {
    let Some(found) = &explanation.more_steps else {
        return;
    };
    let Some(sentence) = found.describe(losses, STYLE) else {
        return;
    };
    titled(ui, "More steps", "", |ui| {
        ui.add(Label::new(sentence).wrap());
        ui.add_space(GAP);
        if ui.add(Button::new("Show the costs per step")).clicked() {
            let function = found.function.stored_name.clone();
            session.change_study(|study| study.per_call = Some(function));
        }
    });
}

/// A line for each run, with its speed-up and its own efficiencies.
fn efficiencies(ui: &mut Ui, losses: &Losses, explanation: &Explanation) {
    let scaling = &losses.scaling;
    let mut factors = explanation.factors();
    factors.retain(|factor| factor.values.iter().any(Option::is_some));
    if factors.is_empty() && !losses.has_ideal() {
        return;
    }
    let mut runs: Vec<usize> = (0..scaling.workers.len()).collect();
    runs.order_by_key(|&run| scaling.place(run));
    let column = |title: &str, text: &dyn Fn(usize) -> String| {
        (
            title.to_owned(),
            runs.iter().map(|&run| text(run)).collect::<Vec<_>>(),
        )
    };
    let mut columns = vec![column(&capitalised(scaling.key()), &|run| {
        brief(&scaling.place(run))
    })];
    if losses.has_ideal() {
        columns.push(column(losses.speedup_title(), &|run| {
            STYLE.fixed(losses.speedup(run), 2)
        }));
    }
    for factor in &factors {
        let text = |run: usize| factor.values[run].map_or("?".into(), |own| STYLE.percent(own));
        columns.push(column(factor.title, &text));
    }
    titled(ui, "Speed-up and efficiencies", "", |ui| {
        ui.columns(columns.len(), |uis| {
            for (ui, (title, cells)) in uis.iter_mut().zip(columns) {
                ui.with_layout(Layout::top_down(Align::Max), |ui| {
                    ui.spacing_mut().item_spacing.y = TIGHT;
                    let title = RichText::new(title).color(Palette::of(ui).subdued);
                    ui.add(Label::new(title).truncate());
                    for cell in cells {
                        ui.add(Label::new(cell).truncate());
                    }
                });
            }
        });
    });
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
    let subtitle = if !losses.has_ideal() {
        quantity
    } else {
        format!("{quantity}, and efficiency")
    };
    titled(ui, "Runs", &subtitle, |ui| {
        let mut runs: Vec<_> = losses.scaling.workers.iter().enumerate().collect();
        runs.order_by_key(|&(position, _)| losses.scaling.place(position));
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
