//! Whatever changes the numbers is always on the screen: filters, chosen ranks, a time range, a region.

use eframe::egui::{Frame, Ui, vec2};

use super::rank_chooser;
use crate::analysis::filter::{Filter, Hide};
use crate::analysis::names::{demangle, shorten};
use crate::app::command::Command;
use crate::app::session::Session;
use crate::app::theme::{GAP, Palette, ROW, TIGHT};
use crate::app::widgets::{Icon, chip};

pub fn show(ui: &mut Ui, session: &Session) {
    let study = session.study();
    let is_per_process = study.per_process && !session.is_comparison();
    if study.filters.is_empty()
        && study.ranks.is_everything()
        && study.time.is_none()
        && study.region.is_none()
        && !is_per_process
        && !study.raw_clocks
        && study.per_call.is_none()
    {
        return;
    }
    let strip = Frame::new().inner_margin(vec2(GAP, 6.0)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing = vec2(6.0, TIGHT);
        ui.spacing_mut().interact_size.y = ROW;
        ui.horizontal_wrapped(|ui| {
            if !study.ranks.is_everything()
                && chip(ui, Command::ChooseRanks.icon(), &describe_ranks(session)).clicked()
            {
                session.act(Command::AllRanks);
            }
            if let Some(range) = study.time
                && chip(ui, Icon("clock"), &range.describe()).clicked()
            {
                session.change_study(|study| study.time = None);
            }
            if let Some(name) = &study.region {
                let label = format!("Region: {}", shorten(&demangle(name)));
                if chip(ui, Command::UseAsRegion.icon(), &label).clicked() {
                    session.change_study(|study| study.region = None);
                }
            }
            if is_per_process && chip(ui, Command::PerProcess.icon(), "Per process").clicked() {
                session.change_study(|study| study.per_process = false);
            }
            if study.raw_clocks
                && chip(ui, Command::RawClocks.icon(), "Clocks as recorded").clicked()
            {
                session.act(Command::RawClocks);
            }
            if let Some(function) = &study.per_call {
                let label = format!("Per call of {}", shorten(&demangle(function)));
                if chip(ui, Command::PerProcess.icon(), &label).clicked() {
                    session.change_study(|study| study.per_call = None);
                }
            }
            filter_chips(ui, session);
        });
    });
    let rect = strip.response.rect;
    ui.painter().hline(
        rect.x_range(),
        rect.bottom() - 0.5,
        Palette::of(ui).hairline_stroke(),
    );
}

fn describe_ranks(session: &Session) -> String {
    let choice = &session.study().ranks;
    let sets = [("process", &choice.processes), ("thread", &choice.threads)];
    let named: Vec<String> = sets
        .iter()
        .filter_map(|(noun, set)| Some(format!("{noun} {}", set.as_ref()?)))
        .collect();
    let count = rank_chooser::describe(session.summary());
    if named.is_empty() {
        count
    } else {
        format!("{count}: {}", named.join("; "))
    }
}

/// A click on one removes its filter.
pub fn filter_chips(ui: &mut Ui, session: &Session) {
    for filter in &session.study().filters {
        if chip(ui, Command::Filter.icon(), &describe_filter(filter)).clicked() {
            session.change_study(|study| study.filters.retain(|other| other != filter));
        }
    }
}

fn describe_filter(filter: &Filter) -> String {
    let is_name = filter.literal || !filter.pattern.contains(['*', '?']);
    let name = if is_name {
        shorten(&demangle(&filter.pattern)).into_owned()
    } else {
        filter.pattern.clone()
    };
    match filter.hide {
        Hide::Row => format!("Merged into caller: {name}"),
        Hide::Callees => format!("Callees hidden: {name}"),
        Hide::RowAndCallees => format!("Hidden with callees: {name}"),
    }
}
