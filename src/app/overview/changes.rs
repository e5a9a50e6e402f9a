//! The cards that hold a later run's numbers against the baseline's.

use eframe::egui::{Color32, Response, Ui};

use super::line::Line;
use super::line::STYLE;
use super::parts::{colour_of_activity, colour_of_change, footnote, headline, title_of, titled};
use crate::analysis::compare::changes::Change;
use crate::analysis::noise::Noise;
use crate::analysis::overview::{Activity, Efficiency};
use crate::app::frame::{advice, run_colour, run_letter, run_title};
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
    titled(ui, "Total change", &subject(changes), |ui| {
        let noise = changes.noise.as_ref().and_then(|noise| noise.total);
        let colour = colour_of_change(ui, session.worsening(changes.total.difference()));
        headlines(
            ui,
            session,
            (changes.total, noise),
            &changes.metric.unit,
            colour,
            later,
        );
        for remark in advice::remarks(session, later) {
            footnote(ui, Some(remark));
        }
    });
}

/// Both values and the change in large type, and what repetitions say about it.
pub fn headlines(
    ui: &mut Ui,
    session: &Session,
    (change, noise): (Change, Option<Noise>),
    unit: &str,
    mut colour: Color32,
    later: usize,
) {
    let palette = Palette::of(ui);
    let is_noise =
        noise.is_some_and(|noise| !noise.is_distinct && noise.interval != Some([0.0; 2]));
    if is_noise {
        colour = palette.subdued;
    }
    ui.columns_const(|[before, after, difference]| {
        for (value, (ui, run)) in change
            .values()
            .into_iter()
            .zip([(before, 0), (after, later)])
        {
            let value = STYLE.quantity(value, unit);
            let caption = run_title(session, run);
            ui.vertical(|ui| {
                headline(
                    ui,
                    &value,
                    palette.emphasis,
                    Some(run_colour(run)),
                    &caption,
                )
            });
        }
        let amount = STYLE.signed_quantity(change.difference(), unit);
        let (number, caption) = match change.relative() {
            Some(0.0) if !is_noise => ("None".to_owned(), "The totals are equal".to_owned()),
            Some(fraction) => (STYLE.signed_percent(fraction), amount),
            None => (amount, String::new()),
        };
        difference.vertical(|ui| headline(ui, &number, colour, None, &caption));
    });
    let interval = STYLE.interval(noise);
    if !interval.is_empty() {
        let verdict = if is_noise {
            "Not distinguishable from noise. "
        } else {
            ""
        };
        footnote(
            ui,
            Some(format!("{verdict}The 95\u{2009}% interval is {interval}.")),
        );
    }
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
                colour_of_change(ui, session.worsening_of(&metric.name, change.difference())),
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
