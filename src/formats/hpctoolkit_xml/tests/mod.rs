//! The reader, on databases that are spelt out as text and on those of the project's writer.

mod spelt_out;
mod written;
