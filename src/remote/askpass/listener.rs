//! The window's end: it takes the helpers' questions.

use std::fs::Permissions;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Command;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tempfile::TempDir;

use super::helper::{HELPER_NAME, SOCKET_NAME};
use super::prompt::Prompt;
use crate::error::{Error, Result};
use crate::remote::link::Wake;
use crate::threads;

const LONGEST_QUESTION: u64 = 64 << 10;

type OpenPrompts = Mutex<Vec<Arc<Prompt>>>;

/// Dropping it removes the folder.
pub struct Askpass {
    folder: TempDir,
    open: Option<Arc<OpenPrompts>>,
}

impl Askpass {
    /// Makes the command ask here, even if it has a terminal. That needs OpenSSH 8.4.
    pub fn start(command: &mut Command, wake: Wake) -> Result<Option<Self>> {
        let (folder, listener) = listen().map_err(|cause| {
            Error::new(format!(
                "cannot make a private folder for ssh's questions: {cause}"
            ))
            .advise("Set TMPDIR to a short path that can be written.")
        })?;
        command
            .env("SSH_ASKPASS", folder.path().join(HELPER_NAME))
            .env("SSH_ASKPASS_REQUIRE", "force");
        let open = Arc::<OpenPrompts>::default();
        let weak = Arc::downgrade(&open);
        threads::spawn("askpass", move || accept(&listener, &weak, &wake))?;
        Ok(Some(Self {
            folder,
            open: Some(open),
        }))
    }

    /// The latest that waits for an answer.
    pub fn prompt(&self) -> Option<Arc<Prompt>> {
        let open = self.open.as_ref()?.lock();
        open.iter().rfind(|prompt| !prompt.is_answered()).cloned()
    }
}

impl Drop for Askpass {
    fn drop(&mut self) {
        // The thread waits for a helper. It wakes up, finds the prompts gone, and ends.
        self.open = None;
        let _ = UnixStream::connect(self.folder.path().join(SOCKET_NAME));
    }
}

fn listen() -> io::Result<(TempDir, UnixListener)> {
    let folder = tempfile::Builder::new()
        .prefix("rankscope-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()?;
    symlink(std::env::current_exe()?, folder.path().join(HELPER_NAME))?;
    let listener = UnixListener::bind(folder.path().join(SOCKET_NAME))?;
    Ok((folder, listener))
}

fn accept(listener: &UnixListener, open: &Weak<OpenPrompts>, wake: &Wake) {
    for helper in listener.incoming().map_while(io::Result::ok) {
        if open.strong_count() == 0 {
            return;
        }
        let open = open.clone();
        let wake = wake.clone();
        // A helper that is not heard ends the login, and ssh says so.
        let _ = threads::spawn("askpass", move || drop(hear(&helper, &open, &wake)));
    }
}

/// Keeps the helper's question open for as long as the helper runs.
fn hear(helper: &UnixStream, open: &Weak<OpenPrompts>, wake: &Wake) -> io::Result<()> {
    let mut input = BufReader::new(helper.take(LONGEST_QUESTION));
    let mut line = String::new();
    input.read_line(&mut line)?;
    let (text, kind) = serde_json::from_str(&line)?;
    let prompt = Arc::new(Prompt::new(text, kind, helper.try_clone()?));
    if let Some(open) = open.upgrade() {
        open.lock().push(prompt.clone());
    }
    wake();
    let outcome = io::copy(&mut input, &mut io::sink());
    if let Some(open) = open.upgrade() {
        open.lock().retain(|other| !Arc::ptr_eq(other, &prompt));
    }
    wake();
    outcome.map(drop)
}
