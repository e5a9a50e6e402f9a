//! What the writer stores, read back whole and after damage.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Weak;

use tempfile::TempDir;

use crate::bytes::{Access, RunFiles};
use crate::demo::hpctoolkit_xml::{PerThread, write};
use crate::demo::random::Random;
use crate::demo::recording::{Recording, Sample};
use crate::error::Result;
use crate::formats;
use crate::formats::Request;
use crate::formats::hpctoolkit_xml::FileDb2;
use crate::model::{
    Content, ContextId, Experiment, Kind, Measure, MetricId, RankId, Scope, Step, Ticks, TraceRowId,
};
use crate::progress::Progress;
use crate::support::synthetic::Shape;

const START: u64 = 1_600_000_000_000_000_000;
const HOUR: u64 = 3_600_000_000_000;
const TIME: Measure = Measure {
    metric: MetricId::MAIN,
    scope: Scope::Inclusive,
};

/// Two processes of two threads, whose samples are a nanosecond apart an hour into the run.
fn recording() -> Recording {
    let mut run = Shape {
        contexts: 40,
        processes: 2,
        threads: 2,
        metrics: 2,
        ..Shape::default()
    }
    .recording();
    let line = run
        .tree
        .ids()
        .find(|&context| run.tree.kind(context) == Kind::Line);
    let samples = [(0, line), (HOUR, None), (HOUR + 1, line)];
    run.samples = vec![
        samples
            .map(|(time, context)| Sample {
                time: START + time,
                context
            })
            .into();
        4
    ];
    run
}

fn written(run: &Recording, how: PerThread) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(run, folder.path(), how, how).unwrap();
    folder
}

fn open_with(path: &Path, access: Access) -> Result<Experiment> {
    formats::open(&Request {
        path,
        run: None,
        files: &RunFiles::new(access),
        cache: Weak::new(),
        preview: None,
        progress: &Progress::default(),
    })
}

fn open(folder: &TempDir) -> Experiment {
    open_with(folder.path(), Access::Read).unwrap()
}

fn files(folder: &TempDir, suffix: &str) -> Vec<PathBuf> {
    let paths = folder
        .path()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths
        .filter(|path| path.to_string_lossy().ends_with(suffix))
        .collect();
    paths.sort();
    paths
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

fn steps(run: &Experiment, row: u32, from: Ticks) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    run.trace
        .as_ref()
        .unwrap()
        .steps(TraceRowId(row), from, &mut |step| {
            steps.push(step);
            ControlFlow::Continue(())
        })?;
    Ok(steps)
}

fn totals(run: &Experiment) -> Vec<f64> {
    run.values
        .series(TIME, &[ContextId::ROOT], &Progress::default())
        .unwrap()
}

#[test]
fn every_layout_and_access_gives_the_recorded_values_and_samples() {
    let recorded = recording();
    let progress = Progress::default();
    let count = recorded.tree.count();
    for (how, access) in [PerThread::Merged, PerThread::Loose]
        .into_iter()
        .flat_map(|how| [(how, Access::Map), (how, Access::Read)])
    {
        let folder = written(&recorded, how);
        let run = open_with(folder.path(), access).unwrap();
        assert_eq!(run.warnings, [""; 0]);
        assert_eq!(
            run.ranks
                .ids()
                .map(|rank| run.ranks.label(rank))
                .collect::<Vec<_>>(),
            ["0.0", "0.1", "1.0", "1.1"]
        );
        assert!(
            recorded
                .tree
                .ids()
                .all(|context| run.tree.name(context) == recorded.tree.name(context))
        );
        for (metric, scope) in [(0, Scope::Inclusive), (1, Scope::Exclusive)] {
            let measure = Measure {
                metric: MetricId::new(metric),
                scope,
            };
            let of = |threads: &[usize]| {
                recorded.values(metric, threads.iter().copied())[scope as usize].clone()
            };
            assert_eq!(
                run.values.column(measure, None, &progress).unwrap()[..count],
                of(&[0, 1, 2, 3])
            );
            let chosen = run
                .values
                .column(measure, Some(&[RankId(1), RankId(3)]), &progress)
                .unwrap();
            assert_eq!(chosen[..count], of(&[1, 3]));
            let series = run
                .values
                .series(measure, &[ContextId(9), ContextId(1)], &progress)
                .unwrap();
            assert_eq!(
                series,
                [0, 1, 2, 3].map(|thread| of(&[thread])[1] + of(&[thread])[9])
            );
        }
        let hour = HOUR as Ticks;
        let context = recorded.samples[0][0].context;
        let expected = [
            Step {
                time: hour,
                context: None,
            },
            Step {
                time: hour + 1,
                context,
            },
        ];
        assert_eq!(steps(&run, 3, hour).unwrap(), expected);
        assert_eq!(run.trace.as_ref().unwrap().span(), 0..hour + 1);
    }
}

