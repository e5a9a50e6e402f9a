//! Plots: what one shows, and the requests that draw it for a pane or a file.
//!
//! A `Plot` is the numbers that are plotted and the options of one kind. Each kind is a type that implements `Kind`,
//! and `kinds.rs` lists them. The engine lays a plot out, so a reply is no larger for a million ranks than for a few.

pub mod changes;
mod flame;
mod gpu;
mod kind;
mod kinds;
mod machine;
mod many_runs;
mod matrix;
mod rank_picture;
mod ranks;
mod requests;
mod series;
mod timeline;

pub use changes::ChangesPlot;
pub use flame::{Closeup, FlameOf, FlamePlot};
pub use gpu::GpuPlot;
pub use kind::{Plotted, Use};
pub(crate) use kinds::with_plot_kinds;
pub use kinds::{Plot, PlotKind, PlotOptions};
pub use machine::{MachinePageOf, MachinePlot};
pub use many_runs::{HistoryPlot, RunsPlot};
pub use matrix::{MatrixPlot, SizesPlot};
pub use rank_picture::*;
pub use ranks::{
    AxisOption, BandPlot, HistogramPlot, KindsPlot, MapPlot, RankOptions, RanksPlot, SortedPlot,
};
pub use requests::*;
pub use series::{IterationsPlot, ScalingPlot};
pub use timeline::{Span, TimelinePlot};
