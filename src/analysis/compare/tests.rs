//! Pairing on drawn trees, and the properties of comparisons on random ones.

use std::sync::Arc;

use super::Comparison;
use crate::analysis::metrics::SharedMetrics;
use crate::analysis::run::Run;
use crate::analysis::table::hot_path::hot_path;
use crate::analysis::table::{Column, OneRun, Quantity, RowId, Runs, Table};
use crate::analysis::view::{self, FlatLevel, ViewKind};
use crate::model::fixture::experiment;
use crate::model::{Experiment, Scope};
use crate::progress::Progress;

const FUNCTIONS: ViewKind = ViewKind::Flat(FlatLevel::Function);
const VIEWS: [ViewKind; 5] = [
    ViewKind::TopDown,
    ViewKind::BottomUp,
    FUNCTIONS,
    ViewKind::Flat(FlatLevel::Module),
    ViewKind::Flat(FlatLevel::Loop),
];

pub fn compared(runs: &[&Experiment], kind: ViewKind) -> (Table, Arc<Comparison>) {
    let trees: Vec<_> = runs.iter().map(|run| run.tree.clone()).collect();
    let views: Vec<_> = trees
        .iter()
        .map(|tree| view::build(tree.clone(), kind))
        .collect();
    let comparison = Arc::new(Comparison::new(&trees, &Progress::default()).unwrap());
    let rows = if runs.len() == 1 {
        Arc::new(OneRun(views[0].clone()))
    } else {
        comparison.rows(kind, &views)
    };
    let metrics = SharedMetrics::pair(runs, &[]).unwrap();
    let runs = runs.iter().map(|&run| Run::plain(run.clone())).collect();
    (
        Table::new(
            Arc::new(Runs {
                runs,
                metrics,
                scaling: None,
            }),
            kind,
            views,
            rows,
        ),
        comparison,
    )
}

/// Every row with its depth, in pre-order.
fn all_rows(table: &Table) -> Vec<(RowId, usize)> {
    let mut rows = Vec::new();
    let mut pending = vec![(RowId::ROOT, 0)];
    while let Some((row, depth)) = pending.pop() {
        rows.push((row, depth));
        pending.extend(
            table
                .rows
                .children(row)
                .unwrap()
                .into_iter()
                .rev()
                .map(|child| (child, depth + 1)),
        );
    }
    rows
}

fn value(table: &Table, row: RowId, run: usize, scope: Scope) -> Option<f64> {
    table.rows.side(row, run).map(|_| {
        table
            .values(&[row], run, "time", scope, &Progress::default())
            .unwrap()[0]
    })
}

/// The merged tree with each run's inclusive value, in one line with a dot per level.
fn merged(drawings: &[&str], kind: ViewKind) -> String {
    let runs: Vec<Experiment> = drawings.iter().map(|drawing| experiment(drawing)).collect();
    let table = compared(&runs.iter().collect::<Vec<_>>(), kind).0;
    let line = |(row, depth): (RowId, usize)| {
        let cell = |run| {
            value(&table, row, run, Scope::Inclusive)
                .map_or("-".to_owned(), |value| value.to_string())
        };
        let name = table.name(row).replace("app.c: ", "").replace(" at ", ":");
        format!(
            "{}{name} {}",
            ".".repeat(depth - 1),
            (0..runs.len()).map(cell).collect::<Vec<_>>().join(" ")
        )
    };
    all_rows(&table)
        .into_iter()
        .skip(1)
        .map(line)
        .collect::<Vec<_>>()
        .join(" | ")
}

fn top_down(a: &str, b: &str) -> String {
    merged(&[a, b], ViewKind::TopDown)
}

#[test]
fn calls_of_one_function_pair_by_their_place_and_not_by_cost() {
    let a = "main\n f@10 9\n f@20 1\n loop:30\n  line:31 2";
    let b = "main\n loop:39\n  line:41 3\n f@25 9\n f@12 1";
    assert_eq!(
        top_down(a, b),
        "main 12 13 | .f 9 1 | .f 1 9 | .loop:30 2 3 | ..31 2 3"
    );
    assert_eq!(
        merged(&[a, b], ViewKind::BottomUp),
        "main 12 13 | f 10 10 | .main 9 1 | .main 1 9"
    );
}

