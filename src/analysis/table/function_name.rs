//! The function that a user means by a name.

use super::rows::RowId;
use super::view_table::Table;
use crate::analysis::names::{Declaration, demangle};
use crate::error::{Error, Result};

const MOST_SUGGESTIONS: usize = 6;

/// `table` is the flat view by name.
pub fn find_function(table: &Table, typed: &str) -> Result<RowId> {
    let rows = table.rows.children(RowId::ROOT)?;
    if let Some(&row) = rows.iter().find(|&&row| table.name(row) == typed) {
        return Ok(row);
    }
    let candidates: Vec<Candidate> = rows.iter().map(|&row| Candidate::new(table, row)).collect();
    let matching = |rule: &dyn Fn(&Candidate) -> bool| {
        candidates.iter().filter(|it| rule(it)).collect::<Vec<_>>()
    };
    let list = |found: &[&Candidate]| {
        found
            .iter()
            .take(MOST_SUGGESTIONS)
            .map(|candidate| &*candidate.name)
            .collect::<Vec<_>>()
            .join("; ")
    };
    let wanted = typed.replace(' ', "");
    let ends_in_wanted = |form: &String| {
        form.strip_suffix(&wanted)
            .is_some_and(|scope| scope.ends_with("::"))
    };
    let rules: [&dyn Fn(&Candidate) -> bool; 4] = [
        &|candidate| candidate.name == typed || table.runs()[0].names.of(&candidate.name) == typed,
        &|candidate| candidate.forms.contains(&wanted),
        &|candidate| candidate.forms.iter().any(ends_in_wanted),
        &|candidate| {
            candidate
                .forms
                .iter()
                .any(|form| form.eq_ignore_ascii_case(&wanted))
        },
    ];
    for rule in rules {
        match matching(rule)[..] {
            [] => {}
            [only] => return Ok(only.row),
            ref several => {
                return Err(Error::new(format!("several functions are called {typed}"))
                    .advise(format!("Give one in full: {}", list(several))));
            }
        }
    }
    let wanted = wanted.to_lowercase();
    let near = matching(&|candidate| {
        let shortest = candidate.forms[0].to_lowercase();
        shortest.contains(&wanted)
            || strsim::normalized_damerau_levenshtein(&shortest, &wanted) >= 0.7
    });
    Err(
        Error::new(format!("there is no function {typed}")).advise(match &near[..] {
            [] => "`rankscope tree --view flat` lists them.".to_owned(),
            near => format!("Near it are: {}", list(near)),
        }),
    )
}

/// A function that the user may mean.
struct Candidate {
    row: RowId,
    /// Demangled.
    name: String,
    /// The ways to type it, without spaces. The shortest comes first.
    forms: Vec<String>,
}

impl Candidate {
    fn new(table: &Table, row: RowId) -> Self {
        let name = demangle(&table.name(row)).into_owned();
        let mut forms = Vec::new();
        match Declaration::parse(&name) {
            Some(declared) => {
                forms.push(declared.plain_name);
                forms.extend(
                    declared
                        .bindings
                        .map(|bindings| format!("{}<{bindings}>", declared.name)),
                );
                forms.extend(
                    declared
                        .parameters
                        .map(|parameters| format!("{}{parameters}", declared.name)),
                );
                forms.push(declared.name);
            }
            None => {
                // Without a remark in parentheses, or HPCToolkit's ` [module]`.
                let end = [name.find('('), name.find(" [")]
                    .into_iter()
                    .flatten()
                    .filter(|&end| end > 0)
                    .min();
                forms.push(name[..end.unwrap_or(name.len())].replace(' ', ""));
            }
        }
        Self { row, name, forms }
    }
}
