//! The one error type: which file, what is wrong with it, and what to do.

pub(crate) mod aliases;

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why an experiment could not be read or a question not be answered.
///
/// It displays as `file: cause. Advice.`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<ErrorData>);

/// An error as it travels between hosts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ErrorData {
    path: Option<PathBuf>,
    cause: String,
    advice: Option<String>,
    kind: Kind,
}

/// The errors that a caller handles in a way of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Kind {
    Cancelled,
    ChangedOnDisk,
    LostLink,
    Other,
}

// Errors are made in hundreds of places. Out of line, they leave those places small and quick to compile.
impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        let mut cause = cause.into();
        aliases::show_in(&mut cause);
        Self(Box::new(ErrorData {
            path: None,
            cause,
            advice: None,
            kind: Kind::Other,
        }))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn in_file(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(cause.to_string()).about(path)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn cancelled() -> Self {
        let mut error = Self::new("cancelled");
        error.0.kind = Kind::Cancelled;
        error
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn changed_on_disk(path: &Path) -> Self {
        let mut error = Self::in_file(path, "the file changed on disk while the run was open");
        error.0.kind = Kind::ChangedOnDisk;
        error.advise("Read the run again.")
    }

    /// Names the file, unless a deeper layer already named a more exact one.
    #[cold]
    #[inline(never)]
    pub(crate) fn about(mut self, path: &Path) -> Self {
        self.0.path.get_or_insert_with(|| aliases::shown(path));
        self
    }

    /// Says what to do, as a sentence, unless a deeper layer already did.
    #[cold]
    #[inline(never)]
    pub(crate) fn advise(mut self, advice: impl Into<String>) -> Self {
        aliases::show_in(self.0.advice.get_or_insert_with(|| advice.into()));
        self
    }

    /// Marks it as the reason why a host no longer answers.
    pub(crate) fn of_lost_link(mut self) -> Self {
        if !self.is_cancelled() {
            self.0.kind = Kind::LostLink;
        }
        self
    }

    pub(crate) fn with_path(mut self, change: impl FnOnce(&Path) -> PathBuf) -> Self {
        self.0.path = self.0.path.as_deref().map(change);
        self
    }

    pub(crate) fn from_data(data: ErrorData) -> Self {
        Self(Box::new(data))
    }

    pub(crate) fn into_data(self) -> ErrorData {
        *self.0
    }

    pub(crate) fn is_lost_link(&self) -> bool {
        self.0.kind == Kind::LostLink
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.kind == Kind::Cancelled
    }

    /// Whether the file at [`path`](Self::path) was overwritten, replaced, cut or removed after the run was opened.
    /// Earlier answers were right for the old run. For any more, open it again.
    pub fn is_changed_on_disk(&self) -> bool {
        self.0.kind == Kind::ChangedOnDisk
    }

    /// The file or folder at fault, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.0.path.as_deref()
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// What the user can do about it.
    pub fn advice(&self) -> Option<&str> {
        self.0.advice.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = self.path() {
            write!(out, "{}: ", path.display())?;
        }
        out.write_str(self.cause())?;
        match self.advice() {
            Some(advice) => write!(out, ". {advice}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Turns a bug in one piece of work into that work's error, so that the window or the server lives on.
pub(crate) fn catching_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(format!(
            "internal error: {}",
            message.unwrap_or("no message")
        ))
        .advise("This is a bug in rankscope; please report it."))
    })
}
