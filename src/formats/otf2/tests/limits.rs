//! Small traces whose records refer to something large, again and again.

use std::fs;

use super::*;
use crate::demo::otf2::encoding::Field::{Byte, Fixed, Number, Text};
use crate::demo::otf2::encoding::{ChunkedFile, NONE, number};

/// A trace of one thread, to which `define` adds definitions and which has the events of `record`.
fn open_trace(
    define: impl FnOnce(&mut ChunkedFile),
    record: impl FnOnce(&mut ChunkedFile),
) -> Result<Experiment> {
    let folder = write(1, &[call("main", 0, 1, &[])]);
    let [mut definitions, mut events] = ["traces.def", "traces/0.evt"].map(|name| {
        fs::remove_file(folder.path().join(name)).unwrap();
        ChunkedFile::new(folder.path().join(name), false)
    });
    definitions.definition(14, &[Number(0), NONE, Byte(1), Number(0), Number(0)]);
    region(&mut definitions, 0);
    define(&mut definitions);
    events.bare_record(5, Fixed(0));
    record(&mut events);
    [definitions, events]
        .into_iter()
        .try_for_each(ChunkedFile::finish)?;
    open_with(folder.path(), Access::Read)
}

fn region(definitions: &mut ChunkedFile, id: usize) {
    definitions.definition(
        15,
        &[
            number(id),
            Number(0),
            NONE,
            Byte(0),
            NONE,
            Number(0),
            Number(0),
        ],
    );
}

#[track_caller]
fn assert_beyond(opened: Result<Experiment>, limit: &str) {
    let error = opened.err().expect("it opened");
    assert!(
        error.cause().contains("limit of")
            && error.cause().ends_with(limit)
            && error.path().is_some(),
        "{error}"
    );
}

#[test]
fn endless_walks_through_a_deep_stack_are_refused() {
    const DEPTH: usize = 2000;
    let chain = |file: &mut ChunkedFile| {
        let parent = |id: usize| id.checked_sub(1).map_or(NONE, number);
        (0..DEPTH).for_each(|id| file.definition(34, &[number(id), Number(0), NONE, parent(id)]));
    };
    let stray_leaves = |file: &mut ChunkedFile| {
        (0..DEPTH).for_each(|_| file.bare_record(12, Number(0)));
        (0..DEPTH).for_each(|_| file.bare_record(13, Number(7)));
    };
    assert_beyond(open_trace(|_| {}, stray_leaves), "communicators");
    // Each sample's calling context and unwind distance: all new, all entered anew, and deep and shallow in turn.
    let samples: [fn(usize) -> [usize; 2]; 3] = [
        |at| [at, 1],
        |_| [DEPTH - 1, DEPTH],
        |at| [at % 2 * (DEPTH - 1), 1],
    ];
    for sample in samples {
        let record = |file: &mut ChunkedFile| {
            (0..DEPTH).for_each(|at| file.sized_record(68, &sample(at).map(number)))
        };
        assert_beyond(open_trace(chain, record), "communicators");
    }
    let once = open_trace(chain, |file| {
        file.sized_record(68, &[number(DEPTH - 1), Number(1)])
    });
    let once = once.unwrap();
    assert_eq!(once.tree.count(), 1 + DEPTH);
    assert!(
        !once.warnings.concat().contains("never left"),
        "a sample's callers have no leaves"
    );
}

#[test]
fn a_calling_context_that_is_its_own_parent_ends_its_file() {
    let circle =
        |file: &mut ChunkedFile| file.definition(34, &[Number(0), Number(0), NONE, Number(0)]);
    let run = open_trace(circle, |file| {
        file.sized_record(68, &[Number(0), Number(1)])
    })
    .unwrap();
    assert!(
        run.warnings
            .concat()
            .contains("The event file is cut or damaged")
    );
}

#[test]
fn definitions_that_multiply_are_refused() {
    let long_names = |file: &mut ChunkedFile| {
        file.definition(10, &[Number(0), Text(&"x".repeat(100_000))]);
        (1..1000).for_each(|id| region(file, id));
    };
    assert_beyond(open_trace(long_names, |_| {}), "names that it repeats");
    let long_label = |file: &mut ChunkedFile| {
        file.definition(10, &[Number(1), Text(&"x".repeat(2000))]);
        file.definition(12, &[Number(0), Number(1), NONE, NONE]);
    };
    assert_beyond(open_trace(long_label, |_| {}), "a node or a counter");
    let group = |file: &mut ChunkedFile| {
        let head = [Number(0), NONE, Byte(0), Number(1000)];
        file.definition(
            18,
            &[&head[..], &[Number(0); 1000], &[Byte(5), Byte(4)]].concat(),
        );
    };
    let epochs =
        |file: &mut ChunkedFile| (0..1000).for_each(|_| file.sized_record(39, &[Number(0); 3]));
    assert_beyond(open_trace(group, epochs), "communicators");
    let communicators = |file: &mut ChunkedFile| {
        group(file);
        (0..1000).for_each(|id| file.definition(22, &[Number(id), NONE, Number(0)]));
    };
    assert_beyond(open_trace(communicators, |_| {}), "communicators");
    let counters = |file: &mut ChunkedFile| {
        for id in 1..4200 {
            file.definition(10, &[Number(id), Text(&id.to_string())]);
            file.definition(
                19,
                &[
                    Number(id),
                    Number(id),
                    NONE,
                    Byte(0),
                    Byte(0),
                    Byte(4),
                    Byte(1),
                    Number(0),
                    NONE,
                ],
            );
            file.definition(20, &[Number(id), Byte(1), Number(id), Byte(0)]);
        }
    };
    assert_beyond(open_trace(counters, |_| {}), "read at every call");
}
