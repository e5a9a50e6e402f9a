use std::sync::Arc;

use super::hot_path::hot_path;
use super::naive::{self, Node, RANKS, Stack};
use super::outline::{Pruning, Sort, outline};
use super::*;
use crate::analysis::filter::{self, Filter, Hide};
use crate::analysis::metrics::SharedMetrics;
use crate::analysis::metrics::formulas::{Formula, add_formulas};
use crate::analysis::run::{Counting, PeerSet, Run};
use crate::analysis::statistics::Statistic;
use crate::analysis::view::{self, FlatLevel, ViewKind};
use crate::model::fixture::experiment;
use crate::model::{
    Content, Coordinates, Kind, Metric, MetricId, RankId, RankKind, RankTable, Scope,
};
use crate::progress::Progress;

const FLAT: ViewKind = ViewKind::Flat(FlatLevel::Function);

fn run(drawing: &str, filters: &[Filter]) -> Run {
    let mut run = Run::plain(experiment(drawing));
    if !filters.is_empty() {
        let (experiment, map) = filter::apply(&run.whole, filters, &Progress::default()).unwrap();
        run.experiment = experiment;
        run.filtered = Some(map);
    }
    run
}

fn table(run: &Run, kind: ViewKind) -> Table {
    with_formulas(run.clone(), kind, &[])
}

fn with_formulas(mut run: Run, kind: ViewKind, formulas: &[Formula]) -> Table {
    let mut metrics = SharedMetrics::pair(&[&run.experiment], &[]).unwrap();
    add_formulas(
        formulas,
        &mut metrics,
        std::slice::from_mut(&mut run.experiment),
    )
    .unwrap();
    let view = view::build(run.experiment.tree.clone(), kind);
    Table::new(
        Arc::new(Runs {
            runs: vec![run],
            metrics,
            scaling: None,
        }),
        kind,
        vec![view.clone()],
        Arc::new(OneRun(view)),
    )
}

fn time(scope: Scope) -> Column {
    Column::new("time", scope, Quantity::Value(0))
}

/// Sorted by inclusive time, without the root.
fn rows(table: &Table, depth: u32) -> Vec<RowId> {
    let sort = Sort::by(time(Scope::Inclusive));
    let lines = outline(
        table,
        RowId::ROOT,
        &sort,
        Pruning::default(),
        |_, level| level < depth,
        &Progress::default(),
    );
    lines.unwrap()[1..].iter().map(|line| line.row).collect()
}

fn number(table: &Table, row: RowId, column: &Column) -> f64 {
    table.numbers(&[row], column, &Progress::default()).unwrap()[0]
}

/// `name inclusive exclusive` for each row.
fn drawn(table: &Table, depth: u32) -> Vec<String> {
    let draw = |row| {
        let [inclusive, exclusive] = Scope::BOTH.map(|scope| number(table, row, &time(scope)));
        format!(
            "{}{} {inclusive} {exclusive}",
            " ".repeat(table.ancestors(row).count() - 1),
            table.name(row)
        )
    };
    rows(table, depth).into_iter().map(draw).collect()
}

/// From the top row down to this one.
fn path(table: &Table, row: RowId) -> Vec<Node> {
    let node = |row| Node {
        kind: table.site(row).0.site.kind,
        name: table.name(row).into(),
        call_line: table.site(row).0.site.call_line,
    };
    let mut nodes: Vec<Node> = std::iter::once(row)
        .chain(table.ancestors(row))
        .map(node)
        .collect();
    nodes.pop();
    nodes.reverse();
    nodes
}

fn ends_in_row(kind: ViewKind, path: &[Node], stack: &[Node]) -> bool {
    match kind {
        ViewKind::TopDown => stack == path,
        ViewKind::Flat(_) => stack
            .len()
            .checked_sub(path.len())
            .is_some_and(|top| stack[top].name == path[0].name && stack[top + 1..] == path[1..]),
        ViewKind::BottomUp => {
            let frames: Vec<&Node> = stack
                .iter()
                .rev()
                .filter(|node| !matches!(node.kind, Kind::Loop | Kind::Line))
                .collect();
            let is_caller = |level: usize| {
                frames[level].name == path[level].name
                    && frames[level - 1].call_line == path[level].call_line
            };
            stack[stack.len() - 1].name == path[0].name
                && frames.len() >= path.len()
                && (1..path.len()).all(is_caller)
        }
    }
}

