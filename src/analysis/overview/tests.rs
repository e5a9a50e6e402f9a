use std::sync::Arc;

use super::activity::Activity;
use super::ranks::Peers;
use super::*;
use crate::analysis::run::Run;
use crate::analysis::statistics::Statistic;
use crate::analysis::view::{self, FlatLevel, ViewKind};
use crate::model::fixture::experiment;
use crate::model::{ContextId, Coordinates, Experiment, MetricId, RankId, RankKind, RankTable};
use crate::progress::Progress;

const MPI_RUN: &str = "
    main              1 1 1 1
      solve           1 1 1 5
      MPI_Allreduce   2 2 2 0
        poll          4 4 4 2
";

fn findings(run: &Run) -> Functions {
    let flat = view::build(
        run.experiment.tree.clone(),
        ViewKind::Flat(FlatLevel::Function),
    );
    functions(run, &*flat, MetricId::MAIN, &Progress::default()).unwrap()
}

fn shares_of(run: &Run) -> Vec<Share> {
    shares(run, MetricId::MAIN, &Progress::default())
        .unwrap()
        .made()
        .unwrap()
        .clone()
}

fn efficiency_of(run: &Run) -> Conclusion<Efficiency> {
    efficiency(run, MetricId::MAIN, None, &Progress::default()).unwrap()
}

/// Two threads in each process.
fn hybrid(drawing: &str) -> Run {
    let ranks = (0..4).map(|rank| Coordinates {
        process: rank / 2,
        thread: rank % 2,
        ..Coordinates::default()
    });
    Run::plain(Experiment {
        ranks: Arc::new(RankTable::new(ranks, Vec::new())),
        ..experiment(drawing)
    })
}

#[test]
fn the_hottest_functions_are_summed_over_their_contexts() {
    let found = findings(&Run::plain(experiment(
        "main 1\n a 3\n  dot 2\n b 0\n  dot 4",
    )));
    let hottest: Vec<_> = found
        .hottest
        .iter()
        .map(|hot| (&*hot.place.name, hot.value, hot.share))
        .collect();
    assert_eq!(
        hottest,
        [("dot", 6.0, 0.6), ("a", 3.0, 0.3), ("main", 1.0, 0.1)]
    );
    assert_eq!(found.hottest[0].place.key.anchor.context, ContextId(5));
    assert!(found.imbalances.is_none());
}

#[test]
fn the_imbalance_names_the_rank_that_computes_longest_and_not_those_that_wait() {
    let imbalances = findings(&Run::plain(experiment(MPI_RUN)))
        .imbalances
        .unwrap()
        .worst;
    assert_eq!(imbalances.len(), 1);
    assert_eq!(
        (
            &*imbalances[0].place.name,
            imbalances[0].statistics.get(Statistic::Lost)
        ),
        ("solve", 3.0)
    );
    assert_eq!(
        imbalances[0]
            .slow_ranks
            .iter()
            .map(|slow| slow.rank)
            .collect::<Vec<_>>(),
        [RankId(3)]
    );
}

#[test]
fn what_only_master_threads_run_is_compared_among_them() {
    let imbalances = findings(&hybrid(
        "main 0 0 0 0\n setup 9 0 9 0\n output 2 0 4 0\n solve 5 5 5 5",
    ))
    .imbalances
    .unwrap()
    .worst;
    let found: Vec<_> = imbalances
        .iter()
        .map(|found| (&*found.place.name, found.peers, found.statistics.mean))
        .collect();
    assert_eq!(found, [("output", Peers::MasterThreads, 3.0)]);
}

#[test]
fn what_mpi_calls_counts_as_mpi() {
    let shares = shares_of(&Run::plain(experiment(MPI_RUN)));
    let found: Vec<_> = shares
        .iter()
        .map(|share| (share.activity, share.value, share.share))
        .collect();
    assert_eq!(
        found,
        [
            (Activity::Computation, 12.0, 0.375),
            (Activity::Mpi, 20.0, 0.625)
        ]
    );
    assert_eq!(shares[1].largest.as_ref().unwrap().name, "MPI_Allreduce");
}

#[test]
fn a_thread_that_waits_for_kernels_is_no_gpu_and_has_no_peer() {
    let ranks = [RankKind::Cpu, RankKind::Gpu, RankKind::Gpu].map(|kind| Coordinates {
        kind,
        ..Coordinates::default()
    });
    let drawn = experiment("main 1 0 0\n gpu_wait 7 0 0\ngpu_kernel 0 3 3");
    let run = Run::plain(Experiment {
        ranks: Arc::new(RankTable::new(ranks, Vec::new())),
        ..drawn
    });
    let shares = shares_of(&run);
    let found: Vec<_> = shares
        .iter()
        .map(|share| (share.activity, share.value))
        .collect();
    assert_eq!(
        found,
        [
            (Activity::Computation, 1.0),
            (Activity::Gpu, 6.0),
            (Activity::GpuRuntime, 7.0)
        ]
    );
    let found = findings(&run);
    assert!(found.imbalances.unwrap().has_only_streams && !found.omits_waiting);
    assert!(findings(&Run::plain(experiment(MPI_RUN))).omits_waiting);
}

