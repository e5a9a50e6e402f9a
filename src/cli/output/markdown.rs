//! Markdown for a pull request or a notebook: a verdict first, then short tables.
//!
//! All that goes in is plain text. Names come from the user's files, so none may become markup, a link or a mention.

use super::text_table::{Align, TextTable};
use crate::bytes::sink::{Sink, printable};
use crate::error::Result;

pub struct Markdown<'a, 'sink> {
    out: &'a mut Sink<'sink>,
    has_blocks: bool,
}

impl<'a, 'sink> Markdown<'a, 'sink> {
    pub fn new(out: &'a mut Sink<'sink>) -> Self {
        Self {
            out,
            has_blocks: false,
        }
    }

    /// The answer in a sentence or two, in bold. It comes first.
    pub fn verdict(&mut self, text: &str) -> Result<()> {
        self.begin_block()?;
        writeln!(self.out, "**{}**", escape(text))
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        self.begin_block()?;
        writeln!(self.out, "#### {}", escape(text))
    }

    pub fn paragraph(&mut self, text: &str) -> Result<()> {
        self.begin_block()?;
        writeln!(self.out, "{}", escape(text))
    }

    /// Writes nothing where there are no items.
    pub fn bullets(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        for (index, item) in items.into_iter().enumerate() {
            if index == 0 {
                self.begin_block()?;
            }
            writeln!(self.out, "- {}", escape(item.as_ref()))?;
        }
        Ok(())
    }

    /// Writes nothing where there are no rows.
    pub fn table(&mut self, table: &TextTable) -> Result<()> {
        if table.line_count() < 2 {
            return Ok(());
        }
        self.begin_block()?;
        let columns = table.filled_columns();
        for line in 0..table.line_count() {
            for column in &columns {
                write!(self.out, "| {} ", escape_cell(&column.lines[line]))?;
            }
            writeln!(self.out, "|")?;
            if line > 0 {
                continue;
            }
            for column in &columns {
                self.out.put(match column.align {
                    Align::Left => "|:--",
                    Align::Right => "|--:",
                })?;
            }
            writeln!(self.out, "|")?;
        }
        Ok(())
    }

    fn begin_block(&mut self) -> Result<()> {
        if self.has_blocks {
            writeln!(self.out)?;
        }
        self.has_blocks = true;
        Ok(())
    }
}

/// For text that begins a line.
fn escape(text: &str) -> String {
    let mut escaped = escape_words(text, false);
    // These would begin a list, a quotation or a rule.
    let after_digits = escaped.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let digits = escaped.len() - after_digits.len();
    let is_marker = if digits == 0 {
        escaped.starts_with(['-', '+', '>', '='])
    } else {
        after_digits.starts_with(". ") || after_digits.starts_with(") ")
    };
    if is_marker {
        escaped.insert(digits, '\\');
    }
    escaped
}

/// A cell keeps its indentation, which shows a row's depth.
fn escape_cell(text: &str) -> String {
    let indent = text.len() - text.trim_start_matches(' ').len();
    "&nbsp;".repeat(indent) + &escape_words(text, true)
}

fn escape_words(text: &str, is_in_table: bool) -> String {
    let text = printable(text);
    let escape_word = |word: &str| {
        // Forges make links of these even behind a backslash, but not in code.
        let is_linked = ["@", "#", "://", "www."]
            .iter()
            .any(|mark| word.contains(mark));
        if !is_linked {
            with_backslashes(word)
        } else if is_in_table {
            as_code(&word.replace('|', "\\|"))
        } else {
            as_code(word)
        }
    };
    let words: Vec<String> = text.split_whitespace().map(escape_word).collect();
    words.join(" ")
}

fn with_backslashes(word: &str) -> String {
    let letters: Vec<char> = word.chars().collect();
    let mut escaped = String::with_capacity(word.len());
    for (index, &letter) in letters.iter().enumerate() {
        let is_special = match letter {
            '\\' | '`' | '*' | '[' | ']' | '<' | '|' | '&' | '~' | '$' => true,
            // Within a word, as in MPI_Send, it is no emphasis.
            '_' => {
                let follows_letter = index > 0 && letters[index - 1].is_alphanumeric();
                let next = letters.get(index + 1);
                !(follows_letter && next.is_some_and(|next| next.is_alphanumeric()))
            }
            _ => false,
        };
        if is_special {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// The fence is longer than any run of backticks inside.
fn as_code(word: &str) -> String {
    let backticks = word.matches('`').count();
    let fence = "`".repeat(backticks + 1);
    if backticks == 0 {
        format!("{fence}{word}{fence}")
    } else {
        format!("{fence} {word} {fence}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(escape("MPI_Send in __f_"), r"MPI_Send in \_\_f\_");
        assert_eq!(escape("<img> [a](b) *p"), r"\<img> \[a\](b) \*p");
        assert_eq!(escape("!$omp for @a.c:3"), r"!\$omp for `@a.c:3`");
        assert_eq!(escape("@a`b"), "`` @a`b ``");
        assert_eq!(escape("1. a\nb"), r"1\. a\\nb");
        assert_eq!(escape("1.5 s"), "1.5 s");
        assert_eq!(escape_cell("  a|b #1|"), r"&nbsp;&nbsp;a\|b `#1\|`");
    }
}
