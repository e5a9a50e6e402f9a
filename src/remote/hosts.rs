//! The machines that a window reads from: this one, and each host that it is logged in to.
//!
//! A login may cost a one-time password, so it is kept until the window closes, and everything on that host uses it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::address::Host;
use super::connection::{Connection, Prompts};
use super::link::{LinkState, Wake};
use super::ssh::Ssh;
use crate::error::Result;
use crate::protocol::Backend;

/// Its clones share their connections.
#[derive(Clone)]
pub struct Hosts {
    local: Arc<dyn Backend>,
    ssh: Arc<Ssh>,
    connections: Arc<Mutex<Vec<Arc<Connection>>>>,
    wake: Wake,
}

impl Hosts {
    pub fn new(local: Arc<dyn Backend>, ssh: Ssh, wake: Wake) -> Self {
        Self {
            local,
            ssh: Arc::new(ssh),
            connections: Arc::default(),
            wake,
        }
    }

    pub fn local(&self) -> Arc<dyn Backend> {
        self.local.clone()
    }

    /// The latest connection to the host, in whatever state.
    pub fn connection(&self, host: &Host) -> Option<Arc<Connection>> {
        let connections = self.connections.lock();
        connections
            .iter()
            .find(|connection| connection.host() == host)
            .cloned()
    }

    /// The connection, if it answers. This never starts a login.
    pub fn logged_in(&self, host: &Host) -> Option<Arc<Connection>> {
        self.connection(host)
            .filter(|connection| connection.state() == LinkState::Up)
    }

    pub fn all_logged_in(&self) -> Vec<Arc<Connection>> {
        let mut connections = self.connections.lock().clone();
        connections.retain(|connection| connection.state() == LinkState::Up);
        connections
    }

    /// Starts a login, unless one is up or under way. It does not wait for it.
    pub fn log_in(&self, host: &Host) -> Result<Arc<Connection>> {
        let mut connections = self.connections.lock();
        if let Some(position) = connections.iter().position(|known| known.host() == host) {
            if !matches!(connections[position].state(), LinkState::Down(_)) {
                return Ok(connections[position].clone());
            }
            connections.remove(position);
        }
        let command = self.ssh.command(host)?;
        let connection =
            Connection::start(host.clone(), command, Prompts::Forwarded, self.wake.clone())?;
        let connection = Arc::new(connection);
        connections.push(connection.clone());
        Ok(connection)
    }

    /// For a login that was made before the window opened.
    pub fn adopt(&self, connection: Arc<Connection>) {
        self.connections.lock().push(connection);
    }

    /// The oldest login that is under way.
    pub fn logging_in(&self) -> Option<Arc<Connection>> {
        let connections = self.connections.lock();
        connections
            .iter()
            .find(|connection| connection.state() == LinkState::LoggingIn)
            .cloned()
    }

    /// Threads that still wait for an answer would keep a connection, and with it ssh, from ending.
    pub fn log_out_everywhere(&self) {
        for connection in std::mem::take(&mut *self.connections.lock()) {
            connection.hang_up();
        }
    }
}
