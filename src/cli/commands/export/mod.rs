//! `rankscope export`: runs as Parquet tables.
//!
//! The tables of values, calls and messages have a file for each share of a run's ranks. Which files there are does
//! not depend on `--part`, so tasks that know nothing of each other fill one folder.

mod files;
mod run_table;

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::StudyOptions;
use crate::cli::output::parquet::{ParquetFile, write_parquet};
use crate::cli::session::Session;
use crate::error::{Error, Result};
use crate::parallel;
use crate::protocol::Study;
use crate::protocol::runs::{BareRunsOf, ListedRun};
use crate::protocol::summary::WarningsOf;
use crate::protocol::tables::{Cursor, Extent, ExtentOf, TableBlockOf, TableKind};
use files::{Folder, Part};

/// Each holds two blocks, so this bounds the memory however many cores there are.
const FILES_AT_ONCE: usize = 8;

/// Write the runs as Parquet tables, for DuckDB, Dask, Spark or pandas
#[derive(Args)]
pub struct Arguments {
    /// Runs, or folders that hold runs at any depth
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The folder to write. An earlier export in it is replaced
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,

    /// Write only the K-th of N shares of the files, with K from 0. The first also has the small tables
    #[arg(long, value_name = "K/N", default_value = "0/1")]
    part: Part,

    #[command(flatten)]
    study: StudyOptions,
}

struct Export<'a> {
    session: &'a Session,
    study: Study,
    metrics: &'a [String],
    runs: &'a [ListedRun],
    folder: Folder,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<()> {
    let study = arguments.study.study(&arguments.paths)?;
    let list = session.ask(BareRunsOf(study.clone()))?;
    for warning in list.all_warnings() {
        session.warn(&warning);
    }
    let runs = &list.runs[..];
    let folder = Folder::create(&arguments.output, arguments.part, runs.len())?;
    let mut export = Export {
        session,
        study,
        metrics: &arguments.study.metrics,
        runs,
        folder,
    };
    if arguments.part.is_first() {
        export.write_all_tables()?;
    } else {
        export.for_each_run(|_| Ok(()))?;
    }
    export.folder.remove_leftovers()
}

impl Export<'_> {
    /// The small tables have one file for all runs, and are filled while each run is open.
    fn write_all_tables(&mut self) -> Result<()> {
        let [runs, contexts, ranks, metrics] =
            ["runs", "contexts", "ranks", "metrics"].map(|name| self.folder.small_table(name));
        let session = self.session;
        write_parquet(&contexts, |contexts| {
            write_parquet(&ranks, |ranks| {
                write_parquet(&metrics, |metrics| {
                    self.for_each_run(|request| {
                        append(session, request, TableKind::Contexts, contexts)?;
                        append(session, request, TableKind::Ranks, ranks)?;
                        append(session, request, TableKind::Metrics, metrics)
                    })
                })
            })
        })?;
        write_parquet(&runs, |file| file.add(&run_table::columns(self.runs)))
    }

    /// Damage among the values shows only when they are read.
    fn warn_of_late_flaws(&self, run: &ListedRun, study: &Study) -> Result<()> {
        let warnings = self.session.ask(WarningsOf(study.clone()))?;
        for warning in warnings.iter().flatten() {
            if !run.warnings.contains(warning) {
                self.session.warn(&format!("{}: {warning}", run.label));
            }
        }
        Ok(())
    }

    /// Writes this part's files of each run. Only one run is open at a time.
    fn for_each_run(
        &mut self,
        mut also: impl FnMut(&TableBlockOf) -> Result<()> + Send,
    ) -> Result<()> {
        let mut left_out: Vec<String> = Vec::new();
        for (position, listed) in self.runs.iter().enumerate() {
            if !self.folder.needs(position) {
                continue;
            }
            let study = Study {
                runs: vec![listed.found.source.clone()],
                ..self.study.clone()
            };
            let extent = self.session.ask(ExtentOf {
                study: study.clone(),
                metrics: self.metrics.to_vec(),
            })?;
            let Extent { metrics, .. } = (*extent).clone();
            let request = TableBlockOf {
                study,
                run: u32::try_from(position).map_err(|_| Error::new("there are too many runs"))?,
                metrics,
                kind: TableKind::Metrics,
                cursor: Cursor::default(),
            };
            let files = self.folder.claim_files(position, &extent)?;
            write_files(self.session, &request, files, || also(&request))?;
            self.warn_of_late_flaws(listed, &request.study)?;
            for name in &extent.left_out {
                if !left_out.contains(name) {
                    left_out.push(name.clone());
                }
            }
            if position + 1 < self.runs.len() {
                self.session.backend.close_all_but(&[]);
            }
        }
        if !left_out.is_empty() {
            let names = left_out.join(", ");
            self.session.warn(&format!(
                "These metrics do not add up over rows, and are left out: {names}."
            ));
        }
        Ok(())
    }
}

/// Writes a run's files side by side with each other and with `meanwhile`.
fn write_files(
    session: &Session,
    request: &TableBlockOf,
    mut files: Vec<(PathBuf, TableKind)>,
    meanwhile: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    let write = |(path, kind): &(PathBuf, TableKind)| {
        write_parquet(path, |file| append(session, request, *kind, file))
    };
    // A trace's messages and waits are found once for all files, and workers would each find them for themselves.
    let is_messages = |(_, kind): &(PathBuf, TableKind)| matches!(kind, TableKind::Messages(_));
    let is_values = |(_, kind): &(PathBuf, TableKind)| matches!(kind, TableKind::Values(_));

    if let Some(position) = files.iter().position(is_messages) {
        write(&files.remove(position))?;
        if let Some(position) = files.iter().position(is_values) {
            write(&files.remove(position))?;
        }
    }
    let lanes = files.chunks(files.len().div_ceil(FILES_AT_ONCE).max(1));
    let write_lanes = || parallel::try_for_each(lanes, |lane| lane.iter().try_for_each(write));
    let (done, written) = parallel::join(meanwhile, write_lanes);
    done.and(written)
}

fn append(
    session: &Session,
    request: &TableBlockOf,
    kind: TableKind,
    file: &mut ParquetFile<'_>,
) -> Result<()> {
    let request = TableBlockOf {
        kind,
        ..request.clone()
    };
    session.ask_blocks(request, |block| file.add(&block.columns))
}
