//! One question of ssh's.

use std::io::Write;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PromptKind {
    /// A password, a passphrase or a one-time code.
    Secret,
    /// Yes or no, such as whether to trust a new host's key.
    Confirmation,
    /// It needs no answer, and ssh withdraws it: "touch your security key".
    Notice,
}

impl PromptKind {
    /// `hint` is ssh's `SSH_ASKPASS_PROMPT`, which it does not set for the question about a host's key.
    pub fn of(text: &str, hint: &str) -> Self {
        match hint {
            "none" => Self::Notice,
            "confirm" => Self::Confirmation,
            _ if text.contains("(yes/no") => Self::Confirmation,
            _ => Self::Secret,
        }
    }
}

pub struct Prompt {
    /// With all its lines.
    pub text: String,
    pub kind: PromptKind,
    /// `None` once it is answered.
    helper: Mutex<Option<Box<dyn Write + Send>>>,
}

impl Prompt {
    pub fn new(text: String, kind: PromptKind, helper: impl Write + Send + 'static) -> Self {
        Self {
            text,
            kind,
            helper: Mutex::new(Some(Box::new(helper))),
        }
    }

    pub fn is_answered(&self) -> bool {
        self.helper.lock().is_none()
    }

    pub fn answer(&self, answer: &str) {
        if let Some(mut helper) = self.helper.lock().take() {
            // It fails if ssh has given up meanwhile, and then ssh says why.
            let _ = helper
                .write_all(answer.as_bytes())
                .and_then(|()| helper.write_all(b"\n"));
        }
    }
}
