//! The one list of the kinds of plot.

use std::sync::Arc;

use super::Plot;
use crate::engine::Engine;
use crate::error::Result;
use crate::figure::{Figure, Look};
use crate::progress::Progress;

/// Each line gives a kind's name, the module whose `figure` makes it, and its line in `rankscope plot --help`.
macro_rules! plot_kinds {
    ($($(#[$mark:meta])* $kind:ident in $module:ident: $help:literal,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
        pub enum PlotKind {
            $($(#[$mark])* #[value(help = $help)] $kind,)*
        }

        impl Plot {
            /// `look` tells how many pixels there are to fill.
            pub fn figure(&self, look: &Look, engine: &Engine, progress: &Progress) -> Result<Arc<dyn Figure>> {
                self.check_only_run()?;
                match self.kind {
                    $(PlotKind::$kind => super::$module::figure(self, look, engine, progress),)*
                }
            }
        }
    };
}

plot_kinds! {
    #[default] Ranks in ranks: "One row's value on every rank",
    Sorted in ranks: "The same values, smallest first",
    Histogram in ranks: "How many ranks have which value",
    Map in map: "A heat map of processes and threads, or of rows and ranks",
    Flame in flame: "A flame graph; of two runs, coloured by the change",
    Timeline in timeline: "What each rank of a trace did when, with its messages and waits",
    Changes in changes: "The functions whose cost changed most between two runs",
    Scaling in scaling: "One row's cost against the number of workers, with --strong or --weak",
    Matrix in matrix: "Who sends how much to whom, in a trace",
    Band in band: "The minimum, mean and maximum over ranks of a row and those below it",
    Iterations in iterations: "One row's value in each recorded iteration",
}

impl PlotKind {
    /// Whether it has an axis of values or a colour scale, which can be logarithmic.
    pub fn has_log(self) -> bool {
        !matches!(self, Self::Timeline | Self::Flame | Self::Changes)
    }

    /// Whether a logarithmic scale moves its marks, and does not just colour them.
    pub fn has_log_axis(self) -> bool {
        self.has_log() && !matches!(self, Self::Map | Self::Matrix)
    }

    /// Across and up. A timeline has its time range instead.
    pub fn zooms(self) -> [bool; 2] {
        let zooms = !matches!(self, Self::Timeline | Self::Changes);
        [
            zooms,
            zooms && !matches!(self, Self::Flame | Self::Histogram),
        ]
    }
}
