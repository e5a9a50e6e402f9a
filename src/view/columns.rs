//! From the user's choice of columns, which fits any study, to the columns of this one.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::action::ColumnChange;
use super::column_choices::{ColumnChoice, ColumnChoices, ColumnPart};
use super::order::{Order, SortBy};
use super::viewer::Viewer;
use crate::analysis::table::{Column, Quantity};
use crate::analysis::view::ViewKind;
use crate::model::{Companion, Scope};
use crate::order::OrderBy;
use crate::protocol::summary::RunSummary;

#[derive(Clone, Debug, PartialEq)]
pub struct ShownColumn {
    pub column: Column,
    /// The position of the choice that it comes from. In a comparison one choice gives several columns.
    pub choice: usize,
    /// Where it is shown unasked, beside the chosen metric. It then moves with that metric's choice.
    pub companion: Option<Companion>,
}

impl Viewer {
    pub fn columns(&self) -> Vec<ShownColumn> {
        // A column that several choices give belongs to the first.
        let mut chosen: IndexMap<Column, usize, FxBuildHasher> = IndexMap::default();
        for (position, choice) in self.choices().iter().enumerate() {
            for column in self.columns_of(choice) {
                chosen.entry(column).or_insert(position);
            }
        }
        let shown = |(column, choice)| ShownColumn {
            column,
            choice,
            companion: None,
        };
        let mut shown: Vec<ShownColumn> = chosen.into_iter().map(shown).collect();
        self.add_columns_of_bare_runs(&mut shown);
        self.add_companions(&mut shown);
        // Loss is what a scaling study is about, so it must not be scrolled out of sight.
        shown.order_by_key(|shown| shown.column.quantity != Quantity::Loss);
        shown
    }

    /// A run that has none of the shown metrics shows its own main one.
    fn add_columns_of_bare_runs(&self, shown: &mut Vec<ShownColumn>) {
        let Some(&ShownColumn {
            choice,
            column: Column { scope, .. },
            ..
        }) = shown.first()
        else {
            return;
        };
        for run in 0..self.study().runs.len() {
            let is_of_run = |shown: &ShownColumn| shown.column.quantity == Quantity::Value(run);
            if shown.iter().any(is_of_run) {
                continue;
            }
            let Some(own) = self
                .summary()
                .metrics
                .0
                .iter()
                .find(|shared| shared.runs[run].is_some())
            else {
                continue;
            };
            let position = shown
                .iter()
                .take_while(|shown| shown.choice == choice)
                .count();
            let column = Column::new(&own.metric.name, scope, Quantity::Value(run));
            shown.insert(
                position,
                ShownColumn {
                    column,
                    choice,
                    companion: None,
                },
            );
        }
    }

    /// They follow the chosen metric's own values, in the scope that sorts.
    fn add_companions(&self, shown: &mut Vec<ShownColumn>) {
        let is_leading = |shown: &ShownColumn| {
            shown.column.metric == self.leading_metric()
                && shown.column.quantity == Quantity::Value(0)
        };
        let Some(last) = shown.iter().rposition(is_leading) else {
            return;
        };
        let choice = shown[last].choice;
        let beside = self.companions().map(|(companion, scope)| ShownColumn {
            column: Column::new(&companion.metric, scope, Quantity::Value(0)),
            choice,
            companion: Some(companion.clone()),
        });
        let beside: Vec<_> = beside
            .filter(|new| shown.iter().all(|old| old.column != new.column))
            .collect();
        shown.splice(last + 1..last + 1, beside);
    }

    /// A comparison has columns enough without them.
    fn companions(&self) -> impl Iterator<Item = (&Companion, Scope)> {
        let leading = if self.is_comparison() {
            None
        } else {
            self.shared_metric(self.leading_metric())
        };
        let all = leading
            .into_iter()
            .flat_map(|shared| &shared.metric.companions);
        all.filter(|companion| !self.open.state.columns.declined.contains(&companion.metric))
            .filter_map(|companion| {
                let only_scope = self.shared_metric(&companion.metric)?.metric.only_scope;
                Some((
                    companion,
                    only_scope.unwrap_or(self.state().trees.current().scope),
                ))
            })
    }

    fn is_companion(&self, metric: &str, scope: Scope) -> bool {
        self.companions()
            .any(|(companion, own)| companion.metric == metric && own == scope)
    }

    fn choices(&self) -> &[ColumnChoice] {
        if self.is_comparison() {
            &self.open.state.columns.compared
        } else {
            &self.open.state.columns.single
        }
    }

    fn choices_mut(&mut self) -> &mut Vec<ColumnChoice> {
        if self.is_comparison() {
            &mut self.open.state.columns.compared
        } else {
            &mut self.open.state.columns.single
        }
    }

    fn columns_of(&self, choice: &ColumnChoice) -> Vec<Column> {
        let is_value = choice.part.scope().is_some();
        let name = if is_value {
            self.metric_of(choice)
        } else {
            self.metric()
        };
        let scope = choice.part.scope().unwrap_or(self.scope());
        let Some(shared) = self.open.available_metric(name) else {
            return Vec::new();
        };
        if shared.metric.only_scope.is_some_and(|only| only != scope) || !self.offers(choice.part) {
            return Vec::new();
        }
        if shared.is_same_in_all_runs() {
            return vec![Column::new(name, scope, choice.part.quantity(0))];
        }
        let summary = self.summary();
        let shows_noise = is_value && self.is_comparison() && self.study().scaling.is_none();
        let mut quantities = Vec::new();
        for run in shared.having() {
            quantities.push(choice.part.quantity(run));
            if shows_noise && summary.runs[run].repetitions > 1 {
                quantities.push(Quantity::Scatter(run));
            }
        }
        if is_value && shared.runs[0].is_some() {
            if self.study().scaling.is_none() {
                for later in shared.having().skip(1) {
                    quantities.push(Quantity::Change(later));
                    if summary.has_noise(later) {
                        quantities.push(Quantity::Margin(later));
                    }
                }
                quantities.extend(shared.having().skip(1).map(Quantity::Ratio));
            } else if shared.is_common() {
                quantities.push(Quantity::Loss);
            }
        }
        quantities
            .into_iter()
            .map(|quantity| Column::new(name, scope, quantity))
            .collect()
    }

