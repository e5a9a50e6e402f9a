//! A small writer of OTF2 traces, in nanoseconds, with one communicator, one window and a thread team
//! for each process. Like Score-P it gives each thread region ids and a clock of its own.
//!
//! It knows the events of the demo. The tests add theirs on top of `encoding` and `Writer::begin_event`.

pub mod definitions;
pub mod encoding;
pub mod event;
pub mod layout;
mod thread;
mod writer;

pub use self::event::Event;
pub use self::layout::Layout;
pub use self::writer::Writer;
pub use crate::model::communication::Operation;
