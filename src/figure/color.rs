//! The colours of data. They stay apart for the common kinds of colour blindness, on white and on black.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::{Category, GpuClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rgb(pub u8, pub u8, pub u8);

/// Less, or better.
pub const DECREASE: Rgb = Rgb::hex(0x2f7fd0);
/// More, or worse.
pub const INCREASE: Rgb = Rgb::hex(0xe0701a);

impl Rgb {
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const BLACK: Self = Self::hex(0x000000);

    pub const fn hex(code: u32) -> Self {
        Self((code >> 16) as u8, (code >> 8) as u8, code as u8)
    }

    /// This colour at `share` 0, `other` at 1.
    pub fn mix(self, other: Self, share: f64) -> Self {
        let share = share.clamp(0.0, 1.0);
        let channel = |from: u8, to: u8| {
            (f64::from(from) + (f64::from(to) - f64::from(from)) * share).round() as u8
        };
        Self(
            channel(self.0, other.0),
            channel(self.1, other.1),
            channel(self.2, other.2),
        )
    }

    /// The colour of text that is readable on this one.
    pub fn ink(self) -> Self {
        let luma =
            0.299 * f32::from(self.0) + 0.587 * f32::from(self.1) + 0.114 * f32::from(self.2);
        if luma > 128.0 {
            Self::hex(0x141414)
        } else {
            Self::WHITE
        }
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

/// The colour of the run at this position in a comparison, after Okabe and Ito's palette.
pub fn run(position: usize) -> Rgb {
    const RUNS: [u32; 8] = [
        0x1f7fc4, 0xe08a00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x8a8a8a, 0xb8a800,
    ];
    Rgb::hex(RUNS[position % RUNS.len()])
}

/// A fill that depends on the stored name alone, so a function keeps it in every view and run.
/// Communication is orange, threading yellow, a GPU violet, I/O pink, the tool's pauses grey, and the program's own
/// code blue to green.
pub fn function(name: &str, mut category: Category) -> Rgb {
    if category == Category::Gpu && GpuClass::of_kernel(name) == GpuClass::Communication {
        category = Category::Mpi;
    }
    if category == Category::Mpi
        && let Some(code) = mpi_shade(name)
    {
        return Rgb::hex(code);
    }
    let shades = shades(category);
    // FNV-1a, since the standard hashers may change between releases and exported figures must not.
    let hash = name.bytes().fold(0x811c_9dc5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    Rgb::hex(shades[(hash >> 8) as usize % shades.len()])
}

/// The calls that lie next to each other in a timeline must not be left to chance.
fn mpi_shade(name: &str) -> Option<u32> {
    const KINDS: [(&[&str], u32); 6] = [
        (&["wait", "test", "probe"], 0xf2a081),
        (&["recv"], 0xdd7550),
        (&["send", "put"], 0xfad2ae),
        (&["reduce", "scan"], 0xf59e38),
        (&["barrier", "fence"], 0xc4926c),
        (&["bcast", "gather", "scatter", "alltoall"], 0xf6b4b0),
    ];
    let has = |word: &&str| {
        name.as_bytes()
            .windows(word.len())
            .any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    };
    KINDS
        .into_iter()
        .find(|(words, _)| words.iter().any(has))
        .map(|(_, code)| code)
}

/// The colour that stands for all functions of a category.
pub fn category(category: Category) -> Rgb {
    Rgb::hex(shades(category)[1])
}

fn shades(category: Category) -> &'static [u32] {
    match category {
        Category::Mpi => &[0xf0a070, 0xe88a5a, 0xf5b58f, 0xe27d62, 0xf2a988, 0xeb964f],
        Category::OpenMp => &[0xeed57a, 0xe3c55c, 0xf3e09c, 0xd9c36f],
        Category::Gpu => &[0xc3a3e0, 0xb08fd6, 0xd4b8e8, 0xd29fd0],
        Category::Pgas => &[0xd9a07a, 0xc98658, 0xe3b595],
        Category::Threads => &[0xcfcf7e, 0xb5b85a, 0xdcdc9e],
        Category::GpuRuntime => &[0xe2d3f2, 0xd9c6ee, 0xd0c4e6],
        Category::Io => &[0xeb9cb8, 0xe07fa4, 0xf2b6cb],
        Category::Measurement => &[0xb4b0aa, 0xa39e96],
        Category::Other => &[
            0x8dbbe8, 0x6fa8dc, 0xaed0f0, 0x7fc8d8, 0x5fb6c9, 0xa5dbe3, 0x86cdb5, 0x66bda0,
            0xb0dfcb, 0x9db1e3, 0xbac7ee, 0x94b4c4, 0x9fd09a,
        ],
    }
}

/// For magnitudes from 0 to 1. The more, the warmer, and the further from the paper's colour, which stands for nothing.
pub fn ramp(fraction: f64, is_on_dark: bool) -> Rgb {
    let (gradient, low, high) = if is_on_dark {
        (colorous::INFERNO, 0.2, 0.85)
    } else {
        (colorous::ORANGE_RED, 0.1, 1.0)
    };
    let color = gradient.eval_continuous(
        low + (high - low)
            * if fraction.is_nan() {
                0.0
            } else {
                fraction.clamp(0.0, 1.0)
            },
    );
    Rgb(color.r, color.g, color.b)
}

/// Blue at −1, `neutral` at 0 and orange at 1.
pub fn diverging(change: f64, neutral: Rgb) -> Rgb {
    if change.is_nan() {
        return neutral;
    }
    neutral.mix(if change < 0.0 { DECREASE } else { INCREASE }, change.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_neutral_at_zero_and_saturates() {
        let colors = [-7.0, 0.0, f64::NAN, 1.0].map(|change| diverging(change, Rgb::WHITE));
        assert_eq!(colors, [DECREASE, Rgb::WHITE, Rgb::WHITE, INCREASE]);
    }

    #[test]
    fn the_usual_mpi_calls_differ_and_take_dark_text() {
        let calls = [
            "MPI_Isend",
            "MPI_Irecv",
            "MPI_Waitall",
            "PMPI_Allreduce",
            "mpi_barrier_",
            "MPI_Bcast",
        ];
        let fills =
            std::collections::HashSet::from(calls.map(|call| function(call, Category::Mpi)));
        assert!(fills.len() == calls.len() && fills.iter().all(|fill| fill.ink() != Rgb::WHITE));
    }

    #[test]
    fn functions_spread_over_the_shades_and_all_take_dark_text() {
        let fills: std::collections::HashSet<Rgb> = (0..200)
            .map(|number| function(&format!("f{number}"), Category::Other))
            .collect();
        assert_eq!(fills.len(), 13);
        assert!(fills.iter().all(|fill| fill.ink() != Rgb::WHITE));
    }
}
