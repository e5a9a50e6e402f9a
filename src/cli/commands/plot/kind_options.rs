//! The kind of plot with its own options, and which of the other options count for it.

use clap::{Arg, ArgMatches, Args, FromArgMatches, ValueEnum, value_parser};

use crate::cli::options::row::names_row;
use crate::protocol::plot::{PlotKind, PlotOptions, Use};

const KIND: &str = "kind";

/// It accepts the options of all kinds, and keeps those of the one that is named.
pub struct KindOptions(pub PlotOptions);

impl Args for KindOptions {
    fn augment_args(command: clap::Command) -> clap::Command {
        let kind = Arg::new(KIND)
            .value_name("KIND")
            .required(true)
            .value_parser(value_parser!(PlotKind))
            .help("What to draw");
        let mut command = command.arg(kind);
        for kind in PlotKind::value_variants() {
            for option in kind.parser().get_arguments() {
                if command
                    .get_arguments()
                    .any(|known| known.get_id() == option.get_id())
                {
                    continue;
                }
                let mut option = option.clone().display_order(None);
                if option.get_help_heading().is_none() {
                    option = option.help_heading("Content");
                }
                command = command.arg(option);
            }
        }
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for KindOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let kind: PlotKind = matches.get_one(KIND).copied().unwrap_or_default();
        kind.parse(matches).map(Self)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// Whether the option of this long name changes the plot. One that only some data brings into play counts.
pub fn uses(kind: PlotKind, option: &str, given: &[&str]) -> bool {
    match option {
        "metric" | "derive" | "pair" | "per-call" => kind.uses(Use::Metric),
        "hide" | "hide-frame" | "hide-callees" | "literal" => kind.uses(Use::Filters),
        "region" => kind.uses_region(),
        "over" => kind.uses(Use::Scaling) || kind.uses(Use::ManyRuns),
        "only" => !kind.uses(Use::ManyRuns),
        "all-ranks" => kind.uses(Use::Counting),
        "per-process" => kind.uses(Use::PerProcess),
        // A scaling study turns values per process off.
        "strong" | "weak" | "workers" => {
            kind.uses(Use::Scaling) || kind.uses(Use::PerProcess) && given.contains(&"per-process")
        }
        "context" | "function" | "row" => kind.uses(Use::Row),
        "exclusive" => kind.uses(Use::Scope) && names_row(given),
        "x-zoom" => kind.uses(Use::ZoomAcross),
        "y-zoom" => kind.uses(Use::ZoomUp),
        "log" => kind.has_log(),
        _ => {
            let owns = |kind: &PlotKind| {
                kind.parser()
                    .get_arguments()
                    .any(|own| own.get_long() == Some(option))
            };
            owns(&kind) || !PlotKind::value_variants().iter().any(owns)
        }
    }
}
