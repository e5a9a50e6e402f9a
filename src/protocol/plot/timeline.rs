//! The timeline as a plot. The study's time range and ranks frame it, and the plotted row is highlighted.

use std::str::FromStr;

use clap::Args;
use serde::{Deserialize, Serialize};

use super::kind::{Kind, Use};
use crate::analysis::timeline::arrangement::Arrangement;
use crate::analysis::timeline::overlay::Layer;
use crate::protocol::study::TimeRange;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Args)]
#[command(next_help_heading = "Timeline")]
pub struct TimelinePlot {
    /// Colour by the function at this depth of the call stack; 0 is the outermost
    #[arg(long, value_name = "N")]
    pub depth: Option<usize>,

    /// Show this rank's call stack beneath the rows, by its label in the timeline: 3, 3.1 or 3.gpu0
    #[arg(long, value_name = "RANK")]
    pub unfold: Option<String>,

    /// Add a track for this counter; repeatable
    #[arg(long = "counter", value_name = "NAME")]
    #[serde(rename = "counter")]
    pub counters: Vec<String>,

    /// Draw the critical path: the chain of work that sets the run time
    #[arg(long)]
    #[serde(rename = "critical-path")]
    pub critical_path: bool,

    /// Leave these out
    #[arg(long, value_name = "MARKS", value_delimiter = ',')]
    pub without: Vec<Layer>,

    /// Zoom to these seconds of the first trace; other traces follow on the same scale
    #[arg(long, value_name = "FROM..TO")]
    pub span: Option<Span>,

    #[command(flatten)]
    pub arrangement: Arrangement,
}

/// A time range that serde writes as the command line takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Span(pub TimeRange);

impl FromStr for Span {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

impl From<Span> for String {
    fn from(Span(range): Span) -> Self {
        format!("{}..{}", range.from, range.to)
    }
}

impl TryFrom<String> for Span {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Kind for TimelinePlot {
    const USES: &'static [Use] = &[Use::Row, Use::Filters, Use::Metric];
}
