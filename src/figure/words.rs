//! Text that figures and the window share.

/// Messages and names start in lower case, so that they can follow other words.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
