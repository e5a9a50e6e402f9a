//! Runs the program as its users do, on files from the project's own writers.

mod api;
mod bad_input;
mod caliper;
mod causes;
mod cells;
mod chrome_traces;
mod clocks;
mod compare;
mod cube_metrics;
mod demo;
mod event_traces;
mod examples;
mod faults;
mod gate;
mod gpu;
mod info;
mod json_keys;
mod layers;
mod limits;
mod manual;
mod mutation;
mod options;
mod plot;
mod process;
mod program;
mod remote;
mod runs;
mod sampled_ranks;
mod saved_views;
#[path = "../support/mod.rs"]
mod support;
mod tau;
mod timeline;
mod trace;
mod tree;
mod whose_time;
