//! The strip above the rank plot, and what is chosen in it.

use crate::app::session::Event;
use crate::app::theme::{self, GAP};
use crate::figure::font::Font;
use crate::protocol::plot::{
    AxisOption, HistogramPlot, KindsPlot, MachinePlot, MapPlot, Plot, PlotKind, PlotOptions,
    Plotted, RankFacts, RankOptions, RankShape, RanksPlot, SortedPlot,
};
use crate::view::RankPlotState;
use eframe::egui::Ui;

use crate::analysis::ranks::groups::Grouping;
use crate::app::command::{Command, PLOT_MENU};
use crate::app::frame::{close_button, command_items};
use crate::app::session::Session;
use crate::app::widgets::{
    Button, Icon, Item, at_right, dropdown, group_title, rule, tabs_with_margin,
};
use crate::figure::Zoom;
use crate::figure::kinds::map::MapLayout;
use crate::view::Action;

const KINDS: [(PlotKind, &str); 8] = [
    (PlotKind::Scaling, "Scaling"),
    (PlotKind::Ranks, "Ranks"),
    (PlotKind::Sorted, "Sorted"),
    (PlotKind::Histogram, "Histogram"),
    (PlotKind::Map, "Map"),
    (PlotKind::Machine, "Machine"),
    (PlotKind::Kinds, "Kinds"),
    (PlotKind::Iterations, "Iterations"),
];

/// Of the selected row.
pub fn plot(session: &Session, only_run: Option<usize>) -> Plot {
    let selection = session.selection();
    let of = Plotted {
        named_row: None,
        study: session.study().clone(),
        view: selection.view,
        row: selection.row,
        metric: session.metric().to_owned(),
        scope: session.scope(),
        only_run,
    };
    let ranks = RankOptions::grouped(session.grouping());
    let axis = AxisOption {
        y_axis: session.state().rank_plot.y_axis,
    };
    let options: PlotOptions = match session.rank_plot_kind() {
        PlotKind::Ranks => RanksPlot { ranks, axis }.into(),
        PlotKind::Sorted => SortedPlot { ranks, axis }.into(),
        PlotKind::Histogram => HistogramPlot { ranks, bins: None }.into(),
        PlotKind::Map => MapPlot {
            ranks,
            map: session.state().rank_plot.map,
        }
        .into(),
        PlotKind::Kinds => KindsPlot { axis }.into(),
        PlotKind::Machine => MachinePlot {
            down_to: session.state().machine.folds.down_to,
            in_order: session.state().machine.in_order,
            ..MachinePlot::default()
        }
        .into(),
        other => other.default_options(),
    };
    Plot { of, options }
}

pub fn show(ui: &mut Ui, session: &Session, plot: &Plot, zoom: Zoom, facts: Option<&RankFacts>) {
    const BUTTONS: f32 = 84.0;
    const LEAST_MARGIN: f32 = 4.0;

    let mut options = session.state().rank_plot;
    let has_iterations =
        options.kind == PlotKind::Iterations || facts.is_some_and(|facts| facts.has_iterations);
    let kinds = &KINDS[usize::from(session.study().scaling.is_none())
        ..KINDS.len() - usize::from(!has_iterations)];
    let mut kind = plot.kind();
    let font = Font::regular(theme::body().size);
    let names: f32 = kinds.iter().map(|(_, name)| font.width(name).ceil()).sum();
    let room = ui.available_width() - BUTTONS - names;
    let sides = 2.0 * kinds.len() as f32;
    let margin = (room / sides).floor().min(GAP);
    let spare = room - sides * GAP;
    if margin >= LEAST_MARGIN {
        tabs_with_margin(ui, &mut kind, kinds, margin);
    } else {
        let current = KINDS
            .iter()
            .find(|known| known.0 == kind)
            .map_or("", |(_, name)| name);
        dropdown(&ui.add(Button::quiet(current).caret()), 160.0, |ui| {
            choices(ui, &mut kind, kinds)
        });
    }
    if kind != plot.kind() {
        options.choose(kind, session.study().scaling.is_some());
    }
    at_right(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        close_button(ui, session, Command::ToggleRanks);
        let can_export =
            facts.is_some_and(|facts| !matches!(facts.shape, RankShape::Nothing { .. }));
        if ui
            .add_enabled(
                can_export,
                Button::quiet("Export…")
                    .icon(Icon::EXPORT)
                    .labelled(spare > 70.0),
            )
            .clicked()
        {
            session.act(Event::ExportFigure(Box::new(plot.clone()), zoom));
        }
        let is_changed = options.log || session.grouping() != Grouping::Rank;
        let button = ui.add(
            Button::icon_only(Icon("sliders-horizontal"), "Plot options").selected(is_changed),
        );
        dropdown(&button, 248.0, |ui| menu(ui, session, &mut options, facts));
    });
    if options != session.state().rank_plot {
        session.act(Action::RankPlot(options));
    }
}

fn menu(ui: &mut Ui, session: &Session, options: &mut RankPlotState, facts: Option<&RankFacts>) {
    command_items(ui, session, PLOT_MENU);
    if let Some(&RankShape::Map(shown)) = facts.map(|facts| &facts.shape) {
        rule(ui);
        group_title(ui, "Map");
        let mut layout = shown;
        choices(
            ui,
            &mut layout,
            &[
                (MapLayout::Threads, "Process × thread"),
                (MapLayout::Rows, "Rows × ranks"),
            ],
        );
        if layout != shown {
            options.map = Some(layout);
        }
    }
}

fn choices<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) {
    for &(choice, label) in choices {
        if ui
            .add(Item::new(label).checked(choice == *current))
            .clicked()
        {
            *current = choice;
            ui.close();
        }
    }
}
