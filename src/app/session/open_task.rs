//! The work of opening a view: reading its file, logging in to its host, and restoring it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::view_options;
use crate::engine::jobs::Task;
use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::{Backend, Source, Study};
use crate::remote::{Address, Connection, Host, Hosts, split_host};
use crate::view::saved::SavedView;
use crate::view::{OpenView, Preferences, Restored, ViewDescription, describe, restore};

/// What is to take the place of the open view.
#[derive(Clone, PartialEq)]
pub enum Opening {
    /// Runs, or one saved view, as the user typed them.
    Paths(Vec<PathBuf>),
    Described(Box<ViewDescription>),
    /// What a saved view describes. Someone else may have written it, so its host is not contacted unasked.
    FromFile(Box<ViewDescription>),
    /// The file in which the window keeps its own last view.
    LastView(PathBuf),
    /// The description lacks only the runs.
    Demo {
        description: Box<ViewDescription>,
        /// The demo's folder that is opened in place of its pair of runs.
        folder: Option<&'static str>,
    },
    /// The same view of runs that are read anew, which have a new `reading` here.
    Again {
        view: Box<OpenView>,
        runs: Vec<Source>,
    },
}

#[derive(Clone)]
pub struct Open {
    pub opening: Opening,
    pub preferences: Preferences,
    /// One that no open run has, so that a path which is open already is read anew.
    pub reading: u32,
    pub hosts: Hosts,
}

/// A window has only one `Hosts`.
impl PartialEq for Open {
    fn eq(&self, other: &Self) -> bool {
        self.opening == other.opening
            && self.preferences == other.preferences
            && self.reading == other.reading
    }
}

#[derive(Clone)]
pub enum Opened {
    /// With the connection to its host, if it has one.
    View(Box<Restored>, Option<Arc<Connection>>),
    NeedsConsent(Box<ViewDescription>),
}

/// What answers for a host, or for this machine.
struct Machine {
    backend: Arc<dyn Backend>,
    connection: Option<Arc<Connection>>,
}

impl Task for Open {
    type Output = Opened;

    /// The backend of the view that is open now may be the wrong one.
    fn run(&self, _: &dyn Backend, progress: &Progress) -> Result<Arc<Opened>> {
        let (mut description, is_from_file) = self.description(progress)?;
        let is_new_host = |host| self.hosts.logged_in(host).is_none();
        if is_from_file && description.host.as_ref().is_some_and(is_new_host) {
            return Ok(Arc::new(Opened::NeedsConsent(Box::new(description))));
        }
        let Machine {
            backend,
            connection,
        } = self.reach(description.host.as_ref(), progress)?;
        if let Opening::Again { runs, .. } = &self.opening {
            description.study.runs.clone_from(runs);
        } else {
            for source in &mut description.study.runs {
                source.reading = self.reading;
                if let Some(connection) = &connection {
                    source.path = connection.expand_home(&source.path);
                }
            }
        }
        let restored = restore(&description, &self.preferences, &*backend, progress)?;
        Ok(Arc::new(Opened::View(Box::new(restored), connection)))
    }
}

impl Open {
    /// Also whether it comes from a file that the window did not write itself.
    fn description(&self, progress: &Progress) -> Result<(ViewDescription, bool)> {
        Ok(match &self.opening {
            Opening::Paths(paths) => match view_options::only_saved_view(paths)? {
                Some(path) => (self.read_view(path, progress)?, true),
                None => {
                    let (host, paths) = split_host(paths)?;
                    let study = Study::of(paths);
                    (
                        ViewDescription {
                            host,
                            study,
                            ..ViewDescription::default()
                        },
                        false,
                    )
                }
            },
            Opening::FromFile(description) => ((**description).clone(), true),
            Opening::LastView(path) => (self.read_view(path, progress)?, false),
            Opening::Described(description) | Opening::Demo { description, .. } => {
                ((**description).clone(), false)
            }
            Opening::Again { view, .. } => {
                let backend = self.reach(view.state.host.as_ref(), progress)?.backend;
                (describe(view, &*backend, progress)?, false)
            }
        })
    }

    fn read_view(&self, path: &Path, progress: &Progress) -> Result<ViewDescription> {
        let address = Address::parse(path)?;
        let view = match &address.host {
            Some(host) => {
                SavedView::fetch(&*self.log_in(host, progress)?, &address.path, progress)?
            }
            None => SavedView::read(path)?,
        };
        view_options::description_of(&view, path)
    }

    fn reach(&self, host: Option<&Host>, progress: &Progress) -> Result<Machine> {
        let Some(host) = host else {
            return Ok(Machine {
                backend: self.hosts.local(),
                connection: None,
            });
        };
        let connection = self.log_in(host, progress)?;
        Ok(Machine {
            backend: connection.clone(),
            connection: Some(connection),
        })
    }

    fn log_in(&self, host: &Host, progress: &Progress) -> Result<Arc<Connection>> {
        let connection = self.hosts.log_in(host)?;
        progress.begin("Logging in", 0);
        // The login's dialog shows what is said.
        connection.await_login(progress, |_| {})?;
        progress.begin("Opening", 0);
        Ok(connection)
    }
}