#[test]
fn a_container_describes_its_ranks_as_hpcviewer_does() {
    for (processes, threads, labels, flags) in [
        (1, 1, &["0"][..], 0),
        (2, 1, &["0", "1"], 1),
        (1, 2, &["0", "1"], 2),
    ] {
        let recorded = Shape {
            contexts: 9,
            processes,
            threads,
            ..Shape::default()
        }
        .recording();
        let merged = written(&recorded, PerThread::Merged);
        let loose = written(&recorded, PerThread::Loose);
        let container = FileDb2::open(merged.path().join("experiment-1.mdb")).unwrap();
        assert_eq!(container.rank_labels(), labels);
        assert_eq!(
            (container.type_flags(), container.parallelism_level()),
            (flags, 1)
        );
        assert_eq!(
            (container.is_multi_process(), container.is_multi_threading()),
            (processes > 1, threads > 1)
        );
        for (rank, path) in files(&loose, ".metric-db").iter().enumerate() {
            assert_eq!(container.member(rank).unwrap(), fs::read(path).unwrap());
        }
    }
}

#[test]
fn any_file_of_a_database_opens_it() {
    let folder = written(&recording(), PerThread::Merged);
    fs::copy(
        folder.path().join("experiment.xml"),
        folder.path().join("renamed.txt"),
    )
    .unwrap();
    for name in [
        "experiment.xml",
        "experiment-1.mdb",
        "experiment.mt",
        "renamed.txt",
    ] {
        assert_eq!(
            open_with(&folder.path().join(name), Access::Auto)
                .unwrap()
                .ranks
                .len(),
            4,
            "{name}"
        );
    }
    fs::remove_file(folder.path().join("experiment.xml")).unwrap();
    assert!(
        open_with(folder.path(), Access::Auto)
            .err()
            .unwrap()
            .cause()
            .contains("experiment.xml is missing")
    );
}

#[test]
fn a_bad_thread_file_costs_only_that_thread() {
    let folder = written(&recording(), PerThread::Loose);
    let whole = totals(&open(&folder));
    let paths = files(&folder, ".metric-db");
    edit(&paths[1], |bytes| bytes.truncate(100));
    let other = written(
        &Shape {
            metrics: 2,
            ..Shape::default()
        }
        .recording(),
        PerThread::Loose,
    );
    fs::copy(&files(&other, ".metric-db")[0], &paths[0]).unwrap();
    let run = open(&folder);
    assert_eq!(totals(&run), whole[2..]);
    assert!(
        run.warnings[0].contains("2 of 4 threads") && run.warnings[0].contains("another database")
    );
    assert!(run.warnings[1].contains("some are missing"));
    assert_eq!(
        run.values.column(TIME, None, &Progress::default()).unwrap()[0],
        whole.iter().sum::<f64>()
    );
    let trace = run.trace.unwrap();
    assert_eq!(
        [1, 2].map(|row| trace.rank_of(TraceRowId(row))),
        [None, Some(RankId(0))]
    );
}

#[test]
fn an_interrupted_merge_falls_back_to_the_loose_files() {
    let folder = written(&recording(), PerThread::Merged);
    edit(&folder.path().join("experiment-1.mdb"), |bytes| {
        bytes.truncate(2000)
    });
    let run = open(&folder);
    assert!(
        run.origin.has_ranks_from_trace
            && run.warnings[0].contains("end marker is missing")
            && run.trace.is_some()
    );
    write(
        &recording(),
        folder.path(),
        PerThread::Loose,
        PerThread::Loose,
    )
    .unwrap();
    let run = open(&folder);
    assert!(run.ranks.len() == 4 && run.warnings[0].contains("loose files are read"));
}