#[test]
fn a_call_that_moves_to_the_line_of_any_other_still_pairs() {
    let others: String = (0..130).map(|number| format!("\n f{number} 1")).collect();
    for number in 1..130 {
        let a = format!("main{others}\n host\n  f0@10 1\n  f{number}@20 2");
        let b = format!("main{others}\n host\n  f0@2 1\n  f{number}@10 2");
        assert!(!top_down(&a, &b).contains('-'), "f{number}");
    }
}

#[test]
fn different_functions_never_pair_however_alike_their_costs() {
    assert_eq!(
        top_down("main\n jacobi@5 9", "main\n cg@5 9"),
        "main 9 9 | .jacobi 9 - | .cg - 9"
    );
}

#[test]
fn suffixes_and_mangling_do_not_matter() {
    let a = "main\n _Z5solvei@5 2\n dot.isra.0@6 1";
    let b = "main\n solve(int)@5 3\n dot.constprop.1@6 4";
    assert_eq!(
        top_down(a, b),
        "main 3 7 | ._Z5solvei 2 3 | .dot.isra.0 1 4"
    );
    assert_eq!(
        merged(&[a, b], FUNCTIONS),
        "main 3 7 | ._Z5solvei 2 3 | .dot.isra.0 1 4 | _Z5solvei 2 3 | dot.isra.0 1 4"
    );
}

#[test]
fn siblings_without_lines_are_told_apart_by_their_subtrees() {
    let a = "main\n f\n  send 1\n f\n  recv 2\n  wait 1";
    let b = "main\n f\n  recv 5\n f\n  send 7";
    assert_eq!(
        top_down(a, b),
        "main 4 12 | .f 1 7 | ..send 1 7 | .f 3 5 | ..recv 2 5 | ..wait 1 -"
    );
}

#[test]
fn a_wrapper_is_looked_through_and_is_no_caller_in_the_other_run() {
    let a = "main\n MAIN__@3 1\n  solve@9 4";
    let b = "main\n solve@7 6";
    assert_eq!(top_down(a, b), "main 5 6 | .MAIN__ 5 - | ..solve 4 6");
    let callers =
        "main 5 6 | MAIN__ 5 - | .main 5 - | solve 4 6 | .MAIN__ 4 - | ..main 4 - | .main - 6";
    assert_eq!(merged(&[a, b], ViewKind::BottomUp), callers);
}

#[test]
fn the_hot_path_on_a_change_passes_through_a_wrapper() {
    let a = experiment("main\n w@3\n  f@8 50\n  g@9 1");
    let b = experiment("main\n f@3 50\n g@4 7");
    let table = compared(&[&a, &b], ViewKind::TopDown).0;
    let column = Column::new("time", Scope::Inclusive, Quantity::Change(1));
    assert_eq!(
        table.name(hot_path(&table, RowId::ROOT, &column, &Progress::default()).unwrap()),
        "g"
    );
}

#[test]
fn top_frames_of_different_names_keep_their_callees_paired() {
    let merged = top_down("old.x\n main 1\n  solve@2 2", "new.x\n main 3\n  solve@2 4");
    assert!(merged.ends_with("..main 3 7 | ...solve 2 4"), "{merged}");
}

#[test]
fn two_profilers_agree_on_main_whatever_they_see_below_it() {
    let sampled = "entry:root\n main\n  a 1\n  b 1\n  c 1\n  d 1\n  PMPI_Wait 2";
    let merged = top_down(sampled, "app.x\n main\n  e 1\n  f 1\n  g 1\n  MPI_Wait 5");
    assert!(
        merged.contains("main 6 8") && merged.contains("PMPI_Wait 2 5"),
        "{merged}"
    );
}

#[test]
fn a_new_loop_around_a_call_keeps_the_call_paired() {
    assert_eq!(
        top_down("main\n f@5 1", "main\n loop:5\n  f@6 4"),
        "main 1 4 | .loop:5 - 4 | ..f 1 4"
    );
}

