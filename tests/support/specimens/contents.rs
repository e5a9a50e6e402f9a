//! What the specimens hold: as many kinds of record as fit in a few bytes.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use rankscope::internal::demo::hpctoolkit_xml;
use rankscope::internal::demo::hpctoolkit_xml::PerThread;
use rankscope::internal::demo::recording::{Recording, Sample, Thread};
use rankscope::internal::{ContextId, Function, Kind, Site, Symbols, TreeBuilder};

use crate::support::chrome_trace::{gzipped, training};
use crate::support::cubex::{Encoding, Report};
use crate::support::kamping::{Document, Node};
use crate::support::otf2::{Event, Layout, Operation, Writer};
use crate::support::{caliper, hpctoolkit_sparse, tau};

pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Three threads of a program with a recursion and every kind of context.
fn recording() -> Recording {
    let mut symbols = Symbols::default();
    let file = symbols.add_file("src/app.c");
    let module = symbols.add_module("/bin/app");
    let [entry, main, solve, dot, wait, address] = [
        "<program root>",
        "main",
        "_Z5solvev",
        "dot",
        "MPI_Wait",
        "app@0x40",
    ]
    .map(|name| {
        symbols.add_function(Function {
            name: name.into(),
            file,
            line: 1,
            module,
            ..Function::default()
        })
    });
    let none = Default::default();
    let rows = [
        (0, Kind::Entry, entry),
        (1, Kind::Function, main),
        (2, Kind::Function, solve),
        (3, Kind::Loop, none),
        (4, Kind::Loop, none),
        (5, Kind::Inlined, dot),
        (6, Kind::Line, none),
        (4, Kind::Function, solve),
        (8, Kind::Macro, dot),
        (9, Kind::Line, none),
        (2, Kind::Line, none),
        (2, Kind::Function, wait),
        (12, Kind::Instruction, address),
        (13, Kind::Line, none),
    ];
    let mut builder = TreeBuilder::new(None, 0);
    for (parent, kind, function) in rows {
        let line = 10 + parent;
        let call_line = if kind.is_procedure() { 10 + parent } else { 0 };
        builder.push(
            ContextId(parent),
            Site {
                kind,
                function,
                file,
                line,
                call_file: file,
                call_line,
            },
            None,
        );
    }
    const LINES: [u32; 4] = [7, 10, 11, 14];
    let sample = |(step, context)| Sample {
        time: 1_000_000 * (1 + step as u64),
        context,
    };
    let samples: Vec<Sample> = LINES
        .map(|line| Some(ContextId(line)))
        .into_iter()
        .chain([None])
        .enumerate()
        .map(sample)
        .collect();
    Recording {
        title: "app".into(),
        facts: Vec::new(),
        tree: Arc::new(builder.finish(symbols)),
        metrics: ["CPUTIME (sec)", "GKER:COUNT"]
            .map(|name| (name.to_owned(), String::new()))
            .into(),
        threads: (0..3)
            .map(|index| Thread {
                host: 1,
                process: index / 2,
                thread: index % 2,
            })
            .collect(),
        own_costs: Box::new(|thread, metric, own| {
            LINES
                .iter()
                .skip(thread + metric)
                .for_each(|&line| own[line as usize] = line.into());
        }),
        samples: vec![samples; 3],
    }
}

pub fn write_sparse(_: usize, folder: &Path) -> Outcome {
    const DERIVED: &str = "  - {name: GKER:RATE, visible by default: false, children: [], variants: {'': {formula: \
        {exclusive: {max: [0, {/: [*m0-function, [2 *, *m1-execution]]}]}}}}}\n";
    hpctoolkit_sparse::write(&recording(), folder)?;
    let presentation = folder.join("metrics/default.yaml");
    Ok(fs::write(
        &presentation,
        fs::read_to_string(&presentation)? + DERIVED,
    )?)
}

pub fn write_xml(per_thread: PerThread, folder: &Path) -> Outcome {
    Ok(hpctoolkit_xml::write(
        &recording(),
        folder,
        per_thread,
        per_thread,
    )?)
}

pub fn write_report(number: usize, folder: &Path) -> Outcome {
    let encoding = Encoding {
        big_endian: number == 1,
        dense: number == 1,
        compressed: number == 2,
    };
    let mut report = Report {
        encoding,
        ..Report::synthetic(5, 4)
    };
    report.call_paths[0].1 = "main".into();
    Ok(report.write(&folder.join("profile.cubex"))?)
}

