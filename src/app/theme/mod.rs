//! Every size, font and colour of the window's frame. The colours of data are in `figure`.

mod palette;

use std::sync::Arc;

use eframe::egui::style::{ScrollStyle, WidgetVisuals};
use eframe::egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow,
    Stroke, Style, TextStyle, Theme, ThemePreference, vec2,
};

pub use palette::{Palette, colour_of};

use crate::settings::ThemeChoice;
use palette::{DARK, LIGHT};

/// A row of a dense table.
pub const ROW: f32 = 20.0;
/// A row of a list, and the height of every control.
pub const CONTROL: f32 = 24.0;
/// A strip of tabs or tools.
pub const BAR: f32 = 34.0;
/// From an icon to its text.
pub const TIGHT: f32 = 4.0;
/// Between items, and inside cells.
pub const GAP: f32 = 8.0;
/// Inside a pane.
pub const PADDING: f32 = 12.0;
pub const INDENT: f32 = 14.0;
pub const RADIUS: u8 = 5;
pub const SCROLL_BAR: f32 = 6.0;

const REGULAR: &str = "Inter";
const SEMIBOLD: &str = "Inter SemiBold";
const ICONS: &str = "Icons";

/// Its digits are equally wide, so it also sets numbers.
pub fn body() -> FontId {
    FontId::proportional(12.0)
}

pub fn small() -> FontId {
    FontId::proportional(11.0)
}

pub fn strong() -> FontId {
    semibold(12.0)
}

pub fn heading() -> FontId {
    semibold(15.0)
}

/// For the one number that a pane is about.
pub fn display() -> FontId {
    semibold(22.0)
}

pub fn code() -> FontId {
    FontId::monospace(11.5)
}

pub fn icons(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(ICONS.into()))
}

fn semibold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(SEMIBOLD.into()))
}

/// The fonts take effect in the next frame.
pub fn install(context: &Context, choice: ThemeChoice) {
    context.set_fonts(fonts());
    context.style_mut_of(Theme::Dark, |style| dress(style, &DARK));
    context.style_mut_of(Theme::Light, |style| dress(style, &LIGHT));
    choose(context, choice);
}

pub fn is_installed(context: &Context) -> bool {
    context.fonts(|fonts| fonts.definitions().font_data.contains_key(SEMIBOLD))
}

pub fn choose(context: &Context, choice: ThemeChoice) {
    context.set_theme(match choice {
        ThemeChoice::System => ThemePreference::System,
        ThemeChoice::Light => ThemePreference::Light,
        ThemeChoice::Dark => ThemePreference::Dark,
    });
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let files: [(&str, &'static [u8]); 3] = [
        (
            REGULAR,
            include_bytes!("../../../assets/fonts/Inter-Regular.otf"),
        ),
        (
            SEMIBOLD,
            include_bytes!("../../../assets/fonts/Inter-SemiBold.otf"),
        ),
        (ICONS, icon_font()),
    ];
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, bytes) in files {
        fonts
            .font_data
            .insert(name.into(), Arc::new(FontData::from_static(bytes)));
        let family = if name == REGULAR {
            FontFamily::Proportional
        } else {
            FontFamily::Name(name.into())
        };
        fonts.families.insert(
            family,
            [name, ICONS]
                .map(String::from)
                .into_iter()
                .chain(fallbacks.clone())
                .collect(),
        );
    }
    fonts
        .families
        .entry(FontFamily::Monospace)
        .or_default()
        .insert(1, REGULAR.into());
    fonts
}

fn dress(style: &mut Style, palette: &Palette) {
    style.text_styles = [
        (TextStyle::Small, small()),
        (TextStyle::Body, body()),
        (TextStyle::Button, body()),
        (TextStyle::Heading, heading()),
        (TextStyle::Monospace, code()),
    ]
    .into();
    // Over a forwarded display every frame of an animation costs a round trip.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, 6.0);
    spacing.button_padding = vec2(GAP, 3.0);
    spacing.interact_size = vec2(CONTROL, CONTROL);
    spacing.window_margin = Margin::same(16);
    spacing.menu_margin = Margin::same(6);
    spacing.indent = INDENT;
    spacing.icon_spacing = 6.0;
    spacing.tooltip_width = 460.0;
    spacing.scroll = ScrollStyle {
        bar_width: SCROLL_BAR + 2.0,
        floating_width: SCROLL_BAR,
        foreground_color: true,
        dormant_handle_opacity: 0.2,
        active_handle_opacity: 0.3,
        interact_handle_opacity: 0.5,
        active_background_opacity: 0.0,
        interact_background_opacity: 0.0,
        ..ScrollStyle::floating()
    };
    colour(style, palette);
}

fn colour(style: &mut Style, palette: &Palette) {
    let visuals = &mut style.visuals;
    let widget = |fill, border, text| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: Stroke::new(1.0, border),
        corner_radius: CornerRadius::same(RADIUS),
        fg_stroke: Stroke::new(1.0, text),
        expansion: 0.0,
    };
    let lit = palette.control.blend(palette.hover);
    visuals.widgets.noninteractive = widget(palette.panel, palette.hairline, palette.text);
    visuals.widgets.inactive = widget(palette.control, palette.border, palette.text);
    visuals.widgets.hovered = widget(lit, palette.faint, palette.emphasis);
    visuals.widgets.active = widget(lit, palette.accent, palette.emphasis);
    visuals.widgets.open = widget(lit, palette.border, palette.emphasis);
    visuals.selection.bg_fill = palette.selection;
    visuals.selection.stroke = Stroke::new(1.0, palette.accent);
    visuals.weak_text_color = Some(palette.subdued);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.error;
    visuals.panel_fill = palette.panel;
    visuals.faint_bg_color = palette.header;
    visuals.extreme_bg_color = palette.panel;
    visuals.window_fill = palette.raised;
    visuals.window_stroke = Stroke::new(1.0, palette.border);
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(8);
    let color = Color32::from_black_alpha(if palette.is_dark { 110 } else { 30 });
    visuals.popup_shadow = Shadow {
        offset: [0, 4],
        blur: 14,
        spread: 0,
        color,
    };
    visuals.window_shadow = Shadow {
        offset: [0, 10],
        blur: 32,
        spread: 0,
        color,
    };
    visuals.text_cursor.stroke = Stroke::new(1.5, palette.accent);
    // A blinking cursor would repaint an idle window.
    visuals.text_cursor.blink = false;
    visuals.slider_trailing_fill = true;
}

/// Phosphor has a font for each style. Any icon of the regular one tells which that is.
fn icon_font() -> &'static [u8] {
    let icon = iconflow::try_icon(
        iconflow::Pack::Phosphor,
        "check",
        iconflow::Style::Regular,
        iconflow::Size::Regular,
    );
    let family = icon.ok().map(|icon| icon.family);
    let font = iconflow::fonts()
        .iter()
        .find(|font| Some(font.family) == family);
    font.map_or(&[], |font| font.bytes)
}
