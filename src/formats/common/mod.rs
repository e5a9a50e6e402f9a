//! What several readers share.

pub mod bare_calls;
pub mod gzip;
pub mod hpctoolkit;
pub mod hpctoolkit_functions;
pub mod hpctoolkit_samples;
pub mod hpctoolkit_trace;
pub mod limits;
pub mod masters;
pub mod nodes;
pub mod path_tree;
pub mod paths;
pub mod region;
pub mod region_kinds;
pub mod runtime_names;
pub mod score_p;
pub mod source_files;
pub mod text;
