//! A first picture of a trace, for while it is being opened and its timeline is being read.

use serde::{Deserialize, Serialize};

use super::study::Source;
use crate::figure::Look;

/// It waits for nothing. The answer is `None` where there is no such picture, or none yet.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PreviewOf {
    /// `None` stands for the run that is being opened.
    pub source: Option<Source>,
    pub look: Look,
    /// The picture fills in, so each request has a number that no earlier one had.
    pub turn: u64,
}