fn assert_agrees(table: &Table, stacks: &[Stack], seed: u64) {
    let progress = Progress::default();
    let rows = rows(
        table,
        if table.kind == ViewKind::TopDown {
            u32::MAX
        } else {
            3
        },
    );
    for scope in Scope::BOTH {
        let values = table.values(&rows, 0, "time", scope, &progress).unwrap();
        let statistics = table
            .statistics(&rows, 0, "time", scope, &progress)
            .unwrap();
        for ((&row, value), statistics) in rows.iter().zip(values).zip(statistics) {
            let path = path(table, row);
            let expected =
                naive::series(stacks, scope, |stack| ends_in_row(table.kind, &path, stack));
            let place = format!("seed {seed}, {:?}, {scope:?}, {path:?}", table.kind);
            assert_eq!(
                table
                    .series(row, 0, "time", scope, &progress)
                    .unwrap()
                    .unwrap(),
                expected,
                "{place}"
            );
            assert_eq!(value, expected.iter().sum::<f64>(), "{place}");
            let mean = value / RANKS as f64;
            let deviation = (expected
                .iter()
                .map(|cost| (cost - mean).powi(2))
                .sum::<f64>()
                / RANKS as f64)
                .sqrt();
            assert!(
                (statistics.mean - mean).abs() < 1e-9
                    && (statistics.deviation - deviation).abs() < 1e-9,
                "{place}"
            );
            assert_eq!(
                statistics.min,
                expected.iter().copied().fold(f64::MAX, f64::min),
                "{place}"
            );
            assert!(
                expected.iter().all(|&cost| cost <= statistics.max),
                "{place}"
            );
            assert_eq!(
                expected[statistics.slowest.unwrap().index()],
                statistics.max,
                "{place}"
            );
            assert_eq!(table.locate(table.key(row)), Ok(Some(row)), "{place}");
        }
    }
}

#[test]
fn every_view_of_a_random_filtered_run_agrees_with_its_call_stacks() {
    for seed in 0..80 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (drawing, stacks) = naive::random_run(&mut random);
        let filters = naive::random_filters(&mut random);
        let stacks: Vec<Stack> = stacks
            .iter()
            .map(|stack| naive::filtered(stack, &filters))
            .collect();
        let run = Run {
            counting: Counting::All,
            ..run(&drawing, &filters)
        };
        let total: f64 = stacks.iter().flat_map(|stack| stack.costs).sum();
        for kind in [ViewKind::TopDown, ViewKind::BottomUp, FLAT] {
            let table = table(&run, kind);
            assert_agrees(&table, &stacks, seed);
            let mut owners = rows(
                &table,
                if kind == ViewKind::TopDown {
                    u32::MAX
                } else {
                    1
                },
            );
            owners.retain(|&row| table.site(row).0.site.kind.is_frame());
            let own: f64 = owners
                .iter()
                .chain([&RowId::ROOT])
                .map(|&row| number(&table, row, &time(Scope::Exclusive)))
                .sum();
            assert_eq!(
                (own, number(&table, RowId::ROOT, &time(Scope::Inclusive))),
                (total, total),
                "seed {seed}, {kind:?}"
            );
        }
    }
}

#[test]
fn recursion_counts_once() {
    let run = run("main 1\n f 3\n  f 2\n   g 4", &[]);
    assert_eq!(
        drawn(&table(&run, FLAT), 1),
        ["main 10 1", "f 9 5", "g 4 4"]
    );
    assert_eq!(
        drawn(&table(&run, ViewKind::BottomUp), 2)[1..4],
        ["f 9 5", " main 9 3", " f 6 2"]
    );
}

