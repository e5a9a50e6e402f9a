//! From the view on the screen to its description.

use rustc_hash::FxHashMap;

use super::column_choices::ColumnPart;
use super::description::{SortChoice, ViewDescription};
use super::runs::RunsState;
use super::state::OpenView;
use super::tab::Tab;
use super::trees::{Selection, TreeState};
use super::viewer::Viewer;
use super::window_part::{
    StoredExpansion, StoredOrder, StoredPlot, StoredSortBy, StoredTimeline, StoredTree,
    StoredWaits, WindowPart,
};
use crate::analysis::table::RowKey;
use crate::analysis::view::ViewKind;
use crate::error::Result;
use crate::figure::Zoom;
use crate::model::Scope;
use crate::progress::Progress;
use crate::protocol::listing::Expansion;
use crate::protocol::row_path::RowPath;
use crate::protocol::rows::{PathsOf, Target};
use crate::protocol::study::TimeRange;
use crate::protocol::what_if::{Code, Improvement, WhatIf};
use crate::protocol::{Backend, Study};

/// The paths of the rows that the state names, as far as the study has them.
type Paths = FxHashMap<(ViewKind, RowKey), RowPath>;

/// It leaves out what no other reading of the runs could have: a selected event, and marks on several rows.
pub fn describe(
    view: &OpenView,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<ViewDescription> {
    let viewer = Viewer::of(view.clone());
    let state = &view.state;
    let selection = if state.trees.current().is_behind {
        state.trees.origin
    } else {
        state.trees.selection()
    };
    let paths = name_rows(view, selection, backend, progress)?;
    let path_of = |view: ViewKind, row: RowKey| {
        if row.is_root() {
            None
        } else {
            paths.get(&(view, row)).cloned()
        }
    };
    let zoomed_view = if state.tab == Tab::Flame {
        state.flame.view()
    } else {
        viewer.view()
    };
    Ok(ViewDescription {
        host: state.host.clone(),
        study: state.study.clone(),
        forbids_scaling: state.study.compares_sums() && view.summary.differs_in_size(),
        is_higher_better: state.higher_is_better.contains(&state.metric),
        metrics: shown_metrics(&viewer),
        tab: Some(state.tab),
        view: Some(viewer.view()),
        sort: Some(sort_choice(view)),
        is_exclusive: view.scope() == Scope::Exclusive,
        shows_statistics: false,
        selected: path_of(selection.view, selection.row).map(Target::Path),
        zoom: path_of(zoomed_view, viewer.zoom(zoomed_view)),
        search: state.search.clone(),
        plot: Some(viewer.rank_plot_kind()),
        grouping: Some(viewer.grouping()),
        map: state.rank_plot.map,
        y_axis: Some(state.rank_plot.y_axis),
        down_to: state.machine.folds.down_to,
        is_machine_in_order: state.machine.in_order,
        log: if state.tab == Tab::Communication {
            state.matrix.log
        } else {
            state.rank_plot.log
        },
        is_flame_inverted: state.flame.is_inverted,
        traffic: state.matrix.traffic,
        amount: Some(state.matrix.amount),
        shows_sizes: state.matrix.shows_sizes,
        span: timeline_span(&viewer),
        hidden_layers: state.timeline.marks.hidden_layers.clone(),
        counters: state.timeline.marks.counters.clone().unwrap_or_default(),
        shows_critical_path: state.timeline.marks.shows_critical_path == Some(true),
        arrangement: state.timeline.marks.arrangement.clone(),
        what_if: named_changes(&state.what_if, &paths),
        shows_history: false,
        predict: None,
        note: state.note.clone(),
        window: Some(window_part(
            &viewer,
            &paths,
            stored_waits(view, backend, progress)?,
        )),
    })
}

fn name_rows(
    view: &OpenView,
    selection: Selection,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<Paths> {
    let trees = &view.state.trees;
    let mut rows = vec![(selection.view, selection.row)];
    for kind in trees.views() {
        let tree = trees.of(kind);
        rows.extend(tree.zooms.iter().map(|&row| (kind, row)));
        rows.extend(tree.expansion.iter().map(|step| (kind, step.row())));
    }
    for (code, _) in &view.state.what_if.changes {
        if let Code::Row(kind, row) = *code {
            rows.push((kind, row));
        }
    }
    let found = backend.ask(
        PathsOf {
            study: view.state.study.clone(),
            rows: rows.clone(),
        },
        progress,
    )?;
    Ok(rows
        .into_iter()
        .zip(found.iter())
        .filter_map(|(row, path)| Some((row, path.clone()?)))
        .collect())
}

/// Without those whose rows the study no longer has.
fn named_changes(what_if: &WhatIf, paths: &Paths) -> WhatIf {
    let named = |(code, improvement): &(Code, Improvement)| {
        let code = match *code {
            Code::Row(view, row) => Code::Named(Target::Path(paths.get(&(view, row))?.clone())),
            Code::Named(_) => code.clone(),
        };
        Some((code, *improvement))
    };
    WhatIf {
        changes: what_if.changes.iter().filter_map(named).collect(),
        has_ideal_network: what_if.has_ideal_network,
    }
}

/// The one that sorts, and then the others that the user gave a column.
fn shown_metrics(viewer: &Viewer) -> Vec<String> {
    let mut names = Vec::new();
    if !viewer.metric().is_empty() {
        names.push(viewer.metric().to_owned());
    }
    for shown in viewer.columns() {
        if shown.companion.is_none() && !names.contains(&shown.column.metric) {
            names.push(shown.column.metric);
        }
    }
    names
}

/// The nearest that the command line has.
pub(super) fn sort_choice(view: &OpenView) -> SortChoice {
    match StoredSortBy::of(view.state.order.by).0 {
        StoredSortBy::Name => SortChoice::Name,
        StoredSortBy::Statistic(ColumnPart::Lost) => SortChoice::Lost,
        _ if view.scope() == Scope::Exclusive => SortChoice::Exclusive,
        _ => SortChoice::Inclusive,
    }
}

fn timeline_span(viewer: &Viewer) -> Option<TimeRange> {
    let (run, viewpoint) = viewer.timeline()?;
    let ticks = viewpoint.window?;
    let ticks_per_second = viewer.summary().runs[run].trace?.ticks_per_second as f64;
    let from = ticks.start.max(0) as f64 / ticks_per_second;
    let to = ticks.end as f64 / ticks_per_second;
    if from < to {
        Some(TimeRange { from, to })
    } else {
        None
    }
}

fn window_part(viewer: &Viewer, paths: &Paths, waits: StoredWaits) -> WindowPart {
    let state = viewer.state();
    let (by, run) = StoredSortBy::of(state.order.by);
    let [top_down, bottom_up, flat] = state
        .trees
        .views()
        .map(|kind| stored_tree(state.trees.of(kind), kind, paths));
    WindowPart {
        order: StoredOrder {
            metric: state.metric.clone(),
            leading_metric: state.leading_metric.clone(),
            by,
            run,
            reversed: state.order.reversed,
        },
        columns: state.columns.clone(),
        panes: state.panes,
        resting_formulas: state.resting_formulas.clone(),
        higher_is_better: state.higher_is_better.clone(),
        top_down,
        bottom_up,
        flat,
        selection_is_automatic: !state.trees.is_users_choice,
        selection_is_at_call: state.trees.origin.at_call,
        rank_plot: StoredPlot::new(state.rank_plot.log, None, state.rank_plot.zoom),
        flame: StoredPlot::new(false, state.flame.only_run, state.flame.zoom),
        matrix: StoredPlot::new(state.matrix.log, None, state.matrix.zoom),
        timeline: stored_timeline(viewer),
        waits,
        runs: state.runs.as_ref().map(RunsState::stored),
        runs_plot: (state.runs_zoom != Zoom::default())
            .then(|| StoredPlot::new(false, None, state.runs_zoom)),
        machine: state.machine.folds.clone(),
        source_run: state.source_run,
        hides_source_diff: state.hides_source_diff,
    }
}

fn stored_tree(tree: &TreeState, kind: ViewKind, paths: &Paths) -> StoredTree {
    let path_of = |row: RowKey| paths.get(&(kind, row)).cloned();
    let stored = |step: &Expansion| {
        let path = path_of(step.row())?;
        Some(match step {
            Expansion::Open(_) => StoredExpansion::Open(path),
            Expansion::Close(_) => StoredExpansion::Close(path),
            Expansion::OpenSubtree(_) => StoredExpansion::OpenSubtree(path),
            Expansion::Reveal(_) => StoredExpansion::Reveal(path),
        })
    };
    StoredTree {
        is_exclusive: Some(tree.scope == Scope::Exclusive),
        zooms: tree.zooms.iter().filter_map(|&row| path_of(row)).collect(),
        expansion: tree.expansion.iter().filter_map(stored).collect(),
    }
}

fn stored_timeline(viewer: &Viewer) -> StoredTimeline {
    let Some((run, viewpoint)) = viewer.timeline() else {
        return StoredTimeline::default();
    };
    let marks = &viewer.state().timeline.marks;
    StoredTimeline {
        run: Some(run),
        row_count: viewer.summary().runs[run]
            .trace
            .map_or(0, |trace| trace.rows),
        rows: viewpoint.rows.map(|rows| [rows.start.0, rows.end.0]),
        unfolded_row: viewpoint.unfolded.map(|row| row.0),
        depth: viewpoint.depth,
        shows_no_counters: marks.counters.as_ref().is_some_and(Vec::is_empty),
        highlights_selection: marks.highlights_selection,
        shows_one_run: marks.shows_one_run,
        hides_critical_path: marks.shows_critical_path == Some(false),
    }
}

fn stored_waits(
    view: &OpenView,
    backend: &dyn Backend,
    progress: &Progress,
) -> Result<StoredWaits> {
    let Some(run) = view.communicating_run() else {
        return Ok(StoredWaits::default());
    };
    let focus = &view.state.wait_focus;
    let mut call_path = None;
    if let Some(context) = focus.context {
        let source = view.state.study.runs[run].clone();
        let rows = vec![(
            ViewKind::TopDown,
            RowKey::of_unfiltered(source.id(), context),
        )];
        let study = Study {
            runs: vec![source],
            ..Study::default()
        };
        call_path = backend
            .ask(PathsOf { study, rows }, progress)?
            .first()
            .cloned()
            .flatten();
    }
    Ok(StoredWaits {
        kinds: focus
            .patterns
            .iter()
            .map(|pattern| pattern.name().to_owned())
            .collect(),
        call_path,
        row_count: view.summary.runs[run].trace.map_or(0, |trace| trace.rows),
        waiting_row: focus.row.map(|row| row.0),
        late_row: focus.cause.map(|row| row.0),
    })
}
