//! The members of a zip file.

use std::io::{Read, Seek};
use std::path::PathBuf;

use zip::ZipArchive;
use zip::result::ZipError;

use super::extraction::{Extraction, MOST_ENTRIES, damaged, too_many_entries};
use crate::error::{Error, Result};

pub fn extract(file: impl Read + Seek, extraction: &mut Extraction<'_>) -> Result<()> {
    let mut archive = ZipArchive::new(file).map_err(explain)?;
    if archive.len() > MOST_ENTRIES {
        return Err(too_many_entries());
    }
    if let Some(size) = archive.decompressed_size() {
        extraction.check_room(size.try_into().unwrap_or(u64::MAX))?;
    }
    for position in 0..archive.len() {
        let mut member = archive.by_index(position).map_err(explain)?;
        let size = member.size();
        // Members can share their packed bytes, so reading those counts too.
        extraction.count(size.max(member.compressed_size()))?;
        // Windows' own tools have written backslashes.
        let name = PathBuf::from(member.name().replace('\\', "/"));
        if member.is_symlink() {
            extraction.links.push(name);
        } else if !member.is_dir() {
            extraction.add_file(&name, size, &mut member)?;
        }
    }
    Ok(())
}

fn explain(cause: ZipError) -> Error {
    match cause {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::new(format!("cannot unpack it: {cause}"))
                .advise("Unpack it with unzip, and give the folder.")
        }
        _ => damaged(cause),
    }
}
