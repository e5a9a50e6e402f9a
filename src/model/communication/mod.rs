//! What the rows of a trace told each other: messages, collectives and one-sided accesses, and the
//! counters that were read meanwhile.
//!
//! The methods that take a window, ascending rows and a limit cost by the rows and the limit, however
//! many events the window holds.

mod call;
mod caveat;
mod clocks;
mod collective;
mod counter;
mod ids;
mod log;
mod lookup;
mod message;
mod pattern;
mod rma;
mod team;
mod thinning;
mod wait;

pub use call::*;
pub use caveat::*;
pub use clocks::*;
pub use collective::*;
pub use counter::*;
pub use ids::*;
pub use log::*;
pub use message::*;
pub use pattern::*;
pub use rma::*;
pub use team::*;
pub use thinning::*;
pub use wait::*;
