//! The regression gate. It never passes what it has not judged, and fails neither on a change too small to matter nor
//! on one that repetitions show to be noise.
//!
//! `costs` reads two runs and refuses those that are unfit, `configurations` sorts the measurements of a log, and
//! `judge` holds costs against the `limits`.

pub mod configurations;
pub mod costs;
mod judge;
mod limits;
mod verdict;

pub use self::judge::judge;
pub use self::limits::{Better, LEAST_SHARE, LeastChange, Limits};
pub use self::verdict::{Basis, Excess, Judgement, Outcome, Verdict};
