//! Figures of small runs, written as KaMPIng timers.

use std::sync::Arc;

use tempfile::TempDir;

use super::requests::figure;
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::view::ViewKind;
use crate::cli::plot::ExportFigure;
use crate::engine::Engine;
use crate::engine::jobs::Task;
use crate::error::Result;
use crate::figure::{Datum, Figure, Look, Scene, Size, Stretch, file};
use crate::progress::Progress;
use crate::protocol::Study;
use crate::protocol::plot::*;
use crate::support::kamping::{Document, Node};

/// A timer's depth, name, and value on each rank.
type Timer<'a> = (usize, &'a str, &'a [f64]);

struct Bench {
    folder: TempDir,
    plot: Plotted,
}

impl Bench {
    fn new(runs: &[&[Timer<'_>]]) -> Self {
        Self::with_modes(&["gather"], runs)
    }

    fn with_modes(modes: &[&'static str], runs: &[&[Timer<'_>]]) -> Self {
        let node = |&(depth, name, values): &Timer<'_>| Node {
            depth,
            name: name.into(),
            modes: modes.into(),
            samples: vec![values.into()],
        };
        Self::of_nodes(runs.iter().map(|timers| timers.iter().map(node).collect()))
    }

    fn of_nodes(runs: impl Iterator<Item = Vec<Node>>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let write = |(position, nodes): (usize, Vec<Node>)| {
            let path = folder.path().join(format!("run{position}"));
            std::fs::write(
                &path,
                Document {
                    nodes,
                    is_counter: false,
                    config: Vec::new(),
                }
                .simple_json(),
            )
            .unwrap();
            path
        };
        let study = Study::of(runs.enumerate().map(write).collect::<Vec<_>>());
        let main = ask(&crate::engine::study::ResolvedStudy(study.clone()))
            .metrics
            .main()
            .unwrap()
            .metric
            .name
            .clone();
        Self {
            plot: Plotted::whole_program(&study, &main),
            folder,
        }
    }

    fn of_kind(&self, kind: PlotKind) -> Plot {
        let mut options = kind.default_options();
        if let PlotOptions::Flame(flame) = &mut options {
            flame.inverted = self.plot.view == ViewKind::BottomUp;
        }
        Plot::new(self.plot.clone(), options)
    }

    fn figure(&self, kind: PlotKind) -> Result<Arc<dyn Figure>> {
        figure(
            &self.of_kind(kind),
            &Look::print(Size::Column),
            &Engine::default(),
            &Progress::default(),
        )
    }

