//! Which ranks a row is compared among.

use std::sync::Arc;

use super::{Counting, Run};
use crate::analysis::overview::functions;
use crate::analysis::statistics::{Statistic, Statistics};
use crate::analysis::view::{self, FlatLevel, ViewKind, ViewRow};
use crate::model::fixture::experiment;
use crate::model::{
    ContextId, Coordinates, CostColumn, Experiment, Measure, Metric, MetricId, RankCosts, RankId,
    RankKind, RankTable,
};
use crate::progress::Progress;

/// `ranks` has a word for each process, and in it a letter for each rank: a thread, a stream or a metric location.
fn run(ranks: &str, drawing: &str) -> Run {
    let mut coordinates = Vec::new();
    for (process, word) in (0..).zip(ranks.split(' ')) {
        for (position, letter) in word.char_indices() {
            let kind = match letter {
                't' => RankKind::Cpu,
                's' => RankKind::Gpu,
                _ => RankKind::Metric,
            };
            let thread = word[..position].matches(letter).count() as u32;
            coordinates.push(Coordinates {
                node: None,
                process,
                thread,
                kind,
            });
        }
    }
    Run::plain(Experiment {
        ranks: Arc::new(RankTable::new(coordinates, Vec::new())),
        ..experiment(drawing)
    })
}

/// Of the row's inclusive value. Reading rank by rank and reading the row's series must agree.
fn statistics_of(run: &Run, metric: MetricId, name: &str) -> Statistics {
    let progress = &Progress::default();
    let tree = &run.experiment.tree;
    let view = &*view::build(tree.clone(), ViewKind::TopDown);
    let row = ViewRow(
        tree.ids()
            .find(|&context| tree.name(context) == name)
            .unwrap_or(ContextId::ROOT)
            .0,
    );
    let measure = Measure::inclusive(metric);
    let scanned = run.statistics(view, &[row], measure, progress).unwrap()[0];
    let classes = run.rank_classes(metric, progress).unwrap();
    let series = run.series(view, row, measure, progress).unwrap();
    let peers = run
        .peers_of(&classes, view, row, measure, &series, progress)
        .unwrap();
    let direct = Statistics::of(&series, &classes.ranks(peers));
    assert_eq!(
        (scanned.count, scanned.slowest),
        (direct.count, direct.slowest),
        "{name}"
    );
    assert!(
        (scanned.mean - direct.mean).abs() < 1e-12
            && (scanned.deviation - direct.deviation).abs() < 1e-12
    );
    direct
}

fn mean_and_count(run: &Run, name: &str) -> (f64, u32) {
    let found = statistics_of(run, MetricId::MAIN, name);
    (found.mean, found.count)
}

fn imbalances(run: &Run) -> Vec<(String, f64)> {
    let flat = view::build(
        run.experiment.tree.clone(),
        ViewKind::Flat(FlatLevel::Function),
    );
    let found = functions(run, &*flat, MetricId::MAIN, &Progress::default()).unwrap();
    found
        .most_uneven()
        .iter()
        .map(|it| (it.place.name.clone(), it.statistics.get(Statistic::Lost)))
        .collect()
}

/// The run with two metrics, each given as the own cost of its contexts on each rank.
fn with_two_metrics(run: Run, costs: [&[&[(u32, f64)]]; 2]) -> Run {
    let list = |costs: &&[(u32, f64)]| {
        costs
            .iter()
            .map(|&(context, cost)| (ContextId(context), cost))
            .collect()
    };
    let columns = costs.map(|ranks| CostColumn {
        by_rank: ranks.iter().map(list).collect(),
        per_unit: 1.0,
    });
    let mut experiment = run.experiment;
    experiment.metrics.push(Metric {
        name: "second".into(),
        ..Metric::default()
    });
    experiment.values = Arc::new(RankCosts {
        tree: experiment.tree.clone(),
        columns: columns.into(),
    });
    Run::plain(experiment)
}

#[test]
fn a_workers_zero_counts_only_where_some_worker_enters() {
    let hybrid = run(
        "tt tt",
        "main\n MPI_Wait 1 0 3 0\n solve 4 4 4 4\n pack 0 8 0 0",
    );
    assert_eq!(mean_and_count(&hybrid, "MPI_Wait"), (2.0, 2));
    assert_eq!(mean_and_count(&hybrid, "pack"), (2.0, 4));
    assert_eq!(
        mean_and_count(
            &Run {
                counting: Counting::All,
                ..hybrid
            },
            "MPI_Wait"
        ),
        (1.0, 4)
    );
}

