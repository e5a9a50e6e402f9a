//! The client's end of the pipes: the threads that read, write and watch them, and the state that they share.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rustc_hash::FxHashMap;

use super::address::Host;
use super::frame;
use super::greeting::Greeting;
use super::heartbeat::{BEAT, CLIENT_PATIENCE, Silence};
use super::message::{Account, RequestId, ToClient, ToServer};
use super::process::{Pipes, Process};
use super::ssh::REMOTE_VARIABLE;
use super::transcript::Transcript;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Reply;
use crate::threads;

/// ssh exits with it for its own errors, and otherwise with the code of the remote command.
const SSH_FAILED: i32 = 255;

/// A background ssh that keeps the login for others (`ControlPersist`) never closes standard error.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(300);

/// Called, from any thread, when there is something new to show.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Debug, PartialEq)]
pub enum LinkState {
    /// For as long as it takes: a person may be typing, or a job may be queued.
    LoggingIn,
    Up,
    Down(Error),
}

pub struct Answer {
    pub reply: Reply,
    pub is_lasting: bool,
    pub encoded_size: usize,
}

/// A request that has been sent.
pub struct Waiter {
    pub progress: Progress,
    pub answer: mpsc::Sender<Result<Answer>>,
}

pub struct Link {
    pub host: Host,
    pub transcript: Mutex<Transcript>,
    pub account: Mutex<Account>,
    /// Emptied when the link goes down, which releases those who wait.
    pub waiters: Mutex<FxHashMap<RequestId, Waiter>>,
    state: Mutex<LinkState>,
    changed: Condvar,
    process: Mutex<Option<Process>>,
    wake: Wake,
}

impl Link {
    /// Also gives the way to send frames. They wait until the login is done.
    pub fn start(
        host: Host,
        process: Process,
        pipes: Pipes,
        wake: Wake,
    ) -> Result<(Arc<Self>, mpsc::Sender<Vec<u8>>)> {
        let link = Arc::new(Self {
            host,
            transcript: Mutex::default(),
            account: Mutex::default(),
            waiters: Mutex::default(),
            state: Mutex::new(LinkState::LoggingIn),
            changed: Condvar::new(),
            process: Mutex::new(Some(process)),
            wake,
        });
        let (outbox, frames) = mpsc::channel();
        if let Err(error) = link.start_threads(pipes, frames) {
            link.take_down(error.clone());
            return Err(error);
        }
        Ok((link, outbox))
    }

    fn start_threads(
        self: &Arc<Self>,
        pipes: Pipes,
        frames: mpsc::Receiver<Vec<u8>>,
    ) -> Result<()> {
        let Pipes {
            input,
            output,
            errors,
        } = pipes;
        let silence = Silence::default();
        let output = BufReader::new(silence.listen_to(output));
        let (errors_are_open, errors_have_ended) = mpsc::channel::<()>();

        let link = self.clone();
        threads::spawn("ssh errors", move || {
            link.record(errors);
            drop(errors_are_open);
        })?;
        let link = self.clone();
        threads::spawn("replies", move || {
            let error = match link.receive(output) {
                Ok(()) => link.explain_end(&errors_have_ended),
                Err(error) => error,
            };
            link.take_down(error);
        })?;
        let link = self.clone();
        threads::spawn("requests", move || {
            // If writing fails, the other end has gone, and the thread that reads will say why.
            let _ = link.send(input, &frames);
        })?;
        let link = self.clone();
        threads::spawn("heartbeat", move || link.watch(&silence))
    }

    pub fn state(&self) -> LinkState {
        self.state.lock().clone()
    }

    /// The state, once the login has ended or `patience` has passed.
    pub fn await_login(&self, patience: Duration) -> LinkState {
        let mut state = self.state.lock();
        self.changed
            .wait_while_for(&mut state, |state| *state == LinkState::LoggingIn, patience);
        state.clone()
    }

    pub fn hang_up(&self) {
        if self.state() == LinkState::Up
            && let Some(process) = self.process.lock().take()
        {
            process.release();
        }
        self.take_down(Error::cancelled());
    }

    /// Ends ssh and fails all requests. The first reason stays.
    pub fn take_down(&self, reason: Error) {
        let mut state = self.state.lock();
        if matches!(*state, LinkState::Down(_)) {
            return;
        }
        *state = LinkState::Down(
            reason
                .about(Path::new(&self.host.to_string()))
                .of_lost_link(),
        );
        drop(state);
        drop(self.process.lock().take());
        self.waiters.lock().clear();
        self.changed.notify_all();
        (self.wake)();
    }

