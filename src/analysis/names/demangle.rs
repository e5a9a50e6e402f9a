//! Turns the symbols of C++, Fortran and CUDA back into the names of the source.

use std::borrow::Cow;

/// Longer symbols stay as they are: a crafted one can expand exponentially.
const LONGEST_DEMANGLED: usize = 64 * 1024;

/// C++ and Fortran symbols in their source form. Any other name comes back as it is.
pub fn demangle(name: &str) -> Cow<'_, str> {
    // HPCToolkit appends the module to a name without source: `_Z3foov [libfoo.so]`.
    let (symbol, tail) = name.split_at(name.find(' ').unwrap_or(name.len()));
    match cpp(symbol)
        .or_else(|| fortran(symbol))
        .or_else(|| device_function(symbol))
    {
        Some(readable) => Cow::Owned(readable + tail),
        None => Cow::Borrowed(name),
    }
}

fn cpp(symbol: &str) -> Option<String> {
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > LONGEST_DEMANGLED {
                Err(std::fmt::Error)
            } else {
                Ok(())
            }
        }
    }
    if !symbol.starts_with("_Z") {
        return None;
    }
    let mut readable = Bounded(String::new());
    let options = cpp_demangle::DemangleOptions::new();
    cpp_demangle::Symbol::new(symbol)
        .ok()?
        .structured_demangle(&mut readable, &options)
        .ok()?;
    Some(readable.0)
}

/// NVIDIA's compiler names a kernel's own copy of a function `$kernel$function`.
fn device_function(symbol: &str) -> Option<String> {
    let (_, function) = symbol
        .strip_prefix("$_Z")?
        .split_once('$')
        .filter(|(_, function)| !function.is_empty())?;
    Some(cpp(function).unwrap_or_else(|| function.to_owned()))
}

/// A module procedure as GNU (`__mod_MOD_name`, once `__mod__name`), Intel (`mod_mp_name_`) or Flang (`_QMmodPname`) spells it.
fn fortran(symbol: &str) -> Option<String> {
    let is_lower_case = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_lowercase())
            && !name.contains(char::is_uppercase)
    };
    let is_old_gnu = |(module, procedure): &(&str, &str)| {
        is_lower_case(module) && is_lower_case(procedure) && !procedure.contains("__")
    };
    let (module, procedure) = (symbol
        .strip_prefix("__")
        .and_then(|rest| rest.split_once("_MOD_")))
    .or_else(|| {
        symbol
            .strip_prefix("__")?
            .split_once("__")
            .filter(is_old_gnu)
    })
    .or_else(|| symbol.strip_suffix('_')?.split_once("_mp_"))
    .or_else(|| symbol.strip_prefix("_QM")?.split_once('P'))?;
    let is_name =
        |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if is_name(module) && is_name(procedure) {
        Some(format!("{module}::{procedure}"))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernels_copy_of_a_function_is_named_after_the_function() {
        assert_eq!(
            ["$_Z4heatv$_Z4fluxd", "$_Z4heatv$__cuda_div"].map(demangle),
            ["flux(double)", "__cuda_div"]
        );
    }

    #[test]
    fn symbols_are_demangled_and_other_names_kept() {
        for (stored, readable) in [
            ("_ZN6Domain5solveEi", "Domain::solve(int)"),
            ("_Z3foov [libfoo.so]", "foo() [libfoo.so]"),
            ("__solver_MOD_pcg", "solver::pcg"),
            ("solver_mp_pcg_", "solver::pcg"),
            ("_QMsolverPpcg", "solver::pcg"),
            ("__solver__pcg", "solver::pcg"),
            ("__GI___sbrk", "__GI___sbrk"),
            ("_Zebra", "_Zebra"),
            ("MAIN__", "MAIN__"),
            ("<program root>", "<program root>"),
        ] {
            assert_eq!(demangle(stored), readable);
        }
    }
}
