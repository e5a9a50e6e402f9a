//! Draws a trace's preview as far as it has come.

use crate::engine::{Engine, Keep, Query};
use crate::error::Result;
use crate::figure::Scene;
use crate::figure::timeline::Preview;
use crate::progress::Progress;
use crate::protocol::preview::PreviewOf;

impl Query for PreviewOf {
    type Answer = Option<Scene>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, engine: &Engine, _: &Progress) -> Result<Option<Scene>> {
        let trace = engine.previews.find(self.source.as_ref());
        Ok(trace.map(|trace| Scene::of(&Preview::of(trace), &self.look)))
    }
}
