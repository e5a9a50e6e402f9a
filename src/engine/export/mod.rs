//! Answers that are longer than a screen: all rows of a table, and all ranks of a row.

mod csv;
mod cursor;
mod rank_values;
mod row_block;
