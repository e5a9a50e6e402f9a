//! Text fields.

use std::ops::Range;

use eframe::egui::text::LayoutJob;
use eframe::egui::{
    Align2, FontId, Key, Label, Margin, Response, RichText, Stroke, TextEdit, TextFormat, Ui, vec2,
};

use super::Icon;
use crate::app::theme::{CONTROL, Palette};

/// One line of text, as tall as a button. Give it a name: `ui.add(field(..)).accessible_name("Pattern")`.
pub fn field<'t>(text: &'t mut String, hint: &str, width: f32) -> TextEdit<'t> {
    TextEdit::singleline(text)
        .hint_text(hint.to_owned())
        .margin(Margin::symmetric(7, 4))
        .align(Align2::LEFT_CENTER)
        .min_size(vec2(0.0, CONTROL))
        .desired_width(width)
}

/// `name` is its hint too.
pub fn search_field(ui: &mut Ui, text: &mut String, name: &str, width: f32) -> Response {
    let icon = RichText::new(Icon::SEARCH.character()).color(Palette::of(ui).subdued);
    ui.add(field(text, name, width).prefix(icon))
        .accessible_name(name)
}

/// Whether Enter ended the editing in this frame.
pub fn entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// The text with the bytes of `fault` marked, for a field's layouter.
pub fn marked(ui: &Ui, text: &str, font: FontId, fault: Option<Range<usize>>) -> LayoutJob {
    let palette = Palette::of(ui);
    let plain = TextFormat::simple(font, palette.emphasis);
    let underline = Stroke::new(1.5, palette.error);
    let faulty = TextFormat {
        color: palette.error,
        background: palette.error.gamma_multiply(0.15),
        underline,
        ..plain.clone()
    };
    // A fault at the very end has no letter of its own, so the last one stands for it.
    let last = text.floor_char_boundary(text.len().saturating_sub(1));
    let (start, end) = fault.map_or((0, 0), |fault| {
        let start = text.floor_char_boundary(fault.start).min(last);
        (start, text.ceil_char_boundary(fault.end.max(start + 1)))
    });
    let mut job = LayoutJob::default();
    job.append(&text[..start], 0.0, plain.clone());
    job.append(&text[start..end], 0.0, faulty);
    job.append(&text[end..], 0.0, plain);
    job
}

/// What is wrong with the field above.
pub fn fault(ui: &mut Ui, message: &str) {
    ui.add(
        Label::new(RichText::new(super::capitalised(message)).color(Palette::of(ui).error)).wrap(),
    );
}
