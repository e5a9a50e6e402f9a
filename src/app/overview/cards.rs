//! The cards of one run. One that has nothing to say is left out.

use eframe::egui::{Color32, Ui};

use super::line::Line;
use super::line::STYLE;
use super::parts::{colour_of_activity, footnote, go_to, headline, title_of, titled, wide_meter};
use crate::analysis::names::demangle;
use crate::analysis::overview::{Activity, Functions, MetricTotal, Obstacle, Place};
use crate::analysis::statistics::Statistic;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::theme::{GAP, Palette, TIGHT};
use crate::app::widgets::{Icon, link, notice};
use crate::figure::color;
use crate::figure::number::{NumberFormat, largest};
use crate::model::{Metric, Scope};
use crate::protocol::overview::{FUNCTIONS_VIEW, Times};
use crate::protocol::overview_words;
use crate::view::Tab;

fn colour_of(place: &Place) -> Option<Color32> {
    Some(theme::colour_of(color::function(
        &place.name,
        place.category,
    )))
}

pub fn hottest(ui: &mut Ui, session: &Session, metric: &Metric, functions: &Functions) {
    titled(
        ui,
        "Hottest functions",
        &format!("{}, exclusive", title_of(metric)),
        |ui| {
            let format = NumberFormat::new(
                &metric.unit,
                largest(functions.hottest.iter().map(|hot| hot.value)),
            );
            for hot in &functions.hottest {
                let (name, value) = (
                    &hot.place.short_name,
                    &STYLE.bounded(format.with_unit(hot.value), hot.bound),
                );
                let line = Line {
                    name,
                    value,
                    share: Some(hot.share),
                    colour: colour_of(&hot.place),
                    ..Line::default()
                };
                if line
                    .show(ui)
                    .on_hover_text(demangle(&hot.place.name))
                    .clicked()
                {
                    go_to(
                        session,
                        FUNCTIONS_VIEW,
                        hot.place.key,
                        session.metric(),
                        Scope::Exclusive,
                    );
                }
            }
            footnote(ui, overview_words::hottest_note(functions, STYLE));
        },
    );
}

pub fn imbalance(ui: &mut Ui, session: &Session, metric: &Metric, functions: &Functions) {
    titled(
        ui,
        "Worst imbalance",
        &format!("{}, exclusive", title_of(metric)),
        |ui| {
            for found in functions.most_uneven() {
                let lost = found.statistics.get(Statistic::Lost);
                let value = &if lost.is_nan() {
                    String::new()
                } else {
                    format!(
                        "loses {}",
                        STYLE.bounded(
                            STYLE.quantity(lost, &metric.unit),
                            found.statistics.bound(Statistic::Lost)
                        )
                    )
                };
                let (name, note) = (
                    &found.place.short_name,
                    &overview_words::describe_imbalance(found, &metric.unit, STYLE),
                );
                let line = Line {
                    name,
                    note,
                    value,
                    colour: colour_of(&found.place),
                    ..Line::default()
                };
                if line
                    .show(ui)
                    .on_hover_text(demangle(&found.place.name))
                    .clicked()
                {
                    go_to(
                        session,
                        FUNCTIONS_VIEW,
                        found.place.key,
                        session.metric(),
                        Scope::Exclusive,
                    );
                }
            }
            footnote(ui, overview_words::imbalance_note(functions, STYLE));
        },
    );
}

/// Says why a finding is missing, where it is for want of a premise.
fn left_out(ui: &mut Ui, title: &str, obstacle: Option<Obstacle>) {
    if let Some(obstacle) = obstacle {
        titled(ui, title, "", |ui| {
            footnote(ui, Some(obstacle.sentence().into()))
        });
    }
}

pub fn efficiency(ui: &mut Ui, times: &Times) {
    let Some(efficiency) = times.efficiency.made() else {
        return left_out(ui, "Efficiency", times.efficiency.obstacle());
    };
    titled(ui, "Efficiency", "", |ui| {
        let palette = Palette::of(ui);
        // Below 80 %, the usual advice is to look for the cause.
        let colour = |value: f64| {
            if value < 0.8 {
                palette.worse
            } else {
                palette.measured
            }
        };
        for row in overview_words::efficiencies(efficiency) {
            if row.depth == 0 {
                let shown = ui.vertical(|ui| {
                    headline(
                        ui,
                        &STYLE.percent(row.value),
                        palette.emphasis,
                        None,
                        row.title,
                    );
                    wide_meter(ui, row.value, colour(row.value));
                });
                shown.response.on_hover_text(row.definition);
                ui.add_space(GAP);
                continue;
            }
            let line = Line {
                name: row.title,
                share: Some(row.value),
                colour: Some(colour(row.value)),
                is_plain: true,
                ..Line::default()
            };
            ui.horizontal(|ui| {
                ui.add_space((row.depth - 1) as f32 * 2.0 * GAP);
                line.show(ui).on_hover_text(row.definition);
            });
        }
        footnote(
            ui,
            Some(overview_words::describe_efficiency(
                efficiency,
                &times.metric.unit,
                STYLE,
            )),
        );
    });
}

