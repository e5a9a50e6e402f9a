//! The first picture of a large trace, which stands in while it is opened and while its timeline is read.

use std::sync::Arc;

use eframe::egui::{Rect, Ui};

use super::figure_view::{Painting, screen_look};
use super::session::{Event, Session};
use super::theme::{BAR, PADDING};
use super::widgets::{Button, at_right, describe_progress, progress_bar, subdued, tool_bar};
use crate::engine::jobs::{Asked, Task};
use crate::error::Result;
use crate::figure::Scene;
use crate::progress::Progress;
use crate::protocol::preview::PreviewOf;
use crate::protocol::{Backend, Source};
use crate::remote::Hosts;

/// In seconds. A picture that is replaced sooner is a mere flicker.
const DELAY: f64 = 0.25;
const REFRESH: f64 = 0.25;

#[derive(Default)]
pub struct PreviewView {
    /// The last frame that showed it, and since when all frames have.
    waiting: Option<(u64, f64)>,
    /// When the present request was made.
    asked_at: f64,
    picture: Option<(Arc<Option<Scene>>, Painting)>,
}

impl PreviewView {
    /// Call it in each frame of the wait. Without a source it shows the run that is being opened. It draws nothing and
    /// gives false while there is no picture.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        session: &Session,
        source: Option<&Source>,
        progress: &Progress,
    ) -> bool {
        let now = ui.input(|input| input.time);
        let frame = ui.ctx().cumulative_frame_nr();
        let since = match self.waiting {
            Some((last_frame, since)) if frame <= last_frame + 1 => since,
            _ => {
                self.picture = None;
                self.asked_at = now;
                now
            }
        };
        self.waiting = Some((frame, since));
        if now - since < DELAY {
            return false;
        }
        let whole = ui.available_rect_before_wrap();
        let rect = whole.with_min_y(whole.top() + BAR).shrink(PADDING);
        self.update(ui, session, source, rect, now);
        let Some((_, painting)) = &self.picture else {
            return false;
        };
        tool_bar(ui, |ui| {
            subdued(ui, &describe_progress(progress));
            at_right(ui, |ui| {
                if ui.add(Button::new("Cancel")).clicked() {
                    session.act(Event::Cancel);
                }
                progress_bar(ui, progress.fraction(), 160.0);
            });
        });
        painting.paint(ui, rect.min.round());
        true
    }

    fn update(
        &mut self,
        ui: &Ui,
        session: &Session,
        source: Option<&Source>,
        rect: Rect,
        now: f64,
    ) {
        let fetch = FetchPreview {
            request: PreviewOf {
                source: source.cloned(),
                look: screen_look(ui, rect.size()),
                turn: self.asked_at.to_bits(),
            },
            hosts: session.hosts.clone(),
        };
        let asked = session.jobs.ask("preview", fetch);
        // A slow link gets its next request only after it has answered.
        if !matches!(asked, Asked::Pending { .. }) && now - self.asked_at > REFRESH {
            self.asked_at = now;
        }
        if let Some(answer) = asked.latest()
            && let Some(scene) = &*answer
            && self
                .picture
                .as_ref()
                .is_none_or(|(shown, _)| !Arc::ptr_eq(shown, &answer))
        {
            let painting = Painting::new(ui, scene.clone());
            self.picture = Some((answer, painting));
        }
    }
}

#[derive(Clone)]
struct FetchPreview {
    request: PreviewOf,
    hosts: Hosts,
}

/// A window has only one `Hosts`.
impl PartialEq for FetchPreview {
    fn eq(&self, other: &Self) -> bool {
        self.request == other.request
    }
}

impl Task for FetchPreview {
    type Output = Option<Scene>;

    const IS_BACKGROUND: bool = true;

    fn run(&self, backend: &dyn Backend, progress: &Progress) -> Result<Arc<Option<Scene>>> {
        let mut answer = backend.ask(self.request.clone(), progress)?;
        // Which host a view is on is known only once it is open.
        for connection in self.hosts.all_logged_in() {
            if answer.is_none() && self.request.source.is_none() {
                let host: &dyn Backend = &*connection;
                answer = host.ask(self.request.clone(), progress)?;
            }
        }
        Ok(answer)
    }
}
