//! The parts of a demangled C++ name:
//!
//! ```text
//! void grid::Field<T>::sweep(int) const [with T = double] [clone ._omp_fn.0]
//!      └─────── name ──────┘└───┘             └ bindings ┘└───── suffix ────┘
//!                         parameters
//! ```

use super::tokens::{Token, is_operator, start_of_name, tokens};

/// Spaces are left out of the name and the parameters, since compilers put them in different places.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declaration {
    /// With its scopes and template arguments.
    pub name: String,
    /// The same without template arguments.
    pub plain_name: String,
    /// With their parentheses. `None` where the profiler leaves them out.
    pub parameters: Option<String>,
    /// The template arguments that GCC lists at the end, separated by commas.
    pub bindings: Option<String>,
    /// What else follows in square brackets.
    pub suffix: String,
}

impl Declaration {
    /// `None` for text that is no function's name, such as `!$omp do @cg.f90:88` or `read input (cold)`.
    pub fn parse(demangled: &str) -> Option<Self> {
        let text = without_tags(demangled);
        let (text, bindings) = match text.split_once(" [with ") {
            Some((head, list)) => {
                let (list, suffix) =
                    list.split_at(list.find("] [").map_or(list.len(), |end| end + 1));
                (format!("{head}{suffix}"), Some(bound_values(list)))
            }
            None => (text, None),
        };
        let tokens = tokens(&text);
        let tokens = &tokens[start_of_name(&tokens)..];
        let (tokens, suffix) = tokens.split_at(start_of_suffix(tokens));
        let (name, parameters) = split_parameters(tokens);
        let has_operator = name.iter().any(|token| is_operator(token.text));
        let has_space = name
            .iter()
            .any(|token| token.depth == 0 && token.text == " ");
        if !name.first()?.is_word() || has_space && !has_operator {
            return None;
        }
        let is_plain = |token: &&Token<'_>| token.depth == 0 && !matches!(token.text, "<" | ">");
        Some(Self {
            name: without_spaces(name.iter()),
            plain_name: without_spaces(name.iter().filter(is_plain)),
            parameters: parameters.map(|parameters| without_spaces(parameters.iter())),
            bindings,
            suffix: suffix.iter().map(|token| token.text).collect(),
        })
    }
}

/// Without what one compiler prints and another does not: anonymous namespaces, and tags such as `[abi:cxx11]`.
fn without_tags(name: &str) -> String {
    let mut name = name
        .replace("(anonymous namespace)::", "")
        .replace("{anonymous}::", "");
    while let Some((before, tag)) = name.split_once("[abi:")
        && let Some((_, after)) = tag.split_once(']')
    {
        name = format!("{before}{after}");
    }
    name
}

/// `double,3` for `T = double; int N = 3]`.
fn bound_values(list: &str) -> String {
    let bindings = list.strip_suffix(']').unwrap_or(list).split("; ");
    let values: Vec<&str> = bindings
        .filter_map(|binding| Some(binding.split_once(" = ")?.1))
        .collect();
    values.join(",").replace(' ', "")
}

fn start_of_suffix(tokens: &[Token<'_>]) -> usize {
    // The brackets of `operator new []` are empty.
    let begins_suffix = |next: &[Token<'_>]| {
        next[0].depth == 0 && next[0].text == " " && next[1].text == "[" && next[2].text != "]"
    };
    tokens
        .windows(3)
        .position(begins_suffix)
        .unwrap_or(tokens.len())
}

/// The name, and the last pair of parentheses if nothing but qualifiers follows it.
fn split_parameters<'a, 'b>(tokens: &'a [Token<'b>]) -> (&'a [Token<'b>], Option<&'a [Token<'b>]>) {
    let is_qualifier =
        |token: &Token<'_>| matches!(token.text, " " | "&" | "const" | "volatile" | "noexcept");
    let closing = tokens.iter().rposition(|token| !is_qualifier(token));
    let opening = tokens
        .iter()
        .rposition(|token| token.depth == 0 && token.text == "(");
    match (opening, closing) {
        (Some(opening), Some(closing)) if opening < closing && tokens[closing].text == ")" => {
            (&tokens[..opening], Some(&tokens[opening..=closing]))
        }
        _ => (tokens, None),
    }
}

fn without_spaces<'a>(tokens: impl Iterator<Item = &'a Token<'a>>) -> String {
    tokens
        .map(|token| token.text)
        .filter(|&text| text != " ")
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_plain_name_is_that_of_any_compiler() {
        for (demangled, plain) in [
            (
                "std::vector<int> a::B<std::pair<int, char> >::f<2>(int) const &",
                "a::B::f",
            ),
            ("void a::B<T>::f(T) [with T = C<(a::Kind)2u>]", "a::B::f"),
            (
                "double *(anonymous namespace)::f[abi:cxx11](void (*)(int))",
                "f",
            ),
            (
                "bool a::operator< <int>(A const&, A const&)",
                "a::operator<",
            ),
            ("A::operator()(int) const", "A::operator()"),
            ("A::operator->() const", "A::operator->"),
            ("operator new [](unsigned long)", "operatornew[]"),
            (
                "void apply_operator<3>(int) [clone ._omp_fn.0]",
                "apply_operator",
            ),
            (
                "main::{lambda(int)#2}::operator()(int) const",
                "main::{lambda()#2}::operator()",
            ),
        ] {
            assert_eq!(Declaration::parse(demangled).unwrap().plain_name, plain);
        }
        for text in [
            "read input (cold)",
            "!$omp do @cg.f90:88",
            "<program root>",
            "",
            "step <2>",
            "(",
            "a (",
        ] {
            assert_eq!(Declaration::parse(text), None, "{text}");
        }
    }
}
