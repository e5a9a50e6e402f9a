//! The program's arguments.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;

use super::commands::Command;
use super::options::window::WindowOptions;
use crate::bytes::Access;

/// Shows where a parallel program's time went and on which ranks, and what changed between runs.
///
/// A PATH is an experiment's folder or one of its main files: an HPCToolkit database, a Score-P or
/// Scalasca profile, a Caliper or TAU profile, an OTF2 or PyTorch trace, or the output of KaMPIng's timer.
/// [USER@]HOST:PATH is read on that host, through ssh. A saved view, FILE.rankscope, stands for its runs and its options. Without a subcommand, the window opens.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit codes: 0 done, 1 the gate found a regression, 2 wrong usage or unusable input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Experiments to open in the window; several are compared, with the first as the baseline
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Open a simulated pair of runs
    #[arg(long, conflicts_with = "paths")]
    pub demo: bool,
    /// Draw the window without OpenGL
    #[arg(long)]
    pub cpu_renderer: bool,
    /// Store the runs and the options in force in this file, whose name ends in .rankscope
    #[arg(long, global = true, value_name = "FILE", help_heading = "Saved view")]
    pub save_view: Option<PathBuf>,
    /// Store this text with them, for whoever opens the view
    #[arg(long, global = true, value_name = "TEXT", help_heading = "Saved view")]
    pub note: Option<String>,
    /// Let rankscope use at most N worker threads. It is --thread that chooses among the measured ones
    #[arg(long, visible_alias = "jobs", global = true, value_name = "N", help_heading = "Machine", value_parser = thread_count)]
    pub threads: Option<NonZeroUsize>,
    /// How files are read [default: RANKSCOPE_READ, or else auto]
    #[arg(long, global = true, value_name = "HOW", help_heading = "Machine")]
    pub read: Option<Access>,
    #[command(flatten)]
    pub window: WindowOptions,
}

/// `--thread 4` and `--threads 4` are both valid, so each says what it does. Their other names say nothing.
pub fn thread_notes(words: &[OsString]) -> Vec<String> {
    let words = words
        .iter()
        .map(|word| word.to_string_lossy())
        .take_while(|word| word != "--");
    let words: Vec<_> = words.collect();
    let mut notes = Vec::new();
    for (position, word) in words.iter().enumerate() {
        let next = words.get(position + 1).map_or("", |next| next);
        let (option, value) = word.split_once('=').unwrap_or((word, next));
        // No other value would have been accepted by both.
        let Ok(number) = value.parse::<NonZeroUsize>() else {
            continue;
        };
        match option {
"--thread" => notes.push(format!("--thread {number}, or --only-thread, shows only the measured thread {number}. To limit rankscope's own threads, use --jobs {number}.")),
"--threads" => notes.push(format!("--threads {number}, or --jobs, limits rankscope's own threads. To see only the measured thread {number}, use --only-thread {number}.")),
_ => {}
}
    }
    notes
}

fn thread_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .map_err(|_| "expected a whole number of at least 1. This option limits rankscope's own threads; to choose measured threads, use --thread")
}
