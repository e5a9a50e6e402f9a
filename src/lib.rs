//! Reads the performance data of parallel programs: HPCToolkit databases, the profiles of Score-P, Scalasca,
//! Caliper and TAU, OTF2 and Chrome traces, and KaMPIng timers.
//!
//! Start with [`Experiment::open`]. The default feature `gui` builds the program's window, which a library user can
//! leave out with `default-features = false`.

#![deny(unsafe_code)]
// The layers below the window do not know whether it is built. The build with the window reports unused code.
#![cfg_attr(not(feature = "gui"), allow(dead_code, unused_imports))]

// `support` names this crate as the other tests do.
#[cfg(test)]
extern crate self as rankscope;

mod analysis;
#[warn(missing_docs)]
mod api;
#[cfg(feature = "gui")]
mod app;
mod bytes;
mod cache;
mod cli;
mod demo;
mod engine;
#[warn(missing_docs)]
mod error;
mod figure;
mod formats;

mod model;
mod order;
mod parallel;
mod progress;
mod protocol;
mod remote;
mod settings;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;
mod threads;
mod view;

pub use api::{Context, Experiment, Metric};
pub use error::{Error, Result};
pub use formats::hpctoolkit_xml::FileDb2;

/// What the binary, the tests and the benchmarks need. None of it is promised.
#[doc(hidden)]
pub mod internal {
    pub use crate::analysis::causes::{
        AnalysedTrace, Change, Scenario, calls_of, pop_times, predict,
    };
    pub use crate::analysis::compare::Comparison;
    pub use crate::analysis::filter::{Filter, Hide};
    pub use crate::analysis::table::{Column, Quantity, RowId, Table};
    pub use crate::analysis::view::{FlatLevel, ViewKind};
    #[cfg(feature = "gui")]
    pub use crate::app::{App, startup::Rasteriser};
    pub use crate::bytes::Access;
    pub use crate::cli::{Launch, in_process::InProcess};
    pub use crate::engine::Engine;
    pub use crate::engine::study::TableOf;
    pub use crate::figure::{Look, Mark, Size};
    pub use crate::model::{ContextId, Experiment, Kind, RankKind, Scope, Step, Ticks, TraceRowId};
    pub use crate::model::{
        FileId, Function, FunctionId, ModuleId, Site, Symbols, Tree, TreeBuilder,
    };
    pub use crate::progress::Progress;
    pub use crate::protocol::Study;
    pub use crate::protocol::source::MarginOf;
    pub use crate::remote::{Connection, Host, Prompts, Ssh, decode_as_either_end};
    pub use crate::settings::{Settings, ThemeChoice};
    pub use crate::view::Tab;

    /// Runs the program on its arguments.
    pub fn main() -> std::process::ExitCode {
        #[cfg(feature = "gui")]
        let open_window = crate::app::startup::run;
        #[cfg(not(feature = "gui"))]
        let open_window = |_| {
            Err(
                crate::Error::new("this rankscope was built without the window")
                    .advise("`rankscope --help` lists the subcommands."),
            )
        };
        crate::cli::main(open_window)
    }

    /// The requests and their replies.
    pub mod protocol {
        pub use crate::protocol::*;
    }

    /// The demo, and its writers.
    pub mod demo {
        pub use crate::demo::*;
    }
}
