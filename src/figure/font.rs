//! The typeface of the window and of figures, and how wide text is in it.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use ttf_parser::{Face, GlyphId};

pub const FAMILY: &str = "Inter";
static REGULAR: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");
static SEMI_BOLD: &[u8] = include_bytes!("../../assets/fonts/Inter-SemiBold.otf");

/// The height of capitals and digits, as a share of the font size.
pub const CAP_HEIGHT: f32 = 0.727;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Weight {
    #[default]
    Regular,
    SemiBold,
}

impl Weight {
    pub const ALL: [Self; 2] = [Self::Regular, Self::SemiBold];

    /// The font's file.
    pub fn data(self) -> &'static [u8] {
        match self {
            Self::Regular => REGULAR,
            Self::SemiBold => SEMI_BOLD,
        }
    }

    pub fn face(self) -> &'static Face<'static> {
        static FACES: LazyLock<[Face<'static>; 2]> = LazyLock::new(|| {
            Weight::ALL
                .map(|weight| Face::parse(weight.data(), 0).expect("the built-in font is valid"))
        });
        &FACES[self as usize]
    }

    /// In the font's units.
    pub fn glyph_advance(self, glyph: GlyphId) -> u16 {
        self.face().glyph_hor_advance(glyph).unwrap_or(0)
    }

    fn advance(self, letter: char) -> u16 {
        self.glyph_advance(self.face().glyph_index(letter).unwrap_or_default())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Font {
    pub size: f32,
    pub weight: Weight,
}

impl Font {
    pub fn regular(size: f32) -> Self {
        Self {
            size,
            weight: Weight::Regular,
        }
    }

    pub fn semi_bold(size: f32) -> Self {
        Self {
            size,
            weight: Weight::SemiBold,
        }
    }

    /// Without kerning, which nearly always makes text a little narrower.
    pub fn width(self, text: &str) -> f32 {
        text.chars().map(|letter| self.advance(letter)).sum()
    }

    /// The text if it fits in `room`, else its two ends around an ellipsis, else nothing.
    pub fn fit(self, text: &str, room: f32) -> String {
        if self.fitting_bytes(text.chars(), room) == text.len() {
            return text.to_owned();
        }
        let room = room - self.advance('…');
        // A few letters tell more at the start than split between both ends.
        let tail_room = if room > 8.0 * self.size {
            room * 0.4
        } else {
            0.0
        };
        let tail = &text[text.len() - self.fitting_bytes(text.chars().rev(), tail_room)..];
        let head = &text[..self.fitting_bytes(text.chars(), room - self.width(tail))];
        if head.chars().count() < 2 {
            String::new()
        } else {
            format!(
                "{}…{}",
                head.trim_end_matches([' ', '…']),
                tail.trim_start_matches([' ', '…'])
            )
        }
    }

    pub fn has(self, letter: char) -> bool {
        self.weight.face().glyph_index(letter).is_some()
    }

    /// How many bytes of these letters fit in `room`.
    pub fn fitting_bytes(self, letters: impl Iterator<Item = char>, mut room: f32) -> usize {
        let fits = |letter: &char| {
            room -= self.advance(*letter);
            room >= -0.01
        };
        letters.take_while(fits).map(char::len_utf8).sum()
    }

    fn advance(self, letter: char) -> f32 {
        // A table measures its headings in every frame, and finding a letter in the font takes a search.
        static ASCII: LazyLock<[[u16; 128]; 2]> = LazyLock::new(|| {
            Weight::ALL
                .map(|weight| std::array::from_fn(|code| weight.advance(char::from(code as u8))))
        });
        let units = match ASCII[self.weight as usize].get(letter as usize) {
            Some(&units) => units,
            None => self.weight.advance(letter),
        };
        f32::from(units) * self.size / f32::from(self.weight.face().units_per_em())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_equally_wide_and_the_signs_of_numbers_exist() {
        assert_eq!(
            Font::regular(10.0).width("111"),
            Font::regular(10.0).width("808")
        );
        for letter in "\u{2009}−–×µ…·≈≤Δ⁻⁰¹²³⁴⁵⁶⁷⁸⁹".chars() {
            assert!(
                Weight::ALL
                    .iter()
                    .all(|weight| weight.face().glyph_index(letter).is_some()),
                "{letter}"
            );
        }
    }

    #[test]
    fn fitted_text_never_exceeds_its_room() {
        let font = Font::regular(8.0);
        let name = "Domain::exchange_halo_régions(int, double)";
        for room in 0..200 {
            assert!(font.width(&font.fit(name, room as f32)) <= room as f32 + 0.05);
        }
        assert_eq!(font.fit(name, font.width(name)), name);
        assert!(
            font.fit(name, 100.0).starts_with("Domain::")
                && font.fit(name, 100.0).ends_with("double)")
        );
    }
}