#[test]
fn loops_without_lines_pair_by_the_calls_in_them() {
    let a = "main\n loop:4\n  f@5 1\n loop:8\n  g@9 2";
    let b = "main\n loop:0\n  g 3\n loop:0\n  f 4";
    assert_eq!(
        top_down(a, b),
        "main 3 7 | .loop:4 1 4 | ..f 1 4 | .loop:8 2 3 | ..g 2 3"
    );
}

#[test]
fn a_helper_that_two_functions_call_makes_neither_a_wrapper() {
    let a = "main\n copy@3 1\n step@4\n  pack@8 1";
    let b = "main\n pack@5\n  copy@9 2\n step@4 1";
    assert_eq!(
        top_down(a, b),
        "main 2 3 | .copy 1 - | .step 1 1 | ..pack 1 - | .pack - 2 | ..copy - 2"
    );
}

#[test]
fn a_row_that_the_baseline_lacks_pairs_among_the_other_runs() {
    let runs = [
        "main\n f@1 1",
        "main\n w@1\n  f@8 2\n g@2 3",
        "main\n f@1 4\n g@2 5",
    ];
    assert_eq!(
        merged(&runs, ViewKind::TopDown),
        "main 1 5 9 | .w - 2 - | ..f 1 2 4 | .g - 3 5"
    );
}

#[test]
fn a_deep_chain_pairs_without_recursion() {
    let chain: String = (0..1500)
        .map(|depth| format!("{}f@1 1\n", " ".repeat(depth)))
        .collect();
    let run = experiment(&chain);
    let table = compared(&[&run, &run], ViewKind::TopDown).0;
    let deepest = table.rows.row_of(1, view::ViewRow(1500)).unwrap().unwrap();
    assert_eq!(
        (
            table.ancestors(deepest).count(),
            table.rows.side(deepest, 0)
        ),
        (1500, Some(view::ViewRow(1500)))
    );
}

/// A run of the program that `seed` stands for, with frames dropped, added and renamed as `edits` says.
fn random_run(seed: u64, edits: u64) -> Experiment {
    let mut program = fastrand::Rng::with_seed(seed);
    let mut edit = fastrand::Rng::with_seed(edits);
    let mut drawing = "main 1\n".to_owned();
    let mut depth = 1;
    let shift = edit.u32(0..3);
    for _ in 0..30 {
        let name = program.char('a'..='f');
        let line = program.u32(0..6) * (shift + 1);
        let row = match (program.u8(0..8), edit.u8(0..10)) {
            (0, _) => format!("line:{line}"),
            (1, _) => format!("loop:{line}"),
            (2, _) => format!("inlined:{name}@{line}"),
            (_, 0) => format!("{name}{edits}@{line}"),
            _ => format!("{name}@{line}"),
        };
        let indent = "  ".repeat(depth);
        match edit.u8(0..10) {
            0 => {}
            1 => {
                drawing += &format!(
                    "{}wrapper{}@1 1\n{indent}{row} 2\n",
                    &indent[1..],
                    edits % 2
                )
            }
            _ => drawing += &format!("{indent}{row} {}\n", edit.u8(0..9)),
        }
        depth = if program.bool() && !row.starts_with("line") {
            depth + 1
        } else {
            program.usize(1..=depth)
        };
    }
    experiment(&drawing)
}

/// What a table says of one run: each of its rows with its path, without the rows that it lacks.
fn side(table: &Table, run: usize) -> Vec<String> {
    let describe = |row: RowId| {
        let own = |row| {
            table
                .rows
                .side(row, run)
                .map(|side| table.views[run].anchor(side))
        };
        let path: Vec<_> = std::iter::once(row)
            .chain(table.ancestors(row))
            .filter_map(own)
            .collect();
        own(row).map(|_| {
            format!(
                "{path:?} {:?}",
                Scope::BOTH.map(|scope| value(table, row, run, scope))
            )
        })
    };
    let mut rows: Vec<String> = all_rows(table)
        .into_iter()
        .filter_map(|(row, _)| describe(row))
        .collect();
    rows.sort();
    rows
}

