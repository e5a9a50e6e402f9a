//! The file of a saved view: the runs' paths, the command line's options, and the window's own part, as JSON.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::window_part::WindowPart;
use crate::bytes;
use crate::engine::files::{check_view_size, read_view_file};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::files::{ViewFile, ViewFileAt};
use crate::remote::{Connection, Host};

pub const EXTENSION: &str = "rankscope";

/// A file of an older version must open whole in every later release.
const VERSION: u64 = 1;

/// Options by their long names.
pub type Options = BTreeMap<String, OptionValue>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "an option's value must be true, a text in quotes, or a list of such texts"
)]
pub enum OptionValue {
    Flag(bool),
    One(String),
    Several(Vec<String>),
}

impl OptionValue {
    /// An option without values is a flag.
    pub fn of(mut values: Vec<String>) -> Self {
        match values.len() {
            0 => Self::Flag(true),
            1 => Self::One(values.remove(0)),
            _ => Self::Several(values),
        }
    }

    pub fn values(&self) -> &[String] {
        match self {
            Self::Flag(_) => &[],
            Self::One(value) => std::slice::from_ref(value),
            Self::Several(values) => values,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedView {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// The subcommand that saved it, such as `tree` or `plot flame`. It tells what `top` and `depth` mean and which
    /// tab opens, and is never run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Where the runs are, if not beside the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Host>,
    /// In the file they are relative to its folder, unless they are on a host.
    pub runs: Vec<PathBuf>,
    #[serde(default)]
    pub options: Options,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowPart>,
}

#[derive(Serialize)]
struct Versioned<'a> {
    version: u64,
    #[serde(flatten)]
    view: &'a SavedView,
}

/// A folder of that name can be a run.
pub fn is_saved_view(path: &Path) -> bool {
    has_view_extension(path) && !path.is_dir()
}

pub fn has_view_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(EXTENSION))
}

/// Fails for a name that would not be taken for a saved view, or whose file must not be replaced.
pub fn check_target(path: &Path) -> Result<()> {
    if !has_view_extension(path) {
        return Err(Error::in_file(
            path,
            format!("the name of a saved view must end in .{EXTENSION}"),
        ));
    }
    let existing_version = read_view_file(path)
        .and_then(|file| document_of(&file.content))
        .ok()
        .and_then(|document| document["version"].as_u64());
    match existing_version {
        Some(version) if version > VERSION => {
            Err(too_new(version).advise("Choose another name.").about(path))
        }
        _ => Ok(()),
    }
}

impl SavedView {
    pub fn read(path: &Path) -> Result<Self> {
        read_view_file(path)
            .and_then(|file| Self::from_file(&file))
            .map_err(|error| {
                let error = error.about(path);
                if path.exists() {
                    error.advise("The file is left as it is.")
                } else {
                    error
                }
            })
    }

    /// A view that was saved on the host, beside its runs.
    pub fn fetch(connection: &Connection, path: &Path, progress: &Progress) -> Result<Self> {
        let backend: &dyn Backend = connection;
        let file = backend.ask(ViewFileAt(connection.expand_home(path)), progress)?;
        let address = connection.host().spell(path);
        let view = Self::from_file(&file).map_err(|error| error.about(&address))?;
        if let Some(other) = &view.host {
            return Err(Error::in_file(
                &address,
                format!("the view's runs are on yet another host, {other}"),
            )
            .advise("Copy the file to this machine, and open it here."));
        }
        Ok(Self {
            host: Some(connection.host().clone()),
            ..view
        })
    }

    fn from_file(file: &ViewFile) -> Result<Self> {
        let mut view = Self::from_document(document_of(&file.content)?)?;
        if view.host.is_none() {
            for run in view.paths_mut() {
                *run = joined(&file.folder, run);
            }
        }
        Ok(view)
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let stored = self.window.iter_mut().flat_map(|window| &mut window.runs);
        let of_runs_tab = stored.flat_map(|stored| stored.paths_mut());
        self.runs.iter_mut().chain(of_runs_tab)
    }

    /// The runs as they are typed.
    pub fn addresses(&self) -> Vec<PathBuf> {
        match &self.host {
            Some(host) => self.runs.iter().map(|run| host.spell(run)).collect(),
            None => self.runs.clone(),
        }
    }

