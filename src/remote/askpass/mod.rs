//! Brings ssh's questions to the window.
//!
//! ssh runs `SSH_ASKPASS` with its question as the argument, and reads the answer from that program's output. Here it
//! is this program under another name, in a private folder. This `helper` passes the question through a socket in the
//! same folder to the window's `listener`, and prints the answer. No secret touches a file, an argument or the
//! environment.

#[cfg(unix)]
mod helper;
#[cfg(unix)]
mod listener;
mod prompt;
#[cfg(not(unix))]
mod unsupported;

#[cfg(unix)]
pub use helper::run_if_called_by_ssh;
#[cfg(unix)]
pub use listener::Askpass;
pub use prompt::{Prompt, PromptKind};
#[cfg(not(unix))]
pub use unsupported::{Askpass, run_if_called_by_ssh};
