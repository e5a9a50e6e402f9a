//! The requests that serve every kind of plot.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::kinds::Plot;
use crate::figure::Look;
use crate::protocol::study::Study;

/// For a pane, with what hovering says.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DrawingOf(pub Plot, pub Look);

/// For a file, whose subtitle says what the study leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SceneOf(pub Plot, pub Look);

/// A part of the plot's data as CSV.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PlotCsvOf {
    pub plot: Plot,
    pub look: Look,
    /// 0, or the `next` of the block before.
    pub offset: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PlotCsvBlock {
    pub bytes: Vec<u8>,
    /// `None` after the last block.
    pub next: Option<usize>,
}

/// Fails if writing to the path would change a file of the study's runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CheckExportPath {
    /// `None` for many runs, which are not open. Then the path must not be any run.
    pub study: Option<Study>,
    pub path: PathBuf,
}
