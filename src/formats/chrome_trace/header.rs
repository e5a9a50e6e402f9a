//! What a file says beside its events.
//!
//! Only keys that the profiler itself writes are read. What users add can hold their whole environment, secrets
//! included, which must not reach a report.

use std::collections::BTreeMap;

use super::json::{Cursor, Parsed, Scalar};
use super::number::{integer, scaled};

/// Each key with what it is called in a report.
const VERSIONS: [(&[u8], &str); 4] = [
    (b"cuda_runtime_version", "CUDA runtime"),
    (b"cuda_driver_version", "CUDA driver"),
    (b"hip_runtime_version", "HIP runtime"),
    (b"hip_driver_version", "HIP driver"),
];

const MOST_DEVICES: usize = 256;

#[derive(Clone, Default)]
pub struct Header {
    /// It has a key that only Kineto, PyTorch's profiler, writes.
    pub is_kineto: bool,
    pub rank: Option<u32>,
    pub world_size: Option<u32>,
    pub backend: Option<String>,
    pub host: Option<String>,
    /// Nanoseconds to add to every time.
    pub base_time: Option<i64>,
    /// By its id, the model of each GPU.
    pub devices: BTreeMap<i128, String>,
    pub versions: Vec<(&'static str, String)>,
}

impl Header {
    /// The model of the GPU with this pid. AMD's tracer counts CPUs among the devices, so its pids are not these ids.
    pub fn model_of(&self, pid: Option<i128>) -> Option<&str> {
        if let Some(model) = pid.and_then(|pid| self.devices.get(&pid)) {
            return Some(model);
        }
        let first = self.devices.values().next()?;
        let are_alike = self.devices.values().all(|model| model == first);
        are_alike.then_some(first)
    }

    pub fn wants(key: &[u8]) -> bool {
        let is_version = VERSIONS.iter().any(|&(known, _)| known == key);
        is_version
            || Self::proves_trace(key)
            || matches!(
                key,
                b"schemaVersion" | b"baseTimeNanoseconds" | b"host_name"
            )
    }

    /// Whether a file with this key is a trace, even if it is cut before its events.
    pub fn proves_trace(key: &[u8]) -> bool {
        matches!(key, b"distributedInfo" | b"deviceProperties")
    }

    /// Reads the value of a key that it wants. That may be done again with more of the text.
    pub fn parse(&mut self, key: &[u8], cursor: &mut Cursor<'_>) -> Parsed<()> {
        match key {
            b"distributedInfo" => return self.parse_distribution(cursor),
            b"deviceProperties" => return self.parse_devices(cursor),
            _ => {}
        }
        let value = cursor.scalar()?;
        match key {
            b"schemaVersion" => self.is_kineto = true,
            b"baseTimeNanoseconds" => self.base_time = value.raw().and_then(|raw| scaled(raw, 0)),
            b"host_name" => self.host = value.label(),
            _ => {
                if let Some(&(_, title)) = VERSIONS.iter().find(|&&(known, _)| known == key)
                    && let Some(version) = value.label()
                {
                    self.versions.retain(|&(other, _)| other != title);
                    self.versions.push((title, version));
                }
            }
        }
        Ok(())
    }

    fn parse_distribution(&mut self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        self.is_kineto = true;
        cursor.members(|cursor, key| {
            let value = cursor.scalar()?;
            match key {
                b"rank" => self.rank = process_number(value),
                b"world_size" => self.world_size = process_number(value),
                b"backend" => self.backend = value.label(),
                _ => {}
            }
            Ok(())
        })
    }

    fn parse_devices(&mut self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        self.devices.clear();
        cursor.elements(|cursor| {
            let mut id = None;
            let mut model = None;
            cursor.members(|cursor, key| {
                let value = cursor.scalar()?;
                match key {
                    b"id" => id = value.raw().and_then(integer),
                    b"name" => model = value.label(),
                    _ => {}
                }
                Ok(())
            })?;
            if self.devices.len() < MOST_DEVICES {
                self.devices.extend(id.zip(model));
            }
            Ok(())
        })
    }
}

/// It is below 2³¹, which leaves room to number further processes after it.
pub fn process_number(value: Scalar<'_>) -> Option<u32> {
    let number = i32::try_from(integer(value.raw()?)?).ok()?;
    u32::try_from(number).ok()
}
