//! The Overview's findings in words, for the window and the terminal.

use super::summary::{RunOrigin, TraceFacts};
use crate::analysis::overview::{
    Efficiency, Functions, Imbalance, LEAST_LOSS, MetricTotal, Obstacle, Shape,
};
use crate::analysis::statistics::{Statistic, Statistics};
use crate::figure::number::Style;

/// `8 processes`, `96 threads`, `4 nodes`: whatever is known and says something.
pub fn describe_shape(shape: Shape, style: Style) -> Vec<String> {
    let threads = if shape.threads == shape.processes {
        0
    } else {
        shape.threads
    };
    let counts = [
        (shape.processes, "process"),
        (threads, "thread"),
        (shape.gpu_streams, "GPU stream"),
        (shape.nodes, "node"),
    ];
    counts
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, noun)| style.counted(count, noun))
        .collect()
}

/// What the file says about the run, as (label, text).
pub fn facts(origin: &RunOrigin, style: Style) -> Vec<(String, String)> {
    let events = origin
        .events
        .map(|count| ("Events".to_owned(), style.count(count as usize)));
    origin.facts.iter().cloned().chain(events).collect()
}

/// `a trace of 1.20 s`
pub fn describe_trace(trace: TraceFacts, style: Style) -> String {
    format!("a trace of {}", style.quantity(trace.seconds, "s"))
}

/// `max 5.00 s, 2.50 times the mean of 4 ranks; slowest is rank 3, on n01`
pub fn describe_imbalance(imbalance: &Imbalance, unit: &str, style: Style) -> String {
    let spread = describe_spread(imbalance, unit, style);
    match imbalance.slow_ranks.len() {
        0 => spread,
        count => format!(
            "{spread}; slowest {} {}",
            if count == 1 { "is" } else { "are" },
            describe_slow_ranks(imbalance, style)
        ),
    }
}

fn describe_spread(imbalance: &Imbalance, unit: &str, style: Style) -> String {
    let Statistics { min, mean, max, .. } = imbalance.statistics;
    let marked =
        |text: String, which: Statistic| style.bounded(text, imbalance.statistics.bound(which));
    let max = marked(style.quantity(max, unit), Statistic::Max);
    if mean.is_nan() {
        return format!(
            "from {} to {max} on a rank",
            marked(style.quantity(min, unit), Statistic::Min)
        );
    }
    let ratio = marked(
        style.ratio(imbalance.statistics.get(Statistic::Imbalance)),
        Statistic::Imbalance,
    );
    let peers = match imbalance.peer_count {
        0 => String::new(),
        count => format!(" of {}", style.counted(count, imbalance.peers.noun())),
    };
    format!("max {max}, {ratio} times the mean{peers}")
}

/// `ranks 3, 7, 1 and 12 more, on n01`; empty where the run lists no ranks.
pub fn describe_slow_ranks(imbalance: &Imbalance, style: Style) -> String {
    let listed = |names: Vec<&str>, most: usize| match names.split_at_checked(most) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), style.count(rest.len()))
        }
        _ => names.join(", "),
    };
    let slow = &imbalance.slow_ranks;
    let mut seen = rustc_hash::FxHashSet::default();
    let nodes: Vec<&str> = slow
        .iter()
        .filter_map(|slow| slow.node.as_deref())
        .filter(|node| seen.insert(*node))
        .collect();
    let on = match nodes.len() {
        0 => String::new(),
        1 | 2 => format!(", on {}", nodes.join(" and ")),
        count => format!(", on {}", style.counted(count, "node")),
    };
    match slow.len() {
        0 => String::new(),
        1 => format!("rank {}{on}", slow[0].short_label),
        _ => format!(
            "ranks {}{on}",
            listed(slow.iter().map(|slow| &*slow.short_label).collect(), 4)
        ),
    }
}

/// A row of the tree of efficiencies. It is the product of the rows below it.
pub struct EfficiencyRow {
    pub depth: usize,
    pub title: &'static str,
    pub definition: &'static str,
    pub value: f64,
}

