//! Writes TAU's profiles. Process `n` has `n + 1` times the values of the lines.

use std::path::Path;
use std::{fs, io};

use quick_xml::escape::escape;

/// A name, its calls, and its exclusive and inclusive microseconds.
pub type Line<'a> = (&'a str, u32, f64, f64);

pub const FLAT: &[Line<'static>] = &[
    (".TAU application", 1, 1e6, 10e6),
    ("solve [{a.c} {3,1}-{9,1}]  ", 2, 4e6, 9e6),
    ("void \"dot\"() C [{a.c} {12}]", 4, 3e6, 3e6),
    ("MPI_Send()  ", 4, 2e6, 2e6),
];

/// At depth 2. `c` takes 2 s below `a` and 6 s below `b`, and half of that in `MPI_Send`.
pub const CUT_PATHS: &[Line<'static>] = &[
    ("main", 1, 1e6, 11e6),
    ("a", 1, 1e6, 3e6),
    ("b", 1, 1e6, 7e6),
    ("c", 2, 4e6, 8e6),
    ("MPI_Send()", 8, 4e6, 4e6),
    ("main => a", 1, 1e6, 3e6),
    ("main => b", 1, 1e6, 7e6),
    ("a => c", 1, 1e6, 2e6),
    ("b => c", 1, 3e6, 6e6),
    ("c => MPI_Send()", 8, 4e6, 4e6),
    ("[SAMPLE] dot [{b.c} {7}]", 5, 5e5, 5e5),
    (
        "main => a => [CONTEXT] a => [SAMPLE] dot [{b.c} {7}]",
        5,
        5e5,
        5e5,
    ),
];

const METADATA: &str =
    "<metadata><attribute><name>Hostname</name><value>n1</value></attribute></metadata>";

/// The text of one `profile.N.C.T`.
pub fn table(metric: &str, lines: &[Line<'_>], factor: f64) -> String {
    let mut text = format!(
        "{} templated_functions_MULTI_{metric}\n# Name Calls Subrs Excl Incl ProfileCalls # {METADATA}\n",
        lines.len()
    );
    for (name, calls, exclusive, inclusive) in lines {
        let exclusive = factor * exclusive;
        let inclusive = factor * inclusive;
        text += &format!("\"{name}\" {calls} 0 {exclusive} {inclusive} 0 GROUP=\"TAU_USER\" \n");
    }
    text + "0 aggregates\n"
}

pub fn write_folder(
    folder: &Path,
    metric: &str,
    lines: &[Line<'_>],
    processes: u32,
) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for process in 0..processes {
        let text = table(metric, lines, f64::from(process + 1));
        fs::write(folder.join(format!("profile.{process}.0.0")), text)?;
    }
    Ok(())
}

/// The text of `tauprofile.xml`.
pub fn merged(lines: &[Line<'_>], processes: u32) -> String {
    let mut text =
        "<profile_xml><definitions thread=\"*\">\n<metric id=\"0\"><name>TIME</name></metric>\n"
            .to_owned();
    for (id, (name, ..)) in lines.iter().enumerate() {
        text += &format!(
            "<event id=\"{id}\"><name>{}</name><group>TAU_USER</group></event>\n",
            escape(*name)
        );
    }
    text += "</definitions></profile_xml>\n";
    for process in 0..processes {
        let factor = f64::from(process + 1);
        text += &format!(
            "\0<profile_xml><thread id=\"t{process}\" node=\"{process}\" context=\"0\" thread=\"0\">{METADATA}</thread>\n\
             <profile thread=\"t{process}\"><interval_data metrics=\"0 \">\n"
        );
        for (id, (_, calls, exclusive, inclusive)) in lines.iter().enumerate() {
            text += &format!(
                "{id} {calls} 0 {} {}\n",
                factor * exclusive,
                factor * inclusive
            );
        }
        text += "</interval_data></profile></profile_xml>\n";
    }
    text
}
