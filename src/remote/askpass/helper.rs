//! The program as ssh runs it to ask a question.

use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rustix::process::{Signal, kill_current_process_group};

use super::prompt::PromptKind;

/// The name of the link to this program, and of the socket beside it.
pub const HELPER_NAME: &str = "rankscope-askpass";
pub const SOCKET_NAME: &str = "socket";

/// `None` if the program was started under another name.
pub fn run_if_called_by_ssh() -> Option<ExitCode> {
    let mut arguments = std::env::args_os();
    let program = PathBuf::from(arguments.next()?);
    if program.file_name()? != HELPER_NAME {
        return None;
    }
    let question = arguments.next().unwrap_or_default();
    if ask(
        &program.with_file_name(SOCKET_NAME),
        &question.to_string_lossy(),
    )
    .is_ok()
    {
        return Some(ExitCode::SUCCESS);
    }
    // The window has gone. ssh would take a failure for an empty password, and wrong passwords lock accounts. The
    // window gave it a process group of its own.
    let _ = kill_current_process_group(Signal::TERM);
    Some(ExitCode::FAILURE)
}

fn ask(socket: &Path, question: &str) -> io::Result<()> {
    let hint = std::env::var("SSH_ASKPASS_PROMPT").unwrap_or_default();
    let mut window = UnixStream::connect(socket)?;
    serde_json::to_writer(&window, &(question, PromptKind::of(question, &hint)))?;
    window.write_all(b"\n")?;
    let mut answer = Vec::new();
    BufReader::new(window).read_until(b'\n', &mut answer)?;
    if !answer.ends_with(b"\n") {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    io::stdout().write_all(&answer)
}
