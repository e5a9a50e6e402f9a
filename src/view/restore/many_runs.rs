//! Paths that hold many runs: they get the Runs tab, and one of their runs or their scaling study is opened.

use std::path::Path;
use std::sync::Arc;

use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::contrast::WithRepetitions;
use crate::protocol::runs::{HasFolderOfRuns, RunList, RunsOf};
use crate::protocol::scaling::PointsOf;
use crate::protocol::summary::SummaryOf;
use crate::protocol::{Backend, Source, Study};
use crate::view::description::ViewDescription;
use crate::view::runs::{RunsChoices, RunsState, StoredRuns};
use crate::view::tab::Tab;

/// A description whose study can be opened as it stands, and the Runs tab if there is to be one.
pub struct Resolved {
    pub description: ViewDescription,
    pub runs: Option<RunsState>,
    pub problems: Vec<String>,
}

pub fn resolve(
    given: &ViewDescription,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<Resolved> {
    let mut resolved = Resolved {
        description: given.clone(),
        runs: None,
        problems: Vec::new(),
    };
    let Some(first) = given.study.runs.first() else {
        return Ok(resolved);
    };
    let at_path = |path: &Path, run: Option<usize>| Source {
        run,
        reading: first.reading,
        ..Source::new(path)
    };
    let stored = given.window.as_ref().and_then(|window| window.runs.clone());
    let stored = stored.unwrap_or_default();
    if !stored.folders.is_empty() {
        resolved.runs = Some(RunsState {
            folders: stored
                .folders
                .iter()
                .map(|path| at_path(path, None))
                .collect(),
            choices: stored.choices,
            marked: Vec::new(),
        });
    } else if let Some((mut runs, list)) = list_runs(given, &stored, backend, progress)? {
        let description = &mut resolved.description;
        let names_no_tab = given.tab.is_none() && given.view.is_none() && given.selected.is_none();
        if given.study.scaling.is_none() {
            if names_no_tab || given.tab == Some(Tab::Runs) || list.groups.len() > 1 {
                let open = stored.open.iter().map(|(path, run)| at_path(path, *run));
                description.study.runs = open.collect();
                description.study.over = None;
                open_one_if_need_be(
                    &mut description.study,
                    &list,
                    &mut resolved.problems,
                    backend,
                    progress,
                );
                description.tab = Some(Tab::Runs);
                // The row that the options name is the plotted one.
                runs.choices.row = description.selected.take();
                runs.choices.is_exclusive = std::mem::take(&mut description.is_exclusive);
                runs.choices.log = std::mem::take(&mut description.log);
            } else {
                description.study = given.study.with_choice(&given.study.choice());
            }
        }
        resolved.runs = Some(runs);
    }
    find_points(&mut resolved, backend, progress)?;
    Ok(resolved)
}

/// `None` where the paths are best shown as the runs or groups that they are.
fn list_runs(
    given: &ViewDescription,
    stored: &StoredRuns,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<Option<(RunsState, Arc<RunList>)>> {
    let study = &given.study;
    let is_asked = given.tab == Some(Tab::Runs);
    if !is_asked {
        if !*backend.ask(HasFolderOfRuns(study.runs.clone()), progress)? {
            return Ok(None);
        }
        // Two folders of repetitions open compared.
        let is_several = study.runs.len() > 1;
        if is_several
            && (study.scaling.is_some()
                || backend
                    .ask(WithRepetitions(study.clone()), progress)
                    .is_ok())
        {
            return Ok(None);
        }
    }
    let plain = |source: &Source| Source {
        group: None,
        ..source.clone()
    };
    let mut runs = RunsState {
        folders: study.runs.iter().map(plain).collect(),
        choices: RunsChoices {
            choice: study.choice(),
            over: study.over.clone(),
            ..stored.choices.clone()
        },
        marked: Vec::new(),
    };
    // All are listed, since the tab offers every value to choose from.
    let all = RunsOf {
        study: runs.study(study).unchosen(),
        metric: None,
    };
    match backend.ask(all, progress) {
        Ok(all) if is_asked || all.has_several_paths() => {}
        Err(error) if is_asked || error.is_cancelled() => return Err(error),
        // Opening the path says best what is wrong with it.
        _ => return Ok(None),
    }
    let chosen = RunsOf {
        study: runs.study(study),
        metric: None,
    };
    let chosen = backend.ask(chosen, progress)?;
    let is_left_open = !is_asked && given.predict.is_none() && study.over.is_none();
    runs.choices.shows_history = given.shows_history || is_left_open && chosen.is_series();
    runs.choices.predict = given.predict;
    Ok(Some((runs, chosen)))
}

/// Gives the study the list's first run, unless it has runs that can be opened.
fn open_one_if_need_be(
    study: &mut Study,
    list: &RunList,
    problems: &mut Vec<String>,
    backend: &dyn Backend,
    progress: &Progress,
) {
    if !study.runs.is_empty() {
        let bare = Study {
            runs: study.runs.clone(),
            ..Study::default()
        };
        match backend.ask(SummaryOf(bare), progress) {
            Ok(_) => return,
            Err(error) => problems.push(format!("The open run: {}.", error.cause())),
        }
    }
    study.runs = vec![list.runs[list.groups[0].runs[0]].found.source.clone()];
}

/// Where a scaling study cannot be made of a folder, its Runs tab shows how the runs differ.
fn find_points(resolved: &mut Resolved, backend: &dyn Backend, progress: &Progress) -> Result<()> {
    let study = resolved.description.study.clone().into_scaling_study(false);
    let Some(scaling) = &study.scaling else {
        return Ok(());
    };
    // A view that is read again has its points already.
    if scaling.axis.is_some() || !scaling.found_in.is_empty() {
        return Ok(());
    }
    match (backend.ask(PointsOf(study), progress), &resolved.runs) {
        (Ok(points), _) => {
            resolved.description.study = points.study.clone();
            resolved.problems.extend(points.warnings.iter().cloned());
        }
        (Err(error), _) if error.is_cancelled() => return Err(error),
        (Err(error), Some(runs)) => {
            let list = RunsOf {
                study: runs.study(&resolved.description.study),
                metric: None,
            };
            let first = backend.ask(list, progress)?.runs[0].found.source.clone();
            resolved
                .problems
                .push(format!("The scaling study: {}.", error.cause()));
            let description = &mut resolved.description;
            description.study.runs = vec![first];
            description.study.scaling = None;
            description.tab = Some(Tab::Runs);
        }
        // Runs that are named one by one open as they are given.
        (Err(_), None) => {}
    }
    Ok(())
}
