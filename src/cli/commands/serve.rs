//! `serve`: the far end of `HOST:PATH`.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;

use clap::Args;

use crate::cli::session::Session;
use crate::error::{Error, Result};
use crate::remote;

/// A login node is shared with many users.
const WORKERS_ON_SHARED_NODE: NonZeroUsize = NonZeroUsize::new(4).unwrap();

/// Answer requests on standard input and output. ssh starts it for HOST:PATH; it is not for people
#[derive(Args)]
pub struct Arguments {}

/// `None` within a batch job, whose cores are its own.
pub fn default_workers() -> Option<NonZeroUsize> {
    if std::env::var_os("SLURM_JOB_ID").is_some() {
        return None;
    }
    let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    Some(cores.min(WORKERS_ON_SHARED_NODE))
}

pub fn run(session: &Session) -> Result<()> {
    if io::stdin().is_terminal() || io::stdout().is_terminal() {
        return Err(Error::new("`serve` talks to another rankscope, not to a terminal").advise(
            "Run `rankscope HOST:PATH` on your own machine, and keep -t and --pty out of RANKSCOPE_SSH and RANKSCOPE_REMOTE.",
        ));
    }
    remote::serve(io::stdin(), io::stdout(), session.backend.clone())
}
