//! A message as bytes: a length of four bytes, so many bytes of zlib, and a line feed.
//!
//! zlib brings a checksum. The line feed makes launchers that pass output on by lines, as `srun` does, pass the frame
//! on at once.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::ZlibDecoder;
use flate2::write::ZlibEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encoding;
use crate::error::{Error, Result};

/// Higher levels take longer than the bytes that they save would take on a slow link.
const LEVEL: Compression = Compression::new(3);

const END: u8 = b'\n';

/// What travels in frames.
pub trait Message: Serialize + DeserializeOwned {
    /// The most bytes that one may take, compressed or not.
    const LIMIT: usize;
}

pub fn encode<M: Message>(message: &M) -> Result<Vec<u8>> {
    let cannot_send = |cause: &dyn std::fmt::Display| {
        Error::new(format!(
            "a message cannot be sent to the other host: {cause}"
        ))
    };
    let plain = encoding::to_bytes(message).map_err(|cause| match cause {
        // The one custom error of serde's own types.
        postcard::Error::SerdeSerCustom => cannot_send(&"it has a path that is not valid UTF-8"),
        cause => cannot_send(&cause),
    })?;
    let too_large = || cannot_send(&format!("it is larger than {} MiB", M::LIMIT >> 20));
    if plain.len() > M::LIMIT {
        return Err(too_large());
    }
    let mut encoder = ZlibEncoder::new(vec![0; 4], LEVEL);
    encoder
        .write_all(&plain)
        .map_err(|cause| cannot_send(&cause))?;
    let mut frame = encoder.finish().map_err(|cause| cannot_send(&cause))?;
    let length = frame.len() - 4;
    if length > M::LIMIT {
        return Err(too_large());
    }
    frame[..4].copy_from_slice(&(length as u32).to_le_bytes());
    frame.push(END);
    Ok(frame)
}

/// The next message with its uncompressed size, or `None` where the input ends, between frames or within one.
pub fn read<M: Message>(input: &mut impl Read) -> Result<Option<(M, usize)>> {
    let mut header = [0; 4];
    if input.read_exact(&mut header).is_err() {
        return Ok(None);
    }
    let length = u32::from_le_bytes(header) as usize;
    if length > M::LIMIT {
        return Err(garbled(format!("a message claims {length} bytes")));
    }
    // The buffer grows with what really arrives.
    let mut stored = Vec::new();
    let outcome = input.take(length as u64 + 1).read_to_end(&mut stored);
    if outcome.is_err() || stored.len() <= length {
        return Ok(None);
    }
    if stored.pop() != Some(END) {
        return Err(garbled("a message does not end where it should"));
    }
    let plain = inflate(&stored, M::LIMIT).map_err(garbled)?;
    Ok(Some((decode(&plain)?, plain.len())))
}

fn inflate(stored: &[u8], limit: usize) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    ZlibDecoder::new(stored)
        .take(limit as u64 + 1)
        .read_to_end(&mut plain)?;
    if plain.len() > limit {
        return Err(io::Error::other("a message unpacks to more than its limit"));
    }
    Ok(plain)
}

pub fn decode<M: Message>(plain: &[u8]) -> Result<M> {
    match encoding::from_bytes(plain) {
        Ok((message, [])) => Ok(message),
        Ok(_) => Err(garbled("a message is longer than its content")),
        Err(cause) => Err(garbled(cause)),
    }
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "the other end sent something that is not rankscope's protocol ({cause})"
    ))
}
