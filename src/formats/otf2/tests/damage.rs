use std::fs;

use super::Event::*;
use super::reading::long_row;
use super::*;
use crate::analysis::time_range;
use crate::analysis::traffic::Traffic;
use crate::demo::plume;
use crate::model::TraceRowId;
use crate::model::communication::Operation;

fn change(file: &Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    edit(&mut bytes);
    fs::write(file, bytes).unwrap();
}

#[test]
fn an_event_file_cut_at_any_byte_opens_with_a_warning() {
    let folder = write(1, &[long_row(3), long_row(3)]);
    let file = folder.path().join("traces/1.evt");
    let whole = fs::read(&file).unwrap();
    // The last byte follows the end mark.
    for length in 0..whole.len() - 1 {
        fs::write(&file, &whole[..length]).unwrap();
        let run = open(folder.path());
        assert!(
            run.warnings[0]
                .starts_with("The event file is cut or damaged for 1 of 2 locations (1.evt ")
        );
        assert!(matches!(inclusive(&run, "time", &[])[..], [30, 0..=30]));
    }
}

#[test]
fn zeros_in_place_of_events_are_noticed() {
    let folder = write(1, &[long_row(12_000)]);
    change(&folder.path().join("traces/0.evt"), |bytes| {
        bytes[18 + 11 + 24 * 100..256 << 10].fill(0)
    });
    let run = open(folder.path());
    assert!(
        run.warnings[0].contains("0.evt after 0.000001 s"),
        "{:?}",
        run.warnings
    );
    assert_eq!(inclusive(&run, "visits", &["main", "work"]), [100]);
}

#[test]
fn a_time_out_of_order_inside_a_call_is_noticed() {
    const MARKED: u64 = 0x1234;
    let send = Send {
        to: 0,
        tag: 0,
        bytes: 8,
    };
    let calls = [
        call("work", 10, 20, &[]),
        call("MPI_Send", MARKED - 10, MARKED + 10, &[(MARKED, send)]),
        call("work", MARKED + 20, MARKED + 30, &[]),
    ];
    for wrong in [MARKED - 11, MARKED + 11] {
        let folder = write(1, &[call("main", 0, 2 * MARKED, &calls.concat())]);
        let warns = || {
            open(folder.path())
                .warnings
                .iter()
                .any(|text| text.contains("cut or damaged"))
        };
        assert!(!warns());
        change(&folder.path().join("traces/0.evt"), |bytes| {
            // The first timestamp follows the chunk's header and its own id.
            let start = u64::from_le_bytes(bytes[19..27].try_into().unwrap());
            let at = memchr::memmem::find(bytes, &(start + MARKED).to_le_bytes()).unwrap();
            bytes[at..at + 8].copy_from_slice(&(start + wrong).to_le_bytes());
        });
        assert!(warns());
    }
}

#[test]
fn a_missing_rank_is_named_and_its_collectives_charge_no_wait() {
    let end = CollectiveEnd {
        operation: Operation::Barrier,
        root: None,
        sent: 0,
        received: 0,
    };
    let folder = write(
        1,
        &[10, 20, 30].map(|begin| {
            call(
                "MPI_Barrier",
                begin,
                40,
                &[(begin, CollectiveBegin), (40, end)],
            )
        }),
    );
    fs::remove_file(folder.path().join("traces/2.evt")).unwrap();
    fs::remove_file(folder.path().join("traces/1.def")).unwrap();
    let run = open(folder.path());
    assert!(run.warnings[0].starts_with("The event file is missing for 1 of 3 locations (2.evt)"));
    assert!(
        run.warnings[1]
            .starts_with("The local definitions are missing for 1 of 3 locations (1.def)")
    );
    assert_eq!(
        [
            inclusive(&run, "time", &[]),
            inclusive(&run, "wait_at_barrier", &[])
        ],
        [[30, 20, 0], [0; 3]]
    );
}

#[test]
fn unbalanced_calls_are_closed_or_ignored_and_counted() {
    let events = [
        Leave("stray"),
        Enter("main"),
        Enter("outer"),
        Enter("inner"),
        Leave("outer"),
        Memory(1),
    ];
    let folder = write(1, &[(0..).step_by(10).zip(events).collect()]);
    let run = open(folder.path());
    assert_eq!(
        [
            inclusive(&run, "time", &["main"]),
            inclusive(&run, "time", &["main", "outer", "inner"])
        ],
        [[40], [10]]
    );
    assert!(
        run.warnings[0].contains("never left: 2") && run.warnings[1].contains("never entered: 1")
    );
}

#[test]
fn what_cannot_be_read_is_refused_with_the_reason() {
    let refusal = |damage: &dyn Fn(&Path)| {
        let folder = write(1, &[long_row(1)]);
        damage(folder.path());
        let error = open_with(folder.path(), Access::Map).err().unwrap();
        assert!(error.path().is_some() && error.advice().is_some());
        error.cause().to_owned()
    };
    for (offset, value, cause) in [
        (28, 2, "SIONlib"),
        (29, 2, "zlib"),
        (8, 3, "newer layout"),
        (2, b'X', "damaged"),
    ] {
        assert!(
            refusal(&|folder| change(&folder.join("traces.otf2"), |bytes| bytes[offset] = value))
                .contains(cause)
        );
    }
    assert!(
        refusal(&|folder| change(&folder.join("traces.def"), |bytes| bytes.truncate(40)))
            .contains("cut")
    );
    assert!(
        refusal(&|folder| fs::remove_file(folder.join("traces.def")).unwrap())
            .contains("definitions are missing")
    );
    assert!(
        refusal(&|folder| fs::remove_dir_all(folder.join("traces")).unwrap())
            .contains("none of the trace's")
    );
}

#[test]
fn random_damage_gives_an_error_or_a_trace_and_never_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    plume::trace::write_sized(folder.path(), 3, 4).unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    let progress = Progress::default();
    let mut opened = 0;
    for name in [
        "traces.otf2",
        "traces.def",
        "traces/1.def",
        "traces/1.evt",
        "traces/0.evt",
    ]
    .repeat(30)
    {
        let file = folder.path().join(name);
        let original = fs::read(&file).unwrap();
        change(&file, |bytes| {
            (0..random.u8(1..4)).for_each(|_| {
                bytes[random.usize(..original.len())] = random.u8(..) >> random.u8(..8)
            });
        });
        if let Ok(run) = open_with(folder.path(), Access::Read) {
            opened += 1;
            assert_eq!(inclusive(&run, "late_sender", &[]).len(), run.ranks.len());
            let trace = run.trace.as_deref().unwrap();
            let communication = trace.communication(&progress).unwrap().unwrap();
            let rows: Vec<TraceRowId> = communication.row_ids().collect();
            assert!(communication.messages(trace.span(), &rows, 5).items.len() <= 5);
            let traffic = Traffic {
                communication: &communication,
                table: trace.rows(),
                is_chosen: vec![true; rows.len()],
                is_in_region: Some(vec![true; run.tree.count()]),
                range: trace.span(),
            };
            drop((
                traffic.messages(),
                traffic.collective_totals(&run.tree),
                time_range::cut(&run, 0.01..0.02, &progress),
            ));
        }
        fs::write(&file, original).unwrap();
    }
    assert!(opened > 75, "only {opened} of 150 opened");
}
