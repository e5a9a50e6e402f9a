//! The numbers by which the files refer to metrics and threads.

use rankscope::internal::demo::recording::Recording;

#[derive(Clone, Copy)]
pub enum ValueScope {
    Function,
    Lexical,
    Execution,
}

impl ValueScope {
    pub const ALL: [Self; 3] = [Self::Function, Self::Lexical, Self::Execution];

    /// The two number spaces differ, as they do when hpcprof adds statistics.
    pub fn id(self, metric: usize, in_summary: bool) -> u16 {
        3 * metric as u16 + self as u16 + u16::from(in_summary)
    }
}

/// Real files hold their threads in any order; these hold them last to first, after the summary.
pub fn profile_of(recording: &Recording, thread: usize) -> u32 {
    (recording.threads.len() - thread) as u32
}
