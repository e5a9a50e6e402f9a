//! The command that the export dialog shows remakes the dialog's figure.

use crate::analysis::ranks::groups::Grouping;
use crate::analysis::timeline::overlay::Layer;
use crate::analysis::view::ViewKind;
use crate::cli::commands::Command;
use crate::figure::kinds::map::MapLayout;
use crate::figure::kinds::matrix::{Amount, TrafficKind};
use crate::protocol::plot::{
    FlamePlot, HistogramPlot, MapPlot, MatrixPlot, PlotOptions, RankOptions, SceneOf, TimelinePlot,
};

use clap::{CommandFactory, FromArgMatches, ValueEnum};

use super::*;
use crate::analysis::filter::{Filter, Hide};
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::run::Counting;
use crate::analysis::table::{RowId, ScalingKind};
use crate::analysis::view::FlatLevel;
use crate::bytes::Access;
use crate::cli::parser::Cli;
use crate::engine::Engine;
use crate::engine::study::TableOf;
use crate::figure::Size;
use crate::model::Scope;
use crate::protocol::Study;
use crate::protocol::plot::Use;
use crate::protocol::rows::Target;
use crate::protocol::study::ScalingChoice;

/// Gives the command, and the study that it describes.
fn remake(plot: &Plot, setup: &Setup, session: &Session) -> (String, Study) {
    let command = PlotCommandOf(plot.clone())
        .run(&*session.backend, &session.progress)
        .unwrap();
    let line = command.line(None, setup, "/a b/it's.svg".as_ref()).unwrap();
    let matches = Cli::command().get_matches_from(shlex::split(&line).unwrap());
    let parsed = Cli::from_arg_matches(&matches).unwrap().command.unwrap();
    assert_eq!(
        parsed.idle_options_warning(&Cli::command(), &matches, &|_| true),
        None,
        "{line}"
    );
    let Command::Plot(arguments) = parsed else {
        panic!("{line}")
    };
    assert_eq!(arguments.kind.0, plot.options, "{line}");
    let [x_zoom, y_zoom] =
        [0, 1].map(|axis| [setup.x_zoom, setup.y_zoom][axis].filter(|_| plot.kind().zooms()[axis]));
    let effective = Setup {
        log: setup.log && plot.kind().has_log(),
        x_zoom,
        y_zoom,
        ..setup.clone()
    };
    assert_eq!(
        (&arguments.setup, &arguments.output[..]),
        (&effective, &["/a b/it's.svg".into()][..])
    );
    let drawn = |plot: &Plot, setup: &Setup| {
        let scene = session.ask(SceneOf(plot.clone(), setup.look(plot.kind())));
        crate::figure::file::svg(&scene.unwrap())
    };
    let remade = arguments.plot(session).unwrap();
    assert!(
        drawn(&remade, &arguments.setup) == drawn(plot, setup),
        "{line}"
    );
    (line, remade.of.study)
}

fn assert_remade(plot: &Plot, setup: &Setup, session: &Session) -> String {
    let (line, study) = remake(plot, setup, session);
    assert_eq!(study, plot.of.study, "{line}");
    line
}

