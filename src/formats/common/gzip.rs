//! Files that may be gzipped as a whole.

use std::io::Read;
use std::path::Path;

use flate2::read::MultiGzDecoder;

use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::progress::Progress;

pub const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// The first bytes of a file, as they are stored.
pub fn start_of(path: &Path, length: u64) -> Option<Vec<u8>> {
    let file = Bytes::open(path).ok()?;
    let start = file.range(0, file.size().min(length), "the first bytes");
    Some(start.ok()?.into_owned())
}

/// The first bytes of a file, inflated if it is gzipped.
pub fn inflated_start_of(path: &Path, length: u64) -> Option<Vec<u8>> {
    inflated_start(&Bytes::open(path).ok()?, length)
}

pub fn inflated_start(file: &Bytes, length: u64) -> Option<Vec<u8>> {
    let stored = file.range(0, file.size().min(length + 4096), "the first bytes");
    let mut start = stored.ok()?.into_owned();
    if !start.starts_with(GZIP_MAGIC) {
        start.truncate(length as usize);
        return Some(start);
    }
    let mut inflated = Vec::new();
    MultiGzDecoder::new(&start[..])
        .take(length)
        .read_to_end(&mut inflated)
        .ok()?;
    Some(inflated)
}

/// Inflates into memory, but not to a size that no profile of `size_on_disk` bytes has.
pub fn gunzip(
    packed: &[u8],
    size_on_disk: u64,
    what: &str,
    progress: &Progress,
) -> Result<Vec<u8>> {
    const STEP: u64 = 4 << 20;
    let packed_size = size_on_disk.min(packed.len() as u64);
    let limit = packed_size.saturating_mul(200).clamp(32 << 20, 1 << 30);
    let mut decoder = MultiGzDecoder::new(packed);
    let mut unpacked = Vec::new();
    let damaged = |cause| {
        Error::new(format!("cannot inflate {what}: {cause}"))
            .advise("The file is cut or damaged; copy it again.")
    };
    while decoder
        .by_ref()
        .take(STEP)
        .read_to_end(&mut unpacked)
        .map_err(damaged)?
        > 0
    {
        progress.check()?;
        if unpacked.len() as u64 > limit {
            return Err(Error::new(format!(
                "{what} inflates from {packed_size} bytes to more than the limit of {limit}"
            ))
            .advise("If it is a real profile, store it without compression."));
        }
    }
    Ok(unpacked)
}
