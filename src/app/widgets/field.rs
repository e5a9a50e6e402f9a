//! Text fields.

use eframe::egui::{Align, Key, Margin, Response, RichText, TextEdit, Ui, vec2};

use super::Icon;
use crate::app::theme::{CONTROL, Palette};

/// One line of text, as tall as a button. Give it a name: `ui.add(field(..)).accessible_name("Pattern")`.
pub fn field<'t>(text: &'t mut String, hint: &str, width: f32) -> TextEdit<'t> {
    TextEdit::singleline(text)
        .hint_text(hint.to_owned())
        .margin(Margin::symmetric(7, 4))
        .vertical_align(Align::Center)
        .min_size(vec2(0.0, CONTROL))
        .desired_width(width)
}

/// `name` is its hint too.
pub fn search_field(ui: &mut Ui, text: &mut String, name: &str, width: f32) -> Response {
    let icon = RichText::new(Icon::SEARCH.character()).color(Palette::of(ui).subdued);
    ui.add(field(text, name, width).prefix(icon)).accessible_name(name)
}

/// Whether Enter ended the editing in this frame.
pub fn entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}
