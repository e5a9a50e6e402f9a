//! The ssh process, with whatever it has started in turn, such as the ssh to a jump host.

use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use super::ssh::cannot_start;
use crate::error::{Error, Result};
use crate::threads;

/// A process that has closed its output is given so long to exit.
const TIME_TO_EXIT: Duration = Duration::from_secs(2);

/// Dropping it ends the process.
pub struct Process {
    child: Child,
    has_own_group: bool,
}

pub struct Pipes {
    pub input: ChildStdin,
    pub output: ChildStdout,
    pub errors: ChildStderr,
}

impl Process {
    /// A process in a group of its own can be ended with its children, but cannot ask on the terminal.
    pub fn start(mut command: Command, has_own_group: bool) -> Result<(Self, Pipes)> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        if has_own_group {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let mut child = command
            .spawn()
            .map_err(|cause| cannot_start(&command, &cause))?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Error::new("internal error: ssh has no pipes"));
        };
        Ok((
            Self {
                child,
                has_own_group,
            },
            Pipes {
                input,
                output,
                errors,
            },
        ))
    }

    /// Lets it end by itself once its input is closed. It may carry other sessions of the user (`ControlMaster`).
    pub fn release(mut self) {
        // Without the thread the process is dropped, which ends it too.
        let _ = threads::spawn("ssh", move || drop(self.child.wait()));
    }

    /// `None` if it goes on, or was ended by a signal.
    pub fn await_exit_code(&mut self) -> Option<i32> {
        let started = Instant::now();
        while started.elapsed() < TIME_TO_EXIT {
            if let Some(status) = self.child.try_wait().ok()? {
                return status.code();
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        None
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Once it has been waited for, its number may be another's.
        if !matches!(self.child.try_wait(), Ok(None)) {
            return;
        }
        #[cfg(unix)]
        if self.has_own_group {
            use rustix::process::{Pid, Signal, kill_process_group};
            let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        }
        // These fail only if it has ended meanwhile.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
