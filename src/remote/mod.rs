//! Runs that stay on another host.
//!
//! ```text
//! Connection ⇄ ssh HOST rankscope serve ⇄ serve → Engine
//! ```
//!
//! An `Address` names the host. `Ssh` makes the command, and `askpass` brings its questions to the window. A
//! `Connection` is the `Backend` over that command's standard input and output, and `serve` is its far end. The two
//! exchange a `greeting`, and then each `message` in a `frame`. `Hosts` keeps one connection for each host.

mod address;
pub mod askpass;
mod connection;
mod encoding;
mod frame;
mod greeting;
mod heartbeat;
mod hosts;
mod link;
mod message;
mod process;
mod reply_cache;
mod server;
mod ssh;
#[cfg(test)]
mod tests;
mod transcript;

pub use address::{Address, Host, split_host};
pub use connection::{Connection, Prompts};
pub use hosts::Hosts;
pub use link::LinkState;
pub use message::decode_as_either_end;
pub use server::serve;
pub use ssh::Ssh;
