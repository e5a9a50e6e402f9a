//! The tabs of the main pane.

use crate::analysis::view::{FlatLevel, ViewKind};
use crate::protocol::summary::Summary;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, clap::ValueEnum)]
pub enum Tab {
    Overview,
    #[default]
    TopDown,
    BottomUp,
    Flat,
    Flame,
    Timeline,
    Waits,
    Communication,
    Gpu,
    Causes,
    Runs,
}

impl Tab {
    pub const ALL: [Self; 11] = [
        Self::Overview,
        Self::TopDown,
        Self::BottomUp,
        Self::Flat,
        Self::Flame,
        Self::Timeline,
        Self::Waits,
        Self::Communication,
        Self::Gpu,
        Self::Causes,
        Self::Runs,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Runs => "Runs",
            Self::Overview => "Overview",
            Self::TopDown => "Top-down",
            Self::BottomUp => "Bottom-up",
            Self::Flat => "Flat",
            Self::Flame => "Flame",
            Self::Timeline => "Timeline",
            Self::Waits => "Waits",
            Self::Communication => "Communication",
            Self::Gpu => "GPU",
            Self::Causes => "Causes",
        }
    }

    pub fn of(view: ViewKind) -> Self {
        match view {
            ViewKind::TopDown => Self::TopDown,
            ViewKind::BottomUp => Self::BottomUp,
            ViewKind::Flat(_) => Self::Flat,
        }
    }

    /// `None` for a tab that is no tree.
    pub fn view(self, level: FlatLevel) -> Option<ViewKind> {
        match self {
            Self::TopDown => Some(ViewKind::TopDown),
            Self::BottomUp => Some(ViewKind::BottomUp),
            Self::Flat => Some(ViewKind::Flat(level)),
            _ => None,
        }
    }

    pub fn has_timeline(self) -> bool {
        matches!(self, Self::Timeline | Self::Waits | Self::Causes)
    }

    /// Whether the rank plot and the source stand beside it.
    pub fn has_details(self) -> bool {
        self.is_tree() || self == Self::Flame
    }

    pub fn is_tree(self) -> bool {
        matches!(self, Self::TopDown | Self::BottomUp | Self::Flat)
    }

    /// As far as the open runs decide it. `OpenView::offers` knows the rest.
    pub fn is_offered(self, summary: &Summary) -> bool {
        let mut traces = summary.runs.iter().filter_map(|run| run.trace);
        match self {
            Self::Timeline => traces.next().is_some(),
            Self::Waits | Self::Communication | Self::Causes => {
                traces.any(|trace| trace.has_communication)
            }
            Self::Gpu => summary.runs.iter().any(|run| run.has_gpu),
            _ => !summary.runs.is_empty(),
        }
    }
}
