//! What the fuzz targets do with an input. README.md says how to run them.

#[path = "../../tests/support/mod.rs"]
mod support;

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

use rankscope::internal::{Access, Settings};
use tempfile::TempDir;

use crate::support::cubex::{Encoding, Metric, Report};
use crate::support::tour::Tour;

pub use crate::support::specimens::{Family, Specimens};

/// Few commands for each input keep the fuzzer quick; the input itself chooses them.
const STOPS_PER_INPUT: usize = 2;

struct Stage {
    scratch: TempDir,
    specimens: Specimens,
    tour: Tour,
}

/// One process fuzzes one family, so the stage is set once.
fn on_stage(family: Family, act: impl FnOnce(&mut Stage)) {
    thread_local!(static STAGE: RefCell<Option<Stage>> = const { RefCell::new(None) });
    STAGE.with_borrow_mut(|stage| {
        act(stage.get_or_insert_with(|| {
            // Coverage is counted reliably on one thread only.
            rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .use_current_thread()
                .build_global()
                .unwrap();
            let scratch = tempfile::tempdir().unwrap();
            let specimens = Specimens::write(family, scratch.path()).unwrap();
            let opened = |folder: &str| scratch.path().join(folder).join(specimens.opened);
            Stage {
                tour: Tour::new(&opened("run"), &opened("0"), scratch.path()),
                scratch,
                specimens,
            }
        }));
    });
}

/// Opens the files that are packed in `bytes`, and carries them through the views.
pub fn experiment(family: Family, bytes: &[u8]) {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    let [access, stops @ ..] = hasher.finish().to_le_bytes();
    on_stage(
        family,
        |Stage {
             scratch,
             specimens,
             tour,
         }| {
            specimens
                .unpack(bytes, &scratch.path().join("run"))
                .unwrap();
            let access = if access % 4 == 0 {
                Access::Read
            } else {
                Access::Map
            };
            if let Err(error) = tour.take(
                stops.map(usize::from).into_iter().take(STOPS_PER_INPUT),
                access,
            ) {
                assert!(error.path().is_some(), "the message names no file: {error}");
            }
        },
    );
}

pub fn formula(text: &str) {
    let derive = format!("--derive=x={text}");
    on_stage(Family::Sparse, |stage| {
        if stage
            .tour
            .command([
                "tree",
                "WHOLE",
                "--view=flat",
                "--stats",
                "--metric=x",
                &derive,
            ])
            .is_ok()
        {
            drop(stage.tour.command([
                "plot",
                "histogram",
                "WHOLE",
                "-o",
                "SVG",
                "--metric=x",
                &derive,
            ]));
        }
    });
}

/// The text is the script of a metric of each kind.
pub fn cubepl(text: &str) {
    let file = tempfile::Builder::new().suffix(".cubex").tempfile().unwrap();
    let metric = |name, storage: &'static str| Metric {
        name,
        depth: 0,
        storage,
        value_type: "DOUBLE",
        value: Box::new(|path, rank| (path + rank) as f64),
    };
    let report = Report {
        call_paths: vec![(0, "main".into()), (1, "MPI_Send".into())],
        processes: 2,
        threads: 1,
        metrics: vec![
            metric("time", "EXCLUSIVE"),
            metric("before", format!("PREDERIVED_EXCLUSIVE\n{text}").leak()),
            metric("after", format!("POSTDERIVED\n{text}").leak()),
        ],
        encoding: Encoding::default(),
    };
    report.write(file.path()).unwrap();
    if let Ok(run) = rankscope::Experiment::open(file.path()) {
        for metric in run.metrics() {
            drop(run.root().inclusive(metric.name()));
            drop(run.root().inclusive_by_rank(metric.name()));
        }
    }
}

/// The bytes are a tar, gzip or zip file.
pub fn archive(bytes: &[u8]) {
    let file = tempfile::Builder::new().suffix(".tgz").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Err(error) = rankscope::Experiment::open(file.path()) {
        let is_named = error.path().is_some_and(|it| it.starts_with(file.path()));
        assert!(is_named, "the message does not name the archive: {error}");
    }
}

/// Also the other short texts of the command line: a filter's pattern and a range of time.
pub fn rank_set(text: &str) {
    on_stage(Family::Sparse, |stage| {
        for option in ["ranks", "process", "thread", "hide-frame", "time"] {
            drop(
                stage
                    .tour
                    .command(["tree", "WHOLE", "--stats", &format!("--{option}={text}")]),
            );
        }
    });
}

/// Whatever settings are accepted can be saved and read again.
pub fn settings(bytes: &[u8]) {
    if Settings::parse(bytes).is_ok() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("settings.json"), bytes).unwrap();
        let mut settings = Settings::load_from(folder.path());
        settings.layout.panes.side_by_side = !settings.layout.panes.side_by_side;
        settings.save().unwrap();
        Settings::parse(&std::fs::read(folder.path().join("settings.json")).unwrap()).unwrap();
    }
}
