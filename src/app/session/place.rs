//! Where the user is: all that undo brings back.

use std::sync::Arc;

use super::Tab;
use super::marks::Marks;
use super::zoom::PlotZooms;
use crate::analysis::metrics::SharedMetric;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::run::RunId;
use crate::analysis::table::outline::Sort;
use crate::analysis::table::{Column, Quantity, RowKey};
use crate::analysis::view::{FlatLevel, ViewKind};
use crate::engine::timeline::Viewpoint;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::listing::{Expansion, Listing};
use crate::protocol::summary::Summary;

const MOST_UNDO_STEPS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Selection {
    pub view: ViewKind,
    /// The root where nothing else is selected.
    pub row: RowKey,
    /// The user asked for the place of the call rather than the code that is called.
    pub at_call: bool,
}

#[derive(Clone, Copy, Default)]
pub enum SortBy {
    /// The value, the change or the loss, whichever the study is about.
    #[default]
    Subject,
    Name,
    Quantity(Quantity),
}

#[derive(Clone, Copy, Default)]
pub struct Order {
    pub by: SortBy,
    pub reversed: bool,
}

impl Order {
    pub fn is_by_statistic(self) -> bool {
        matches!(self.by, SortBy::Quantity(Quantity::Statistic(..) | Quantity::Spread(_)))
    }
}

/// What each of the three trees has of its own.
#[derive(Clone, Default)]
pub struct TreeState {
    pub scope: Scope,
    pub zooms: Vec<RowKey>,
    pub expansion: Vec<Expansion>,
    pub selected: RowKey,
    /// Where several rows are selected: all of them.
    pub marks: Option<Marks>,
    /// The end of the hot path that was opened unasked.
    unasked: Option<RowKey>,
    /// It has yet to take over what was selected in another tree.
    pub lags: bool,
}

impl TreeState {
    fn new(scope: Scope) -> Self {
        Self { scope, lags: true, ..Self::default() }
    }

    pub fn top(&self) -> RowKey {
        self.zooms.last().copied().unwrap_or_default()
    }

    pub fn zoom_to(&mut self, row: RowKey) {
        match self.zooms.iter().position(|&earlier| earlier == row) {
            _ if row.is_root() => self.zooms.clear(),
            Some(position) => self.zooms.truncate(position + 1),
            None => self.zooms.push(row),
        }
        self.expand(Expansion::Open(row));
    }

    /// A path that was opened unasked closes again when the next one opens unasked.
    pub fn open_hot_path(&mut self, end: RowKey, was_asked_for: bool) {
        let earlier = std::mem::replace(&mut self.unasked, (!was_asked_for).then_some(end));
        if let Some(earlier) = earlier.filter(|_| !was_asked_for) {
            self.expansion.retain(|&step| step != Expansion::Open(earlier) && step != Expansion::Reveal(earlier));
        }
        self.expand(Expansion::Open(end));
    }

    pub fn expand(&mut self, step: Expansion) {
        self.expansion.retain(|&earlier| earlier != step);
        self.expansion.push(step);
    }
}

#[derive(Clone)]
pub struct Place {
    pub study: Study,
    pub summary: Arc<Summary>,
    /// Formulas that were in use, and that the study's metrics do not allow.
    pub set_aside: Vec<Formula>,
    pub metric: String,
    /// The metric of the columns that name none. It differs from `metric` while another column sorts.
    pub leading_metric: String,
    pub order: Order,
    pub tab: Tab,
    pub flat_level: FlatLevel,
    pub at_call: bool,
    /// The selection is not just the hot path that opening followed.
    pub is_users_choice: bool,
    pub timeline: Option<(RunId, Viewpoint)>,
    pub plot_zooms: PlotZooms,
    current_tree: usize,
    trees: [TreeState; 3],
}

impl Default for Place {
    fn default() -> Self {
        // Callers and functions are read for their own cost; inclusively, `main` and its like would lead.
        let scopes = [Scope::Inclusive, Scope::Exclusive, Scope::Exclusive];
        Self {
            study: Study::default(),
            summary: Arc::default(),
            set_aside: Vec::new(),
            metric: String::new(),
            leading_metric: String::new(),
            order: Order::default(),
            tab: Tab::TopDown,
            flat_level: FlatLevel::default(),
            at_call: false,
            is_users_choice: false,
            timeline: None,
            plot_zooms: PlotZooms::default(),
            current_tree: 0,
            trees: scopes.map(TreeState::new),
        }
    }
}

