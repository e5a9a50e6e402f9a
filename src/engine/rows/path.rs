//! From a row to its path of frames, and back, in the same run or in a new measurement of it.

use std::cmp::Ordering;

use crate::analysis::table::{RowId, RowKey, Table};
use crate::engine::study::TableOf;
use crate::engine::{Engine, Keep, Query};
use crate::error::{Error, Result};
use crate::model::base_name;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::row_path::{Ordinal, PathStep, RowPath};
use crate::protocol::rows::{PathsOf, RowsAt};

impl Query for PathsOf {
    type Answer = Vec<Option<RowPath>>;

    const KEEP: Keep = Keep::Never;

    /// Trees are in memory, and it is when a run has changed on disk that its rows must be carried over.
    const READS_FILES: bool = false;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let mut paths = Vec::new();
        for &(view, key) in &self.rows {
            progress.check()?;
            if key.is_root() {
                paths.push(Some(RowPath {
                    view,
                    steps: Vec::new(),
                }));
                continue;
            }
            let table = match engine.get(&TableOf(self.study.clone(), view), progress) {
                Err(error) if error.is_changed_on_disk() => {
                    paths.push(None);
                    continue;
                }
                table => table?,
            };
            paths.push(
                table
                    .locate(key)?
                    .map(|row| path_of(&table, row))
                    .transpose()?,
            );
        }
        Ok(paths)
    }
}

impl Query for RowsAt {
    type Answer = Vec<Option<RowKey>>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, progress: &Progress) -> Result<Self::Answer> {
        let mut keys = Vec::new();
        for path in &self.paths {
            progress.check()?;
            let table = engine.get(&TableOf(self.study.clone(), path.view), progress)?;
            let (row, steps_taken) = follow(&table, path)?;
            keys.push(if steps_taken == path.steps.len() {
                Some(table.key(row))
            } else {
                None
            });
        }
        Ok(keys)
    }
}

/// The row at the end of the path. It is an error if that is gone, or no longer one row.
pub fn row_at(table: &Table, path: &RowPath) -> Result<RowId> {
    let (row, steps_taken) = follow(table, path)?;
    let Some(step) = path.steps.get(steps_taken) else {
        return Ok(row);
    };
    let parent = if row == RowId::ROOT {
        "at the top".to_owned()
    } else {
        format!("below {}", table.name(row))
    };
    let cause = match namesakes(table, row, &step.name)?.len() {
        0 => format!("there is no row {} {parent}", step.name),
        _ => format!(
            "the rows {} {parent} have changed, and it is not clear which one is meant",
            step.name
        ),
    };
    Err(Error::new(cause)
        .advise("Select the row in the window and use Copy as command, or give --function."))
}

fn path_of(table: &Table, mut row: RowId) -> Result<RowPath> {
    let mut steps = Vec::new();
    while let Some(parent) = table.rows.parent(row) {
        let name = table.name(row).into_owned();
        let siblings = namesakes(table, parent, &name)?;
        let place = Place::of(table, row);
        let mut step = PathStep {
            name,
            ..PathStep::default()
        };
        if siblings.len() > 1 {
            let index = siblings
                .iter()
                .position(|&sibling| sibling == row)
                .unwrap_or(0);
            step.ordinal = Some(Ordinal {
                index,
                count: siblings.len(),
            });
        }
        if siblings.len() > 1 && !is_loop(&step.name) {
            step.place = place.to_text();
        } else if place.call_line > 0 {
            // The next measurement may sample a second call that this one missed.
            step.place = place.call_line.to_string();
        }
        steps.push(step);
        row = parent;
    }
    steps.reverse();
    Ok(RowPath {
        view: table.kind,
        steps,
    })
}

/// The last row that the path leads to, and how many steps that took.
fn follow(table: &Table, path: &RowPath) -> Result<(RowId, usize)> {
    let mut row = RowId::ROOT;
    for (steps_taken, step) in path.steps.iter().enumerate() {
        match choose(table, &namesakes(table, row, &step.name)?, step) {
            Some(child) => row = child,
            None => return Ok((row, steps_taken)),
        }
    }
    Ok((row, path.steps.len()))
}

/// An edit above a call moves its line but keeps its order, and a call that is sampled for the first time changes the
/// order but no line. Where order and place name different rows, either may have happened, and neither is taken.
fn choose(table: &Table, candidates: &[RowId], step: &PathStep) -> Option<RowId> {
    let Ordinal { index, count } = step.ordinal.unwrap_or(Ordinal { index: 0, count: 1 });
    let place_of = |row: RowId| Place::of(table, row).to_text();
    let mut in_order = None;
    if candidates.len() == count
        && place_of(candidates[index]).starts_with(without_line(&step.place))
    {
        in_order = Some(candidates[index]);
    }
    let is_in_place = |&row: &RowId| {
        let place = place_of(row);
        let has_place = step.place.is_empty()
            || place == step.place
            || place.rsplit(':').next() == Some(&step.place);
        has_place && table.name(row) == step.name
    };
    let in_place: Vec<RowId> = candidates.iter().copied().filter(is_in_place).collect();
    match (in_order, &in_place[..]) {
        (Some(row), rows) if rows.is_empty() || rows.contains(&row) => Some(row),
        (None, &[only]) => Some(only),
        _ => None,
    }
}

/// A loop is named by its file and line. The loops of one file count as namesakes, so that an edit does not lose them.
fn is_loop(name: &str) -> bool {
    name.starts_with("loop at ")
}