#[test]
fn placeholder_frames_keep_their_cost_in_every_view() {
    let run = run(
        "entry:<thread> 1\n <idle> 5\n main 2\n  <gpu-kernel> 8",
        &[],
    );
    let flat = [FlatLevel::Module, FlatLevel::File, FlatLevel::Function]
        .map(|level| (ViewKind::Flat(level), 1));
    for (kind, depth) in flat
        .into_iter()
        .chain([(ViewKind::BottomUp, 1), (ViewKind::TopDown, 9)])
    {
        let table = table(&run, kind);
        let own = rows(&table, depth)
            .into_iter()
            .chain([RowId::ROOT])
            .map(|row| number(&table, row, &time(Scope::Exclusive)));
        assert_eq!(own.sum::<f64>(), 16.0);
    }
}

#[test]
fn an_inlined_function_keeps_each_caller_and_line_apart() {
    let run = run(
        "a\n inlined:dot@1 1\n inlined:dot@2 2\nb\n inlined:dot@1 4\n inlined:dot@2 8",
        &[],
    );
    let callers = drawn(&table(&run, ViewKind::BottomUp), 2);
    assert_eq!(
        callers[..5],
        ["dot 15 15", " b 8 8", " b 4 4", " a 2 2", " a 1 1"]
    );
}

#[test]
fn sums_keep_double_precision() {
    let formula = Formula {
        name: "rest".into(),
        text: "time - 16777216".into(),
    };
    let table = with_formulas(run("main 16777216 1", &[]), FLAT, &[formula]);
    assert_eq!(
        number(
            &table,
            RowId::ROOT,
            &Column::new("rest", Scope::Inclusive, Quantity::Value(0))
        ),
        1.0
    );
}

#[test]
fn a_mean_counts_working_ranks_without_the_function_but_not_idle_ones() {
    let run = run("main 1 1 1 1 1 1 1 1 0\n f 2 2 2 2", &[]);
    let mean = Column::new(
        "time",
        Scope::Inclusive,
        Quantity::Statistic(0, Statistic::Mean),
    );
    let mean_of_f = |run: Run| number(&table(&run, ViewKind::TopDown), RowId(2), &mean);
    assert!((mean_of_f(run.clone()) - 1.0).abs() < 1e-12);
    assert!(
        (mean_of_f(Run {
            counting: Counting::All,
            ..run.clone()
        }) - 8.0 / 9.0)
            .abs()
            < 1e-12
    );
    assert_eq!(
        mean_of_f(Run {
            chosen: Some(vec![RankId(0), RankId(1)]),
            ..run
        }),
        2.0
    );
}

#[test]
fn a_filter_merges_the_siblings_that_it_makes_equal() {
    let hide = Filter {
        pattern: "wr?p*".into(),
        hide: Hide::Row,
        literal: false,
    };
    let run = run("main 1\n wrapper@5 2\n  send@9 4\n send@5 8", &[hide]);
    assert_eq!(
        drawn(&table(&run, ViewKind::TopDown), 9),
        ["main 15 3", " send 12 12"]
    );
}

#[test]
fn brackets_in_a_pattern_are_text() {
    let filters = ["[libc.so]", "operator()"].map(|pattern| Filter {
        pattern: pattern.into(),
        hide: Hide::Row,
        literal: false,
    });
    let run = run(
        "main\n [libc.so] 1\n l 2\n operator() 4\n operator 8",
        &filters,
    );
    assert_eq!(
        drawn(&table(&run, ViewKind::TopDown), 9),
        ["main 15 5", " operator 8 8", " l 2 2"]
    );
}

#[test]
fn a_division_by_zero_is_undefined_and_sorts_last() {
    let formula = Formula {
        name: "inverse".into(),
        text: "-1 / time".into(),
    };
    let table = with_formulas(run("idle 0\na 2\nb 4", &[]), ViewKind::TopDown, &[formula]);
    let column = Column::new("inverse", Scope::Inclusive, Quantity::Value(0));
    for (reversed, order) in [(false, [3, 2, 1]), (true, [2, 3, 1])] {
        let sort = Sort {
            column: Some(column.clone()),
            reversed,
        };
        let lines = outline(
            &table,
            RowId::ROOT,
            &sort,
            Pruning::default(),
            |_, _| true,
            &Progress::default(),
        )
        .unwrap();
        assert_eq!(
            lines[1..].iter().map(|line| line.row.0).collect::<Vec<_>>(),
            order
        );
    }
    assert_eq!(
        table.cells(&[RowId(1)], &column, &Progress::default()),
        Ok(vec![Cell::Undefined])
    );
}

