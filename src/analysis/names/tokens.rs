//! Cuts a C++ name into words and punctuation, and tells how deep in brackets each lies.

/// A word such as `grid::Field` or `operator<<`, or one letter of anything else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub text: &'a str,
    /// Its position in the name.
    pub start: usize,
    /// How many `<…>` and `(…)` hold it. A bracket counts as outside of its own pair.
    pub depth: usize,
}

impl Token<'_> {
    pub fn opens(&self) -> bool {
        matches!(self.text, "<" | "(")
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(is_in_word)
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The operators whose symbols are no brackets, the longest first.
const BRACKET_OPERATORS: [&str; 12] = [
    "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">",
];

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | ':' | '~' | '$' | '#' | '.')
}

pub fn tokens(name: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut open: Vec<&str> = Vec::new();
    let mut start = 0;
    while start < name.len() {
        let text = &name[start..start + first_length(&name[start..])];
        match text {
            ">" if open.last() == Some(&"<") => drop(open.pop()),
            // A `<` that is still open here was a comparison.
            ")" => while open.pop().is_some_and(|bracket| bracket != "(") {},
            _ => {}
        }
        let token = Token {
            text,
            start,
            depth: open.len(),
        };
        if token.opens() {
            open.push(text);
        }
        tokens.push(token);
        start += text.len();
    }
    tokens
}

fn first_length(text: &str) -> usize {
    let word = text
        .find(|letter| !is_in_word(letter))
        .unwrap_or(text.len());
    if word == 0 {
        return if text.starts_with("->") {
            2
        } else {
            text.chars().next().map_or(0, char::len_utf8)
        };
    }
    if !is_operator(&text[..word]) {
        return word;
    }
    let symbol = BRACKET_OPERATORS
        .iter()
        .find(|symbol| text[word..].starts_with(**symbol));
    word + symbol.map_or(0, |symbol| symbol.len())
}

/// Whether the word is the keyword `operator`, perhaps with its scope and its symbol.
pub fn is_operator(word: &str) -> bool {
    let own_name = word.rsplit(':').next().unwrap_or(word);
    own_name
        .strip_prefix("operator")
        .is_some_and(|symbol| !symbol.starts_with(is_in_word))
}

/// The position of the token at which the function's name begins, after any return type.
pub fn start_of_name(tokens: &[Token<'_>]) -> usize {
    let mut start = 0;
    for (position, token) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.depth == 0)
    {
        let follows_space = position == start;
        match token.text {
            // A label, as in TAU's `OpenMP_LOOP: f(int)`, is no return type.
            " " if position > 0 && tokens[position - 1].text.ends_with(':') => return 0,
            " " => start = position + 1,
            // Some compilers write `double *f()`.
            "*" | "&" if follows_space => start = position + 1,
            "(" if !follows_space && tokens[position - 1].text != "decltype" => return start,
            word if is_operator(word) => return start,
            _ => {}
        }
    }
    0
}
