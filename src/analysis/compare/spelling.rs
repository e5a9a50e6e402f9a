//! The parts of a function's name that two builds, or two profilers, agree on. The spellings here are those of
//! compilers and linkers; what a profiler adds, its reader tells in `Naming`.

use std::borrow::Cow;

use crate::analysis::names::{Declaration, demangle};
use crate::model::{Function, StandIn, base_name};

/// What compilers append to the copies that they make of a function.
const CLONE_MARKS: &[&str] = &[
    "isra",
    "constprop",
    "part",
    "cold",
    "clone",
    "lto_priv",
    "localalias",
    "llvm",
    "__uniq",
    "specialized",
    "argprom",
];

/// How Clang begins the name of a kernel that it makes of an OpenMP target region.
const OFFLOADED: &str = "__omp_offloading_";

/// Demangled, and without what a rebuild changes. `module` is the path of its load module.
pub fn canonical<'a>(function: &'a Function, module: &str) -> Cow<'a, str> {
    let mut name = &*function.name;
    if function.naming.has_line
        && let Some((file, own_name)) = name.split_once(&format!("({}): ", function.line))
    {
        // The form in which other names hold their lines.
        return format!("{own_name} {file}:{}", function.line).into();
    }
    while let Some(shorter) =
        without_clone_mark(name).or_else(|| without_tail(name, function.naming.has_module))
    {
        name = shorter;
    }
    if function.stand_in == Some(StandIn::Anonymous)
        && !name.contains("0x")
        && let Some(library) = library(module)
    {
        // All that tells such a name from its like in another library.
        return format!("{name} [{library}]").into();
    }
    let name = name
        .split_once("@@")
        .or_else(|| name.split_once("@GLIBC"))
        .map_or(name, |(symbol, _version)| symbol);
    match demangle(name) {
        // Demanglers differ in how they close nested templates.
        readable if readable.contains(" >") => readable.replace(" >", ">").into(),
        readable => readable,
    }
}

/// `libc` for `/lib/libc-2.28.so` and for `libc.so.6`. An executable has none, since its name may change.
pub fn library(module: &str) -> Option<&str> {
    base_name(module)
        .split(['.', '-'])
        .next()
        .filter(|stem| stem.starts_with("lib"))
}

fn without_clone_mark(name: &str) -> Option<&str> {
    let (mut stem, mut mark) = name.rsplit_once('.')?;
    if mark.bytes().all(|letter| letter.is_ascii_digit()) {
        (stem, mark) = stem.rsplit_once('.')?;
    }
    if CLONE_MARKS.contains(&mark) && !stem.is_empty() {
        Some(stem)
    } else {
        None
    }
}

fn without_tail(name: &str, drops_module: bool) -> Option<&str> {
    let (stem, tail) = name.strip_suffix(']')?.rsplit_once(" [")?;
    let is_module = drops_module && !tail.is_empty() && !tail.contains([' ', ':']);
    let is_clone = tail.starts_with("clone .") && without_clone_mark(tail).is_some();
    if is_module || is_clone {
        Some(stem)
    } else {
        None
    }
}

/// Whether the canonical name holds its own line.
pub fn holds_line(canonical: &str, function: &Function) -> bool {
    (function.naming.has_line || canonical.starts_with(OFFLOADED))
        && split_line(canonical).is_some()
}

/// Splits a name that holds its own line into the rest and that line.
pub fn split_line(name: &str) -> Option<(&str, u32)> {
    let (stem, line) = match name.strip_prefix(OFFLOADED) {
        // Two numbers that identify the source file on its disk come first.
        Some(kernel) => kernel.splitn(3, '_').nth(2)?.rsplit_once("_l")?,
        None => name.rsplit_once(':')?,
    };
    Some((stem, line.trim_start().parse().ok()?))
}

/// A canonical name as far as different profilers and compilers agree on it.
#[derive(Debug, PartialEq, Eq)]
pub struct Spelling {
    /// Without return type, parameters, Fortran's underscore or the P of `PMPI_`.
    pub name: String,
    /// The same without template arguments. It survives a change of signature or of compiler.
    pub plain_name: String,
    /// `None` where the profiler leaves them out.
    parameters: Option<String>,
}

