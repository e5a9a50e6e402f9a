//! The anchor: the small file that names a trace and says how its other files are laid out.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::fields::Fields;
use super::unfinished;
use crate::bytes::RunFiles;
use crate::bytes::glance;
use crate::error::Result;
use crate::formats::common::paths::folder_of;

const MAGIC: &[u8] = b"OTF2\0";

pub struct Anchor {
    pub global_definitions: PathBuf,
    /// Holds each location's files.
    pub location_folder: PathBuf,
    pub event_chunk_size: u64,
    pub definition_chunk_size: u64,
    pub definition_count: u64,
    pub version: String,
    pub machine: String,
    pub creator: String,
    pub description: String,
}

/// The anchors that a path stands for: itself, those in it, or the one beside its definitions.
pub fn find(path: &Path) -> Vec<PathBuf> {
    if glance::is_dir(path) {
        files_with_extension(path, "otf2")
    } else if has_extension(path, "otf2") || has_magic(path) || is_older_format(path) {
        vec![path.to_owned()]
    } else if has_extension(path, "def") && glance::is_file(&path.with_extension("otf2")) {
        vec![path.with_extension("otf2")]
    } else {
        Vec::new()
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn files_with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = glance::paths_in(folder).unwrap_or_default();
    let is_hidden = |path: &Path| {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    files
        .retain(|path| has_extension(path, extension) && !is_hidden(path) && glance::is_file(path));
    files
}

fn has_magic(path: &Path) -> bool {
    let mut start = [0; 7];
    glance::is_file(path)
        && std::fs::File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start.ends_with(MAGIC)
}

fn is_older_format(path: &Path) -> bool {
    let has_otf_definitions = || {
        ["0.def", "0.def.z"]
            .iter()
            .any(|ending| glance::is_file(&path.with_extension(ending)))
    };
    has_extension(path, "elg")
        || has_extension(path, "esd")
        || has_extension(path, "otf") && has_otf_definitions()
}

impl Anchor {
    pub fn read(path: &Path, files: &RunFiles) -> Result<Self> {
        let file = files.open_unmapped(path)?;
        let bytes = file.range(0, file.size().min(1 << 20), "the anchor")?;
        let damaged = || {
            file.error("the OTF2 anchor is cut or damaged")
                .advise("Copy the trace again from where it was written.")
        };
        if is_older_format(path) {
            return Err(file
                .error("an OTF 1 or EPILOG trace, which is not OTF2")
                .advise("Record it with Score-P."));
        }
        let mut fields = Fields::after_mark(&bytes).ok_or_else(damaged)?;
        if !bytes[2..].starts_with(MAGIC) {
            return Err(damaged());
        }
        let (anchor, storage) =
            Self::parse(&mut fields, definitions_beside(path)?).ok_or_else(damaged)?;
        match refusal(storage) {
            Some((cause, advice)) => Err(file.error(cause).advise(advice)),
            None => Ok(anchor),
        }
    }

    /// Also returns the trace format, the substrate and the compression.
    fn parse(fields: &mut Fields<'_>, global_definitions: PathBuf) -> Option<(Self, [u8; 3])> {
        fields.text()?;
        let layout = fields.u8()?;
        if layout == 0 {
            return None;
        }
        let format = fields.u8()?;
        let version = format!("{}.{}.{}", fields.u8()?, fields.u8()?, fields.u8()?);
        let mut chunk_size = || {
            fields
                .u64()
                .filter(|size| (1 << 10..=1 << 30).contains(size))
        };
        let event_chunk_size = chunk_size()?;
        let definition_chunk_size = chunk_size()?;
        let storage = [format, fields.u8()?, fields.u8()?];
        let _location_count = fields.u64()?;
        let anchor = Self {
            location_folder: global_definitions.with_extension(""),
            global_definitions,
            event_chunk_size,
            definition_chunk_size,
            version,
            definition_count: fields.u64()?,
            machine: fields.text()?,
            creator: fields.text()?,
            description: fields.text()?,
        };
        Some((anchor, storage))
    }
}

fn refusal([format, substrate, compression]: [u8; 3]) -> Option<(&'static str, &'static str)> {
    match (format, substrate, compression) {
        (3.., _, _) => Some((
            "the trace has a newer layout than OTF2 3 writes",
            "Look for a newer rankscope.",
        )),
        (_, 2, _) => Some((
            "the events are packed into SIONlib containers",
            "Record the trace again with SCOREP_TRACING_USE_SION=false.",
        )),
        (_, 3, _) => Some((
            "the tracer was told to write no event files",
            "Record the trace again with files.",
        )),
        (_, _, 2) => Some((
            "the trace is compressed with zlib",
            "Record it again without compression.",
        )),
        _ => None,
    }
}

/// The definitions have the anchor's name, unless the anchor alone was renamed.
fn definitions_beside(anchor: &Path) -> Result<PathBuf> {
    let named = anchor.with_extension("def");
    if glance::is_file(&named) {
        return Ok(named);
    }
    let mut orphans = files_with_extension(folder_of(anchor), "def");
    orphans.retain(|path| {
        glance::is_dir(&path.with_extension("")) && !glance::exists(&path.with_extension("otf2"))
    });
    match <[PathBuf; 1]>::try_from(orphans) {
        Ok([only]) => Ok(only),
        Err(_) => Err(unfinished::without_definitions(&named)),
    }
}
