//! What the export dialogs need to know of the file that they are to write.

use std::path::PathBuf;
use std::sync::Arc;

use crate::app::session::Session;
use crate::engine::jobs::Task;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::Backend;

/// Whether an export to this path would replace a file. It is false until that is known.
pub fn would_replace(session: &Session, path: Option<PathBuf>) -> bool {
    let answer = path.and_then(|path| session.jobs.ask((), IsFile(path)).latest());
    answer.is_some_and(|is_file| *is_file)
}

/// A network file system can take long to say.
#[derive(Clone, PartialEq)]
struct IsFile(PathBuf);

impl Task for IsFile {
    type Output = bool;

    fn run(&self, _: &dyn Backend, _: &Progress) -> Result<Arc<bool>> {
        Ok(Arc::new(self.0.is_file()))
    }
}
