//! The public API, which gives the numbers of the command line.

use rankscope::{Context, Error, Experiment, FileDb2, Metric};

use crate::program::{Program, assert_close};
use crate::support::otf2::{Event, Layout, Writer};

#[test]
fn every_public_type_can_be_printed_and_shared_between_threads() {
    fn check<T: std::fmt::Debug + Send + Sync>() {}
    check::<(Experiment, Context<'_>, Metric<'_>, FileDb2, Error)>();
}

#[test]
fn contexts_and_their_values_are_those_of_tree_and_ranks() {
    let program = Program::with_demo();
    let run = Experiment::open(program.folder().join("before")).unwrap();
    let tree = program.json("tree before");
    let time = run.metrics().next().unwrap().name();
    let rows = tree["rows"].as_array().unwrap();
    assert_eq!(run.contexts().count(), rows.len());
    for context in run.contexts() {
        let row = rows
            .iter()
            .find(|row| row["id"].as_u64() == context.id())
            .unwrap();
        assert_eq!(
            (&*context.name(), context.kind()),
            (row["name"].as_str().unwrap(), row["kind"].as_str().unwrap())
        );
        assert_eq!(
            context.exclusive(time),
            Ok(Some(row["exclusive"][time].as_f64().unwrap_or(0.0)))
        );
    }
    let ranks = program.json("ranks before");
    let by_rank = run.root().inclusive_by_rank(time).unwrap();
    assert_eq!(
        ranks["ranks"],
        serde_json::json!(run.ranks().collect::<Vec<_>>())
    );
    assert_eq!(ranks["values"], serde_json::json!(by_rank));
    assert_close(
        by_rank.into_iter().flatten().sum(),
        run.root().inclusive(time).unwrap().unwrap(),
    );
    assert!(run.root().inclusive("tiem").is_err());
}

#[test]
fn a_flaw_that_shows_when_values_are_read_joins_the_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(
        folder.path(),
        Layout {
            processes: 2,
            threads: 1,
            big_endian: false,
        },
    )
    .unwrap();
    let never_received = [
        Event::Enter("MPI_Send"),
        Event::Send {
            to: 1,
            tag: 0,
            bytes: 8,
        },
        Event::Leave("MPI_Send"),
    ];
    (1..)
        .zip(never_received)
        .for_each(|(time, event)| writer.push(0, time, event));
    writer.finish().unwrap();

    let run = Experiment::open(folder.path()).unwrap();
    assert_eq!(run.warnings().count(), 0);
    assert_eq!(run.root().inclusive("late_sender"), Ok(Some(0.0)));
    assert!(
        matches!(&run.warnings().collect::<Vec<_>>()[..], [only] if only.starts_with("Unmatched messages: 1."))
    );
}
