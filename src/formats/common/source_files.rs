//! What profilers write in place of a source file.

use crate::model::{FileId, Symbols};

/// They write `<unknown file>`, `~unknown-file~` or `[libc.so]` where they know none.
pub fn is_real_file(path: &str) -> bool {
    !path.is_empty() && !path.starts_with(['<', '[', '~'])
}

/// Keeps the text in either case, since that is what names the file's row.
pub fn add_file(symbols: &mut Symbols, path: &str) -> FileId {
    symbols.add_file_entry(path, is_real_file(path))
}
