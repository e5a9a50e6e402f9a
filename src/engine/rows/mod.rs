//! Naming rows, and finding them by name or from another view.

pub mod counterpart;
pub mod find;
pub mod label;
mod path;
pub mod traced;
