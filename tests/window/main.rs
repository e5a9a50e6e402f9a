//! The window, driven as a user drives it, on the demo.
#![cfg(feature = "gui")]

mod browsing;
mod causes;
mod changes;
mod comparing;
mod density;
mod driver;
mod exploring;
mod figures;
mod gestures;
mod gpu;
mod images;
mod jobs;
#[cfg(target_os = "linux")]
mod leaks;
mod opening;
mod overview;
mod pictures;
mod ranks;
mod reference;
mod remote;
mod renderer;
mod room;
mod runs;
mod saved_views;
mod source;
mod state;
#[path = "../support/mod.rs"]
mod support;
mod timeline;
mod timers;
mod waits;
