//! A file for each kind of figure. `distribution` holds what the plots of ranks share.

pub mod band;
pub mod changes;
pub mod distribution;
pub mod flame;
pub mod forecast;
pub mod gpus;
pub mod histogram;
pub mod history;
pub mod iterations;
pub mod kind_bands;
pub mod machine;
pub mod map;
pub mod matrix;
pub mod ranks;
pub mod scaling;
pub mod sizes;
pub mod sweep;
