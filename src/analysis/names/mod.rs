//! Function names as people want to read and type them.
//!
//! `demangle` gives the source's name, `declaration` takes it apart, `fold` shortens one name, and `short` does so
//! without making two functions look alike.

mod declaration;
mod demangle;
mod fold;
mod short;
mod tokens;

pub use declaration::Declaration;
pub use demangle::demangle;
pub use fold::shorten;
pub use short::{ShortNames, path_ending};
