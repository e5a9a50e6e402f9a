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
use crate::figure::number::Style::Typeset;
use crate::figure::number::{NumberFormat, largest};
use crate::model::unit::Dimension;
use crate::model::{Scope, unit};
use crate::protocol::plot::{Pick, RankFacts, RunSpread};

const LINE: f32 = 18.0;
pub const LEAST_HEIGHT: f32 = 2.0 * LINE + GAP;

/// One run takes two lines, and several take one each.
pub fn height(facts: &RankFacts, side: Option<usize>) -> f32 {
    match facts.shown(side).count() {
        0 => 0.0,
        runs => runs.max(2) as f32 * LINE + GAP,
    }
}

/// Gives the rank whose name was clicked.
pub fn show(
    ui: &mut Ui,
    session: &Session,
    facts: &RankFacts,
    side: Option<usize>,
) -> Option<Pick> {
    let size = largest(
        facts
            .runs
            .iter()
            .flat_map(|series| [series.statistics.min, series.statistics.max]),
    );
    let format = NumberFormat::with_digits(&facts.unit, size, 4);
    // The largest value of a count or a ratio may well be the best.
    let word = if matches!(unit::parse(&facts.unit), Some((Dimension::Time, _))) {
        "slowest"
    } else {
        "highest"
    };
    let noun = facts.grouping.noun();
    let is_alone = facts.shown(side).count() == 1;
    ui.shrink_clip_rect(ui.max_rect());
    ui.spacing_mut().item_spacing = vec2(TIGHT, 0.0);
    let mut clicked = None;
    for series in facts.shown(side) {
        let mut named = line(ui, |ui| {
            if facts.is_comparison {
                let (rect, _) = ui.allocate_exact_size(vec2(10.0, LINE), Sense::hover());
                ui.painter().circle_filled(
                    rect.left_center() + vec2(3.5, 0.0),
                    3.5,
                    theme::colour_of(series.side.color()),
                );
                subdued(ui, &run_letter(series.side.run));
                ui.add_space(TIGHT);
            }
            statistics(ui, series, noun, &format);
            if is_alone {
                None
            } else {
                slowest(ui, series, noun, word, 1)
            }
        });
        if is_alone && size == 0.0 && session.scope() == Scope::Exclusive {
            line(ui, |ui| offer_inclusive(ui, session));
        } else if is_alone {
            named = line(ui, |ui| slowest(ui, series, noun, word, usize::MAX));
        }
        clicked = clicked.or(named.map(|point| Pick::Point {
            run: series.side.run,
            point,
        }));
    }
    clicked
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

fn statistics(ui: &mut Ui, series: &RunSpread, noun: &str, format: &NumberFormat) {
    let known = series.statistics;
    if series.points == 1 {
        ui.label(RichText::new(format.with_unit(known.max)).color(Palette::of(ui).emphasis));
        subdued(ui, &format!("on {} {} alone", noun, series.first_label));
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
    let mut numbers: Vec<_> = numbers.into_iter().chain(imbalance).collect();
    let texts = numbers
        .iter()
        .map(|(name, number)| format!("{name}  {number}"));
    // Where not all fit, the minimum says the least about an imbalance.
    if !fits(ui, &texts.collect::<Vec<_>>().join("    ")) {
        numbers.remove(0);
    }
    for (name, number) in numbers {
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

fn slowest(ui: &mut Ui, series: &RunSpread, noun: &str, word: &str, most: usize) -> Option<usize> {
    if !fits(ui, "slowest  0000.00") {
        return None;
    }
    if series.slowest.is_empty() {
        subdued(ui, if series.points > 1 { "all equal" } else { "" });
        return None;
    }
    // Without a node's name after it, `10` would read as a time.
    let is_bare = most > 1 && series.slowest[0].node.is_none();
    subdued(
        ui,
        &if is_bare {
            format!("{word} {noun}")
        } else {
            word.into()
        },
    );
    let mut clicked = None;
    for (position, slow) in series.slowest.iter().take(most).enumerate() {
        let mut name = slow.label.clone();
        if let Some(node) = &slow.node
            && *node != slow.label
            && most > 1
        {
            let with_node = format!("{name} on {node}");
            if position > 0 || fits(ui, &with_node) {
                name = with_node;
            }
        }
        if !fits(ui, &name) {
            break;
        }
        if link(ui, &name)
            .on_hover_text(format!("Restrict every view to {}", slow.name))
            .clicked()
        {
            clicked = Some(slow.point);
        }
        ui.add_space(GAP);
    }
    clicked
}
