//! Stands in for ssh: it runs the server behind a link with 50 ms round trips and 10 Mbit/s.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use rankscope::internal::Ssh;

pub const FLAG: &str = "--slow-link";

const DELAY: Duration = Duration::from_millis(25);
const BYTES_A_SECOND: f64 = 10e6 / 8.0;

/// The link writes a copy of all that the server sends to `log`, whose size therefore counts the bytes.
pub fn ssh(log: &Path) -> Ssh {
    let this = std::env::current_exe().unwrap();
    let words = [this.to_str().unwrap(), FLAG, log.to_str().unwrap()];
    Ssh {
        client: shlex::try_join(words).unwrap(),
        ..Ssh::default()
    }
}

pub fn run(log: PathBuf) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rankscope"));
    let mut server = command
        .arg("serve")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let input = server.stdin.take().unwrap();
    std::thread::spawn(move || relay(io::stdin(), input, io::sink()));
    relay(
        server.stdout.take().unwrap(),
        io::stdout(),
        std::fs::File::create(log).unwrap(),
    );
    server.wait().unwrap();
}

fn relay(mut from: impl Read + Send + 'static, mut to: impl Write, mut log: impl Write) {
    let (sender, packets) = mpsc::channel();
    std::thread::spawn(move || {
        let mut free_at = Instant::now();
        let mut buffer = [0; 4096];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            free_at = free_at.max(Instant::now())
                + Duration::from_secs_f64(count as f64 / BYTES_A_SECOND);
            let _ = sender.send((free_at + DELAY, buffer[..count].to_vec()));
        }
    });
    for (arrival, packet) in packets {
        std::thread::sleep(arrival.saturating_duration_since(Instant::now()));
        log.write_all(&packet).unwrap();
        if to.write_all(&packet).and_then(|()| to.flush()).is_err() {
            return;
        }
    }
}
