//! The histogram of message sizes.

use std::fs;

use serde_json::{Value, json};

use crate::event_traces::{Row, Trace, call};
use crate::support::otf2::Event::Send;

fn send(time: u64, to: usize, bytes: u64) -> Row {
    call(
        "MPI_Send",
        time,
        time + 1,
        &[(time, Send { to, tag: 0, bytes })],
    )
}

fn bins(trace: &Trace, options: &str) -> Value {
    let document = trace.0.json(&format!("comms run {options}"));
    let bins = document["messages"]["sizes"].as_array().unwrap().iter();
    bins.map(|bin| {
        json!([
            bin["min_bytes"],
            bin["max_bytes"],
            bin["count"],
            bin["bytes"]
        ])
    })
    .collect()
}

#[test]
fn sizes_are_counted_in_bins_that_double_for_the_chosen_ranks_and_time() {
    let trace = Trace::of(&[
        [
            send(0, 1, 0),
            send(10, 1, 1023),
            send(20, 1, 1024),
            send(30, 1, 2047),
        ]
        .concat(),
        send(40, 2, 1500),
        call("work", 0, 50, &[]),
    ]);
    assert_eq!(
        bins(&trace, ""),
        json!([[0, 0, 1, 0], [512, 1023, 1, 1023], [1024, 2047, 3, 4571]])
    );
    assert_eq!(bins(&trace, "--process 2"), json!([[1024, 2047, 1, 1500]]));
    assert_eq!(
        bins(&trace, "--time 0.005..0.025"),
        json!([[512, 1023, 1, 1023], [1024, 2047, 1, 1024]])
    );

    let program = &trace.0;
    assert!(
        program
            .text("comms run --sizes")
            .contains("1 KiB to under 2 KiB")
    );
    assert!(
        program
            .text("comms run --sizes --format csv")
            .contains("message,1024,2047,3,4571")
    );
    program.text("plot sizes run run -o a.csv -o a.svg");
    let read = |name| fs::read_to_string(program.folder().join(name)).unwrap();
    assert_eq!(
        read("a.csv").matches(",1024,2047,3,4571").count(),
        2,
        "{}",
        read("a.csv")
    );
    assert!(read("a.svg").contains("5 messages"));
}
