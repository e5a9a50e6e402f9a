//! Which parts of a source file are comments, keywords and so on. The window gives each kind its colour.

use std::sync::{Arc, LazyLock};

use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

use super::text::SourceText;
use crate::error::Result;
use crate::progress::Progress;
use crate::query::{Engine, Query};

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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ColoursOf(pub Arc<SourceText>);

impl Query for ColoursOf {
    /// By line. It ends early where the language is unknown or its grammar fails.
    type Answer = Vec<Pieces>;

    fn run(&self, _: &Engine, progress: &Progress) -> Result<Vec<Pieces>> {
        let text = &self.0;
        let Some(syntax) = text.path.extension().and_then(|extension| syntax(&extension.to_string_lossy())) else {
            return Ok(Vec::new());
        };
        progress.begin("Colouring the source", text.lines.len() as u64);
        let scopes: Vec<(Scope, Token)> =
            SCOPES.iter().filter_map(|&(name, token)| Some((Scope::new(name).ok()?, token))).collect();
        let (mut state, mut stack, mut lines) = (ParseState::new(syntax), ScopeStack::new(), Vec::new());
        for line in &text.lines {
            progress.advance(1)?;
            let Some(pieces) = pieces(line, &mut state, &mut stack, &scopes) else { break };
            lines.push(pieces);
        }
        Ok(lines)
    }

    fn weight(lines: &Vec<Pieces>) -> usize {
        // The key holds the text, which is about as large again.
        lines.iter().map(|pieces| 2 * (size_of::<Pieces>() + size_of_val(&pieces[..]))).sum()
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

fn pieces(line: &str, state: &mut ParseState, stack: &mut ScopeStack, scopes: &[(Scope, Token)]) -> Option<Pieces> {
    let mut pieces = Pieces::new();
    let mut close = |end: usize, stack: &ScopeStack| {
        let token_of =
            |scope: &Scope| scopes.iter().find(|(known, _)| known.is_prefix_of(*scope)).map(|&(_, token)| token);
        let token = stack.as_slice().iter().rev().find_map(token_of).unwrap_or(Token::Plain);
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
        std::fs::write(&file, "/* a\nb */ return 1;").unwrap();
        let text = Arc::new(SourceText::read(file.path()).unwrap());
        let lines = ColoursOf(text).run(&Engine::default(), &Progress::default()).unwrap();
        assert_eq!(lines[0], [(4, Token::Comment)]);
        assert_eq!(lines[1][..3], [(4, Token::Comment), (5, Token::Plain), (11, Token::Keyword)]);
    }
}
