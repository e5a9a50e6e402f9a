//! The made-up solver of the demo. `program` runs on a simulated `machine` to give HPCToolkit's samples, and `trace`
//! is a smaller job that records events.

mod code;
mod machine;
mod program;
pub mod sources;
pub mod trace;

pub use program::simulate;
