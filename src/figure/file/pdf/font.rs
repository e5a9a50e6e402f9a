//! The glyphs that a PDF uses of one font, embedded so that its text can be selected and searched.

use std::hash::BuildHasher;

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Filter, Name, Rect, Ref, Str};
use rustc_hash::FxBuildHasher;
use subsetter::GlyphRemapper;
use ttf_parser::{GlyphId, Tag};

use super::objects::{Objects, deflated};
use crate::figure::file::glyphs::Glyph;
use crate::figure::font::{CAP_HEIGHT, FAMILY, Weight};

/// A glyph's code is its number in the subset.
const IDENTITY: SystemInfo<'_> = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

pub struct Subset {
    weight: Weight,
    glyphs: GlyphRemapper,
    /// What each code stands for.
    letters: Vec<String>,
}

impl Subset {
    pub fn new(weight: Weight) -> Self {
        Self {
            weight,
            glyphs: GlyphRemapper::new(),
            letters: Vec::new(),
        }
    }

    pub fn is_used(&self) -> bool {
        !self.letters.is_empty()
    }

    /// The two bytes that show the glyph.
    pub fn code(&mut self, glyph: &Glyph) -> [u8; 2] {
        let code = self.glyphs.remap(glyph.id);
        self.letters
            .resize(self.glyphs.num_gids().into(), String::new());
        // The `e` that is also part of a composed letter stands for `e`.
        let known = &mut self.letters[usize::from(code)];
        if known.is_empty() || glyph.letters.len() < known.len() {
            known.clone_from(&glyph.letters);
        }
        code.to_be_bytes()
    }

    /// In the font's units.
    pub fn advance(&self, glyph: u16) -> f32 {
        self.weight.glyph_advance(GlyphId(glyph)).into()
    }

    /// From the font's units to PDF's, which are a thousandth of the font's size.
    pub fn thousandths(&self, units: impl Into<f32>) -> f32 {
        units.into() * 1000.0 / f32::from(self.weight.face().units_per_em())
    }

    pub fn write(&self, objects: &mut Objects) -> Result<Ref, subsetter::Error> {
        let name = self.name();
        let name = Name(name.as_bytes());
        let descriptor = self.write_descriptor(name, objects)?;
        let letters = objects.add_stream(&self.letters_by_code());
        let [font, glyphs] = [objects.new_id(), objects.new_id()];
        let widths = self.glyphs.remapped_gids();
        objects
            .pdf
            .cid_font(glyphs)
            .subtype(CidFontType::Type0)
            .base_font(name)
            .system_info(IDENTITY)
            .font_descriptor(descriptor)
            .widths()
            .consecutive(0, widths.map(|glyph| self.thousandths(self.advance(glyph))));
        objects
            .pdf
            .type0_font(font)
            .base_font(name)
            .encoding_predefined(Name(b"Identity-H"))
            .descendant_font(glyphs)
            .to_unicode(letters);
        Ok(font)
    }

    /// Six letters tell it from other subsets, as in a paper with several figures.
    fn name(&self) -> String {
        let glyphs: Vec<u16> = self.glyphs.remapped_gids().collect();
        let hash = FxBuildHasher.hash_one(glyphs).to_le_bytes();
        let letter = |byte: &u8| char::from(b'A' + byte % 26);
        let tag: String = hash[..6].iter().map(letter).collect();
        let style = match self.weight {
            Weight::Regular => "Regular",
            Weight::SemiBold => "SemiBold",
        };
        format!("{tag}+{FAMILY}-{style}")
    }

    fn write_descriptor(
        &self,
        name: Name<'_>,
        objects: &mut Objects,
    ) -> Result<Ref, subsetter::Error> {
        let subset = subsetter::subset(self.weight.data(), 0, &self.glyphs)?;
        let outlines = ttf_parser::RawFace::parse(&subset, 0)
            .ok()
            .and_then(|face| face.table(Tag::from_bytes(b"CFF ")))
            .ok_or(subsetter::Error::MalformedFont)?;
        let [descriptor, file] = [objects.new_id(), objects.new_id()];
        objects
            .pdf
            .stream(file, &deflated(outlines))
            .filter(Filter::FlateDecode)
            .pair(Name(b"Subtype"), Name(b"CIDFontType0C"));

        let face = self.weight.face();
        let bounds = face.global_bounding_box();
        let [left, bottom, right, top] = [bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max]
            .map(|units| self.thousandths(units));
        objects
            .pdf
            .font_descriptor(descriptor)
            .name(name)
            .flags(FontFlags::SYMBOLIC)
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(self.thousandths(face.ascender()))
            .descent(self.thousandths(face.descender()))
            .cap_height(CAP_HEIGHT * 1000.0)
            // The width of stems is required, and zero says that it is unknown.
            .stem_v(0.0)
            .font_file3(file);
        Ok(descriptor)
    }

    fn letters_by_code(&self) -> Vec<u8> {
        let mut map = UnicodeCmap::<u16>::new(Name(b"Custom"), IDENTITY);
        // Code 0 is the box that stands for any letter which the font lacks.
        for (code, letters) in (0..).zip(&self.letters).skip(1) {
            map.pair_with_multiple(code, letters.chars());
        }
        map.finish().into_vec()
    }
}