    fn from_document(mut document: Value) -> Result<Self> {
        let version = document
            .as_object_mut()
            .and_then(|fields| fields.shift_remove("version"));
        match version.as_ref().and_then(Value::as_u64) {
            Some(VERSION) => {}
            Some(version) if version > VERSION => {
                return Err(too_new(version).advise("Update rankscope to open it."));
            }
            _ => {
                return Err(Error::new(
                    "this is no saved view: it has no valid \"version\"",
                ));
            }
        }
        let view: Self = serde_json::from_value(document).map_err(damaged)?;
        if view.runs.is_empty() {
            return Err(damaged("it names no run"));
        }
        Ok(view)
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let text = self.text_for(path)?;
        bytes::write_file(path, |out| {
            out.write_all(text.as_bytes()).map_err(cannot_write)
        })
    }

    /// The same for a file that only its owner is to read.
    pub fn write_privately(&self, path: &Path) -> Result<()> {
        let text = self.text_for(path)?;
        bytes::write_private_file(path, |out| {
            out.write_all(text.as_bytes()).map_err(cannot_write)
        })
    }

    fn text_for(&self, path: &Path) -> Result<String> {
        check_target(path)?;
        let folder = real_folder(path)?;
        let mut view = self.clone();
        if view.host.is_none() {
            for run in view.paths_mut() {
                *run = relative_to(&folder, run)?;
            }
        }
        let text = serde_json::to_string_pretty(&Versioned {
            version: VERSION,
            view: &view,
        })
        .map_err(|cause| cannot_write(cause).about(path))?;
        check_view_size(text.len() as u64).map_err(|error| error.about(path))?;
        Ok(text + "\n")
    }
}

fn document_of(bytes: &[u8]) -> Result<Value> {
    // Editors on Windows put a byte order mark first.
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if text.starts_with(&[0xFF, 0xFE]) || text.starts_with(&[0xFE, 0xFF]) {
        return Err(Error::new("the saved view is in UTF-16").advise("Save it as UTF-8."));
    }
    serde_json::from_slice(text).map_err(|cause| {
        if cause.is_eof() {
            Error::new(format!("the saved view is cut short: {cause}"))
        } else {
            damaged(cause)
        }
    })
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the saved view is damaged: {cause}"))
}

fn too_new(version: u64) -> Error {
    Error::new(format!(
        "the saved view is from a newer rankscope (version {version}; this one reads {VERSION})"
    ))
}

fn cannot_write(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot write: {cause}"))
}

/// The folder that the file is really in. `..` leads out of that one, whatever links led to it.
fn real_folder(path: &Path) -> Result<PathBuf> {
    let real = match path.canonicalize() {
        Ok(real) => real,
        Err(_) => with_real_folder(path)?,
    };
    Ok(real.parent().unwrap_or(&real).to_owned())
}

/// The path with the links in its folders followed. Its last name stays: a link `latest` is to lead to the next run.
fn with_real_folder(path: &Path) -> Result<PathBuf> {
    let resolve = || {
        let absolute = std::path::absolute(path)?;
        // A path can lead into an archive, which is no folder.
        let file = absolute.ancestors().find(|above| above.is_file());
        let last = file.unwrap_or(&absolute);
        match (last.parent(), last.file_name()) {
            (Some(folder), Some(_)) => {
                let below = absolute.strip_prefix(folder).unwrap_or(&absolute);
                Ok(folder.canonicalize()?.join(below))
            }
            _ => absolute.canonicalize(),
        }
    };
    resolve().map_err(|cause| Error::in_file(path, format!("cannot find its folder: {cause}")))
}

fn relative_to(folder: &Path, run: &Path) -> Result<PathBuf> {
    let run = with_real_folder(run)?;
    match pathdiff::diff_paths(&run, folder) {
        Some(relative) if relative.as_os_str().is_empty() => Ok(".".into()),
        Some(relative) => Ok(relative),
        // On Windows, another drive has no relative path.
        None => Ok(run),
    }
}

/// Without the leading `..` and `.`, which messages would show. `folder` has no links, so they can be taken literally.
fn joined(folder: &Path, run: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    let mut parts = run.components().peekable();
    while let Some(part) =
        parts.next_if(|part| matches!(part, Component::ParentDir | Component::CurDir))
    {
        if part == Component::ParentDir {
            path.pop();
        }
    }
    path.extend(parts);
    path
}