/// Those that are known, with the headline first.
pub fn efficiencies(efficiency: &Efficiency) -> Vec<EfficiencyRow> {
    let mut rows = Vec::new();
    let mut add = |depth, title, definition, value: Option<f64>| {
        if let Some(value) = value {
            rows.push(EfficiencyRow {
                depth,
                title,
                definition,
                value,
            });
        }
    };
    let threads = efficiency.with_workers();
    let top = usize::from(threads.is_some() && efficiency.uses_mpi);
    if efficiency.uses_mpi || threads.is_none() {
        add(
            0,
            "Hybrid efficiency",
            "The mean useful time of all threads, over the run time.",
            threads.map(|threads| threads.hybrid),
        );
        let title = if threads.is_some() {
            "MPI efficiency"
        } else {
            "Parallel efficiency"
        };
        add(
            top,
            title,
            "The mean of the processes' time outside MPI, over the run time.",
            Some(efficiency.parallel),
        );
        add(
            top + 1,
            "Load balance",
            "The mean of the processes' time outside MPI, over its maximum.",
            Some(efficiency.load_balance),
        );
        add(
            top + 1,
            "Communication efficiency",
            "The longest time outside MPI, over the run time.",
            Some(efficiency.communication),
        );
        add(
            top + 2,
            "Serialisation",
            "What is left by dependencies, and by imbalance that moves between processes.",
            efficiency.serialisation(),
        );
        add(
            top + 2,
            "Transfer",
            "The run time with an ideal network, over the real one.",
            efficiency.transfer,
        );
    }
    if let Some(threads) = threads {
        add(
            top,
            "OpenMP efficiency",
            "The mean useful time of all threads, over the processes' mean time outside MPI.",
            Some(threads.openmp),
        );
        add(
            top + 1,
            "OpenMP load balance",
            "What is left by serial code, and by uneven work within a team.",
            Some(threads.load_balance),
        );
        add(
            top + 1,
            "OpenMP communication",
            "The longest useful time of a thread, over the longest time outside MPI.",
            Some(threads.communication),
        );
    }
    rows
}

/// What the efficiencies were computed from.
pub fn describe_efficiency(efficiency: &Efficiency, unit: &str, style: Style) -> String {
    let processes = style.counted(efficiency.processes, "process");
    let threads = if efficiency.processes == 1 {
        "thread"
    } else {
        "threads"
    };
    let whose = if let Some(all) = efficiency.with_workers() {
        format!("{} in {processes}", style.counted(all.count, "thread"))
    } else if efficiency.is_hybrid {
        format!("the master {threads} of {processes}")
    } else {
        processes
    };
    let omitted = if efficiency.omits_start_and_end {
        ", without MPI's start and end"
    } else {
        ""
    };
    let basis = format!(
        "Of {whose}, over {}{omitted}.",
        style.quantity(efficiency.run_time, unit)
    );
    match efficiency.processes {
        1 if !efficiency.uses_mpi => basis,
        1 => format!("{basis} Load balance needs two or more."),
        _ => format!("{basis} Rank {} is busy the longest.", efficiency.busiest),
    }
}

/// `MPI_Recv in exchange`
pub fn describe_place(total: &MetricTotal) -> String {
    let name = &total.largest.short_name;
    total
        .short_caller
        .as_ref()
        .map_or(name.clone(), |caller| format!("{name} in {caller}"))
}

/// `62.0 % at MPI_Recv in exchange`
pub fn describe_largest(total: &MetricTotal, style: Style) -> String {
    format!(
        "{} at {}",
        style.percent(total.concentration),
        describe_place(total)
    )
}

/// Why the list of imbalances is empty, or what it leaves out.
pub fn imbalance_note(functions: &Functions, style: Style) -> Option<String> {
    if functions.has_negative_costs {
        return Some(Obstacle::NegativeValues.sentence().into());
    }
    if functions.is_all_waiting {
        return Some(
            "All measured cost is in communication and synchronisation, where ranks wait, so no work is left to compare.".into(),
        );
    }
    let Some(found) = &functions.imbalances else {
        return Some(
            "An imbalance shows only in known values on two or more ranks with the same job."
                .into(),
        );
    };
    if found.has_unlike_threads {
        return Some(
            "Some ranks hardly ran, and without each rank's values their zeros cannot be left out."
                .into(),
        );
    }
    let mut notes = Vec::new();
    if found.worst.is_empty() {
        notes.push(format!(
            "No function loses more than {} of the longest rank's total.",
            style.percent(LEAST_LOSS)
        ));
    }
    if found.has_only_streams {
        notes.push("Only GPU streams are compared, for lack of two CPU threads.".into());
    }
    if let Some(count) = found.searched {
        notes.push(format!(
            "Only the {} most costly functions are searched.",
            style.count(count)
        ));
    }
    if functions.omits_waiting {
        notes.push(
            "Time in communication and synchronisation, where ranks wait, is left out.".into(),
        );
    }
    if notes.is_empty() {
        None
    } else {
        Some(notes.join(" "))
    }
}

/// What the list of the hottest functions leaves out.
pub fn hottest_note(functions: &Functions, style: Style) -> Option<String> {
    match functions.unknown {
        0 if functions.hottest.is_empty() => {
            Some("No function has any cost in this metric.".into())
        }
        0 => None,
        count => Some(format!(
            "The own cost of {} is unknown.",
            style.counted(count, "function")
        )),
    }
}
