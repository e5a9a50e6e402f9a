//! Labels that do not fit go on in further lines, and are shortened only when those run out too.

use crate::figure::font::Font;
use crate::figure::words::fit_name;

/// From one line of a label to the next, in units of the font size.
pub const LEADING: f32 = 1.2;

/// At most `most` lines, none wider than `room`. Nothing for empty text.
pub fn wrap(font: Font, text: &str, room: f32, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let fitting = font.fitting_bytes(rest.chars(), room);
        if fitting == rest.len() || fitting == 0 || lines.len() + 1 >= most {
            lines.push(font.fit(rest, room));
            break;
        }
        let end = line_end(rest, fitting, |next| font.width(next) <= room);
        lines.push(rest[..end].trim_end().to_owned());
        rest = rest[end..].trim_start();
    }
    lines
}

/// The same for a row's name, which rather loses its parameters and namespaces than letters of its own.
pub fn wrap_name(font: Font, name: &str, room: f32, most: usize) -> Vec<String> {
    let whole = wrap(font, name, room, most + 1);
    if whole.len() <= most {
        return whole;
    }
    // Breaking between words leaves a part of each line but the last empty.
    let total = room * (0.85 * (most - 1) as f32 + 1.0);
    wrap(font, &fit_name(font, name, total), room, most)
}

/// Where the first line of `text` ends, of which `fitting` bytes fit: after a word unless that wastes room which is
/// needed, and else after a part of a name.
fn line_end(text: &str, fitting: usize, fits: impl Fn(&str) -> bool) -> usize {
    if text[fitting..].starts_with(' ') {
        return fitting;
    }
    let after = |marks: &[char]| {
        let end = text[..fitting].rfind(marks)? + 1;
        (2 * end >= fitting || fits(&text[end..])).then_some(end)
    };
    after(&[' '])
        .or_else(|| after(&[' ', '_', '.', ':', '/', '-', ',', '(', '<']))
        .unwrap_or(fitting)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_hold_every_letter_and_never_exceed_their_room() {
        let font = Font::regular(7.0);
        let name = "tea_leaf_kernel_cg_module.solve_cg_fortran_régions<double>(int)";
        for room in 40..300 {
            let lines = wrap(font, name, room as f32, 20);
            assert_eq!(lines.concat(), name);
            let few = wrap_name(font, name, room as f32, 2);
            assert!(few.len() <= 2);
            assert!(
                lines
                    .iter()
                    .chain(&few)
                    .all(|line| font.width(line) <= room as f32 + 0.05)
            );
        }
        let room = font.width("Time per worker, incl");
        assert_eq!(
            wrap(font, "Time per worker, inclusive", room, 2),
            ["Time per worker,", "inclusive"]
        );
        let room = font.width("!$omp do @solver_cg.f90:2");
        assert_eq!(
            wrap(font, "!$omp do @solver_cg.f90:294", room, 2),
            ["!$omp do", "@solver_cg.f90:294"]
        );
    }
}
