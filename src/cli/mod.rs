//! The command line: from arguments to requests, and from replies to text, CSV or JSON.

mod commands;
pub mod in_process;
mod invocation;
mod login;
mod option_list;
mod options;
mod output;
mod parser;
mod run;
mod saved_views;
mod session;
pub mod view_options;
mod window;

pub use commands::plot;
pub use run::main;
pub use window::Launch;
