use std::ops::ControlFlow;

use super::Event::*;
use super::*;
use crate::analysis::time_range;
use crate::demo::plume;
use crate::model::communication::{EpochKind, RmaKind};
use crate::model::{Step, Ticks, TraceRowId};

/// `main` calls `work` every 10 ns, for 6 ns.
pub fn long_row(calls: u64) -> Row {
    let work: Row = (0..calls)
        .flat_map(|nth| call("work", 10 * nth + 2, 10 * nth + 8, &[]))
        .collect();
    call("main", 0, 10 * calls, &work)
}

fn steps(run: &Experiment, from: Ticks, count: usize) -> Vec<(Ticks, String)> {
    let mut steps = Vec::new();
    let mut visit = |Step { time, context }| {
        steps.push((
            time,
            context
                .map(|context| run.tree.name(context).into_owned())
                .unwrap_or_default(),
        ));
        if steps.len() < count {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    run.trace
        .as_ref()
        .unwrap()
        .steps(TraceRowId(0), from, &mut visit)
        .unwrap();
    steps
}

#[test]
fn a_file_of_two_chunks_reads_alike_in_both_byte_orders_and_both_kinds_of_access() {
    for (big_endian, access) in [(false, Access::Map), (true, Access::Read)] {
        let folder = write_as(
            Layout {
                processes: 1,
                threads: 1,
                big_endian,
            },
            &[long_row(12_000)],
        );
        let run = open_with(folder.path(), access).unwrap();
        assert_eq!(run.warnings, [""; 0]);
        assert_eq!(
            [
                inclusive(&run, "time", &["main"]),
                inclusive(&run, "time", &["main", "work"])
            ],
            [[120_000], [72_000]]
        );
        assert_eq!(inclusive(&run, "visits", &["main", "work"]), [12_000]);
        assert_eq!(
            steps(&run, 115_005, 2),
            [(115_002, "work".into()), (115_008, "main".into())]
        );
        assert_eq!(steps(&run, -5, usize::MAX).len(), 24_002);
    }
}

#[test]
fn a_search_finds_the_same_step_as_a_pass() {
    let folder = write(1, &[long_row(300)]);
    let run = open(folder.path());
    let all = steps(&run, -1, usize::MAX);
    for time in 0..3010 {
        assert_eq!(
            steps(&run, time, 1).first(),
            all.iter().rfind(|step| step.0 <= time)
        );
    }
}

#[test]
fn a_worker_continues_the_path_that_its_master_had_at_each_fork() {
    let team = |start| {
        [
            vec![(start, TeamBegin)],
            call("!$omp parallel", start, start + 5, &[]),
            vec![(start + 5, TeamEnd)],
        ]
        .concat()
    };
    let master = [
        call("first", 0, 10, &team(1)),
        call("second", 20, 30, &team(21)),
    ]
    .concat();
    let folder = write(2, &[master, [team(2), team(22)].concat()]);
    let run = open(folder.path());
    assert_eq!(
        [
            inclusive(&run, "time", &["first"]),
            inclusive(&run, "time", &["second"])
        ],
        [[10, 5]; 2]
    );
    assert_eq!(inclusive(&run, "visits", &["second"]), [2, 1]);
}

#[test]
fn a_time_range_cuts_time_and_takes_the_calls_and_readings_within_it() {
    let with_cycles = long_row(300)
        .into_iter()
        .flat_map(|(time, event)| [(time, Cycles((1 << 60) + 3 * time)), (time, event)]);
    let folder = write(1, &[with_cycles.collect()]);
    let whole = open(folder.path());
    assert_eq!(inclusive(&whole, "cycles", &["main", "work"]), [3 * 1800]);
    for start in (1000..1400).step_by(10) {
        let seconds = f64::from(start + 5) * 1e-9..f64::from(start + 23) * 1e-9;
        let part = time_range::cut(&whole, seconds, &Progress::default()).unwrap();
        let work = ["time", "visits", "cycles"]
            .map(|metric| inclusive(&part, metric, &["main", "work"])[0]);
        assert_eq!(work, [3 + 6 + 1, 2, 3 * 12]);
    }
    let error = time_range::cut(&whole, 1.0..2.0, &Progress::default())
        .err()
        .unwrap();
    assert!(error.cause().contains("the trace ends at 0.000003 s"));
}

#[test]
fn a_renamed_anchor_opens_and_several_anchors_are_runs() {
    let folder = write(1, &[long_row(2)]);
    std::fs::rename(
        folder.path().join("traces.otf2"),
        folder.path().join("my run.otf2"),
    )
    .unwrap();
    assert_eq!(inclusive(&open(folder.path()), "time", &[]), [20]);
    std::fs::copy(
        folder.path().join("my run.otf2"),
        folder.path().join("other.otf2"),
    )
    .unwrap();
    assert_eq!(
        open(folder.path()).origin.runs,
        ["my run.otf2", "other.otf2"]
    );
}

#[test]
fn the_demo_has_a_late_sender_a_collective_and_a_put_epoch() {
    let folder = tempfile::tempdir().unwrap();
    plume::trace::write(folder.path()).unwrap();
    let run = open(folder.path());
    assert_eq!(run.warnings, [""; 0]);
    let late_sender = inclusive(&run, "late_sender", &["main", "step", "exchange_halo"]);
    assert!(late_sender[4] > 5 * late_sender[0] && late_sender[7] > 5 * late_sender[0]);
    assert!(
        inclusive(&run, "wait_at_nxn", &[])[0] > 0 && inclusive(&run, "early_fence", &[])[8] > 0
    );

    let trace = run.trace.as_deref().unwrap();
    let communication = trace.communication(&Progress::default()).unwrap().unwrap();
    let origin = [TraceRowId(5)];
    let accesses = communication.accesses(trace.span(), &origin, 100).items;
    assert_eq!(accesses.len(), 9);
    assert!(
        accesses
            .iter()
            .all(|access| access.kind == RmaKind::Put && access.completion > Some(access.start))
    );
    assert!(
        communication
            .epochs(accesses[0].span(), &origin, 100)
            .items
            .iter()
            .any(|(_, epoch)| epoch.kind == EpochKind::Fence)
    );
    let messages = communication.messages(trace.span(), &origin, 1000);
    assert_eq!((messages.items.len(), messages.total), (48, 48));
    assert_eq!(
        communication
            .messages(trace.span(), &origin, 10)
            .items
            .len(),
        10
    );
}

#[test]
fn the_reference_library_accepts_what_is_written() {
    let demo = tempfile::tempdir().unwrap();
    plume::trace::write(demo.path()).unwrap();
    let rare = [
        TeamBegin,
        Cycles(7),
        RmaGroupSync { peer: 0 },
        RmaRequestLock {
            target: 0,
            shared: true,
        },
        TeamEnd,
    ];
    let rows = [long_row(12_000), rare.map(|event| (1, event)).to_vec()];
    let swapped = write_as(
        Layout {
            processes: 1,
            threads: 2,
            big_endian: true,
        },
        &rows,
    );
    for (folder, line, count) in [(demo, "MPI_ISEND ", 384), (swapped, "ENTER ", 12_001)] {
        let anchor = folder.path().join("traces.otf2");
        let output = std::process::Command::new("otf2-print")
            .arg("--warnings-as-errors")
            .arg(anchor)
            .output();
        let output = output
            .expect("this test needs otf2-print: install OTF2's tools (on Debian, otf2-tools)");
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert_eq!(
            String::from_utf8_lossy(&output.stdout)
                .lines()
                .filter(|it| it.starts_with(line))
                .count(),
            count
        );
    }
}
