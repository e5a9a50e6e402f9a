//! The command that starts the server on a host.

use std::process::Command;

use super::address::Host;
use crate::error::{Error, Result};

const CLIENT_VARIABLE: &str = "RANKSCOPE_SSH";
pub const REMOTE_VARIABLE: &str = "RANKSCOPE_REMOTE";

/// What a user's `~/.ssh/config` may ask for an interactive login, and what would break this one or open a port: a
/// terminal, a display, a command, forwarded ports.
const SESSION_OPTIONS: [&str; 4] = [
    "-T",
    "-x",
    "-oRemoteCommand=none",
    "-oClearAllForwardings=yes",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ssh {
    /// The client and its options, split as a shell would.
    pub client: String,
    /// What the remote shell runs to start rankscope.
    pub remote: String,
    /// For `serve`. They are ours, and need no quotes.
    pub server_options: Vec<String>,
}

impl Default for Ssh {
    fn default() -> Self {
        Self {
            client: "ssh".into(),
            remote: "rankscope".into(),
            server_options: Vec::new(),
        }
    }
}

impl Ssh {
    pub fn from_environment() -> Self {
        let given = |name| {
            std::env::var(name)
                .ok()
                .filter(|text| !text.trim().is_empty())
        };
        let default = Self::default();
        Self {
            client: given(CLIENT_VARIABLE).unwrap_or(default.client),
            remote: given(REMOTE_VARIABLE).unwrap_or(default.remote),
            server_options: Vec::new(),
        }
    }

    /// No path is part of it: paths travel in requests.
    pub fn command(&self, host: &Host) -> Result<Command> {
        let words = shlex::split(&self.client).unwrap_or_default();
        let Some((program, options)) = words.split_first() else {
            return Err(Error::new(format!(
                "{CLIENT_VARIABLE} is no command: {:?}",
                self.client
            ))
            .advise("Check its quotes."));
        };
        let mut remote_words = vec![self.remote.trim(), "serve"];
        remote_words.extend(self.server_options.iter().map(String::as_str));
        let mut command = Command::new(program);
        command
            .args(options)
            .args(SESSION_OPTIONS)
            .arg("--")
            .arg(host.destination())
            .arg(remote_words.join(" "));
        Ok(command)
    }
}

pub fn cannot_start(command: &Command, cause: &std::io::Error) -> Error {
    let program = command.get_program().display();
    Error::new(format!("cannot run {program}: {cause}")).advise(format!(
        "Install OpenSSH's client, or set {CLIENT_VARIABLE} to the one to use."
    ))
}