impl Spelling {
    pub fn of(canonical: &str) -> Self {
        let Some(Declaration {
            name,
            plain_name,
            parameters,
            bindings,
            suffix,
        }) = Declaration::parse(canonical)
        else {
            return Self::of_text(canonical);
        };
        let Some(parameters) = parameters else {
            return Self {
                name: plain_symbol(&name) + &suffix,
                plain_name: plain_symbol(&plain_name) + &suffix,
                parameters: None,
            };
        };
        // `const T&` and `T const&` are one type.
        let parameters =
            parameters.replace("const", "").replace("(void)", "()") + &bindings.unwrap_or_default();
        Self {
            name: name + &suffix,
            plain_name: plain_name + &suffix,
            parameters: Some(parameters),
        }
    }

    /// For a name that is no function's, of which every letter counts.
    pub fn of_text(text: &str) -> Self {
        Self {
            name: text.to_owned(),
            plain_name: text.to_owned(),
            parameters: None,
        }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        self.name == other.name
            && self
                .parameters
                .iter()
                .zip(&other.parameters)
                .all(|(a, b)| a == b)
    }
}

fn plain_symbol(symbol: &str) -> String {
    let symbol = if symbol.starts_with("PMPI_") {
        &symbol[1..]
    } else {
        symbol
    };
    match symbol.strip_suffix('_') {
        Some(fortran) => fortran.replace('.', "::"),
        None => symbol.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Naming;

    fn canonical(stored: &str, module: &str) -> String {
        let stand_in = if stored.starts_with(['<', '~']) {
            Some(StandIn::Anonymous)
        } else {
            None
        };
        let naming = Naming {
            has_module: !module.is_empty() && stand_in.is_none(),
            ..Naming::default()
        };
        super::canonical(
            &Function {
                name: stored.into(),
                stand_in,
                naming,
                ..Function::default()
            },
            module,
        )
        .into()
    }

    #[test]
    fn what_a_rebuild_changes_is_dropped() {
        for (stored, expected) in [
            ("solve.isra.0", "solve"),
            ("solve.constprop.1.isra.0.cold [app]", "solve"),
            ("_ZN6Domain5solveEi.part.3", "Domain::solve(int)"),
            (
                "Domain::solve(int) [clone .isra.0] [clone .cold]",
                "Domain::solve(int)",
            ),
            (
                "f(std::vector<std::vector<int> >)",
                "f(std::vector<std::vector<int>>)",
            ),
            ("memcpy@@GLIBC_2.14", "memcpy"),
            ("solve._omp_fn.1", "solve._omp_fn.1"),
            (
                "solve(int) [clone ._omp_fn.1]",
                "solve(int) [clone ._omp_fn.1]",
            ),
            ("operator new []", "operator new []"),
            (
                "<unknown procedure> 0x4c [libc.so]",
                "<unknown procedure> 0x4c [libc.so]",
            ),
        ] {
            assert_eq!(canonical(stored, "/bin/app"), expected);
        }
        assert_eq!(canonical("phase [2]", ""), "phase [2]");
        assert_eq!(
            canonical("~unknown-proc~", "/lib/libc-2.28.so"),
            "~unknown-proc~ [libc]"
        );
    }

    #[test]
    fn profilers_agree_on_bare_names_but_overloads_stay_apart() {
        let agree = |a, b| Spelling::of(a).agrees_with(&Spelling::of(b));
        assert!(agree("int main(int, char**)", "main"));
        assert!(agree(
            "void Mesh<int, 3>::cut(const Edge&)",
            "Mesh<int, 3>::cut(Edge const&)"
        ));
        assert!(agree("PMPI_Wait", "MPI_Wait") && agree("solver.pcg_", "solver::pcg"));
        assert!(
            !agree("cut(int)", "cut(double)")
                && !agree("MAIN__", "main")
                && !agree("A::f()", "B::f()")
        );
    }

    #[test]
    fn a_line_in_a_name_is_found() {
        assert_eq!(
            split_line("!$omp do @cg.f90:88"),
            Some(("!$omp do @cg.f90", 88))
        );
        assert_eq!(
            split_line("inlined from vector.h: 12"),
            Some(("inlined from vector.h", 12))
        );
        assert_eq!(
            split_line("__omp_offloading_2b_a1f3_cg_solve_l40"),
            Some(("cg_solve", 40))
        );
        let holds = |name, has_line| {
            holds_line(
                name,
                &Function {
                    naming: Naming {
                        has_line,
                        ..Naming::default()
                    },
                    ..Function::default()
                },
            )
        };
        assert!(
            holds("!$omp do @cg.f90:88", true)
                && holds("__omp_offloading_2b_a1f3_cg_solve_l40", false)
        );
        assert!(!holds("step:3", false) && !holds("!$omp do @cg.f90", true));
    }
}
