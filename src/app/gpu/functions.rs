//! The tables of kernels, of their callers and of idle time. A click shows the function in a tree.

use eframe::egui::{Label, Ui};

use super::sheet_view::SheetView;
use crate::analysis::gpu::CostRow;
use crate::analysis::names::demangle;
use crate::analysis::view::ViewKind;
use crate::app::session::Session;
use crate::app::widgets::{boxed, subdued};
use crate::figure::number::Style::Typeset;
use crate::figure::number::largest;
use crate::protocol::compare::run_name;
use crate::protocol::gpu::CostList;
use crate::protocol::gpu_sheets::Sheet;
use crate::view::{Action, Tab};

/// Where a click leads.
#[derive(Clone, Copy)]
pub struct Destination {
    pub view: ViewKind,
    /// It is chosen if the study has it.
    pub metric: &'static str,
}

pub fn show(
    ui: &mut Ui,
    session: &Session,
    list: &CostList,
    sheet: &Sheet,
    destination: Destination,
) {
    let in_first_run = |row: &CostRow| row.costs[0].map_or(0.0, |cost| cost.seconds);
    let longest = largest(list.rows.iter().map(in_first_run));
    let view = SheetView {
        sheet,
        shares: list
            .rows
            .iter()
            .map(|row| in_first_run(row) / longest)
            .collect(),
        name_width: None,
    };
    view.show(
        ui,
        |_| {},
        |position, response, _, _| {
            let row = &list.rows[position];
            if response.clicked()
                && let Some(key) = row.row
            {
                session.act(Action::Show(destination.view, key));
                if session.shared_metric(destination.metric).is_some() {
                    session.amend(Action::Metric(destination.metric.to_owned()));
                }
            }
            response.on_hover_ui(boxed(|ui| describe(ui, row, destination)));
        },
    );
}

fn describe(ui: &mut Ui, row: &CostRow, destination: Destination) {
    ui.add(Label::new(demangle(&row.name)).wrap());
    for (run, cost) in row.costs.iter().enumerate() {
        let Some(cost) = cost else { continue };
        let mut text = Typeset.quantity(cost.seconds, "s");
        if let Some((count, mean)) = cost.count.zip(cost.mean()) {
            let operations = Typeset.counted(count as usize, "operation");
            text += &format!(" in {operations} of {}", Typeset.quantity(mean, "s"));
        }
        if let Some(occupancy) = cost.occupancy() {
            text += &format!(", at {} occupancy", Typeset.percent(occupancy));
        }
        if row.costs.len() > 1 {
            text = format!("{}: {text}", run_name(run));
        }
        subdued(ui, &text);
    }
    if row.row.is_some() {
        let tree = Tab::of(destination.view).title().to_lowercase();
        subdued(ui, &format!("Click to see it {tree}"));
    }
}
