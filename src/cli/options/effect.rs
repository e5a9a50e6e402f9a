//! Options that a command accepts, so that one set of them serves a whole script, but that change nothing in it.

use clap::parser::ValueSource;
use clap::{ArgMatches, ValueEnum};

use crate::engine::plot::PlotKind;

/// Names the given options that have no effect, if there are any.
pub fn warning(
    parser: &clap::Command,
    matches: &ArgMatches,
    is_typed: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let (command, matches) = matches.subcommand()?;
    let is_given =
        |id: &&clap::Id| matches.value_source(id.as_str()) == Some(ValueSource::CommandLine);
    let parser = parser.find_subcommand(command)?;
    let name = |id| {
        parser
            .get_arguments()
            .find(|argument| argument.get_id() == id)?
            .get_long()
    };
    let given: Vec<&str> = matches.ids().filter(is_given).filter_map(name).collect();
    let kind = (command == "plot")
        .then(|| matches.get_one::<PlotKind>("kind"))
        .flatten();
    let is_idle = |option: &&&str| match kind {
        Some(&kind) => !affects_plot(kind, option, &given),
        None => !affects_command(command, option, &given),
    };
    let idle: Vec<String> = given
        .iter()
        .filter(|option| is_typed(option))
        .filter(is_idle)
        .map(|option| format!("--{option}"))
        .collect();
    let (last, others) = idle.split_last()?;
    let subject = if others.is_empty() {
        format!("{last} has")
    } else {
        format!("{} and {last} have", others.join(", "))
    };
    Some(match kind.and_then(ValueEnum::to_possible_value) {
        Some(kind) => format!("{subject} no effect on this `plot {}`", kind.get_name()),
        None => format!("{subject} no effect on this `{command}`"),
    })
}

/// Options go by their long names. `given` has all of the command's, since some act only together.
fn affects_command(command: &str, option: &str, given: &[&str]) -> bool {
    let has_rows = !matches!(command, "waits" | "comms");
    match option {
        "metric" => command != "comms",
        "derive" | "hide" | "hide-frame" | "hide-callees" | "literal" => has_rows,
        "pair" => matches!(command, "diff" | "scaling"),
        "all-ranks" => matches!(command, "info" | "tree" | "ranks"),
        "per-process" => matches!(command, "info" | "tree" | "diff" | "runs" | "history"),
        "per-call" => has_rows,
        "exclusive" => names_row(given),
        _ => true,
    }
}

/// The same for a kind of plot. An option that only some data brings into play counts as having an effect.
pub fn affects_plot(kind: PlotKind, option: &str, given: &[&str]) -> bool {
    use PlotKind::*;
    let is_over_ranks = matches!(kind, Ranks | Sorted | Histogram | Map);
    let takes_per_process = matches!(kind, Map | Flame | Changes | Iterations);
    match option {
        "metric" | "derive" | "pair" | "per-call" => !matches!(kind, Timeline | Matrix),
        // In a timeline, filters say only what belongs to the highlighted row.
        "hide" | "hide-frame" | "hide-callees" | "literal" => {
            kind != Matrix && (kind != Timeline || names_row(given))
        }
        "all-ranks" => is_over_ranks || kind == Band,
        "per-process" => takes_per_process,
        // A scaling study turns values per process off.
        "strong" | "weak" | "workers" => {
            kind == Scaling || takes_per_process && given.contains(&"per-process")
        }
        "context" | "function" | "row" => !matches!(kind, Changes | Matrix),
        "exclusive" => names_row(given) && (is_over_ranks || matches!(kind, Band | Scaling)),
        "group" => is_over_ranks,
        "bins" => kind == Histogram,
        "map" => kind == Map,
        // Without a value for each rank, a rank plot becomes the band.
        "top" => is_over_ranks || matches!(kind, Band | Changes),
        "inverted" | "highlight" => kind == Flame,
        "traffic" | "amount" => kind == Matrix,
        "depth" | "unfold" | "counter" | "without" => kind == Timeline,
        "x-zoom" => kind.zooms()[0],
        "y-zoom" => kind.zooms()[1],
        "log" => kind.has_log(),
        _ => true,
    }
}

/// Otherwise the row is the whole program, which has no cost of its own.
fn names_row(given: &[&str]) -> bool {
    ["context", "function", "row"]
        .iter()
        .any(|option| given.contains(option))
}