#[test]
fn a_worker_that_enters_a_row_counts_there_in_a_metric_of_which_it_has_none() {
    let time: &[&[_]] = &[&[(2, 1.0), (3, 1.0), (4, 1.0)], &[(2, 1.0), (3, 1.0)]];
    let waiting: &[&[_]] = &[&[(2, 6.0), (4, 2.0)], &[(3, 1.0)]];
    let run = with_two_metrics(
        run("tt", "main 0 0\n barrier\n lock\n MPI_Recv"),
        [time, waiting],
    );
    let means = ["barrier", "MPI_Recv"].map(|name| statistics_of(&run, MetricId(1), name).mean);
    assert_eq!(means, [3.0, 2.0]);
}

#[test]
fn threads_that_started_elsewhere_are_not_compared() {
    let drawing = "
        entry:program
          main        9 0 0 0  9 0 0 0
        entry:thread
          pool        0 5 5 0  0 5 5 0
            refine    0 4 0 0  0 0 0 0
          writer      0 0 0 7  0 0 0 7
    ";
    let run = run("tttt tttt", drawing);
    assert_eq!(mean_and_count(&run, "refine"), (1.0, 4));
    assert_eq!(mean_and_count(&run, "writer"), (7.0, 2));
    assert_eq!(imbalances(&run), [("refine".to_owned(), 3.0)]);
}

#[test]
fn a_pool_is_compared_with_the_masters_that_share_its_work() {
    let run = run(
        "tt tt",
        "main 1 0 1 0\n solve 8 0 8 0\npool 0 1 0 1\n solve 0 4 0 4",
    );
    assert_eq!(imbalances(&run), [("solve".to_owned(), 2.0)]);
}

#[test]
fn a_thread_that_hardly_runs_is_no_worker() {
    let run = run("tt tt", "main 40 0 60 0\nheartbeat 0 1 0 1");
    assert_eq!(run.workers(&Progress::default()), Ok(Some(2)));
    assert_eq!(mean_and_count(&run, "the whole program"), (50.0, 2));
    assert_eq!(mean_and_count(&run, "heartbeat"), (1.0, 2));
}

#[test]
fn the_progress_threads_of_mpi_are_no_workers_and_no_imbalance() {
    let run = run("tt tt", "main 9 0 9 0\nMPI_progress 0 9 0 9\n poll 0 0 0 5");
    assert_eq!(run.workers(&Progress::default()), Ok(Some(2)));
    assert_eq!(imbalances(&run), []);
}

#[test]
fn a_metric_location_and_a_thread_add_no_zero_to_each_other() {
    let time: &[&[_]] = &[&[(1, 2.0)], &[], &[(1, 4.0)], &[]];
    let leaked: &[&[_]] = &[&[], &[(2, 10.0)], &[], &[]];
    let measured = with_two_metrics(run("tm tm", "main 0 0 0 0\nprocess"), [time, leaked]);
    assert_eq!(
        (measured.processes(), measured.workers(&Progress::default())),
        (Some(2), Ok(Some(2)))
    );
    for counting in [Counting::Working, Counting::All] {
        let run = Run {
            counting,
            ..measured.clone()
        };
        let means = [MetricId::MAIN, MetricId(1)]
            .map(|metric| statistics_of(&run, metric, "the whole program").mean);
        assert_eq!(means, [3.0, 5.0]);
    }
}

#[test]
fn streams_with_different_jobs_are_no_imbalance() {
    let run = run(
        "tss tss",
        "main 9 0 0 9 0 0\ngpu_kernel 0 2 0 0 6 0\ngpu_copy 0 0 3 0 0 3",
    );
    assert_eq!(imbalances(&run), [("gpu_kernel".to_owned(), 2.0)]);
}

#[test]
fn a_rank_without_values_is_unknown() {
    let mut run = run("t t t", "main 2 4 0");
    run.experiment.ranks =
        Arc::new(RankTable::clone(&run.whole.ranks).with_unmeasured(|rank| rank == RankId(2)));
    assert_eq!(
        (mean_and_count(&run, "main"), run.processes()),
        ((3.0, 2), Some(2))
    );
    run.chosen = Some(vec![RankId(2)]);
    assert!(
        run.total(MetricId::MAIN, &Progress::default())
            .unwrap()
            .is_nan()
    );
}