    fn metric_of<'a>(&'a self, choice: &'a ColumnChoice) -> &'a str {
        choice
            .metric
            .as_deref()
            .unwrap_or(&self.open.state.leading_metric)
    }

    /// Whether the runs have what it takes to fill such a column.
    pub fn offers(&self, part: ColumnPart) -> bool {
        let Some(metric) = self
            .shared_metric(self.metric())
            .map(|shared| &shared.metric)
        else {
            return false;
        };
        let has_series = |run: &RunSummary| !metric.summary_only && self.most_counted(run) > 1;
        let mut runs = self.summary().runs.iter();
        match part.quantity(0) {
            Quantity::Value(_) => true,
            _ if runs.clone().any(has_series) => true,
            Quantity::Statistic(_, statistic) if self.view() == ViewKind::TopDown => {
                runs.any(|run| run.ranks != 1 && !run.stored_statistics.get(statistic).is_nan())
            }
            _ => false,
        }
    }

    pub(super) fn has_own_columns(&self, metric: &str) -> bool {
        self.choices()
            .iter()
            .any(|choice| choice.metric.as_deref() == Some(metric))
    }

    /// The change in the metric that sorts, with the sign that makes worse positive.
    pub fn worsening(&self, change: f64) -> f64 {
        self.worsening_of(self.metric(), change)
    }

    pub fn worsening_of(&self, metric: &str, change: f64) -> f64 {
        if self.state().higher_is_better.contains(metric) {
            -change
        } else {
            change
        }
    }

    pub fn shows_column(&self, metric: &str, scope: Scope) -> bool {
        let is_it = |choice: &ColumnChoice| {
            choice.part.scope() == Some(scope) && self.metric_of(choice) == metric
        };
        self.choices().iter().any(is_it) || self.is_companion(metric, scope)
    }

    pub(super) fn show_column(&mut self, metric: &str, scope: Scope, shown: bool) {
        if shown {
            self.open.state.columns.declined.remove(metric);
        }
        if self.is_companion(metric, scope) {
            if shown {
                return;
            }
            self.open.state.columns.declined.insert(metric.to_owned());
        }
        let leading = self.open.state.leading_metric.clone();
        let is_of_metric = |choice: &ColumnChoice| {
            choice.part.scope().is_some() && choice.metric.as_ref().unwrap_or(&leading) == metric
        };
        let choices = self.choices_mut();
        choices.retain(|choice| !(is_of_metric(choice) && choice.part.scope() == Some(scope)));
        if shown {
            let part = ColumnPart::of_scope(scope);
            let last_value = choices
                .iter()
                .rposition(|choice| choice.part.scope().is_some())
                .map_or(0, |last| last + 1);
            let beside = choices
                .iter()
                .position(is_of_metric)
                .map(|other| other + usize::from(scope == Scope::Exclusive));
            let metric = if metric == leading {
                None
            } else {
                Some(metric.to_owned())
            };
            choices.insert(beside.unwrap_or(last_value), ColumnChoice { metric, part });
        } else if metric == self.metric()
            && !Scope::BOTH
                .iter()
                .any(|&scope| self.shows_column(metric, scope))
        {
            self.open.state.metric = leading;
            self.open.state.order = Order::default();
        }
    }

    pub fn shows_statistic(&self, part: ColumnPart) -> bool {
        self.choices().iter().any(|choice| choice.part == part)
    }

    pub(super) fn show_statistic(&mut self, part: ColumnPart, shown: bool) {
        if !shown {
            self.choices_mut().retain(|choice| choice.part != part);
            if matches!(self.open.state.order.by, SortBy::Quantity(sorts) if sorts == part.quantity(sorts.run().unwrap_or(0)))
            {
                self.open.state.order = Order::default();
            }
        } else if !self.shows_statistic(part) {
            let choices = self.choices_mut();
            let later = choices
                .iter()
                .position(|choice| choice.part > part)
                .unwrap_or(choices.len());
            choices.insert(later, ColumnChoice { metric: None, part });
        }
    }

    pub(super) fn change_columns(&mut self, change: ColumnChange) {
        match change {
            ColumnChange::Values {
                metric,
                scope,
                is_shown,
            } => self.show_column(&metric, scope, is_shown),
            ColumnChange::Statistic { part, is_shown } => self.show_statistic(part, is_shown),
            ColumnChange::Hide(column, choice) => {
                match self.choices().get(choice).map(|choice| choice.part) {
                    Some(part) if part.scope().is_none() => self.show_statistic(part, false),
                    _ => self.show_column(&column.metric, column.scope, false),
                }
            }
            ColumnChange::Move { from, to } => {
                let choices = self.choices_mut();
                if from.max(to) < choices.len() {
                    let moved = choices.remove(from);
                    choices.insert(to, moved);
                }
            }
            ColumnChange::Reset => {
                let state = &mut self.open.state;
                state.columns = ColumnChoices::default();
                state.leading_metric = state.metric.clone();
            }
        }
    }
}
