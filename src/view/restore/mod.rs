//! From a description to a view that is ready to be shown.
//!
//! Only a run that cannot be opened is an error. Whatever else the runs no longer have is left out and reported.

mod choices;
mod many_runs;
mod restorer;
mod rows;
mod study;
mod trace;

use super::column_choices::ColumnChoices;
use super::description::ViewDescription;
use super::state::{OpenView, PaneChoices};
use super::viewer::Viewer;
use crate::analysis::metrics::formulas::Formula;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::Backend;
use restorer::Restorer;

/// What the user's settings give a view that no window has shown yet.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preferences {
    pub columns: ColumnChoices,
    pub panes: PaneChoices,
    pub formulas: Vec<Formula>,
}

#[derive(Clone, Debug)]
pub struct Restored {
    pub view: OpenView,
    /// What could not be restored and why, a sentence each.
    pub problems: Vec<String>,
}

pub fn restore(
    description: &ViewDescription,
    preferences: &Preferences,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<Restored> {
    let resolved = many_runs::resolve(description, backend, progress)?;
    let description = &resolved.description;
    let mut restorer = Restorer {
        description,
        backend,
        progress,
        viewer: Viewer::default(),
        problems: resolved.problems,
    };
    restorer.restore_study()?;
    let state = &mut restorer.viewer.open.state;
    state.host = description.host.clone();
    state.runs = resolved.runs;
    if let Some(window) = &description.window {
        state.columns = window.columns.clone();
        state.panes = window.panes;
        state.higher_is_better = window.higher_is_better.clone();
        state
            .resting_formulas
            .extend(window.resting_formulas.iter().cloned());
    } else {
        state.columns = preferences.columns.clone();
        state.panes = preferences.panes;
        restorer.add_library(&preferences.formulas)?;
    }
    restorer.restore_choices();
    if description.is_higher_better {
        let state = &mut restorer.viewer.open.state;
        state.higher_is_better.insert(state.metric.clone());
    }
    restorer.restore_rows()?;
    restorer.restore_trace()?;
    Ok(Restored {
        view: restorer.viewer.open,
        problems: restorer.problems,
    })
}