    /// The figure's data, with the fields of a row joined by spaces.
    fn rows(&self, kind: PlotKind) -> Vec<String> {
        let field = |datum| match datum {
            Datum::Text(text) => text,
            Datum::Number(number) => number.to_string(),
        };
        let join = |row: Vec<Datum>| {
            row.into_iter()
                .map(field)
                .filter(|field| !field.is_empty())
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.figure(kind).unwrap().data().rows.map(join).collect()
    }
}

fn ask<Q: crate::engine::Query>(query: &Q) -> Arc<Q::Answer> {
    Engine::default().get(query, &Progress::default()).unwrap()
}

const SOLVER: &[Timer<'_>] = &[
    (0, "main", &[4.0, 4.0, 8.0, 4.0]),
    (1, "setup", &[1.0; 4]),
    (1, "solve", &[2.0, 1.0, 7.0, 2.0]),
];

#[test]
fn ranks_keep_their_labels_when_sorted() {
    let bench = Bench::new(&[SOLVER]);
    assert_eq!(
        bench.rows(PlotKind::Ranks),
        ["run0 0 4 s", "run0 1 4 s", "run0 2 8 s", "run0 3 4 s"]
    );
    assert_eq!(
        bench.rows(PlotKind::Sorted),
        ["run0 0 4 s", "run0 1 4 s", "run0 3 4 s", "run0 2 8 s"]
    );
}

#[test]
fn a_value_on_a_round_edge_falls_in_the_bin_that_starts_there() {
    let bench = Bench::new(&[&[(0, "main", &[0.1, 0.3, 0.3, 1.2])]]);
    let filled: Vec<String> = bench
        .rows(PlotKind::Histogram)
        .into_iter()
        .filter(|row| !row.ends_with(" 0"))
        .collect();
    assert_eq!(
        filled,
        ["run0 0.1 0.2 s 1", "run0 0.3 0.4 s 2", "run0 1.2 1.3 s 1"]
    );
}

#[test]
fn runs_of_different_sizes_share_one_axis_and_a_drag_picks_by_process() {
    let bench = Bench::new(&[&[(0, "main", &[1.0, 2.0])], SOLVER]);
    let mut plot = bench.of_kind(PlotKind::Ranks);
    let picture = ask(&RankPictureOf(plot.clone(), Look::print(Size::Column)));
    let runs = picture.facts.runs.iter();
    assert_eq!(
        runs.map(|run| run.statistics.mean).collect::<Vec<_>>(),
        [1.5, 5.0]
    );
    assert_eq!(
        picture.drawing.as_ref().unwrap().scene.frames[0]
            .x
            .high
            .round(),
        4.0
    );
    let high = Pick::Box {
        panel: 0,
        corners: Corners([[-1.0, 6.0], [9.0, 9.0]]),
    };
    assert_eq!(*ask(&CountPicked(plot.clone(), high)), "1 rank");
    let choose = |plot: &Plot, pick| {
        Engine::default().get(&ChoosePicked(plot.clone(), pick), &Progress::default())
    };
    assert!(choose(&plot, high).is_err_and(|error| error.cause().starts_with("run0 has none")));
    let second = choose(&plot, Pick::Point { run: 1, point: 1 }).unwrap();
    assert_eq!(second.processes.as_ref().unwrap().to_string(), "1");
    plot.of.only_run = Some(0);
    assert_eq!(*ask(&CountPicked(plot, high)), "0 ranks");
}

#[test]
fn a_crowd_of_ranks_gives_a_small_picture_whose_outlier_can_be_pointed_at() {
    let mut values: Vec<f64> = (0..60_000)
        .map(|rank| 2.0 + f64::from(rank % 97) / 97.0)
        .collect();
    values[41_234] = 9.0;
    let bench = Bench::new(&[&[(0, "main", &values)]]);
    for (kind, outlier) in [
        (PlotKind::Ranks, [41_234.0, 9.0]),
        (PlotKind::Sorted, [60_000.0, 9.0]),
        (PlotKind::Map, [41_234.0, 0.0]),
    ] {
        let picture = ask(&RankPictureOf(bench.of_kind(kind), Look::print(Size::Wide)));
        let drawing = picture.drawing.as_ref().unwrap();
        assert!(drawing.heap_bytes() < 200_000, "{kind:?}");
        let tip = drawing
            .tip_at(drawing.scene.frames[0].point(outlier))
            .unwrap();
        assert!(tip.text.contains("Rank 41234"), "{kind:?}: {}", tip.text);
    }
}

#[test]
fn a_flame_graph_puts_the_widest_child_first_and_inverted_splits_own_cost() {
    let mut bench = Bench::new(&[SOLVER]);
    let top_down = [
        "0 Whole program 0 20 20 s",
        "1 main 0 20 20 s",
        "2 solve 0 12 12 s",
        "2 setup 12 4 4 s",
    ];
    assert_eq!(bench.rows(PlotKind::Flame), top_down);
    bench.plot.view = ViewKind::BottomUp;
    let inverted = bench.rows(PlotKind::Flame);
    assert_eq!(
        inverted[1..],
        [
            "1 solve 0 12 12 s",
            "1 main 12 4 4 s",
            "1 setup 16 4 4 s",
            "2 main 0 12 12 s",
            "2 main 16 4 4 s"
        ]
    );
}

#[test]
fn a_differential_flame_graph_shows_new_and_gone_rows() {
    let bench = Bench::new(&[
        &[(0, "main", &[4.0]), (1, "old", &[4.0])],
        &[(0, "main", &[2.0]), (1, "young", &[2.0])],
    ]);
    assert_eq!(
        bench.rows(PlotKind::Flame)[1..],
        [
            "1 main 0 3 4 2 s",
            "2 old 0 2 4 NaN s",
            "2 young 2 1 NaN 2 s"
        ]
    );
}

#[test]
fn a_search_marks_its_bars() {
    let bench = Bench::new(&[SOLVER]);
    let options = FlamePlot {
        inverted: false,
        highlight: Some("SOL".into()),
    };
    let flame = ask(&FlameOf {
        of: bench.plot.clone(),
        options,
        closeup: Closeup::default(),
    });
    assert_eq!(
        flame
            .bars
            .iter()
            .map(|bar| bar.is_found)
            .collect::<Vec<_>>(),
        [false, false, true, false]
    );
}

#[test]
fn a_magnified_flame_graph_gains_the_thin_bars_in_view() {
    let timers: &[Timer<'_>] = &[
        (0, "one", &[6e4]),
        (1, "left", &[1.0]),
        (0, "two", &[4e4]),
        (1, "right", &[1.0]),
    ];
    let bench = Bench::new(&[timers]);
    let names = |from, to| {
        let flame = ask(&FlameOf {
            of: bench.plot.clone(),
            options: FlamePlot::default(),
            closeup: Closeup::around(Stretch { from, to }),
        });
        flame.bars[1..]
            .iter()
            .map(|bar| bar.short_name.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(0.0, 1.0), ["one", "two"]);
    assert_eq!(names(0.595, 0.605), ["one", "two", "right"]);
}

#[test]
fn a_formula_that_adds_up_has_a_flame_graph() {
    let mut bench = Bench::new(&[SOLVER]);
    bench.plot.study.formulas.push(Formula {
        name: "share".into(),
        text: "100 * time / @time".into(),
    });
    bench.plot.metric = "share".into();
    assert_eq!(
        bench.rows(PlotKind::Flame)[1..],
        ["1 main 0 100 100", "2 solve 0 60 60", "2 setup 60 20 20"]
    );
}

#[test]
fn a_ratio_has_no_flame_graph() {
    let mut bench = Bench::new(&[SOLVER]);
    bench.plot.study.formulas.push(Formula {
        name: "inverse".into(),
        text: "1 / time".into(),
    });
    bench.plot.metric = "inverse".into();
    assert!(
        bench
            .figure(PlotKind::Flame)
            .is_err_and(|error| error.cause().contains("does not add up"))
    );
    assert_eq!(bench.rows(PlotKind::Ranks)[2], "run0 2 0.125");
}

#[test]
fn a_minimum_and_a_maximum_give_a_band_and_no_ranks() {
    let bench = Bench::with_modes(&["min", "max"], &[SOLVER]);
    assert_eq!(
        bench.rows(PlotKind::Ranks)[1..],
        [
            "run0 main 4 NaN 8 s",
            "run0 solve 1 NaN 7 s",
            "run0 setup 1 NaN 1 s"
        ]
    );
    assert!(bench.figure(PlotKind::Map).is_err() && bench.figure(PlotKind::Iterations).is_err());
}

#[test]
fn samples_are_a_series_over_iterations() {
    let node = Node {
        depth: 0,
        name: "level".into(),
        modes: vec!["gather"],
        samples: vec![vec![1.0, 2.0], vec![3.0, 4.0]],
    };
    let mut bench = Bench::of_nodes([vec![node]].into_iter());
    let target = crate::protocol::rows::Target::Function("level".into());
    (bench.plot.view, bench.plot.row) = *ask(&crate::protocol::rows::FindRow(
        bench.plot.study.clone(),
        target,
    ));
    assert_eq!(
        bench.rows(PlotKind::Iterations),
        ["run0 1 3 s", "run0 2 7 s"]
    );
}

#[test]
fn no_label_overlaps_or_leaves_the_page() {
    let long =
        "a_timer_with_a_very_long_name_that_cannot_possibly_fit_into_one_column_of_a_paper_at_all";
    let many: Vec<f64> = (0..300)
        .map(|rank| 1e-5 * f64::from(1 + rank * rank))
        .collect();
    let bench = Bench::new(&[
        &[(0, long, &many), (1, "<&>", &many), (0, "b", &many)],
        SOLVER,
        SOLVER,
    ]);
    for kind in [
        PlotKind::Ranks,
        PlotKind::Sorted,
        PlotKind::Histogram,
        PlotKind::Map,
        PlotKind::Flame,
        PlotKind::Band,
    ] {
        let figure = bench.figure(kind).unwrap();
        for (size, log) in [
            (Size::Column, false),
            (Size::Column, true),
            (Size::Wide, false),
            (Size::Slide, true),
        ] {
            let scene = Scene::of(
                &*figure,
                &Look {
                    log,
                    ..Look::print(size)
                },
            );
            assert!(scene.texts().count() > 5, "{kind:?}");
            assert_eq!(scene.misplaced_labels(), [""; 0], "{kind:?} {size:?}");
        }
    }
}

#[test]
fn names_stay_text() {
    let bench = Bench::new(&[&[(0, "a<b>&'c'", &[1.0])]]);
    let scene = Scene::of(
        &*bench.figure(PlotKind::Flame).unwrap(),
        &Look {
            title: Some("\"\u{1b}</svg>".into()),
            ..Look::print(Size::Column)
        },
    );
    let svg = file::svg(&scene);
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts: Vec<&str> = document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .collect();
    assert!(
        texts.contains(&"a<b>&'c'") && texts.contains(&"\" </svg>"),
        "{texts:?}"
    );
}

#[test]
fn a_failed_export_leaves_the_file_as_it_was() {
    let bench = Bench::new(&[SOLVER]);
    let path = bench.folder.path().join("figure.png");
    std::fs::write(&path, "old").unwrap();
    let look = Look {
        width: 2800.0,
        height: 2800.0,
        ..Look::print(Size::Slide)
    };
    let export = ExportFigure {
        plot: bench.of_kind(PlotKind::Ranks),
        look,
        dpi: 2400,
        path: path.clone(),
    };
    assert!(
        export
            .run(&Engine::default(), &Progress::default())
            .is_err_and(|error| error.cause().contains("too many"))
    );
    assert_eq!(std::fs::read_to_string(path).unwrap(), "old");
}
