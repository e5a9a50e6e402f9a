//! Function names as people want to read them.

use std::borrow::Cow;

/// Longer symbols stay as they are: a crafted one can expand exponentially.
const LONGEST_DEMANGLED: usize = 64 * 1024;

/// C++ and Fortran symbols in their source form. Any other name comes back as it is.
pub fn demangle(name: &str) -> Cow<'_, str> {
    // HPCToolkit appends the module to a name without source: `_Z3foov [libfoo.so]`.
    let (symbol, tail) = name.split_at(name.find(' ').unwrap_or(name.len()));
    match cpp(symbol).or_else(|| fortran(symbol)).or_else(|| device_function(symbol)) {
        Some(readable) => Cow::Owned(readable + tail),
        None => Cow::Borrowed(name),
    }
}

/// A stored name as tables and sentences show it.
pub fn short_name(stored: &str) -> String {
    shorten(&demangle(stored)).into_owned()
}

fn cpp(symbol: &str) -> Option<String> {
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > LONGEST_DEMANGLED { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    if !symbol.starts_with("_Z") {
        return None;
    }
    let mut readable = Bounded(String::new());
    let options = cpp_demangle::DemangleOptions::new();
    cpp_demangle::Symbol::new(symbol).ok()?.structured_demangle(&mut readable, &options).ok()?;
    Some(readable.0)
}

/// NVIDIA's compiler names a kernel's own copy of a function `$kernel$function`.
fn device_function(symbol: &str) -> Option<String> {
    let (_, function) = symbol.strip_prefix("$_Z")?.split_once('$').filter(|(_, function)| !function.is_empty())?;
    Some(cpp(function).unwrap_or_else(|| function.to_owned()))
}

/// A module procedure as GNU (`__mod_MOD_name`, once `__mod__name`), Intel (`mod_mp_name_`) or Flang (`_QMmodPname`) spells it.
fn fortran(symbol: &str) -> Option<String> {
    let is_lower_case =
        |name: &str| name.starts_with(|first: char| first.is_ascii_lowercase()) && !name.contains(char::is_uppercase);
    let is_old_gnu = |(module, procedure): &(&str, &str)| {
        is_lower_case(module) && is_lower_case(procedure) && !procedure.contains("__")
    };
    let (module, procedure) = (symbol.strip_prefix("__").and_then(|rest| rest.split_once("_MOD_")))
        .or_else(|| symbol.strip_prefix("__")?.split_once("__").filter(is_old_gnu))
        .or_else(|| symbol.strip_suffix('_')?.split_once("_mp_"))
        .or_else(|| symbol.strip_prefix("_QM")?.split_once('P'))?;
    let is_name = |name: &str| name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    (is_name(module) && is_name(procedure)).then(|| format!("{module}::{procedure}"))
}

/// For a loop or a line whose number is unknown: `loop in libm.so` for `loop at <unknown file> [libm.so]`.
fn without_line(name: &str) -> String {
    let (what, place) = name.strip_prefix("loop at ").map_or(("unknown line", name), |place| ("loop", place));
    match place.trim_start_matches("<unknown file>").trim_matches([' ', '[', ']']) {
        "" => what.to_owned(),
        home => format!("{what} in {home}"),
    }
}

/// Drops the return type and folds template arguments and parameters to `<…>` and `(…)`, so that the
/// function's own name shows in a narrow column.
pub fn shorten(name: &str) -> Cow<'_, str> {
    const SHORT_ENOUGH: usize = 36;
    if let Some(place) = name.strip_suffix(": 0") {
        return Cow::Owned(without_line(place));
    }
    if name.len() <= SHORT_ENOUGH || name.starts_with(['<', '!']) || !name.contains(['<', '(']) {
        return Cow::Borrowed(name);
    }
    let name = name.replace("(anonymous namespace)::", "");
    let mut short = String::new();
    let mut name_start = None;
    let mut rest = name.as_str();
    while let Some(next) = rest.chars().next() {
        let mut length = operator_length(rest, &short);
        if length == 0 && matches!(next, '<' | '(') {
            length = group_length(rest).unwrap_or(rest.len());
            if next == '(' && name_start.is_none() && !short.ends_with(' ') {
                name_start = Some(start_of_name(&short));
            }
            short.push_str(match (next, length) {
                ('<', _) => "<…>",
                (_, 2) => "()",
                _ => "(…)",
            });
        } else {
            length = length.max(next.len_utf8());
            short.push_str(&rest[..length]);
        }
        rest = &rest[length..];
    }
    Cow::Owned(short.split_off(name_start.unwrap_or(0)))
}

/// The brackets of `operator<<` and `operator()` open nothing.
fn operator_length(rest: &str, before: &str) -> usize {
    let symbols = ["<=>", "<<=", "<<", "<=", "<", "()"];
    let symbol = symbols.iter().find(|symbol| before.ends_with("operator") && rest.starts_with(**symbol));
    symbol.map_or(0, |symbol| symbol.len())
}

/// From an opening bracket through the one that closes it.
fn group_length(text: &str) -> Option<usize> {
    let (opening, closing) = if text.starts_with('<') { ('<', '>') } else { ('(', ')') };
    let mut depth = 0usize;
    for (position, letter) in text.char_indices() {
        if letter == opening {
            depth += 1;
        } else if letter == closing && !text[..position].ends_with('-') {
            depth -= 1;
            if depth == 0 {
                return Some(position + 1);
            }
        }
    }
    None
}

/// Where the qualified name begins in `return-type name`.
fn start_of_name(declaration: &str) -> usize {
    let before_operator = &declaration[..declaration.find("operator").unwrap_or(declaration.len())];
    before_operator.rfind(' ').map_or(0, |space| space + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_zero_is_no_line() {
        let names = ["loop at <unknown file> [app]: 0", "[libm.so]: 0", "<unknown file>: 0", "a.c: 10"];
        assert_eq!(names.map(shorten), ["loop in app", "unknown line in libm.so", "unknown line", "a.c: 10"]);
    }

    #[test]
    fn a_kernels_copy_of_a_function_is_named_after_the_function() {
        assert_eq!(["$_Z4heatv$_Z4fluxd", "$_Z4heatv$__cuda_div"].map(demangle), ["flux(double)", "__cuda_div"]);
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

    #[test]
    fn shortening_keeps_the_functions_own_name() {
        for (long, short) in [
            ("void RAJA::forall<RAJA::omp_exec, Kernel<3> >(int, Kernel<3>)", "RAJA::forall<…>(…)"),
            (
                "std::vector<double, std::allocator<double> >::operator[](unsigned long)",
                "std::vector<…>::operator[](…)",
            ),
            ("(anonymous namespace)::Stencil<double>::operator()(int) const", "Stencil<…>::operator()(…) const"),
            ("std::ostream& operator<< <char>(std::ostream&, Mesh const&)", "operator<< <…>(…)"),
            ("operator new(unsigned long, std::nothrow_t const&)", "operator new(…)"),
            ("<unknown procedure> 0x4c9a0 [libucs.so.0.0.0]", "<unknown procedure> 0x4c9a0 [libucs.so.0.0.0]"),
            ("main(int, char**)", "main(int, char**)"),
        ] {
            assert_eq!(shorten(long), short);
        }
    }
}
