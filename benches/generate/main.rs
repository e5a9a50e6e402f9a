//! Writes an input of `run.py` with the project's own writers, and its true values as `truth.json`.

mod hpctoolkit;
mod kineto;
mod profiles;
mod scorep;
mod study;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Sparse,
    /// With a loose file for each rank
    Xml,
    /// XML with a FileDB2 container
    Merged,
    Cube,
    Otf2,
    /// Of PyTorch's profiler
    Kineto,
    /// A folder of Cube reports
    Study,
    /// A folder of runs
    Caliper,
    Tau,
}

#[derive(Parser)]
struct Options {
    /// Nothing is written without it, as in a plain `cargo bench`
    #[arg(requires = "format")]
    folder: Option<PathBuf>,
    format: Option<Format>,
    #[arg(long, default_value_t = 1000)]
    contexts: usize,
    #[arg(long, default_value_t = 4)]
    ranks: usize,
    /// Only so many ranks of a container have values; the others are holes in the file
    #[arg(long)]
    working: Option<usize>,
    #[arg(long, default_value_t = 1)]
    metrics: usize,
    /// The share of lines at which a rank has a value
    #[arg(long, default_value_t = 0.5)]
    density: f64,
    /// The depth of one recursion
    #[arg(long, default_value_t = 0)]
    chain: usize,
    #[arg(long, default_value_t = 100_000)]
    events: usize,
    #[arg(long, default_value_t = 100)]
    runs: usize,
    /// A second run of the same program
    #[arg(long)]
    variant: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Outcome<()> {
    let options = Options::parse();
    let Some(folder) = &options.folder else {
        return Ok(());
    };
    let format = options.format.expect("clap requires it with a folder");
    std::fs::create_dir_all(folder)?;
    let mut truth = match format {
        Format::Sparse | Format::Xml | Format::Merged => {
            hpctoolkit::write(&options, format, folder)?
        }
        Format::Cube => scorep::write_report(&options, folder)?,
        Format::Kineto => kineto::write(&options, folder)?,
        Format::Study => study::write(options.runs, options.contexts, folder),
        Format::Caliper => profiles::write_caliper(&options, folder)?,
        Format::Tau => profiles::write_tau(&options, folder)?,
        Format::Otf2 => scorep::write_trace(&options, folder)?,
    };
    truth["reference"] = "rankscope".into();
    Ok(std::fs::write(
        folder.join("truth.json"),
        truth.to_string(),
    )?)
}
