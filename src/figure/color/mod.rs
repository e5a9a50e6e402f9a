//! The colours of data, for the window and for figures. Each has one meaning.
//!
//! | Strong colours, for marks and numbers | Pale colours, for the fills of code |
//! |---|---|
//! | Violet: a measured amount | Blue: the program's own code |
//! | Slate: the baseline that it is compared with | Orange: communication |
//! | Red: time lost, by a regression, imbalance or waiting | Yellow: threading |
//! | Teal: time gained | Pink: a GPU. Green: files and copies. Grey: the measuring tool |
//!
//! The strong ones can be seen on white and on black, and the pale ones take dark text. `tests.rs` holds them apart
//! for the three kinds of colour blindness too.

mod code;
mod rgb;
#[cfg(test)]
mod tests;

pub use code::{category, function};
pub use rgb::Rgb;

/// A value of the only run, or of the run that is compared with the baseline.
pub const MEASURED: Rgb = Rgb::hex(0x8b5cf6);
/// A value of run A in a comparison.
pub const BASELINE: Rgb = Rgb::hex(0x6f747d);
/// Time lost: more cost than the baseline's, imbalance, or waiting.
pub const WORSE: Rgb = Rgb::hex(0xd0263c);
/// Time gained.
pub const BETTER: Rgb = Rgb::hex(0x12a590);

/// For lines, clusters and further runs, which a legend names. Give them symbols too: only the first few stay apart
/// for every reader.
pub fn series(position: usize) -> Rgb {
    const SERIES: [Rgb; 7] = [
        MEASURED,
        Rgb::hex(0x9c6b3a),
        Rgb::hex(0xd14fb0),
        Rgb::hex(0x1290c4),
        Rgb::hex(0x7f9415),
        Rgb::hex(0x5560c8),
        Rgb::hex(0x96607f),
    ];
    SERIES[position % SERIES.len()]
}

/// The colour of the run at this position among `count` runs.
pub fn run(position: usize, count: usize) -> Rgb {
    match position {
        _ if count < 2 => MEASURED,
        0 => BASELINE,
        _ => series(position - 1),
    }
}

/// For amounts from 0 to 1. The more, the further from the paper's colour, which stands for nothing.
pub fn ramp(fraction: f64, is_on_dark: bool) -> Rgb {
    let (least, most) = if is_on_dark {
        (Rgb::hex(0x342a66), Rgb::hex(0xf1e8ff))
    } else {
        (Rgb::hex(0xdfd3fc), Rgb::hex(0x240e5c))
    };
    if fraction.is_nan() {
        least
    } else if fraction < 0.5 {
        least.mix(MEASURED, 2.0 * fraction)
    } else {
        MEASURED.mix(most, 2.0 * fraction - 1.0)
    }
}

/// `BETTER` at −1, `neutral` at 0 and `WORSE` at 1.
pub fn diverging(change: f64, neutral: Rgb) -> Rgb {
    if change.is_nan() {
        return neutral;
    }
    neutral.mix(if change < 0.0 { BETTER } else { WORSE }, change.abs())
}
