//! `rankscope demo FOLDER`

use std::path::PathBuf;

use clap::Args;

use crate::bytes::sink::printable;
use crate::cli::session::Session;
use crate::demo;
use crate::error::Result;

/// Write the simulated pair of runs that --demo opens, and a trace
#[derive(Args)]
pub struct Arguments {
    /// Where the folders `before`, `after` and `trace` are made; nothing in it is replaced
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let [before, after] = demo::write(&arguments.folder)?;
    let [before, after, trace] = [before, after, arguments.folder.join(demo::TRACE)].map(|path| {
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
            "Wrote two simulated runs of an MPI + OpenMP solver, as HPCToolkit databases, and an OTF2 trace. Try:\n"
        )?;
        writeln!(out, "  rankscope info {before}")?;
        writeln!(out, "  rankscope diff {before} {after}")?;
        writeln!(out, "  rankscope plot ranks {before} --function burn_cell -o imbalance.svg")?;
        writeln!(out, "  rankscope waits {trace}")?;
        writeln!(out, "  rankscope {before} {after}")
    })
}
