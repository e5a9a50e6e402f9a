//! The rows that were open, zoomed to and selected, found again by their paths.

use super::restorer::Restorer;
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::error::Result;
use crate::protocol::listing::Expansion;
use crate::protocol::row_path::RowPath;
use crate::protocol::rows::{Counterpart, FindRow, RowsAt, Target};
use crate::view::window_part::{StoredExpansion, StoredTree};

/// How far above a row that is gone its nearest remaining caller is looked for.
const MOST_LEVELS_UP: usize = 32;

impl Restorer<'_> {
    pub fn restore_rows(&mut self) -> Result<()> {
        let description = self.description;
        if let Some(window) = &description.window {
            let views = self.viewer.state().trees.views();
            for (view, stored) in
                views
                    .into_iter()
                    .zip([&window.top_down, &window.bottom_up, &window.flat])
            {
                self.restore_tree(view, stored)?;
            }
        }
        if let Some(path) = &description.zoom {
            self.restore_zoom(path)?;
        }
        if let Some(target) = &description.selected {
            self.restore_selection(target)?;
        }
        Ok(())
    }

    /// A row that was open or closed and is gone is no loss, and is not reported.
    fn restore_tree(&mut self, view: ViewKind, stored: &StoredTree) -> Result<()> {
        let zooms = self.rows_at(stored.zooms.iter().cloned())?;
        let rows = self.rows_at(stored.expansion.iter().map(|step| step.path().clone()))?;
        let tree = self.viewer.open.state.trees.of_mut(view);
        tree.zooms = zooms.into_iter().flatten().collect();
        for (step, row) in stored.expansion.iter().zip(rows) {
            let Some(row) = row else { continue };
            tree.expansion.push(match step {
                StoredExpansion::Open(_) => Expansion::Open(row),
                StoredExpansion::Close(_) => Expansion::Close(row),
                StoredExpansion::OpenSubtree(_) => Expansion::OpenSubtree(row),
                StoredExpansion::Reveal(_) => Expansion::Reveal(row),
            });
        }
        Ok(())
    }

    fn restore_zoom(&mut self, path: &RowPath) -> Result<()> {
        let Some(row) = self.rows_at([path.clone()])?.pop().flatten() else {
            self.report(
                &format!("The zoom to {}", path.last_name()),
                "the row is gone",
            );
            return Ok(());
        };
        let tree = self.viewer.open.state.trees.of_mut(path.view);
        if tree.top() != row {
            tree.zoom_to(row);
        }
        Ok(())
    }

    fn restore_selection(&mut self, target: &Target) -> Result<()> {
        let window = self.description.window.as_ref();
        let is_automatic = window.is_some_and(|window| window.selection_is_automatic);
        let study = self.viewer.study().clone();
        let found = match target {
            // Opening follows the hot path anew where its end is gone.
            Target::Path(path) if is_automatic => self
                .rows_at([path.clone()])?
                .pop()
                .flatten()
                .map(|row| (path.view, row)),
            Target::Path(path) => self.row_or_caller(path)?.map(|row| (path.view, row)),
            _ => self
                .try_for("The selected row", FindRow(study.clone(), target.clone()))?
                .map(|found| *found),
        };
        let Some((from, mut row)) = found else {
            return Ok(());
        };
        let to = self.viewer.view();
        if from != to {
            row = *self.ask(Counterpart {
                study,
                from,
                row,
                to,
                metric: self.viewer.metric().to_owned(),
            })?;
        }
        let trees = &mut self.viewer.open.state.trees;
        trees.pick(
            row,
            window.is_some_and(|window| window.selection_is_at_call),
        );
        trees.is_users_choice = !is_automatic;
        let tree = trees.current_mut();
        if is_automatic && to == ViewKind::TopDown {
            tree.automatic_path = Some(row);
        }
        if !tree.expansion.contains(&Expansion::Reveal(row)) {
            // First, so that what the user closed above it stays closed.
            tree.expansion.insert(0, Expansion::Reveal(row));
        }
        Ok(())
    }

    /// The row, or after a report the nearest one above it that remains.
    fn row_or_caller(&mut self, path: &RowPath) -> Result<Option<RowKey>> {
        if let Some(row) = self.rows_at([path.clone()])?.pop().flatten() {
            return Ok(Some(row));
        }
        let shortened = |length: usize| RowPath {
            view: path.view,
            steps: path.steps[..length].to_vec(),
        };
        let above: Vec<RowPath> = (1..path.steps.len())
            .rev()
            .take(MOST_LEVELS_UP)
            .map(shortened)
            .collect();
        let rows = self.rows_at(above.iter().cloned())?;
        let nearest = above
            .iter()
            .zip(rows)
            .find_map(|(path, row)| Some((path, row?)));
        let cause = match nearest {
            Some((caller, _)) => {
                format!("it is gone, so {} above it is selected", caller.last_name())
            }
            None => "it is gone".to_owned(),
        };
        self.report(&format!("The selected row {}", path.last_name()), cause);
        Ok(nearest.map(|(_, row)| row))
    }

    fn rows_at(&self, paths: impl IntoIterator<Item = RowPath>) -> Result<Vec<Option<RowKey>>> {
        let paths: Vec<RowPath> = paths.into_iter().collect();
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self
            .ask(RowsAt {
                study: self.viewer.study().clone(),
                paths,
            })?
            .to_vec())
    }
}
