//! What the subcommands print with.

pub mod causes;
pub mod json;
pub mod markdown;
pub mod parameters;
pub mod parquet;
pub mod rows;
pub mod text;
pub mod text_table;
