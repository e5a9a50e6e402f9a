//! What the steps of a restoration share.

use std::fmt::Display;
use std::sync::Arc;

use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::{Backend, Question};
use crate::view::description::ViewDescription;
use crate::view::viewer::Viewer;

pub struct Restorer<'a> {
    pub description: &'a ViewDescription,
    pub backend: &'a dyn Backend,
    pub progress: &'a Progress,
    /// The view so far.
    pub viewer: Viewer,
    pub problems: Vec<String>,
}

impl Restorer<'_> {
    pub fn ask<Q: Question>(&self, question: Q) -> Result<Arc<Q::Answer>> {
        self.backend.ask(question, self.progress)
    }

    /// The answer, or `None` after a report of why `what` is left out. Only cancellation is an error.
    pub fn try_for<Q: Question>(
        &mut self,
        what: &str,
        question: Q,
    ) -> Result<Option<Arc<Q::Answer>>> {
        match self.ask(question) {
            Ok(answer) => Ok(Some(answer)),
            Err(error) if error.is_cancelled() => Err(error),
            Err(error) => {
                self.report(what, error.cause());
                Ok(None)
            }
        }
    }

    pub fn report(&mut self, what: &str, cause: impl Display) {
        let problem = format!("{what}: {cause}.");
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }
}
