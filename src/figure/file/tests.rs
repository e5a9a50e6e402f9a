use super::glyphs::Label;
use super::picture;
use crate::figure::color::Rgb;
use crate::figure::font::Font;
use crate::figure::{Align, Cells, Look, Mark, Paint, Rect, Scene, Size, Stroke, Symbol, Text};

const SIDE: usize = 100;
const WHITE: [u8; 3] = [255; 3];
const BLUE: Rgb = Rgb(0, 0, 255);

/// Row by row, with a pixel for each point.
fn drawn(mark: Mark) -> Vec<Vec<[u8; 3]>> {
    let scene = Scene {
        look: Look {
            width: SIDE as f32,
            height: SIDE as f32,
            ..Look::print(Size::Column)
        },
        marks: vec![mark],
        frames: Vec::new(),
        axes: Vec::new(),
        items: Vec::new(),
    };
    let rgba = picture(&scene, 72).unwrap().rgba;
    let rgb = |pixel: &[u8]| [pixel[0], pixel[1], pixel[2]];
    let row = |row: &[u8]| row.chunks(4).map(rgb).collect();
    rgba.chunks(4 * SIDE).map(row).collect()
}

/// The first and last column and row that are more ink than paper.
fn inked(mark: Mark) -> [usize; 4] {
    let pixels = drawn(mark);
    let is_ink = |x: usize, y: usize| pixels[y][x][0] < 128;
    let columns: Vec<_> = (0..SIDE)
        .filter(|&x| (0..SIDE).any(|y| is_ink(x, y)))
        .collect();
    let rows: Vec<_> = (0..SIDE)
        .filter(|&y| (0..SIDE).any(|x| is_ink(x, y)))
        .collect();
    [
        columns[0],
        columns[columns.len() - 1],
        rows[0],
        rows[rows.len() - 1],
    ]
}

fn label(text: &str, align: Align, upright: bool) -> Text {
    Text {
        text: text.into(),
        // No edge of the letters then halves a pixel.
        at: [50.0, 49.8],
        align,
        font: Font::regular(22.0),
        color: BLUE,
        upright,
    }
}

#[test]
fn shapes_cover_their_places() {
    let rect = Rect::between([10.0, 20.0], [30.0, 60.0]);
    assert_eq!(inked(Mark::Rect(rect, BLUE.into())), [10, 29, 20, 59]);
    let faint = Paint {
        color: BLUE,
        opacity: 0.2,
    };
    assert_eq!(drawn(Mark::Rect(rect, faint))[30][20], [204, 204, 255]);

    let dot = || Mark::Dots {
        centers: vec![[50.0, 30.0]],
        radius: 10.0,
        symbol: Symbol::Circle,
        color: BLUE,
    };
    assert_eq!(inked(dot()), [40, 59, 20, 39]);
    assert_eq!(
        [drawn(dot())[23][43], drawn(dot())[21][41]],
        [[0, 0, 255], WHITE]
    );

    let dashed = Mark::Line(vec![[0.0, 50.0], [100.0, 50.0]], Stroke::dashed(BLUE, 2.0));
    let line = &drawn(dashed)[50];
    let is_ink: Vec<bool> = [0, 7, 8, 13, 14].map(|x| line[x] != WHITE).into();
    assert_eq!(is_ink, [true, true, false, false, true]);
}

#[test]
fn a_heat_map_is_the_same_as_patches_and_as_an_image() {
    // The second has too many colours for patches.
    for side in [10, SIDE] {
        let color = |cell: usize| Rgb((cell % side) as u8, (cell / side) as u8, 0);
        let pixels = drawn(Mark::Cells(Cells {
            rect: Rect::between([0.0, 0.0], [SIDE as f32; 2]),
            columns: side,
            colors: (0..side * side).map(color).collect(),
        }));
        for (x, y) in [(0, 0), (35, 72), (99, 10), (99, 99)] {
            let cell = |at: usize| (at * side / SIDE) as u8;
            assert_eq!(pixels[y][x], [cell(x), cell(y), 0]);
        }
    }
}

#[test]
fn a_label_lies_as_its_alignment_says() {
    // The capitals are 16 points high, and the letters begin and end two points within their 33.
    let bounds = |align, upright| inked(Mark::Text(label("HH", align, upright)));
    assert_eq!(bounds(Align::Start, false), [52, 80, 42, 57]);
    assert_eq!(bounds(Align::End, false), [19, 47, 42, 57]);
    assert_eq!(bounds(Align::Start, true), [42, 57, 19, 47]);
}

#[test]
fn glyphs_are_kerned_and_know_their_letters() {
    let glyphs = |text| Label::of(&label(text, Align::Start, false)).glyphs;
    assert!(glyphs("AV")[1].at[0] < glyphs("AH")[1].at[0]);
    let letters: Vec<String> = glyphs(" e\u{301}  µ計")
        .into_iter()
        .map(|glyph| glyph.letters)
        .collect();
    assert_eq!(letters, ["e\u{301}", " ", "µ", "計"]);
    assert!(glyphs("").is_empty());
}
