//! The tabs of the main pane.

use crate::analysis::view::{FlatLevel, ViewKind};
use crate::protocol::summary::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tab {
    Overview,
    TopDown,
    BottomUp,
    Flat,
    Flame,
    Timeline,
    Waits,
    Communication,
}

impl Tab {
    pub const ALL: [Self; 8] = [
        Self::Overview,
        Self::TopDown,
        Self::BottomUp,
        Self::Flat,
        Self::Flame,
        Self::Timeline,
        Self::Waits,
        Self::Communication,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::TopDown => "Top-down",
            Self::BottomUp => "Bottom-up",
            Self::Flat => "Flat",
            Self::Flame => "Flame",
            Self::Timeline => "Timeline",
            Self::Waits => "Waits",
            Self::Communication => "Communication",
        }
    }

    pub fn of(view: ViewKind) -> Self {
        match view {
            ViewKind::TopDown => Self::TopDown,
            ViewKind::BottomUp => Self::BottomUp,
            ViewKind::Flat(_) => Self::Flat,
        }
    }

    pub(super) fn view(self, level: FlatLevel) -> Option<ViewKind> {
        [ViewKind::TopDown, ViewKind::BottomUp, ViewKind::Flat(level)].into_iter().find(|&view| Self::of(view) == self)
    }

    pub fn is_tree(self) -> bool {
        self.view(FlatLevel::default()).is_some()
    }

    pub fn is_offered(self, summary: &Summary) -> bool {
        let mut traces = summary.runs.iter().filter_map(|run| run.trace);
        match self {
            Self::Timeline => traces.next().is_some(),
            Self::Waits | Self::Communication => traces.any(|trace| trace.has_communication),
            _ => !summary.runs.is_empty(),
        }
    }
}