    fn record(&self, mut errors: impl Read) {
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = errors.read(&mut buffer) {
            self.note(&buffer[..count]);
        }
    }

    fn note(&self, text: &[u8]) {
        self.transcript.lock().add(text);
        (self.wake)();
    }

    /// Returns when the server's output ends.
    fn receive(&self, mut output: impl BufRead) -> Result<()> {
        let Some(theirs) = Greeting::find(&mut output, |banner| self.note(banner))? else {
            return Ok(());
        };
        let ours = Greeting::ours();
        if theirs.protocol != ours.protocol {
            return Err(Error::new(format!("it runs {theirs}, and this is {ours}")).advise(format!(
                "Install the same version on both machines, or set {REMOTE_VARIABLE} to the command that starts that version there."
            )));
        }
        while let Some((message, encoded_size)) = frame::read(&mut output)? {
            match message {
                ToClient::Welcome(account) => self.come_up(account),
                ToClient::Heartbeat(reports) => {
                    let waiters = self.waiters.lock();
                    for (id, report) in reports {
                        if let Some(waiter) = waiters.get(&id) {
                            waiter.progress.show(report);
                        }
                    }
                }
                ToClient::Answer {
                    id,
                    reply,
                    is_lasting,
                } => {
                    self.deliver(
                        id,
                        Ok(Answer {
                            reply,
                            is_lasting,
                            encoded_size,
                        }),
                    );
                }
                ToClient::Failure(id, data) => {
                    let error = Error::from_data(data).with_path(|path| self.host.spell(path));
                    self.deliver(id, Err(error));
                }
            }
        }
        Ok(())
    }

    fn come_up(&self, account: Account) {
        *self.account.lock() = account;
        self.transcript.lock().end_login();
        let mut state = self.state.lock();
        if *state == LinkState::LoggingIn {
            *state = LinkState::Up;
        }
        drop(state);
        self.changed.notify_all();
        (self.wake)();
    }

    fn deliver(&self, id: RequestId, answer: Result<Answer>) {
        if let Some(waiter) = self.waiters.lock().remove(&id) {
            // The waiter may have been cancelled just now.
            let _ = waiter.answer.send(answer);
        }
    }

    /// Why the output has ended, from ssh's exit code and the last thing that was said.
    fn explain_end(&self, errors_have_ended: &mpsc::Receiver<()>) -> Error {
        let was_up = self.state() == LinkState::Up;
        let process = self.process.lock().take();
        let code = process.and_then(|mut process| process.await_exit_code());
        let _ = errors_have_ended.recv_timeout(TIME_FOR_LAST_WORDS);
        let mut transcript = self.transcript.lock();
        transcript.end_line();
        let mut last_words = String::new();
        if let Some(line) = transcript.last_words() {
            last_words = format!(": {}", line.trim_end_matches('.'));
        }
        if was_up {
            return Error::new(format!("the connection was lost{last_words}"));
        }
        if code.is_none_or(|code| code == SSH_FAILED) {
            return Error::new(format!("cannot log in{last_words}")).advise(format!(
                "Check that `ssh {}` works.",
                self.host.destination()
            ));
        }
        Error::new(format!("no `rankscope serve` started there{last_words}")).advise(format!(
            "This is {}. Install the same version there, or set {REMOTE_VARIABLE} to the command that starts it, such as 'module load rankscope && rankscope'.",
            Greeting::ours()
        ))
    }

    /// Nothing is written before the server's greeting, since a login script might read it.
    fn send(&self, mut input: impl Write, frames: &mpsc::Receiver<Vec<u8>>) -> std::io::Result<()> {
        while self.await_login(BEAT) == LinkState::LoggingIn {}
        let heartbeat = frame::encode(&ToServer::Heartbeat).map_err(std::io::Error::other)?;
        let mut frame = Greeting::ours().line();
        while self.state() == LinkState::Up {
            input.write_all(&frame)?;
            frame = match frames.recv_timeout(BEAT) {
                Ok(frame) => frame,
                Err(RecvTimeoutError::Timeout) => heartbeat.clone(),
                Err(RecvTimeoutError::Disconnected) => break,
            };
        }
        Ok(())
    }

    fn watch(&self, silence: &Silence) {
        while self.await_login(BEAT) == LinkState::LoggingIn {}
        while self.state() == LinkState::Up {
            std::thread::sleep(BEAT);
            if silence.count_beat() >= CLIENT_PATIENCE {
                let seconds = (BEAT * CLIENT_PATIENCE).as_secs();
                self.take_down(Error::new(format!(
                    "the connection was lost: nothing has arrived for {seconds} s"
                )));
            }
        }
    }
}
