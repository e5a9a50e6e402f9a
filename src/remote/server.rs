//! `rankscope serve`: answers one client's requests, each on a thread of its own, until that client is gone.

use std::io::{BufReader, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::frame;
use super::greeting::Greeting;
use super::heartbeat::{BEAT, SERVER_PATIENCE, Silence};
use super::message::{Account, RequestId, ToClient, ToServer};
use crate::engine::memory::tidy_after;
use crate::error::{Error, Result, catching_panics};
use crate::progress::Progress;
use crate::protocol::{Backend, Request};
use crate::threads;

/// A window has a few dozen at most. Each takes a thread.
const MOST_RUNNING: usize = 256;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

struct Server {
    backend: Arc<dyn Backend>,
    output: Mutex<Box<dyn Write + Send>>,
    running: Mutex<FxHashMap<RequestId, Progress>>,
}

/// Returns when the input ends or falls silent. It does not wait for running requests, which end with the process.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    backend: Arc<dyn Backend>,
) -> Result<()> {
    let server = Arc::new(Server {
        backend,
        output: Mutex::new(Box::new(output)),
        running: Mutex::default(),
    });
    server.write(&Greeting::ours().line());
    server.send(&ToClient::Welcome(Account {
        home: dirs::home_dir(),
    }))?;

    // Reading and writing can both block for ever, so this thread does neither.
    let silence = Silence::default();
    let (report_end, ended) = mpsc::channel();
    let listener = server.clone();
    let input = silence.listen_to(input);
    threads::spawn("requests", move || {
        drop(report_end.send(listener.listen(input)))
    })?;
    let reporter = Arc::downgrade(&server);
    threads::spawn("heartbeat", move || {
        let mut last_beat = Instant::now();
        while let Some(server) = reporter.upgrade() {
            server.beat_if_due(&mut last_beat);
            drop(server);
            std::thread::sleep(PROGRESS_INTERVAL);
        }
    })?;

    let outcome = loop {
        match ended.recv_timeout(BEAT) {
            Ok(outcome) => break outcome,
            Err(RecvTimeoutError::Timeout) if silence.count_beat() < SERVER_PATIENCE => {}
            Err(_) => break Err(Error::new("the client has fallen silent")),
        }
    };
    for progress in server.running.lock().values() {
        progress.cancel();
    }
    outcome
}

impl Server {
    fn listen(self: &Arc<Self>, input: impl Read) -> Result<()> {
        let mut input = BufReader::new(input);
        let Some(theirs) = Greeting::find(&mut input, |_| {})? else {
            return Ok(());
        };
        let ours = Greeting::ours();
        if theirs.protocol != ours.protocol {
            return Err(Error::new(format!(
                "the client is {theirs}, and this is {ours}"
            )));
        }
        while let Some((message, _)) = frame::read(&mut input)? {
            match message {
                ToServer::Heartbeat => {}
                ToServer::Ask(id, request) => self.start(id, request)?,
                ToServer::Cancel(id) => {
                    if let Some(progress) = self.running.lock().get(&id) {
                        progress.cancel();
                    }
                }
                ToServer::CloseAllBut(open) => self.backend.close_all_but(&open),
            }
        }
        Ok(())
    }

    fn start(self: &Arc<Self>, id: RequestId, request: Request) -> Result<()> {
        let progress = Progress::default();
        let mut running = self.running.lock();
        if running.contains_key(&id) {
            return Err(Error::new("the client gave two requests one number"));
        }
        if running.len() >= MOST_RUNNING {
            drop(running);
            let error = Error::new(format!("more than {MOST_RUNNING} requests are under way"));
            return self.send(&ToClient::Failure(id, error.into_data()));
        }
        running.insert(id, progress.clone());
        drop(running);
        let server = self.clone();
        threads::in_background("request", move || {
            let started = Instant::now();
            if let Err(error) = server.answer(id, request, &progress) {
                // Fails only for a path that is not UTF-8, and the text of the error spells that lossily.
                let plain = Error::new(error.to_string());
                let _ = server
                    .send(&ToClient::Failure(id, error.into_data()))
                    .or_else(|_| server.send(&ToClient::Failure(id, plain.into_data())));
            }
            server.running.lock().remove(&id);
            tidy_after(started.elapsed());
        });
        Ok(())
    }

    fn answer(&self, id: RequestId, request: Request, progress: &Progress) -> Result<()> {
        let reply = catching_panics(|| self.backend.answer(request.clone(), progress))?;
        // Nobody waits for it any more, and it would hold up those behind it.
        progress.check()?;
        let is_lasting = self.backend.peek(request).is_some();
        self.send(&ToClient::Answer {
            id,
            reply,
            is_lasting,
        })
    }

    /// More often while there is progress to tell.
    fn beat_if_due(&self, last_beat: &mut Instant) {
        let running = self.running.lock();
        let reports: Vec<_> = running
            .iter()
            .map(|(&id, progress)| (id, progress.report()))
            .collect();
        drop(running);
        if !reports.is_empty() || last_beat.elapsed() >= BEAT {
            *last_beat = Instant::now();
            // It is small and has no path, so it can be encoded.
            let _ = self.send(&ToClient::Heartbeat(reports));
        }
    }

    /// Fails only for a message that cannot be encoded.
    fn send(&self, message: &ToClient) -> Result<()> {
        self.write(&frame::encode(message)?);
        Ok(())
    }

    fn write(&self, bytes: &[u8]) {
        let mut output = self.output.lock();
        // A client that has gone also closes the input or falls silent, which ends the server.
        let _ = output.write_all(bytes).and_then(|()| output.flush());
    }
}
