//! What a folder holds, asked for on a thread of its own, since a shared file system can stall for minutes.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use eframe::egui::Context;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::files::{EntriesOf, RunsAmong};
use crate::remote::{Address, Hosts, LinkState};
use crate::view::saved::has_view_extension;

/// A run can have a file per rank, and looking into each would load the file server for nothing.
const MOST_FILES_LOOKED_AT: usize = 500;

/// The runs are marked so many entries at a time.
const BATCH: usize = 64;

pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    is_run: AtomicBool,
}

impl Entry {
    /// False until the entry has been looked at, which happens after the names are shown.
    pub fn is_run(&self) -> bool {
        self.is_run.load(Relaxed)
    }
}

type Contents = OnceLock<Result<Vec<Entry>>>;

/// Dropping it stops the reading.
pub struct Listing {
    /// As it is typed, perhaps with a host.
    pub folder: PathBuf,
    contents: Arc<Contents>,
    progress: Progress,
}

impl Listing {
    /// It starts no login: typing must not contact every host whose name comes by.
    pub fn read(context: &Context, hosts: &Hosts, folder: PathBuf, address: Address) -> Self {
        let listing = Self {
            folder,
            contents: Arc::default(),
            progress: Progress::default(),
        };
        let context = context.clone();
        let hosts = hosts.clone();
        let contents = listing.contents.clone();
        let progress = listing.progress.clone();
        crate::threads::in_background("folder", move || {
            let outcome = reach(&hosts, &address, &progress)
                .and_then(|(backend, path)| fill(&*backend, &path, &contents, &progress, &context));
            if let Err(error) = outcome {
                contents.get_or_init(|| Err(error));
                context.request_repaint();
            }
        });
        listing
    }

    pub fn failed(folder: PathBuf, error: Error) -> Self {
        Self {
            folder,
            contents: Arc::new(OnceLock::from(Err(error))),
            progress: Progress::default(),
        }
    }

    /// Folders first, then by name. `None` while it is being read.
    pub fn entries(&self) -> Option<&Result<Vec<Entry>>> {
        self.contents.get()
    }

    pub fn known_entries(&self) -> &[Entry] {
        self.entries()
            .and_then(|entries| entries.as_deref().ok())
            .unwrap_or_default()
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// The backend that has the folder, and the folder's path there.
fn reach(
    hosts: &Hosts,
    folder: &Address,
    progress: &Progress,
) -> Result<(Arc<dyn Backend>, PathBuf)> {
    let Some(host) = &folder.host else {
        return Ok((hosts.local(), folder.path.clone()));
    };
    let connection = match hosts.connection(host) {
        Some(connection) if !matches!(connection.state(), LinkState::Down(_)) => connection,
        _ => {
            return Err(Error::new(format!(
                "Press Tab to log in to {host} and list its folders"
            )));
        }
    };
    connection.await_login(progress, |_| {})?;
    let path = connection.expand_home(&folder.path);
    Ok((connection, path))
}

fn fill(
    backend: &dyn Backend,
    folder: &Path,
    contents: &Contents,
    progress: &Progress,
    context: &Context,
) -> Result<()> {
    let listed = backend.ask(EntriesOf(folder.to_owned()), progress)?;
    let entries = listed.iter().map(|entry| Entry {
        name: entry.name.clone(),
        is_folder: entry.is_folder,
        is_run: AtomicBool::new(!entry.is_folder && has_view_extension(Path::new(&entry.name))),
    });
    let entries = contents
        .get_or_init(|| Ok(entries.collect()))
        .as_deref()
        .unwrap_or_default();
    context.request_repaint();

    let folders = entries.partition_point(|entry| entry.is_folder);
    let looked_at = &entries[..entries.len().min(folders + MOST_FILES_LOOKED_AT)];
    for batch in looked_at.chunks(BATCH) {
        let names = batch.iter().map(|entry| entry.name.clone()).collect();
        let are_runs = backend.ask(
            RunsAmong {
                folder: folder.to_owned(),
                names,
            },
            progress,
        )?;
        for (entry, &is_run) in batch.iter().zip(are_runs.iter()) {
            entry.is_run.fetch_or(is_run, Relaxed);
        }
        context.request_repaint();
    }
    Ok(())
}