#[test]
fn the_efficiencies_follow_from_the_time_outside_mpi() {
    let mut run = Run::plain(experiment(MPI_RUN));
    let found = efficiency_of(&run).made().unwrap().clone();
    assert_eq!(
        (found.load_balance, found.communication, found.parallel),
        (0.5, 0.75, 0.375)
    );
    assert_eq!((&*found.busiest, found.is_hybrid), ("3", false));
    run.chosen = Some(vec![RankId(0), RankId(1)]);
    assert_eq!(efficiency_of(&run).made().unwrap().load_balance, 1.0);
}

#[test]
fn a_hybrid_run_is_judged_by_its_master_threads() {
    let run = hybrid("main 2 9 6 9\n MPI_Recv 6 0 2 0");
    let found = efficiency_of(&run).made().unwrap().clone();
    assert_eq!(
        (
            found.parallel,
            found.run_time,
            found.processes,
            found.is_hybrid
        ),
        (0.5, 8.0, 2, true)
    );
}

#[test]
fn the_hybrid_efficiency_counts_idle_workers() {
    // Each master computes alone for 2, with its worker for 4, and is in MPI for 2.
    let run = hybrid("main 2 0 2 0\n solve 4 4 4 4\n MPI_Recv 2 0 2 0");
    let found = efficiency_of(&run).made().unwrap().clone();
    let threads = found.with_workers().unwrap();
    assert_eq!((found.parallel, found.headline()), (0.75, 0.625));
    assert_eq!(
        (threads.openmp, threads.load_balance, threads.communication),
        (5.0 / 6.0, 5.0 / 6.0, 1.0)
    );
    assert_eq!((found.transfer, found.serialisation()), (None, None));
    let masters_only = efficiency_of(&Run::plain(experiment(MPI_RUN)));
    assert_eq!(masters_only.made().unwrap().threads, None);
}

#[test]
fn a_run_without_mpi_has_no_efficiencies_and_no_shares() {
    let run = Run::plain(experiment("main 1 2"));
    assert_eq!(efficiency_of(&run), Conclusion::NotApplicable);
    assert!(matches!(
        shares(&run, MetricId::MAIN, &Progress::default()),
        Ok(Conclusion::NotApplicable)
    ));
}

#[test]
fn findings_whose_premises_fail_are_left_out_with_the_reason() {
    let difference = Run::plain(experiment("main 5 5\n MPI_Recv -2 -1"));
    let found = shares(&difference, MetricId::MAIN, &Progress::default()).unwrap();
    assert_eq!(found.obstacle(), Some(Obstacle::NegativeValues));
    assert_eq!(
        efficiency_of(&difference).obstacle(),
        Some(Obstacle::NegativeValues)
    );

    let found = findings(&difference);
    assert!(found.hottest[0].share.is_nan() && found.imbalances.is_none());

    let damaged = Run::plain(experiment("main 5 5\n MPI_Recv NaN 1"));
    let found = shares(&damaged, MetricId::MAIN, &Progress::default()).unwrap();
    assert_eq!(found.obstacle(), Some(Obstacle::UnknownValues));
    assert_eq!(
        efficiency_of(&damaged).obstacle(),
        Some(Obstacle::UnknownValues)
    );

    let workers_communicate = hybrid("main 4 1 4 1\n MPI_Recv 0 3 0 3");
    assert_eq!(
        efficiency_of(&workers_communicate).obstacle(),
        Some(Obstacle::MastersDoNotCommunicate)
    );
}

#[test]
fn the_totals_have_the_launches_and_no_resource_of_one_launch() {
    use crate::model::{Companion, Metric, OverLaunches};
    let metric = |name: &str| Metric {
        name: name.into(),
        on_gpu: true,
        ..Metric::default()
    };
    let companions = vec![Companion {
        metric: "count".into(),
        heading: "Kernels".into(),
        title: "Launches".into(),
    }];
    let registers = Metric {
        over_launches: Some(OverLaunches::Mean),
        ..metric("registers")
    };
    let metrics = vec![
        Metric {
            companions,
            ..metric("time")
        },
        registers,
        metric("count"),
    ];
    let totals = other_totals(
        &Run::plain(Experiment {
            metrics,
            ..experiment("main 1")
        }),
        &Progress::default(),
    )
    .unwrap();
    assert_eq!(
        totals
            .iter()
            .map(|total| total.0.title())
            .collect::<Vec<_>>(),
        ["Kernels: Launches", "time"]
    );
}