fn without_line(place: &str) -> &str {
    place.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

/// The children of this name, in an order that does not depend on how a profiler numbered them.
fn namesakes(table: &Table, parent: RowId, name: &str) -> Result<Vec<RowId>> {
    let mut rows = table.rows.children(parent)?;
    if is_loop(name) {
        rows.retain(|&row| without_line(&table.name(row)) == without_line(name));
    } else {
        rows.retain(|&row| table.name(row) == name);
    }
    rows.order_by(|&one, &other| compare_places(table, one, other));
    Ok(rows)
}

fn compare_places(table: &Table, one: RowId, other: RowId) -> Ordering {
    let by_context = || {
        table
            .key(one)
            .anchor
            .context
            .cmp(&table.key(other).anchor.context)
    };
    Place::of(table, one)
        .cmp(&Place::of(table, other))
        .then_with(by_context)
}

/// What tells siblings of one name apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    /// Parameters, such as Score-P records for a region.
    detail: &'a str,
    /// The file of the code, or else its load module.
    home: &'a str,
    call_file: &'a str,
    call_line: u32,
    line: u32,
    /// Last, since it changes with the folder that the program was built in.
    whole_file: &'a str,
}

impl<'a> Place<'a> {
    fn of(table: &'a Table, row: RowId) -> Self {
        let (row_site, symbols) = table.site(row);
        let site = row_site.site;
        let whole_file = symbols.file(site.file);
        let module = symbols.module(symbols.function(site.function).module);
        Self {
            detail: table.detail(row).unwrap_or_default(),
            home: base_name(if symbols.is_source(site.file) {
                whole_file
            } else {
                module
            }),
            call_file: base_name(symbols.file(site.call_file)),
            call_line: site.call_line,
            line: site.line,
            whole_file,
        }
    }

    /// `cg.f90:88`, or `solver.c,main.c:12` for a call from another file.
    fn to_text(&self) -> String {
        let mut names = vec![self.detail, self.home, self.call_file];
        names.retain(|name| !name.is_empty());
        names.dedup();
        let line = if self.call_line > 0 {
            self.call_line
        } else {
            self.line
        };
        format!("{}:{line}", names.join(","))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::analysis::metrics::SharedMetrics;
    use crate::analysis::run::Run;
    use crate::analysis::table::{OneRun, Runs};
    use crate::analysis::view::{self, ViewKind};
    use crate::model::Scope;
    use crate::model::fixture::experiment;

    fn table(drawing: &str, kind: ViewKind) -> Table {
        let run = experiment(drawing);
        let view = view::build(run.tree.clone(), kind);
        let metrics = SharedMetrics::pair(&[&run], &[]).unwrap();
        let runs = Arc::new(Runs {
            runs: vec![Run::plain(run)],
            metrics,
            scaling: None,
        });
        Table::new(runs, kind, vec![view.clone()], Arc::new(OneRun(view)))
    }

    /// The cost of the row of `after` that the last row of `before` leads to.
    fn found(before: &str, after: &str) -> Option<f64> {
        let before = table(before, ViewKind::TopDown);
        let last = RowId::new(before.runs()[0].experiment.tree.count() - 1);
        let path = path_of(&before, last).unwrap().to_string().parse().unwrap();
        let after = table(after, ViewKind::TopDown);
        let row = row_at(&after, &path).ok()?;
        Some(
            after
                .values(&[row], 0, "time", Scope::Inclusive, &Progress::default())
                .unwrap()[0],
        )
    }

    #[test]
    fn a_call_is_found_after_its_siblings_change() {
        let before = "main 0\n f@10 1\n f@20 2";
        assert_eq!(
            found(before, "main 0\n g@5 7\n f@20 4\n f@10 3"),
            Some(4.0),
            "in another order"
        );
        assert_eq!(
            found(before, "main 0\n f@13 3\n f@23 4"),
            Some(4.0),
            "after an edit above"
        );
        assert_eq!(
            found(before, "main 0\n f@5 9\n f@10 3\n f@20 4"),
            Some(4.0),
            "with a third call"
        );
        assert_eq!(
            found("main 0\n f@20 2", "main 0\n f@10 3\n f@20 4"),
            Some(4.0),
            "with a second call"
        );
    }

    #[test]
    fn no_other_row_is_taken_for_one_that_is_gone_or_in_doubt() {
        let before = "main 0\n f@10 1\n f@20 2";
        assert_eq!(found(before, "main 0\n f@10 3"), None);
        assert_eq!(found(before, "main 0\n f@20 3\n f@30 4"), None);
        assert_eq!(found(before, "main 0\n g@10 3\n g@20 4"), None);
        assert_eq!(found("main 0\n line:7 1", "main 0\n line:8 1"), None);
    }

    #[test]
    fn the_way_leads_through_loops_whose_lines_have_moved() {
        let before = "main 0\n loop:10 0\n  f@11 1\n loop:20 0\n  f@21 2";
        assert_eq!(
            found(before, "main 0\n loop:13 0\n  f@14 3\n loop:23 0\n  f@24 4"),
            Some(4.0)
        );
    }

    #[test]
    fn every_row_of_every_view_is_found_by_its_own_path() {
        let drawing =
            "main 1\n f@3 1\n  g@7 2\n  g@8 3\n   f@9 1\n loop:4 0\n  line:5 1\n  f@6 2\n loop:9 1";
        for kind in [
            "top-down:",
            "bottom-up:",
            "modules:",
            "files:",
            "functions:",
            "names:",
            "loops:",
        ] {
            let table = table(drawing, kind.parse::<RowPath>().unwrap().view);
            let mut pending = table.rows.children(RowId::ROOT).unwrap();
            assert!(!pending.is_empty());
            while let Some(row) = pending.pop() {
                let path: RowPath = path_of(&table, row).unwrap().to_string().parse().unwrap();
                assert_eq!(row_at(&table, &path), Ok(row), "{path}");
                pending.extend(table.rows.children(row).unwrap());
            }
        }
    }
}
