//! Where the rank plot and the source stand. What has nothing to show gives its room to the tree.

use eframe::egui::{Rect, Ui};

use super::frame::split::{Axis, Split};
use super::session::Session;
use super::source::Room;
use super::theme::BAR;

/// A rank plot without source below it takes this share of the width, but not less than its strip of options needs.
const PLOT_SHARE: f32 = 0.28;
const NARROWEST_PLOT: f32 = 340.0;

#[derive(Clone, Copy, PartialEq)]
pub enum DetailsPlace {
    Nowhere,
    /// Only the source's line, below the tree.
    Line,
    /// Right of the tree, and only as wide as the plot needs.
    NarrowColumn,
    Column,
    Below,
}

impl DetailsPlace {
    /// `sources` are those of the one source pane, or side by side of both.
    pub fn choose(
        session: &Session,
        mut sources: impl Iterator<Item = Room> + Clone,
        is_paired: bool,
    ) -> Self {
        let has_source = session.shows_source();
        if !session.tab().has_details() || !has_source && !session.shows_ranks() {
            Self::Nowhere
        } else if !session.shows_ranks() && sources.clone().all(Room::is_line) {
            Self::Line
        } else if is_paired || session.settings.layout.details_below {
            Self::Below
        } else if has_source && sources.any(|room| room == Room::Pane) {
            Self::Column
        } else {
            Self::NarrowColumn
        }
    }

    /// The first part is the main pane's.
    pub fn split(self, whole: Rect, session: &Session) -> Option<Split> {
        let layout = &session.settings.layout;
        Some(match self {
            Self::Nowhere => return None,
            Self::Line => Split::above_strip(whole, BAR),
            Self::Below => Split::new(whole, Axis::Down, layout.tree_height),
            Self::Column => Split::new(whole, Axis::Across, layout.tree_width),
            Self::NarrowColumn => {
                let plot = PLOT_SHARE.max(NARROWEST_PLOT / whole.width());
                let usual = layout.tree_width.max(1.0 - plot);
                let share = layout.tree_width_without_source.unwrap_or(usual);
                Split::new(whole, Axis::Across, share)
            }
        })
    }

    /// Draws the dividing line, and remembers where the user drags it.
    pub fn follow_handle(self, ui: &Ui, session: &Session, split: &Split) {
        if self == Self::Line {
            split.paint_line(ui);
        } else if let Some(share) = split.handle(ui, ui.scope_id().with("tree")) {
            session.change_settings(move |settings| match self {
                Self::Below => settings.layout.tree_height = share,
                Self::NarrowColumn => settings.layout.tree_width_without_source = Some(share),
                _ => settings.layout.tree_width = share,
            });
        }
    }
}
