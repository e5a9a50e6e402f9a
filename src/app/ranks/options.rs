//! The strip above the rank plot, and what is chosen in it.

use eframe::egui::Ui;

use crate::analysis::ranks::groups::Grouping;
use crate::app::session::{Action, Session};
use crate::app::widgets::{Button, Icon, Item, at_right, dropdown, group_title, note, rule, tabs};
use crate::figure::kinds::map::MapLayout;
use crate::model::Scope;
use crate::query::plot::ranks::{Body, RankPlot};
use crate::query::plot::{Plot, PlotKind};

const KINDS: [(PlotKind, &str); 6] = [
    (PlotKind::Scaling, "Scaling"),
    (PlotKind::Ranks, "Ranks"),
    (PlotKind::Sorted, "Sorted"),
    (PlotKind::Histogram, "Histogram"),
    (PlotKind::Map, "Map"),
    (PlotKind::Iterations, "Iterations"),
];

const HABITS: &str = "Drag over ranks to restrict every view to them. Shift+drag measures. Ctrl+wheel, W, S or a drag with \
    the right button zooms; Shift+wheel, A or D pans; a double click shows all.";

/// Both plots of a comparison side by side follow it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RankOptions {
    pub kind: PlotKind,
    /// In a scaling study, `kind` is shown in place of the scaling plot.
    shuns_scaling: bool,
    pub log: bool,
    grouping: Grouping,
    map: Option<MapLayout>,
}

impl RankOptions {
    /// Of the selected row, in all runs.
    pub fn plot(&self, session: &Session) -> Plot {
        let selection = session.selection();
        let knows_nodes = session.summary().runs.iter().all(|run| run.knows_nodes || run.ranks == 0);
        Plot {
            kind: if session.study().scaling.is_some() && !self.shuns_scaling { PlotKind::Scaling } else { self.kind },
            study: session.study().clone(),
            view: selection.view,
            row: selection.row,
            metric: session.metric().to_owned(),
            scope: session.scope(),
            grouping: if self.grouping == Grouping::Node && !knows_nodes { Grouping::Rank } else { self.grouping },
            map: self.map.filter(|_| self.kind == PlotKind::Map),
            ..Plot::default()
        }
    }
}

pub fn show(ui: &mut Ui, session: &mut Session, plot: &Plot, answer: Option<&RankPlot>) {
    const BUTTONS: f32 = 60.0;
    const TAB: f32 = 59.0;
    let mut options = session.rank_options;
    let has_iterations = options.kind == PlotKind::Iterations || answer.is_some_and(|answer| answer.has_iterations);
    let kinds = &KINDS[usize::from(session.study().scaling.is_none())..if has_iterations { 6 } else { 5 }];
    let mut kind = plot.kind;
    let spare = ui.available_width() - BUTTONS - TAB * kinds.len() as f32;
    if spare >= 0.0 {
        tabs(ui, &mut kind, kinds);
    } else {
        let current = KINDS.iter().find(|known| known.0 == kind).map_or("", |(_, name)| name);
        dropdown(&ui.add(Button::quiet(current).caret()), 160.0, |ui| choices(ui, &mut kind, kinds));
    }
    match kind {
        _ if kind == plot.kind => {}
        PlotKind::Scaling => options.shuns_scaling = false,
        _ => (options.kind, options.shuns_scaling) = (kind, session.study().scaling.is_some()),
    }
    at_right(ui, |ui| {
        let can_export = answer.is_some_and(|answer| !matches!(answer.body, Body::Nothing(_)));
        if ui.add_enabled(can_export, Button::quiet("Export…").icon(Icon("export")).labelled(spare > 70.0)).clicked()
        {
            session.act(Action::ExportFigure(Box::new(plot.clone())));
        }
        let is_changed = options.log || plot.grouping != Grouping::Rank;
        let button = ui.add(Button::icon_only(Icon("sliders-horizontal"), "Plot options").selected(is_changed));
        dropdown(&button, 260.0, |ui| menu(ui, session, &mut options, answer));
    });
    if options != session.rank_options {
        session.rank_options = options;
        ui.request_repaint();
    }
}

fn menu(ui: &mut Ui, session: &Session, options: &mut RankOptions, answer: Option<&RankPlot>) {
    let mut scope = session.scope();
    choices(ui, &mut scope, &[(Scope::Inclusive, "Inclusive"), (Scope::Exclusive, "Exclusive")]);
    if scope != session.scope() {
        session.act(Action::Scope(scope));
    }
    rule(ui);
    let groupings =
        [(Grouping::Rank, "Every thread"), (Grouping::Process, "Group by process"), (Grouping::Node, "Group by node")];
    choices(ui, &mut options.grouping, &groupings[..2]);
    let knows_nodes = session.summary().runs.iter().all(|run| run.knows_nodes);
    ui.add_enabled_ui(knows_nodes, |ui| choices(ui, &mut options.grouping, &groupings[2..]));
    rule(ui);
    if let Some(RankPlot { body: Body::Map(map), .. }) = answer {
        group_title(ui, "Map");
        let mut layout = map.layout;
        choices(ui, &mut layout, &[(MapLayout::Threads, "Process × thread"), (MapLayout::Rows, "Rows × ranks")]);
        if layout != map.layout {
            options.map = Some(layout);
        }
        rule(ui);
    }
    if ui.add(Item::new("Logarithmic scale").checked(options.log)).clicked() {
        options.log = !options.log;
        ui.close();
    }
    rule(ui);
    note(ui, HABITS);
}

fn choices<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) {
    for &(choice, label) in choices {
        if ui.add(Item::new(label).checked(choice == *current)).clicked() {
            *current = choice;
            ui.close();
        }
    }
}
