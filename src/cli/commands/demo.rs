//! `rankscope demo FOLDER`

use std::path::PathBuf;

use clap::Args;

use crate::bytes::sink::printable;
use crate::cli::session::Session;
use crate::demo;
use crate::error::Result;

/// Write the simulated pair of runs that --demo opens, a trace, and two folders of runs
#[derive(Args)]
pub struct Arguments {
    /// Where the folders `before`, `after`, `trace`, `study` and `nightly` are made; nothing in it is replaced
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let [before, after] = demo::write(&arguments.folder)?;
    let [trace, study, nightly] =
        [demo::TRACE, demo::STUDY, demo::NIGHTLY].map(|name| arguments.folder.join(name));
    let [before, after, trace, study, nightly] =
        [before, after, trace, study, nightly].map(|path| {
            let path = path.to_string_lossy();
            let path = if path.starts_with('-') {
                format!("./{path}")
            } else {
                path.into_owned()
            };
            printable(&shlex::try_quote(&path).unwrap_or_default()).into_owned()
        });
    session.print(|out| {
        writeln!(
            out,
            "Wrote two simulated runs of an MPI + OpenMP solver, as HPCToolkit databases, an OTF2 trace, and the timers of many runs. Try:\n"
        )?;
        writeln!(out, "  rankscope info {before}")?;
        writeln!(out, "  rankscope diff {before} {after}")?;
        writeln!(out, "  rankscope plot ranks {before} --function burn_cell -o imbalance.svg")?;
        writeln!(out, "  rankscope waits {trace}")?;
        writeln!(out, "  rankscope scaling {study} --strong --where grid=256 --predict 256")?;
        writeln!(out, "  rankscope history {nightly}")?;
        writeln!(out, "  rankscope {before} {after}")
    })
}
