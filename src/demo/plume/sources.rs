//! The source files of the simulated program, which also give its tree every line number.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    Before,
    After,
}

impl Version {
    pub fn name(self) -> &'static str {
        self.either("before", "after")
    }

    pub fn either<T>(self, before: T, after: T) -> T {
        if self == Self::Before { before } else { after }
    }

    /// The name and the text of each.
    pub fn files(self) -> [(&'static str, &'static str); 7] {
        macro_rules! text {
            ($path:literal) => {
                include_str!(concat!("../../../assets/demo/", $path))
            };
        }
        [
            ("main.cpp", text!("main.cpp")),
            ("plume.hpp", text!("plume.hpp")),
            ("mesh.cpp", text!("mesh.cpp")),
            ("solver.cpp", text!("solver.cpp")),
            ("chemistry.cpp", text!("chemistry.cpp")),
            (
                "advection.cpp",
                self.either(text!("advection.cpp"), text!("after/advection.cpp")),
            ),
            (
                "pressure.f90",
                self.either(text!("pressure.f90"), text!("after/pressure.f90")),
            ),
        ]
    }

    /// The first line of `file` from line `from` on that contains `code`.
    pub fn line_of(self, file: &str, from: u32, code: &str) -> u32 {
        let lines = self
            .files()
            .into_iter()
            .filter(|(name, _)| *name == file)
            .flat_map(|(_, text)| text.lines());
        let found = (1..)
            .zip(lines)
            .find(|&(line, text)| line >= from && text.contains(code));
        found
            .unwrap_or_else(|| panic!("{file} has no `{code}` from line {from} on"))
            .0
    }
}

/// Where hpcprof would put its copy of a source file, within the database.
pub const FOLDER: &str = "src/plume";