#[test]
fn the_hot_path_ends_where_no_child_holds_half() {
    let table = table(
        &run("main 1\n setup 2\n solve 1\n  a 3\n  b 3\n  c 3", &[]),
        ViewKind::TopDown,
    );
    let end = hot_path(
        &table,
        RowId::ROOT,
        &time(Scope::Exclusive),
        &Progress::default(),
    )
    .unwrap();
    assert_eq!(table.name(end), "solve");
}

#[test]
fn rows_that_lose_equally_sort_by_their_cost() {
    let table = table(&run("a 1\nb 3\nc 2", &[]), FLAT);
    let sort = Sort::by(Column::new(
        "time",
        Scope::Inclusive,
        Quantity::Statistic(0, Statistic::Lost),
    ));
    let lines = outline(
        &table,
        RowId::ROOT,
        &sort,
        Pruning::default(),
        |_, _| true,
        &Progress::default(),
    )
    .unwrap();
    assert_eq!(
        lines[1..]
            .iter()
            .map(|line| table.name(line.row))
            .collect::<Vec<_>>(),
        ["b", "c", "a"]
    );
}

#[test]
fn a_kernel_is_taken_over_the_streams_and_a_function_over_the_threads() {
    let mut timed = experiment("main 2 4 0\nkernel 0 0 5");
    let kinds = [RankKind::Cpu, RankKind::Cpu, RankKind::Gpu];
    timed.ranks = Arc::new(RankTable::new(
        kinds.map(|kind| Coordinates {
            kind,
            ..Coordinates::default()
        }),
        Vec::new(),
    ));
    let table = table(&Run::plain(timed), ViewKind::TopDown);
    let mean = Column::new(
        "time",
        Scope::Inclusive,
        Quantity::Statistic(0, Statistic::Mean),
    );
    assert_eq!(
        [1, 2].map(|row| number(&table, RowId(row), &mean)),
        [3.0, 5.0]
    );

    let peers = |rows: &[RowId]| {
        table
            .peers(rows, 0, "time", Scope::Inclusive, &Progress::default())
            .unwrap()
    };
    let threads = peers(&[RowId(1)]).unwrap();
    assert_eq!(
        table.runs()[0]
            .rank_classes(MetricId::MAIN, &Progress::default())
            .unwrap()
            .ranks(threads)
            .len(),
        2
    );
    assert_eq!(peers(&[RowId(2)]), Some(PeerSet::STREAMS));
    assert_eq!(
        peers(&[RowId(1), RowId(2)]),
        Some(threads.union(PeerSet::STREAMS))
    );
}

#[test]
fn a_formula_counts_the_ranks_that_its_inputs_count() {
    let mut measured = experiment("kernel 0 4 2");
    let kinds = [RankKind::Cpu, RankKind::Gpu, RankKind::Gpu];
    measured.ranks = Arc::new(RankTable::new(
        kinds.map(|kind| Coordinates {
            kind,
            ..Coordinates::default()
        }),
        Vec::new(),
    ));
    measured.metrics[0].content = Content::Empty;
    measured.metrics.push(Metric {
        name: "gpu".into(),
        on_gpu: true,
        ..Metric::default()
    });
    let formula = Formula {
        name: "copy".into(),
        text: "gpu * 1".into(),
    };
    let table = with_formulas(Run::plain(measured), ViewKind::TopDown, &[formula]);
    let mean = |metric| {
        Column::new(
            metric,
            Scope::Inclusive,
            Quantity::Statistic(0, Statistic::Mean),
        )
    };
    assert_eq!(
        ["gpu", "copy"].map(|metric| number(&table, RowId(1), &mean(metric))),
        [3.0, 3.0]
    );
}
