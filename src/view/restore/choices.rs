//! The choices that name no row: tab, metrics, order and plots. Options come after the window's part, and so win.

use super::restorer::Restorer;
use crate::analysis::metrics::formulas::is_constant;
use crate::analysis::table::Quantity;
use crate::analysis::view::ViewKind;
use crate::model::Scope;
use crate::protocol::rows::Target;
use crate::view::column_choices::ColumnPart;
use crate::view::describe::sort_choice;
use crate::view::description::SortChoice;
use crate::view::order::{Order, SortBy};
use crate::view::tab::Tab;
use crate::view::window_part::WindowPart;

impl Restorer<'_> {
    pub fn restore_choices(&mut self) {
        let description = self.description;
        self.restore_tab();
        if let Some(window) = &description.window {
            self.restore_window_choices(window);
        }
        self.viewer.keep_choices_valid(description.window.is_none());
        self.restore_metrics();
        self.show_derived_metrics();
        self.restore_order();
        self.restore_plots();
        let state = &mut self.viewer.open.state;
        state.search = description.search.clone();
        state.note = description.note.clone();
    }

    fn restore_tab(&mut self) {
        let description = self.description;
        let view_of_selection = match &description.selected {
            Some(Target::Path(path)) if Tab::of(path.view) != Tab::Flat => Some(path.view),
            Some(Target::Path(_) | Target::Function(_)) => Some(ViewKind::Flat(Default::default())),
            _ => None,
        };
        let view_of_tab = description.tab.and_then(|tab| tab.view(Default::default()));
        let view = match (description.view, view_of_tab) {
            (Some(view), Some(of_tab)) if Tab::of(view) != Tab::of(of_tab) => of_tab,
            (view, of_tab) => view.or(of_tab).or(view_of_selection).unwrap_or_default(),
        };
        let mut tab = description.tab.unwrap_or(Tab::of(view));
        if description.leaves_first_screen_open() {
            tab = Tab::Overview;
        }
        if !self.viewer.open.offers(tab) {
            self.report(
                &format!("The tab {}", tab.title()),
                "no run has a trace that could fill it",
            );
            tab = Tab::of(view);
        }
        self.viewer.open.state.tab = tab;
        self.viewer.open.state.trees.enter(view);
    }

    fn restore_window_choices(&mut self, window: &WindowPart) {
        let state = &mut self.viewer.open.state;
        for (view, stored) in
            state
                .trees
                .views()
                .into_iter()
                .zip([&window.top_down, &window.bottom_up, &window.flat])
        {
            if let Some(is_exclusive) = stored.is_exclusive {
                state.trees.of_mut(view).scope = if is_exclusive {
                    Scope::Exclusive
                } else {
                    Scope::Inclusive
                };
            }
        }
        state.metric = window.order.metric.clone();
        state.leading_metric = window.order.leading_metric.clone();
        let by = window.order.by.in_run(window.order.run);
        let has_column = match by {
            SortBy::Quantity(Quantity::Loss) => state.study.scaling.is_some(),
            SortBy::Quantity(Quantity::Change(0) | Quantity::Margin(0) | Quantity::Ratio(0)) => {
                false
            }
            _ => window.order.run < state.study.runs.len(),
        };
        if has_column {
            state.order = Order {
                by,
                reversed: window.order.reversed,
            };
        }
        state.rank_plot.log = window.rank_plot.log;
        state.rank_plot.zoom = window.rank_plot.zoom();
        state.flame.only_run = window.flame.only_run;
        state.flame.zoom = window.flame.zoom();
        state.matrix.log = window.matrix.log;
        state.matrix.zoom = window.matrix.zoom();
        if let Some(plot) = &window.runs_plot {
            state.runs_zoom = plot.zoom();
        }
        state.machine.folds = window.machine.clone();
        state.source_run = window.source_run;
        state.hides_source_diff = window.hides_source_diff;
    }

    fn restore_metrics(&mut self) {
        let summary = self.viewer.summary().clone();
        for (position, typed) in self.description.metrics.iter().enumerate() {
            let name = match summary.metrics.find(typed) {
                Ok(shared) => &shared.metric.name,
                Err(error) => {
                    self.report(&format!("The metric {typed}"), error.cause());
                    continue;
                }
            };
            let is_shown = self
                .viewer
                .columns()
                .iter()
                .any(|shown| shown.column.metric == *name);
            if position == 0 && name != self.viewer.metric() {
                self.viewer.choose_metric(name.clone());
            } else if position > 0 && !is_shown {
                for scope in Scope::BOTH {
                    self.viewer.show_column(name, scope, true);
                }
            }
        }
    }

    /// `--derive` adds a column, as it does in the terminal, unless the metrics or the columns are given.
    fn show_derived_metrics(&mut self) {
        let description = self.description;
        if description.window.is_some() || !description.metrics.is_empty() {
            return;
        }
        for formula in &description.study.formulas {
            let is_known = self.viewer.shared_metric(&formula.name).is_some();
            if is_known && !is_constant(&formula.text, &self.viewer.summary().metrics) {
                for scope in Scope::BOTH {
                    self.viewer.show_column(&formula.name, scope, true);
                }
            }
        }
    }

    fn restore_order(&mut self) {
        let description = self.description;
        let viewer = &mut self.viewer;
        if description.shows_statistics {
            for part in ColumnPart::STATISTICS {
                viewer.show_statistic(part, true);
            }
        }
        if description.is_exclusive {
            viewer.open.state.trees.current_mut().scope = Scope::Exclusive;
        }
        let Some(sort) = description.sort else { return };
        if sort == sort_choice(&viewer.open) {
            return;
        }
        let mut by = SortBy::Subject;
        match sort {
            SortChoice::Inclusive => viewer.open.state.trees.current_mut().scope = Scope::Inclusive,
            SortChoice::Exclusive => viewer.open.state.trees.current_mut().scope = Scope::Exclusive,
            SortChoice::Name => by = SortBy::Name,
            SortChoice::Lost if viewer.offers(ColumnPart::Lost) => {
                viewer.show_statistic(ColumnPart::Lost, true);
                by = SortBy::Quantity(ColumnPart::Lost.quantity(viewer.study().runs.len() - 1));
            }
            SortChoice::Lost => self.report(
                "Sorting by lost time",
                "it needs values for more than one rank",
            ),
        }
        self.viewer.open.state.order = Order {
            by,
            reversed: false,
        };
    }

    fn restore_plots(&mut self) {
        let description = self.description;
        let state = &mut self.viewer.open.state;
        if let Some(kind) = description.plot {
            state.rank_plot.choose(kind, state.study.scaling.is_some());
        }
        state.rank_plot.grouping = description.grouping.unwrap_or_default();
        state.machine.folds.down_to = description.down_to;
        state.machine.in_order = description.is_machine_in_order;
        state.rank_plot.map = description.map;
        state.rank_plot.y_axis = description.y_axis.unwrap_or_default();
        if state.tab == Tab::Communication {
            state.matrix.log |= description.log;
        } else {
            state.rank_plot.log |= description.log;
        }
        state.flame.is_inverted = description.is_flame_inverted;
        state.matrix.shows_sizes = description.shows_sizes;
        state.matrix.traffic = description.traffic;
        state.matrix.amount = description.amount.unwrap_or_default();
    }
}