fn tree_index(view: ViewKind) -> usize {
    match view {
        ViewKind::TopDown => 0,
        ViewKind::BottomUp => 1,
        ViewKind::Flat(_) => 2,
    }
}

impl Place {
    pub fn view(&self) -> ViewKind {
        [ViewKind::TopDown, ViewKind::BottomUp, ViewKind::Flat(self.flat_level)][self.current_tree]
    }

    pub fn enter(&mut self, view: ViewKind) {
        self.current_tree = tree_index(view);
        if let ViewKind::Flat(level) = view {
            self.flat_level = level;
        }
    }

    pub fn tree(&self) -> &TreeState {
        &self.trees[self.current_tree]
    }

    pub fn tree_mut(&mut self) -> &mut TreeState {
        &mut self.trees[self.current_tree]
    }

    pub fn tree_of(&self, view: ViewKind) -> &TreeState {
        &self.trees[tree_index(view)]
    }

    pub fn tree_of_mut(&mut self, view: ViewKind) -> &mut TreeState {
        &mut self.trees[tree_index(view)]
    }

    pub fn pick(&mut self, row: RowKey, at_call: bool) {
        self.trees.iter_mut().for_each(|tree| tree.lags = true);
        self.settle(row);
        (self.at_call, self.is_users_choice) = (at_call, true);
    }

    /// For when the run that they belong to is closed.
    pub fn forget_rows(&mut self) {
        for tree in &mut self.trees {
            *tree = TreeState::new(tree.scope);
        }
        self.is_users_choice = false;
    }

    /// Selects in the current tree what the others have selected already.
    pub fn settle(&mut self, row: RowKey) {
        let tree = self.tree_mut();
        (tree.selected, tree.marks, tree.lags) = (row, None, false);
    }

    pub fn shared_metric(&self, name: &str) -> Option<&SharedMetric> {
        self.summary.metrics.0.iter().find(|shared| shared.metric.name == name)
    }

    pub fn scope(&self) -> Scope {
        self.shared_metric(&self.metric).and_then(|shared| shared.metric.only_scope).unwrap_or(self.tree().scope)
    }

    /// The column that sorts, or would if the rows were not sorted by name. `None` in a run without metrics.
    pub fn sorting_column(&self) -> Option<Column> {
        let shared = self.shared_metric(&self.metric)?;
        let quantity = match self.order.by {
            SortBy::Quantity(quantity) => quantity,
            _ if !shared.is_common() => Quantity::Value(shared.runs.iter().position(Option::is_some)?),
            _ if self.study.scaling.is_some() => Quantity::Loss,
            _ if self.study.runs.len() > 1 => Quantity::Change(self.study.runs.len() - 1),
            _ => Quantity::Value(0),
        };
        Some(Column::new(&self.metric, self.scope(), quantity))
    }

    pub fn sort(&self) -> Sort {
        let column = self.sorting_column().filter(|_| !matches!(self.order.by, SortBy::Name));
        Sort { column, reversed: self.order.reversed }
    }

    pub fn listing(&self) -> Listing {
        Listing {
            study: self.study.clone(),
            view: self.view(),
            sort: self.sort(),
            zoom: self.tree().top(),
            expansion: self.tree().expansion.clone(),
        }
    }
}

#[derive(Default)]
pub struct History {
    pub past: Vec<Place>,
    pub future: Vec<Place>,
}

impl History {
    pub fn record(&mut self, place: Place) {
        if self.past.len() == MOST_UNDO_STEPS {
            self.past.remove(0);
        }
        self.past.push(place);
        self.future.clear();
    }

    pub fn undo(&mut self, present: &mut Place) {
        self.future.extend(self.past.pop().map(|earlier| std::mem::replace(present, earlier)));
    }

    pub fn redo(&mut self, present: &mut Place) {
        self.past.extend(self.future.pop().map(|later| std::mem::replace(present, later)));
    }
}
