//! The choice between a memory map and positioned reads.

use std::path::Path;

use clap::ValueEnum;

use super::file_system;
use crate::error::{Error, Result};

/// How a file's bytes are reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, ValueEnum)]
pub enum Access {
    /// A map on a local file system, and positioned reads on any other.
    #[default]
    Auto,
    /// A memory map, wherever the system grants one.
    #[value(name = "mapped")]
    Map,
    /// Positioned reads, which need no address space.
    #[value(name = "positioned")]
    Read,
}

impl Access {
    /// Whether to expect that each call for a file at this path waits for a server.
    pub fn has_slow_calls(self, path: &Path) -> bool {
        match self {
            Self::Auto => file_system::is_remote(path),
            Self::Map => false,
            Self::Read => true,
        }
    }

    /// What `RANKSCOPE_READ` asks for.
    pub fn from_environment() -> Result<Self> {
        match std::env::var("RANKSCOPE_READ") {
            Ok(word) if !word.is_empty() => Self::from_str(&word, true).map_err(|_| {
                Error::new(format!("RANKSCOPE_READ is {word}"))
                    .advise("Set it to auto, mapped or positioned.")
            }),
            _ => Ok(Self::Auto),
        }
    }
}