pub fn write_timer(number: usize, folder: &Path) -> Outcome {
    let node = |(depth, name, modes): (usize, &str, &[&'static str])| Node {
        depth,
        name: name.to_owned(),
        modes: modes.to_vec(),
        samples: vec![vec![1.0, 2.5], vec![0.5, 4.0]],
    };
    let nodes = [
        (0, "main", &["max", "gather"][..]),
        (1, "sort", &["min", "max", "sum"]),
        (1, "send", &["gather"]),
    ];
    let document = Document {
        nodes: nodes.map(node).into(),
        is_counter: false,
        config: vec![("p".into(), "2".into())],
    };
    let print = [Document::simple_json, Document::flat, Document::nlohmann][number];
    Ok(fs::write(folder.join("timer.json"), print(&document))?)
}

/// Two processes that exchange messages, reduce, and access a window.
pub fn write_trace(number: usize, folder: &Path) -> Outcome {
    let mut writer = Writer::create(
        folder,
        Layout {
            processes: 2,
            threads: 1,
            big_endian: number == 1,
        },
    )?;
    for (rank, peer) in [(0, 1), (1, 0)] {
        let tag = 1;
        let bytes = 64;
        let reduced = Event::CollectiveEnd {
            operation: Operation::AllReduce,
            root: None,
            sent: 8,
            received: 8,
        };
        let calls: [(&str, &[Event<'_>]); 9] = [
            (
                "MPI_Irecv",
                &[Event::IrecvRequest { request: 1 }, Event::Memory(4096)],
            ),
            (
                "MPI_Isend",
                &[Event::Isend {
                    to: peer,
                    tag,
                    bytes,
                    request: 2,
                }],
            ),
            (
                "MPI_Waitall",
                &[
                    Event::IsendComplete { request: 2 },
                    Event::Irecv {
                        from: peer,
                        tag,
                        bytes,
                        request: 1,
                    },
                ],
            ),
            (
                "MPI_Sendrecv",
                &[
                    Event::Send {
                        to: peer,
                        tag,
                        bytes,
                    },
                    Event::Recv {
                        from: peer,
                        tag,
                        bytes,
                    },
                ],
            ),
            ("MPI_Allreduce", &[Event::CollectiveBegin, reduced]),
            (
                "MPI_Put",
                &[
                    Event::RmaRequestLock {
                        target: peer,
                        shared: false,
                    },
                    Event::RmaPut {
                        target: peer,
                        bytes,
                        id: 1,
                    },
                ],
            ),
            (
                "MPI_Win_unlock",
                &[
                    Event::RmaComplete { id: 1 },
                    Event::RmaReleaseLock { target: peer },
                ],
            ),
            (
                "MPI_Win_fence",
                &[
                    Event::RmaCollectiveBegin,
                    Event::RmaCollectiveEnd {
                        operation: Operation::Barrier,
                    },
                ],
            ),
            (
                "MPI_Win_start",
                &[
                    Event::RmaGroupSync { peer },
                    Event::TeamBegin,
                    Event::TeamEnd,
                ],
            ),
        ];
        let calls = calls.iter().flat_map(|&(name, events)| {
            [&[Event::Enter(name)], events, &[Event::Leave(name)]].concat()
        });
        let events = [Event::Enter("main")]
            .into_iter()
            .chain(calls)
            .chain([Event::Leave("main")]);
        events
            .zip(0..)
            .for_each(|(event, step)| writer.push(rank, 100 * step + 150 * rank as u64, event));
    }
    Ok(writer.finish()?)
}

/// Two files of PyTorch's, or a gzipped one beside the open array of another writer.
pub fn write_chrome(number: usize, folder: &Path) -> Outcome {
    const ARRAY: &str = r#"[{"ph": "M", "name": "thread_name", "pid": "1", "args": {"name": "a"}},
{"ph": "B", "name": "main", "pid": 1, "ts": "1.7e15"}, {"ph": "E", "pid": 1, "ts": 1700000000000020.5},"#;
    let mut first = training(0, 400);
    first.call("python_function", "main", [0, 2000]);
    first.call("python_function", "a.py(3): load", [1, 9]);
    if number == 0 {
        fs::write(folder.join("0.json"), first.text())?;
        fs::write(folder.join("1.json"), training(1, 400).text())?;
    } else {
        fs::write(folder.join("0.json"), gzipped(&first.text())?)?;
        fs::write(folder.join("1.json"), ARRAY)?;
    }
    Ok(())
}

pub fn write_caliper(number: usize, folder: &Path) -> Outcome {
    let records = caliper::per_rank();
    let text = [records.to_cali(), records.to_json()];
    Ok(fs::write(folder.join("run.cali"), &text[number])?)
}

/// Call paths that are cut and sampled, a flat profile, and a merged one.
pub fn write_tau(number: usize, folder: &Path) -> Outcome {
    let mut lines = tau::CUT_PATHS.to_vec();
    lines.retain(|(name, ..)| number != 1 || !name.contains("=>"));
    if number == 2 {
        return Ok(fs::write(
            folder.join("tauprofile.xml"),
            tau::merged(&lines, 2),
        )?);
    }
    Ok(tau::write_folder(folder, "TIME", &lines, 2)?)
}
