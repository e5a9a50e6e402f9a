//! Runs that are packed as tar or zip.
//!
//! An archive is unpacked into a private temporary folder, and read from there like any other. The rest of the program
//! knows only paths such as `runs.tgz/p8`: `formats` translates those on the way in, and errors on the way out.

mod extraction;
mod kinds;
mod tar_members;
mod unpacked;
mod zip_members;

pub use kinds::{explain_unsupported, is_archive};
pub use unpacked::{Unpacked, on_disk, unpack};
