//! The cards that hold a later run's numbers against the baseline's.

use eframe::egui::{Color32, Response, Ui};

use super::line::Line;
use super::line::STYLE;
use super::parts::{colour_of_activity, colour_of_change, footnote, headline, title_of, titled};
use crate::analysis::compare::changes::Change;
use crate::analysis::overview::{Activity, Efficiency};
use crate::app::frame::{run_colour, run_letter, run_title};
use crate::app::session::Session;
use crate::app::theme::Palette;
use crate::figure::number::{NumberFormat, largest};
use crate::model::Metric;
use crate::protocol::compare::Changes;
use crate::protocol::overview_words;
use crate::protocol::overview_words::EfficiencyRow;
use crate::view::Action;

fn subject(changes: &Changes) -> String {
    format!(
        "{}{}",
        title_of(&changes.metric),
        if changes.is_per_process {
            " per process"
        } else {
            ""
        }
    )
}

pub fn total(ui: &mut Ui, session: &Session, changes: &Changes, later: usize) {
    let (total @ Change(values), unit) = (changes.total, &changes.metric.unit);
    titled(ui, "Total change", &subject(changes), |ui| {
        ui.columns_const(|[before, after, change]| {
            for (value, (ui, run)) in values.into_iter().zip([(before, 0), (after, later)]) {
                let (value, caption) = (
                    STYLE.quantity(value.unwrap_or(f64::NAN), unit),
                    run_title(session, run),
                );
                ui.vertical(|ui| {
                    headline(
                        ui,
                        &value,
                        Palette::of(ui).emphasis,
                        Some(run_colour(run)),
                        &caption,
                    )
                });
            }
            let amount = STYLE.signed_quantity(total.difference(), unit);
            let (number, caption) = match total.relative() {
                Some(0.0) => ("None".to_owned(), "The totals are equal".to_owned()),
                Some(fraction) => (STYLE.signed_percent(fraction), amount),
                None => (amount, String::new()),
            };
            change.vertical(|ui| {
                headline(
                    ui,
                    &number,
                    colour_of_change(ui, total.difference()),
                    None,
                    &caption,
                )
            });
        });
        for remark in &changes.remarks {
            footnote(ui, Some(remark.clone()));
        }
    });
}

pub fn activities(ui: &mut Ui, changes: &Changes, parts: &[(Activity, Change)], later: usize) {
    if parts.is_empty() {
        return;
    }
    titled(ui, "Where it goes", &subject(changes), |ui| {
        let values = parts
            .iter()
            .flat_map(|(_, change)| [change.before(), change.after()]);
        let format = NumberFormat::new(&changes.metric.unit, largest(values));
        column_titles(ui, later);
        for &(activity, change) in parts {
            let values = change
                .0
                .map(|value| value.map_or("–".to_owned(), |value| format.with_unit(value)));
            let difference = format!("{} {}", format.signed(change.difference()), format.unit());
            row(
                ui,
                activity.title(),
                values,
                difference.trim_end(),
                colour_of_activity(ui, activity),
                true,
            );
        }
    });
}

pub fn efficiencies(ui: &mut Ui, both: &[Efficiency; 2], later: usize) {
    titled(ui, "Efficiency", "", |ui| {
        column_titles(ui, later);
        let [before, after] = both.each_ref().map(overview_words::efficiencies);
        for EfficiencyRow {
            title,
            definition,
            value: before,
            ..
        } in before
        {
            let Some(after) = after
                .iter()
                .find(|row| row.title == title)
                .map(|row| row.value)
            else {
                continue;
            };
            let values = [before, after].map(|value| STYLE.percent(value));
            let points = STYLE
                .signed_percent(after - before)
                .replace("\u{2009}%", " points");
            let colour = if values[0] == values[1] {
                Palette::of(ui).faint
            } else {
                colour_of_change(ui, before - after)
            };
            row(ui, title, values, &points, colour, true).on_hover_text(definition);
        }
    });
}

pub fn other_metrics(ui: &mut Ui, session: &Session, totals: &[(Metric, Change)], later: usize) {
    if totals.is_empty() {
        return;
    }
    let (changed, unchanged): (Vec<_>, Vec<_>) = totals
        .iter()
        .partition(|(_, change)| change.difference() != 0.0);
    titled(ui, "Other metrics", "Totals", |ui| {
        if !changed.is_empty() {
            column_titles(ui, later);
        }
        for (metric, change) in changed {
            let values =
                [change.before(), change.after()].map(|value| STYLE.quantity(value, &metric.unit));
            let relative = change
                .relative()
                .map_or("new".to_owned(), |fraction| STYLE.signed_percent(fraction));
            let line = row(
                ui,
                title_of(metric),
                values,
                &relative,
                colour_of_change(ui, change.difference()),
                false,
            );
            if line
                .on_hover_text("Explain the change in this metric")
                .clicked()
            {
                session.act(Action::Metric(metric.name.clone()));
            }
        }
        let names: Vec<&str> = unchanged
            .iter()
            .map(|(metric, _)| title_of(metric))
            .collect();
        footnote(
            ui,
            (!names.is_empty()).then(|| format!("Unchanged: {}.", names.join(", "))),
        );
    });
}

fn column_titles(ui: &mut Ui, later: usize) {
    Line::titles(ui, [&run_letter(0), &run_letter(later)], "Change");
}

fn row(
    ui: &mut Ui,
    name: &str,
    [a, b]: [String; 2],
    value: &str,
    colour: Color32,
    is_plain: bool,
) -> Response {
    Line {
        name,
        compared: Some([&a, &b]),
        value,
        colour: Some(colour),
        is_plain,
        ..Line::default()
    }
    .show(ui)
}
