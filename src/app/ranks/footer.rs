//! The minimum, mean and maximum beneath the rank plot, and the slowest ranks.

use eframe::egui::{Align, Label, Layout, RichText, Sense, Ui, UiBuilder, vec2};

use crate::analysis::statistics::Statistic;
use crate::app::command::Command;
use crate::app::frame::run_letter;
use crate::app::session::Session;
use crate::app::theme;
use crate::app::theme::{GAP, Palette, TIGHT};
use crate::app::widgets::{link, subdued};
use crate::figure::font::Font;
use crate::figure::kinds::distribution::{Distribution, Picked, Series};
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::model::unit::Dimension;
use crate::model::{Scope, unit};

const LINE: f32 = 18.0;

/// One run takes two lines, and several take one each.
pub fn height(distribution: &Distribution, side: Option<usize>) -> f32 {
    match distribution.shown(side).count() {
        0 => 0.0,
        runs => runs.max(2) as f32 * LINE + GAP,
    }
}

/// Gives the rank whose name was clicked.
pub fn show<'a>(
    ui: &mut Ui,
    session: &Session,
    distribution: &'a Distribution,
    side: Option<usize>,
) -> Option<Picked<'a>> {
    let size = largest(
        distribution
            .series
            .iter()
            .flat_map(|series| [series.statistics.min, series.statistics.max]),
    );
    let format = NumberFormat::with_digits(&distribution.subject.unit, size, 4);
    // The largest value of a count or a ratio may well be the best.
    let word = if matches!(
        unit::parse(&distribution.subject.unit),
        Some((Dimension::Time, _))
    ) {
        "slowest"
    } else {
        "highest"
    };
    let is_alone = distribution.shown(side).count() == 1;
    ui.shrink_clip_rect(ui.max_rect());
    ui.spacing_mut().item_spacing = vec2(TIGHT, 0.0);
    let mut clicked = None;
    for (position, series) in distribution.shown(side) {
        let mut named = line(ui, |ui| {
            if distribution.is_comparison() {
                let (rect, _) = ui.allocate_exact_size(vec2(10.0, LINE), Sense::hover());
                ui.painter().circle_filled(
                    rect.left_center() + vec2(3.5, 0.0),
                    3.5,
                    theme::colour_of(series.side().color()),
                );
                subdued(ui, &run_letter(series.side().run));
                ui.add_space(TIGHT);
            }
            statistics(ui, series, &format);
            if is_alone {
                None
            } else {
                slowest(ui, series, word, 1)
            }
        });
        if is_alone && size == 0.0 && session.scope() == Scope::Exclusive {
            line(ui, |ui| offer_inclusive(ui, session));
        } else if is_alone {
            named = line(ui, |ui| slowest(ui, series, word, usize::MAX));
        }
        clicked = clicked.or(named.map(|point| (position, point)));
    }
    let (position, point) = clicked?;
    let of_series = |(own, series): (usize, &'a Series)| {
        (
            &*series.points,
            if own == position {
                vec![point]
            } else {
                Vec::new()
            },
        )
    };
    Some(distribution.shown(None).map(of_series).collect())
}

fn line<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), LINE));
    content(
        &mut ui.new_child(
            UiBuilder::new()
                .max_rect(rect)
                .layout(Layout::left_to_right(Align::Center)),
        ),
    )
}

/// A number that is cut off would read as another.
fn fits(ui: &Ui, text: &str) -> bool {
    ui.cursor().left() + Font::regular(theme::body().size).width(text) <= ui.clip_rect().right()
}

fn statistics(ui: &mut Ui, series: &Series, format: &NumberFormat) {
    let known = series.statistics;
    if series.values.len() == 1 {
        ui.label(RichText::new(format.with_unit(known.max)).color(Palette::of(ui).emphasis));
        subdued(
            ui,
            &format!(
                "on {} {} alone",
                series.points.grouping.noun(),
                series.points.label(0)
            ),
        );
        return;
    }
    let numbers = [
        ("min", format.value(known.min)),
        ("mean", format.value(known.mean)),
        ("max", format.with_unit(known.max)),
    ];
    let imbalance = Some(known.get(Statistic::Imbalance))
        .filter(|ratio| ratio.is_finite())
        .map(|ratio| ("max/mean", Typeset.ratio(ratio)));
    for (name, number) in numbers.into_iter().chain(imbalance) {
        if !fits(ui, &format!("{name}  {number}")) {
            return;
        }
        subdued(ui, name);
        ui.add(Label::new(RichText::new(number).color(Palette::of(ui).emphasis)).extend());
        ui.add_space(GAP);
    }
}

fn offer_inclusive(ui: &mut Ui, session: &Session) {
    subdued(ui, "no cost of its own");
    ui.add_space(GAP);
    if link(ui, "Show inclusive").clicked() {
        session.act(Command::UseScope(Scope::Inclusive));
    }
}

fn slowest(ui: &mut Ui, series: &Series, word: &str, most: usize) -> Option<usize> {
    if !fits(ui, "slowest  0000.00") {
        return None;
    }
    if series.slowest.is_empty() {
        subdued(
            ui,
            if series.values.len() > 1 {
                "all equal"
            } else {
                ""
            },
        );
        return None;
    }
    // Without a node's name after it, `10.0` would read as a time.
    let is_bare = most > 1 && series.points.node(series.slowest[0]).is_none();
    subdued(
        ui,
        &if is_bare {
            format!("{word} {}", series.points.grouping.noun())
        } else {
            word.into()
        },
    );
    let mut clicked = None;
    for &point in series.slowest.iter().take(most) {
        let (label, points) = (series.points.label(point), &series.points);
        let name = points
            .node(point)
            .filter(|&node| node != label && most > 1)
            .map(|node| format!("{label} on {node}"))
            .filter(|name| point != series.slowest[0] || fits(ui, name))
            .unwrap_or(label.clone());
        if !fits(ui, &name) {
            break;
        }
        if link(ui, &name)
            .on_hover_text(format!("Restrict every view to {}", points.name(point)))
            .clicked()
        {
            clicked = Some(point);
        }
        ui.add_space(GAP);
    }
    clicked
}
