//! What Score-P writes: a Cube report and an OTF2 trace.

use std::path::Path;

use serde_json::{Value, json};

use crate::Options;
use crate::Outcome;
use crate::support::cubex::Report;
use crate::support::otf2::{Event, Layout, Operation, Writer};

const KERNEL_CALLS: u64 = 20;
const EVENTS_PER_STEP: u64 = 2 * KERNEL_CALLS + 10;
/// These are nanoseconds.
const STEP: u64 = 400_000;
const LATENCY: u64 = 2_000;

pub fn write_report(options: &Options, folder: &Path) -> Outcome<Value> {
    let report = Report::synthetic(options.contexts, options.ranks);
    report.write(&folder.join("profile.cubex"))?;
    let time = report
        .metrics
        .iter()
        .find(|metric| metric.name == "time")
        .ok_or("the report has no time")?;
    let inclusive = |path| {
        (0..report.processes * report.threads)
            .map(|location| (time.value)(path, location))
            .sum::<f64>()
    };
    let context = |path: usize| {
        let depth = report.call_paths[path].0;
        let below = (path + 1..report.call_paths.len())
            .take_while(|&below| report.call_paths[below].0 > depth);
        let children: f64 = below
            .filter(|&below| report.call_paths[below].0 == depth + 1)
            .map(inclusive)
            .sum();
        // The writer numbers call paths from last to first.
        let id = report.call_paths.len() - 1 - path;
        json!({"id": id, "inclusive": {"time": inclusive(path)}, "exclusive": {"time": inclusive(path) - children}})
    };
    let contexts: Vec<Value> = (0..report.call_paths.len())
        .step_by(97)
        .map(context)
        .collect();
    Ok(json!({"metrics": [{"name": "time", "total": inclusive(0)}], "contexts": contexts}))
}

/// A ring: in each step a rank computes for an uneven time, sends to the right, receives from the left and reduces.
pub fn write_trace(options: &Options, folder: &Path) -> Outcome<Value> {
    let ranks = options.ranks;
    let steps = options.events as u64 / (EVENTS_PER_STEP * ranks as u64);
    let kernels: Vec<String> = (0..200).map(|number| format!("kernel_{number}")).collect();
    let kernel_time =
        |step: u64, rank: usize| 8_000 + (step * 7_919 + rank as u64 * 104_729) % 6_000;
    let mut writer = Writer::create(
        folder,
        Layout {
            processes: ranks,
            threads: 1,
            big_endian: false,
        },
    )?;
    let mut late_sender = 0;
    let mut all_arrivals = 0;
    let mut last_arrivals = vec![0; steps as usize];
    for rank in 0..ranks {
        let left = (rank + ranks - 1) % ranks;
        let right = (rank + 1) % ranks;
        let mut push = |time, event| writer.push(rank, time, event);
        push(0, Event::Enter("main"));
        for step in 0..steps {
            let start = step * STEP;
            let length = kernel_time(step, rank);
            for call in 0..KERNEL_CALLS {
                let kernel = &kernels[(step * KERNEL_CALLS + call) as usize % kernels.len()];
                push(start + call * length + 1, Event::Enter(kernel));
                push(start + (call + 1) * length, Event::Leave(kernel));
            }
            let [send, send_of_left] =
                [rank, left].map(|rank| start + KERNEL_CALLS * kernel_time(step, rank));
            let receive = send + 100;
            let arrival = send_of_left.max(send) + LATENCY;
            late_sender += send_of_left.saturating_sub(receive);
            all_arrivals += arrival - start;
            let last_arrival = &mut last_arrivals[step as usize];
            *last_arrival = (arrival - start).max(*last_arrival);
            push(send, Event::Enter("MPI_Send"));
            push(
                send,
                Event::Send {
                    to: right,
                    tag: 0,
                    bytes: 65_536,
                },
            );
            push(receive, Event::Leave("MPI_Send"));
            push(receive, Event::Enter("MPI_Recv"));
            push(
                arrival,
                Event::Recv {
                    from: left,
                    tag: 0,
                    bytes: 65_536,
                },
            );
            push(arrival, Event::Leave("MPI_Recv"));
            push(arrival, Event::Enter("MPI_Allreduce"));
            push(arrival, Event::CollectiveBegin);
            push(
                start + STEP,
                Event::CollectiveEnd {
                    operation: Operation::AllReduce,
                    root: None,
                    sent: 8,
                    received: 8,
                },
            );
            push(start + STEP, Event::Leave("MPI_Allreduce"));
        }
        push(steps * STEP, Event::Leave("main"));
    }
    writer.finish()?;
    let wait_at_nxn = ranks as u64 * last_arrivals.iter().sum::<u64>() - all_arrivals;
    Ok(json!({
        "ranks": ranks,
        "time": (ranks as u64 * steps * STEP) as f64 / 1e9,
        "late_sender": late_sender as f64 / 1e9,
        "wait_at_nxn": wait_at_nxn as f64 / 1e9,
    }))
}
