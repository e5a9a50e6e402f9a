//! CubePL, the language in which a report defines derived metrics.
//!
//! `parser` reads the scripts, and `interpreter` runs them without measured values, which leaves a `formula` over
//! other metrics: one for a `POSTDERIVED` metric, and one per call path for a `prederived` one. Most are a mask times
//! a stored metric, and so cost no more to read than that. `derivation` puts the metrics together.

mod derivation;
mod environment;
mod formula;
mod interpreter;
mod parser;
mod predefined;
mod prederived;
mod syntax;
mod value;

pub use derivation::derive;
