//! The members of a tar file.

use std::cell::Cell;
use std::io::{self, Read};

use tar::EntryType;

use super::extraction::{Extraction, damaged};
use crate::error::Result;

const BLOCK: u64 = 512;
/// The library reads a long name or an extended header into memory, whatever its size.
const MOST_HEADER_BYTES: u64 = 1 << 20;

/// Fails once it has given as many bytes as it was allowed.
struct Rationed<'a> {
    stream: &'a mut dyn Read,
    allowed: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.read(buffer)?;
        let left = self.allowed.get().checked_sub(length as u64);
        let left =
            left.ok_or_else(|| io::Error::other("a header is larger than the limit of 1 MiB"))?;
        self.allowed.set(left);
        Ok(length)
    }
}

pub fn extract(stream: &mut dyn Read, extraction: &mut Extraction<'_>) -> Result<()> {
    let allowed = Cell::new(MOST_HEADER_BYTES);
    let mut archive = tar::Archive::new(Rationed {
        stream,
        allowed: &allowed,
    });
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let size = entry.size();
        let header_bytes = MOST_HEADER_BYTES - allowed.get();
        extraction.count(size.saturating_add(header_bytes))?;
        allowed.set(size);
        let name = entry.path().map_err(damaged)?.into_owned();
        let kind = entry.header().entry_type();
        // Old archives mark a folder only by its slash.
        let is_file = matches!(
            kind,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse
        ) && !entry.path_bytes().ends_with(b"/");
        if is_file {
            extraction.add_file(&name, size, &mut entry)?;
        } else {
            extraction.skip(size, &mut entry)?;
        }
        match (kind, entry.link_name().map_err(damaged)?) {
            (EntryType::Link, Some(first)) => extraction.add_second_name(&name, &first)?,
            (EntryType::Symlink, _) => extraction.links.push(name),
            _ => {}
        }
        allowed.set(MOST_HEADER_BYTES);
    }
    // A whole archive ends in a block of zeros, and gzip's checksum follows the padding after that.
    if MOST_HEADER_BYTES - allowed.get() < BLOCK {
        return Err(damaged("its end is missing"));
    }
    io::copy(&mut stream.take(16 * MOST_HEADER_BYTES), &mut io::sink()).map_err(damaged)?;
    Ok(())
}
