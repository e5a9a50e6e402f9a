//! Actions that need an answer before they can be finished. A new one replaces the one under way.

use crate::analysis::filter::{Filter, Hide};
use crate::analysis::table::RowKey;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::listing::{CopyRows, Direction, Found, RowAt, RowsBetween, Search};
use crate::protocol::rows::{Counterpart, HotPath, LabelOf};

#[derive(Clone, Debug, PartialEq)]
pub enum PendingAction {
    HotPath {
        request: HotPath,
        was_asked_for: bool,
    },
    /// Finds the current tree's row for what was selected in another.
    CatchUp(Counterpart),
    PickAt {
        request: RowAt,
        was_asked_for: bool,
    },
    /// `selected` is `None` where the range's last row is to be.
    Mark {
        request: RowsBetween,
        selected: Option<RowKey>,
    },
    Find(Search),
    CopyRows(CopyRows),
    CopyName(LabelOf),
    Hide(LabelOf, Hide),
    Region(LabelOf),
}

/// What `Viewer::finish` needs to complete a pending action.
#[derive(Clone, Debug)]
pub enum Outcome {
    HotPath {
        end: RowKey,
        was_asked_for: bool,
    },
    CaughtUp(RowKey),
    Picked {
        row: RowKey,
        was_asked_for: bool,
    },
    Marked {
        rows: Vec<RowKey>,
        selected: Option<RowKey>,
    },
    Found(Option<Found>, Direction),
    Copied(String),
    Filter(Filter),
    /// A function's name.
    Region(String),
}

impl PendingAction {
    pub fn complete(&self, backend: &dyn Backend, progress: &Progress) -> Result<Outcome> {
        Ok(match self.clone() {
            Self::HotPath {
                request,
                was_asked_for,
            } => Outcome::HotPath {
                end: *backend.ask(request, progress)?,
                was_asked_for,
            },
            Self::CatchUp(request) => Outcome::CaughtUp(*backend.ask(request, progress)?),
            Self::PickAt {
                request,
                was_asked_for,
            } => Outcome::Picked {
                row: *backend.ask(request, progress)?,
                was_asked_for,
            },
            Self::Mark { request, selected } => Outcome::Marked {
                rows: backend.ask(request, progress)?.to_vec(),
                selected,
            },
            Self::Find(request) => {
                let direction = request.direction;
                Outcome::Found(*backend.ask(request, progress)?, direction)
            }
            Self::CopyRows(request) => Outcome::Copied(backend.ask(request, progress)?.to_string()),
            Self::CopyName(request) => {
                Outcome::Copied(backend.ask(request, progress)?.full_name.clone())
            }
            Self::Region(request) => {
                let label = backend.ask(request, progress)?;
                if !label.kind.is_frame() {
                    return Err(Error::new("a region of interest is a function")
                        .advise("Select the function that this row is in."));
                }
                Outcome::Region(label.stored_name.clone())
            }
            Self::Hide(request, hide) => {
                let pattern = backend.ask(request, progress)?.stored_name.clone();
                Outcome::Filter(Filter {
                    pattern,
                    hide,
                    literal: true,
                })
            }
        })
    }
}
