//! A command's login to the host of its runs. ssh asks on the terminal.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::invocation::Invocation;
use super::saved_views::Parsed;
use super::session::{Session, tell};
use crate::bytes::Access;
use crate::error::Result;
use crate::progress::Progress;
use crate::remote::{Address, Connection, Host, Prompts, Ssh};
use crate::view::saved::SavedView;

/// They are about the machine that reads the runs.
const SERVER_OPTIONS: [&str; 2] = ["threads", "read"];

/// It is made when it is first needed, and only once.
#[derive(Default)]
pub struct Login(OnceCell<Arc<Connection>>);

impl Login {
    pub fn connect(&self, host: &Host, typed: &Invocation) -> Result<Arc<Connection>> {
        if let Some(connection) = self.0.get() {
            return Ok(connection.clone());
        }
        let command = ssh_for(typed).command(host)?;
        let connection =
            Connection::start(host.clone(), command, Prompts::OnTerminal, Arc::new(|| {}))?;
        let speaker = host.to_string();
        connection.await_login(&Progress::default(), |line| tell(&speaker, line))?;
        Ok(self.0.get_or_init(|| Arc::new(connection)).clone())
    }

    /// A session on the machine that has the runs, and the command line with the paths that they have there.
    pub fn start_session(&self, parsed: Parsed, access: Access) -> Result<(Parsed, Session)> {
        let Some(host) = &parsed.host else {
            return Ok((parsed, Session::new(access)));
        };
        let connection = self.connect(host, &parsed.typed)?;
        let paths = parsed
            .in_force
            .paths
            .iter()
            .map(|path| connection.expand_home(path))
            .collect();
        Ok((parsed.with_paths(paths)?, Session::over(connection)))
    }

    pub fn connection(&self) -> Option<Arc<Connection>> {
        self.0.get().cloned()
    }

    pub fn read_view(&self, path: &Path, typed: &Invocation) -> Result<SavedView> {
        let address = Address::parse(path)?;
        match &address.host {
            Some(host) => SavedView::fetch(
                &*self.connect(host, typed)?,
                &address.path,
                &Progress::default(),
            ),
            None => SavedView::read(path),
        }
    }
}

/// The parser has checked the values, so they are a number and a word.
pub fn ssh_for(typed: &Invocation) -> Ssh {
    let mut ssh = Ssh::from_environment();
    for name in SERVER_OPTIONS {
        for value in typed.options.get(name).into_iter().flatten() {
            ssh.server_options
                .push(format!("--{name}={}", value.display()));
        }
    }
    ssh
}