#[test]
fn forked_processes_keep_a_rank_each() {
    let mut recorded = recording();
    recorded.threads[1].thread = 0;
    let run = open(&written(&recorded, PerThread::Merged));
    assert_eq!(
        totals(&run),
        [0, 1, 2, 3].map(|thread| recorded.values(0, [thread])[0][0])
    );
    assert_eq!(run.trace.unwrap().rank_of(TraceRowId(1)), Some(RankId(1)));
}

#[test]
fn the_thread_files_are_added_up_where_the_xml_has_no_values() {
    let folder = written(&recording(), PerThread::Merged);
    let expected = open(&folder)
        .values
        .column(TIME, None, &Progress::default())
        .unwrap();
    edit(&folder.path().join("experiment.xml"), |bytes| {
        *bytes = String::from_utf8_lossy(bytes)
            .replace("<M ", "<Unknown ")
            .into_bytes();
    });
    assert_eq!(
        open(&folder)
            .values
            .column(TIME, None, &Progress::default())
            .unwrap(),
        expected
    );
}

#[test]
fn a_cut_trace_is_read_as_far_as_it_goes_and_an_unknown_id_is_no_idleness() {
    let folder = written(&recording(), PerThread::Loose);
    edit(&files(&folder, ".hpctrace")[0], |bytes| {
        bytes.truncate(bytes.len() - 5);
        bytes[40..44].fill(0xEE);
    });
    let run = open(&folder);
    assert!(run.warnings[0].contains("1 of 4 traces"));
    let contexts: Vec<_> = steps(&run, 0, 0)
        .unwrap()
        .iter()
        .map(|step| step.context)
        .collect();
    assert_eq!(contexts, [Some(ContextId::ROOT), None]);
}

#[test]
fn no_mutation_of_any_file_makes_the_reader_panic() {
    let folder = written(&recording(), PerThread::Merged);
    let progress = Progress::default();
    let mut random = Random::new(1);
    let mut refused = 0;
    for path in files(&folder, "").iter().cycle().take(240) {
        let original = fs::read(path).unwrap();
        edit(path, |bytes| {
            // The tables at the start say how to read the rest, so they get half of the damage.
            let reach = if random.below(2) == 0 {
                120
            } else {
                bytes.len()
            };
            let at = random.below(reach);
            let from = random.below(bytes.len());
            match random.below(4) {
                0 => bytes.truncate(at),
                1 => bytes[at] = 0xFF,
                2 => bytes[at] = bytes[from],
                _ => drop(bytes.drain(at..bytes.len().min(at + 1 + random.below(60)))),
            }
        });
        match open_with(folder.path(), Access::Read) {
            Err(error) => {
                assert!(
                    path.ends_with("experiment.xml"),
                    "per-thread data costs only a warning: {error}"
                );
                refused += 1;
            }
            Ok(run) => read_everything(&run, &progress),
        }
        fs::write(path, original).unwrap();
    }
    assert!(refused > 10);
}

fn read_everything(run: &Experiment, progress: &Progress) {
    let contexts: Vec<_> = run.tree.ids().collect();
    let ranks: Vec<_> = run.ranks.ids().collect();
    for metric in run
        .metric_ids()
        .filter(|&metric| matches!(run.metric(metric).content, Content::Stored))
    {
        let measure = Measure::exclusive(metric);
        assert_eq!(
            run.values.column(measure, None, progress).unwrap().len(),
            contexts.len()
        );
        if !run.metric(metric).summary_only {
            assert_eq!(
                run.values
                    .column(measure, Some(&ranks), progress)
                    .unwrap()
                    .len(),
                contexts.len()
            );
            assert_eq!(
                run.values
                    .series(measure, &contexts, progress)
                    .unwrap()
                    .len(),
                ranks.len()
            );
        }
    }
    for row in run.trace.iter().flat_map(|trace| trace.rows().ids()) {
        steps(run, row.0, 0).unwrap();
    }
}
