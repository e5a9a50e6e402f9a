//! Which parts of a source file are comments, keywords and so on. The window gives each kind its colour.

use std::sync::{Arc, LazyLock};

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use crate::engine::jobs::Task;

use crate::error::Result;
use crate::progress::Progress;
use crate::protocol::Backend;
use crate::protocol::source::SourceText;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    Plain,
    Comment,
    Text,
    Number,
    Keyword,
    Function,
}

/// The first scope that matches wins, from the innermost of a piece's scopes outwards.
const SCOPES: [(&str, Token); 10] = [
    ("comment", Token::Comment),
    ("string", Token::Text),
    ("constant", Token::Number),
    ("keyword.operator.word", Token::Keyword),
    ("keyword.operator", Token::Plain),
    ("keyword", Token::Keyword),
    ("storage", Token::Keyword),
    ("entity.name.function", Token::Function),
    ("support.function", Token::Function),
    ("variable.function", Token::Function),
];

/// A line's pieces, each with the byte at which it ends.
pub type Pieces = Vec<(usize, Token)>;

/// The grammars take up to a millisecond a line, so only a few blocks of lines around the screen are coloured.
const BLOCK: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ColoursOf {
    text: Arc<SourceText>,
    block: usize,
}

pub struct Colours {
    text: Arc<SourceText>,
    first: usize,
    /// It ends early where the language is unknown or its grammar fails.
    lines: Vec<Pieces>,
}

impl ColoursOf {
    /// For a screen that starts at the line with this index.
    pub fn around(text: &Arc<SourceText>, index: usize) -> Self {
        Self {
            text: text.clone(),
            block: index / BLOCK,
        }
    }
}

impl Colours {
    pub fn of_line(&self, text: &SourceText, index: usize) -> Option<&Pieces> {
        if *self.text != *text {
            return None;
        }
        self.lines.get(index.checked_sub(self.first)?)
    }
}

impl Task for ColoursOf {
    type Output = Colours;

    fn run(&self, _: &dyn Backend, progress: &Progress) -> Result<Arc<Colours>> {
        // The block before the screen's tells whether that starts inside a comment.
        let mut colours = Colours {
            text: self.text.clone(),
            first: self.block.saturating_sub(1) * BLOCK,
            lines: Vec::new(),
        };
        let Some(syntax) = self
            .text
            .path
            .extension()
            .and_then(|extension| syntax(&extension.to_string_lossy()))
        else {
            return Ok(Arc::new(colours));
        };
        let lines = self
            .text
            .lines
            .iter()
            .take((self.block + 2) * BLOCK)
            .skip(colours.first);
        progress.begin("Colouring the source", lines.len() as u64);
        let scopes: Vec<(Scope, Token)> = SCOPES
            .iter()
            .filter_map(|&(name, token)| Some((Scope::new(name).ok()?, token)))
            .collect();
        let mut state = ParseState::new(syntax);
        let mut stack = ScopeStack::new();
        for line in lines {
            progress.advance(1)?;
            let Some(pieces) = pieces(line, &mut state, &mut stack, &scopes) else {
                break;
            };
            colours.lines.push(pieces);
        }
        Ok(Arc::new(colours))
    }
}

fn syntax(extension: &str) -> Option<&'static SyntaxReference> {
    let extension = extension.to_lowercase();
    SYNTAXES.find_syntax_by_extension(match extension.as_str() {
        "cu" | "cuh" | "hip" | "cl" | "h" | "tcc" | "txx" | "tpp" => "cpp",
        "cuf" | "f18" => "f90",
        "ftn" => "f",
        other => other,
    })
}

fn pieces(
    line: &str,
    state: &mut ParseState,
    stack: &mut ScopeStack,
    scopes: &[(Scope, Token)],
) -> Option<Pieces> {
    let mut pieces = Pieces::new();
    let mut close = |end: usize, stack: &ScopeStack| {
        let token_of = |scope: &Scope| {
            scopes
                .iter()
                .find(|(known, _)| known.is_prefix_of(*scope))
                .map(|&(_, token)| token)
        };
        let token = stack
            .as_slice()
            .iter()
            .rev()
            .find_map(token_of)
            .unwrap_or(Token::Plain);
        match pieces.last_mut() {
            Some(last) if last.1 == token => last.0 = end,
            last if end > last.as_ref().map_or(0, |last| last.0) => pieces.push((end, token)),
            _ => {}
        }
    };
    for (at, change) in state.parse_line(&format!("{line}\n"), &SYNTAXES).ok()? {
        close(at.min(line.len()), stack);
        stack.apply(&change).ok()?;
    }
    close(line.len(), stack);
    Some(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_languages_of_parallel_programs_are_known() {
        for (extension, language) in [
            ("c", "C"),
            ("cc", "C++"),
            ("cu", "C++"),
            ("F90", "Fortran (Modern)"),
            ("f", "Fortran (Fixed Form)"),
            ("py", "Python"),
        ] {
            assert_eq!(syntax(extension).unwrap().name, language);
        }
    }

    #[test]
    fn a_comment_goes_on_over_its_lines() {
        let file = tempfile::Builder::new().suffix(".c").tempfile().unwrap();
        std::fs::write(&file, "\n".repeat(3 * BLOCK - 1) + "/* a\nb */ return 1;").unwrap();
        let text = Arc::new(SourceText::read(file.path()).unwrap());
        let colours = ColoursOf::around(&text, 3 * BLOCK)
            .run(&crate::engine::Engine::default(), &Progress::default())
            .unwrap();
        let line = colours.of_line(&text, 3 * BLOCK).unwrap();
        assert_eq!(
            line[..3],
            [(4, Token::Comment), (5, Token::Plain), (11, Token::Keyword)]
        );
        assert_eq!(colours.of_line(&text, 0), None);
    }
}