pub fn shares(ui: &mut Ui, session: &Session, Times { metric, shares, .. }: &Times) {
    let Some(shares) = shares.made() else {
        return left_out(ui, "Where it goes", shares.obstacle());
    };
    titled(ui, "Where it goes", title_of(metric), |ui| {
        let format = NumberFormat::new(
            &metric.unit,
            largest(shares.iter().map(|share| share.value)),
        );
        for share in shares {
            let aside = &share.largest.as_ref().map_or(String::new(), |place| {
                format!("largest is {}", place.short_name)
            });
            let line = Line {
                name: share.activity.title(),
                aside,
                value: &format.with_unit(share.value),
                share: Some(share.share),
                colour: Some(colour_of_activity(ui, share.activity)),
                is_plain: share.largest.is_none(),
                ..Line::default()
            };
            if let (true, Some(place)) = (line.show(ui).clicked(), &share.largest) {
                let scope = if share.activity == Activity::Mpi {
                    Scope::Inclusive
                } else {
                    Scope::Exclusive
                };
                go_to(session, ViewKind::TopDown, place.key, &metric.name, scope);
            }
        }
    });
}

/// `more` is the tab that has the details, if the run has that.
pub fn metric_totals(
    ui: &mut Ui,
    session: &Session,
    title: &str,
    totals: &[MetricTotal],
    more: Option<Tab>,
) {
    if totals.is_empty() {
        return;
    }
    titled(ui, title, "", |ui| {
        let format = NumberFormat::new("s", largest(totals.iter().map(|total| total.seconds)));
        for total in totals {
            let (note, value) = (
                &overview_words::describe_largest(total, STYLE),
                &format.with_unit(total.seconds),
            );
            let colour = colour_of(&total.largest);
            let line = Line {
                name: &total.title,
                note,
                value,
                share: Some(total.share),
                colour,
                ..Line::default()
            };
            if line
                .show(ui)
                .on_hover_text(format!("{}\n{}", total.name, total.description).trim_end())
                .clicked()
            {
                go_to(
                    session,
                    ViewKind::TopDown,
                    total.largest.key,
                    &total.name,
                    Scope::Inclusive,
                );
            }
        }
        if let Some(tab) = more.filter(|tab| tab.is_offered(session.summary())) {
            ui.add_space(TIGHT);
            if link(ui, &format!("More under {}", tab.title())).clicked() {
                session.act(Command::Show(tab));
            }
        }
    });
}

pub fn other_totals(ui: &mut Ui, session: &Session, totals: &[(Metric, f64)]) {
    if totals.is_empty() {
        return;
    }
    titled(ui, "Totals", "", |ui| {
        for (metric, total) in totals {
            let line = Line {
                name: title_of(metric),
                value: &STYLE.quantity(*total, &metric.unit),
                ..Line::default()
            };
            let hover = format!(
                "{}\n{}",
                STYLE.amount(*total, &metric.unit),
                metric.description
            );
            if line.show(ui).on_hover_text(hover.trim_end()).clicked() {
                go_to(
                    session,
                    ViewKind::TopDown,
                    RowKey::default(),
                    &metric.name,
                    Scope::Inclusive,
                );
            }
        }
    });
}

/// What the file says about the run, what is wrong with it, and which other runs its path holds.
pub fn about(ui: &mut Ui, session: &Session) {
    let run = &session.summary().runs[0];
    if !run.origin.runs.is_empty() {
        titled(ui, "Runs at this path", "", |ui| {
            for (position, name) in run.origin.runs.iter().enumerate() {
                let is_plain = position == run.origin.run;
                if (Line {
                    name,
                    value: if is_plain { "shown" } else { "" },
                    is_plain,
                    ..Line::default()
                })
                .show(ui)
                .clicked()
                {
                    session.change_study(|study| study.runs[0].run = Some(position));
                }
            }
        });
    }
    let facts = overview_words::facts(&run.origin, STYLE);
    if facts.is_empty() && session.warnings(0).is_empty() {
        return;
    }
    titled(ui, "About this run", "", |ui| {
        for (name, aside) in &facts {
            Line {
                name,
                aside,
                is_plain: true,
                ..Line::default()
            }
            .show(ui)
            .on_hover_text(aside);
        }
        for warning in session.warnings(0) {
            ui.add_space(TIGHT);
            notice(ui, Icon::WARNING, Palette::of(ui).warning, warning);
        }
    });
}
