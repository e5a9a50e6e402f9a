//! Folds template arguments and parameters away, so that a function's own name shows in a narrow column.

use std::borrow::Cow;
use std::ops::Range;

use super::tokens::{Token, start_of_name, tokens};
use crate::order::OrderBy;

/// A name of at most so many letters stays whole, as do brackets of this length that tell two names apart.
const SHORT_ENOUGH: usize = 36;

/// Drops the return type, and folds all brackets to `<…>` and `(…)`.
pub fn shorten(name: &str) -> Cow<'_, str> {
    if let Some(place) = name.strip_suffix(": 0") {
        return Cow::Owned(without_line(place));
    }
    if !is_foldable(name) {
        return Cow::Borrowed(name);
    }
    Cow::Owned(Folded::new(&without_anonymous_namespaces(name)).to_text())
}

pub fn is_foldable(name: &str) -> bool {
    // The brackets of a Python call hold its line: `train.py(12): main`.
    let is_python = name.contains("): ");
    name.len() > SHORT_ENOUGH
        && !name.starts_with(['<', '!'])
        && name.contains(['<', '('])
        && !is_python
}

/// For different names that shorten alike, short forms that keep the words in which they differ.
pub fn shorten_apart(names: &[&str]) -> Vec<String> {
    let texts: Vec<String> = names
        .iter()
        .map(|name| without_anonymous_namespaces(name))
        .collect();
    let mut folded: Vec<Folded<'_>> = texts.iter().map(|text| Folded::new(text)).collect();
    // Each range holds names whose tokens are equal up to the position beside it.
    let mut order: Vec<usize> = (0..names.len()).collect();
    let mut pending: Vec<(Range<usize>, usize)> = vec![(0..names.len(), 0)];
    while let Some((range, mut position)) = pending.pop() {
        let alike = &mut order[range.clone()];
        while let Some(word) = folded[alike[0]].text_at(position)
            && alike
                .iter()
                .all(|&name| folded[name].text_at(position) == Some(word))
        {
            position += 1;
        }
        alike.order_by_key(|&name| folded[name].text_at(position));
        let mut start = range.start;
        for part in
            alike.chunk_by(|&a, &b| folded[a].text_at(position) == folded[b].text_at(position))
        {
            if part.len() > 1 && folded[part[0]].text_at(position).is_some() {
                pending.push((start..start + part.len(), position + 1));
            }
            start += part.len();
        }
        alike.iter().for_each(|&name| folded[name].keep(position));
    }
    folded.iter().map(Folded::to_text).collect()
}

fn without_anonymous_namespaces(name: &str) -> String {
    name.replace("(anonymous namespace)::", "")
}

/// For a loop or a line whose number is unknown: `loop in libm.so` for `loop at <unknown file> [libm.so]`.
fn without_line(name: &str) -> String {
    let (what, place) = name
        .strip_prefix("loop at ")
        .map_or(("unknown line", name), |place| ("loop", place));
    match place
        .trim_start_matches("<unknown file>")
        .trim_matches([' ', '[', ']'])
    {
        "" => what.to_owned(),
        home => format!("{what} in {home}"),
    }
}

/// A name without its return type, and the tokens that folding must spare.
struct Folded<'a> {
    tokens: Vec<Token<'a>>,
    is_kept: Vec<bool>,
}

impl<'a> Folded<'a> {
    fn new(name: &'a str) -> Self {
        let mut tokens = tokens(name);
        tokens.drain(..start_of_name(&tokens));
        Self {
            is_kept: vec![false; tokens.len()],
            tokens,
        }
    }

    fn text_at(&self, position: usize) -> Option<&'a str> {
        self.tokens.get(position).map(|token| token.text)
    }

    /// Punctuation says little alone, so the nearest word is kept with it.
    fn keep(&mut self, position: usize) {
        let Some(token) = self.tokens.get(position) else {
            return;
        };
        let kept = if matches!(token.text, "," | " " | "<" | "(") {
            let next_word = self.tokens[position..].iter().position(Token::is_word);
            position..=position + next_word.unwrap_or(0)
        } else {
            self.tokens[..=position]
                .iter()
                .rposition(Token::is_word)
                .unwrap_or(position)..=position
        };
        self.is_kept[kept].fill(true);
    }

    fn to_text(&self) -> String {
        let mut text = String::new();
        let mut position = 0;
        while let Some(token) = self.tokens.get(position) {
            text.push_str(token.text);
            position += 1;
            if token.opens() {
                let inside = self.tokens[position..]
                    .iter()
                    .take_while(|token| token.depth > 0)
                    .count();
                self.write_inside(position..position + inside, &mut text);
                position += inside;
            }
        }
        text
    }

    fn write_inside(&self, inside: Range<usize>, text: &mut String) {
        let tokens = &self.tokens[inside.clone()];
        let is_kept = &self.is_kept[inside];
        let Some(first) = tokens.first() else { return };
        let last = tokens.last().unwrap_or(first);
        let is_whole = is_kept.contains(&true) && last.end() - first.start <= SHORT_ENOUGH;
        for (token, &is_kept) in tokens.iter().zip(is_kept) {
            if is_kept || is_whole {
                text.push_str(token.text);
            } else if !text.ends_with('…') {
                text.push('…');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_zero_is_no_line() {
        let names = [
            "loop at <unknown file> [app]: 0",
            "[libm.so]: 0",
            "<unknown file>: 0",
            "a.c: 10",
        ];
        assert_eq!(
            names.map(shorten),
            [
                "loop in app",
                "unknown line in libm.so",
                "unknown line",
                "a.c: 10"
            ]
        );
    }

    #[test]
    fn shortening_keeps_the_functions_own_name() {
        for (long, short) in [
            (
                "void RAJA::forall<RAJA::omp_exec, Kernel<3> >(int, Kernel<3>)",
                "RAJA::forall<…>(…)",
            ),
            (
                "std::vector<double, std::allocator<double> >::operator[](unsigned long)",
                "std::vector<…>::operator[](…)",
            ),
            (
                "(anonymous namespace)::Stencil<double>::operator()(int) const",
                "Stencil<…>::operator()(…) const",
            ),
            (
                "std::ostream& operator<< <char>(std::ostream&, Mesh const&)",
                "operator<< <…>(…)",
            ),
            (
                "operator new(unsigned long, std::nothrow_t const&)",
                "operator new(…)",
            ),
            (
                "<unknown procedure> 0x4c9a0 [libucs.so.0.0.0]",
                "<unknown procedure> 0x4c9a0 [libucs.so.0.0.0]",
            ),
            ("main(int, char**)", "main(int, char**)"),
            (
                "OpenMP_IMPLICIT_BARRIER: merge(std::map<int, Stack*>&, int)",
                "OpenMP_IMPLICIT_BARRIER: merge(…)",
            ),
        ] {
            assert_eq!(shorten(long), short);
        }
    }

    #[test]
    fn long_brackets_keep_only_the_words_that_differ() {
        let names = [
            "void forall<policy::openmp_parallel_for, Body<Pressure>, 256>(int, int)",
            "void forall<policy::openmp_parallel_for, Body<Energy>, 256>(int, int)",
            "void forall<policy::openmp_parallel_for, Body<Energy>, 256>(int)",
        ];
        let expected = [
            "forall<…Pressure…>(…)",
            "forall<…Energy…>(int, int)",
            "forall<…Energy…>(int)",
        ];
        assert_eq!(shorten_apart(&names), expected);
    }
}
