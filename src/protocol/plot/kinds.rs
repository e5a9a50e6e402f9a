//! The one list of the kinds of plot.

use clap::{ArgMatches, Args, FromArgMatches, ValueEnum};
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Plotted, Use};

/// Gives the list to another macro. Each line has a kind's name, its type, and its line in `rankscope plot --help`.
macro_rules! with_plot_kinds {
    ($apply:ident) => {
        $apply! {
            #[default] Ranks(ranks::RanksPlot): "One row's value on every rank",
            Sorted(ranks::SortedPlot): "The same values, smallest first",
            Histogram(ranks::HistogramPlot): "How many ranks have which value",
            Map(ranks::MapPlot): "A heat map of processes and threads, or of rows and ranks",
            Machine(machine::MachinePlot): "One row's value on every node, process and thread, as a tree",
            Kinds(ranks::KindsPlot): "One row's value on every rank, with the ranks that behave alike side by side",
            Flame(flame::FlamePlot): "A flame graph; of two runs, coloured by the change",
            Timeline(timeline::TimelinePlot): "What each rank of a trace did when, with its messages and waits; several traces one above the other",
            Changes(changes::ChangesPlot): "The functions whose cost changed most between two runs",
            Scaling(series::ScalingPlot): "One row's cost against the number of workers, with --strong or --weak",
            Matrix(matrix::MatrixPlot): "Who sends how much to whom, in a trace",
            Sizes(matrix::SizesPlot): "How many messages and bytes a trace has of each size",
            Gpu(gpu::GpuPlot): "How long each GPU of a trace computes, communicates, copies and idles",
            Band(ranks::BandPlot): "The minimum, mean and maximum over ranks of a row and those below it",
            Iterations(series::IterationsPlot): "One row's value in each recorded iteration",
            Runs(many_runs::RunsPlot): "One row's cost in a folder of runs, against the parameter of --over",
            History(many_runs::HistoryPlot): "One row's cost in a series of runs, and where it changed",
        }
    };
}
pub(crate) use with_plot_kinds;

macro_rules! define_kinds {
    ($($(#[$mark:meta])* $kind:ident($module:ident::$options:ident): $help:literal,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
        pub enum PlotKind {
            $($(#[$mark])* #[value(help = $help)] $kind,)*
        }

        /// A kind with its options.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum PlotOptions {
            $($kind(super::$module::$options),)*
        }

        impl PlotKind {
            pub fn uses(self, choice: Use) -> bool {
                match self {
                    $(Self::$kind => super::$module::$options::USES.contains(&choice),)*
                }
            }

            pub fn uses_region(self) -> bool {
                self.uses(Use::Metric) || self.uses(Use::Traffic)
            }

            /// A command that has just the kind's own options.
            pub fn parser(self) -> clap::Command {
                let command = clap::Command::new("plot");
                match self {
                    $(Self::$kind => super::$module::$options::augment_args(command),)*
                }
            }

            pub fn parse(self, matches: &ArgMatches) -> Result<PlotOptions, clap::Error> {
                match self {
                    $(Self::$kind => FromArgMatches::from_arg_matches(matches).map(PlotOptions::$kind),)*
                }
            }

            pub fn default_options(self) -> PlotOptions {
                match self {
                    $(Self::$kind => PlotOptions::$kind(Default::default()),)*
                }
            }
        }

        impl PlotOptions {
            pub fn kind(&self) -> PlotKind {
                match self {
                    $(Self::$kind(_) => PlotKind::$kind,)*
                }
            }
        }

        $(impl From<super::$module::$options> for PlotOptions {
            fn from(options: super::$module::$options) -> Self {
                Self::$kind(options)
            }
        })*
    };
}
with_plot_kinds!(define_kinds);

impl PlotKind {
    /// As it is typed.
    pub fn name(self) -> String {
        let value = self.to_possible_value();
        value
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    }

    /// Whether it has an axis of values or a colour scale, which can be logarithmic.
    pub fn has_log(self) -> bool {
        self.uses(Use::LogAxis) || self.uses(Use::LogColours)
    }

    /// Whether its axis of values can start at zero or span only the spread.
    pub fn has_value_axis(self) -> bool {
        matches!(self, Self::Ranks | Self::Sorted | Self::Kinds)
    }

    /// Across and up.
    pub fn zooms(self) -> [bool; 2] {
        [self.uses(Use::ZoomAcross), self.uses(Use::ZoomUp)]
    }
}

/// All that decides what a figure shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Plot {
    pub of: Plotted,
    pub options: PlotOptions,
}

impl Plot {
    pub fn new(of: Plotted, options: impl Into<PlotOptions>) -> Self {
        Self {
            of,
            options: options.into(),
        }
    }

    pub fn kind(&self) -> PlotKind {
        self.options.kind()
    }
}
