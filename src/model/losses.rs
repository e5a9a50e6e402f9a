//! The warnings which mean that numbers are short or misplaced, and not merely that something is odd.

/// Each is the text of a warning, under the widest part of the run that it affects.
#[derive(Clone, Debug, Default)]
pub struct Losses {
    /// Even the sums over all ranks and the whole run cannot be trusted.
    pub of_sums: Vec<String>,
    /// The sums hold, but some ranks' own values are missing.
    pub of_ranks: Vec<String>,
    /// Only what is read from the trace is short.
    pub of_trace: Vec<String>,
}
