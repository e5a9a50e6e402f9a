//! The door to files: checked ranges of one that is read, and the one way in which one is written.
//!
//! A reader opens its files through [`RunFiles`], which remembers what each looked like, and gets [`Bytes`]. Whoever
//! computes an answer from them does so inside [`Reads`], which withholds the answer if a file changed meanwhile.

mod access;
mod draft;
mod file_system;
pub mod glance;
mod handles;
pub mod limits;
mod lost_pages;
mod map;
mod open_file;
mod ranges;
mod read_ahead;
mod reads;
mod run_files;
mod scratch;
mod signals;
pub mod sink;
mod stamp;
mod versions;
mod whole_copy;
mod write;

pub use access::Access;
pub use ranges::Bytes;
pub use reads::Reads;
pub use run_files::RunFiles;
pub use scratch::{Scratch, remove_scratch_folders};
pub use signals::Postponed;
pub use whole_copy::{Room, copied_bytes};
pub use write::{write_file, write_private_file};
