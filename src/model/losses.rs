//! The warnings which mean that numbers are short or misplaced, and not merely that something is odd.

/// The texts of those warnings. Each is listed once, in the first field that applies to it.
#[derive(Clone, Debug, Default)]
pub struct Losses {
    /// Even the sums over all ranks and the whole run cannot be trusted.
    pub of_sums: Vec<String>,
    /// The sums hold, but some ranks' own values are missing.
    pub of_ranks: Vec<String>,
    /// Only what is read from the trace is short.
    pub of_trace: Vec<String>,
}