#[test]
fn each_side_equals_its_run_alone_in_every_view_and_order() {
    for (seed, kind) in (0..6).flat_map(|seed| VIEWS.map(|kind| (seed, kind))) {
        let [a, b, c] = [1, 2, 3].map(|edits| random_run(seed, seed * 4 + edits));
        for runs in [&[&a, &b][..], &[&b, &a], &[&c, &a, &b]] {
            let table = compared(runs, kind).0;
            for (position, run) in runs.iter().enumerate() {
                assert_eq!(
                    side(&table, position),
                    side(&compared(&[run], kind).0, 0),
                    "seed {seed}, {kind:?}"
                );
            }
        }
    }
}

#[test]
fn swapping_the_runs_mirrors_the_rows() {
    for (seed, kind) in (0..20).flat_map(|seed| VIEWS.map(|kind| (seed, kind))) {
        let [a, b] = [1, 2].map(|edits| random_run(seed, seed * 4 + edits));
        let rows = |runs: [&Experiment; 2], order: [usize; 2]| {
            let table = compared(&runs, kind).0;
            let sides = |row| {
                order.map(|run| {
                    table
                        .rows
                        .side(row, run)
                        .map(|side| table.views[run].anchor(side))
                })
            };
            let describe =
                |(row, _)| format!("{:?} {:?}", sides(row), table.rows.parent(row).map(sides));
            all_rows(&table)
                .into_iter()
                .map(describe)
                .collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(
            rows([&a, &b], [0, 1]),
            rows([&b, &a], [1, 0]),
            "seed {seed}, {kind:?}"
        );
    }
}

#[test]
fn a_run_against_itself_has_no_change() {
    for (seed, kind) in (0..20).flat_map(|seed| VIEWS.map(|kind| (seed, kind))) {
        let table = compared(&[&random_run(seed, seed), &random_run(seed, seed)], kind).0;
        for (row, _) in all_rows(&table) {
            assert!(
                Scope::BOTH
                    .iter()
                    .all(|&scope| value(&table, row, 0, scope) == value(&table, row, 1, scope))
            );
        }
    }
}

#[test]
fn exclusive_changes_sum_to_the_total_change() {
    for (seed, kind) in (0..20).flat_map(|seed| {
        [ViewKind::TopDown, ViewKind::BottomUp, FUNCTIONS].map(|kind| (seed, kind))
    }) {
        let table = compared(
            &[
                &random_run(seed, seed * 4 + 1),
                &random_run(seed, seed * 4 + 2),
            ],
            kind,
        )
        .0;
        let rows = all_rows(&table).into_iter().map(|(row, _)| row);
        let functions: Vec<RowId> = rows
            .filter(|&row| table.site(row).0.is_procedure())
            .collect();
        let change = |rows: &[RowId], scope| {
            let column = Column::new("time", scope, Quantity::Change(1));
            table
                .numbers(rows, &column, &Progress::default())
                .unwrap()
                .iter()
                .sum::<f64>()
        };
        assert_eq!(
            change(&functions, Scope::Exclusive),
            change(&[RowId::ROOT], Scope::Inclusive),
            "seed {seed}, {kind:?}"
        );
    }
}

#[test]
fn a_row_is_found_from_its_side_before_anything_is_opened() {
    for seed in 0..20 {
        let [a, b, c] = [1, 2, 3].map(|edits| random_run(seed, seed * 4 + edits));
        let table = compared(&[&a, &b, &c], ViewKind::TopDown).0;
        for side in b.tree.ids().rev().map(|context| view::ViewRow(context.0)) {
            let row = table.rows.row_of(1, side).unwrap().unwrap();
            assert_eq!(table.rows.side(row, 1), Some(side));
        }
    }
}

#[test]
fn the_only_function_of_a_name_pairs_under_any_signature() {
    let changed = top_down(
        "main\n Mesh::cut(int) 2",
        "main\n Mesh::cut<float>(int,bool) 3",
    );
    assert_eq!(changed, "main 2 3 | .Mesh::cut(int) 2 3");
    let overloaded = top_down("main\n cut(int) 2", "main\n cut(int) 2\n cut(long) 3");
    assert_eq!(overloaded, "main 2 5 | .cut(int) 2 2 | .cut(long) - 3");
}
