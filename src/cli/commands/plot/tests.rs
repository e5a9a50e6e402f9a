//! The command that the export dialog shows remakes the dialog's figure.

use clap::Parser;

use super::*;
use crate::analysis::filter::{Filter, Hide};
use crate::analysis::metrics::formulas::Formula;
use crate::analysis::table::RowId;
use crate::analysis::view::FlatLevel;
use crate::bytes::Access;
use crate::cli::{Cli, Command};
use crate::figure::Size;
use crate::model::Scope;
use crate::query::Study;
use crate::query::study::TableOf;

fn assert_remade(plot: &Plot, setup: &Setup, session: &Session) -> String {
    let line = command_line(&session.get(&PlotWords(plot.clone())).unwrap(), setup, "/a b/it's.svg".as_ref()).unwrap();
    let Some(Command::Plot(arguments)) = Cli::parse_from(shlex::split(&line).unwrap()).command else {
        panic!("{line}")
    };
    assert_eq!((&arguments.setup, &arguments.output[..]), (setup, &["/a b/it's.svg".into()][..]));
    let drawn = |plot: &Plot| {
        let figure = plot.figure(&setup.look(), &session.engine, &session.progress)?;
        Ok::<_, Error>(crate::figure::file::svg(&crate::figure::Scene::of(&*figure, &setup.look())))
    };
    let remade = arguments.plot(session).unwrap();
    assert_eq!(remade.study, plot.study, "{line}");
    assert!(drawn(&remade) == drawn(plot), "{line}");
    line
}

#[test]
fn any_row_of_any_view_is_remade_with_all_that_restricts_it() {
    let (folder, session) = (tempfile::tempdir().unwrap(), Session::new(Access::Auto));
    let mut study = Study::of(crate::demo::write(folder.path()).unwrap());
    study.ranks.processes = "0-2".parse().ok();
    study.filters.push(Filter { pattern: "-f(char*)".into(), hide: Hide::RowAndCallees, literal: true });
    study.formulas.push(Formula { name: "twice".into(), text: "2 * $0".into() });
    let metric = session.open(&study).unwrap().metrics.main().unwrap().metric.name.clone();
    let setup = Setup {
        size: Size::Wide,
        height: Some(70.5),
        title: Some("-$(x) 'y'".into()),
        x_label: Some(String::new()),
        log: true,
        ..Setup::default()
    };

    let mut lines = String::new();
    for view in
        [ViewKind::TopDown, ViewKind::BottomUp, ViewKind::Flat(FlatLevel::Function), ViewKind::Flat(FlatLevel::Module)]
    {
        let table = session.get(&TableOf(study.clone(), view)).unwrap();
        let last_child = |&row: &RowId| table.rows.children(row).unwrap().pop();
        for row in std::iter::successors(Some(RowId::ROOT), last_child).take(4) {
            let plot =
                Plot { study: study.clone(), view, row: table.key(row), metric: metric.clone(), ..Plot::default() };
            let histogram = Plot {
                kind: PlotKind::Histogram,
                scope: Scope::Exclusive,
                grouping: Grouping::Process,
                bins: Some(3),
                only_run: Some(1),
                ..plot.clone()
            };
            lines += &assert_remade(&histogram, &setup, &session);
            if !matches!(view, ViewKind::Flat(_)) {
                assert_remade(&Plot { kind: PlotKind::Flame, highlight: "mpi".into(), ..plot }, &setup, &session);
            }
        }
    }
    assert!(["--context", "--function", "--row"].iter().all(|option| lines.contains(option)), "{lines}");
}
