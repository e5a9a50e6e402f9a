//! From a plot to its figure. Each kind implements `MakeFigure` in a file here, and `requests` lays figures out.

mod band;
mod changes;
pub mod flame;
mod gpu;
mod iterations;
mod layout;
mod machine;
mod many_runs;
mod map;
mod matrix;
pub mod plotted;
mod rank_picture;
mod ranks;
mod requests;
mod scaling;
mod sizes;
#[cfg(test)]
mod tests;
mod timeline;
