//! The `Backend` that asks a server. One connection is one login; it never comes up again once it is down.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::Mutex;

use super::address::Host;
use super::askpass::{Askpass, Prompt};
use super::frame;
use super::link::{Answer, Link, LinkState, Waiter, Wake};
use super::message::{RequestId, ToServer};
use super::process::Process;
use super::reply_cache::{ReplyCache, RequestKey};
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::{Backend, Reply, Request, Source};

/// How often a waiting request looks whether it is still wanted.
const CANCEL_INTERVAL: Duration = Duration::from_millis(20);

/// Where ssh asks for passwords.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompts {
    OnTerminal,
    /// The owner shows `Connection::prompt`.
    Forwarded,
}

/// Dropping it logs out.
pub struct Connection {
    link: Arc<Link>,
    outbox: mpsc::Sender<Vec<u8>>,
    /// Until the login has ended.
    askpass: Mutex<Option<Askpass>>,
    next_id: AtomicU64,
    replies: ReplyCache,
}

impl Connection {
    /// Starts the command and returns at once. Requests wait for the login.
    pub fn start(host: Host, mut command: Command, prompts: Prompts, wake: Wake) -> Result<Self> {
        let askpass = match prompts {
            Prompts::OnTerminal => None,
            Prompts::Forwarded => Askpass::start(&mut command, wake.clone())?,
        };
        let (process, pipes) = Process::start(command, askpass.is_some())?;
        let (link, outbox) = Link::start(host, process, pipes, wake)?;
        Ok(Self {
            link,
            outbox,
            askpass: Mutex::new(askpass),
            next_id: AtomicU64::new(0),
            replies: ReplyCache::default(),
        })
    }

    pub fn host(&self) -> &Host {
        &self.link.host
    }

    pub fn state(&self) -> LinkState {
        let state = self.link.state();
        if state != LinkState::LoggingIn {
            drop(self.askpass.lock().take());
        }
        state
    }

    /// What ssh is asking now.
    pub fn prompt(&self) -> Option<Arc<Prompt>> {
        self.askpass.lock().as_ref()?.prompt()
    }

    /// All that ssh and the far side have said, as far as it is kept.
    pub fn transcript(&self) -> Vec<String> {
        self.link.transcript.lock().lines_from(0).collect()
    }

    /// Blocks until the server answers or the login fails, and tells each line that is said meanwhile.
    pub fn await_login(&self, progress: &Progress, mut tell: impl FnMut(&str)) -> Result<()> {
        let mut told = 0;
        loop {
            let state = self.link.await_login(CANCEL_INTERVAL);
            let transcript = self.link.transcript.lock();
            let mut lines: Vec<String> = transcript.lines_from(told).collect();
            lines.truncate(transcript.finished() - told);
            told = transcript.finished();
            drop(transcript);
            for line in lines {
                tell(&line);
            }
            match state {
                LinkState::LoggingIn => progress.check()?,
                LinkState::Up => return Ok(()),
                LinkState::Down(error) => return Err(error),
            }
        }
    }

    /// With the server's home folder in place of a leading `~`. No shell sees the path, so none would do that.
    pub fn expand_home(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.link.account.lock().home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => path.to_owned(),
        }
    }

    pub fn hang_up(&self) {
        self.link.hang_up();
    }

    fn send(&self, message: &ToServer) -> Result<()> {
        // If the writer has ended, the link is going down, which releases whoever waits.
        let _ = self.outbox.send(frame::encode(message)?);
        Ok(())
    }

    fn exchange(&self, request: Request, progress: &Progress) -> Result<Answer> {
        let id = RequestId(self.next_id.fetch_add(1, Relaxed));
        let (sender, answer) = mpsc::channel();
        let waiter = Waiter {
            progress: progress.clone(),
            answer: sender,
        };
        self.link.waiters.lock().insert(id, waiter);
        let outcome = self
            .send(&ToServer::Ask(id, request))
            .and_then(|()| self.wait_for(&answer, progress));
        let is_unanswered = self.link.waiters.lock().remove(&id).is_some();
        if is_unanswered {
            self.send(&ToServer::Cancel(id))?;
        }
        outcome
    }

    fn wait_for(
        &self,
        answer: &mpsc::Receiver<Result<Answer>>,
        progress: &Progress,
    ) -> Result<Answer> {
        loop {
            match answer.recv_timeout(CANCEL_INTERVAL) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Timeout) => progress.check()?,
                Err(RecvTimeoutError::Disconnected) => {}
            }
            if let LinkState::Down(error) = self.link.state() {
                return Err(error);
            }
        }
    }
}

impl Backend for Connection {
    fn answer(&self, request: Request, progress: &Progress) -> Result<Reply> {
        let key = RequestKey::of(&request);
        if let Some(reply) = key.as_ref().and_then(|key| self.replies.get(key)) {
            return Ok(reply);
        }
        let answer = self.exchange(request, progress)?;
        if let Some(key) = key
            && answer.is_lasting
        {
            self.replies
                .keep(key, answer.reply.clone(), answer.encoded_size);
        }
        Ok(answer.reply)
    }

    fn peek(&self, request: Request) -> Option<Reply> {
        self.replies.get(&RequestKey::of(&request)?)
    }

    fn close_all_but(&self, open: &[Source]) {
        self.replies.clear();
        // Runs whose paths cannot be sent were never opened.
        let _ = self.send(&ToServer::CloseAllBut(open.to_vec()));
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.hang_up();
    }
}
