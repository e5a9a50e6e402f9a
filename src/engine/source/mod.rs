//! A row's source: where it is in each run, the file's text, and what each of its lines costs.

mod locate;
mod margin;
mod places;
mod row_source;
mod text;