#[test]
fn any_row_of_any_view_is_remade_with_all_that_restricts_it() {
    let (folder, session) = (tempfile::tempdir().unwrap(), Session::new(Access::Auto));
    let mut study = Study::of(crate::demo::write(folder.path()).unwrap());
    study.ranks.processes = "0-2".parse().ok();
    study.filters.push(Filter {
        pattern: "-f(char*)".into(),
        hide: Hide::RowAndCallees,
        literal: true,
    });
    study.formulas.push(Formula {
        name: "twice".into(),
        text: "2 * $0".into(),
    });
    let setup = Setup {
        size: Size::Wide,
        height: Some(70.5),
        title: Some("-$(x) 'y'".into()),
        x_label: Some(String::new()),
        no_legend: true,
        log: true,
        ..Setup::default()
    };

    let mut lines = String::new();
    for view in [
        ViewKind::TopDown,
        ViewKind::BottomUp,
        ViewKind::Flat(FlatLevel::Function),
        ViewKind::Flat(FlatLevel::Module),
    ] {
        let table = Engine::default()
            .get(&TableOf(study.clone(), view), &session.progress)
            .unwrap();
        // That row has no cost, and so no flame graph.
        let has_cost = |&row: &RowId| table.name(row) != "<no activity>";
        let last_child = |&row: &RowId| {
            table
                .rows
                .children(row)
                .unwrap()
                .into_iter()
                .rfind(has_cost)
        };
        for row in std::iter::successors(Some(RowId::ROOT), last_child).take(4) {
            let of = Plotted {
                view,
                row: table.key(row),
                ..Plotted::whole_program(&study, "twice")
            };
            let exclusive = Plotted {
                scope: Scope::Exclusive,
                only_run: Some(1),
                ..of.clone()
            };
            let histogram = HistogramPlot {
                ranks: RankOptions::grouped(Grouping::Process),
                bins: Some(3),
            };
            lines += &assert_remade(&Plot::new(exclusive, histogram), &setup, &session);
            if !matches!(view, ViewKind::Flat(_)) {
                let flame = FlamePlot {
                    inverted: view == ViewKind::BottomUp,
                    highlight: Some("-mpi".into()),
                };
                assert_remade(&Plot::new(of, flame), &setup, &session);
            }
        }
    }
    assert!(
        ["top-down:", "bottom-up:", "functions:", "modules:"]
            .iter()
            .all(|view| lines.contains(view)),
        "{lines}"
    );
}

#[test]
fn the_options_that_are_left_out_as_having_no_effect_change_no_kind_of_figure() {
    let (folder, session) = (tempfile::tempdir().unwrap(), Session::new(Access::Auto));
    let pair = crate::demo::write(folder.path()).unwrap();
    for &kind in PlotKind::value_variants().iter().filter(|&&kind| {
        !matches!(kind, PlotKind::Iterations | PlotKind::Gpu) && !kind.uses(Use::ManyRuns)
    }) {
        let is_traced = matches!(
            kind,
            PlotKind::Timeline | PlotKind::Matrix | PlotKind::Sizes
        );
        let mut study = if is_traced {
            Study::of([folder.path().join(crate::demo::TRACE)])
        } else {
            Study::of(&pair)
        };
        study.filters.push(Filter {
            pattern: "MPI_*".into(),
            hide: Hide::RowAndCallees,
            literal: false,
        });
        study.formulas.push(Formula {
            name: "twice".into(),
            text: "2 * $0".into(),
        });
        (study.counting, study.per_process) = (Counting::All, true);
        let workers = study
            .runs
            .iter()
            .map(|source| source.id())
            .zip([2, 8])
            .collect();
        let scaled = Study {
            scaling: Some(ScalingChoice {
                kind: ScalingKind::Weak,
                axis: None,
                found_in: Vec::new(),
                workers,
            }),
            ..study.clone()
        };
        let unscaled = (kind != PlotKind::Scaling).then_some((study, Target::Root));
        for (study, target) in unscaled
            .into_iter()
            .chain([(scaled, Target::Function("main".into()))])
        {
            let (view, row) = *session.ask(FindRow(study.clone(), target)).unwrap();
            let of = Plotted {
                view,
                row,
                scope: Scope::Exclusive,
                ..Plotted::whole_program(&study, "twice")
            };
            let options: PlotOptions = match kind {
                PlotKind::Map => {
                    let mut ranks = RankOptions::grouped(Grouping::Process);
                    ranks.rows.top = Some(3);
                    MapPlot {
                        ranks,
                        map: Some(MapLayout::Rows),
                    }
                    .into()
                }
                PlotKind::Timeline => TimelinePlot {
                    depth: Some(1),
                    without: vec![Layer::Rma, Layer::Waits],
                    ..TimelinePlot::default()
                }
                .into(),
                PlotKind::Matrix => MatrixPlot {
                    traffic: Some(TrafficKind::Rma),
                    amount: Amount::Count,
                }
                .into(),
                other => other.default_options(),
            };
            let plot = Plot { of, options };
            let setup = Setup {
                log: true,
                x_zoom: "0.1..0.6".parse().ok(),
                y_zoom: "0.5..1".parse().ok(),
                ..Setup::default()
            };
            remake(&plot, &setup, &session);
        }
    }
}
