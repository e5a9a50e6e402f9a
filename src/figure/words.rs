//! Text that figures and the window share.

use super::font::Font;

/// Messages and names start in lower case, so that they can follow other words.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

/// A row's name as it fits in `room`. A function loses what surrounds its own name before any of that name's letters.
pub fn fit_name(font: Font, text: &str, room: f32) -> String {
    if font.width(text) <= room {
        return text.to_owned();
    }
    let shorter = shorter_names(text);
    let cut = || {
        font.fit(
            shorter.last().map_or(text, |shortest| {
                shortest
                    .trim_start_matches(['…', ':'])
                    .trim_end_matches("(…)")
            }),
            room,
        )
    };
    shorter
        .iter()
        .find(|name| font.width(name) <= room)
        .cloned()
        .unwrap_or_else(cut)
}

/// Without its load module, then its return type, its parameters, and more and more of its namespaces.
fn shorter_names(name: &str) -> Vec<String> {
    let module = name
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" ["))
        .filter(|(_, tail)| !tail.contains(' '));
    let mut names = Vec::from_iter(module.map(|(rest, _)| rest.to_owned()));
    let name = module.map_or(name, |(rest, _)| rest);
    let name = name.trim_start_matches("(anonymous namespace)::");
    let (mut head, mut tail) = name.split_at(name.find('(').unwrap_or(name.len()));
    let is_symbol =
        |word: &str| !word.is_empty() && word.matches('<').count() == word.matches('>').count();
    if tail.ends_with(')') && !head.contains("operator") && head.ends_with(|last| last != ' ') {
        head = head
            .rsplit(' ')
            .next()
            .filter(|word| is_symbol(word))
            .unwrap_or(head);
        names.push(format!("{head}{tail}"));
        tail = if tail == "()" { tail } else { "(…)" };
        names.push(format!("{head}{tail}"));
    }
    // Words around a name make a sentence, which keeps its beginning.
    if !head.contains(' ') {
        let scopes = head
            .match_indices("::")
            .map(|(start, _)| start)
            .chain(end_of_module(head));
        names.extend(scopes.map(|start| format!("…{}{tail}", &head[start..])));
    }
    names
}

/// In a Fortran `module.procedure`, the place after the dot. A file's name or a compiler's `f._omp_fn.0` has none.
fn end_of_module(name: &str) -> Option<usize> {
    let (module, procedure) = name.split_once('.')?;
    let is_word = |text: &str| {
        text.chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    (is_word(module) && is_word(procedure) && procedure.len() > 6).then_some(module.len() + 1)
}

/// How many bytes all these names begin with, up to the last whole word: `tealeaf-` of `tealeaf-old` and `tealeaf-new`.
pub fn shared_beginning<'a>(names: impl Iterator<Item = &'a str> + Clone) -> usize {
    let Some(first) = names.clone().next() else {
        return 0;
    };
    if names.clone().all(|name| name == first) {
        return 0;
    }
    let ends = first
        .match_indices(['-', '_', '.', ' ', '/'])
        .map(|(at, _)| at + 1);
    let is_shared = |&end: &usize| {
        names
            .clone()
            .all(|name| name.len() > end && name.starts_with(&first[..end]))
    };
    ends.take_while(is_shared).last().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_loses_all_else_before_its_own_letters() {
        let names = shorter_names("void a::Grid<…>::solve(std::string) [libgrid.so]");
        assert_eq!(
            names[1..],
            [
                "a::Grid<…>::solve(std::string)",
                "a::Grid<…>::solve(…)",
                "…::Grid<…>::solve(…)",
                "…::solve(…)"
            ]
        );
        let others = [
            "cg_module.calc_w_kernel",
            "solve._omp_fn.0",
            "solver.f90",
            "Time (s)",
            "loop in a::f",
        ];
        assert_eq!(
            others
                .into_iter()
                .flat_map(shorter_names)
                .collect::<Vec<_>>(),
            ["…calc_w_kernel"]
        );
        assert_eq!(
            shorter_names("(anonymous namespace)::solve(int)"),
            ["solve(int)", "solve(…)"]
        );
        assert_eq!(
            fit_name(
                Font::regular(8.0),
                "cg_module.calc_w_kernel_in_fortran",
                60.0
            )
            .matches('…')
            .count(),
            1
        );
    }
}
