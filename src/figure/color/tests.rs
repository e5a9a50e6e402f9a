//! Distances are in OKLab, where 0.02 can just be seen.

use std::collections::HashSet;

use super::*;
use crate::model::Category;

type Matrix = [[f64; 3]; 3];

const FULL_VISION: Matrix = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
/// Protanopia, deuteranopia and tritanopia, in the model of Machado, Oliveira and Fernandes.
const COLOR_BLINDNESS: [Matrix; 3] = [
    [
        [0.152, 1.053, -0.205],
        [0.115, 0.786, 0.099],
        [-0.004, -0.048, 1.052],
    ],
    [
        [0.367, 0.861, -0.228],
        [0.280, 0.673, 0.047],
        [-0.012, 0.043, 0.969],
    ],
    [
        [1.256, -0.077, -0.179],
        [-0.078, 0.931, 0.148],
        [0.005, 0.691, 0.304],
    ],
];
const STRONG: [Rgb; 4] = [MEASURED, BASELINE, WORSE, BETTER];
const KINDS_OF_CODE: [Category; 6] = [
    Category::Other,
    Category::Mpi,
    Category::OpenMp,
    Category::Gpu,
    Category::Io,
    Category::Measurement,
];
const MPI_CALLS: [&str; 6] = [
    "MPI_Isend",
    "MPI_Irecv",
    "MPI_Waitall",
    "PMPI_Allreduce",
    "mpi_barrier_",
    "MPI_Bcast",
];

fn times(matrix: Matrix, vector: [f64; 3]) -> [f64; 3] {
    matrix.map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum())
}

fn linear(Rgb(red, green, blue): Rgb) -> [f64; 3] {
    [red, green, blue].map(|channel| match f64::from(channel) / 255.0 {
        low @ ..0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    })
}

fn oklab(color: Rgb, vision: Matrix) -> [f64; 3] {
    let to_cones = [
        [0.4122, 0.5363, 0.0514],
        [0.2119, 0.6807, 0.1074],
        [0.0883, 0.2817, 0.63],
    ];
    let to_lab = [
        [0.2105, 0.7936, -0.0041],
        [1.978, -2.4286, 0.4506],
        [0.0259, 0.7828, -0.8087],
    ];
    let seen = times(vision, linear(color)).map(|channel| channel.clamp(0.0, 1.0));
    times(to_lab, times(to_cones, seen).map(f64::cbrt))
}

fn distance(a: Rgb, b: Rgb, vision: Matrix) -> f64 {
    let pairs = oklab(a, vision).into_iter().zip(oklab(b, vision));
    pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn contrast(a: Rgb, b: Rgb) -> f64 {
    let luminance = |color| {
        let [red, green, blue] = linear(color);
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    };
    let ratio = luminance(a) / luminance(b);
    ratio.max(1.0 / ratio)
}

fn assert_apart(colors: &[Rgb], vision: Matrix, least: f64) {
    for (position, &a) in colors.iter().enumerate() {
        for &b in &colors[..position] {
            let distance = distance(a, b, vision);
            assert!(distance >= least, "{a} and {b} are {distance:.3} apart");
        }
    }
}

fn fills(kind: Category) -> HashSet<Rgb> {
    let numbered = (0..200).map(|number| function(&format!("f{number}"), kind));
    numbered
        .chain(MPI_CALLS.map(|call| function(call, kind)))
        .collect()
}

#[test]
fn all_meanings_stay_apart_for_every_reader() {
    let meanings = [&STRONG[..], &KINDS_OF_CODE.map(category)].concat();
    assert_apart(&meanings, FULL_VISION, 0.1);
    for vision in COLOR_BLINDNESS {
        assert_apart(&meanings, vision, 0.04);
        assert_apart(&STRONG, vision, 0.06);
        assert_apart(&[WORSE, BETTER], vision, 0.1);
    }
}

#[test]
fn no_function_looks_like_a_run_or_a_change() {
    for fill in KINDS_OF_CODE.into_iter().flat_map(fills) {
        for strong in STRONG {
            assert_apart(&[fill, strong], FULL_VISION, 0.1);
        }
        assert!(
            contrast(fill, fill.ink()) >= 4.5 && fill.ink() != Rgb::WHITE,
            "{fill}"
        );
    }
}

#[test]
fn runs_differ_from_each_other_and_from_changes_and_show_on_both_papers() {
    let mut colors: Vec<Rgb> = (0..8).map(|position| run(position, 8)).collect();
    colors.extend([WORSE, BETTER]);
    assert_apart(&colors, FULL_VISION, 0.08);
    for color in colors {
        for paper in [Rgb::WHITE, Rgb::hex(0x111214)] {
            assert!(contrast(color, paper) >= 3.0, "{color} on {paper}");
        }
    }
    assert_eq!(
        [run(0, 1), run(0, 2), run(1, 2)],
        [MEASURED, BASELINE, MEASURED]
    );
}

#[test]
fn the_ramp_moves_away_from_the_paper_at_every_step() {
    for (paper, is_dark) in [(Rgb::WHITE, false), (Rgb::BLACK, true)] {
        let steps = (0..=20).map(|step| contrast(ramp(f64::from(step) / 20.0, is_dark), paper));
        assert!(steps.is_sorted_by(|less, more| less < more));
    }
}

#[test]
fn a_difference_is_neutral_at_zero_and_saturates() {
    let colors = [-7.0, 0.0, f64::NAN, 1.0].map(|change| diverging(change, Rgb::WHITE));
    assert_eq!(colors, [BETTER, Rgb::WHITE, Rgb::WHITE, WORSE]);
}

#[test]
fn neighbours_in_a_timeline_differ() {
    assert_apart(
        &MPI_CALLS.map(|call| function(call, Category::Mpi)),
        FULL_VISION,
        0.06,
    );
    assert_eq!(fills(Category::Other).len(), 11);
}
